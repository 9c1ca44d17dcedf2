"""The fitted scalers inside release 0.1.0's models. They only transform."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from mlnotes._typing import Array, Matrix
from mlnotes.features.scaling import _canonical, _dense


class TunedScaler:
    """That of `MLLRCCV`, which holds one of scikit-learn's."""

    kind: str
    _step: Any

    def transform(self, X: Matrix) -> Matrix:
        if self.kind == "standard":
            return self._step.transform(_dense(X))
        return sparse.csr_array(self._step.transform(_canonical(X)))


class CompleterScaler:
    """That of `LabelCompleter`."""

    words: bool
    _standard: Any
    _counts: bool
    _weights: Array

    def transform(self, X: Matrix) -> Matrix:
        if not self.words:
            return self._standard.transform(_dense(X)).clip(-5, 5)
        X = _canonical(X)
        if self._counts:
            X.data = np.sign(X.data) * np.log1p(abs(X.data))
        X.data *= self._weights[X.indices]
        return sparse.csr_array(normalize(X, copy=False))
