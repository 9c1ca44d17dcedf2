"""LEML: MAXIDE's model as a product of two thin factors.

Yu, Jain, Kar and Dhillon, "Large-scale multi-label learning with missing
labels", ICML 2014. This is its squared loss.
"""

from functools import partial
from typing import Any

import numpy as np
from sklearn.utils.extmath import randomized_svd

from mlnotes._checks import check_count, check_weight
from mlnotes._typing import Array, Matrix, Seed
from mlnotes.baselines._self_tuning import SelfTuningClassifier
from mlnotes.optim.conjugate_gradients import conjugate_gradients
from mlnotes.optim.result import Result, finish, has_settled
from mlnotes.regression.known_entries import patterns, weighted_mean
from mlnotes.regression.low_rank import largest_penalty


def leml_objective(
    X: Matrix, Y: Array, W: Array, H: Array, b: Array, penalty: float
) -> float:
    """``|J * (XWH' + b - Y)|^2 / 2 + penalty (|W|^2 + |H|^2) / 2``."""
    loss = np.nansum(((X @ W) @ H.T + b - Y) ** 2)
    return float(loss + penalty * (np.sum(W**2) + np.sum(H**2))) / 2


def update_labels(
    latent: Array, Y: Array, penalty: float
) -> tuple[Array, Array]:
    """The best H and b: a small ridge regression of each label on ``XW``."""
    k, c = latent.shape[1], Y.shape[1]
    H, b = np.zeros((c, k)), np.zeros(c)
    for rows, labels in patterns(~np.isnan(Y)):
        A, values = latent[rows], Y[np.ix_(rows, labels)]
        mean = A.mean(axis=0)
        A -= mean
        system = A.T @ A + penalty * np.eye(k)
        H[labels] = np.linalg.solve(system, A.T @ values).T
        b[labels] = values.mean(axis=0) - H[labels] @ mean
    return H, b


def update_features(
    X: Matrix, Y: Array, W: Array, H: Array, penalty: float, tol: float = 0.1
) -> Array:
    """Move W towards the best for this H, by conjugate gradients."""
    J = 1.0 * ~np.isnan(Y)
    shares = J / np.maximum(J.sum(axis=0), 1)

    def gradient(W: Array, targets: Array | float = 0.0) -> Array:
        R = (X @ W) @ H.T - targets
        R -= np.einsum("ij,ij->j", shares, R)  # the best intercept
        return X.T @ ((J * R) @ H) + penalty * W

    diagonal = np.outer((X * X).T @ J.mean(axis=1), np.sum(H**2, axis=0))
    step, _ = conjugate_gradients(
        gradient,  # without its targets it is the product with the Hessian
        -gradient(W, np.nan_to_num(Y)),
        precondition=partial(np.multiply, 1 / (diagonal + penalty)),
        tol=tol,
        max_iter=200,
        axis=None,
    )
    return W + step


def balance(W: Array, H: Array) -> tuple[Array, Array]:
    """The factors of ``WH'`` with the least ``|W|^2 + |H|^2``."""
    (left, A), (right, B) = np.linalg.qr(W), np.linalg.qr(H)
    U, sigma, Vt = np.linalg.svd(A @ B.T)
    return left @ (U * np.sqrt(sigma)), right @ (Vt.T * np.sqrt(sigma))


def solve_leml(
    X: Matrix,
    Y: Array,
    penalty: float,
    rank: int,
    *,
    tol: float = 1e-6,
    max_iter: int = 1000,
) -> Result:
    """Minimise `leml_objective` by alternating least squares.

    It stops when an iteration lowers the objective by less than ``tol``,
    relatively. ``solution`` is ``(W, H, b)``; the rank is cut to d and c.
    """
    check_weight(penalty, "penalty", positive=True)
    check_count(rank, "rank")
    J, seen = ~np.isnan(Y), np.nan_to_num(Y)
    rank = min(rank, X.shape[1], Y.shape[1])
    # Start from the combinations of labels that the features explain best.
    covariance = X.T @ (J * (seen - weighted_mean(seen, J)))
    H = randomized_svd(covariance, rank, random_state=0)[2].T
    W = np.zeros((X.shape[1], rank))
    history: list[float] = []
    done = False
    while not done and len(history) < max_iter:
        W, H = balance(update_features(X, Y, W, H, penalty), H)
        H, b = update_labels(X @ W, Y, penalty)
        history.append(leml_objective(X, Y, W, H, b, penalty))
        done = has_settled(history, tol)
    return finish("LEML", (W, H, b), history, len(history), done)


class LEML(SelfTuningClassifier):
    """A linear model ``WH'`` of a given rank, fitted to the known entries.

    It minimises ``|J * (XWH' + b - Y)|^2 / 2 + penalty (|W|^2 + |H|^2) / 2``,
    where J is 0 on the unknown entries (NaN). That is not convex, but its
    minimum is `MAXIDE`'s if ``rank`` is at least that of MAXIDE's answer. The
    intercept b is added. A score above one half predicts the label.

    Parameters
    ----------
    penalty : float or "auto"
        The weight of both factors. ``"auto"`` takes the one with
        the best average precision on held-out training rows.
    rank : int
        The columns of W and H, cut to the number of features and of labels.
    scale : bool
        Whether to scale the features as `MLLRCCV` does, and then to rows of
        mean squared length 1. ``coef_`` and the weights refer to the result.
    tol, max_iter
        The relative fall of the objective to stop at, and the iterations
        after which it warns instead.
    random_state : int, Generator or None
        Seeds the held-out rows.

    Attributes
    ----------
    coef_, intercept_ : ndarray of shapes (c, d) and (c,)
        The scores are ``X @ coef_.T + intercept_``, for the scaled X.
    penalty_, objective_ : float
        The regularisation weight used, and the objective that was reached.
    feature_factors_, label_factors_ : ndarray of shapes (d, k) and (c, k)
        W and H.

    Examples
    --------
    >>> X = np.linspace(0, 1, 40)[:, None]
    >>> Y = np.hstack([X < 0.5, X > 0.5])
    >>> LEML().fit(X, Y).predict([[0.1]])
    array([[1, 0]])
    """

    accepts_unknown = True

    def __init__(
        self,
        *,
        penalty: Any = "auto",
        rank: int = 128,
        scale: bool = True,
        tol: float = 1e-6,
        max_iter: int = 1000,
        random_state: Seed = 0,
    ) -> None:
        self.penalty = penalty
        self.rank = rank
        self.scale = scale
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state

    def _largest_penalty(self, X: Matrix, Y: Array) -> float:
        return largest_penalty(X, np.nan_to_num(Y), ~np.isnan(Y))

    def _solve(
        self, X: Matrix, Y: Array, penalty: float, tol: float, start: Any
    ) -> Result:
        # No warm start: a column that has shrunk to zero would stay there.
        return solve_leml(
            X, Y, penalty, self.rank, tol=tol, max_iter=self.max_iter
        )

    def _linear_model(self, solution: Any) -> tuple[Array, Array]:
        W, H, b = solution
        return W @ H.T, b

    def _set_attributes(self, result: Result, scores: Array, Y: Array) -> None:
        self.feature_factors_, self.label_factors_, _ = result.solution
