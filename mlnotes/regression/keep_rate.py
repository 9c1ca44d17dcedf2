"""What share r of the true labels is observed?

The data cannot say. But entries that were chosen without looking at them are
observed at the rate r times the share of them that is true, their *precision*.
So the best-scored entries give a lower bound on r, which is tight only if they
are all true. A rate that is too low adds wrong labels and one that is too
high only adds fewer, so the estimate errs on the high side.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mlnotes._typing import Array

# The best entries are those that hold this share of the observed labels, and
# at least this many.
BEST, FEWEST = 0.15, 30
# Their precision is taken to be at most this.
PRECISION = 0.9
# Halfway down the list, the observed share should still be this part of that
# at the top. If it falls faster, the precision at the top is lowered in
# proportion.
STEADY = 0.7
# The floor of `Bound.certainty`. It is below 1/2, so nothing is added where
# the data cannot tell a few missing labels from none.
LEAST_CERTAINTY = 0.4


class Bound(NamedTuple):
    """The observed share of the best entries, and their assumed precision."""

    share: float
    precision: float

    @property
    def rate(self) -> float:
        """A plain estimate of r, which takes the highest precision."""
        return min(self.share / PRECISION, 1.0)

    @property
    def odds(self) -> float:
        """Hidden labels for each observed one, if the bound is tight."""
        return self._unobserved / self.share

    @property
    def certainty(self) -> float:
        """The probability that a best entry is true, if it is not observed.

        Examples
        --------
        >>> round(Bound(share=0.5, precision=0.9).certainty, 2)
        0.8
        """
        hidden = self.precision - self.share
        return max(hidden / self._unobserved, LEAST_CERTAINTY)

    @property
    def _unobserved(self) -> float:
        """``1 - share``, but at least one entry in `FEWEST`."""
        return max(1 - self.share, 1 / FEWEST)


def lower_bound(
    observed: Array, others: Array, weights: Array | None = None
) -> Bound:
    """Measure the observed share of the best-scored entries.

    Parameters
    ----------
    observed, others : ndarray
        The scores of the entries that are observed, and of those that are not.
        An entry's score must not depend on which it is.
    weights : ndarray, optional
        How much each of the others counts; 1 by default.

    Examples
    --------
    >>> scores = np.linspace(0, 1, 3000)  # all true, and a third observed
    >>> bound = lower_bound(scores[::3], np.r_[scores[1::3], scores[2::3]])
    >>> round(bound.share, 2), round(bound.precision, 2)
    (0.33, 0.94)
    """
    if len(observed) < FEWEST:
        return Bound(PRECISION, 0.0)
    observed = np.sort(observed)

    def best_entries(part: float) -> tuple[float, float]:
        cut = observed[-max(round(part * len(observed)), FEWEST)]
        hits, misses = np.sum(observed >= cut), others >= cut
        entries = hits + (misses if weights is None else weights[misses]).sum()
        return float(hits / entries), float(entries)

    share, entries = best_entries(BEST)
    steadiness = min(best_entries(0.5)[0] / share / STEADY, 1)
    error = float(np.sqrt(share * (1 - share) / entries))
    return Bound(share, steadiness * share / (share + error))


def hidden_posterior(g: ArrayLike, keep_rate: ArrayLike) -> Array:
    """The probability that an entry which is not observed hides a label.

    It is ``(1 - r) / r * g / (1 - g)``, capped at 1, if every true label
    is observed with the same probability r. With r = 1 nothing is hidden.

    Parameters
    ----------
    g : array-like
        The probability that each entry is observed; clipped to [0, 1].
    keep_rate : float or array-like
        r, above 0 and at most 1. It is broadcast against g.

    Examples
    --------
    >>> hidden_posterior([0.0, 0.2, 0.6], 0.5)
    array([0.  , 0.25, 1.  ])
    """
    g, r = np.clip(g, 0.0, 1.0), np.asarray(keep_rate, dtype=float)
    if not ((r > 0) & (r <= 1)).all():
        raise ValueError(
            f"keep_rate must be above 0 and at most 1, got {keep_rate!r}."
        )
    hidden, unobserved = (1 - r) / r * g, 1 - g
    return hidden / np.maximum(np.maximum(unobserved, hidden), 1e-300)
