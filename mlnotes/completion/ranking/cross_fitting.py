"""Cross-fitting: training examples whose answers are known.

A row that shows m labels gives m examples, each with one label held out, and
is also kept whole. Its scores come from other rows only, as they will for a
label that is really missing.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mlnotes._duplicates import rows_of
from mlnotes._typing import Array, Matrix
from mlnotes.completion.ranking.cooccurrence import Cooccurrence, Sums
from mlnotes.completion.ranking.softmax import SAMPLE_ENTRIES

FOLDS = 10


@dataclass(frozen=True)
class Examples:
    """Rows with one label held out, and the same rows whole.

    Attributes
    ----------
    row : ndarray of shape (p,)
        The row of Y that each came from.
    answer : ndarray of shape (p,)
        The label that is held out; -1 for a whole row.
    shown : ndarray of shape (p, c)
        True for the labels left on show.
    scores : ndarray of shape (scores, p, c)
        The `cooccurrence.SCORES` for every label.
    """

    row: Array
    answer: Array
    shown: Array
    scores: Array

    @property
    def held_out(self) -> Array:
        """True where a label is held out, False for a whole row."""
        return self.answer >= 0

    @property
    def is_answer(self) -> Array:
        """True for the held-out entries, of shape (p, c)."""
        return self.answer[:, None] == np.arange(self.shown.shape[1])


def make_examples(
    Y: Matrix, g: Array, sums: Sums, groups: Array, rng: np.random.Generator
) -> Examples:
    """Make the examples of as many random rows as `SAMPLE_ENTRIES` allows.

    Each of the ``groups`` of equal rows is in one fold. One of its rows gives
    the examples, since a copy is no new evidence.
    """
    first = np.unique(groups, return_index=True)[1]
    n, c = len(first), Y.shape[1]
    rows = first[rng.permutation(n)]
    entries = c * np.cumsum(np.diff(Y.indptr)[rows] + 1)
    rows = rows[: 1 + np.sum(entries < 2 * SAMPLE_ENTRIES)]
    parts, scores = [], []
    for fold in np.array_split(rows, np.ceil(min(FOLDS, n) * len(rows) / n)):
        held = rows_of(groups, groups[fold])
        tables = Cooccurrence(sums.without(Y[held], g[held]))
        source, label = Y[fold].nonzero()
        row = np.concatenate([fold[source], fold])
        answer = np.concatenate([label, np.full(len(fold), -1)])
        shown = Y[row].toarray() > 0
        shown[np.arange(len(label)), label] = False
        parts.append((row, answer, shown))
        left = sparse.csr_array(shown, dtype=np.float32)
        scores.append(tables.scores(left, g[row]))
    row, answer, shown = map(np.concatenate, zip(*parts, strict=True))
    return Examples(row, answer, shown, np.concatenate(scores, axis=1))
