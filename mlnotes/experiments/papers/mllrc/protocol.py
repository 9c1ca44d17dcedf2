"""The experiments of Xu, Wang, Shen, Wang and Chen, ICDM 2014."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.model_selection import KFold

from mlnotes import datasets, masks
from mlnotes._labels import as_observed
from mlnotes._typing import Array
from mlnotes.baselines.lsg21 import label_similarity
from mlnotes.experiments._runner.jobs import Job, Runner
from mlnotes.experiments.controls import mllrc_weights
from mlnotes.experiments.papers.mllrc.methods import LARGE, METHODS, tune
from mlnotes.experiments.papers.protocol import (
    PaperData,
    Protocol,
    feature_kind,
    scaler_for,
)
from mlnotes.experiments.scoring import as_measures, evaluate
from mlnotes.experiments.trial import Fold, Trial

MEASURES = as_measures(
    ["ranking_loss", "one_error", "coverage", "macro_auc"], "predict"
)
FOLDS = 5
RATIOS = (0.3, 0.4, 0.5, 0.6, 0.7, 0.8)

# These stand in for Pascal06 in the figures.
_CURVES, _GRAPH = ("scene", "bibtex"), "corel5k"
_IN_PAPER = ("emotions", "birds", "enron", "scene", "bibtex")


def load(name: str, *, progress: bool = False) -> PaperData:
    """A named data set, with its place in the paper."""
    data = datasets.load(name, progress=progress)
    if name in ("image", "image600"):
        return PaperData(name, data, "image", stand_in=True)
    return PaperData(name, data, name if name in _IN_PAPER else "")


def run(
    runner: Runner,
    sources: Sequence[PaperData],
    methods: Sequence[str],
    seeds: Sequence[int],
    quick: bool,
) -> None:
    """Tables II to V, Figure 3, and Figures 4 and 5."""
    tables, graphs, curves = [], [], []
    tabled = [name for name in methods if "tables" in METHODS[name].parts]
    drawn = [name for name in methods if "curves" in METHODS[name].parts]
    for source in sources:
        everything = source.own or quick
        if everything or source.name != _GRAPH:
            tables += _jobs(source, tabled, seeds, FOLDS, [1.0])
        if "mllrc" in methods and (everything or source.name == _GRAPH):
            graphs.append(Job.of(label_links, source, method="mllrc"))
        if everything or source.name in _CURVES:
            large = len(source.data.Y) * (1 - 1 / FOLDS) >= LARGE
            # On large data LSG21 alone costs twice as much as the rest.
            curves += _jobs(
                source,
                [name for name in drawn if not (large and name == "lsg21")],
                seeds,
                1 if large or quick else FOLDS,
                RATIOS[::5] if quick else RATIOS,
            )
    runner("tables", tables)
    runner("graph", graphs)
    runner("curves", curves)


def _jobs(
    source: PaperData,
    methods: Sequence[str],
    seeds: Sequence[int],
    folds: int,
    ratios: Sequence[float],
) -> list[Job]:
    return [
        Job.of(rank_fold, source, method=name, ratio=ratio, seed=seed, fold=k)
        for seed in seeds
        for k in range(folds)
        for ratio in ratios
        for name in methods
    ]


def rank_fold(
    X: Any,
    Y: Array,
    method: str,
    *,
    fold: int,
    ratio: float = 1.0,
    seed: int = 0,
) -> dict[str, Any]:
    """Tune and fit on four folds, and score the ranking on the fifth.

    Each training label is kept with probability ``ratio``. Scaling, tuning and
    fitting see only the training rows and the labels that were kept.
    As in the paper, a test row without labels is left out of every measure.
    """
    scaled = METHODS[method].scaled or feature_kind(X) == "mixed"
    outcome = Trial(
        estimator=Searched(method, seed),
        seed=seed,
        split=Fold(KFold(FOLDS, shuffle=True, random_state=seed), fold),
        mask=partial(masks.keep_at_random, ratio=ratio),
        preprocess=scaler_for(X) if scaled else None,
    ).run(X, Y)
    # The other measures skip such rows anyway. AUC would count them as
    # negatives of every label, and easy ones.
    labelled = (outcome.truth == 1).any(axis=1, keepdims=True)
    outcome = replace(outcome, truth=np.where(labelled, outcome.truth, np.nan))
    return evaluate(outcome, MEASURES) | outcome.model.found_


class Searched(BaseEstimator):
    """One of `METHODS` behind its search, as an estimator for `compare`."""

    def __init__(self, method: str, random_state: int = 0) -> None:
        self.method = method
        self.random_state = random_state

    def fit(self, X: Any, y: Array) -> Self:
        """Tune and fit. ``found_`` holds what there is to say of the model."""
        Y = as_observed(y)
        parameters = tune(METHODS[self.method], X, Y, self.random_state)
        self.model_, self.found_ = _fit(self.method, X, Y, parameters)
        return self

    def decision_function(self, X: Any) -> Array:
        """Return the model's scores."""
        return self.model_.decision_function(X)


def label_links(X: Any, Y: Array, method: str = "mllrc") -> dict[str, Any]:
    """Fit ML-LRC to all rows, and list the 300 strongest links in S.

    Tuning can choose S = I, which has no links, so the weights are fixed
    at the corner of the search that moves S furthest from it.
    Labels on fewer than one row in 200 are dropped. A link's strength is
    ``(S_ij + S_ji) / 2``, over the largest such value.
    """
    X, Y = scaler_for(X).fit_transform(X), as_observed(Y)
    model, found = _fit(method, X, Y, mllrc_weights(X, Y, 1, (1, 0.4)))
    S, cosine = model.correlation_, label_similarity(Y, 0)
    common = Y.mean(axis=0) >= 1 / 200
    A = np.triu((S + S.T) / 2 * np.outer(common, common), k=1)
    order = np.argsort(-A, axis=None, kind="stable")[:300]
    links = [
        {
            "first": int(i),
            "second": int(j),
            "strength": A[i, j] / A.max(),
            "cosine": cosine[i, j],
        }
        for i, j in zip(*np.unravel_index(order, A.shape), strict=True)
        if A[i, j] > 1e-5  # less is the solver's noise
    ]
    return found | {"details": links}


def _fit(
    method: str, X: Any, Y: Array, parameters: dict[str, Any]
) -> tuple[Any, dict[str, Any]]:
    """The fitted model, and what there is to say about it."""
    model = clone(METHODS[method].estimator).set_params(**parameters)
    model.fit(X, Y)
    if method == "ridge":
        parameters = {"penalty": model.penalty_}
    found: dict[str, Any] = {"parameters": parameters}
    if method == "mllrc":
        # A label with no training row cannot have a 1 on the diagonal.
        identity = np.diag(Y.any(axis=0)).astype(float)
        distance = np.linalg.norm(model.correlation_ - identity)
        found |= {
            "labels": int(identity.sum()),
            "rank": model.rank_,
            "distance": float(distance / (np.linalg.norm(identity) or 1)),
        }
    return model, found


PROTOCOL = Protocol(
    name="mllrc",
    methods=METHODS,
    measures=MEASURES,
    data=(
        *("emotions", "birds", "enron", "image", "image600", "scene"),
        *("bibtex", "yeast", "corel5k"),
    ),
    seeds=(0,),
    quick_rows=300,
    quick_seeds=(0,),
    details="graph",
    load=load,
    run=run,
)
