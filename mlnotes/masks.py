"""Hide labels on purpose, to test methods that should find them again.

A mask turns some 1s into 0s and changes nothing else. It returns a new
dense 0/1 matrix, of integers unless unknown entries (NaN) have to be kept.
`hide_cells` alone is different: it marks 0s and 1s alike as unknown.
"""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from scipy.stats import rankdata
from sklearn.decomposition import PCA
from sklearn.utils import check_array

from mlnotes._checks import (
    check_choice,
    check_rates,
    check_same_rows,
    check_share,
    check_share_or_rates,
    check_weight,
)
from mlnotes._labels import (
    as_labels,
    as_observed,
    as_observed_csr,
    column_names,
    jain_propensities,
    rates_in_order,
)
from mlnotes._sweeps import point_names
from mlnotes._typing import Array, Matrix, MatrixLike, Seed

__all__ = [
    "forget_one",
    "hide_cells",
    "keep_at_random",
    "keep_by_label",
    "keep_per_row",
    "propensities",
    "skip_rows",
    "sweep",
]


def keep_per_row(
    Y: MatrixLike, ratio: float, random_state: Seed = None
) -> Array:
    """Keep ``min(k, floor(ratio * k) + 1)`` of the k labels of each row.

    This is the rounding that reproduces the tables of the WELL paper. A row
    that has labels keeps at least one, so more than ``ratio`` survives.

    Examples
    --------
    >>> keep_per_row([[1, 1, 1, 1, 1], [1, 0, 0, 0, 0]], 0.2).sum(axis=1)
    array([2, 1])
    """
    check_share(ratio, "ratio", positive=False)
    Y, draws = _draw(Y, random_state)
    present = Y == 1
    # 0.29 * 100 is 28.999... in floating point, hence the nudge.
    quota = np.floor(ratio * present.sum(axis=1) + 1e-9) + 1
    return _hide(Y, _places(Y, draws) >= quota[:, None])


def keep_at_random(
    Y: MatrixLike,
    ratio: float,
    random_state: Seed = None,
    *,
    keep_one: bool = False,
) -> Array:
    """Keep each label with probability ``ratio``, independently.

    A row can lose all its labels. With ``keep_one`` it then gets one of them
    back, as where a form cannot be saved without a tag.

    Examples
    --------
    >>> keep_at_random([[1, 1, 0], [0, 1, 1]], 0.5, random_state=0)
    array([[0, 1, 0],
           [0, 0, 0]])
    >>> keep_at_random([[1, 1, 0], [0, 1, 1]], 0, keep_one=True).sum(axis=1)
    array([1, 1])
    """
    check_share(ratio, "ratio", positive=False)
    Y, draws = _draw(Y, random_state)
    lost = draws >= ratio
    if keep_one:
        lost &= _places(Y, draws) > 0
    return _hide(Y, lost)


def forget_one(
    Y: MatrixLike, share: float = 0.3, random_state: Seed = None
) -> Array:
    """Hide one label in that ``share`` of the rows that have several.

    Examples
    --------
    >>> forget_one([[1, 1, 1], [0, 1, 0]], share=1).sum(axis=1)
    array([2, 1])
    """
    check_share(share, "share", positive=False)
    rng = np.random.default_rng(random_state)
    Y, draws = _draw(Y, rng)
    several = rng.permutation(np.flatnonzero(np.sum(Y == 1, axis=1) > 1))
    chosen = np.isin(np.arange(len(Y)), several[: round(share * len(several))])
    return _hide(Y, chosen[:, None] & (_places(Y, draws) == 0))


def keep_by_label(
    Y: MatrixLike, rates: MatrixLike, random_state: Seed = None
) -> Array:
    """Keep each occurrence of label j with probability ``rates[j]``.

    `propensities` gives rates that favour the common labels.

    Examples
    --------
    >>> keep_by_label([[1, 1], [1, 1]], [1, 0])
    array([[1, 0],
           [1, 0]])
    """
    rates = rates_in_order(rates, column_names(Y), "rates")
    Y, draws = _draw(Y, random_state)
    rates = check_rates(rates, Y.shape[1], "rates", positive=False)
    return _hide(Y, draws >= rates)


def propensities(Y: MatrixLike, *, A: float = 0.55, B: float = 1.5) -> Array:
    """The probability that each label is observed, by the model of Jain et al.

    A label that m of n rows show has the propensity
    ``1 / (1 + C (m + B)^-A)``, with ``C = (log n - 1) (B + 1)^A``. The
    defaults are those that its authors (KDD 2016) advise for a new data set.

    Examples
    --------
    >>> propensities(np.arange(1000)[:, None] < [1, 30, 900]).round(2)
    array([0.14, 0.41, 0.81])
    """
    check_weight(A, "A")
    check_weight(B, "B", positive=True)
    Y = as_observed_csr(Y)
    return jain_propensities(Y.sum(axis=0), Y.shape[0], A, B)


