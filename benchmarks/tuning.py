"""MLLRCCV against the paper, both tuned ridges, and two other learners."""

import warnings
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import UndefinedMetricWarning
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold
from sklearn.multiclass import OneVsRestClassifier

from benchmarks.harness import Row, best_times, in_child
from mlnotes import MLLRCCV, baselines, datasets, metrics
from mlnotes._typing import Array, Matrix
from mlnotes.experiments.papers.published import published
from mlnotes.features.scaling import Scaler

MEASURES = ("ranking_loss", "one_error", "coverage", "macro_auc")
IN_THE_PAPER = ("emotions", "scene", "enron", "bibtex")
# The lowest ranking loss that other tools reached on the same folds, at
# their defaults: BOOMER 0.15.6, and on yeast a 300-tree random forest.
BEST_PEER = {
    "emotions": 0.1397,
    "yeast": 0.1610,
    "scene": 0.0542,
    "enron": 0.0705,
}
RACED = ("yeast", "scene", "enron")
METHODS = {
    "MLLRCCV": MLLRCCV,
    "tuned ridge": partial(baselines.Ridge, criterion="ranking_loss"),
    "tuned kernel ridge": baselines.KernelRidge,
    "label frequency": baselines.LabelFrequency,
    "logistic": lambda: OneVsRestClassifier(LogisticRegression(max_iter=1000)),
    "forest": partial(RandomForestClassifier, 300, random_state=0),
}


def measure() -> Iterator[Row]:
    paper = published("mllrc").query("method == 'ML-LRC'")
    paper = paper.set_index(["dataset", "measure"])["mean"]
    wins = 0
    for name in (*BEST_PEER, "bibtex"):
        data = datasets.load(name)
        # A forest on bibtex's 159 labels takes too long to be a routine run.
        methods = [m for m in METHODS if name in BEST_PEER or m != "forest"]
        found = {m: cross_validate(m, data.X, data.Y) for m in methods}
        for method, figures in found.items():
            for figure, value in figures.items():
                unit = "s" * (figure == "time")
                yield Row(f"{figure}: {method}", name, value, unit)
        ours = found["MLLRCCV"]
        if name in BEST_PEER:
            yield Row("ranking_loss: best peer", name, BEST_PEER[name])
            excess = ours["ranking_loss"] - BEST_PEER[name]
            yield Row("ranking loss - best peer's", name, excess, "", 0.005)
        if name in RACED:
            ratio = ours["time"] / found["forest"]["time"]
            yield Row("MLLRCCV / forest", name, ratio, at_most=1)
        if name in IN_THE_PAPER:
            for figure in MEASURES:
                sign = 1 if figure == "macro_auc" else -1
                wins += sign * (ours[figure] - paper[name, figure]) > 0
    yield Row("cells better than published, of 16", "all", wins, at_least=14)
    yield Row("MLLRCCV peak memory", "enron", in_child(fit).peak_gb, "GB")


def cross_validate(method: str, X: Matrix, Y: Array) -> dict[str, float]:
    """The mean of each measure, and of a fit's time, over five folds."""
    folds = []
    for train, test in KFold(5, shuffle=True, random_state=0).split(X):
        # The others get the scaling that MLLRCCV does for itself.
        rows = (
            X if method == "MLLRCCV" else Scaler().fit(X[train]).transform(X)
        )
        model = METHODS[method]()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UndefinedMetricWarning)
            warnings.filterwarnings("ignore", "Label .* all training examples")
            job = partial(model.fit, rows[train], Y[train])
            seconds = best_times(job, repeats=1)
            scores = _scores(model, rows[test])
            values = [getattr(metrics, m)(Y[test], scores) for m in MEASURES]
        folds.append(values + seconds)
    return dict(zip((*MEASURES, "time"), np.mean(folds, axis=0), strict=True))


def fit() -> None:
    data = datasets.load("enron")
    MLLRCCV().fit(data.X, data.Y)


def _scores(model: Any, X: Matrix) -> Array:
    if isinstance(model, RandomForestClassifier):
        pairs = zip(model.predict_proba(X), model.classes_, strict=True)
        return np.column_stack([p @ classes for p, classes in pairs])
    if isinstance(model, OneVsRestClassifier):
        return model.predict_proba(X)
    return model.decision_function(X)
