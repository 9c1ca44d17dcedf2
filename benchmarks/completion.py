"""Label completion under the six habits, and yeast under WELL's protocol.

It also rewrites ``book/results/completion.csv``. Each control gets what the
completer assumed, the same answers, and the same cut at 1/2.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import sparse

from benchmarks import cases
from benchmarks.harness import Row, write_results
from mlnotes import LabelCompleter, baselines, datasets, masks, metrics
from mlnotes._duplicates import groups_of_equal_rows
from mlnotes._typing import Array, Matrix
from mlnotes.completion.calibration import Calibration, as_decisions, questions
from mlnotes.experiments.papers.published import published
from mlnotes.features.scaling import Scaler
from mlnotes.regression.keep_rate import hidden_posterior
from mlnotes.regression.kernels import rbf, squared_distances
from mlnotes.regression.leave_one_out import CholeskyPath, left_out_scores

PUBLISHED_WELL = (
    published("well")
    .query("dataset == 'yeast' and method == 'WELL'")
    .pivot(index="ratio", columns="measure", values="mean")
    .rename(columns={"macro_f1_as_printed": "samples_f1"})
)[["hamming_loss", "samples_f1", "micro_f1"]]
LEAST_PRECISION = {
    "independent": 0.575,
    "quota": 0.58,
    "never-last": 0.49,
    "one-forgotten": 0.40,
    "long-tail": 0.44,
    "stopped": 0.59,
}
# So many more wrong cells than doing nothing are always allowed.
FREE_CELLS = 5


def controls(X: Matrix, Y: Array, done: LabelCompleter) -> dict[str, Array]:
    """The probabilities of label frequency and of tuned kernel ridge.

    If the completer found a backlog, they too learn from the other rows only,
    and score it as new rows. They take its keep rate for the rows learnt from.
    """
    learnt = Y.any(axis=1) | (done.untagged_ != "backlog")
    rate = Y.sum() / done.scores_[learnt].sum()
    X = Scaler().fit_transform(X)
    tuned = baselines.KernelRidge().fit(X[learnt], Y[learnt])
    K = rbf(squared_distances(X[learnt]), tuned.width_)
    ridge = tuned.decision_function(X) + 0.5
    path, groups = CholeskyPath(K, Y[learnt]), groups_of_equal_rows(X[learnt])
    ridge[learnt] = left_out_scores(path, tuned.penalty_, groups)
    frequency = np.broadcast_to(Y[learnt].mean(axis=0), Y.shape)

    def probabilities(g: Array) -> Array:
        g = g.clip(1e-6, 1 - 1e-6)
        P = np.where(learnt[:, None], hidden_posterior(g, rate), g / rate)
        # Cells that reach 1 stay open, and in the order of g.
        return np.where(Y == 1, 1, P.clip(0, 0.999) + 1e-6 * g)

    return {
        "tuned kernel ridge": probabilities(ridge),
        "label frequency": probabilities(frequency),
    }


def answers(cells: tuple[Array, Array], truth: Array) -> Array:
    """The decisions of a reviewer who knows the truth."""
    D = np.full(truth.shape, np.nan)
    D[cells] = truth[cells]
    return D


def judge(P: Array, truth: Array, Y: Array, D: Array | None = None) -> dict:
    """Measure probabilities, on the cells that were not answered."""
    known = truth if D is None else np.where(np.isnan(D), truth, np.nan)
    counted = ~np.isnan(known)
    precision = metrics.hidden_average_precision(known, P, Y)
    return {
        "average_precision": round(precision, 4),
        "wrong": int(np.sum(((P > 0.5) != truth) & counted)),
        "hidden": int(np.sum((truth != Y) & counted)),
    }


def one_case(X: Matrix, truth: Array, habit: str, seed: int) -> Iterator[dict]:
    """One record for each method, without answers and with 100."""
    Y = cases.HABITS[habit](X, truth, seed)
    done = LabelCompleter(self_check=False).fit(X, Y)
    told = LabelCompleter(self_check=False, missingness=habit).fit(X, Y)
    others = controls(X, Y, done)
    unaided = {"completer": done.scores_, "completer, told": told.scores_}
    for method, P in (unaided | others | {"do nothing": Y}).items():
        yield {"method": method, "answers": 0} | judge(P, truth, Y)

    D = answers(done.questions(100), truth)
    again = LabelCompleter(self_check=False).fit(X, Y, decisions=D)
    low, high = again.missing_ or (None, None)
    interval = {"missing_low": low, "missing_high": high}
    found = judge(again.scores_, truth, Y, D)
    yield {"method": "completer", "answers": 100} | found | interval
    for method, P in others.items():
        D = answers(questions(P, 100), truth)
        signs = as_decisions(D, Y.shape)
        Calibration(P, sparse.csr_array(Y), signs).apply(P, Y.sum(axis=1))
        yield {"method": method, "answers": 100} | judge(P, truth, Y, D)


def run(name: str) -> list[dict[str, Any]]:
    """The records of one data set."""
    X, truth = cases.load(name)
    group = "development" if name in cases.DEVELOPMENT else "held out"
    return [
        {"group": group, "dataset": name, "habit": habit, "seed": seed} | found
        for habit in cases.HABITS
        for seed in cases.SEEDS
        for found in one_case(X, truth, habit, seed)
    ]


def targets(records: list[dict[str, Any]]) -> Iterator[Row]:
    """Set the completer's figures against their targets."""
    table = pd.DataFrame(records)
    keys = ["method", "answers", "group", "habit", "dataset"]
    mean = table.groupby(keys).mean(numeric_only=True)
    mean["change"] = mean["wrong"] / mean["hidden"] - 1
    mean["harm"] = mean["change"].where(
        mean["wrong"] > mean["hidden"] + FREE_CELLS,
        mean["change"].clip(upper=0),
    )
    unaided, aided = mean.loc["completer", 0], mean.loc["completer", 100]
    ours = unaided.loc["development"].groupby("habit").mean()
    told = mean.loc["completer, told", 0, "development", "long-tail"]
    five, ten = "development", "all"

    for habit, least in LEAST_PRECISION.items():
        value = ours["average_precision"][habit]
        yield Row(f"Average precision: {habit}", five, value, at_least=least)
    value = told["average_precision"].mean()
    yield Row("Average precision: long-tail, told", five, value, at_least=0.48)
    yield Row("Wrong cells: worst", ten, unaided["harm"].max(), at_most=0.05)
    value = unaided["change"].xs("stopped", level="habit").mean()
    yield Row("Wrong cells: stopped", ten, value, at_most=-0.15)
    for habit in "independent", "quota":
        value = ours["change"][habit]
        yield Row(f"Wrong cells: {habit}", five, value, at_most=-0.15)
    after = "Wrong cells after 100 answers"
    yield Row(f"{after}: worst", ten, aided["harm"].max(), at_most=0.02)
    value = aided["change"]["development"].mean()
    yield Row(f"{after}: mean", five, value, at_most=-0.12)
    runs = table.dropna(subset="missing_low")
    inside = runs["hidden"].between(runs["missing_low"], runs["missing_high"])
    yield Row("Share inside the 90% interval", ten, inside.mean())


