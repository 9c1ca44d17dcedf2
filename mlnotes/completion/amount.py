"""From the order within each row to probabilities."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq

from mlnotes._blocks import row_blocks
from mlnotes._typing import Array, Matrix
from mlnotes.completion.arguments import Assumptions
from mlnotes.completion.empty_rows import (
    BACKLOG_MARGIN,
    KINDS,
    Backlog,
    HiddenLabels,
    Lost,
    loss_explains,
)
from mlnotes.completion.evidence import Evidence
from mlnotes.completion.hidden_counts import Counts
from mlnotes.completion.mechanisms import EPSILON, Mechanism
from mlnotes.completion.probabilities import as_probability, label_factors
from mlnotes.completion.ranking.cooccurrence import PSEUDO_COUNT
from mlnotes.regression import keep_rate

# People leave out labels that no mechanism explains, and the rest of the row
# does not show which. So while a collection has a backlog, an entry of a
# tagged row keeps at least this part of g.
OVERLOOKED = 0.25


@dataclass(frozen=True)
class Amount:
    """How many labels are missing, and from where.

    Attributes
    ----------
    mechanism : Mechanism
        The one that was named or identified.
    count, by_label
        Their product turns the softmax into expected labels.
    certainty : float
        The largest probability in a row that was looked at.
    untagged, unseen : Backlog
        For the rows without labels, and for new rows.
    overlooked : float
        `OVERLOOKED`, or 0 if there is no backlog or the amount is given.
    """

    mechanism: Mechanism
    count: Counts
    by_label: Array
    certainty: float
    untagged: Backlog
    unseen: Backlog
    overlooked: float = 0.0

    def probabilities(
        self, g: Array, Y: Matrix, q: Array, log_total: Array, entered: Array
    ) -> Array:
        """The probability of every entry; 1 where Y has a label.

        q and ``log_total`` are the `softmax` of Y. ``entered`` counts each
        row's labels without those that a review accepted.
        """
        shown = np.diff(Y.indptr)
        hidden = self.count.left_to_find(shown, entered, log_total)
        if not self.mechanism.can_empty_rows:
            hidden[shown == 0] *= EPSILON
        P = np.empty(g.shape)
        for rows in row_blocks(*g.shape):
            expected = hidden[rows, None] * q[rows] * self.by_label
            P[rows] = self.certainty * as_probability(expected)
            np.maximum(P[rows], self.overlooked * g[rows], out=P[rows])
            self.untagged.overwrite(P[rows], g[rows], entered[rows] == 0)
        P[Y.nonzero()] = 1
        return P


def fit_amount(evidence: Evidence, assumed: Assumptions) -> Amount:
    """Fit the mechanism, then the rows without labels, then each label."""
    mechanism = assumed.mechanism.identify(evidence)
    count, bound = mechanism.fit_counts(evidence)
    guess, by_label = mechanism.odds(evidence, bound)
    of_row = count(evidence.shown, evidence.log_total)
    hidden = _hidden_labels(evidence, count, of_row, by_label)

    kind = KINDS.get(assumed.untagged, Backlog)
    may_be_lost = assumed.untagged == "auto" and mechanism.can_empty_rows
    if may_be_lost and _are_lost(evidence, hidden, of_row, guess):
        kind = Lost
    u, part = guess, 1.0
    if assumed.rate is not None:
        total = evidence.Y.nnz * (1 / assumed.rate - 1)
        u, part = _odds_for(total, hidden, kind, guess * bound.certainty)

    least = keep_rate.LEAST_CERTAINTY
    guessed = bound.certainty if evidence.is_skilled else least
    certainty = 1.0 if assumed.fixes_amount else guessed
    # At its floor, the certainty is no sign that any label is missing.
    proven = certainty * u if certainty > least else 0.0
    unseen = Backlog(Backlog.factors_for(hidden, proven), 1.0)
    if kind is Lost:
        untagged = kind(part * kind.factors_for(hidden, u), certainty)
    elif assumed.fixes_amount or assumed.untagged == "backlog":
        untagged = kind(part * unseen.factors, 1.0)
    else:
        untagged = _presumed(kind, unseen.factors, evidence)
    scale = _label_scale(evidence.q, hidden, of_row, u)
    is_unfinished = kind is Backlog and evidence.has_empty_rows
    overlooked = OVERLOOKED * (is_unfinished and not assumed.fixes_amount)
    return Amount(
        mechanism, count, scale, certainty, untagged, unseen, overlooked
    )


def _presumed(
    kind: type[Backlog], factors: Array, evidence: Evidence
) -> Backlog:
    """A backlog that nobody declared, of which only a share may be one.

    It lacks labels at any keep rate, if the features beat guessing. The share
    is rough, so it first cancels the guessed ``factors``, and lowers g itself
    only by more than a margin.
    """
    share = evidence.backlog_share()
    most = 1 if evidence.features_help else keep_rate.LEAST_CERTAINTY
    certainty = min(BACKLOG_MARGIN * share, most)
    return kind(np.maximum(share * factors, 1), certainty)


def _hidden_labels(
    evidence: Evidence, count: Counts, of_row: Array, by_label: Array
) -> HiddenLabels:
    Y, shown, tagged = evidence.Y, evidence.shown, evidence.tagged
    T, totals = Y[tagged], Y.sum(axis=0)
    weights = count.weights_of_observed(shown, of_row, evidence.least)
    return HiddenLabels(
        by_label,
        in_tagged=by_label * (weights @ T + EPSILON * (totals + 1)),
        in_emptied=by_label @ T[shown == 1].sum(axis=0),
        observed=totals,
        expected=evidence.g[~tagged].sum(axis=0, dtype=float),
    )


def _are_lost(
    evidence: Evidence, hidden: HiddenLabels, of_row: Array, u: float
) -> bool:
    """Whether the empty rows are as few as loss would leave."""
    share = of_row[evidence.shown == 1] / of_row.sum()
    in_singles = u * hidden.in_tagged.sum() * share
    n_empty, labels = int(np.sum(~evidence.tagged)), u * hidden.in_emptied
    return loss_explains(n_empty, labels, in_singles)


def _odds_for(
    total: float, hidden: HiddenLabels, kind: type[Backlog], least: float
) -> tuple[float, float]:
    """Return the u that hides ``total`` labels, and a factor for empty rows.

    The tagged rows keep odds of at ``least`` that, if the total allows. The
    factor is below 1 if too little is then left for the empty rows.
    """
    in_tagged = float(hidden.in_tagged.sum())

    def in_empty(u: float) -> float:
        return float(hidden.expected @ kind.factors_for(hidden, u))

    def excess(u: float) -> float:
        return u * in_tagged + in_empty(u) - total

    most = max(total / in_tagged, EPSILON)
    u = min(least, most)
    if excess(u) < 0:
        return brentq(excess, u, 2 * most), 1
    return u, max((total - u * in_tagged) / (in_empty(u) or 1), EPSILON)


def _label_scale(
    q: Array, hidden: HiddenLabels, of_row: Array, u: float
) -> Array:
    """Factors that give each label its hidden total. q is overwritten."""
    by_label, share = hidden.by_label, of_row / of_row.sum()
    scale = u * hidden.in_tagged.sum() * by_label
    scale /= np.average(by_label, weights=hidden.observed + 1)
    for rows in row_blocks(*q.shape):
        q[rows] = share[rows, None] * q[rows] * scale
    slack = PSEUDO_COUNT * (1 + u * by_label)
    return scale * (
        label_factors(q, u * hidden.in_tagged, slack) / of_row.sum()
    )
