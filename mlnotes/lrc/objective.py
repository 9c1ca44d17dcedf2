"""The objective on which we compare every solver of ML-LRC."""

import numpy as np

from mlnotes._typing import Array, Matrix
from mlnotes.optim.prox import l21_norm, nuclear_norm


def objective(
    X: Matrix,
    Y: Array,
    W: Array,
    S: Array,
    lambda1: float,
    lambda2: float,
    lambda3: float,
    b: Array | float = 0.0,
) -> float:
    """The paper's (5) with ``E = Y - YS``, and an intercept b.

    Examples
    --------
    >>> X = Y = S = np.eye(2)
    >>> objective(X, Y, np.zeros((2, 2)), S, 1, 1, 5)
    4.0
    """
    supplemented = Y @ S
    return float(
        np.sum((X @ W + b - supplemented) ** 2)
        + lambda1 * np.sum(W**2)
        + lambda2 * nuclear_norm(S)
        + lambda3 * l21_norm(Y - supplemented)
    )
