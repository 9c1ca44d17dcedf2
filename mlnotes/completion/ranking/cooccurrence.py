"""What the labels that a row shows say about one that it does not.

All of it comes from sums over rows. So the scores of some rows can be had
without their own labels, by subtracting their share of the sums.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import logit

from mlnotes._blocks import row_blocks
from mlnotes._typing import Array, Matrix
from mlnotes.regression.zero_diagonal import zero_diagonal_regression

# The scores of an entry.
SCORES = ("features", "frequency", "regression", "PMI", "expected PMI")
# Added to the observed and the expected count of a pair, in their ratio. It
# is also the regression's penalty, for each label of an average row.
PSEUDO_COUNT = 5.0
# The tables are c x c. They cover this many of the commonest labels, or one
# for each row if that is more: the rest are too rare to have pairs.
FEWEST_LINKED = 1000


@dataclass(frozen=True)
class Sums:
    """Sums over ``n`` rows, for the labels that are ``linked``.

    ``G[k, j]`` counts the rows that show both k and j. With each row of g
    scaled to sum to 1, ``shares[k, j]`` adds up label j's share over the rows
    that show k. ``expected`` does so once for each other label of such a
    row: it is the G that the features alone would lead us to expect.
    """

    linked: Array
    n: int
    totals: Array
    G: Array
    shares: Array
    expected: Array

    @classmethod
    def of(cls, Y: Matrix, g: Array, linked: Array | None = None) -> Self:
        """Sum over the rows of the CSR labels Y, and of g."""
        totals = Y.sum(axis=0)
        if linked is None:
            commonest = np.argsort(-totals, kind="stable")
            linked = np.sort(commonest[: max(FEWEST_LINKED, len(g))])
        Y = Y[:, linked]
        shares, expected = np.zeros((2, len(linked), len(linked)))
        for rows in row_blocks(len(g), 100):
            shown, share = Y[rows], g[rows][:, linked]
            share /= share.sum(axis=1, keepdims=True)
            others = shown.sum(axis=1)[:, None] - 1
            shares += shown.T @ share
            expected += shown.T @ (others * share)
        G = (Y.T @ Y).toarray().astype(float)
        return cls(linked, len(g), totals, G, shares, expected)

    def without(self, Y: Matrix, g: Array) -> "Sums":
        """The sums over all rows but these."""
        part = Sums.of(Y, g, self.linked)
        return Sums(
            self.linked,
            self.n - part.n,
            self.totals - part.totals,
            self.G - part.G,
            (self.shares - part.shares).clip(0),
            (self.expected - part.expected).clip(0),
        )


def pmi(seen: Array, expected: Array, pseudo_count: float) -> Array:
    """Pointwise mutual information of pairs, drawn to 0 where they are few.

    Examples
    --------
    >>> pmi(np.array([[9, 3], [3, 9]]), np.ones((2, 2)), 1).round(2)
    array([[0.  , 0.69],
           [0.69, 0.  ]])
    """
    table = np.log((seen + pseudo_count) / (expected + pseudo_count))
    np.fill_diagonal(table, 0)
    return table


class Cooccurrence:
    """The tables from which the scores of any row are read."""

    def __init__(self, sums: Sums) -> None:
        self.linked, n = sums.linked, max(sums.n, 1)
        self.frequency = ((sums.totals + 0.5) / (n + 1)).astype(np.float32)
        G, totals, shares = sums.G, sums.G.diagonal(), sums.shares
        pairs = pmi(G, (sums.expected + sums.expected.T) / 2, PSEUDO_COUNT)
        by_chance = np.outer(totals, shares.sum(axis=0) / (totals.sum() or 1))
        centred = G - np.outer(totals, totals) / n
        penalty = PSEUDO_COUNT * max(totals.sum() / n, 1)
        tables = (
            zero_diagonal_regression(centred, penalty),
            pairs,
            pmi(shares, by_chance, 1),
        )
        self.B, self.pairs, self.shares = (
            table.astype(np.float32, order="C") for table in tables
        )

    def scores(self, shown: Matrix, g: Array) -> Array:
        """Return each of the `SCORES` for each entry: (scores, rows, c)."""
        scores = np.zeros((len(SCORES), *g.shape), dtype=np.float32)
        features, frequency, regression, pairs, shares = scores
        features[:], frequency[:] = logit(g), np.log(self.frequency)

        all_linked = len(self.linked) == g.shape[1]
        linked = slice(None) if all_linked else self.linked
        shown = shown[:, linked]
        regression[:] = self.frequency
        regression[:, linked] += (
            shown @ self.B - self.frequency[linked] @ self.B
        )
        # Near one half, log-odds change four times as fast as probability.
        regression *= 4
        # A row's labels are correlated, so their sum is damped.
        count = shown.sum(axis=1).clip(1)[:, None]
        pairs[:, linked] = shown @ self.pairs / np.sqrt(count)
        shares[:, linked] = shown @ self.shares / count
        return scores
