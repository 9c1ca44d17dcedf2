"""The papers' methods as they come: on weak labels, pictures and low rank."""

import warnings
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.exceptions import UndefinedMetricWarning
from sklearn.preprocessing import normalize

from benchmarks import cases
from benchmarks.harness import Row
from mlnotes import MLLRCCV, WELL, WELLCV, baselines, datasets, masks, metrics
from mlnotes._typing import Array, Matrix
from mlnotes.experiments.controls import Control
from mlnotes.features.scaling import Scaler

SIX = ["yeast", "emotions", "scene", "enron", "medical", "birds"]
# No setting of WELLCV was chosen on these.
UNSEEN = ["image", "cooking", "clipart", "flags"]


def weak_labels(name: str, seed: int) -> dict[str, Any]:
    """The first 600 rows, and their 20 commonest labels."""
    X, truth = (each[:600] for each in cases.load(name))
    truth = truth[:, np.argsort(-truth.sum(axis=0), kind="stable")[:20]]
    unit = normalize(Scaler().fit_transform(X))
    Y = masks.keep_at_random(truth, 0.5, seed)
    told = WELLCV(keep_rate=0.5).fit(X, Y)
    ridge = Control("tuned ridge", 0.5).fit(unit, Y)
    models = {
        "WELL": WELL().fit(normalize(X), Y),
        "WELLCV": told,
        "ridge": ridge,
    }
    found = {
        method: metrics.hidden_average_precision(truth, model.scores_, Y)
        for method, model in models.items()
    }

    def gain(model: Any, Y: Array) -> float:
        return metrics.f1(truth, model.transduction_) - metrics.f1(truth, Y)

    found |= {"told": gain(told, Y), "ridge, told": gain(ridge, Y)}
    for percent in 70, 30:
        Y = masks.keep_at_random(truth, percent / 100, seed)
        unaided = WELLCV().fit(X, Y)
        added = truth[unaided.transduction_ > Y]
        found[f"{percent}: gain"] = gain(unaided, Y)
        found[f"{percent}: additions"] = len(added)
        found[f"{percent}: right additions"] = added.sum()
    return found | {"data": name}


def well() -> Iterator[Row]:
    """How WELL ranks, and whether WELLCV's additions help."""
    runs = product(SIX + cases.available(UNSEEN), cases.SEEDS)
    table = pd.DataFrame(Parallel(-1)(delayed(weak_labels)(*r) for r in runs))
    table = table.groupby("data", sort=False).mean()
    for group, part in {
        "six": table.loc[SIX],
        "unseen": table.drop(SIX),
    }.items():
        mean = part.mean()
        for method, least in {
            "WELL": 0.3,
            "WELLCV": 0.41,
            "ridge": None,
        }.items():
            least = least if group == "six" else None
            yield Row(
                f"{method}: hidden AP", group, mean[method], at_least=least
            )
        name = "told the rate: F1 gained"
        yield Row(f"WELLCV, {name}", group, mean["told"], at_least=0.04)
        yield Row(
            f"WELLCV, {name}, least", group, part["told"].min(), at_least=0
        )
        yield Row(f"ridge, {name}", group, mean["ridge, told"])
        for percent in 70, 30:
            name, gains = f"WELLCV, {percent}% kept", part[f"{percent}: gain"]
            yield Row(f"{name}: F1 gained", group, gains.mean())
            yield Row(
                f"{name}: F1 gained, least", group, gains.min(), at_least=-0.01
            )
            for count in "additions", "right additions":
                yield Row(
                    f"{name}: {count}", group, mean[f"{percent}: {count}"]
                )


def losses(
    models: dict[str, Any],
    X: Matrix,
    truth: Array,
    n: int,
    rate: float,
    seed: int,
) -> dict[str, float]:
    """Learn from n random rows, and take the ranking loss on the others."""
    rows = np.random.default_rng(seed).permutation(len(truth))
    train, test = rows[:n], rows[n:]
    Y, found = masks.keep_at_random(truth[train], rate, seed), {}
    for name, make in models.items():
        scores = make().fit(X[train], Y).decision_function(X[test])
        with warnings.catch_warnings(
            action="ignore", category=UndefinedMetricWarning
        ):
            found[name] = metrics.ranking_loss(truth[test], scores)
    return found


def pictures() -> Iterator[Row]:
    """300 drawings, with half of their keywords."""
    data = datasets.load("clipart")
    models = {
        "ridge": baselines.Ridge,
        "MLLRCCV": MLLRCCV,
        "MAXIDE": baselines.MAXIDE,
    }
    runs = (losses(models, data.X, data.Y, 300, 0.5, s) for s in cases.SEEDS)
    mean = pd.DataFrame(runs).mean()
    yield Row("ridge: ranking loss", "clipart", mean["ridge"])
    for name, most in {"MLLRCCV": 1.03, "MAXIDE": 1.15}.items():
        ratio = mean[name] / mean["ridge"]
        yield Row(
            f"{name} / ridge: ranking loss", "clipart", ratio, at_most=most
        )


def planted() -> Iterator[Row]:
    """Weights of a given rank, with 30% of the labels."""
    models = {
        "ridge": lambda: baselines.Ridge(criterion="ranking_loss"),
        "MLLRCCV": MLLRCCV,
        "ReducedRankRidge": baselines.ReducedRankRidge,
    }
    for rank, n in product((3, 10, 30), (150, 600)):
        runs, name = [], f"rank {rank}, {n} rows"
        for seed in cases.SEEDS:
            data, _ = datasets.make_low_rank_labels(
                n + 2000, rank=rank, random_state=seed
            )
            runs.append(losses(models, data.X, data.Y, n, 0.3, seed))
        ridge, lrc, reduced = pd.DataFrame(runs).mean()
        most = 0.5 if (rank, n) == (3, 600) else 1.05
        yield Row("ridge: ranking loss", name, ridge)
        yield Row("MLLRCCV / ridge", name, lrc / ridge)
        yield Row(
            "ReducedRankRidge / ridge", name, reduced / ridge, at_most=most
        )


def measure() -> list[Row]:
    """All three."""
    return [*well(), *pictures(), *planted()]
