"""Step 2: what the labels that a row shows say about one that it does not.

Every clue is on the scale of log-odds, and comes from sums over rows. The
clues of some rows can thus be had without their labels, by subtraction.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import logit
from sklearn.utils.extmath import randomized_svd

from mlnotes._blocks import row_blocks
from mlnotes._typing import Array, Matrix
from mlnotes.completion.from_features import soft_positive
from mlnotes.regression.zero_diagonal import zero_diagonal_regression

# Each clue, with the weight that it gets before any puzzle is seen.
PRIOR = {
    "features": 1.0,
    "frequency": 0.0,
    "pairs": 0.4,
    "themes": 0.2,
    "regression": 0.4,
    "look-alikes": 0.7,
}
REGRESSION_PENALTY = 100.0
MOST_THEMES = 6


@dataclass(frozen=True)
class Sums:
    """Sums over rows. All but ``n`` have shape (c, c).

    ``G`` counts the rows that show both labels k and j. With each row of g
    scaled to sum to 1, ``alike[k, j]`` adds up label j's share over the rows
    that show k, and ``expected`` does so once for each other label of such a
    row: it is the G that the features alone would lead us to expect.
    """

    n: int
    G: Array
    alike: Array
    expected: Array

    @classmethod
    def of(cls, Y: Matrix, g: Array) -> Self:
        """Sum over the rows of the CSR labels ``Y`` and their chances."""
        alike, expected = np.zeros((2, Y.shape[1], Y.shape[1]))
        for rows in row_blocks(len(g), 100):
            shown = Y[rows]
            share = g[rows] / g[rows].sum(axis=1, keepdims=True)
            others = shown.sum(axis=1)[:, None] - 1
            alike += shown.T @ share
            expected += shown.T @ (others * share)
        return cls(len(g), (Y.T @ Y).toarray().astype(float), alike, expected)

    def __sub__(self, part: "Sums") -> "Sums":
        return Sums(
            self.n - part.n,
            self.G - part.G,
            (self.alike - part.alike).clip(0),
            (self.expected - part.expected).clip(0),
        )


def log_lift(seen: Array, expected: Array, prior: float) -> Array:
    """Pointwise mutual information of pairs, drawn to 0 where they are few.

    ``expected`` is first rescaled to about the row and column sums of
    ``seen``, so a label gains nothing from being in crowded rows.
    """
    seen, expected = (A - np.diag(A.diagonal()) for A in (seen, expected))
    expected *= seen.sum() / max(expected.sum(), 1e-12)
    for axis in (0, 1):
        expected *= (seen.sum(axis, keepdims=True) + 1) / (
            expected.sum(axis, keepdims=True) + 1
        )
    return np.log((seen + prior) / (expected + prior))


class Clues:
    """The (c, c) tables from which the clues of any row are read."""

    def __init__(self, sums: Sums) -> None:
        G, totals = sums.G, sums.G.diagonal()
        frequency = (totals + 0.5) / (sums.n + 1)
        by_chance = np.outer(frequency, frequency)
        centred = G - np.outer(totals, totals) / max(sums.n, 1)
        tables = [
            log_lift(G, (sums.expected + sums.expected.T) / 2, prior=5),
            _themes(log_lift(G, by_chance, prior=3), frequency),
            zero_diagonal_regression(centred, REGRESSION_PENALTY),
            log_lift(sums.alike, by_chance, prior=1),
        ]
        self.frequency = frequency.astype(np.float32)
        self.pairs, self.themes, self.B, self.alike = (
            table.astype(np.float32, order="C") for table in tables
        )
        self.intercept = self.frequency - self.frequency @ self.B

    def __call__(self, shown: Matrix, g: Array) -> Array:
        """Return the clues of `PRIOR` for each cell: (rows, c, clues)."""
        frequency = self.frequency
        regression = soft_positive(shown @ self.B + self.intercept, frequency)
        count = shown.sum(axis=1).clip(1)[:, None]
        clues = (
            logit(g),
            np.broadcast_to(np.log(frequency), g.shape),
            shown @ self.pairs,
            shown @ self.themes,
            np.log(regression / frequency),
            shown @ self.alike / count,
        )
        return np.stack(clues, axis=-1, dtype=np.float32)


def _themes(lift: Array, frequency: Array) -> Array:
    """A low-rank copy of ``lift``, which lends rare pairs others' counts."""
    scale = np.sqrt(np.outer(frequency, frequency))
    rank = np.clip(len(lift) // 4, 1, MOST_THEMES)
    U, sigma, Vt = randomized_svd(lift * scale, rank, random_state=0)
    return (U * sigma) @ Vt / scale
