"""The RBF kernel, ``exp(-distance^2 / (2 width^2))``."""

import numpy as np
from scipy import sparse
from sklearn.utils import gen_batches
from sklearn.utils.extmath import row_norms, safe_sparse_dot

from mlnotes._typing import Array, Matrix


def squared_distances(A: Matrix, B: Matrix | None = None) -> Array:
    """Between the rows of A and of B (or A); exactly 0 for duplicates."""
    B = A if B is None else B
    if _faster_dense(A) and _faster_dense(B):
        A, B = (A.toarray(),) * 2 if B is A else (A.toarray(), B.toarray())
    if not (sparse.issparse(A) or sparse.issparse(B)):
        # A large common offset would cancel the digits that matter.
        centre = B.mean(axis=0)
        A, B = (A - centre,) * 2 if B is A else (A - centre, B - centre)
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
    batches = gen_batches(A.shape[0], max(1, 10**7 // B.shape[0]))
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
    cells = A.shape[0] * A.shape[1]
    return sparse.issparse(A) and cells < min(50 * A.nnz, 2e7)
