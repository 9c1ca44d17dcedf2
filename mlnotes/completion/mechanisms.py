"""The ways in which labels go missing: a small class for each.

The command lists them for its help, so this imports no numerical library.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mlnotes._typing import Array
    from mlnotes.completion.evidence import Evidence
    from mlnotes.completion.hidden_counts import Counts
    from mlnotes.regression.keep_rate import Bound

# Used in place of a factor of 0, which would make the entries tie.
EPSILON = 1e-9


class Mechanism:
    """Each label is kept with one probability. A subclass says what differs.

    Attributes
    ----------
    can_empty_rows : bool
        Whether a row that was looked at can lose every label.
    fixes_amount : bool
        Whether no keep rate is left to guess.
    tail_odds : float
        The rarest label's odds of being left out, over the commonest label's.
    power : float
        A row that shows m labels hides fewer by ``(m + 1)^power``.
    """

    name: str
    description: str
    can_empty_rows = True
    fixes_amount = False
    tail_odds = 1.0
    power = 0.0

    def identify(self, evidence: Evidence) -> Mechanism:
        """Return the mechanism to fit."""
        return self

    def fit_counts(self, evidence: Evidence) -> tuple[Counts, Bound]:
        """Return the model of each row's hidden count, and the bound."""
        return evidence.fit_independent(self.power)

    def odds(self, evidence: Evidence, bound: Bound) -> tuple[float, Array]:
        """Return u and v: label j is left out with the odds ``u v[j]``."""
        return bound.odds, evidence.odds_by_label(self.tail_odds)


class Independent(Mechanism):
    name = "independent"
    description = "each label is left out with the same probability"


class Quota(Mechanism):
    name = "quota"
    description = "each item gets a share of its labels, and at least one"
    can_empty_rows = False

    def fit_counts(self, evidence: Evidence) -> tuple[Counts, Bound]:
        return evidence.fit_quota()


class NeverLast(Mechanism):
    name = "never-last"
    description = "labels are left out at random, but never an item's last"
    can_empty_rows = False


class OneForgotten(Mechanism):
    name = "one-forgotten"
    description = "some items lack one label"
    can_empty_rows = False
    power = 1.0


class LongTail(Mechanism):
    name = "long-tail"
    description = "rare labels are left out more often than common ones"
    tail_odds = 10.0


class Stopped(Mechanism):
    name = "stopped"
    description = "some items have all their labels, and the others none"
    can_empty_rows = False
    fixes_amount = True

    def odds(self, evidence: Evidence, bound: Bound) -> tuple[float, Array]:
        return EPSILON, evidence.odds_by_label(self.tail_odds)


@dataclass
class ByLabel(Mechanism):
    """Each label has a keep rate of its own, which is given."""

    rates: Array
    name = "by-label"
    fixes_amount = True

    def odds(self, evidence: Evidence, bound: Bound) -> tuple[float, Array]:
        return 1.0, (1 / self.rates - 1).clip(EPSILON)


class Auto(Mechanism):
    """Tell a quota from the rest, and hedge against what the data hides."""

    name = "auto"
    tail_odds = 1.6  # a slight long tail

    def identify(self, evidence: Evidence) -> Mechanism:
        if evidence.suggests_a_quota():
            return Quota()
        found = Independent() if evidence.has_empty_rows else NeverLast()
        found.tail_odds = self.tail_odds
        if not evidence.has_empty_rows:
            found.power = (NeverLast.power + OneForgotten.power) / 2
        return found


# What ``missingness=`` takes, in the estimator and in the command.
MECHANISMS: dict[str, type[Mechanism]] = {
    each.name: each
    for each in (
        Auto,
        Independent,
        Quota,
        NeverLast,
        OneForgotten,
        LongTail,
        Stopped,
    )
}
