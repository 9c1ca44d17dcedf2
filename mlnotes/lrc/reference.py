"""ML-LRC's problems, handed to CVXPY as they are written."""

import cvxpy as cp
import numpy as np

from mlnotes._checks import require_memory
from mlnotes._typing import Array, Matrix
from mlnotes.optim import Result
from mlnotes.optim.reference import solve_with_cvxpy


def solve_by_cvxpy(
    X: Matrix,
    Y: Array,
    lambda1: float,
    lambda2: float,
    lambda3: float,
    *,
    fit_intercept: bool = False,
) -> Result:
    """Solve the paper's (5), W included.

    ``solution`` is ``(W, b, S)``; b is zero without an intercept.
    """
    (n, d), c = X.shape, Y.shape[1]
    _require_memory(X.size * c, c)
    W, S = cp.Variable((d, c)), cp.Variable((c, c))
    b = cp.Variable((1, c)) if fit_intercept else cp.Constant(np.zeros((1, c)))
    cost = (
        cp.sum_squares(X @ W + np.ones((n, 1)) @ b - Y @ S)
        + lambda1 * cp.sum_squares(W)
        + lambda2 * cp.normNuc(S)
        + lambda3 * cp.sum(cp.norm(Y - Y @ S, axis=0))
    )
    return solve_with_cvxpy(
        cp.Problem(cp.Minimize(cost)),
        lambda: (W.value, np.ravel(b.value), S.value),
    )


def solve_reduced_by_cvxpy(
    M: Array, G: Array, lambda2: float, lambda3: float
) -> Result:
    """Solve the c x c problem. ``solution`` is S."""
    _require_memory(M.size * len(M), len(M))
    R, S = _root(G), cp.Variable(M.shape)
    cost = (
        cp.sum_squares(_root(M) @ S)
        + lambda2 * cp.normNuc(S)
        + lambda3 * cp.sum(cp.norm(R - R @ S, axis=0))
    )
    return solve_with_cvxpy(cp.Problem(cp.Minimize(cost)), lambda: S.value)


def _root(A: Array) -> Array:
    """A matrix R with ``R'R = A``."""
    values, vectors = np.linalg.eigh(A)
    return (vectors * np.sqrt(np.maximum(values, 0.0))).T


def _require_memory(entries: int, c: int) -> None:
    # The nuclear norm is a cone whose Hessian has (2 c^2)^2 entries.
    require_memory(
        200 * entries + 50 * (2 * c * c) ** 2,
        f"CVXPY on {c:,} labels and {entries:,} coefficients",
        'Use solver="reduced".',
    )
