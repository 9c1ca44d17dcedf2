"""What the linear baselines share: centring and one decomposition."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse
from sklearn.base import clone

from mlnotes._base import MultiLabelClassifier
from mlnotes._checks import require_memory
from mlnotes._typing import Array, MatrixLike


class Axes(NamedTuple):
    """``X'X = V diag(squares) V'``, without the zero eigenvalues."""

    squares: Array
    V: Array


def principal_axes(X: Array) -> Axes:
    """Decompose ``X'X``, through ``XX'`` if that is smaller."""
    wide = X.shape[1] > X.shape[0]
    squares, V = np.linalg.eigh(X @ X.T if wide else X.T @ X)
    kept = squares > 1e-14 * squares[-1]
    squares, V = squares[kept], V[:, kept]
    return Axes(squares, X.T @ V / np.sqrt(squares) if wide else V)


class LinearClassifier(MultiLabelClassifier):
    """Predicts a label where ``X W + b`` exceeds one half.

    A subclass writes ``_weights``, which sees centred features. The
    intercept b is not penalised.
    """

    def fit(self, X: MatrixLike, y: MatrixLike) -> Self:
        """Fit to features X of shape (n, d) and labels y of shape (n, c)."""
        return self._fit(*self._decompose(X, y))

    def fit_path(
        self,
        X: MatrixLike,
        y: MatrixLike,
        settings: Iterable[Mapping[str, Any]],
    ) -> Iterator[Self]:
        """Yield a fitted copy for each setting, decomposing X only once.

        ``settings`` holds dictionaries of parameters, as
        ``sklearn.model_selection.ParameterGrid`` does.
        """
        data = clone(self)._decompose(X, y)
        for setting in settings:
            model = clone(self).set_params(**setting)
            model._training_data(X, y)
            yield model._fit(*data)

    def decision_function(self, X: MatrixLike) -> Array:
        """Return the scores minus one half, of shape (n, c)."""
        return self._new_rows(X) @ self.coef_.T + self.intercept_ - 0.5

    def _weights(self, X: Array, Y: Array, axes: Axes) -> Array:
        """Return W, of shape (d, c), for centred X and 0/1 labels Y."""
        raise NotImplementedError

    def _decompose(
        self, X: MatrixLike, y: MatrixLike
    ) -> tuple[Array, Array, Array, Axes]:
        X, Y = self._training_data(X, y)
        n, d = X.shape
        require_memory(
            8 * (3 * n * d + 4 * min(n, d) ** 2),
            f"{type(self).__name__} on {n:,} rows and {d:,} features",
            "Use fewer features, for example with TruncatedSVD.",
        )
        X = X.toarray() if sparse.issparse(X) else X
        # A constant feature must become exactly zero, not rounding noise.
        mean = np.where(np.ptp(X, axis=0) > 0, X.mean(axis=0), X[0])
        X = X - mean
        return X, Y, mean, principal_axes(X)

    def _fit(self, X: Array, Y: Array, mean: Array, axes: Axes) -> Self:
        W = self._weights(X, Y, axes)
        self.coef_ = W.T
        self.intercept_ = Y.mean(axis=0) - mean @ W
        return self
