"""How many labels does each row hide, compared with the others?

Both models see two numbers for each row: how many labels it shows, and the
``log_total`` of `softmax`, which is high if it looks as if one were missing.
"""

import numpy as np

from mlnotes._typing import Array
from mlnotes.completion.ranking.softmax import fit_logistic


class IndependentCounts:
    """Every true label was kept with the same probability r.

    Then a row hides ``(1 - r) / r`` times the odds that what it shows is an
    example with one label held out, rather than a whole row. If a row loses at
    most one of its m + 1 labels, that is divided by ``(m + 1)^power`` with a
    ``power`` of 1.
    """

    power = 0.0

    def __init__(
        self, shown: Array, log_total: Array, held_out: Array
    ) -> None:
        inputs, prior = self._inputs(shown, log_total), np.array([1.0, 0, 0])
        self.weights = fit_logistic(inputs, held_out, prior).solution

    def __call__(self, shown: Array, log_total: Array) -> Array:
        """Return the rows' hidden counts, up to a common factor."""
        log_odds = self._inputs(shown, log_total) @ self.weights
        return np.exp(log_odds.clip(-30, 30)) / (shown + 1) ** self.power

    def left_to_find(
        self, shown: Array, entered: Array, log_total: Array
    ) -> Array:
        """The same for rows that had ``entered`` labels before a review."""
        return self(shown, log_total)

    def weights_of_observed(
        self, shown: Array, hidden: Array, least: int
    ) -> Array:
        """Row weights w, such that ``w @ Y`` is proportional to hidden totals.

        A row of m labels is a row of m - 1 with a hidden label put back. So it
        counts ``1 / m^power``, if a row may show m - 1, which takes ``least``.
        """
        w = (shown > least) / shown.clip(1) ** self.power
        return w * shown[shown > least].sum() / (w @ shown or 1)

    @staticmethod
    def _inputs(shown: Array, log_total: Array) -> Array:
        constant = np.full(len(shown), 5.0)  # large, so hardly penalised
        return np.column_stack([log_total, np.log1p(shown), constant])


class QuotaCounts:
    """Every row kept a share of its labels: one that shows more hides more.

    ``odds`` is the number of hidden labels for each one that is shown.
    """

    def __init__(self, shown: Array, log_total: Array, odds: float) -> None:
        self.odds = odds
        self.trend = np.linalg.lstsq(self._inputs(shown), log_total)[0]

    def __call__(self, shown: Array, log_total: Array) -> Array:
        """Return the rows' hidden counts, up to a common factor."""
        # Of rows that show m labels, one whose log_total is above the trend
        # hides more. That effect is damped by the expected count, odds * m.
        excess = log_total - self._inputs(shown) @ self.trend
        shown = shown.clip(1)
        return shown * np.exp(excess.clip(-30, 30) / (1 + self.odds * shown))

    def left_to_find(
        self, shown: Array, entered: Array, log_total: Array
    ) -> Array:
        """The same after a review: each accepted label is one less to find."""
        return self(entered, log_total) / (1 + shown - entered)

    def weights_of_observed(
        self, shown: Array, hidden: Array, least: int
    ) -> Array:
        """Row weights w, such that ``w @ Y`` is proportional to hidden totals.

        A row's observed labels are a fair sample of its hidden ones.
        """
        return hidden / shown.clip(1) * shown.sum() / hidden.sum()

    @staticmethod
    def _inputs(shown: Array) -> Array:
        return np.column_stack([np.log1p(shown), np.ones(len(shown))])


Counts = IndependentCounts | QuotaCounts
