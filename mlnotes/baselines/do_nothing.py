"""The baseline that every method of completion has to beat."""

from typing import Self

import numpy as np

from mlnotes._typing import Array, MatrixLike
from mlnotes.baselines._completers import WeakLabelClassifier


class DoNothing(WeakLabelClassifier):
    """Return the observed labels as they are, and none for a new row.

    Parameters
    ----------
    zeros : {"auto", "absent", "unobserved"}
        As for every completer. Here each 0 stays 0 anyway.

    Attributes
    ----------
    scores_, transduction_ : ndarray of shape (n, c)
        The observed labels.

    Examples
    --------
    >>> DoNothing().fit([[0], [1]], [[1, 0], [0, 0]]).transduction_
    array([[1, 0],
           [0, 0]])
    """

    _reads_features = False

    def __init__(self, *, zeros: str = "auto") -> None:
        self.zeros = zeros

    def fit(self, X: MatrixLike, y: MatrixLike) -> Self:
        """Fit to labels y of shape (n, c); X only has to match in rows."""
        _, Y = self._training_data(X, y)
        self._complete(Y, Y, Y)
        return self._finish(X, y)

    def decision_function(self, X: MatrixLike) -> Array:
        """Return -1/2 in every entry, of shape (n, c)."""
        return np.full((self._new_rows(X).shape[0], self._n_labels), -0.5)

    def _scores_of_new_rows(self, X: MatrixLike) -> Array:
        return self.decision_function(X) + 0.5
