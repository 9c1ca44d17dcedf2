"""Hide labels on purpose, to test methods that should find them again.

A mask turns some 1s into 0s and changes nothing else. It returns a new
dense 0/1 matrix, of integers unless unknown cells (NaN) have to be kept.
"""

import numpy as np

from mlnotes._checks import check_share
from mlnotes._labels import as_labels
from mlnotes._typing import Array, MatrixLike, Seed

__all__ = ["keep_at_random", "keep_per_row"]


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
    Y, lottery = _draw(Y, ratio, random_state)
    present = Y == 1
    # 0.29 * 100 is 28.999... in floating point, hence the nudge.
    quota = np.floor(ratio * present.sum(axis=1) + 1e-9) + 1
    place = np.where(present, lottery, 2).argsort(axis=1).argsort(axis=1)
    return _hide(Y, place >= quota[:, None])


def keep_at_random(
    Y: MatrixLike, ratio: float, random_state: Seed = None
) -> Array:
    """Keep each label with probability ``ratio``, independently.

    A row can lose all its labels.

    Examples
    --------
    >>> keep_at_random([[1, 1, 0], [0, 1, 1]], 0.5, random_state=0)
    array([[0, 1, 0],
           [0, 0, 0]])
    """
    Y, lottery = _draw(Y, ratio, random_state)
    return _hide(Y, lottery >= ratio)


def _draw(Y: MatrixLike, ratio: float, seed: Seed) -> tuple[Array, Array]:
    check_share(ratio, "ratio", positive=False)
    Y = as_labels(Y)
    return Y, np.random.default_rng(seed).random(Y.shape)


def _hide(Y: Array, lost: Array) -> Array:
    Y[lost & (Y == 1)] = 0
    return Y if np.isnan(Y).any() else Y.astype(int)
