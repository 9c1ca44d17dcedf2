"""ML-kNN: Bayes' rule on how many neighbours have each label.

Zhang and Zhou, "ML-KNN: a lazy learning approach to multi-label
learning", Pattern Recognition, 2007.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Self

import numpy as np

from mlnotes._base import MultiLabelClassifier
from mlnotes._checks import check_count, check_weight
from mlnotes._typing import Array, Matrix, MatrixLike
from mlnotes.regression.known_entries import patterns
from mlnotes.regression.neighbours import (
    distance_blocks,
    nearest,
    nearest_rows,
)


class MLkNN(MultiLabelClassifier):
    """The probability of a label, given how many of k neighbours have it.

    Distance is Euclidean, and of rows equally far the earlier is nearer.
    In ``fit`` a row has neither itself nor its copies as neighbours. A label
    that never varies in training keeps its prior, whatever the neighbours.
    With unknown entries (NaN), each label has its neighbours among the rows on
    which it is known.

    Parameters
    ----------
    k : int
        The number of neighbours, cut to ``n - 1``.
    s : float
        The count added to every histogram bin, and to the prior.

    Attributes
    ----------
    posterior_ : ndarray of shape (k + 1, c)
        The probability of each label when 0, 1, ... k neighbours have it.

    Examples
    --------
    >>> model = MLkNN(k=1).fit([[0], [1], [10], [11]], [1, 0, 1, 0])
    >>> model.predict_proba([[0.1]])
    array([[0.25]])
    """

    accepts_unknown = True
    # True for the known entries of the training labels; None if all are.
    _known: Array | None = None

    def __init__(self, k: int = 10, s: float = 1.0) -> None:
        self.k = k
        self.s = s

    def fit(self, X: MatrixLike, y: MatrixLike) -> Self:
        """Fit to features X of shape (n, d) and labels y of shape (n, c)."""
        check_count(self.k, "k")
        check_weight(self.s, "s", positive=True)
        X, Y = self._training_data(X, y)
        known = ~np.isnan(Y)
        self.X_fit_, self.Y_fit_ = X.copy(), Y == 1
        self._known = None if known.all() else known
        self.k_ = min(self.k, len(Y) - 1)
        counts = self._count(X, leave_out=True)

        # histogram[1, j, l]: the rows with label l and j such neighbours.
        histogram = np.full((2, self.k_ + 1, Y.shape[1]), float(self.s))
        entries = 1 * self.Y_fit_, counts, np.arange(Y.shape[1])
        np.add.at(histogram, entries, 1.0 * known)
        likelihood = histogram / histogram.sum(axis=1, keepdims=True)
        ones, total = self.Y_fit_.sum(axis=0), known.sum(axis=0)
        prior = (self.s + ones) / (2 * self.s + total)
        absent, present = (1 - prior) * likelihood[0], prior * likelihood[1]
        varies = (ones > 0) & (ones < total)
        self.posterior_ = np.where(varies, present / (present + absent), prior)
        return self

    def predict_proba(self, X: MatrixLike) -> Array:
        """Return the probability of each label, of shape (n, c)."""
        counts = self._count(self._new_rows(X), leave_out=False)
        return np.take_along_axis(self.posterior_, counts, axis=0)

    def decision_function(self, X: MatrixLike) -> Array:
        """Return ``predict_proba(X) - 1/2``."""
        return self.predict_proba(X) - 0.5

    def _count(self, X: Matrix, *, leave_out: bool) -> Array:
        """How many neighbours of each row have each label."""
        Y, known = self.Y_fit_, self._known
        if known is None:
            near = nearest_rows(X, self.X_fit_, self.k_, leave_out=leave_out)
            return _count_labels(Y, near)
        counts = np.zeros((X.shape[0], Y.shape[1]), dtype=np.int32)
        for block, squared in distance_blocks(X, self.X_fit_, leave_out):
            for rows, labels in patterns(known):
                near = nearest(squared[:, rows], min(self.k_, rows.sum() - 1))
                found = _count_labels(Y[np.ix_(rows, labels)], near)
                counts[block, labels] = found
        return counts


def mlknn_path(
    X: Matrix,
    Y: Array,
    new: Matrix,
    settings: Iterable[Mapping[str, Any]],
    most: int,
) -> Iterator[Array]:
    """Yield `MLkNN`'s scores of ``new`` for each setting, with k <= most.

    Finding the neighbours is nearly all the cost, and is done once.
    """
    most = min(most, len(Y) - 1)
    near = {
        True: nearest_rows(X, X, most, leave_out=True),
        False: nearest_rows(new, X, most),
    }

    class Prepared(MLkNN):
        def _count(self, X: Matrix, *, leave_out: bool) -> Array:
            return _count_labels(self.Y_fit_, near[leave_out][:, : self.k_])

    for setting in settings:
        yield Prepared(**setting).fit(X, Y).decision_function(new)


def _count_labels(Y: Array, near: Array) -> Array:
    counts = np.zeros((len(near), Y.shape[1]), dtype=np.int32)
    for rows in near.T:
        counts += Y[rows]
    return counts
