"""A linear model for each column under any smooth loss, by Newton's method.

It minimises ``sum(loss(XW + b)) + penalty |W|^2 / 2 + INTERCEPT_PENALTY |b|^2
/ 2``. The columns do not interact, but they are solved side by side, since
one product with X then serves them all.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import sparse
from scipy.special import expit

from mlnotes._checks import check_weight
from mlnotes._typing import Array, Matrix
from mlnotes.optim.conjugate_gradients import conjugate_gradients
from mlnotes.optim.result import Result, finish

# A column of 0s would drive an unpenalised logistic intercept to minus
# infinity. This is a normal prior of variance 10, which few rows outweigh.
INTERCEPT_PENALTY = 0.1

# From the scores: each entry's loss, its slope and its curvature.
Loss = Callable[[Array], tuple[Array, Array, Array]]


def logistic(positive: Array, negative: Array) -> Loss:
    """``positive log(1 + e^-f) + negative log(1 + e^f)``, entry by entry."""
    total = positive + negative

    def loss(F: Array) -> tuple[Array, Array, Array]:
        p = expit(F)
        value = total * np.logaddexp(0, F) - positive * F
        return value, total * p - positive, total * p * (1 - p)

    return loss


def squared_hinge(positive: Array, negative: Array) -> Loss:
    """``positive max(1 - f, 0)^2 + negative max(1 + f, 0)^2``."""

    def loss(F: Array) -> tuple[Array, Array, Array]:
        low, high = np.maximum(1 - F, 0), np.maximum(1 + F, 0)
        return (
            positive * low**2 + negative * high**2,
            2 * (negative * high - positive * low),
            2 * (positive * (low > 0) + negative * (high > 0)),
        )

    return loss


def squared(positive: Array, negative: Array) -> Loss:
    """``positive (1 - f)^2 + negative (1 + f)^2``."""
    total = positive + negative

    def loss(F: Array) -> tuple[Array, Array, Array]:
        value = positive * (1 - F) ** 2 + negative * (1 + F) ** 2
        return value, 2 * (total * F + negative - positive), 2 * total

    return loss


def one_vs_all_objective(
    X: Matrix, loss: Loss, W: Array, b: Array, penalty: float
) -> float:
    """The sum of the entries' losses, plus the regularisers of W and b."""
    regulariser = penalty * np.sum(W**2) + INTERCEPT_PENALTY * np.sum(b**2)
    return float(loss(X @ W + b)[0].sum() + regulariser / 2)


def solve_one_vs_all(
    X: Matrix,
    loss: Loss,
    c: int,
    penalty: float,
    *,
    start: tuple[Array, Array] | None = None,
    tol: float = 1e-6,
    max_iter: int = 200,
    name: str = "Newton's method",
) -> Result:
    """Minimise `one_vs_all_objective` for c columns by truncated Newton.

    ``solution`` is ``(W, b)``. If the loss is convex, the regularisers make
    the objective strongly convex, and ``gap`` is the bound that the gradient
    then gives. It stops when that is at most ``tol``. Where the loss curves
    downwards the step ignores it, and the answer is a stationary point.
    """
    check_weight(penalty, "penalty", positive=True)
    A = with_ones(X)
    squares = A * A
    weights = np.append(np.full(X.shape[1], penalty), INTERCEPT_PENALTY)
    weights = weights[:, None]
    W = np.zeros((A.shape[1], c)) if start is None else np.vstack(start)

    def evaluate(W: Array) -> tuple[Array, Array, Array]:
        value, slope, curvature = loss(A @ W)
        values = value.sum(axis=0) + np.sum(weights * W**2, axis=0) / 2
        return values, slope, np.maximum(curvature, 0)

    def hessian_times(curvature: Array, D: Array) -> Array:
        return A.T @ (curvature * (A @ D)) + weights * D

    values, slope, curvature = evaluate(W)
    history = [values.sum()]
    while True:
        gradient = A.T @ slope + weights * W
        size = max(abs(history[-1]), 1e-3)
        gap = float(np.sum(gradient**2 / weights) / 2 / size)
        if gap <= tol or len(history) > max_iter:
            break
        diagonal = squares.T @ curvature + weights
        direction, _ = conjugate_gradients(
            partial(hessian_times, curvature),
            -gradient,
            precondition=partial(np.multiply, 1 / diagonal),
            tol=0.1,
            max_iter=100,
        )
        # Each column halves its step until it gains enough (Armijo's rule).
        step, promised = np.ones(c), np.sum(gradient * direction, axis=0)
        for _ in range(30):
            new, slope, curvature = evaluate(moved := W + step * direction)
            too_long = new > values + 1e-4 * step * promised + 1e-13 * size
            if not too_long.any():
                break
            step[too_long] /= 2
        W, values = moved, new
        history.append(values.sum())
    solution, n_iter = (W[:-1], W[-1]), len(history) - 1
    return finish(name, solution, history, n_iter, gap <= tol, gap=gap)


def with_ones(X: Matrix) -> Matrix:
    """X with a last column of 1s, whose weight is an intercept."""
    ones = np.ones((X.shape[0], 1))
    if sparse.issparse(X):
        return sparse.csr_array(sparse.hstack([X, ones]))
    return np.hstack([X, ones])
