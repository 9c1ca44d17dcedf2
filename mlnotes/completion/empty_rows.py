"""Rows without a label: a backlog, rows that lost all, or checked ones."""

from dataclasses import dataclass

import numpy as np

from mlnotes._typing import Array
from mlnotes.completion.mechanisms import EPSILON
from mlnotes.completion.probabilities import as_probability, scaled_up

# They are a backlog if they are this many times as many as the loss in the
# other rows would empty.
BACKLOG_MARGIN = 2.0


def loss_explains(
    n_empty: int, labels: float, hidden_in_singles: Array
) -> bool:
    """Whether so many rows could be empty because they lost their ``labels``.

    A row that lost all is one label short of a row that shows one, and the
    shorter rows are the likelier to be emptied. So it is taken to have one
    label, and half as many more as a row that shows one hides.

    Examples
    --------
    >>> [loss_explains(n, 100, np.full(100, 2.0)) for n in (60, 600)]
    [True, False]
    """
    emptied = labels / (1 + hidden_in_singles.mean() / 2) if labels else 0.0
    return bool(n_empty <= BACKLOG_MARGIN * emptied)


@dataclass(frozen=True)
class HiddenLabels:
    """The hidden labels, as a function of the odds u of being left out.

    Attributes
    ----------
    by_label : ndarray of shape (c,)
        Each label's own odds, for u = 1.
    in_tagged : ndarray of shape (c,)
        Its hidden occurrences in rows that show other labels, for u = 1.
    in_emptied : float
        All the labels of the rows that were emptied, for u = 1.
    observed, expected : ndarray of shape (c,)
        Each label's count, and the sum of its g over the rows without labels.
    """

    by_label: Array
    in_tagged: Array
    in_emptied: float
    observed: Array
    expected: Array


@dataclass(frozen=True)
class Backlog:
    """Nobody has looked at these rows, so they have as many labels as any.

    A label's probability is g times its entry of ``factors``, and at most
    ``certainty``.
    """

    factors: Array
    certainty: float
    kind = "backlog"

    @staticmethod
    def factors_for(hidden: HiddenLabels, u: float) -> Array:
        """The true labels of a tagged row, for each that it shows."""
        observed = float(hidden.by_label @ hidden.observed)
        share = float(hidden.in_tagged.sum()) / max(observed, EPSILON)
        return 1 + u * hidden.by_label * share

    def probabilities(self, g: Array) -> Array:
        """Return the probability of each label of such rows."""
        return self.certainty * scaled_up(g, self.factors)

    def overwrite(self, P: Array, g: Array, is_empty: Array) -> None:
        """Replace the rows of P that ``is_empty`` marks."""
        P[is_empty] = self.probabilities(g[is_empty])


class Lost(Backlog):
    """These rows lost all their labels, as the others lost some."""

    kind = "lost"

    @staticmethod
    def factors_for(hidden: HiddenLabels, u: float) -> Array:
        """Share out the labels of the emptied rows in proportion to g."""
        odds = u * hidden.by_label
        expected = float(hidden.by_label @ hidden.expected)
        share = hidden.in_emptied / max(expected, EPSILON)
        return np.minimum(odds * share, 1 + odds)

    def probabilities(self, g: Array) -> Array:
        return self.certainty * as_probability(g * self.factors)


class Checked(Backlog):
    """Somebody has looked at these rows, so they are scored like any other."""

    kind = "checked"

    def overwrite(self, P: Array, g: Array, is_empty: Array) -> None:
        pass


KINDS = {each.kind: each for each in (Backlog, Lost, Checked)}
