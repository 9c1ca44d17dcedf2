"""Ridge regression on the labels, tuned by leave-one-out."""

from typing import Any

import numpy as np

from mlnotes._checks import check_weight
from mlnotes._typing import Array
from mlnotes.baselines._linear import Axes, LinearClassifier


def leave_one_out_errors(
    X: Array, Y: Array, penalties: Array, axes: Axes
) -> Array:
    """Mean squared leave-one-out error of each penalty.

    X and Y are centred. Leaving a row out divides its residual by one
    minus its leverage, so nothing has to be fitted again.
    """
    U = X @ axes.V / np.sqrt(axes.squares)
    projection, U_squared = U.T @ Y, U**2
    errors = []
    for penalty in penalties:
        kept = axes.squares / (axes.squares + penalty)
        residual = Y - U @ (kept[:, None] * projection)
        leverage = U_squared @ kept + 1 / len(X)  # 1/n is the intercept's
        errors.append(np.mean((residual / (1 - leverage)[:, None]) ** 2))
    return np.array(errors)


def best_penalty(X: Array, Y: Array, axes: Axes) -> float:
    """The best of 22 penalties that follow the scale of the features."""
    if axes.squares.size == 0:
        return 1.0
    penalties = axes.squares.mean() * np.logspace(-4, 3, 22)
    errors = leave_one_out_errors(X, Y, penalties, axes)
    return float(penalties[errors.argmin()])


class Ridge(LinearClassifier):
    """Minimise ``|XW + b - Y|^2 + penalty |W|^2``, for Y of 0s and 1s.

    Parameters
    ----------
    penalty : float or "auto"
        ``"auto"`` takes the penalty with the least leave-one-out squared
        error on the training rows: the book's "tuned ridge".

    Attributes
    ----------
    coef_ : ndarray of shape (c, d)
        W transposed.
    intercept_ : ndarray of shape (c,)
        The intercept b.
    penalty_ : float
        The penalty used.

    Examples
    --------
    >>> X, Y = [[0], [1], [2], [3]], [[1, 0], [1, 0], [0, 1], [0, 1]]
    >>> Ridge().fit(X, Y).predict([[0.5]])
    array([[1, 0]])
    """

    def __init__(self, *, penalty: Any = "auto") -> None:
        self.penalty = penalty

    def _weights(self, X: Array, Y: Array, axes: Axes) -> Array:
        Y = Y - Y.mean(axis=0)
        if self.penalty == "auto":
            self.penalty_ = best_penalty(X, Y, axes)
        else:
            check_weight(self.penalty, "penalty")
            self.penalty_ = float(self.penalty)
        squares, V = axes
        return V @ (V.T @ (X.T @ Y) / (squares + self.penalty_)[:, None])
