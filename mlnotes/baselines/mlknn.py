"""ML-kNN: Bayes' rule on how many neighbours have each label.

Zhang and Zhou, "ML-KNN: a lazy learning approach to multi-label
learning", Pattern Recognition, 2007.
"""

from typing import Self

import numpy as np
from sklearn.utils import gen_batches

from mlnotes._base import MultiLabelClassifier
from mlnotes._checks import check_count, check_weight
from mlnotes._kernels import squared_distances
from mlnotes._typing import Array, Matrix, MatrixLike


class MLkNN(MultiLabelClassifier):
    """The chance of a label, given how many of k neighbours have it.

    Distance is Euclidean, and of rows equally far the earlier is nearer.
    In ``fit`` a row is not its own neighbour. A label that never varies in
    training keeps its prior, whatever the neighbours.

    Parameters
    ----------
    k : int
        The number of neighbours, cut to ``n - 1``.
    s : float
        The count added to every histogram bin, and to the prior.

    Attributes
    ----------
    posterior_ : ndarray of shape (k + 1, c)
        The chance of each label when 0, 1, ... k neighbours have it.

    Examples
    --------
    >>> model = MLkNN(k=1).fit([[0], [1], [10], [11]], [1, 0, 1, 0])
    >>> model.predict_proba([[0.1]])
    array([[0.25]])
    """

    def __init__(self, k: int = 10, s: float = 1.0) -> None:
        self.k = k
        self.s = s

    def fit(self, X: MatrixLike, y: MatrixLike) -> Self:
        """Fit to features X of shape (n, d) and labels y of shape (n, c)."""
        check_count(self.k, "k")
        check_weight(self.s, "s", positive=True)
        X, Y = self._training_data(X, y)
        self.X_fit_, self.Y_fit_ = X.copy(), Y.astype(bool)
        self.k_ = min(self.k, len(Y) - 1)
        counts = self._count(X, leave_out=True)

        # histogram[1, j, l]: the rows with label l and j such neighbours.
        histogram = np.full((2, self.k_ + 1, Y.shape[1]), float(self.s))
        np.add.at(histogram, (Y.astype(int), counts, self.classes_), 1)
        likelihood = histogram / histogram.sum(axis=1, keepdims=True)
        prior = (self.s + Y.sum(axis=0)) / (2 * self.s + len(Y))
        absent, present = (1 - prior) * likelihood[0], prior * likelihood[1]
        varies = np.ptp(Y, axis=0) > 0
        self.posterior_ = np.where(varies, present / (present + absent), prior)
        return self

    def predict_proba(self, X: MatrixLike) -> Array:
        """Return the chance of each label, of shape (n, c)."""
        counts = self._count(self._new_rows(X), leave_out=False)
        return np.take_along_axis(self.posterior_, counts, axis=0)

    def decision_function(self, X: MatrixLike) -> Array:
        """Return ``predict_proba(X) - 1/2``."""
        return self.predict_proba(X) - 0.5

    def _count(self, X: Matrix, *, leave_out: bool) -> Array:
        """How many neighbours of each row have each label."""
        n, c = self.Y_fit_.shape
        counts = np.zeros((X.shape[0], c), dtype=int)
        for rows in gen_batches(X.shape[0], max(1, 10_000_000 // n)):
            squared = squared_distances(X[rows], self.X_fit_)
            if leave_out:
                np.fill_diagonal(squared[:, rows], np.inf)
            # Single precision lets equal distances tie despite rounding.
            squared = squared.astype(np.float32)
            for _ in range(self.k_):
                nearest = squared.argmin(axis=1)
                counts[rows] += self.Y_fit_[nearest]
                squared[np.arange(len(nearest)), nearest] = np.inf
        return counts
