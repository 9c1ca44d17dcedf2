"""The metrics of both papers, and those that later work reports.

``Y`` is the true label matrix, ``scores`` ranks the labels (higher is more
likely) and ``F`` is a predicted 0/1 matrix. All have shape (n, c). The same
rules hold throughout:

* **The columns of data frames** are matched by name.
* **Unknown entries** (NaN in ``Y``) are left out, as if the row did not have
  that column.
* **Ties** count against the ranking: an absent label that ties with a
  present one is ranked above it. Where scikit-learn has another rule, that
  is followed: AUC counts a tie as half, nDCG shares the gain among tied
  labels, and average precision gives them all the last of their places.
* **What has no value is left out of the mean**: a row without labels in the
  ranking metrics, a constant label in AUC (with a warning), and 0/0 in F1.
  If nothing remains, the result is NaN, with a warning. scikit-learn keeps a
  row without labels, as 1 in average precision and 0 in the other ranking
  metrics. On all other rows the two agree.
"""

import re
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np
from scipy import sparse
from scipy.stats import rankdata
from sklearn.exceptions import UndefinedMetricWarning
from sklearn.metrics import average_precision_score
from sklearn.pipeline import Pipeline

from mlnotes._checks import check_choice, check_count, check_rates
from mlnotes._labels import (
    as_labels,
    as_observed,
    column_names,
    in_order,
    rates_in_order,
)
from mlnotes._typing import Array, MatrixLike

__all__ = ["Measure", "scorer"]  # and each registered metric


class Measure(NamedTuple):
    """A metric of your own, for `experiments.compare`.

    Attributes
    ----------
    function : callable
        Called with the true labels, and then with what it ``needs``.
    greater_is_better : bool
        False for a loss.
    needs : tuple of str
        Any of ``"scores"``, ``"predictions"`` (0/1), and ``"observed"``: the
        labels that the estimator was fitted on.
    """

    function: Callable[..., float]
    greater_is_better: bool = True
    needs: tuple[str, ...] = ("scores",)


METRICS: dict[str, Measure] = {}
_F1_NAMES = ("micro_f1", "macro_f1", "samples_f1")
Metric = TypeVar("Metric", bound=Callable[..., float])


def _register(
    *needs: str, greater_is_better: bool = True
) -> Callable[[Metric], Metric]:
    """Make a metric public, and known by name to scorers and to the bench."""

    def register(metric: Metric) -> Metric:
        METRICS[metric.__name__] = Measure(metric, greater_is_better, needs)
        __all__.append(metric.__name__)
        return metric

    return register


@_register("scores", greater_is_better=False)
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


@_register("scores", greater_is_better=False)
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


@_register("scores", greater_is_better=False)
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


@_register("scores")
def average_precision(Y: MatrixLike, scores: MatrixLike) -> float:
    """The precision down to each present label, averaged within each row.

    The mean is over the rows that have a label. This is scikit-learn's
    ``label_ranking_average_precision_score``. Higher is better.

    Examples
    --------
    >>> average_precision([[1, 0, 1, 0]], [[0.9, 0.8, 0.1, 0.2]])
    0.75
    """
    total, present = _summed_precision(*_with_scores(Y, scores))
    return _mean_ratio(total, present, "row has a label")


@_register("scores")
def mean_average_precision(Y: MatrixLike, scores: MatrixLike) -> float:
    """Average precision of each label's ranking of the rows, over the labels.

    This is scikit-learn's ``average_precision_score``. A label that is never
    present is left out, and a warning says how many were. Higher is better.

    Examples
    --------
    >>> mean_average_precision([[0], [1], [0]], [[0.9], [0.5], [0.3]])
    0.5
    """
    Y, scores = _with_scores(Y, scores)
    total, present = _summed_precision(Y.T, scores.T)
    _warn_of_skipped("mean_average_precision", present, "never present")
    return _mean_ratio(total, present, "label is present")


@_register("scores")
def precision_at_k(Y: MatrixLike, scores: MatrixLike, k: int) -> float:
    """Share of a row's k best-scored labels that are present.

    A row with fewer than k known entries is evaluated on those. Rows without
    labels are left out. Higher is better.

    Examples
    --------
    >>> precision_at_k([[1, 0, 1]], [[0.9, 0.8, 0.1]], 2)
    0.5
    """
    check_count(k, "k")
    present, absent = _ranked(Y, scores)
    top = _first_known(present | absent, k)
    places = top.sum(axis=1) * present.any(axis=1)
    return _mean_ratio(
        np.sum(top & present, axis=1), places, "row has a label"
    )


