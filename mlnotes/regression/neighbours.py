"""Nearest neighbours. Of rows equally far, the earlier is the nearer."""

from collections.abc import Iterator

import numpy as np

from mlnotes._blocks import row_blocks
from mlnotes._duplicates import groups_of_equal_rows
from mlnotes._typing import Array, Matrix
from mlnotes.regression.kernels import DISTANCE_ENTRIES, squared_distances


def nearest(squared: Array, k: int) -> Array:
    """The columns of the k least distances of each row, nearest first.

    Examples
    --------
    >>> nearest(np.array([[4.0, 1.0, 4.0, 0.0]]), 3)
    array([[3, 1, 0]])
    """
    # Single precision lets equal distances tie despite rounding. Its bits
    # sort as the distances do, and leave room to append the column.
    unit = squared.max(where=squared < np.inf, initial=0) or 1
    single = np.ldexp(squared, -np.frexp(unit)[1]).astype(np.float32)
    keys = single.view(np.int32).astype(np.int64) << 32
    keys += np.arange(squared.shape[1])
    keys.partition(max(k - 1, 0), axis=1)
    return np.sort(keys[:, :k], axis=1) & 0xFFFFFFFF


def nearest_rows(
    A: Matrix, B: Matrix, k: int, *, leave_out: bool = False
) -> Array:
    """The k rows of B nearest to each row of A, nearest first.

    With ``leave_out``, A is B and no row has itself or a copy as a
    neighbour, while there are others.
    """
    blocks = distance_blocks(A, B, leave_out)
    return np.vstack([nearest(squared, k) for _, squared in blocks])


def distance_blocks(
    A: Matrix, B: Matrix, leave_out: bool
) -> Iterator[tuple[slice, Array]]:
    """Yield blocks of A's rows, with their squared distances to B's."""
    groups = groups_of_equal_rows(B) if leave_out else np.arange(0)
    for rows in row_blocks(A.shape[0], B.shape[0], DISTANCE_ENTRIES):
        squared = squared_distances(A[rows], B)
        if leave_out:
            squared[groups[rows, None] == groups] = np.inf
        yield rows, squared
