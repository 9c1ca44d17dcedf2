"""Sum the statistics of a Dask array, one block of rows at a time."""

from typing import Any

from scipy import sparse
from sklearn.utils import check_array

from mlnotes._checks import check_label_limit, check_magnitude, check_same_rows
from mlnotes._labels import as_labels, as_observed, has_unknown
from mlnotes._typing import MatrixLike
from mlnotes._unknown import (
    LabelEntries,
    only_ones_and_unknown,
    refuse_partly_known_rows,
)
from mlnotes.regression.statistics import Statistics


def is_dask(X: MatrixLike) -> bool:
    """Whether X is a Dask array, found without importing Dask."""
    return hasattr(X, "__dask_graph__") and hasattr(X, "chunks")


def in_row_blocks(X: Any) -> Any:
    """Return X with blocks of known size that hold whole rows."""
    if X.ndim != 2:
        raise ValueError(f"X must be a matrix, got shape {X.shape}.")
    if not all(isinstance(size, int) for size in X.shape):
        X = X.copy().compute_chunk_sizes()
    return X.rechunk({1: -1})


def summed_statistics(X: Any, y: MatrixLike) -> Statistics:
    """Summarise each block where it is, and add the results in pairs.

    Rows of only NaN are left out, and any other NaN is refused.
    """
    import dask.array
    from dask import delayed

    X = in_row_blocks(X)
    Y = y if is_dask(y) else dask.array.from_array(as_labels(y))
    Y = in_row_blocks(Y[:, None] if Y.ndim == 1 else Y)
    check_same_rows(X, Y)
    check_label_limit(Y.shape[1], "MLLRC")
    Y = Y.rechunk({0: X.chunks[0]})
    blocks = zip(X.to_delayed(), Y.to_delayed(), X.chunks[0], strict=True)
    parts, first_row = [], 0
    for (X_block,), (Y_block,), size in blocks:
        if size > 0:
            parts.append(delayed(_summarise)(X_block, Y_block, first_row))
        first_row += size
    if not parts:
        raise ValueError("X has no rows.")
    while len(parts) > 1:
        pairs = zip(parts[::2], parts[1::2], strict=False)
        odd_one = parts[len(parts) // 2 * 2 :]
        parts = [delayed(_add)(*pair) for pair in pairs] + odd_one
    sums = parts[0].compute()
    if sums is None or sums.n < X.shape[0] and sums.y_mean.min() == 1:
        raise only_ones_and_unknown()
    return sums


def _add(a: Statistics | None, b: Statistics | None) -> Statistics | None:
    return a + b if a and b else a or b


def _summarise(
    X: MatrixLike, y: MatrixLike, first_row: int
) -> Statistics | None:
    X = check_array(X, accept_sparse="csr", dtype=float, input_name="X")
    X = sparse.csr_array(X) if sparse.issparse(X) else X
    check_magnitude(X)
    Y = as_observed(y, f"Y[{first_row}:]")
    if has_unknown(y):
        entries = LabelEntries.of(y)
        refuse_partly_known_rows(entries, "MLLRC on a Dask array")
        X, Y = X[~entries.all_unknown], Y[~entries.all_unknown]
    return Statistics.of(X, Y) if len(Y) else None
