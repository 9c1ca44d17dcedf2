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
# Without features that help, the mean row must show more labels than this.
FEW_LABELS = 2
# Rows of one label do not reveal which labels go together, so under a quota
# they are taken to hide at most this many.
HIDDEN_IN_SINGLES = 1


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """The fitted ranking, from which a mechanism takes what it needs.

    Attributes
    ----------
    Y, g : of shape (n, c)
        The observed labels (CSR), and their probabilities from the features.
    tagged : ndarray of shape (n,)
        True for the rows that were learnt from.
    familiar : ndarray of shape (n,)
        The `Familiarity` of the others, and 1 for those.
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
    familiar: Array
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

    @cached_property
    def features_help(self) -> bool:
        """Whether the features alone clearly beat label frequency."""
        return self._beats_frequency(self.examples.scores[0])

    @property
    def is_skilled(self) -> bool:
        """Whether the best entries can be taken for nearly all true.

        Not if the model is no better than frequency. Nor if it has only the
        row's other labels to go by, and those are one or two: its best entries
        then share a few patterns, and are right no more often than those.
        """
        has_evidence = self.features_help or self.shown.mean() > FEW_LABELS
        return bool(has_evidence and self._beats_frequency(self.z))

    def backlog_share(self) -> float:
        """The share of the familiar rows without labels that can be a backlog.

        The model is sure of a backlog as often as of the tagged rows. If it is
        so far less often, most of these rows are of a kind that has no label.
        """
        sure = np.einsum("ij,ij,ij,ij->i", *[self.g] * 4, dtype=float)
        weights = self.familiar * ~self.tagged
        expected = weights.sum() * sure[self.tagged].mean()
        return min((weights @ sure + 1) / (expected + 1), 1)

    def _beats_frequency(self, z: Array) -> bool:
        """Whether the scores z find the held-out labels clearly better."""
        examples, asked = self.examples, self.examples.held_out
        if asked.sum() < FEWEST:
            return False

        def log_likelihood(z: Array) -> Array:
            log_total = softmax(z[asked], examples.shown[asked])[1]
            return z[examples.is_answer] - log_total

        frequency = np.log(self.Y.sum(axis=0) - examples.is_answer + 0.5)
        gain = log_likelihood(z) - log_likelihood(frequency)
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
        # The best entries cannot all come from rows of several labels.
        if np.sum(is_answer & (m > 1)) < max(
            keep_rate.BEST * is_answer.sum(), FEWEST
        ):
            least = 1 / (1 + HIDDEN_IN_SINGLES)
            return bound._replace(share=max(bound.share, least))
        return bound
