"""The scikit-learn estimator."""

import numpy as np
from scipy import sparse
from sklearn.linear_model import Ridge
from sklearn.preprocessing import StandardScaler, normalize
from sklearn.utils.validation import check_is_fitted

from mlnotes._base import MultiLabelClassifier
from mlnotes._checks import check_same_rows
from mlnotes._labels import as_observed_csr
from mlnotes._typing import Array, Matrix, MatrixLike, Seed
from mlnotes.completion.self_check import hide_one_check


class LabelCompleter(MultiLabelClassifier):
    """Give every unobserved label a probability, by ridge regression."""

    def __init__(
        self,
        keep_rate: float | str = "auto",
        *,
        labels_per_row: float | None = None,
        random_state: Seed = 0,
        verbose: bool = False,
    ) -> None:
        self.keep_rate = keep_rate
        self.labels_per_row = labels_per_row
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: MatrixLike, y: MatrixLike) -> "LabelCompleter":
        """Complete the observed labels ``y``."""
        Y = as_observed_csr(y)
        X = np.zeros((Y.shape[0], 1)) if X is None else X
        X = self._features(X, reset=True)
        check_same_rows(X, Y)
        self.classes_ = np.arange(Y.shape[1])
        self._scaler = StandardScaler(with_mean=False).fit(X)
        Z = self._scaled(X)
        self.self_check_ = hide_one_check(
            lambda rest: _ridge(Z, rest).predict(Z).reshape(Y.shape),
            Y,
            self.random_state,
        )
        self._ridge = _ridge(Z, Y)
        if self.labels_per_row is not None:
            self.keep_rate_ = min(1, Y.nnz / Y.shape[0] / self.labels_per_row)
        elif isinstance(self.keep_rate, str):
            self.keep_rate_ = float(
                np.clip(self._ridge.predict(Z).max(), 0.05, 0.99)
            )
        else:
            self.keep_rate_ = self.keep_rate
        self.scores_ = self.predict_proba(X, Y)
        self.transduction_ = (self.scores_ > 0.5).astype(int)
        return self

    def predict_proba(self, X: MatrixLike, Y: MatrixLike = None) -> Array:
        """Return the probability of each label of new rows."""
        check_is_fitted(self)
        X = np.zeros((np.shape(Y)[0], 1)) if X is None else X
        g = self._ridge.predict(self._scaled(self._new_rows(X)))
        g = np.clip(g.reshape(len(g), -1), 1e-6, 1 - 1e-6)
        r = self.keep_rate_
        if Y is None:
            return np.minimum(g / r, 1)
        hidden = np.minimum((1 - r) / r * g / (1 - g), 1)
        return np.maximum(hidden, as_observed_csr(Y).toarray())

    def decision_function(self, X: MatrixLike) -> Array:
        """Return the probabilities minus one half."""
        return self.predict_proba(X) - 0.5

    def _scaled(self, X: Matrix) -> Matrix:
        return normalize(
            X if sparse.issparse(X) else self._scaler.transform(X)
        )


def _ridge(Z: Matrix, Y: Matrix) -> Ridge:
    return Ridge().fit(Z, Y.toarray())
