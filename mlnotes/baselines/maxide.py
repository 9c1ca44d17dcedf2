"""MAXIDE: matrix completion with the features as side information.

Xu, Jin and Zhou, "Speedup matrix completion with side information:
application to multi-label learning", NIPS 2013.
"""

from typing import Any

import numpy as np

from mlnotes._typing import Array, Matrix, Seed
from mlnotes.baselines._self_tuning import SelfTuningClassifier
from mlnotes.optim import Result
from mlnotes.regression.low_rank import (
    largest_penalty,
    low_rank_objective,
    solve_low_rank,
)


def maxide_objective(
    X: Matrix, Y: Array, Z: Array, b: Array, penalty: float
) -> float:
    """``|J * (XZ + b - Y)|^2 / 2 + penalty |Z|_*``; J is 0 where Y is NaN."""
    return low_rank_objective(X, np.nan_to_num(Y), ~np.isnan(Y), Z, b, penalty)


def solve_maxide(
    X: Matrix, Y: Array, penalty: float, **options: Any
) -> Result:
    """Minimise `maxide_objective` by accelerated proximal gradient.

    ``solution`` is ``(Z, b)``. The options are those of `solve_low_rank`.
    """
    J, Y = 1.0 * ~np.isnan(Y), np.nan_to_num(Y)
    return solve_low_rank(X, Y, J, penalty, name="MAXIDE", **options)


class MAXIDE(SelfTuningClassifier):
    """A linear model of low rank, fitted to the known entries.

    It minimises ``|J * (XZ + b - Y)|^2 / 2 + penalty |Z|_*``, where J is 0 on
    the unknown entries (NaN). The intercept b is added to the original model,
    and is not penalised. A score above one half predicts the label.

    Parameters
    ----------
    penalty : float or "auto"
        The weight of the nuclear norm. ``"auto"`` takes the one with
        the best average precision on held-out training rows.
    scale : bool
        Whether to scale the features as `MLLRCCV` does, and then to rows of
        mean squared length 1. ``coef_`` and the weights refer to the result.
    tol, max_iter
        The relative duality gap to stop at, and the iterations after which
        it warns instead.
    random_state : int, Generator or None
        Seeds the held-out rows.

    Attributes
    ----------
    coef_, intercept_ : ndarray of shapes (c, d) and (c,)
        The scores are ``X @ coef_.T + intercept_``, for the scaled X.
    penalty_, objective_ : float
        The regularisation weight used, and the objective that was reached.
    rank_ : int
        The rank of Z.
    dual_gap_ : float
        A bound on how far ``objective_`` is above the optimum, relatively.

    Examples
    --------
    >>> X = np.linspace(0, 1, 40)[:, None]
    >>> Y = np.hstack([X < 0.5, X > 0.5])
    >>> MAXIDE().fit(X, Y).predict([[0.1]])
    array([[1, 0]])
    """

    accepts_unknown = True

    def __init__(
        self,
        *,
        penalty: Any = "auto",
        scale: bool = True,
        tol: float = 1e-6,
        max_iter: int = 20_000,
        random_state: Seed = 0,
    ) -> None:
        self.penalty = penalty
        self.scale = scale
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state

    def _largest_penalty(self, X: Matrix, Y: Array) -> float:
        return largest_penalty(X, np.nan_to_num(Y), ~np.isnan(Y))

    def _solve(
        self, X: Matrix, Y: Array, penalty: float, tol: float, start: Any
    ) -> Result:
        Z = None if start is None else start[0]
        return solve_maxide(
            X, Y, penalty, start=Z, tol=tol, max_iter=self.max_iter
        )

    def _set_attributes(self, result: Result, scores: Array, Y: Array) -> None:
        self.rank_ = int(np.linalg.matrix_rank(self.coef_, rtol=1e-6))
        self.dual_gap_ = result.gap
