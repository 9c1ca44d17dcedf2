"""Eliminate W: one ridge regression of Y on X serves every S.

For any S the best weights are ``W = P S`` and the best intercept is
``offset @ S``. What remains of the first two terms of the objective is
``tr(S'MS)``. There are three ways to P; ``eliminate`` takes the cheapest.
"""

import warnings
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.extmath import row_norms, safe_sparse_dot

from mlnotes._checks import require_memory
from mlnotes._typing import Array, Matrix
from mlnotes.lrc.statistics import Statistics

# The largest dense system that is formed from a sparse X.
_DIRECT_LIMIT = 3000


class Elimination(NamedTuple):
    """The ridge fit ``X @ P + offset`` of Y, and its cost M.

    ``fitted`` has the statistics of the fitted values, and G.
    """

    P: Array
    offset: Array
    M: Array
    fitted: Statistics


def prefers_statistics(X: Matrix) -> bool:
    """Whether the d x d system is the one to solve."""
    n, d = X.shape
    if sparse.issparse(X) and d > _DIRECT_LIMIT:
        return False
    return d <= max(n, 500)


def eliminate(
    X: Matrix, Y: Array, lambda1: float, fit_intercept: bool
) -> Elimination:
    """Solve a d x d system, or an n x n one, or iterate."""
    n = X.shape[0]
    if prefers_statistics(X):
        return from_statistics(Statistics.of(X, Y), lambda1, fit_intercept)
    if sparse.issparse(X) and n > _DIRECT_LIMIT:
        return by_conjugate_gradients(X, Y, lambda1, fit_intercept)
    require_kernel_memory(n)
    centre = np.zeros(X.shape[1])
    if fit_intercept and not sparse.issparse(X):
        centre = X.mean(axis=0)  # for the digits; the answer is the same
        X = X - centre
    K = safe_sparse_dot(X, X.T, dense_output=True)
    dual = from_kernel(K, Y, lambda1, fit_intercept)
    P = X.T @ dual.P
    return dual._replace(P=P, offset=dual.offset - centre @ P)


def from_statistics(
    sums: Statistics, lambda1: float, fit_intercept: bool
) -> Elimination:
    """``P = (X'X + lambda1 I)^-1 C`` and ``M = Y'Y - C'P``."""
    xx, C, yy = sums.products(centred=fit_intercept)
    P = solve_ridge(xx, lambda1, C)
    offset = fit_intercept * (sums.y_mean - sums.x_mean @ P)
    return Elimination(P, offset, yy - C.T @ P, sums.mapped(P, offset))


def from_kernel(
    K: Array, Y: Array, lambda1: float, fit_intercept: bool
) -> Elimination:
    """``P = (K + lambda1 I)^-1 Y``; the fit is ``K @ P + offset``."""
    k_mean = fit_intercept * K.mean(axis=0)
    y_mean = fit_intercept * Y.mean(axis=0)
    centred = centre_kernel(K) if fit_intercept else K
    P = solve_ridge(centred, lambda1, Y - y_mean)
    P -= fit_intercept * P.mean(axis=0)  # zero, but for rounding
    residual = lambda1 * P if lambda1 > 0 else Y - y_mean - centred @ P
    M = (Y - y_mean).T @ residual
    fitted = Statistics.of(Y - residual, Y)
    return Elimination(P, y_mean - k_mean @ P, M, fitted)


def centre_kernel(K: Array) -> Array:
    """The kernel of the same rows, with their mean taken away."""
    mean = K.mean(axis=0)
    centred = K - mean
    centred -= (mean - mean.mean())[:, None]
    return centred


def by_conjugate_gradients(
    X: Matrix, Y: Array, lambda1: float, fit_intercept: bool
) -> Elimination:
    """Find P from products with a sparse X, forming no large matrix."""
    (n, d), c = X.shape, Y.shape[1]
    require_memory(8 * c * (8 * d + 4 * n), f"A {d:,} x {c:,} weight matrix")
    x_mean = fit_intercept * X.mean(axis=0)
    y_mean = fit_intercept * Y.mean(axis=0)

    def normal_equations(flat: Array) -> Array:
        P = flat.reshape(d, c)
        return (X.T @ (X @ P - x_mean @ P) + lambda1 * P).ravel()

    diagonal = row_norms(X.T.tocsr(), squared=True) + lambda1
    scale = np.repeat(1 / np.where(diagonal > 0, diagonal, 1), c)
    flat, unfinished = cg(
        LinearOperator((d * c, d * c), normal_equations, dtype=float),
        (X.T @ (Y - y_mean)).ravel(),
        M=sparse.diags_array(scale),
        rtol=1e-9,
        maxiter=5000,
    )
    if unfinished:
        warnings.warn(
            "Conjugate gradients did not converge, so the weights are "
            "inexact. Raise lambda1, or scale the features.",
            ConvergenceWarning,
            stacklevel=2,
        )
    P = flat.reshape(d, c)
    offset = y_mean - x_mean @ P
    fit = X @ P + offset
    # In this form an error in P enters M only as its square.
    M = (Y - fit).T @ (Y - fit) + lambda1 * (P.T @ P)
    return Elimination(P, offset, M, Statistics.of(fit, Y))


def solve_ridge(A: Array, penalty: float, B: Array) -> Array:
    """``(A + penalty I)^-1 B``, or the pseudo-inverse at penalty 0."""
    if penalty > 0:
        shifted = A.copy()
        # A penalty below the rounding of A would leave it singular.
        floor = 1e-14 * A.diagonal()
        shifted[np.diag_indices_from(A)] += np.maximum(penalty, floor)
        # NumPy and SciPy each have their own threads, and switching
        # between them costs more than SciPy's Cholesky factor saves.
        return np.linalg.solve(shifted, B)
    values, vectors = np.linalg.eigh(A)
    kept = values > max(1e-13 * values[-1], 0.0)
    vectors = vectors[:, kept]
    return (vectors / values[kept]) @ (vectors.T @ B)


def require_kernel_memory(n: int) -> None:
    """Refuse an n x n system that will not fit."""
    require_memory(
        8 * 4 * n * n,
        f"ML-LRC with a {n:,} x {n:,} kernel matrix",
        "MLLRCCV approximates the kernel at this size.",
    )
