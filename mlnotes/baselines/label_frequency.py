"""Rank labels by how common they are, whatever the features."""

from typing import Self

import numpy as np

from mlnotes._typing import MatrixLike
from mlnotes.baselines._completers import FeaturelessClassifier
from mlnotes.regression.known_entries import known_mean


class LabelFrequency(FeaturelessClassifier):
    """Give every row the same scores: the labels' observed frequencies.

    Parameters
    ----------
    keep_rate : float, optional
        The share of true labels that is observed. With it, a label is
        added to every row if an unobserved entry more likely hides it than
        not. Without it, only unknown entries (NaN) can gain a label.
    zeros : {"auto", "absent", "unobserved"}
        Which 0s are a known "no", and stay 0; see `LabelCompleter`.

    Attributes
    ----------
    frequency_ : ndarray of shape (c,)
        The share of each label's known entries in which it is observed.
    scores_ : ndarray of shape (n, c)
        ``frequency_`` in every row.
    transduction_ : ndarray of shape (n, c)
        The completed 0/1 labels. It holds every observed one.

    Examples
    --------
    >>> X, Y = np.zeros((4, 1)), [[1, 0], [1, 0], [0, 1], [0, 0]]
    >>> LabelFrequency(keep_rate=0.5).fit(X, Y).transduction_.sum(axis=0)
    array([4, 1])
    """

    _unknown_entries = "left out"

    def __init__(
        self, *, keep_rate: float | None = None, zeros: str = "auto"
    ) -> None:
        self.keep_rate = keep_rate
        self.zeros = zeros

    def fit(self, X: MatrixLike, y: MatrixLike) -> Self:
        """Fit to labels y of shape (n, c); X only has to match in rows."""
        _, Y = self._training_data(X, y)
        self._complete_from_probability(Y, np.tile(known_mean(Y), (len(Y), 1)))
        return self._finish(X, y)
