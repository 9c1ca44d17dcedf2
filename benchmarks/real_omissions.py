"""The completer where no mask is ours: histories, and complete files."""

from collections.abc import Iterator

import numpy as np
from joblib import Parallel, delayed

from benchmarks import cases
from benchmarks.harness import Row
from mlnotes import LabelCompleter, baselines, metrics
from mlnotes._duplicates import groups_of_equal_rows
from mlnotes._typing import Array, Matrix
from mlnotes.regression.leave_one_out import RidgePath, left_out_scores


def ridge(X: Matrix, Y: Array) -> Array:
    """The control learns from the tagged rows, and leaves each of them out."""
    tagged = Y.any(axis=1)
    rows, labels = X[tagged], Y[tagged]
    tuned = baselines.Ridge(criterion="squared_error").fit(rows, labels)
    scores = tuned.decision_function(X) + 0.5
    path = RidgePath.of_features(rows, labels)
    groups = groups_of_equal_rows(rows)
    scores[tagged] = left_out_scores(path, tuned.penalty_, groups)
    return scores


def history(name: str) -> tuple[float, float, float]:
    """The hidden average precision of both, and the completer's additions."""
    X, Y, later = cases.history(name)
    fits = [
        LabelCompleter(self_check=False, random_state=seed).fit(X, Y)
        for seed in cases.SEEDS
    ]
    precisions = [
        metrics.hidden_average_precision(later, scores, Y)
        for scores in (ridge(X, Y), *(each.scores_ for each in fits))
    ]
    added = np.mean([np.sum(each.transduction_ > Y) for each in fits])
    return np.mean(precisions[1:]), precisions[0], added


def additions(name: str) -> list[float]:
    """The share that a complete file gains, with its features and without."""
    X, Y = cases.load(name)
    models = [
        LabelCompleter(self_check=False, random_state=seed)
        for seed in cases.SEEDS
    ]
    return [
        np.mean([m.fit(rows, Y).transduction_.sum() for m in models]) / Y.sum()
        - 1
        for rows in (X, None)
    ]


def measure() -> Iterator[Row]:
    """Each history, and the worst of the complete files."""
    names, ratios = [*cases.HISTORIES, cases.HELD_OUT_HISTORY], []
    runs = Parallel(-1)(delayed(history)(name) for name in names)
    for name, (ours, control, added) in zip(names, runs, strict=True):
        ratios.append(ours / control)
        yield Row("completer: hidden AP", name, ours)
        yield Row("ridge: hidden AP", name, control)
        yield Row("completer / ridge", name, ratios[-1], at_least=0.9)
        yield Row("completer: additions", name, added)
    yield Row("completer / ridge", "mean", np.mean(ratios), at_least=1.0)

    names = cases.available(cases.DEVELOPMENT + cases.HELD_OUT)
    worst = np.max(Parallel(-1)(delayed(additions)(n) for n in names), axis=0)
    for kind, share in zip(("with", "without"), worst, strict=True):
        measure = f"Added to a complete file, {kind} features"
        yield Row(measure, "worst", share, at_most=0.01)
