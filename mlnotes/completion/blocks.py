"""Work through a tall matrix in blocks, so that temporaries stay small."""

from collections.abc import Iterator

import numpy as np

from mlnotes._typing import Array

BLOCK_CELLS = 500_000


def blocks(n_rows: int, n_columns: int) -> Iterator[slice]:
    """Slices that cover the rows, of about `BLOCK_CELLS` cells each."""
    step = max(64, BLOCK_CELLS // max(n_columns, 1))
    return (slice(k, k + step) for k in range(0, n_rows, step))


def some_rows(n_rows: int, most: int, rng: np.random.Generator) -> Array:
    """All the rows, or ``most`` of them at random (but at least 200)."""
    return np.sort(rng.permutation(n_rows)[: max(most, 200)])
