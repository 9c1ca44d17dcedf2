"""Cross-fitting: training examples, "puzzles", whose answers are known.

A row that shows m labels gives m puzzles, each with one label covered, and
is also kept whole. Its clues come from other rows only, as they will for a
label that is really missing.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mlnotes._typing import Array, Matrix
from mlnotes.completion.cooccurrence import PRIOR, Clues, Sums

MOST_PUZZLES = 10_000
MOST_CELLS = 2_500_000
FOLDS = 10


@dataclass(frozen=True)
class Puzzles:
    """Rows with one label covered, and the same rows whole.

    Attributes
    ----------
    row : ndarray of shape (p,)
        The row of Y that each came from.
    answer : ndarray of shape (p,)
        The covered label; -1 for a whole row.
    shown : ndarray of shape (p, c)
        True for the labels left on show.
    clues : ndarray of shape (p, c, clues)
        The clues for every label.
    """

    row: Array
    answer: Array
    shown: Array
    clues: Array

    @property
    def covered(self) -> Array:
        """True for a real puzzle, False for a whole row."""
        return self.answer >= 0

    def clue(self, name: str) -> Array:
        """Return one of the clues, of shape (p, c)."""
        return self.clues[..., list(PRIOR).index(name)]


def make_puzzles(
    Y: Matrix, g: Array, sums: Sums, rng: np.random.Generator
) -> Puzzles:
    """Make the puzzles of as many random rows as the limits allow."""
    n, c = Y.shape
    rows = rng.permutation(n)
    sizes = np.cumsum(np.diff(Y.indptr)[rows] + 1)
    rows = rows[: 1 + np.sum(sizes < min(MOST_PUZZLES, MOST_CELLS / c))]
    parts = []
    for fold in np.array_split(rows, np.ceil(min(FOLDS, n) * len(rows) / n)):
        clues = Clues(sums - Sums.of(Y[fold], g[fold]))
        source, label = Y[fold].nonzero()
        row = np.concatenate([fold[source], fold])
        answer = np.concatenate([label, np.full(len(fold), -1)])
        shown = Y[row].toarray() > 0
        shown[np.arange(len(label)), label] = False
        evidence = clues(sparse.csr_array(shown, dtype=np.float32), g[row])
        parts.append((row, answer, shown, evidence))
    return Puzzles(*map(np.concatenate, zip(*parts, strict=True)))
