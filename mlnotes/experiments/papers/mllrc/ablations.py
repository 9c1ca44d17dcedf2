"""Ridge regression with a factor for each label: ML-LRC without its links.

ML-LRC's scores are ridge regression's times S. Neither model here lets one
label inform another, so what they gain is not due to label correlations.
"""

from collections.abc import Iterable, Iterator
from itertools import tee
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, clone

from mlnotes._typing import Array, Matrix
from mlnotes.baselines import Ridge
from mlnotes.experiments.papers.protocol import Parameters
from mlnotes.lrc import MLLRC


class _RescaledRidge(BaseEstimator):
    """A subclass gives the ridge penalty and the labels' factors."""

    coef_: Array
    intercept_: Array

    def fit(self, X: Matrix, Y: Array) -> Self:
        """Fit to features X and 0/1 labels Y."""
        return self._rescale(Ridge(penalty=self._penalty()).fit(X, Y), X, Y)

    def fit_path(
        self, X: Matrix, Y: Array, settings: Iterable[Parameters]
    ) -> Iterator[Self]:
        """Yield a fitted copy for each setting, decomposing X only once."""
        models, copies = tee(clone(self).set_params(**s) for s in settings)
        penalties = ({"penalty": model._penalty()} for model in copies)
        ridges = Ridge().fit_path(X, Y, penalties)
        for model, ridge in zip(models, ridges, strict=True):
            yield model._rescale(ridge, X, Y)

    def decision_function(self, X: Matrix) -> Array:
        """Return scores for ranking, of shape (n, c)."""
        return X @ self.coef_.T + self.intercept_

    def _rescale(self, ridge: Ridge, X: Matrix, Y: Array) -> Self:
        factors = self._factors(X, Y)
        self.coef_ = factors[:, None] * ridge.coef_
        self.intercept_ = factors * ridge.intercept_
        return self

    def _penalty(self) -> float:
        raise NotImplementedError

    def _factors(self, X: Matrix, Y: Array) -> Array:
        raise NotImplementedError


class DiagonalMLLRC(_RescaledRidge):
    """`MLLRC` with the entries off the diagonal of its S set to zero."""

    def __init__(
        self,
        lambda1: float = 1.0,
        lambda2: float = 1.0,
        lambda3: float = 5.0,
        tol: float = 1e-6,
    ) -> None:
        self.lambda1 = lambda1
        self.lambda2 = lambda2
        self.lambda3 = lambda3
        self.tol = tol

    def _penalty(self) -> float:
        return self.lambda1

    def _factors(self, X: Matrix, Y: Array) -> Array:
        return MLLRC(**self.get_params()).fit(X, Y).correlation_.diagonal()


class RootFrequencyRidge(_RescaledRidge):
    """Ridge with each label's score over the root of its frequency."""

    def __init__(self, penalty: float = 1.0) -> None:
        self.penalty = penalty

    def _penalty(self) -> float:
        return self.penalty

    def _factors(self, X: Matrix, Y: Array) -> Array:
        # A label with no training row scores 0, whatever its factor.
        return np.sqrt(len(Y) / np.maximum(Y.sum(axis=0), 1))
