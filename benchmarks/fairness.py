"""The defaults of `compare`, and GLOCAL in its own setting."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.harness import Row
from mlnotes import MLLRC, MLLRCCV, WELL, WELLCV, LabelCompleter, baselines
from mlnotes.experiments import Comparison, Tuned, compare, leaderboard
from mlnotes.experiments.entrants import METHODS

run = partial(compare, jobs=2, progress=False)


def measure() -> Iterator[Row]:
    yield from units()
    yield from pictures()
    yield from thresholds()
    yield from glocal()


def means(result: Comparison, measure: str = "average_precision") -> pd.Series:
    rows = result.summary[result.summary.measure == measure]
    return rows.groupby("method", sort=False)["mean"].mean(skipna=False)


def units() -> Iterator[Row]:
    """The largest change of any estimator, when the columns change units."""
    kinds = [getattr(baselines, name) for name in baselines.__all__]
    kinds += [MLLRC, MLLRCCV, WELL, WELLCV, LabelCompleter]
    estimators = [kind() for kind in kinds]
    for name in "birds", "emotions", "emoji", "medical":
        data = leaderboard.load(name)
        factors: dict[str, Any] = {"1e-3": 1e-3, "1e4": 1e4}
        if name in ("birds", "emotions"):
            powers = np.random.default_rng(0).uniform(-3, 4, data.X.shape[1])
            factors["each its own"] = 10**powers
        before, *after = (
            means(
                run(
                    *(estimators, replace(data, X=data.X * factor)),
                    masks="independent",
                    measures="average_precision",
                )
            )
            for factor in (1, *factors.values())
        )
        for factor, found in zip(factors, after, strict=True):
            change = abs(found - before).max(skipna=False)
            yield Row(f"Change of AP, times {factor}", name, change, "", 0.01)


def pictures() -> Iterator[Row]:
    for mask in "none", "independent", "single-positive", "unknown":
        raw, scaled = (
            means(run(baselines.Ridge(), "clipart", masks=mask, preprocess=p))
            for p in (None, "auto")
        )
        cost = (raw - scaled).item()
        yield Row(
            f"Ridge's AP lost to scaling, {mask}", "clipart", cost, "", 0.01
        )


def thresholds() -> Iterator[Row]:
    """The rule that uses the observed labels, beside the other two."""
    for task in "predict", "complete":
        for cut in "own", "estimated", "count":
            result = leaderboard.run(
                *(task, [baselines.Ridge()]),
                cut=cut,
                tell_keep_rate=False,
                jobs=2,
                progress=False,
            )
            f1 = means(result, "micro_f1").item()
            yield Row(f"Ridge's micro-F1 to {task}, cut {cut}", "small", f1)


def glocal() -> Iterator[Row]:
    """Each change of its objective, on the leaderboard's unknown entries."""
    model, grid = METHODS["GLOCAL"]
    # Each form has candidates on both sides of its best.
    lower = {"penalty": [value / 4 for value in grid["penalty"]]}
    forms = {
        "as usually written": ({"latent_weight": 1, "centre": False}, lower),
        "centred": ({"latent_weight": 1}, lower),
        "V not shrunk": ({"centre": False}, grid),
        "both": ({}, grid),
        "both, no correlations": (
            {"global_weight": 0, "local_weight": 0},
            grid,
        ),
    }
    estimators = {
        name: Tuned(baselines.GLOCAL(**model.get_params() | changes), tried)
        for name, (changes, tried) in forms.items()
    }
    estimators["ridge"] = Tuned(*METHODS["Ridge"])
    found = means(
        leaderboard.run(
            "predict", estimators, masks="unknown", jobs=2, progress=False
        )
    )
    for name in forms:
        gap, most = found["ridge"] - found[name], 0.015
        title = f"Ridge's AP over GLOCAL's, {name}"
        yield Row(
            title, "small", gap, at_most=most if name == "both" else None
        )