@_register("scores")
def ndcg_at_k(Y: MatrixLike, scores: MatrixLike, k: int) -> float:
    """Normalised discounted cumulative gain of a row's first k labels.

    A present label at place i gains ``1 / log2(i + 1)``, and the sum is
    divided by the best possible. This is scikit-learn's ``ndcg_score``. Rows
    without labels are left out. Higher is better.

    Examples
    --------
    >>> round(ndcg_at_k([[0, 0, 1]], [[0.9, 0.8, 0.1]], 3), 6)
    0.5
    """
    check_count(k, "k")
    Y, scores = _with_scores(Y, scores)
    places = np.arange(1, Y.shape[1] + 1)
    # down_to[i] is what the first i places gain if all are right.
    down_to = np.append(0, np.cumsum((places <= k) / np.log2(places + 1)))
    before = _places(scores, ~np.isnan(Y), "min") - 1
    last = _places(scores, ~np.isnan(Y), "max")
    gain = (Y == 1) * (down_to[last] - down_to[before]) / (last - before)
    best = down_to[np.sum(Y == 1, axis=1)]
    return _mean_ratio(gain.sum(axis=1), best, "row has a label")


@_register("scores", "propensities")
def propensity_precision_at_k(
    Y: MatrixLike,
    scores: MatrixLike,
    propensities: MatrixLike,
    k: int,
    *,
    normalise: bool = True,
) -> float:
    """`precision_at_k` with a hit counted one over its label's propensity.

    So a label that is seldom observed counts for more (Jain et al., 2016).
    As in published tables, the total over all rows is divided by the most
    that any scores could reach. With ``normalise=False`` it is divided by the
    places of all rows, empty ones too: an unbiased estimate of the precision
    on the true labels, which can exceed 1. Higher is better.

    Examples
    --------
    >>> propensity_precision_at_k([[1, 1]], [[0.9, 0.1]], [0.8, 0.2], 1)
    0.25
    """
    check_count(k, "k")
    propensities = rates_in_order(
        propensities, _names(Y, scores), "propensities"
    )
    Y, scores = _with_scores(Y, scores)
    worth = (Y == 1) / check_rates(propensities, Y.shape[1], "propensities")
    order = np.lexsort((worth, -scores), axis=1)  # ties: the least goes first
    top = _first_known(np.take_along_axis(~np.isnan(Y), order, axis=1), k)
    total = np.sum(top * np.take_along_axis(worth, order, axis=1))
    most = np.sort(worth, axis=1)[:, -k:].sum() if normalise else top.sum()
    return _mean_ratio(total, most, "row has a label")


@_register("scores")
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
    _warn_of_skipped("macro_auc", pairs, "constant")
    return _mean_ratio(right, pairs, "label is both present and absent")


@_register("predictions", greater_is_better=False)
def hamming_loss(Y: MatrixLike, F: MatrixLike) -> float:
    """Share of the known entries that are predicted wrongly. Lower is better.

    Examples
    --------
    >>> hamming_loss([[1, 0], [0, 1]], [[1, 1], [0, 1]])
    0.25
    """
    Y, F = _with_prediction(Y, F)
    known = ~np.isnan(Y)
    wrong = known & (Y != F)
    return _mean_ratio(wrong.sum(), known.sum(), "entry of Y is known")


@_register("predictions")
def f1(Y: MatrixLike, F: MatrixLike, average: str = "micro") -> float:
    """Harmonic mean of precision and recall. Higher is better.

    Parameters
    ----------
    Y, F : array-like of shape (n, c)
        True and predicted labels.
    average : {"micro", "macro", "samples"}
        Pool all entries, average over labels, or average over rows. The WELL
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


@_register("scores", "observed")
def hidden_average_precision(
    Y: MatrixLike, scores: MatrixLike, observed: MatrixLike
) -> float:
    """Average precision of one ranking of all the unobserved entries.

    This evaluates a list of suggestions: the labels in ``observed`` earn
    nothing. A constant score gets the share of the unobserved entries that
    hide a label. Higher is better.

    Examples
    --------
    >>> hidden_average_precision([[1, 1, 0]], [[1, 0.2, 0.7]], [[1, 0, 0]])
    0.5
    """
    observed = in_order(observed, _names(Y, scores), "observed")
    Y, scores = _with_scores(Y, scores)
    observed = as_observed(observed, "observed")
    _check_shapes(Y, observed, "observed")
    is_open = (observed == 0) & ~np.isnan(Y)
    if not Y[is_open].any():
        return _undefined("label is hidden")
    return float(average_precision_score(Y[is_open], scores[is_open]))


def named_metric(name: str) -> Measure:
    """Look one up. A name may hold an argument: "macro_f1", "ndcg_at_3"."""
    argument: dict[str, Any]
    if at := re.fullmatch(r"(\w+_at_)([1-9]\d*)", str(name)):
        key, argument = f"{at[1]}k", {"k": int(at[2])}
    elif name in _F1_NAMES:
        key, argument = "f1", {"average": name.removesuffix("_f1")}
    else:
        key, argument = name, {}
    if not argument or key not in METRICS:
        names = [n.replace("_at_k", "_at_3") for n in METRICS if n != "f1"]
        check_choice(name, "name", [*names, *_F1_NAMES])
    metric = METRICS[key]
    return metric._replace(function=partial(metric.function, **argument))


def scorer(name: str) -> Callable[[Any, MatrixLike, MatrixLike], float]:
    """Return a metric as a ``scoring=`` argument for scikit-learn.

    Losses are negated, so that greater is always better.

    Parameters
    ----------
    name : str
        ``"ranking_loss"``, ``"one_error"``, ``"coverage"``, ``"macro_auc"``,
        ``"average_precision"``, ``"mean_average_precision"``,
        ``"hamming_loss"``, ``"micro_f1"``, ``"macro_f1"``, ``"samples_f1"``,
        or ``"precision_at_3"`` and ``"ndcg_at_3"`` with any number.
    """
    if len(named_metric(name).needs) > 1:
        raise ValueError(f"{name} needs the observed labels: use compare.")
    return partial(_score, name)


def _score(name: str, model: Any, X: MatrixLike, Y: MatrixLike) -> float:
    function, greater_is_better, needs = named_metric(name)
    found = model.predict(X) if "predictions" in needs else scores_of(model, X)
    Y = in_order(Y, _fitted_names(model))
    return function(Y, found) * (1 if greater_is_better else -1)


def _fitted_names(model: Any) -> list | None:
    """The labels' names in ``fit``, also inside a pipeline or a search."""
    named = (m for m in unwrapped(model) if hasattr(m, "_label_names"))
    return next((each._label_names for each in named), None)


