"""Weighted least squares with a nuclear norm, by proximal gradient.

It minimises ``sum(weights * (XZ + b - Y)^2) / 2 + penalty |Z|_*``. A weight of
0 leaves an entry out. The best intercept b is a weighted mean, so the solver
works on Z alone.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from sklearn.utils.extmath import row_norms

from mlnotes._checks import check_weight
from mlnotes._typing import Array, Matrix
from mlnotes.optim import Result
from mlnotes.optim.prox import nuclear_norm, svt_by_gram
from mlnotes.optim.proximal_gradient import proximal_gradient
from mlnotes.regression.known_entries import weighted_mean


def low_rank_objective(
    X: Matrix, Y: Array, weights: Array, Z: Array, b: Array, penalty: float
) -> float:
    """``sum(weights * (XZ + b - Y)^2) / 2 + penalty |Z|_*``."""
    loss = np.sum(weights * (X @ Z + b - Y) ** 2) / 2
    return float(loss + penalty * nuclear_norm(Z))


def largest_penalty(X: Matrix, Y: Array, weights: Array) -> float:
    """From this regularisation weight on, Z = 0 is optimal."""
    residual = Y - weighted_mean(Y, weights)
    return _spectral_norm(X.T @ (weights * residual))


def solve_low_rank(
    X: Matrix,
    Y: Array,
    weights: Array,
    penalty: float,
    *,
    start: Array | None = None,
    tol: float = 1e-6,
    max_iter: int = 20_000,
    name: str = "Proximal gradient",
) -> Result:
    """Minimise `low_rank_objective` to a relative duality gap of ``tol``.

    Y holds no NaN. ``solution`` is ``(Z, b)``, and ``start`` an earlier Z.
    """
    check_weight(penalty, "penalty", positive=True)
    shares = weights / np.maximum(weights.sum(axis=0), 1e-300)

    def residual(Z: Array) -> Array:
        R = X @ Z - Y
        R -= np.einsum("ij,ij->j", shares, R)  # the best intercept
        return R

    def smooth(Z: Array) -> tuple[float, Callable[[], Array]]:
        R = residual(Z)
        weighted = weights * R
        return float(np.vdot(weighted, R) / 2), lambda: X.T @ weighted

    def prox(A: Array, step: float) -> tuple[Array, float]:
        tall = A.shape[0] > A.shape[1]
        Z, norm = svt_by_gram(A.T if tall else A, step * penalty)
        return np.ascontiguousarray(Z.T) if tall else Z, penalty * norm

    def gap(Z: Array, value: float) -> float:
        """The weighted residual, shrunk to be dual feasible, gives a bound."""
        R = residual(Z)
        weighted = weights * R
        s = penalty / max(penalty, _spectral_norm(X.T @ weighted))
        bound = -s * np.vdot(weighted, Y) - s**2 * np.vdot(weighted, R) / 2
        if value - bound <= 1e-14 * np.vdot(weights * Y, Y):
            return 0.0  # mere rounding, also when the optimum is 0
        return float((value - bound) / bound) if bound > 0 else np.inf

    # No direction curves less than the longest column: a step to halve from.
    longest = weights.mean() * row_norms(X.T, squared=True).max()
    Z = np.zeros((X.shape[1], Y.shape[1])) if start is None else start
    result = proximal_gradient(
        smooth,
        prox,
        Z,
        1 / (longest or 1.0),
        gap=gap,
        tol=tol,
        max_iter=max_iter,
        name=name,
    )
    Z = result.solution
    return replace(result, solution=(Z, weighted_mean(Y - X @ Z, weights)))


def _spectral_norm(A: Array) -> float:
    gram = A.T @ A if A.shape[0] > A.shape[1] else A @ A.T
    return float(np.sqrt(max(np.linalg.eigvalsh(gram)[-1], 0)))
