"""Reduced-rank ridge: ridge's weights, projected on a few mixtures of labels.

With ridge's weights ``W0`` and ``A = X'X + penalty I``, the objective is a
constant plus ``|A^(1/2) (W - W0)|^2``. By Eckart and Young, its minimum over
rank k is ``W0 Q Q'``, where Q holds the first k right singular vectors of
``A^(1/2) W0``. ML-LRC's weights have this form too, with S for ``Q Q'``.
"""

from typing import Any

import numpy as np

from mlnotes._checks import (
    check_choice,
    check_count,
    check_share,
    check_weight,
)
from mlnotes._duplicates import group_folds, groups_of_equal_rows
from mlnotes._typing import Array, Seed
from mlnotes.baselines._least_squares import (
    CRITERIA,
    LeastSquaresClassifier,
    candidate_penalties,
)
from mlnotes.regression.centring import centre
from mlnotes.regression.eigenbasis import Eigenbasis, principal_axes
from mlnotes.regression.tuning import Loss

_FOLDS = 5


def ridge_and_mixtures(
    squares: Array, xy: Array, penalty: float
) -> tuple[Array, Array]:
    """Return W0 and all the columns of Q, the strongest first.

    ``xy`` is X'Y and W0 the weights, both along the principal axes of X, where
    X'X is the diagonal ``squares``.
    """
    root = np.sqrt(squares + penalty)[:, None]
    if not xy.any():
        return xy, np.empty((xy.shape[1], 0))
    strengths, Q = principal_axes(xy / root)
    return xy / root**2, Q[:, np.argsort(-strengths)]


class _Fold:
    """The fits to the training rows, as the held-out rows see them."""

    def __init__(self, X: Array, Y: Array, train: Array, test: Array) -> None:
        X_train, x_mean = centre(X[train])
        self.mean = Y[train].mean(axis=0)
        self.squares, V = principal_axes(X_train)
        self.xy = V.T @ (X_train.T @ (Y[train] - self.mean))
        self.X, self.Y = (X[test] - x_mean) @ V, Y[test]

    def squared_errors(self, penalty: float) -> Array:
        """The error at each rank from 1 to c.

        The columns of Q are orthonormal, so each changes the error by a term
        of its own, and one cumulative sum gives every rank.
        """
        W0, Q = ridge_and_mixtures(self.squares, self.xy, penalty)
        fitted, Y = self.X @ (W0 @ Q), self.Y - self.mean
        changes = np.zeros(Y.shape[1])
        changes[: Q.shape[1]] = np.sum(fitted * (fitted - 2 * Y @ Q), axis=0)
        return np.sum(Y**2) + changes.cumsum()

    def scores(self, penalty: float, rank: int) -> Array:
        W0, Q = ridge_and_mixtures(self.squares, self.xy, penalty)
        return self.mean + self.X @ (W0 @ Q[:, :rank]) @ Q[:, :rank].T


def _cross_validate(
    folds: list[_Fold], penalties: Array, ranks: Array, loss: Loss
) -> tuple[float, int]:
    """The best penalty and rank. Ties go to the lowest of each."""
    errors = np.array(
        [sum(fold.squared_errors(p) for fold in folds) for p in penalties]
    )
    rank = int(ranks[errors[:, ranks - 1].min(axis=0).argmin()])
    Y = np.vstack([fold.Y for fold in folds])

    def held_out_loss(penalty: float) -> tuple[float, ...]:
        return loss(Y, np.vstack([f.scores(penalty, rank) for f in folds]))

    return float(min(penalties, key=held_out_loss)), rank


class ReducedRankRidge(LeastSquaresClassifier):
    """Minimise ``|XW + b - Y|^2 + penalty |W|^2`` over W of a given rank.

    This is the simplest way for labels to share what they learn, and so the
    control for `MLLRC`. The closed form needs every label on every row, so NaN
    is refused; `LEML` fits a low rank to the known entries.

    Parameters
    ----------
    rank : int or "auto"
        The largest rank that W may have.
    penalty : float or "auto"
        What is ``"auto"`` is chosen on five folds. A lower rank needs less
        shrinkage, so each rank is judged at its own best penalty, by squared
        error.
    criterion : {"ranking_loss", "squared_error", "average_precision"}
        What the penalty is best for, at the chosen rank.
    keep_rate : float
        As for `Ridge`: `predict`'s threshold is ``keep_rate / 2``.
    random_state : int, Generator or None
        The seed of the folds.

    Attributes
    ----------
    coef_ : ndarray of shape (c, d)
        W transposed.
    intercept_ : ndarray of shape (c,)
        The intercept b.
    rank_ : int
        The rank of W.
    penalty_ : float
        The regularisation weight used.

    Examples
    --------
    >>> from mlnotes.datasets import make_low_rank_labels
    >>> data, _ = make_low_rank_labels(600, rank=3, random_state=0)
    >>> ReducedRankRidge().fit(data.X, data.Y).rank_
    3
    """

    def __init__(
        self,
        *,
        rank: Any = "auto",
        penalty: Any = "auto",
        criterion: str = "ranking_loss",
        keep_rate: float = 1.0,
        random_state: Seed = 0,
    ) -> None:
        self.rank = rank
        self.penalty = penalty
        self.criterion = criterion
        self.keep_rate = keep_rate
        self.random_state = random_state

    def _threshold(self) -> float:
        return self.keep_rate / 2

    def _weights(self, X: Array, Y: Array, axes: Eigenbasis) -> Array:
        check_choice(self.criterion, "criterion", CRITERIA)
        check_share(self.keep_rate, "keep_rate")
        self.penalty_, rank = self._choose(X, Y, axes)
        squares, V = axes
        xy = V.T @ (X.T @ (Y - Y.mean(axis=0)))
        W0, Q = ridge_and_mixtures(squares, xy, self.penalty_)
        Q = Q[:, :rank]
        self.rank_ = Q.shape[1]
        return V @ (W0 @ Q) @ Q.T

    def _choose(
        self, X: Array, Y: Array, axes: Eigenbasis
    ) -> tuple[float, int]:
        c = Y.shape[1]
        if self.penalty == "auto":
            penalties = candidate_penalties(axes)
        else:
            check_weight(self.penalty, "penalty")
            penalties = np.array([self.penalty], dtype=float)
        if self.rank == "auto":
            ranks = np.arange(1, c + 1)
        else:
            check_count(self.rank, "rank")
            ranks = np.array([min(self.rank, c)])
        groups = groups_of_equal_rows(X)
        k = min(_FOLDS, len(np.unique(groups)))
        if k == 1 or len(penalties) == len(ranks) == 1:
            return float(penalties[0]), int(ranks[0])
        rng = np.random.default_rng(self.random_state)
        folds = [_Fold(X, Y, *rows) for rows in group_folds(groups, k, rng)]
        loss = CRITERIA[self.criterion]
        return _cross_validate(folds, penalties, ranks, loss)
