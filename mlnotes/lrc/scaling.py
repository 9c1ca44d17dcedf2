"""Scale raw features, by what they hold rather than how they are stored."""

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import MaxAbsScaler, StandardScaler

from mlnotes._typing import Matrix


class Scaler:
    """Standardise features, unless they are mostly zeros.

    Those stay sparse: counts and 0/1 features get tf-idf weights and rows
    of unit length, and other values are divided by their column's largest.
    """

    def __init__(self, X: Matrix) -> None:
        values = X.data if sparse.issparse(X) else X[X != 0]
        if np.count_nonzero(values) > 0.25 * X.shape[0] * X.shape[1]:
            self.kind, self._step = "standard", StandardScaler()
        elif np.all((values >= 0) & (values == np.round(values))):
            self.kind, self._step = "tf-idf", TfidfTransformer()
        else:
            self.kind, self._step = "max-abs", MaxAbsScaler()
        self._step.fit(self._stored(X))

    def __call__(self, X: Matrix) -> Matrix:
        scaled = self._step.transform(self._stored(X))
        return scaled if self.kind == "standard" else sparse.csr_array(scaled)

    def _stored(self, X: Matrix) -> Matrix:
        if self.kind == "standard":
            return X.toarray() if sparse.issparse(X) else X
        X = sparse.csr_array(X, copy=True)
        X.eliminate_zeros()
        return X
