"""Kernels between rows. The RBF one is ``exp(-distance^2 / (2 width^2))``."""

import numpy as np
from scipy import linalg, sparse
from sklearn.utils.extmath import row_norms, safe_sparse_dot

from mlnotes._blocks import row_blocks
from mlnotes._checks import (
    check_choice,
    check_symmetric,
    check_weight,
    require_memory,
)
from mlnotes._typing import Array, Matrix
from mlnotes.regression.centring import subtract_row, typical_row

# Of a block of distances. Each block centres the other rows anew.
DISTANCE_ENTRIES = 10_000_000


def check_kernel(kernel: str, width: float | str) -> None:
    """Require the name of a kernel, and a positive width or ``"auto"``."""
    check_choice(kernel, "kernel", ["linear", "rbf", "precomputed"])
    if width != "auto":
        check_weight(width, 'width, unless "auto",', positive=True)


def training_kernel(
    X: Matrix, kernel: str, width: float | str, method: str, advice: str
) -> tuple[Array, float | None]:
    """Return the kernel between the rows of X, and the width if it has one.

    If it will not fit, the error names the ``method`` and gives ``advice``.
    """
    n = X.shape[0]
    what = f"{method} with a {n:,} x {n:,} kernel matrix"
    require_memory(8 * 4 * n * n, what, advice)
    if kernel == "precomputed":
        check_symmetric(X, "A precomputed kernel")
        K = X.toarray() if sparse.issparse(X) else X
        _check_semi_definite(K)
        return K, None
    if kernel == "linear":
        return safe_sparse_dot(X, X.T, dense_output=True), None
    squared = squared_distances(X)
    width = median_width(squared) if width == "auto" else float(width)
    return rbf(squared, width), width


def _check_semi_definite(K: Array) -> None:
    """Allow for a kernel that was computed in single precision."""
    shifted = K.copy().T  # in the column order that LAPACK wants
    rounding = 1e-6 * abs(K.diagonal()).sum() or 1e-300
    shifted[np.diag_indices_from(K)] += rounding
    if linalg.lapack.dpotrf(shifted, overwrite_a=True)[1]:
        least = linalg.eigvalsh(K, subset_by_index=(0, 0))[0]
        raise ValueError(
            "The precomputed kernel is not positive semi-definite: its least "
            f"eigenvalue is {least:.3g}, so the problem is not convex. Use a "
            "true kernel, or pass the similarities as features."
        )


def squared_distances(A: Matrix, B: Matrix | None = None) -> Array:
    """Between the rows of A and of B (or A); exactly 0 for duplicates."""
    B = A if B is None else B
    if _faster_dense(A) and _faster_dense(B):
        A, B = (A.toarray(),) * 2 if B is A else (A.toarray(), B.toarray())
    # A large common offset would cancel the digits that matter.
    if sparse.issparse(A) or sparse.issparse(B):
        offset = typical_row(sparse.csr_array(B))
    else:
        offset = B.mean(axis=0)
    same, A = B is A, subtract_row(A, offset)
    B = A if same else subtract_row(B, offset)
    a, b = row_norms(A, squared=True), row_norms(B, squared=True)
    distances = safe_sparse_dot(A, B.T, dense_output=True)
    distances *= -2
    distances += a[:, None]
    distances += b
    distances[distances <= 1e-13 * a[:, None]] = 0
    return distances


def rbf(squared: Array, width: float) -> Array:
    """Turn squared distances into similarities between 0 and 1."""
    exponent = squared * (-0.5 / width**2)
    # Denormal numbers would make every later product many times slower.
    exponent[exponent < -200] = -np.inf
    return np.exp(exponent, out=exponent)


def rbf_times(A: Matrix, B: Matrix, width: float, weights: Array) -> Array:
    """The kernel between A and B times ``weights``, in bounded memory."""
    batches = row_blocks(A.shape[0], B.shape[0], DISTANCE_ENTRIES)
    return np.concatenate(
        [rbf(squared_distances(A[i], B), width) @ weights for i in batches]
    )


def median_width(squared: Array) -> float:
    """The width at which the median pair has similarity ``1 / e``.

    Pairs at distance zero are left out; if all are, the width is 1.
    """
    sample = squared[:: max(1, len(squared) // 500)]
    apart = sample[sample > 0]
    return float(np.sqrt(np.median(apart) / 2)) if apart.size else 1.0


def _faster_dense(A: Matrix) -> bool:
    """Sparse products lose to dense ones above about 2% of non-zeros."""
    entries = A.shape[0] * A.shape[1]
    return sparse.issparse(A) and entries < min(50 * A.nnz, 2e7)
