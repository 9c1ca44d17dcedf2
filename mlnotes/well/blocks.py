"""Split the rows into blocks of near neighbours, to keep WELL linear in n."""

import numpy as np

from mlnotes._checks import require_memory
from mlnotes._typing import Array, Matrix

DENSE_LIMIT = 3000
_BLOCK_SIZE = 1500


def blocks_of(X: Matrix, block_size: int | str | None) -> list[Array]:
    """Split the rows as `WELL`'s ``block_size`` says, if memory allows."""
    n = X.shape[0]
    if block_size == "auto":
        size = n if n <= DENSE_LIMIT else _BLOCK_SIZE
    else:
        size = min(n, int(block_size or n))
    # Every block's eigenvectors, and the work space of one block.
    require_memory(
        8 * (n * size + 6 * size**2),
        f"WELL on {n:,} rows, with {size:,} x {size:,} similarities,",
        "Pass a smaller block_size.",
    )
    return split_rows(X, size)


def split_rows(X: Matrix, block_size: int) -> list[Array]:
    """Return the rows of equal blocks of at most ``block_size``.

    The rows are cut in two across the direction in which they spread
    most, and each part again, so that few close pairs are parted.
    """
    n = X.shape[0]
    return _bisect(X, np.arange(n), n_blocks=-(-n // block_size))


def _bisect(X: Matrix, rows: Array, n_blocks: int) -> list[Array]:
    if n_blocks == 1:
        return [np.sort(rows)]
    rows = rows[np.argsort(_main_coordinate(X[rows]), kind="stable")]
    left = n_blocks // 2
    middle = len(rows) * left // n_blocks
    return _bisect(X, rows[:middle], left) + _bisect(
        X, rows[middle:], n_blocks - left
    )


def _main_coordinate(X: Matrix) -> Array:
    """The first principal component, roughly, by power iteration."""
    coordinate = X @ np.random.default_rng(0).standard_normal(X.shape[1])
    for _ in range(30):
        coordinate -= coordinate.mean()
        coordinate = X @ (X.T @ (coordinate / (abs(coordinate).max() or 1)))
    return coordinate
