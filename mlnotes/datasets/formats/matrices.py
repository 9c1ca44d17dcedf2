"""From the values that a reader has found to a data set's matrices."""

import re
from collections.abc import Callable

import numpy as np
from scipy import sparse

from mlnotes._labels import find_bad_label
from mlnotes._typing import Matrix, PathLike
from mlnotes.datasets.limits import MAX_DENSE_CELLS, file_error

# A number as ARFF and LIBSVM write it, which is stricter than `float`.
NUMBER = re.compile(
    r"(?:[-+]?+(?:\d++\.?+|\.\d)\d*+(?>[eE][-+]?\d++|)|[nN]a[nN])"
)


def stack_rows(parts: list[Matrix]) -> Matrix:
    """Stack matrices, as CSR if any of them is sparse."""
    if any(map(sparse.issparse, parts)):
        return sparse.vstack(list(map(sparse.csr_array, parts)), format="csr")
    return np.ascontiguousarray(np.vstack(parts))


def binary_labels(
    values: Matrix, blame: Callable[[int, int, str], ValueError]
) -> Matrix:
    """Return 0/1 or -1/+1 labels as CSR that stores each 1 and each NaN.

    ``blame(row, column, cause)`` makes the error for a cell that is neither.
    """
    cells = sparse.csr_array(values, dtype=float).tocoo()
    cells.eliminate_zeros()
    has_zeros = cells.nnz < cells.shape[0] * cells.shape[1]
    if found := find_bad_label(cells.data, has_zeros):
        k, cause = found
        raise blame(
            int(cells.row[k]),
            int(cells.col[k]),
            f"{cause}; labels must be 0/1 or -1/+1, with a missing value for "
            "unknown.",
        )
    cells.data = np.maximum(cells.data, 0)
    cells.eliminate_zeros()
    return cells.tocsr()


def final_labels(Y: Matrix, path: PathLike, sparse_labels: bool) -> Matrix:
    """Return Y dense or as CSR; of integers, unless a cell is unknown."""
    Y = sparse.csr_array(Y)
    if not np.isnan(Y.data).any():
        Y = Y.astype(int)
    if sparse_labels:
        return Y
    n, c = Y.shape
    if n * c > MAX_DENSE_CELLS:
        raise file_error(
            path,
            f"{n:,} rows of {c:,} labels are past the limit of "
            f"{MAX_DENSE_CELLS:,} dense cells; pass sparse_labels=True.",
        )
    return Y.toarray()
