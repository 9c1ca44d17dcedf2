"""Step 5: what share r of the true labels is observed?

The data cannot say. But cells that were chosen without looking at them are
observed at a rate of at most r, and at r itself if all of them are true. So
the best-scored cells give a lower bound, which is tight if some cells are
beyond doubt. A rate that is too low adds wrong labels and one that is too
high only adds fewer, so sampling error is settled upwards.
"""

from typing import NamedTuple

import numpy as np

from mlnotes._typing import Array
from mlnotes.completion.cross_fitting import Puzzles
from mlnotes.completion.which_label import choose

LEAST_RATE, MOST_RATE = 0.1, 0.99
FEWEST_CELLS, MOST_CELLS = 100, 5000


# Limits that differ by less than the standard error of a share of this many
# cells count about equally. Fewer would favour doubtful cells, and more would
# let the labels added vary with the seed.
_RESOLUTION = 300


class Limits(NamedTuple):
    """Confidence limits on the observed share of the k best cells, by k.

    They lie ``doubt`` standard errors below the share, two below and one
    above.
    """

    k: Array
    sure: Array
    low: Array
    high: Array


class Ceiling(NamedTuple):
    """Confidence limits on the highest share that cells are observed at."""

    low: float
    high: float


def observed_shares(
    scores: Array, observed: Array, among: Array | bool = True, doubt: int = 4
) -> Limits:
    """Measure the observed share of the best-scored cells.

    Parameters
    ----------
    scores, observed : ndarray of shape (n, c)
        A cell's score must not depend on whether it is observed.
    among : bool, or ndarray that broadcasts to (n, c)
        The cells that may be chosen.
    doubt : int
        The standard errors to take off a share to be sure of it. They are
        many, because thousands of numbers compete.
    """
    among = np.broadcast_to(among, scores.shape)
    scores, observed = scores[among], observed[among]
    if not observed.any():
        return Limits(*np.empty((4, 0)))
    cut = np.quantile(scores, max(0, 1 - MOST_CELLS / len(scores)))
    top = np.flatnonzero(scores >= cut)
    top = top[np.argsort(-scores[top], kind="stable")]
    k = np.arange(1.0, len(top) + 1)
    share = np.cumsum(observed[top], dtype=float) / k
    enough = k >= min(FEWEST_CELLS, observed.sum() / 5)
    k, share = k[enough], share[enough]
    return Limits(k, *(_wilson(share, k, z) for z in (-doubt, -2, 1)))


def ceiling(*rankings: Limits) -> Ceiling:
    """Average the shares that are most surely high, over all the rankings.

    Few cells are purer, and many less noisy. A lucky few and a steady many
    are often about as sure, so taking the surest alone would let noise choose
    between very different answers. Each doubling of k has the same say.

    Examples
    --------
    >>> observed = np.r_[np.tile([0, 1], 200), np.zeros(600)][:, None]
    >>> found = ceiling(observed_shares(-np.arange(1000)[:, None], observed))
    >>> round(found.low, 2), round(found.high, 2)
    (0.43, 0.55)
    """
    k, sure, low, high = map(np.concatenate, zip(*rankings, strict=True))
    if len(k) == 0:
        return Ceiling(0.0, 1.0)
    best = sure.max().clip(1e-6)
    error = np.sqrt(best * (1 - best) / _RESOLUTION)
    weights = np.exp((sure - best) / error) / k
    low, high = np.average([low, high], axis=1, weights=weights)
    # The mean takes in shares up to about one such error below the best.
    return Ceiling(float(low), float(min(high + error, 1)))


def rows_were_skipped(g: Array, Y: Array) -> bool:
    """Whether the empty rows are ones that nobody looked at.

    Under independent loss a sure cell is observed as often in a row with
    other labels as in any row. If whole rows were skipped, far more often.
    """
    with_others = Y.sum(axis=1, keepdims=True) - Y > 0
    among_tagged = ceiling(observed_shares(g, Y, with_others))
    return among_tagged.low > ceiling(observed_shares(g, Y)).high + 0.1


