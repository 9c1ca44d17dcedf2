"""Proximal maps, and the norms that they belong to."""

import numpy as np

from mlnotes._checks import check_weight
from mlnotes._typing import Array


def nuclear_norm(A: Array) -> float:
    """Sum of the singular values."""
    return float(np.linalg.svd(A, compute_uv=False).sum())


def l21_norm(A: Array) -> float:
    """Sum of the Euclidean norms of the columns."""
    return float(np.linalg.norm(A, axis=0).sum())


def soft_threshold(A: Array, tau: float) -> Array:
    """Minimise ``tau |Z|_1 + |Z - A|^2 / 2``, entry by entry.

    Examples
    --------
    >>> soft_threshold(np.array([3.0, 0.5, -2.0]), 1.0)
    array([ 2.,  0., -1.])
    """
    check_weight(tau, "tau")
    return np.sign(A) * np.maximum(np.abs(A) - tau, 0.0)


def svt(A: Array, tau: float) -> Array:
    """Minimise ``tau |Z|_* + |Z - A|^2 / 2``.

    Singular value thresholding: every singular value of the
    matrix ``A`` falls by ``tau`` and stops at zero.

    Examples
    --------
    >>> svt(np.diag([3.0, 1.0]), 2.0)
    array([[1., 0.],
           [0., 0.]])
    """
    U, sigma, Vt = np.linalg.svd(A, full_matrices=False)
    return (U * soft_threshold(sigma, tau)) @ Vt


def svt_by_gram(A: Array, tau: float) -> tuple[Array, float]:
    """Return ``svt(A, tau)`` and its nuclear norm, in half the time.

    The eigenvectors of ``AA'`` are the left singular vectors. But
    squaring blurs the small singular values, so when ``tau`` is among
    those, this falls back on the SVD.
    """
    squares, U = np.linalg.eigh(A @ A.T)
    sigma = np.sqrt(np.maximum(squares, 0.0))
    if max(tau, sigma[0]) < 1e-3 * sigma[-1]:
        U, sigma, _ = np.linalg.svd(A, full_matrices=False)
    shrunk = soft_threshold(sigma, tau)
    root = U * np.sqrt(shrunk / np.where(sigma > 0, sigma, 1.0))
    return (root @ root.T) @ A, float(shrunk.sum())


def shrink_columns(A: Array, tau: float) -> Array:
    """Minimise ``tau |E|_21 + |E - A|^2 / 2``.

    Every column of the matrix ``A`` keeps its direction and gets
    shorter by ``tau``. A column shorter than that vanishes.

    Examples
    --------
    >>> shrink_columns(np.array([[3.0, 0.3], [4.0, 0.4]]), 2.5)
    array([[1.5, 0. ],
           [2. , 0. ]])
    """
    length = np.linalg.norm(A, axis=0)
    shorter = soft_threshold(length, tau)
    return A * (shorter / np.where(length > 0, length, 1.0))


def project_simplex(x: Array, total: float = 1.0) -> Array:
    """Return the nearest ``z >= 0`` to ``x`` that sums to ``total``.

    The answer is ``max(x - theta, 0)`` for one number ``theta``,
    which sorting finds.

    Examples
    --------
    >>> project_simplex(np.array([1.0, 0.5, -1.0]))
    array([0.75, 0.25, 0.  ])
    """
    check_weight(total, "total")
    x = np.asarray(x, dtype=float)
    if x.ndim != 1 or x.size == 0 or not np.isfinite(x).all():
        raise ValueError("x must be a non-empty finite vector.")
    x = x - x.max()  # same answer, and no digits lost to an offset
    ranked = np.sort(x)[::-1]
    # thetas[k] is the answer if the k + 1 largest stay positive.
    thetas = (ranked.cumsum() - total) / np.arange(1, len(x) + 1)
    theta = thetas[ranked >= thetas][-1]
    return np.maximum(x - theta, 0.0)
