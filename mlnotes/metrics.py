"""The measures of both papers.

``Y`` is the true label matrix, ``scores`` ranks the labels (higher is more
likely) and ``F`` is a predicted 0/1 matrix. All have shape (n, c). The same
rules hold throughout:

* **Unknown cells** (NaN in ``Y``) are left out, as if the row did not have
  that column.
* **Ties** count against the ranking: an absent label that ties with a
  present one is ranked above it. AUC alone counts a tie as half, as usual.
* **What has no value is left out of the mean**: a row without labels in the
  ranking measures, a constant label in AUC (with a warning), and 0/0 in F1.
  If nothing remains, the result is NaN, with a warning.
"""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.exceptions import UndefinedMetricWarning
from sklearn.metrics import average_precision_score

from mlnotes._checks import check_choice
from mlnotes._labels import as_labels, as_observed
from mlnotes._typing import Array, MatrixLike

__all__ = [
    "coverage",
    "f1",
    "hamming_loss",
    "hidden_average_precision",
    "macro_auc",
    "one_error",
    "ranking_loss",
    "scorer",
]


def ranking_loss(Y: MatrixLike, scores: MatrixLike) -> float:
    """Share of a row's (present, absent) pairs that are in the wrong order.

    The mean is over the rows that have such a pair. Lower is better.

    Examples
    --------
    >>> ranking_loss([[1, 0, 0]], [[0.5, 0.9, 0.1]])
    0.5
    """
    present, absent = _ranked(Y, scores)
    wrong = (absent.cumsum(axis=1) * present).sum(axis=1)
    pairs = present.sum(axis=1) * absent.sum(axis=1)
    return _mean_ratio(wrong, pairs, "row has a present and an absent label")


def one_error(Y: MatrixLike, scores: MatrixLike) -> float:
    """Share of the rows whose best-scored label is absent.

    Rows without labels are left out. Lower is better.

    Examples
    --------
    >>> one_error([[1, 0], [1, 0]], [[0.9, 0.1], [0.2, 0.7]])
    0.5
    """
    present, absent = _ranked(Y, scores)
    wrong = absent.any(axis=1) & (
        absent.argmax(axis=1) < present.argmax(axis=1)
    )
    return _mean_ratio(wrong, present.any(axis=1), "row has a label")


def coverage(Y: MatrixLike, scores: MatrixLike) -> float:
    """Mean number of steps down the ranking to a row's last present label.

    It counts from 0, as the papers do; scikit-learn's ``coverage_error``
    counts from 1. Rows without labels are left out. Lower is better.

    Examples
    --------
    >>> coverage([[1, 0, 0]], [[0.9, 0.2, 0.1]])
    0.0
    """
    present, absent = _ranked(Y, scores)
    steps = (present | absent).cumsum(axis=1) - 1
    deepest = (steps * present).max(axis=1)
    return _mean_ratio(deepest, present.any(axis=1), "row has a label")


def macro_auc(Y: MatrixLike, scores: MatrixLike) -> float:
    """Area under each label's ROC curve, averaged over the labels.

    A label that is always or never present has no curve. It is left out,
    and a warning says how many were. Higher is better.

    Examples
    --------
    >>> macro_auc([[1], [0], [1]], [[0.9], [0.5], [0.3]])
    0.5
    """
    Y, scores = _with_scores(Y, scores)
    right, pairs = np.zeros((2, Y.shape[1]))
    for k, (y, score) in enumerate(zip(Y.T, scores.T, strict=True)):
        present, absent = score[y == 1], np.sort(score[y == 0])
        below = np.searchsorted(absent, present, side="left")
        below_or_tied = np.searchsorted(absent, present, side="right")
        right[k] = (below + below_or_tied).sum() / 2
        pairs[k] = len(present) * len(absent)
    if 0 < (skipped := np.sum(pairs == 0)) < len(pairs):
        warnings.warn(
            f"macro_auc skipped {skipped} of {len(pairs)} labels, which are "
            "constant in Y.",
            UndefinedMetricWarning,
            stacklevel=2,
        )
    return _mean_ratio(right, pairs, "label is both present and absent")


def hamming_loss(Y: MatrixLike, F: MatrixLike) -> float:
    """Share of the known cells that are predicted wrongly. Lower is better.

    Examples
    --------
    >>> hamming_loss([[1, 0], [0, 1]], [[1, 1], [0, 1]])
    0.25
    """
    Y, F = _with_prediction(Y, F)
    known = ~np.isnan(Y)
    wrong = known & (Y != F)
    return _mean_ratio(wrong.sum(), known.sum(), "cell of Y is known")