def unwrapped(model: Any) -> Iterator[Any]:
    """A model, and those inside its pipelines and fitted searches."""
    while model is not None:
        yield model
        if isinstance(model, Pipeline):
            model = model[-1]
        else:
            model = getattr(model, "best_estimator_", None)


def _names(Y: MatrixLike, scores: MatrixLike) -> list | None:
    return column_names(Y) or column_names(scores)


def scores_of(model: Any, X: MatrixLike) -> MatrixLike:
    """The finest ranking of the labels of X that an estimator offers."""
    if hasattr(model, "decision_function"):
        return model.decision_function(X)
    if not hasattr(model, "predict_proba"):
        return model.predict(X)
    found = model.predict_proba(X)
    if not isinstance(found, list):
        return found
    # Forests and neighbours give, for each label, a column for each class.
    pairs = zip(found, model.classes_, strict=True)
    return np.column_stack([p @ (classes == 1) for p, classes in pairs])


def _ranked(Y: MatrixLike, scores: MatrixLike) -> tuple[Array, Array]:
    """Mark present and absent labels, each row sorted best score first."""
    Y, scores = _with_scores(Y, scores)
    order = np.lexsort((Y == 1, -scores), axis=1)  # ties: present goes last
    Y = np.take_along_axis(Y, order, axis=1)
    return Y == 1, Y == 0


def _first_known(known: Array, k: int) -> Array:
    """Mark the first k known entries of each row."""
    return known & (known.cumsum(axis=1) <= k)


def _places(scores: Array, among: Array, ties: str) -> Array:
    """Each entry's place in its row, from 1, if it is ``among`` the marked."""
    marked = np.where(among, rankdata(-scores, "dense", axis=1), np.inf)
    return rankdata(marked, ties, axis=1).astype(int)


def _summed_precision(Y: Array, scores: Array) -> tuple[Array, Array]:
    """For each row, the precisions at its 1s summed, and how many it has."""
    present = Y == 1
    hits = _places(scores, present, "max")
    precision = hits / _places(scores, ~np.isnan(Y), "max")
    return np.sum(present * precision, axis=1), present.sum(axis=1)


def _warn_of_skipped(name: str, sizes: Array, reason: str) -> None:
    if 0 < (skipped := np.sum(sizes == 0)) < len(sizes):
        warnings.warn(
            f"{name} skipped {skipped} of {len(sizes)} labels, which are "
            f"{reason} in Y.",
            UndefinedMetricWarning,
            stacklevel=3,
        )


def _with_scores(Y: MatrixLike, scores: MatrixLike) -> tuple[Array, Array]:
    Y, scores = as_labels(Y), in_order(scores, column_names(Y), "scores")
    scores = scores.toarray() if sparse.issparse(scores) else scores
    scores = np.asarray(scores, dtype=float)
    if scores.ndim == 1:
        scores = scores[:, None]
    _check_shapes(Y, scores, "scores")
    _refuse_nan(scores, "scores")
    return Y, scores


def _with_prediction(Y: MatrixLike, F: MatrixLike) -> tuple[Array, Array]:
    Y, F = as_labels(Y), as_labels(in_order(F, column_names(Y), "F"), "F")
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
        f"The metric is undefined, because no {needed}.",
        UndefinedMetricWarning,
        stacklevel=4,
    )
    return float("nan")
