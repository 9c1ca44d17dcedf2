"""The bases of the methods that complete their training labels."""

import numpy as np

from mlnotes._base import Completer
from mlnotes._checks import check_share
from mlnotes._typing import Array, MatrixLike
from mlnotes.regression.keep_rate import hidden_posterior
from mlnotes.regression.known_entries import known_mean


class WeakLabelClassifier(Completer):
    """A completer that scores every entry, and then adds some labels."""

    def _complete(self, Y: Array, scores: Array, added: Array) -> None:
        """Record the scores, and add labels without removing any."""
        self.scores_ = scores
        self.transduction_ = np.logical_or(Y == 1, added).astype(int)


class FeaturelessClassifier(WeakLabelClassifier):
    """It completes from the labels alone, given their keep rate."""

    _reads_features = False
    keep_rate: float | None

    def decision_function(self, X: MatrixLike) -> Array:
        """Return ``frequency_ / keep_rate - 1/2`` for every row of X."""
        n = self._new_rows(X).shape[0]
        return np.tile(self.frequency_ / self.keep_rate_ - 0.5, (n, 1))

    def _scores_of_new_rows(self, X: MatrixLike) -> Array:
        return np.tile(self.frequency_, (self._new_rows(X).shape[0], 1))

    def _complete_from_probability(self, Y: Array, g: Array) -> None:
        """Add the labels implied by g, the probability of being observed."""
        self.keep_rate_ = 1.0 if self.keep_rate is None else self.keep_rate
        check_share(self.keep_rate_, "keep_rate")
        self.frequency_, r = known_mean(Y), self.keep_rate_
        hidden = np.where(np.isnan(Y), g / r, hidden_posterior(g, r))
        self._complete(Y, g, hidden > 0.5)