def independent_rate(g: Array, Y: Array, puzzles: Puzzles, z: Array) -> float:
    """Estimate r if every label was kept with the same chance.

    Cells are ranked by ``g`` (for the rows ``Y``), and by the scores ``z``
    of the puzzles, which also draw on the rest of the row.
    """
    is_answer = puzzles.answer[:, None] == np.arange(Y.shape[1])
    # Each cell once: covered if it is observed, else in its whole row.
    once = is_answer | (~puzzles.covered[:, None] & ~puzzles.shown)
    rankings = observed_shares(g, Y), observed_shares(z, is_answer, once)
    bound = ceiling(*rankings).high
    return max(
        _cautious(bound, puzzles, z), rate_for_empty_rows(Y.sum(axis=1))
    )


def rate_for_empty_rows(shown: Array) -> float:
    """The least rate of independent loss that empties so few rows.

    With ``u = (1 - r) / r``, the mean of ``(-u)^shown`` is 0 for a row that
    has true labels and 1 for a row that has none, so the sum over rows
    cannot be clearly negative. Below r = 1/2 it is too noisy to use.

    Examples
    --------
    >>> round(rate_for_empty_rows(np.repeat([0, 1], [100, 900])), 2)
    0.89
    """
    rows = np.bincount(shown.astype(int))
    for rate in np.arange(MOST_RATE, 0.5, -0.01):
        terms = (1 - 1 / rate) ** np.arange(len(rows))
        if rows @ terms < -np.sqrt(rows @ terms**2):
            return float(rate)
    return LEAST_RATE


def quota_rate(g: Array, Y: Array, puzzles: Puzzles, z: Array) -> float:
    """Estimate r if each row kept a quota, and empty rows were skipped.

    The surest rows that show one label are those that have only one, and
    hide nothing. So the rate is measured on rows that show more, if there
    are enough of them. Even there the shortest rows lift the best few cells,
    so the ceilings are taken with more doubt, over more cells.
    """
    shown = Y.sum(axis=1)
    if not shown.any():
        return MOST_RATE
    least = 2 if np.sum(shown >= 2) >= 50 else 1
    used = shown >= least
    by_features = observed_shares(g, Y, used[:, None], doubt=6)

    # In a row that hides h labels, a sure label is the answer to one puzzle
    # in h + 1 of those where it is absent.
    is_answer = puzzles.answer[:, None] == np.arange(Y.shape[1])
    asked = puzzles.covered & (puzzles.shown.sum(axis=1) + 1 >= least)
    q, _ = choose(z, puzzles.shown)
    k, *found = observed_shares(
        q, is_answer, asked[:, None] & ~puzzles.shown, doubt=6
    )
    m = shown[used].mean()
    by_clues = Limits(k, *(m * f / (m * f + 1 - f) for f in found))

    rate = _cautious(ceiling(by_features, by_clues).high, puzzles, z)
    if least == 1:
        # Rows that show one label each do not reveal which labels go
        # together, so only the features vouch for the bound. On that
        # evidence, do not claim that rows hide more than they show.
        rate = max(rate, 0.5)
    return rate * float(np.mean(shown > 0))


def skill(puzzles: Puzzles, z: Array) -> float:
    """By how many standard errors z solves puzzles better than frequency."""
    asked = np.flatnonzero(puzzles.covered)
    if len(asked) == 0:
        return 0.0
    answers = np.arange(len(asked)), puzzles.answer[asked]

    def log_likelihood(z: Array) -> Array:
        z = z[asked]
        return z[answers] - choose(z, puzzles.shown[asked])[1]

    gain = log_likelihood(z) - log_likelihood(puzzles.clue("frequency"))
    # The 10 keeps a few puzzles that happen to agree from proving anything.
    return float(gain.sum() / np.sqrt(len(gain) * gain.var() + 10))


def _cautious(bound: float, puzzles: Puzzles, z: Array) -> float:
    """Take the bound for the rate only if some cells could be certain."""
    by_features = skill(puzzles, puzzles.clue("features"))
    unskilled = by_features < 3 and skill(puzzles, z) < 12
    if unskilled or bound < LEAST_RATE:
        # The best cells are little better than a guess, so any rate from
        # the bound to 1 fits as well. Take the middle.
        bound = (bound + 1) / 2
    return min(bound, MOST_RATE)


def _wilson(share: Array, k: Array, z: float) -> Array:
    """Wilson's confidence limit for a share of k, z standard errors up."""
    spread = np.sqrt(share * (1 - share) / k + z**2 / (4 * k**2))
    return (share + z**2 / (2 * k) + z * spread) / (1 + z**2 / k)