def against_well() -> Iterator[Row]:
    """The mean of five masks against the 15 cells of the paper's Table 1."""
    yeast = datasets.load("yeast")
    X, truth = yeast.X[:1500], yeast.Y[:1500]

    def measures(ratio: float, seed: int) -> list[float]:
        Y = masks.keep_per_row(truth, ratio, seed)
        F = LabelCompleter(self_check=False).fit(X, Y).transduction_
        f1 = [metrics.f1(truth, F, kind) for kind in ("samples", "micro")]
        return [metrics.hamming_loss(truth, F), *f1]

    ours = [
        np.mean([measures(ratio, seed) for seed in range(5)], axis=0)
        for ratio in PUBLISHED_WELL.index
    ]
    wins = (
        ((np.array(ours) - PUBLISHED_WELL) * [-1, 1, 1] > 0).to_numpy().sum()
    )
    yield Row("Cells better than WELL's published", "yeast", wins, at_least=15)


def three_pairs() -> Iterator[Row]:
    """900 items with one of three pairs of tags, of which 90 lack one."""
    truth = np.repeat(np.eye(3), 2, axis=1)[np.arange(900) % 3]
    for per_row in None, 2:
        last = []
        for seed in cases.SEEDS:
            Y = masks.forget_one(truth, 0.1, seed)
            P = LabelCompleter(labels_per_row=per_row).fit(None, Y).scores_
            last.append(np.sum(P[Y == 0] >= P[truth > Y].min()))
        name = f"Last place of a lost tag, labels_per_row={per_row}"
        yield Row(name, "three pairs", max(last), at_most=90)


def measure() -> list[Row]:
    """Run the cases, write them, and return the targets."""
    names = cases.available(cases.DEVELOPMENT + cases.HELD_OUT)
    runs = Parallel(-1)(delayed(run)(name) for name in names)
    records = [record for part in runs for record in part]
    write_results("completion", records)
    return [*targets(records), *against_well(), *three_pairs()]
