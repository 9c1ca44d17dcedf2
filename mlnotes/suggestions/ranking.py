"""From a matrix of scores to a list of suggestions."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mlnotes._blocks import row_blocks
from mlnotes._typing import Array
from mlnotes.completion.calibration import questions
from mlnotes.suggestions.collection import Collection
from mlnotes.suggestions.methods import Completion

DEFAULT_TOP = 5
FIRST_QUESTIONS = 100


@dataclass(frozen=True)
class Suggestions:
    """The row, the tag and the score of each suggestion, best first."""

    rows: Array
    tags: Array
    scores: Array

    def __len__(self) -> int:
        return len(self.rows)

    def named(
        self, collection: Collection
    ) -> Iterator[tuple[str, str, float]]:
        """Yield ``item, tag, score``, the score to six digits."""
        items, names = collection.items, collection.names
        for i, k, score in zip(self.rows, self.tags, self.scores, strict=True):
            yield items[i], names[k], float(f"{score:.6g}")


def to_ask(completion: Completion, n: int) -> Suggestions:
    """Return the n entries whose answers best show how many are missing."""
    scores = completion.scores
    rows, tags = questions(scores, n, ~completion.task.is_open)
    return Suggestions(rows, tags, scores[rows, tags])


def rank(completion: Completion, top: int | None = None) -> Suggestions:
    """Return the ``top`` best open tags of each row, in one ranking.

    Without ``top`` they are five, and any more that are likely. Among equal
    scores the earlier row comes first, then the commoner tag.
    """
    scores, added = completion.scores, completion.likely
    n, c = scores.shape
    common = np.argsort(-completion.task.closed.sum(axis=0), kind="stable")
    count = min(top or DEFAULT_TOP, c)
    found = []
    for block in row_blocks(n, c):
        absent = completion.task.is_open[block][:, common]
        values = np.where(absent, scores[block][:, common], -np.inf)
        chosen = _largest(values, count)
        if top is None:
            chosen |= added[block].toarray()[:, common] != 0
        i, k = np.nonzero(chosen & absent)
        found.append((block.start + i, common[k], values[i, k]))
    rows, tags, values = map(np.concatenate, zip(*found, strict=True))
    order = np.argsort(-values, kind="stable")
    return Suggestions(rows[order], tags[order], values[order])


def _largest(values: Array, count: int) -> Array:
    """Mark the largest values of each row; of equal ones, the first."""
    last = np.partition(values, -count, axis=1)[:, [-count]]
    above, tied = values > last, values == last
    room = count - above.sum(axis=1, keepdims=True)
    return above | (tied & (tied.cumsum(axis=1) <= room))
