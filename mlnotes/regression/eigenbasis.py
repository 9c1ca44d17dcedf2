"""The eigenbasis in which ridge regression is a division."""

from typing import NamedTuple

import numpy as np
from scipy import linalg

from mlnotes._typing import Array

# A direction this much smaller than the largest is rounding noise.
NOISE = 1e-13
# Columns whose lengths differ by more need Jacobi's method.
_UNEVEN = 1e3


class Eigenbasis(NamedTuple):
    """``A = V diag(values) V'``, without the zero eigenvalues."""

    values: Array
    V: Array


def eigenbasis(A: Array, least: float = 0.0) -> Eigenbasis:
    """Decompose a positive semi-definite A, in its own precision.

    Eigenvalues up to ``least`` are dropped, as are those that are noise.
    """
    if A.dtype == np.float32:  # NumPy would work in double precision
        values, V = linalg.eigh(A.T, driver="evd")
        # Zero eigenvalues, as of repeated rows, scatter to either side of 0.
        least = max(least, -2 * values[0])
    else:
        values, V = np.linalg.eigh(A)
    kept = values > max(least, NOISE * values[-1])
    return Eigenbasis(values[kept].astype(float), V[:, kept].astype(float))


def principal_axes(X: Array) -> Eigenbasis:
    """The eigenbasis of ``X'X``, found through ``XX'`` if that is smaller.

    Either product loses the short columns' digits if one is far longer, or far
    longer than a standardised one. Jacobi's method then takes over.
    """
    n, d = X.shape
    lengths = np.sqrt(np.einsum("ij,ij->j", X, X))
    shortest = lengths.min(where=lengths > 0, initial=np.sqrt(n))
    if lengths.max() > _UNEVEN * shortest and suits_jacobi(n, d):
        _, sigma, V = jacobi_svd(X)
        return Eigenbasis(sigma**2, V)
    if d <= n:
        return eigenbasis(X.T @ X)
    squares, U = eigenbasis(X @ X.T)
    return Eigenbasis(squares, X.T @ U / np.sqrt(squares))


def suits_jacobi(n: int, d: int) -> bool:
    """Whether `jacobi_svd` needs under a minute and a few gigabytes."""
    return min(n, d) <= 2000 and n * d <= 1e8


def jacobi_svd(X: Array) -> tuple[Array, Array, Array]:
    """``X = U diag(sigma) V'``, as exact for a short column as a long one.

    This is LAPACK's preconditioned Jacobi method. A direction is dropped as
    noise if it is tiny beside the columns that it is made of.
    """
    lengths = np.linalg.norm(X, axis=0)
    used = lengths > 0
    if not used.any():
        return np.empty((len(X), 0)), np.empty(0), np.empty((len(used), 0))
    A = X[:, used]
    wide = A.shape[1] > A.shape[0]
    # joba=2 allows for uneven rows as well, which a transposed X has.
    sigma, left, right, scale, _, failed = linalg.lapack.dgejsv(
        A.T if wide else A, joba=2, jobr=0, jobt=1, jobp=0
    )
    if failed:
        raise ValueError("The SVD did not converge. Standardise the features.")
    sigma *= scale[0] / scale[1]
    U, V = right if wide else left, np.zeros((len(used), len(sigma)))
    V[used] = left if wide else right
    kept = sigma > NOISE * np.linalg.norm(lengths[:, None] * V, axis=0)
    return U[:, kept], sigma[kept], V[:, kept]
