"""Small random arguments for the cases of an exercise."""

from typing import Any

import numpy as np


class Draw:
    """Seeded numbers and arrays, rounded so that a reader can retype them.

    Even cases, such as square matrices, equal bounds or a weight of 1,
    let wrong answers pass. These are uneven.
    """

    def __init__(self) -> None:
        self.rng = np.random.default_rng(0)

    def size(self, least: int = 2, most: int = 5) -> int:
        """Return a length between the two, both included."""
        return int(self.rng.integers(least, most + 1))

    def weight(self) -> float:
        """Return a positive number, as often below 1/2 as above it."""
        return round(float(np.exp(self.rng.uniform(-3, 1.6))), 2)

    def between(self, low: Any, high: Any, *shape: int) -> Any:
        """Return uniform numbers: one, or an array of this shape."""
        return np.round(self.rng.uniform(low, high, shape or None), 2)

    def numbers(self, *shape: int) -> np.ndarray:
        """Return an array with entries of both signs."""
        return self.between(-2, 2, *shape)

    def in_box(self, n: int) -> np.ndarray:
        """Return numbers from 0 to 1, of which some are on a bound."""
        return self.between(-0.15, 1.15, n).clip(0, 1)

    def labels(self, n: int, c: int) -> np.ndarray:
        """Return a matrix of 0s and 1s that has full rank."""
        while True:
            Y = (self.rng.random((n, c)) < 0.6).astype(float)
            if np.linalg.matrix_rank(Y) == min(n, c):
                return Y

    def positive_definite(self, n: int) -> np.ndarray:
        """Return a symmetric matrix whose eigenvalues exceed 0.1."""
        A = self.numbers(n, n)
        return np.round(A @ A.T / n + 0.2 * np.eye(n), 2)

    def pair(self, n: int) -> list[int]:
        """Return two different indices below n."""
        return self.rng.choice(n, 2, replace=False).tolist()
