"""The base of the methods that scale X and choose their own weight."""

from typing import Any, Self

import numpy as np
from scipy.special import expit
from sklearn.utils.extmath import row_norms
from sklearn.utils.validation import check_is_fitted

from mlnotes import metrics
from mlnotes._base import MultiLabelClassifier
from mlnotes._checks import check_count, check_weight, require_memory
from mlnotes._duplicates import group_folds, groups_of_equal_rows
from mlnotes._typing import Array, Matrix, MatrixLike, Seed
from mlnotes.features.scaling import typical_length
from mlnotes.features.scaling_cv import ScalerCV
from mlnotes.optim import Result
from mlnotes.regression.one_vs_all import Loss, solve_one_vs_all
from mlnotes.regression.tuning import squared_error

_MOST_CANDIDATES = 12
# The search ends after this many candidates that are no better than the best.
_PATIENCE = 2
# A solver's tolerance during the search, which only compares rankings.
ROUGH = 1e-3
# Small data is searched on three splits, since one would be mostly noise.
_ONE_SPLIT_FROM = 1000


def by_average_precision(Y: Array, scores: Array) -> tuple[float, ...]:
    """A loss: squared error settles ties, and decides if no row has labels."""
    labelled = np.any(Y == 1)
    precision = metrics.average_precision(Y, scores) if labelled else 0.0
    return -precision, squared_error(Y, scores)


class SelfTuningClassifier(MultiLabelClassifier):
    """A linear model with one main regularisation weight, ``penalty``.

    ``"auto"`` walks down from `_largest_penalty`, and takes the weight with
    the best average precision on a held-out quarter of the training rows. A
    subclass writes that, `_solve` and `_set_attributes`.
    """

    penalty: Any
    scale: bool
    tol: float
    max_iter: int
    random_state: Seed
    _factor = 2.0  # between one candidate and the next

    def fit(self, X: MatrixLike, y: MatrixLike) -> Self:
        """Fit to features X of shape (n, d) and labels y of shape (n, c)."""
        X, Y = self._prepare(X, y)
        groups = groups_of_equal_rows(X) if self.penalty == "auto" else None
        X = self._scaled(X)
        self.penalty_ = float(
            self.penalty if groups is None else self._search(X, Y, groups)
        )
        result = self._solve(X, Y, self.penalty_, self.tol, None)
        W, self.intercept_ = self._linear_model(result.solution)
        self.coef_, self.threshold_ = W.T, 0.5
        self.objective_, self.n_iter_ = result.objective, result.n_iter
        self._set_attributes(result, X @ W + self.intercept_, Y)
        return self

    def decision_function(self, X: MatrixLike) -> Array:
        """Return the scores minus ``threshold_``, of shape (n, c)."""
        check_is_fitted(self, "coef_")
        X = self._scaled(self._new_rows(X))
        return X @ self.coef_.T + (self.intercept_ - self.threshold_)

    def _prepare(self, X: MatrixLike, y: MatrixLike) -> tuple[Matrix, Array]:
        """Check everything and fit the scaler; return X unscaled, and Y."""
        check_weight(self.tol, "tol")
        check_count(self.max_iter, "max_iter")
        if not isinstance(self.penalty, str) or self.penalty != "auto":
            name = 'penalty, unless "auto",'
            check_weight(self.penalty, name, positive=True)
        X, Y = self._training_data(X, y)
        self._check_parameters(Y)
        (n, d), c = X.shape, Y.shape[1]
        what = f"{type(self).__name__} on {n:,} x {d:,} features, {c:,} labels"
        require_memory(8 * 12 * c * (n + d + c), what)
        self._scaler = ScalerCV().fit(X, Y) if self.scale else None
        self._length = 1.0
        if self.scale:
            self._length = typical_length(self._scaled(X))
        return X, Y

    def _scaled(self, X: Matrix) -> Matrix:
        if self._scaler is None:
            return X
        return self._scaler.transform(X) / self._length

    def _search(self, X: Matrix, Y: Array, groups: Array) -> float:
        n, largest = groups.max() + 1, self._largest_penalty(X, Y) or 1.0
        if n < 8:
            return largest / 10
        folds = group_folds(
            groups, 4, np.random.default_rng(self.random_state)
        )
        splits = folds[: 1 if n >= _ONE_SPLIT_FROM else 3]
        parts = [(X[train], Y[train], X[held]) for train, held in splits]
        truth = np.vstack([Y[held] for _, held in splits])
        starts = [None] * len(splits)
        tried: list[tuple[tuple[float, ...], float]] = []
        for k in range(1, _MOST_CANDIDATES + 1):
            penalty, scores = largest / self._factor**k, []
            for i, (seen, labels, new) in enumerate(parts):
                result = self._solve(seen, labels, penalty, ROUGH, starts[i])
                starts[i] = result.solution
                W, b = self._linear_model(result.solution)
                scores.append(new @ W + b)
            tried.append((self._criterion(truth, np.vstack(scores)), penalty))
            if len(tried) - 1 - tried.index(min(tried)) >= _PATIENCE:
                break
        return min(tried)[1]

    def _criterion(self, Y: Array, scores: Array) -> tuple[float, ...]:
        return by_average_precision(Y, scores)

    def _check_parameters(self, Y: Array) -> None:
        """Check the parameters that only this method has."""

    def _largest_penalty(self, X: Matrix, Y: Array) -> float:
        """A weight at which the features count for next to nothing."""
        raise NotImplementedError

    def _solve(
        self, X: Matrix, Y: Array, penalty: float, tol: float, start: Any
    ) -> Result:
        """``start`` is the solution for a larger weight, or None."""
        raise NotImplementedError

    def _linear_model(self, solution: Any) -> tuple[Array, Array]:
        """The weights, of shape (d, c), and the intercepts."""
        return solution[0], solution[1]

    def _set_attributes(self, result: Result, scores: Array, Y: Array) -> None:
        """Set the attributes that only this method has."""


class SmoothLossClassifier(SelfTuningClassifier):
    """A linear model for each label. A subclass writes the ``_loss``."""

    accepts_unknown = True
    _factor = 10**0.5  # a squared norm's weight acts more gently than a norm's

    def _loss(self, Y: Array) -> Loss:
        raise NotImplementedError

    def _largest_penalty(self, X: Matrix, Y: Array) -> float:
        return float(100 * row_norms(X, squared=True).mean())

    def _solve(
        self, X: Matrix, Y: Array, penalty: float, tol: float, start: Any
    ) -> Result:
        return solve_one_vs_all(
            *(X, self._loss(Y), Y.shape[1], penalty),
            start=start,
            tol=tol,
            max_iter=self.max_iter,
            name=type(self).__name__,
        )

    def _criterion(self, Y: Array, scores: Array) -> tuple[float, ...]:
        return super()._criterion(Y, expit(scores))
