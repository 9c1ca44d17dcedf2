"""PU matrix completion: a low-rank matrix from some of its 1s.

Hsieh, Natarajan and Dhillon, "PU learning for matrix completion", ICML 2015.
Only its abstract could be consulted. The two losses are derived in the book.
"""

from typing import Any, Self

import numpy as np
from scipy import sparse

from mlnotes import metrics
from mlnotes._checks import check_choice, check_share
from mlnotes._typing import Array, Matrix, MatrixLike, Seed
from mlnotes.baselines._completers import WeakLabelClassifier
from mlnotes.baselines._self_tuning import ROUGH, SelfTuningClassifier
from mlnotes.optim import Result
from mlnotes.regression.keep_rate import hidden_posterior
from mlnotes.regression.low_rank import (
    largest_penalty,
    low_rank_objective,
    solve_low_rank,
)


def targets_and_weights(
    Y: Array, keep_rate: float, loss: str
) -> tuple[Array, Array]:
    """Write a loss as ``sum(weights * (M - targets)^2) / 2``."""
    check_choice(loss, "loss", ["biased", "shifted"])
    check_share(keep_rate, "keep_rate")
    J, Y = ~np.isnan(Y), np.nan_to_num(Y)
    if loss == "shifted":
        return Y / keep_rate, 1.0 * J
    a = 1 - keep_rate / 2
    return Y, 2 * J * np.where(Y == 1, a, 1 - a)


def pu_objective(
    X: Matrix,
    Y: Array,
    Z: Array,
    b: Array,
    penalty: float,
    keep_rate: float,
    loss: str = "biased",
) -> float:
    """The loss of ``M = XZ + b``, plus ``penalty |Z|_*``."""
    targets, weights = targets_and_weights(Y, keep_rate, loss)
    return low_rank_objective(X, targets, weights, Z, b, penalty)


def solve_pu_completion(
    X: Matrix,
    Y: Array,
    penalty: float,
    keep_rate: float,
    loss: str = "biased",
    **options: Any,
) -> Result:
    """Minimise `pu_objective` by accelerated proximal gradient.

    ``solution`` is ``(Z, b)``. The options are those of `solve_low_rank`.
    """
    targets, weights = targets_and_weights(Y, keep_rate, loss)
    name = "PU matrix completion"
    return solve_low_rank(X, targets, weights, penalty, name=name, **options)