def f1(Y: MatrixLike, F: MatrixLike, average: str = "micro") -> float:
    """Harmonic mean of precision and recall. Higher is better.

    Parameters
    ----------
    Y, F : array-like of shape (n, c)
        True and predicted labels.
    average : {"micro", "macro", "samples"}
        Pool all cells, average over labels, or average over rows. The WELL
        paper's "Macro-F1" on yeast matches ``"samples"``.

    Examples
    --------
    >>> f1([[1, 0], [0, 1]], [[1, 1], [0, 1]])
    0.8
    """
    axes = {"micro": None, "macro": 0, "samples": 1}
    check_choice(average, "average", axes)
    Y, F = _with_prediction(Y, F)
    true, predicted = Y == 1, (F == 1) & ~np.isnan(Y)
    axis = axes[average]
    return _mean_ratio(
        2 * (true & predicted).sum(axis=axis),
        true.sum(axis=axis) + predicted.sum(axis=axis),
        "label is present or predicted",
    )


def hidden_average_precision(
    Y: MatrixLike, scores: MatrixLike, observed: MatrixLike
) -> float:
    """Average precision of one ranking of all the unobserved cells.

    This judges a list of suggestions: the labels in ``observed`` earn
    nothing. A constant score gets the share of the unobserved cells that
    hide a label. Higher is better.

    Examples
    --------
    >>> hidden_average_precision([[1, 1, 0]], [[1, 0.2, 0.7]], [[1, 0, 0]])
    0.5
    """
    Y, scores = _with_scores(Y, scores)
    observed = as_observed(observed, "observed")
    _check_shapes(Y, observed, "observed")
    open_cells = (observed == 0) & ~np.isnan(Y)
    if not Y[open_cells].any():
        return _undefined("label is hidden")
    return float(average_precision_score(Y[open_cells], scores[open_cells]))


# name: (measure, sign that makes greater better, whether it takes scores)
_SCORERS: dict[str, tuple[Callable[..., float], int, bool]] = {
    "ranking_loss": (ranking_loss, -1, True),
    "one_error": (one_error, -1, True),
    "coverage": (coverage, -1, True),
    "macro_auc": (macro_auc, 1, True),
    "hamming_loss": (hamming_loss, -1, False),
    "micro_f1": (partial(f1, average="micro"), 1, False),
    "macro_f1": (partial(f1, average="macro"), 1, False),
    "samples_f1": (partial(f1, average="samples"), 1, False),
}


def scorer(name: str) -> Callable[[Any, MatrixLike, MatrixLike], float]:
    """Return a measure as a ``scoring=`` argument for scikit-learn.

    Losses are negated, so that greater is always better.

    Parameters
    ----------
    name : str
        ``"ranking_loss"``, ``"one_error"``, ``"coverage"``, ``"macro_auc"``,
        ``"hamming_loss"``, ``"micro_f1"``, ``"macro_f1"`` or
        ``"samples_f1"``.
    """
    check_choice(name, "name", _SCORERS)
    return partial(_score, name)


def _score(name: str, model: Any, X: MatrixLike, Y: MatrixLike) -> float:
    measure, sign, takes_scores = _SCORERS[name]
    methods = ["decision_function", "predict_proba"] if takes_scores else []
    method = next((m for m in methods if hasattr(model, m)), "predict")
    return sign * measure(Y, getattr(model, method)(X))


def _ranked(Y: MatrixLike, scores: MatrixLike) -> tuple[Array, Array]:
    """Mark present and absent labels, each row sorted best score first."""
    Y, scores = _with_scores(Y, scores)
    order = np.lexsort((Y == 1, -scores), axis=1)  # ties: present goes last
    Y = np.take_along_axis(Y, order, axis=1)
    return Y == 1, Y == 0


def _with_scores(Y: MatrixLike, scores: MatrixLike) -> tuple[Array, Array]:
    Y = as_labels(Y)
    scores = scores.toarray() if sparse.issparse(scores) else scores
    scores = np.asarray(scores, dtype=float)
    if scores.ndim == 1:
        scores = scores[:, None]
    _check_shapes(Y, scores, "scores")
    _refuse_nan(scores, "scores")
    return Y, scores


def _with_prediction(Y: MatrixLike, F: MatrixLike) -> tuple[Array, Array]:
    Y, F = as_labels(Y), as_labels(F, "F")
    _check_shapes(Y, F, "F")
    _refuse_nan(np.where(np.isnan(Y), 0, F), "F")
    return Y, F


def _check_shapes(Y: Array, other: Array, name: str) -> None:
    if other.shape != Y.shape:
        raise ValueError(
            f"Y has shape {Y.shape} but {name} has shape {other.shape}."
        )


def _refuse_nan(values: Array, name: str) -> None:
    if np.isnan(values).any():
        i, j = np.argwhere(np.isnan(values))[0]
        raise ValueError(f"{name}[{i}, {j}] is NaN; only Y may be unknown.")


def _mean_ratio(top: Any, bottom: Any, needed: str) -> float:
    """Mean of top / bottom over the entries where bottom is not 0."""
    top, bottom = np.atleast_1d(top, bottom)
    defined = bottom > 0
    if not defined.any():
        return _undefined(needed)
    return float(np.mean(top[defined] / bottom[defined]))


def _undefined(needed: str) -> float:
    warnings.warn(
        f"The measure is undefined, because no {needed}.",
        UndefinedMetricWarning,
        stacklevel=4,
    )
    return float("nan")
