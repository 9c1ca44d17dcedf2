"""Ridge regression at one penalty, with a bound on its rounding error.

It minimises ``|XP + offset - Y|^2 + penalty |P|^2``. There are four routes
to P. `fit_ridge` takes the cheapest, and a slower one if that lost digits.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg
from sklearn.utils.extmath import row_norms, safe_sparse_dot

from mlnotes._checks import require_memory
from mlnotes._typing import Array, Matrix
from mlnotes.regression.centring import (
    centre,
    centre_kernel,
    subtract_row,
    typical_row,
)
from mlnotes.regression.eigenbasis import (
    NOISE,
    eigenbasis,
    jacobi_svd,
    suits_jacobi,
)
from mlnotes.regression.statistics import Statistics

# The largest dense system that is formed from a sparse X.
_DIRECT_LIMIT = 3000
_EPSILON = np.finfo(float).eps
# The error of an inner product, relative to the lengths of its two vectors.
_ROUNDING = 50 * _EPSILON
# With a unit diagonal, a smaller eigenvalue could be mostly that error.
_LEAST_EIGENVALUE = 1e-11
# The relative error in the cost at which a slower route is worth its time.
_ACCURACY = 1e-9


class RidgeFit(NamedTuple):
    """The fit ``X @ P + offset`` of Y.

    Attributes
    ----------
    M : ndarray of shape (c, c)
        The cost of the fit of ``Y @ S`` is ``tr(S'MS)``, for any S.
    error : ndarray of shape (c,)
        How far each ``M[k, k]`` may be from the least cost, and from that
        of P. It is infinite if rounding has left that unknown.
    fitted : Statistics
        Those of the fitted values and Y.
    sums : Statistics or None
        Those of X and Y, if they were formed.
    """

    P: Array
    offset: Array
    M: Array
    error: Array
    fitted: Statistics
    sums: Statistics | None = None


def fit_ridge(
    X: Matrix, Y: Array, penalty: float, fit_intercept: bool
) -> RidgeFit:
    """Solve a d x d system, or an n x n one, or iterate."""
    (n, d), problem = X.shape, (X, Y, penalty, fit_intercept)
    narrow = smaller_system(X) == "columns"
    if narrow:
        fit = from_statistics(Statistics.of(X, Y), penalty, fit_intercept)
    elif smaller_system(X) == "rows":
        fit = by_linear_kernel(*problem)
    else:
        return by_conjugate_gradients(*problem)

    if fit.error.sum() <= _ACCURACY * np.trace(fit.fitted.G):
        return fit
    if suits_jacobi(n, d):
        return by_svd(*problem)._replace(sums=fit.sums)
    if narrow or np.isfinite(fit.error).all():
        return fit
    return by_conjugate_gradients(*problem)


def smaller_system(X: Matrix) -> str | None:
    """Whether to solve for X's "columns" or "rows"; None if too large."""
    n, d = X.shape
    largest = _DIRECT_LIMIT if sparse.issparse(X) else np.inf
    if d <= min(max(n, 500), largest):
        return "columns"
    return "rows" if n <= largest else None


def from_statistics(
    sums: Statistics, penalty: float, fit_intercept: bool
) -> RidgeFit:
    """``P = (X'X + penalty I)^-1 C`` and ``M = Y'Y - C'P``."""
    xx, C, yy = sums.products(centred=fit_intercept)
    P, error = solve_ridge(xx, penalty, C, xx.diagonal())
    offset = fit_intercept * (sums.y_mean - sums.x_mean @ P)
    M = yy - C.T @ P
    error += _ROUNDING * sums.G.diagonal()
    error += _scoring_error(abs(sums.x_mean) @ abs(P), sums.n, M)
    return RidgeFit(P, offset, M, error, sums.mapped(P, offset), sums)


def dual_weights(
    K: Array, Y: Array, penalty: float, fit_intercept: bool
) -> tuple[Array, Array, Array]:
    """``P = (K + penalty I)^-1 Y``, the offset, and P's share of the error."""
    k_mean = fit_intercept * K.mean(axis=0)
    y_mean = fit_intercept * Y.mean(axis=0)
    sizes = abs(K.diagonal()) + abs(K.diagonal()).mean()
    system = K
    if fit_intercept:
        # Centring leaves nothing along the vector of ones, and Y has
        # nothing there either. Filling it in keeps the system invertible.
        system = centre_kernel(K)
        system += sizes.mean() / len(K)
    P, rounding = solve_ridge(system, penalty, Y - y_mean, sizes)
    P -= fit_intercept * P.mean(axis=0)  # zero, but for rounding
    error = (penalty + _ROUNDING * (sizes.sum() or 1)) * rounding
    return P, y_mean - k_mean @ P, error


def from_kernel(
    K: Array, Y: Array, penalty: float, fit_intercept: bool
) -> RidgeFit:
    """Solve for the `dual_weights`; the fit is ``K @ P + offset``."""
    P, offset, error = dual_weights(K, Y, penalty, fit_intercept)
    KP = K @ P
    residual = Y - KP - offset
    M = residual.T @ residual + penalty * (P.T @ KP)
    # By duality the cost is above the least by the square of this misfit.
    # An error in K adds to it, and to the penalty's share of M.
    error += np.sum((residual - penalty * P) ** 2, axis=0)
    return RidgeFit(P, offset, M, error, Statistics.of(KP + offset, Y))


def linear_kernel(X: Matrix) -> Array:
    """``XX'``, if it and a system of its size fit in memory."""
    n = X.shape[0]
    require_memory(8 * 4 * n * n, f"Ridge regression on {n:,} wide rows")
    return safe_sparse_dot(X, X.T, dense_output=True)


def by_linear_kernel(
    X: Matrix, Y: Array, penalty: float, fit_intercept: bool
) -> RidgeFit:
    """``P = X'(XX' + penalty I)^-1 Y``, for fewer rows than features."""
    typical = fit_intercept * typical_row(X)
    shifted = subtract_row(X, typical)
    dual = from_kernel(linear_kernel(shifted), Y, penalty, fit_intercept)
    P = shifted.T @ dual.P
    least = dual.M.diagonal()
    fit = _measured(X, Y, P, dual.offset - typical @ P, penalty)
    error = fit.error + dual.error + abs(fit.M.diagonal() - least)
    return fit._replace(error=error)


def by_svd(
    X: Matrix, Y: Array, penalty: float, fit_intercept: bool
) -> RidgeFit:
    """Form no product of X with itself, which halves the digits lost."""
    dense = X.toarray() if sparse.issparse(X) else X
    A, x_mean = centre(dense) if fit_intercept else (dense, 0 * dense[0])
    y_mean = fit_intercept * Y.mean(axis=0)
    U, sigma, V = jacobi_svd(A)
    along, kept = U.T @ (Y - y_mean), sigma**2 / (sigma**2 + penalty)
    P = V @ ((kept / sigma)[:, None] * along)
    least = np.sum((Y - y_mean) ** 2, axis=0) - kept @ along**2
    fit = _measured(X, Y, P, y_mean - x_mean @ P, penalty)
    error = fit.error + abs(fit.M.diagonal() - least)
    # Rounding between two long, equal columns can hide a short one.
    lengths = np.linalg.norm(A, axis=0)
    even = A / np.where(lengths > 0, lengths, 1)
    if len(sigma) < np.linalg.matrix_rank(even, tol=10 * NOISE):
        error[:] = np.inf
    return fit._replace(error=error)


def by_conjugate_gradients(
    X: Matrix, Y: Array, penalty: float, fit_intercept: bool
) -> RidgeFit:
    """Find P from products with X, forming no large matrix."""
    (n, d), c = X.shape, Y.shape[1]
    require_memory(8 * c * (8 * d + 4 * n), f"A {d:,} x {c:,} weight matrix")
    typical = fit_intercept * typical_row(X)
    A = subtract_row(X, typical)
    a_mean = fit_intercept * A.mean(axis=0)
    y_mean = fit_intercept * Y.mean(axis=0)
    # The unknowns are P times the columns' lengths, so that the stopping
    # rule looks at every column alike.
    lengths = np.sqrt(row_norms(A.T, squared=True) + penalty)[:, None]
    lengths[lengths == 0] = 1

    def normal_equations(flat: Array) -> Array:
        P = flat.reshape(d, c) / lengths
        return ((A.T @ (A @ P - a_mean @ P) + penalty * P) / lengths).ravel()

    target = (A.T @ (Y - y_mean) / lengths).ravel()
    system = LinearOperator((d * c, d * c), normal_equations, dtype=float)
    flat, _ = cg(system, target, rtol=1e-9, maxiter=5000)
    P = flat.reshape(d, c) / lengths
    fit = _measured(X, Y, P, y_mean - (typical + a_mean) @ P, penalty)
    if penalty == 0:
        return fit._replace(error=np.full(c, np.inf))
    # The penalty is the least curvature, which bounds what is left to gain.
    gradient = (normal_equations(flat) - target).reshape(d, c) * lengths
    return fit._replace(error=fit.error + np.sum(gradient**2, 0) / penalty)


def solve_ridge(
    A: Array, penalty: float, B: Array, sizes: Array
) -> tuple[Array, Array]:
    """Return ``P = (A + penalty I)^-1 B``, and the error of each ``p'Ap``.

    ``sizes`` has the squared lengths of the vectors whose products A holds.
    Dividing by those lengths makes the units of a feature irrelevant. If the
    system is still singular, the pseudo-inverse is used and the error is
    infinite: a repeated column then looks just like a nearly repeated one.
    """
    absent = sizes + penalty <= 0
    lengths = np.sqrt(np.where(absent, 1, sizes + penalty))[:, None]
    system = A / lengths
    system /= lengths.T
    system[np.diag_indices_from(A)] += (penalty + absent) / lengths[:, 0] ** 2
    if penalty > _LEAST_EIGENVALUE * sizes.max():
        # NumPy and SciPy each have their own threads, and switching
        # between them costs more than SciPy's Cholesky factor saves.
        scaled = np.linalg.solve(system, B / lengths)
    else:
        values, V = eigenbasis(system)
        scaled = (V / values) @ (V.T @ (B / lengths))
        if len(values) < len(A) or values[0] < _LEAST_EIGENVALUE:
            return scaled / lengths, np.full(B.shape[1], np.inf)
    return scaled / lengths, _ROUNDING * np.sum(scaled**2, axis=0)


def _measured(
    X: Matrix, Y: Array, P: Array, offset: Array, penalty: float
) -> RidgeFit:
    """Take M from the residuals. An error in P enters it only squared."""
    fit = X @ P + offset
    M = (Y - fit).T @ (Y - fit) + penalty * (P.T @ P)
    terms = row_norms(X.T) @ abs(P) / np.sqrt(len(Y))
    error = _scoring_error(terms, len(Y), M)
    return RidgeFit(P, offset, M, error, Statistics.of(fit, Y))


def _scoring_error(terms: Array, n: int, M: Array) -> Array:
    """What the cost loses when a score is a sum of large ``terms``."""
    noise = _EPSILON * terms * np.sqrt(n)
    return noise * (noise + 2 * np.sqrt(abs(M.diagonal())))
