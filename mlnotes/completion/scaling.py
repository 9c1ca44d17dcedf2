"""Put raw features on a scale on which distances between rows make sense."""

import numpy as np
from scipy import sparse
from sklearn.preprocessing import StandardScaler, normalize

from mlnotes._typing import Matrix


class Scaling:
    """Tell words from measurements, by the values and not by the container.

    A wide matrix that is mostly zeros is read as words. Its rows get unit
    length, after tf-idf weighting if it holds counts. Anything else is
    standardised, and cut off at five standard deviations.
    """

    def __init__(self, X: Matrix) -> None:
        n, d = X.shape
        filled = (X != 0).sum()
        self.words = bool(d >= 100 and 0 < filled < 0.25 * n * d)
        if not self.words:
            self._standard = StandardScaler().fit(_dense(X))
            return
        X = _canonical(X)
        used = np.bincount(X.indices, minlength=d)
        self._counts = bool(np.all((X.data > 0) & (X.data % 1 == 0)))
        if self._counts:
            self._weights = 1 + np.log((1 + n) / (1 + used))
        else:
            # Already weighted; only keep a column of large numbers from
            # drowning the rest.
            mean_square = X.power(2).sum(axis=0) / np.maximum(used, 1)
            self._weights = 1 / np.sqrt(np.maximum(mean_square, 1))

    def __call__(self, X: Matrix) -> Matrix:
        """Return the scaled rows: CSR for words, else a dense array."""
        if not self.words:
            return self._standard.transform(_dense(X)).clip(-5, 5)
        X = _canonical(X)
        if self._counts:
            X.data = np.sign(X.data) * np.log1p(abs(X.data))
        X.data *= self._weights[X.indices]
        return sparse.csr_array(normalize(X, copy=False))


def _dense(X: Matrix) -> Matrix:
    return X.toarray() if sparse.issparse(X) else X


def _canonical(X: Matrix) -> Matrix:
    X = sparse.csr_array(X, copy=True)
    X.sum_duplicates()
    X.eliminate_zeros()
    return X
