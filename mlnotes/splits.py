"""Folds in which every label keeps its share of the rows."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from sklearn.model_selection import BaseCrossValidator
from sklearn.utils import check_consistent_length

from mlnotes._checks import check_count
from mlnotes._duplicates import group_totals
from mlnotes._labels import as_observed_csr
from mlnotes._typing import Array, Matrix, MatrixLike, Seed

__all__ = ["StratifiedLabelKFold"]


class StratifiedLabelKFold(BaseCrossValidator):
    """Iterative stratification, as a scikit-learn splitter.

    The rarest label is dealt out first, each row to the fold that is
    shortest of it (Sechidis, Tsoumakas and Vlahavas, 2011). If a fold still
    lacks a label that has enough rows, one is moved there, unless its own
    fold would then lack another. Folds differ a little in size.

    The labels may be sparse or a data frame. Unknown entries (NaN) count as
    rows without the label.

    Parameters
    ----------
    n_splits : int
        The number of folds, at least 2.
    random_state : int, Generator or None
        Seeds the order of the rows and the ties. With a whole number, every
        call of `split` gives the same folds.

    Examples
    --------
    >>> Y = np.array([[1, 0]] * 2 + [[0, 1]] * 6)
    >>> folds = StratifiedLabelKFold(2, random_state=0).split(Y, Y)
    >>> [Y[test].sum(axis=0).tolist() for train, test in folds]
    [[1, 3], [1, 3]]
    """

    def __init__(self, n_splits: int = 5, random_state: Seed = 0) -> None:
        check_count(n_splits, "n_splits", least=2)
        self.n_splits = n_splits
        self.random_state = random_state

    def split(
        self, X: MatrixLike, y: MatrixLike = None, groups: MatrixLike = None
    ) -> Iterator[tuple[Array, Array]]:
        """Yield the row numbers (train, test) of each fold.

        X is not read, and may be None. Rows with the same value in ``groups``
        stay in one fold.
        """
        Y = as_observed_csr(y, "y")
        if X is not None:
            check_consistent_length(X, Y)
        kind, group = "rows", np.arange(Y.shape[0])
        if groups is not None:
            check_consistent_length(groups, Y)
            kind, group = "groups", np.unique(groups, return_inverse=True)[1]
            Y = as_observed_csr(group_totals(Y, group) > 0)
        if Y.shape[0] < self.n_splits:
            raise ValueError(
                f"{self.n_splits} folds need as many {kind}, but there are "
                f"{Y.shape[0]}."
            )
        rng = np.random.default_rng(self.random_state)
        fold = _deal(Y, self.n_splits, rng)
        _fill_gaps(Y, fold, self.n_splits)
        fold = fold[group]
        for k in range(self.n_splits):
            yield np.flatnonzero(fold != k), np.flatnonzero(fold == k)

    def get_n_splits(
        self, X: MatrixLike = None, y: MatrixLike = None, groups: object = None
    ) -> int:
        """Return ``n_splits``."""
        return self.n_splits


def _deal(Y: Matrix, k: int, rng: np.random.Generator) -> Array:
    """Each row's fold. The rows without labels even out the sizes."""
    n, c = Y.shape
    by_label, waiting = sparse.csc_array(Y), Y.sum(axis=0)
    fold, sizes, counts = np.full(n, -1), np.zeros(k), np.zeros((k, c))

    def place(rows: Array, shown: Array) -> None:
        for i in rng.permutation(rows[fold[rows] < 0]):
            fold[i] = np.lexsort((rng.random(k), sizes, shown))[0]
            sizes[fold[i]] += 1
            counts[fold[i], _entries(Y, i)] += 1
            waiting[_entries(Y, i)] -= 1

    while waiting.any():
        j = int(np.argmin(np.where(waiting > 0, waiting, np.inf)))
        place(_entries(by_label, j), counts[:, j])
    place(np.arange(n), sizes)
    return fold


def _fill_gaps(Y: Matrix, fold: Array, k: int) -> None:
    """Move rows to the folds that lack one of their labels."""
    by_label = sparse.csc_array(Y)
    counts = np.array([Y[fold == each].sum(axis=0) for each in range(k)])
    enough = counts.sum(axis=0) >= k
    for lacking, j in np.argwhere((counts == 0) & enough):
        for i in _entries(by_label, j):
            labels = _entries(Y, i)
            spare = (counts[fold[i], labels] > 1) | ~enough[labels]
            if counts[lacking, j] == 0 and spare.all():
                counts[fold[i], labels] -= 1
                counts[lacking, labels] += 1
                fold[i] = lacking


def _entries(A: Matrix, i: int) -> Array:
    """Where row i of a CSR array, or column i of a CSC array, is stored."""
    return A.indices[A.indptr[i] : A.indptr[i + 1]]
