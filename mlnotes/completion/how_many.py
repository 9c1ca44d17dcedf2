"""Step 4: how many labels does each row hide?

That depends on how labels were lost. Both models see two numbers for each
row: how many labels it shows, and the ``log_total`` of `choose`,
which is high if the row looks as if something were missing.
"""

import numpy as np

from mlnotes._typing import Array
from mlnotes.completion.cross_fitting import Puzzles
from mlnotes.completion.which_label import choose
from mlnotes.optim.newton import fit_logistic


def keeps_a_quota(shown: Array, rate: float) -> bool:
    """Whether the rows' label counts rule out independent loss at this rate.

    It would empty a row of k labels with chance ``(1 - r)^k``, and give the
    counts a variance of at least ``1 - r`` times their mean.

    Examples
    --------
    >>> keeps_a_quota(np.tile([1, 2], 50), rate=0.5)
    True
    >>> keeps_a_quota(np.tile([0, 1, 1, 2], 25), rate=0.5)
    False
    """
    if not shown.any():
        return False
    emptied = np.sum((1 - rate) ** (shown[shown > 0] / rate))
    too_few_empty = np.sum(shown == 0) + 1 < emptied / 3
    too_even = shown.var() < 0.75 * (1 - rate) * shown.mean()
    return bool(too_few_empty or (too_even and shown.all()))


class IndependentLoss:
    """Every true label was kept with the same chance r.

    Then a row hides ``(1 - r) / r`` times the odds that what it shows is a
    puzzle, with one label covered, rather than a whole row.
    """

    def __init__(self, puzzles: Puzzles, z: Array) -> None:
        _, log_total = choose(z, puzzles.shown)
        inputs = self._inputs(puzzles.shown.sum(axis=1), log_total)
        prior = np.array([0.7, 0.0, 0.0])
        self.weights = fit_logistic(inputs, puzzles.covered, prior).solution

    def __call__(self, shown: Array, log_total: Array) -> Array:
        """Return the rows' hidden counts, up to a common factor."""
        log_odds = self._inputs(shown, log_total) @ self.weights
        return np.exp(log_odds.clip(-30, 10))

    @staticmethod
    def _inputs(shown: Array, log_total: Array) -> Array:
        constant = np.full(len(shown), 5.0)  # large, so hardly penalised
        return np.column_stack([log_total, np.log1p(shown), constant])


class Quota:
    """Every row kept a share of its labels: who shows more, hides more.

    A quota rounds up, which favours short rows by about half a label. It
    leaves no row empty, so an empty row is one that was skipped, and hides
    as many labels as an average row has.
    """

    def __init__(self, shown: Array, log_total: Array, rate: float) -> None:
        self.mean_shown = shown[shown > 0].mean()
        self.mean_hidden = max(shown.mean() / rate - self.mean_shown, 1e-3)
        self.trend = np.linalg.lstsq(self._inputs(shown), log_total)[0]

    def __call__(self, shown: Array, log_total: Array) -> Array:
        """Return the rows' hidden counts, up to a common factor."""
        hidden = (self.mean_hidden + 0.5) * shown / self.mean_shown - 0.5
        hidden = np.maximum(hidden, 0.1 * self.mean_hidden)
        hidden[shown == 0] = self.mean_shown + self.mean_hidden
        # Of the rows that show as many, some look more incomplete. That
        # counts most where it is in doubt whether anything is hidden.
        excess = log_total - self._inputs(shown) @ self.trend
        return hidden * np.exp(excess.clip(-30, 5) / (1 + hidden))

    @staticmethod
    def _inputs(shown: Array) -> Array:
        return np.column_stack([np.log1p(shown), shown == 0, shown > 0])
