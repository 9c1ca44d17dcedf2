"""The part of ridge regression that depends on the features alone.

A basis describes each row twice: by the columns ``Phi`` that ridge regression
uses, and by its weights on *anchors* (nearby rows, or its words), which are
non-negative and sum to about 1, or less.
"""

from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse

from mlnotes._blocks import row_blocks, sample_rows
from mlnotes._duplicates import groups_of_equal_rows
from mlnotes._typing import Array, Matrix
from mlnotes.regression.kernels import median_width, squared_distances
from mlnotes.regression.neighbours import nearest
from mlnotes.regression.nystroem import MOST_LANDMARKS, Nystroem

MOST_WORDS = 6000
MOST_ANCHORS = 50_000
NEIGHBOURS = 50
# A neighbour's weight is 1 / (its rank + this), with ranks from 1.
RANK_OFFSET = 2
# A constant column this large is hardly penalised: it is the intercept.
CONSTANT = 4.0


class Rows(NamedTuple):
    """The two descriptions of some rows."""

    Phi: Matrix
    anchors: Matrix


class KernelBasis(Nystroem):
    """An RBF kernel, rotated so that ``Phi'Phi`` is diagonal.

    It is exact up to `MOST_LANDMARKS` rows. Beyond that, rows are compared
    with a random sample of landmarks (the Nystroem approximation).
    """

    penalties = 2.0 ** np.arange(-2, 9)
    constant = CONSTANT**2
    _nearest = staticmethod(nearest)

    def __init__(
        self, X: Matrix, distinct: Array, rng: np.random.Generator
    ) -> None:
        n = X.shape[0]
        most = min(MOST_LANDMARKS, 2 * 10**8 // n)
        landmarks = X[distinct[sample_rows(len(distinct), most, rng)]]
        if abs(X).max() == 0:  # no features: only the intercept is left
            landmarks = X[:1]
        width = median_width(squared_distances(landmarks))
        super().__init__(landmarks, width)
        if landmarks.shape[0] < n:
            self.decorrelate(X)

    def describe(self, X: Matrix) -> Rows:
        """Return the kernel columns and the nearest landmarks of each row."""
        Phi = np.empty((X.shape[0], len(self.squares)), dtype=np.float32)
        m, near = len(self.rotation), []
        for rows in row_blocks(X.shape[0], m):
            squared = squared_distances(X[rows], self.landmarks)
            Phi[rows] = self.from_distances(squared)
            near.append(self._nearest(squared, min(NEIGHBOURS, m)))
        return Rows(Phi, _ties(np.vstack(near), m))

    def solve(self, C: Array, penalty: float) -> Array:
        """Return ``(Phi'Phi + penalty I)^-1 C``."""
        return C / (self.squares + penalty).astype(np.float32)[:, None]

    def leverage(self, Phi: Matrix) -> Array:
        """Return each row's leverage, with a column for each penalty."""
        return Phi**2 @ (1 / (self.squares[:, None] + self.penalties))


class WordBasis:
    """Linear in the commonest words, for more text than a kernel can take.

    Rarer words still count as anchors. A word that only one row uses is
    dropped: it says nothing about any other row.
    """

    def __init__(self, X: Matrix, distinct: Array) -> None:
        # Rows have unit length, so a penalty of 1 for each copy suits most.
        self.penalties = np.array([round(X.shape[0] / len(distinct))], float)
        used = np.bincount(X[distinct].indices, minlength=X.shape[1])
        commonest = np.argsort(-used, kind="stable")
        self.words = commonest[: np.clip(np.sum(used > 1), 1, MOST_ANCHORS)]
        Phi = self.describe(X).Phi
        gram = (Phi.T @ Phi.astype(float)).astype(np.float32).toarray()
        gram[np.diag_indices_from(gram)] += self.penalties[0]
        # Single precision halves the time, and the penalty keeps it exact
        # enough. LAPACK fills only the upper triangle, and so do we.
        factor = linalg.cholesky(gram.T, overwrite_a=True, check_finite=False)
        self.inverse = linalg.lapack.spotri(factor, overwrite_c=True)[0]

    def describe(self, X: Matrix) -> Rows:
        """Return the common words of each row, and all its words."""
        X = X[:, self.words].astype(np.float32)
        constant = np.full((X.shape[0], 1), CONSTANT, dtype=np.float32)
        Phi = sparse.hstack([X[:, :MOST_WORDS], sparse.csr_array(constant)])
        return Rows(sparse.csr_array(Phi), X.power(2))

    def solve(self, C: Array, penalty: float) -> Array:
        """Return ``(Phi'Phi + penalty I)^-1 C``, for the only penalty."""
        return np.ascontiguousarray(linalg.blas.ssymm(1.0, self.inverse, C))

    def leverage(self, Phi: Matrix) -> Array:
        """Return each row's leverage, as one column."""
        cuts = Phi.indptr[1:-1]
        rows = np.split(Phi.data, cuts), np.split(Phi.indices, cuts)
        triangle = self.inverse.T
        half = [
            x @ triangle[words[:, None], words] @ x
            for x, words in zip(*rows, strict=True)
        ]
        diagonal = Phi.power(2) @ triangle.diagonal()
        return (2 * np.array(half) - diagonal)[:, None]


Basis = KernelBasis | WordBasis


class Design:
    """The training rows in a basis that suits them, with their leverages.

    A row is left out together with the others in its group of equal rows. So
    its leverage is that of all its ``copies``, which count the row itself.
    """

    def __init__(self, X: Matrix, rng: np.random.Generator) -> None:
        self.groups = groups_of_equal_rows(X)
        _, distinct, sizes = np.unique(
            self.groups, return_index=True, return_counts=True
        )
        self.copies = sizes[self.groups, None].astype(np.float32)
        self.basis: Basis
        if sparse.issparse(X) and len(distinct) > MOST_LANDMARKS:
            self.basis = WordBasis(X, distinct)
        else:
            self.basis = KernelBasis(X, distinct, rng)
        self.Phi, self.anchors = self.basis.describe(X)
        leverage = [
            self.basis.leverage(self.Phi[rows])
            for rows in row_blocks(*self.Phi.shape)
        ]
        together = self.copies * np.vstack(leverage)
        self.leverage = together.clip(0, 0.999).astype(np.float32)


def _ties(near: Array, n_landmarks: int) -> Matrix:
    """Weights on the nearest landmarks, which fall with rank and sum to 1."""
    n, k = near.shape
    ties = 1 / (np.arange(1, k + 1, dtype=np.float32) + RANK_OFFSET)
    return sparse.csr_array(
        (np.tile(ties / ties.sum(), n), near.ravel(), k * np.arange(n + 1)),
        shape=(n, n_landmarks),
    )
