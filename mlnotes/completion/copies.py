"""Rows with equal features: copies, and items that were tagged twice."""

import numpy as np
from scipy import sparse

from mlnotes._duplicates import group_totals, groups_of_equal_rows, row_hashes
from mlnotes._typing import Array, Matrix, MatrixLike
from mlnotes.regression import keep_rate


def originals(X: MatrixLike, Y: Matrix) -> Array:
    """For each row, the first row that it is a copy of, labels and all."""
    return _versions(groups_of_equal_rows(X), Y)


def _versions(groups: Array, Y: Matrix) -> Array:
    both = sparse.hstack([sparse.csr_array(groups[:, None]), Y], format="csr")
    _, first, version = np.unique(
        row_hashes(both), return_index=True, return_inverse=True
    )
    return first[version]


def share_labels(P: Array, Y: Matrix, groups: Array) -> None:
    """Raise P in place where an equal row shows a label that this one lacks.

    The other steps leave equal rows out together, and so they miss this.
    If a row shows such a label by the probability a, and r is the keep rate,
    it otherwise hides it by the probability ``(1 - r) / r * a / (1 - a)``.
    """
    if np.bincount(groups).max() == 1:
        return
    counted = np.unique(_versions(groups, Y))
    shows = group_totals(Y[counted], groups[counted])
    lacks = (shows[groups] > 0) > (Y > 0)
    if not lacks.nnz:
        return
    agreed, missed = shows.data[shows.data > 1].sum(), lacks[counted].nnz
    # Pairs that agree look like copies, so correct for zero truncation.
    pairs = len(counted) - len(np.unique(groups))
    missed = max(missed - pairs**2 / missed, 1)
    hidden_odds = P.sum(axis=1)[np.diff(Y.indptr) > 0].sum() / Y.nnz - 1
    hidden = min(hidden_odds * agreed / missed, keep_rate.PRECISION)
    i, j = lacks.nonzero()
    if (mean := P[i, j].mean()) < hidden:
        others = np.bincount(groups[counted])[groups[i]] - 1
        share = shows[groups[i], j] / others
        P[i, j] += share * (1 - P[i, j]) * (hidden - mean) / (1 - mean)