class PUMatrixCompletion(SelfTuningClassifier, WeakLabelClassifier):
    """Fit ``M = XZ + b`` of low rank, when a 0 only means "not observed".

    With r the keep rate and ``a = 1 - r/2``, it minimises ``penalty |Z|_*``
    plus one of ::

        biased    a sum over 1s (M - 1)^2 + (1 - a) sum over 0s M^2
        shifted   |M - Y / r|^2 / 2

    Under either, a score above one half means that the label is more likely
    true than not. The intercept b is added, and the shifted loss's constraint
    that M lie between 0 and 1 is dropped. Unknown entries (NaN) are left out,
    unless Y has no 0: they are then the entries that are not observed.

    Parameters
    ----------
    penalty : float or "auto"
        The weight of the nuclear norm. ``"auto"`` takes the one with
        the best average precision on held-out training rows.
    keep_rate : float
        r, the share of the true labels that is observed. It is not estimated.
    loss : {"biased", "shifted"}
        As above.
    inductive : bool
        If False, the features are ignored: X is the identity, so each row is
        completed from its other labels, and a new row gets only b. ``"auto"``
        then holds out a fifth of the observed labels in place of rows.
    scale : bool
        Whether to scale the features as `MLLRCCV` does, and then to rows of
        mean squared length 1. ``coef_`` and the weights refer to the result.
    tol, max_iter
        The relative duality gap to stop at, and the iterations after which
        it warns instead.
    random_state : int, Generator or None
        Seeds the held-out rows.
    zeros : {"auto", "absent", "unobserved"}
        Which 0s are a known "no", and stay 0; see `LabelCompleter`.

    Attributes
    ----------
    coef_, intercept_ : ndarray of shapes (c, d) and (c,)
        The scores are ``X @ coef_.T + intercept_``, for the scaled X.
    penalty_, objective_ : float
        The regularisation weight used, and the objective that was reached.
    scores_, transduction_ : ndarray of shape (n, c)
        M, and the observed labels with those that are more likely hidden than
        absent.
    dual_gap_ : float
        A bound on how far ``objective_`` is above the optimum, relatively.

    Examples
    --------
    >>> X = np.linspace(0, 1, 40)[:, None]
    >>> Y = np.hstack([X < 0.5, X > 0.5])
    >>> PUMatrixCompletion().fit(X, Y).predict([[0.1]])
    array([[1, 0]])
    """

    _unknown_entries = "left out"

    def __init__(
        self,
        *,
        penalty: Any = "auto",
        keep_rate: float = 0.5,
        loss: str = "biased",
        inductive: bool = True,
        scale: bool = True,
        tol: float = 1e-6,
        max_iter: int = 20_000,
        random_state: Seed = 0,
        zeros: str = "auto",
    ) -> None:
        self.penalty = penalty
        self.keep_rate = keep_rate
        self.loss = loss
        self.inductive = inductive
        self.scale = scale
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state
        self.zeros = zeros

    def fit(self, X: MatrixLike, y: MatrixLike) -> Self:
        """Fit to features X of shape (n, d) and labels y of shape (n, c)."""
        return super().fit(X, y)._finish(X, y)

    def decision_function(self, X: MatrixLike) -> Array:
        """Return the scores minus one half, of shape (n, c)."""
        if self.inductive:
            return super().decision_function(X)
        n = self._new_rows(X).shape[0]
        return np.tile(self.intercept_ - self.threshold_, (n, 1))

    def _scores_of_new_rows(self, X: MatrixLike) -> Array:
        return self.decision_function(X) + self.threshold_

    def _scaled(self, X: Matrix) -> Matrix:
        if self.inductive:
            return super()._scaled(X)
        return sparse.eye_array(X.shape[0], format="csr")

    def _search(self, X: Matrix, Y: Array, groups: Array) -> float:
        if self.inductive:
            return super()._search(X, Y, groups)
        largest = self._largest_penalty(X, Y) or 1.0
        # Not the seed's own stream, which may be the one that masked Y.
        (rng,) = np.random.default_rng(self.random_state).spawn(1)
        draws = rng.random(Y.shape)[groups]
        rest = np.where((Y == 1) & (draws < 0.2), 0, Y)
        if np.nansum(Y - rest) == 0:
            return largest / 2

        def precision(penalty: float) -> float:
            Z, b = self._solve(X, rest, penalty, ROUGH, None).solution
            return metrics.hidden_average_precision(Y, Z + b, rest)

        return max(largest * 0.7 ** np.arange(1, 9), key=precision)

    def _largest_penalty(self, X: Matrix, Y: Array) -> float:
        problem = targets_and_weights(Y, self.keep_rate, self.loss)
        return largest_penalty(X, *problem)

    def _solve(
        self, X: Matrix, Y: Array, penalty: float, tol: float, start: Any
    ) -> Result:
        return solve_pu_completion(
            *(X, Y, penalty, self.keep_rate, self.loss),
            start=None if start is None else start[0],
            tol=tol,
            max_iter=self.max_iter,
        )

    def _set_attributes(self, result: Result, scores: Array, Y: Array) -> None:
        # The probability g of being observed at which each score is best.
        r, M = self.keep_rate, scores.clip(0, 1)
        g = (
            r * M
            if self.loss == "shifted"
            else r * M / (r * M + (2 - r) * (1 - M))
        )
        hidden = np.where(np.isnan(Y), g / r, hidden_posterior(g, r))
        self._complete(Y, scores, hidden > 0.5)
        self.dual_gap_ = result.gap
