"""The methods of the ML-LRC paper, and one search that tunes them all.

Each tuned method has a main weight and some other settings. The search
tries six values of the main weight, then six variations of the best. So
all get twelve candidates, the same inner folds and the same criterion.
Ridge is the exception: it is the book's tuned ridge, which has that criterion
but tunes itself by leave-one-out.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from sklearn.base import clone

from mlnotes import baselines
from mlnotes._duplicates import group_folds, groups_of_equal_rows
from mlnotes._typing import Array, Matrix
from mlnotes.baselines.lsg21 import label_similarity
from mlnotes.baselines.mlknn import mlknn_path
from mlnotes.experiments.controls import (
    MLLRC_START,
    mean_eigenvalue,
    mllrc_weights,
)
from mlnotes.experiments.papers.mllrc.ablations import (
    DiagonalMLLRC,
    RootFrequencyRidge,
)
from mlnotes.experiments.papers.protocol import Method, Parameters
from mlnotes.lrc import MLLRC
from mlnotes.metrics import ranking_loss

# From this many training rows, one inner split does the work of three.
LARGE = 4000


@dataclass(frozen=True)
class Search:
    """The twelve candidates of a method, as pairs (main, other).

    ``parameters(X, Y, main, other)`` turns a pair, which is free of units,
    into the estimator's parameters. A variation's first entry multiplies
    the best main weight. ``rough`` loosens a solver during the search.
    """

    parameters: Callable[..., Parameters]
    main: Sequence[float]
    other: Any
    variations: Sequence[tuple[float, Any]]
    rough: float | None = None


def _ridge(X: Matrix, Y: Array, main: float, other: None) -> Parameters:
    return {"penalty": main * mean_eigenvalue(X)}


def _mlls(X: Matrix, Y: Array, main: float, other: float) -> Parameters:
    beta = main * mean_eigenvalue(X) / len(Y)
    return {"alpha": other * beta, "beta": beta}


def _lsg21(X: Matrix, Y: Array, main: float, other: float) -> Parameters:
    noise = 2 * np.sqrt(mean_eigenvalue(X)) * (Y - Y.mean(axis=0)).std()
    degree = label_similarity(Y, other).sum(axis=1).mean()
    return {"gamma": float(main * noise / degree) or 1.0, "cutoff": other}


def _mlknn(X: Matrix, Y: Array, main: float, other: float) -> Parameters:
    return {"k": round(main), "s": other}


_PENALTIES = (0.03, 0.1, 0.3, 1, 3, 10)
_NEIGHBOURS = (5, 10, 15, 20, 30, 50)
_MLLRC_SEARCH = Search(
    mllrc_weights,
    _PENALTIES,
    MLLRC_START,
    [(1, pair) for pair in product((0.1, 1), (2, 0.8, 0.4))],
    rough=1e-4,
)
_RIDGE_SEARCH = Search(
    _ridge,
    _PENALTIES,
    None,
    [(step, None) for step in (0.42, 0.56, 0.75, 1.33, 1.8, 2.4)],
)
METHODS = {
    "mllrc": Method("ML-LRC", "ML-LRC", MLLRC(), _MLLRC_SEARCH),
    "ridge": Method(
        "Ridge", "Ridge-Rg", baselines.Ridge(criterion="ranking_loss")
    ),
    "mlknn": Method(
        "ML-kNN",
        "ML-KNN",
        baselines.MLkNN(),
        Search(
            _mlknn,
            _NEIGHBOURS,
            1,
            list(product((0.8, 1.2), (0.01, 0.1, 1))),
        ),
        parts=("tables",),
    ),
    "mlls": Method(
        "MLLS",
        "MLLS",
        baselines.MLLS(),
        Search(
            _mlls,
            _PENALTIES,
            1,
            [(0.55, 1), (1.8, 1), (1, 0.1), (1, 10), (0.3, 10), (0.1, 30)],
        ),
    ),
    "lsg21": Method(
        "LSG21",
        "LSG21",
        baselines.LSG21(),
        Search(
            _lsg21,
            (0.125, 0.25, 0.5, 1, 2, 4),
            0.1,
            list(product((0.7, 1.4), (0.1, 0.3, 0.6))),
            rough=1e-2,
        ),
    ),
    "frequency": Method("Label frequency", "", baselines.LabelFrequency()),
    # What the links between labels are worth.
    "mllrc-diagonal": Method(
        "ML-LRC, diagonal of S",
        "",
        DiagonalMLLRC(),
        _MLLRC_SEARCH,
        parts=("curves",),
    ),
    "ridge-root-frequency": Method(
        "Ridge over root frequency",
        "",
        RootFrequencyRidge(),
        _RIDGE_SEARCH,
        parts=("curves",),
    ),
    # What the intercept, which the paper does not mention, is worth.
    "mllrc-no-intercept": Method(
        "ML-LRC, no intercept",
        "",
        MLLRC(fit_intercept=False),
        _MLLRC_SEARCH,
        parts=("tables",),
    ),
    # What tuning and scaling are worth.
    "ridge-untuned": Method(
        "Ridge, untuned",
        "",
        baselines.Ridge(penalty=1.0),
        scaled=False,
        parts=("tables",),
    ),
    "mlknn-untuned": Method(
        "ML-kNN, untuned",
        "",
        baselines.MLkNN(),
        scaled=False,
        parts=("tables",),
    ),
}


def tune(method: Method, X: Matrix, Y: Array, seed: int) -> Parameters:
    """The parameters with the least ranking loss on inner folds of X, Y."""
    if not (search := method.tuning):
        return {}
    estimator = clone(method.estimator)
    if search.rough:
        estimator.set_params(tol=search.rough)
    folds = group_folds(
        groups_of_equal_rows(X), 3, np.random.RandomState(seed)
    )
    folds = folds[:1] if len(Y) >= LARGE else folds

    # Each path reads this list as it grows, so X is decomposed only once.
    tried = [(main, search.other) for main in search.main]

    def losses(train: Array, test: Array) -> Iterator[float]:
        data = X[train], Y[train]
        settings = (search.parameters(*data, *pair) for pair in tried)
        for scores in _scores(estimator, *data, X[test], settings):
            yield ranking_loss(Y[test], scores)

    paths = zip(*(losses(*fold) for fold in folds), strict=True)
    found = [np.nansum(next(paths)) for _ in search.main]
    best = search.main[int(np.argmin(found))]
    tried += [(best * step, other) for step, other in search.variations]
    found += [np.nansum(each) for each in paths]
    return search.parameters(X, Y, *tried[int(np.argmin(found))])


def _scores(
    estimator: Any,
    X: Matrix,
    Y: Array,
    new: Matrix,
    settings: Iterable[Parameters],
) -> Iterator[Array]:
    """Fit each setting and score ``new``, sharing what work can be shared."""
    if isinstance(estimator, baselines.MLkNN):
        return mlknn_path(X, Y, new, settings, 2 * max(_NEIGHBOURS))
    if hasattr(estimator, "fit_path"):
        models = estimator.fit_path(X, Y, settings)
    else:
        models = (clone(estimator).set_params(**s).fit(X, Y) for s in settings)
    return (model.decision_function(new) for model in models)
