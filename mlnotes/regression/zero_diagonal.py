"""Regress each column of a matrix on all the others."""

import numpy as np

from mlnotes._checks import check_weight
from mlnotes._typing import Array


def zero_diagonal_regression(G: Array, penalty: float) -> Array:
    """Minimise ``|Y - YB|^2 + penalty |B|^2`` with a zero diagonal in B.

    Parameters
    ----------
    G : ndarray of shape (c, c)
        ``Y'Y``.
    penalty : float
        Positive.

    Returns
    -------
    B : ndarray of shape (c, c)
        Column j predicts label j from the others.

    Examples
    --------
    >>> zero_diagonal_regression(np.array([[3, 2], [2, 4]]), 1).round(6)
    array([[0. , 0.5],
           [0.4, 0. ]])
    """
    check_weight(penalty, "penalty", positive=True)
    identity = np.eye(len(G))
    inverse = np.linalg.inv(G + penalty * identity)
    return identity - inverse / inverse.diagonal()
