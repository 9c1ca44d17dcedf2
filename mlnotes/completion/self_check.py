"""Test a method with no ground truth: hide a known tag, and look for it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mlnotes._labels import as_observed_csr
from mlnotes._typing import Array, Matrix, MatrixLike, Seed

MOST_ROWS = 2000


@dataclass(frozen=True)
class SelfCheck:
    """How often a hidden tag was found among its row's absent tags.

    Attributes
    ----------
    rows : int
        The rows that had a tag hidden. If there were none, the shares are
        NaN.
    first, first_five : float
        The share of hidden tags that the method ranked first, and among
        its first five.
    frequency_first, frequency_first_five : float
        The same for suggesting the commonest tags.
    """

    rows: int
    first: float
    first_five: float
    frequency_first: float
    frequency_first_five: float


def hide_one_check(
    method: Callable[[Matrix], Array],
    Y: MatrixLike,
    random_state: Seed = 0,
    *,
    groups: Array | None = None,
) -> SelfCheck:
    """Hide one tag in some rows, run a method, and see where it ranks them.

    Rows with two tags or more are tested, or, if they are fewer than 20, any
    row with a tag. At most a third of all rows lose a tag, and at most
    2,000, so the method sees nearly the data that it will really have.

    Parameters
    ----------
    method : callable
        Takes a 0/1 CSR array of shape (n, c) and returns scores of that
        shape. It must learn from that array alone, not from ``Y``.
    Y : array-like or sparse matrix of shape (n, c)
        The observed labels.
    random_state : int, Generator or None
        Chooses the rows and tags; one seed gives all methods the same test.
    groups : ndarray of shape (n,), optional
        Numbers the groups of equal rows. One row of a group is tested, and
        its tag is hidden in them all.

    Examples
    --------
    >>> Y = [[1, 1, 0, 0], [0, 0, 1, 1]] * 30
    >>> check = hide_one_check(lambda Y: (Y @ Y.T @ Y).toarray(), Y)
    >>> check.rows, check.first
    (20, 1.0)
    """
    Y = as_observed_csr(Y)
    rng = np.random.default_rng(random_state)
    shown = np.diff(Y.indptr)
    groups = np.arange(len(shown)) if groups is None else groups
    first = _first_rows(groups)
    least = 2 if np.sum(shown[first] >= 2) >= 20 else 1
    rows = rng.permutation(first[shown[first] >= least])
    rows = rows[: min(MOST_ROWS, len(first) // 3)]
    if len(rows) == 0:
        return SelfCheck(0, np.nan, np.nan, np.nan, np.nan)

    hidden = Y.indices[Y.indptr[rows] + rng.integers(shown[rows])]
    of_group = np.full(groups.max() + 1, -1)
    of_group[groups[rows]] = hidden
    rest = Y.copy()
    rest.data[Y.indices == np.repeat(of_group[groups], shown)] = 0
    rest.eliminate_zeros()

    absent = rest[rows].toarray() == 0
    frequency = np.broadcast_to(rest.sum(axis=0), absent.shape)
    scores = np.asarray(method(rest))
    if scores.shape != Y.shape or np.isnan(scores[rows]).any():
        raise ValueError(
            f"The method must return scores of shape {Y.shape} with no NaN; "
            f"its scores have shape {scores.shape}."
        )
    return SelfCheck(
        len(rows),
        *_found(scores[rows], absent, hidden),
        *_found(frequency, absent, hidden),
    )


def backlog_check(
    g: Array, Y: Matrix, random_state: Seed = 0, *, groups: Array | None = None
) -> SelfCheck:
    """Score tagged rows as if they had no tags, and look for all their tags.

    ``g`` holds scores for the rows of the CSR labels ``Y``, each made without
    that row's labels. In the result, ``first`` is the share of rows whose
    first suggestion is one of their tags, and ``first_five`` the share of
    tags that are among their row's first five. One row of each of the
    ``groups`` is tested.

    Examples
    --------
    >>> Y = as_observed_csr([[1, 0, 0], [0, 1, 0]])
    >>> backlog_check(np.array([[0.9, 0.2, 0.1]] * 2), Y).first
    0.5
    """
    rng = np.random.default_rng(random_state)
    first = np.arange(len(g)) if groups is None else _first_rows(groups)
    rows = rng.permutation(first[np.diff(Y.indptr)[first] > 0])[:MOST_ROWS]
    if len(rows) == 0:
        return SelfCheck(0, np.nan, np.nan, np.nan, np.nan)
    own, totals = Y[rows].toarray(), Y.sum(axis=0)

    def found(scores: Array) -> list[float]:
        best = np.argsort(-scores, axis=1, kind="stable")[:, :5]
        hits = np.take_along_axis(own, best, axis=1)
        return [float(hits[:, 0].mean()), float(hits.sum() / own.sum())]

    frequency = np.broadcast_to(totals, own.shape)
    return SelfCheck(len(rows), *found(g[rows]), *found(frequency))


def _first_rows(groups: Array) -> Array:
    return np.sort(np.unique(groups, return_index=True)[1])


def _found(scores: Array, absent: Array, hidden: Array) -> list[float]:
    """Shares found first and in the first five; ties are broken at random."""
    own = scores[np.arange(len(hidden)), hidden][:, None]
    above = np.sum(absent & (scores > own), axis=1)
    tied = np.sum(absent & (scores == own), axis=1)
    return [float(np.clip((k - above) / tied, 0, 1).mean()) for k in (1, 5)]
