"""Take a large offset out of the features before multiplying them.

A column of Unix times agrees in its first digits. Products of such numbers
keep those digits and round away the ones that tell the rows apart.
"""

import numpy as np
from scipy import sparse

from mlnotes._typing import Array, Matrix

_SAMPLE_ROWS = 50


def typical_row(X: Matrix) -> Array:
    """A middling value of each column, and exactly that of a constant one.

    For a sparse X it is 0 in the columns that are mostly 0, so subtracting
    it at most doubles what is stored.
    """
    n, d = X.shape
    sample = X[np.linspace(0, n - 1, min(n, _SAMPLE_ROWS), dtype=int)]
    middle = sample.shape[0] // 2
    if not sparse.issparse(X):
        return np.sort(sample, axis=0)[middle]
    filled = np.bincount(X.tocsr().indices, minlength=d) > n / 2
    row = np.zeros(d)
    row[filled] = np.sort(sample[:, filled].toarray(), axis=0)[middle]
    return row


def subtract_row(X: Matrix, row: Array) -> Matrix:
    """Return ``X - row``, which is sparse if X is."""
    if not sparse.issparse(X):
        return X - row
    if not row.any():
        return X
    ones = sparse.csr_array(np.ones((X.shape[0], 1)))
    return sparse.csr_array(X - ones @ sparse.csr_array(row[None]))


def centre(X: Matrix) -> tuple[Array, Array]:
    """Return X as a dense array with column means of 0, and those means."""
    X = X.toarray() if sparse.issparse(X) else X
    typical = typical_row(X)
    X = X - typical
    rest = X.mean(axis=0)
    X -= rest
    return X, typical + rest


def centre_kernel(K: Array) -> Array:
    """The kernel of the same rows, with their mean taken away."""
    mean = K.mean(axis=0)
    centred = K - mean
    centred -= (mean - mean.mean())[:, None]
    return centred
