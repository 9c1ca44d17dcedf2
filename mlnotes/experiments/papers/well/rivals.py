"""Three of WELL's rivals, as its paper describes them or probably ran them.

They serve to explain the published figures. To use one of the methods, take
it from `mlnotes.baselines`.
"""

from typing import Self

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from mlnotes._typing import Array, Matrix, MatrixLike
from mlnotes.baselines import MLkNN
from mlnotes.baselines._svm import KernelClassifier, fit_svm
from mlnotes.regression.keep_rate import hidden_posterior

# As in libSVM's probability estimates.
_PLATT_FOLDS = 5


class OwnNeighbourMLkNN(MLkNN):
    """ML-kNN in which a training row is one of its own k neighbours.

    `MLkNN` leaves the row out when it fits. Asked about its training rows,
    it then reads counts that include the row with probabilities that do not.
    """

    def _count(self, X: Matrix, *, leave_out: bool) -> Array:
        return super()._count(X, leave_out=False)


class _RbfSVM(KernelClassifier):
    kernel = "rbf"

    def __init__(self, *, C: float = 1.0, width: float = 1.0) -> None:
        self.C = C
        self.width = width


class InSampleElkanNoto(_RbfSVM):
    """Elkan-Noto on libSVM's kind of probabilities, without cross-fitting.

    The probability of being observed, and with it the keep rate, comes from an
    SVM with equal costs that has seen the row. It only completes its
    training labels.
    """

    def fit(self, X: MatrixLike, y: MatrixLike) -> Self:
        """Set ``scores_``, ``transduction_`` and ``keep_rate_``."""
        K, Y = self._training_kernel(X, y)
        g = np.column_stack([self._probability(K, label) for label in Y.T])
        rates = (g * Y).sum(axis=0) / np.maximum(Y.sum(axis=0), 1)
        self.keep_rate_ = np.where(rates > 0, rates, 1.0)
        self.scores_ = np.maximum(Y, hidden_posterior(g, self.keep_rate_))
        self.transduction_ = (self.scores_ > 0.5).astype(int)
        return self

    def _probability(self, K: Array, y: Array) -> Array:
        """Platt's sigmoid, fitted out of fold, of the scores in sample."""
        fold = np.random.default_rng(0).permutation(len(y)) % _PLATT_FOLDS
        held_out = np.zeros(len(y))
        for k in range(_PLATT_FOLDS):
            coef, b = fit_svm(K, y, self.C, rows=fold != k)
            held_out[fold == k] = K[fold == k] @ coef + b
        mean, spread = held_out.mean(), held_out.std()
        if np.ptp(y) == 0 or spread == 0:
            return np.full(len(y), y.mean())
        platt = LogisticRegression()
        platt.fit((held_out[:, None] - mean) / spread, y)
        coef, b = fit_svm(K, y, self.C)
        standard = (K @ coef + b - mean) / spread
        return expit(platt.decision_function(standard[:, None]))


class SelfTrainingSVM(_RbfSVM):
    """An SVM that starts with every unlabelled row as a negative.

    The rows that it predicts become positives, and it is fitted again until
    it predicts no more. Positives only grow, so the loop ends.
    """

    def fit(self, X: MatrixLike, y: MatrixLike) -> Self:
        """Set ``scores_``, ``transduction_`` and each label's ``rounds_``."""
        K, Y = self._training_kernel(X, y)
        self.dual_coef_ = np.zeros(Y.shape)
        self.intercept_ = np.zeros(Y.shape[1])
        self.rounds_ = np.zeros(Y.shape[1], dtype=int)
        self.transduction_ = Y.astype(int)
        for k, label in enumerate(self.transduction_.T):
            while True:
                coef, b = fit_svm(K, label, self.C)
                self.rounds_[k] += 1
                found = (K @ coef + b > 0) & (label == 0)
                if not found.any():
                    break
                label[found] = 1
            self.dual_coef_[:, k], self.intercept_[k] = coef, b
        self.scores_ = self._scores(K)
        return self
