"""The Nystroem approximation: an RBF kernel through a few landmark rows."""

import numpy as np

from mlnotes._blocks import row_blocks
from mlnotes._checks import require_memory
from mlnotes._typing import Array, Matrix
from mlnotes.regression.eigenbasis import eigenbasis
from mlnotes.regression.kernels import rbf, squared_distances

MOST_EXACT_ROWS, MOST_LANDMARKS = 6000, 2000
# Smaller directions carry no signal, and would magnify rounding.
_LEAST_EIGENVALUE = 1e-4


class Nystroem:
    """Features whose inner products are the RBF kernel plus ``constant``.

    That is exact between the landmarks, whose features ``Phi`` have
    ``Phi'Phi = diag(squares)``.
    """

    constant = 0.0

    def __init__(self, landmarks: Matrix, width: float) -> None:
        self.landmarks, self.width = landmarks, width
        K = rbf(squared_distances(landmarks), width) + self.constant
        self.squares, V = eigenbasis(K, _LEAST_EIGENVALUE)
        self.rotation = V / np.sqrt(self.squares)

    def transform(self, X: Matrix) -> Array:
        """Return the features of some rows."""
        return self.from_distances(squared_distances(X, self.landmarks))

    def transform_all(self, X: Matrix) -> Array:
        """The same for many rows, if they fit in memory with two copies."""
        n, m = X.shape[0], len(self.rotation)
        what = f"A kernel on {n:,} rows with unknown entries"
        require_memory(8 * 3 * n * m, what, "Use a linear model.")
        return np.vstack([self.transform(X[i]) for i in row_blocks(n, m)])

    def from_distances(self, squared: Array) -> Array:
        """The same, given their squared distances to the landmarks."""
        return (rbf(squared, self.width) + self.constant) @ self.rotation

    def decorrelate(self, X: Matrix) -> None:
        """Rotate the features, so that ``Phi'Phi`` is diagonal on X."""
        gram = np.zeros((len(self.squares),) * 2)
        for rows in row_blocks(X.shape[0], len(self.rotation)):
            Phi = self.transform(X[rows])
            gram += Phi.T @ Phi
        self.squares, V = eigenbasis(gram)
        self.rotation = self.rotation @ V