def skip_rows(
    Y: MatrixLike,
    share: float = 0.5,
    random_state: Seed = None,
    *,
    along: MatrixLike = None,
) -> Array:
    """Hide every label of that ``share`` of the rows, as if tagging stopped.

    The rows are drawn at random, unless ``along`` gives their features. Then
    they are those highest on the first principal component, after noise of
    half its standard deviation is added. So the skipped rows differ from the
    rest, as the end of an alphabet or of a diary does.

    Examples
    --------
    >>> skip_rows(np.ones((4, 2)), 0.5).sum()
    np.int64(4)
    """
    check_share(share, "share", positive=False)
    Y = as_labels(Y)
    position = np.random.default_rng(random_state).normal(size=len(Y))
    if along is not None:
        X = check_array(along, accept_sparse="csr", input_name="along")
        check_same_rows(X, Y)
        position += 2 * _first_component(X)
    place = (-position).argsort().argsort()
    return _hide(Y, place[:, None] < round(share * len(Y)))


def hide_cells(
    Y: MatrixLike, known: MatrixLike = 0.3, random_state: Seed = None
) -> Array:
    """Leave each entry known with probability ``known``; the rest are NaN.

    ``known`` is one share, or one for each label. Whether an entry holds a 0
    or a 1 plays no part.

    Examples
    --------
    >>> hide_cells([[1, 0], [0, 1]], known=[1, 0])
    array([[ 1., nan],
           [ 0., nan]])
    """
    known = rates_in_order(known, column_names(Y), "known")
    Y, draws = _draw(Y, random_state)
    known = check_share_or_rates(known, Y.shape[1], "known", positive=False)
    Y[draws >= known] = np.nan
    return Y


def _first_component(X: Matrix) -> Array:
    """With a standard deviation of 1, unless all rows are the same."""
    if abs(X[1:] - X[:-1]).sum() == 0:
        return np.zeros(X.shape[0])
    X = X.toarray() if sparse.issparse(X) and min(X.shape) == 1 else X
    component = PCA(1, random_state=0).fit_transform(X.astype(float))[:, 0]
    return component / component.std()


def _draw(Y: MatrixLike, seed: Seed) -> tuple[Array, Array]:
    Y = as_labels(Y)
    return Y, np.random.default_rng(seed).random(Y.shape)


def _places(Y: Array, draws: Array) -> Array:
    """Number the labels of each row from 0, in the order of their draws."""
    return np.where(Y == 1, draws, 2).argsort(axis=1).argsort(axis=1)


def _hide(Y: Array, lost: Array) -> Array:
    Y[lost & (Y == 1)] = 0
    return Y if np.isnan(Y).any() else Y.astype(int)


def long_tail(Y: Array, random_state: Seed, missing: float = 0.5) -> Array:
    """Keep rates that rise with a label's rank: by default, 0.2 to 0.8."""
    rank = rankdata(as_observed(Y).sum(axis=0), "ordinal") - 1
    reach = 0.6 * min(missing, 1 - missing)
    rates = 1 - missing + reach * (2 * rank / max(rank.max(), 1) - 1)
    return keep_by_label(Y, rates, random_state)


def stopped(
    Y: Array, random_state: Seed, X: Matrix, missing: float = 0.5
) -> Array:
    """The rows at one end of the features lose all their labels."""
    return skip_rows(Y, missing, random_state, along=X)


def _kept(missing: float) -> float:
    return round(1 - missing, 12)


# Each gives the mask at a missing rate, and has a usual rate.
_AT_RATE: dict[str, tuple[Callable[[float], Any], float]] = {
    "independent": (lambda m: partial(keep_at_random, ratio=_kept(m)), 0.5),
    "quota": (lambda m: partial(keep_per_row, ratio=_kept(m)), 0.7),
    "never-last": (
        lambda m: partial(keep_at_random, ratio=_kept(m), keep_one=True),
        0.3,
    ),
    "one-forgotten": (lambda m: partial(forget_one, share=m), 0.3),
    "long-tail": (lambda m: partial(long_tail, missing=m), 0.5),
    "stopped": (lambda m: partial(stopped, missing=m), 0.5),
    "unknown": (lambda m: partial(hide_cells, known=_kept(m)), 0.7),
}
# Each is called as mask(Y, random_state=seed), and "stopped" with X too.
MASKS: dict[str, Callable[..., Array]] = {
    name: at_rate(usual) for name, (at_rate, usual) in _AT_RATE.items()
}
single_positive = partial(keep_per_row, ratio=0)


def sweep(
    mask: str, rates: Iterable[float]
) -> dict[str, Callable[..., Array]]:
    """One of the masks of `experiments.compare`, at several missing rates.

    A rate is the share that is *lost*: of the labels under ``"independent"``
    and, on average over the labels, ``"long-tail"``; of the labels before a
    row gets one back under ``"quota"`` and ``"never-last"``; of the rows under
    ``"stopped"`` and ``"one-forgotten"``; of the entries under ``"unknown"``.

    Examples
    --------
    >>> list(sweep("independent", [0.2, 0.8]))
    ['independent (missing=0.2)', 'independent (missing=0.8)']
    """
    check_choice(mask, "mask", _AT_RATE)
    points = point_names(mask, "missing", rates)
    for rate in points.values():
        check_share(rate, "each rate", positive=False)
    return {name: _AT_RATE[mask][0](rate) for name, rate in points.items()}
