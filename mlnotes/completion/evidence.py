"""What the ranking reveals about how many labels are missing."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.stats import rankdata

from mlnotes._blocks import sample_rows
from mlnotes._typing import Array, Matrix
from mlnotes.completion.hidden_counts import (
    Counts,
    IndependentCounts,
    QuotaCounts,
)
from mlnotes.completion.ranking.cross_fitting import Examples
from mlnotes.completion.ranking.softmax import SAMPLE_ENTRIES, softmax
from mlnotes.regression import keep_rate
from mlnotes.regression.keep_rate import FEWEST, Bound

# A generous quota, such as 60%, leaves counts that vary almost as much as
# under independent loss.
QUOTA_MARGIN = 1.2
# The standard errors by which a model must beat label frequency.
SKILL = 3.0
# A quota may be taken for under a half if this share of rows shows several.
SEVERAL = 0.1


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """The fitted ranking, from which a mechanism takes what it needs.

    Attributes
    ----------
    Y, g : of shape (n, c)
        The observed labels (CSR), and their probabilities from the features.
    tagged : ndarray of shape (n,)
        True for the rows that were learnt from.
    q, log_total : ndarray
        The `softmax` of each of those rows.
    examples, z
        Their examples, and the weighted scores of each.
    least : int
        The fewest labels that an example must show to count. It is 1 if some
        rows may never have been looked at, since empty ones then say little.
    rate : float or None
        The keep rate, if it is given.
    """

    Y: Matrix
    g: Array
    tagged: Array
    q: Array
    log_total: Array
    examples: Examples
    z: Array
    least: int
    rate: float | None
    rng: np.random.Generator

    @cached_property
    def shown(self) -> Array:
        """The number of labels of each tagged row."""
        return np.diff(self.Y.indptr)[self.tagged]

    @property
    def has_empty_rows(self) -> bool:
        """Whether any row shows no label."""
        return bool(np.diff(self.Y.indptr).min() == 0)

    def suggests_a_quota(self) -> bool:
        """Whether the rows' label counts are too even for independent loss.

        That would give them a variance of at least 1 - r times their mean.
        """
        rate = max(self._quota_bound.share, self.rate or 0)
        shown = np.diff(self.Y.indptr)
        return bool(shown.var() < QUOTA_MARGIN * (1 - rate) * shown.mean())

    def fit_quota(self) -> tuple[Counts, Bound]:
        """The hidden counts and the bound, if each row kept a quota."""
        odds = 1 / self.rate - 1 if self.rate else self._quota_bound.odds
        return QuotaCounts(self.shown, self.log_total, odds), self._quota_bound

    def fit_independent(self, power: float) -> tuple[Counts, Bound]:
        """The same if every label was kept with one probability.

        The bound is the better of two: from the rest of each row, and from
        the features alone, which helps where few rows show two labels.
        """
        examples = self.examples
        q, log_total = softmax(self.z, examples.shown)
        left = examples.shown.sum(axis=1)
        used = left >= self.least
        count = IndependentCounts(
            left[used], log_total[used], examples.held_out[used]
        )
        odds = count(left, log_total)[:, None] * q
        count.power = power

        absent = ~examples.held_out[:, None] & ~examples.shown
        by_row = odds[examples.is_answer & used[:, None]], odds[absent]
        n, c = self.g.shape
        rows = sample_rows(n, SAMPLE_ENTRIES // c, self.rng)
        g, Y = self.g[rows], self.Y[rows].toarray()
        found = [
            keep_rate.lower_bound(observed, others)
            for observed, others in (by_row, (g[Y == 1], g[Y == 0]))
            if len(observed) >= FEWEST
        ]
        share, precision = max(found or [keep_rate.lower_bound(*by_row)])
        return count, Bound(share, keep_rate.PRECISION * precision)

    def odds_by_label(self, tail_odds: float) -> Array:
        """Each label's odds of being left out, relative to the bound's.

        They fall from ``tail_odds`` for the rarest label to 1 for the
        commonest, evenly in the logarithm. Then they are scaled to a mean of 1
        over the entries on which the bound was measured.
        """
        totals, answers = (
            self.Y.sum(axis=0),
            np.nonzero(self.examples.is_answer),
        )
        rarity = (rankdata(-totals) - 1) / max(len(totals) - 1, 1)
        odds, z = np.power(tail_odds, rarity), self.z[answers]
        if not len(z):
            return odds
        best = z >= np.quantile(z, 1 - keep_rate.BEST)
        return odds / odds[answers[1][best]].mean()

    def beats_frequency(self) -> bool:
        """Whether z finds held-out labels better than frequency does.

        If not, the best entries are no better than a guess, and any rate from
        the bound up to 1 fits as well.
        """
        examples, asked = self.examples, self.examples.held_out
        if asked.sum() < FEWEST:
            return False

        def log_likelihood(z: Array) -> Array:
            log_total = softmax(z[asked], examples.shown[asked])[1]
            return z[examples.is_answer] - log_total

        frequency = np.log(self.Y.sum(axis=0) - examples.is_answer + 0.5)
        gain = log_likelihood(self.z) - log_likelihood(frequency)
        # The 1 keeps gains that are all tiny from proving anything.
        return bool(gain.sum() > SKILL * np.sqrt(len(gain) * gain.var() + 1))

    @cached_property
    def _quota_bound(self) -> Bound:
        """A row that shows m labels gives m examples.

        An observed entry is the answer to one of them. A hidden entry is
        passed over in all, so each time counts ``1 / m``. The best entries lie
        in rows that hide unusually few, which lifts the bound by about as much
        as `keep_rate.PRECISION` would.
        """
        examples, is_answer = self.examples, self.examples.is_answer
        q, _ = softmax(self.z, examples.shown)
        m = examples.shown.sum(axis=1, keepdims=True) + np.ones_like(q)
        odds = m * q / (1 - q + 1e-9)
        passed = examples.held_out[:, None] & ~examples.shown & ~is_answer
        bound = keep_rate.lower_bound(
            odds[is_answer], odds[passed], 1 / m[passed]
        )
        several = examples.shown[~examples.held_out].sum(axis=1) > 1
        if several.mean() < SEVERAL or np.sum(is_answer & (m > 1)) < FEWEST:
            # Rows of one label do not reveal which labels go together, so
            # assume that they hide at most one.
            return bound._replace(share=max(bound.share, 0.5))
        return bound
