"""Work through a tall matrix in blocks, so that temporaries stay small."""

from collections.abc import Iterator

import numpy as np

from mlnotes._typing import Array

BLOCK_ENTRIES = 500_000
# Thinner blocks would make matrix products slow.
_FEWEST_ROWS = 64


def row_blocks(
    n_rows: int, n_columns: int, entries: int = BLOCK_ENTRIES
) -> Iterator[slice]:
    """Slices that cover the rows, of about ``entries`` entries each."""
    step = max(_FEWEST_ROWS, entries // max(n_columns, 1))
    return (slice(k, k + step) for k in range(0, n_rows, step))


def sample_rows(n_rows: int, most: int, rng: np.random.Generator) -> Array:
    """All the rows, or ``most`` of them at random (but at least 200)."""
    return np.sort(rng.permutation(n_rows)[: max(most, 200)])
