"""What the readers share: their input, their limits and label values."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from mlnotes._files import PathLike, decode, fault, read_bytes
from mlnotes._typing import Matrix

MAX_ROWS = 20_000_000
MAX_COLUMNS = 5_000_000
MAX_DENSE_CELLS = 250_000_000

NUMBER = re.compile(
    r"(?:[-+]?+(?:\d++\.?+|\.\d)\d*+(?:[eE][-+]?\d++)?+|[nN]a[nN])"
)


@dataclass
class Source:
    """A file that is read when it is first needed, and only once."""

    path: PathLike

    @cached_property
    def raw(self) -> bytes:
        return read_bytes(self.path)

    @cached_property
    def lines(self) -> list[str]:
        # Not splitlines, which also breaks at characters inside names.
        text = decode(self.raw, self.path).rstrip("\x1a")
        text = text.replace("\r\n", "\n").replace("\r", "\n")
        self.check_size(rows=text.count("\n"))
        return text.removesuffix("\n").split("\n")

    def fault(self, cause: str, line: int | None = None) -> ValueError:
        return fault(self.path, cause, line)

    def check_size(
        self, *, rows: int = 0, columns: int = 0, line: int | None = None
    ) -> None:
        """Refuse dimensions past the limits, before anything is allocated."""
        for count, limit, what in (
            (rows, MAX_ROWS, "rows"),
            (columns, MAX_COLUMNS, "features or labels"),
        ):
            if count > limit:
                raise self.fault(
                    f"{count:,} {what} are past the limit of {limit:,}.", line
                )


def shown(value: str) -> str:
    """Quote a piece of a file for a message, shortened if it is long."""
    return repr(value if len(value) <= 40 else value[:37] + "...")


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
    minus = cells.data == -1
    bad = ~(minus | (cells.data == 1) | np.isnan(cells.data))
    advice = "labels must be 0/1 or -1/+1."
    if not bad.any() and cells.nnz < cells.shape[0] * cells.shape[1]:
        bad = minus
        advice = (
            "other cells are 0, so either could mean unknown. Write labels "
            "as 0/1 or as -1/+1, with a missing value for unknown."
        )
    if bad.any():
        k = bad.argmax()
        cause = f"is {cells.data[k]:g}; {advice}"
        raise blame(int(cells.row[k]), int(cells.col[k]), cause)
    cells.data[minus] = 0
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
        raise fault(
            path,
            f"{n:,} rows of {c:,} labels are past the limit of "
            f"{MAX_DENSE_CELLS:,} dense cells; pass sparse_labels=True.",
        )
    return Y.toarray()
