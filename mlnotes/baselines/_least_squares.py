"""The base of the least-squares methods, which take X as it is given."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Self

import numpy as np
from sklearn.base import clone

from mlnotes import metrics
from mlnotes._base import MultiLabelClassifier
from mlnotes._blocks import sample_rows
from mlnotes._checks import require_memory
from mlnotes._duplicates import groups_of_equal_rows
from mlnotes._typing import Array, MatrixLike
from mlnotes.baselines._self_tuning import by_average_precision
from mlnotes.regression.centring import centre
from mlnotes.regression.eigenbasis import Eigenbasis, principal_axes
from mlnotes.regression.known_entries import KnownEntriesPath, known_mean
from mlnotes.regression.leave_one_out import RidgePath
from mlnotes.regression.tuning import (
    best_penalty,
    by_squared_error,
    search_rows,
    squared_error,
)


def _ranking_loss(Y: Array, scores: Array) -> tuple[float, ...]:
    """Squared error settles ties, and decides if no row has a ranking."""
    ranked = np.any((Y == 1).any(axis=1) & (Y == 0).any(axis=1))
    # Scores that are equal but for rounding must tie on every machine.
    loss = metrics.ranking_loss(Y, scores.round(7)) if ranked else 0.0
    return loss, squared_error(Y, scores)


def _average_precision(Y: Array, scores: Array) -> tuple[float, ...]:
    return by_average_precision(Y, scores.round(7))


CRITERIA = {
    "squared_error": by_squared_error,
    "ranking_loss": _ranking_loss,
    "average_precision": _average_precision,
}


def candidate_penalties(axes: Eigenbasis) -> Array:
    """Thirds of a decade around the mean eigenvalue of X'X.

    If a few long columns make that mean, they go on down to suit the others.
    """
    squares = axes.values
    if squares.size == 0:
        return np.ones(1)
    median = np.quantile(squares, 0.5, method="lower")
    below = np.log10(median / squares.mean())
    steps = np.arange(min(-12, np.floor(3 * below) - 6), 10)
    return squares.mean() * 10 ** (steps / 3)


def tuned_penalty(
    X: Array, Y: Array, axes: Eigenbasis, criterion: str = "squared_error"
) -> float:
    """Ridge's best penalty by leave-one-out, for a centred X."""
    penalties = candidate_penalties(axes)
    if len(penalties) == 1:
        return float(penalties[0])
    groups = groups_of_equal_rows(X)
    path: RidgePath | KnownEntriesPath
    if np.isnan(Y).any():
        most = search_rows(Y, X.shape[1])
        rows = sample_rows(len(Y), most, np.random.default_rng(0))
        path, groups = KnownEntriesPath(Y[rows], X=X[rows]), groups[rows]
    else:
        path = RidgePath.of_axes(X, axes, Y)
    return best_penalty(path, groups, CRITERIA[criterion], penalties).penalty


def _centred_intercept(X: Array, Y: Array, W: Array) -> Array:
    """The best b for a centred X. Only unknown entries make it depend on W."""
    return known_mean(Y - X @ W) if np.isnan(Y).any() else Y.mean(axis=0)


class LeastSquaresClassifier(MultiLabelClassifier):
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
        """Return the scores minus their threshold, of shape (n, c)."""
        scores = self._new_rows(X) @ self.coef_.T + self.intercept_
        return scores - self._threshold()

    def _threshold(self) -> float:
        return 0.5

    def _weights(self, X: Array, Y: Array, axes: Eigenbasis) -> Array:
        """Return W, of shape (d, c), for centred X and 0/1 labels Y."""
        raise NotImplementedError

    def _decompose(
        self, X: MatrixLike, y: MatrixLike
    ) -> tuple[Array, Array, Array, Eigenbasis]:
        X, Y = self._training_data(X, y)
        n, d = X.shape
        require_memory(
            8 * (3 * n * d + 4 * min(n, d) ** 2),
            f"{type(self).__name__} on {n:,} rows and {d:,} features",
            "Use fewer features, for example with TruncatedSVD.",
        )
        X, mean = centre(X)
        return X, Y, mean, principal_axes(X)

    def _fit(self, X: Array, Y: Array, mean: Array, axes: Eigenbasis) -> Self:
        W = self._weights(X, Y, axes)
        self.coef_ = W.T
        self.intercept_ = _centred_intercept(X, Y, W) - mean @ W
        return self
