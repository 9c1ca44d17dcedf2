"""LSML: ML-LRC's model with sparse, non-negative label correlations.

Huang et al., "Improving multi-label classification with missing labels by
learning label-specific features", Information Sciences, 2019. The objective
is that of its authors' code, which `LSMLFromRidge` follows step by step. Their
last term is ``tr(WLW')``, with L from the row sums of S. It equals ours if S
is symmetric, and can otherwise be negative.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.utils.extmath import row_norms

from mlnotes._checks import check_weight
from mlnotes._typing import Array, Matrix, Seed
from mlnotes.baselines._self_tuning import SelfTuningClassifier
from mlnotes.optim import Result
from mlnotes.optim.proximal_gradient import proximal_gradient
from mlnotes.regression.threshold import known_entries_threshold

Weights = tuple[float, float, float, float]


def lsml_objective(
    X: Matrix, Y: Array, W: Array, b: Array, S: Array, weights: Weights
) -> float:
    """The objective of `LSML`, for S without negative entries.

    ``weights`` is ``(penalty, fidelity, sparsity, smoothness)``.
    """
    penalty, fidelity, sparsity, smoothness = weights
    return float(
        np.sum((X @ W + b - Y @ S) ** 2) / 2
        + fidelity * np.sum((Y @ S - Y) ** 2) / 2
        + penalty * abs(W).sum()
        + sparsity * S.sum()
        + smoothness * np.sum(S * _distances(W)) / 2
    )


def smooth_part(
    X: Matrix, Y: Array, stacked: Array, fidelity: float, smoothness: float
) -> tuple[float, Callable[[], Array]]:
    """All but the two l1 norms, at the best b, with W stacked on top of S."""
    W, S = np.split(stacked, [X.shape[1]])
    supplemented, distances = Y @ S, _distances(W)
    misfit, change = X @ W - supplemented, supplemented - Y
    misfit -= misfit.mean(axis=0)
    value = np.vdot(misfit, misfit) + fidelity * np.vdot(change, change)
    value += smoothness * np.vdot(S, distances)

    def gradient() -> Array:
        links = S + S.T
        laplacian = np.diag(links.sum(axis=1)) - links
        for_W = X.T @ misfit + smoothness * W @ laplacian
        for_S = Y.T @ (fidelity * change - misfit) + smoothness * distances / 2
        return np.vstack([for_W, for_S])

    return float(value / 2), gradient


def solve_lsml(
    X: Matrix,
    Y: Array,
    weights: Weights,
    *,
    start: tuple[Array, Array] | None = None,
    tol: float = 1e-6,
    max_iter: int = 20_000,
) -> Result:
    """Minimise `lsml_objective` by accelerated proximal gradient.

    It steps in W and S together, from ``start`` or from W = 0 and S = I.
    ``solution`` is ``(W, b, S)``. The problem is convex if smoothness is 0.
    """
    names = "penalty", "fidelity", "sparsity", "smoothness"
    for name, weight in zip(names, weights, strict=True):
        check_weight(weight, name)
    penalty, fidelity, sparsity, smoothness = weights
    d, c = X.shape[1], Y.shape[1]
    l1 = np.repeat([penalty, sparsity], [d, c])[:, None]

    def prox(A: Array, step: Array) -> tuple[Array, float]:
        A = np.sign(A) * np.maximum(abs(A) - step * l1, 0)
        A[d:] = np.maximum(A[d:], 0)
        return A, float(np.sum(l1 * abs(A)))

    # Each row's step suits its own curvature, so rare labels keep up.
    curvature = np.append(
        row_norms(X.T, squared=True) + smoothness,
        (1 + fidelity) * Y.sum(axis=0),
    )
    result = proximal_gradient(
        lambda stacked: smooth_part(X, Y, stacked, fidelity, smoothness),
        prox,
        np.vstack(start or (np.zeros((d, c)), np.diag(1.0 * Y.any(axis=0)))),
        1 / np.where(curvature > 0, curvature, 1)[:, None],
        tol=tol,
        max_iter=max_iter,
        name="LSML",
    )
    W, S = np.split(result.solution, [d])
    return replace(result, solution=(W, np.mean(Y @ S - X @ W, axis=0), S))


def _distances(W: Array) -> Array:
    """The squared distances between the labels' weight vectors."""
    products = W.T @ W
    lengths = products.diagonal()
    return lengths[:, None] + lengths - 2 * products


class LSML(SelfTuningClassifier):
    """Learn sparse label correlations S, and a few features for each label.

    Over W, b and ``S >= 0`` it minimises ::

        |XW + b - YS|^2 / 2 + fidelity |YS - Y|^2 / 2
            + penalty |W|_1 + sparsity |S|_1
            + smoothness sum_jk S_jk |w_j - w_k|^2 / 2

    The last term draws the weights of correlated labels together, and makes
    the problem non-convex. The intercept b is added. YS needs whole rows, so
    unknown entries (NaN) are refused. This solves the problem to a stationary
    point; for what its authors' code does instead, see `LSMLFromRidge`.

    Parameters
    ----------
    penalty : float or "auto"
        Makes W sparse. ``"auto"`` takes the one with
        the best average precision on held-out training rows.
    fidelity : float
        Holds YS near Y. A large value gives S = I, which is the lasso.
    sparsity : float
        Makes S sparse.
    smoothness : float
        The weight of the last term.
    scale : bool
        Whether to scale the features as `MLLRCCV` does, and then to rows of
        mean squared length 1. ``coef_`` and the weights refer to the result.
    tol, max_iter
        The tolerance of the proximal gradient method, and the iterations
        after which it warns instead.
    random_state : int, Generator or None
        Seeds the held-out rows.

    Attributes
    ----------
    coef_, intercept_ : ndarray of shapes (c, d) and (c,)
        The scores are ``X @ coef_.T + intercept_``, for the scaled X.
    penalty_, objective_ : float
        The regularisation weight used, and the objective that was reached.
    correlation_ : ndarray of shape (c, c)
        The matrix S.
    threshold_ : float
        The score above which a label is predicted, found as in `MLLRC`.

    Examples
    --------
    >>> X = np.linspace(0, 1, 40)[:, None]
    >>> Y = np.hstack([X < 0.5, X > 0.5])
    >>> LSML().fit(X, Y).predict([[0.1]])
    array([[1, 0]])
    """

    def __init__(
        self,
        *,
        penalty: Any = "auto",
        fidelity: float = 3.0,
        sparsity: float = 0.1,
        smoothness: float = 0.1,
        scale: bool = True,
        tol: float = 1e-6,
        max_iter: int = 20_000,
        random_state: Seed = 0,
    ) -> None:
        self.penalty = penalty
        self.fidelity = fidelity
        self.sparsity = sparsity
        self.smoothness = smoothness
        self.scale = scale
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state

    def _largest_penalty(self, X: Matrix, Y: Array) -> float:
        return float(abs(X.T @ (Y - Y.mean(axis=0))).max())

    def _solve(
        self, X: Matrix, Y: Array, penalty: float, tol: float, start: Any
    ) -> Result:
        return solve_lsml(
            *(X, Y, (penalty, self.fidelity, self.sparsity, self.smoothness)),
            start=start and (start[0], start[2]),
            tol=tol,
            max_iter=self.max_iter,
        )

    def _set_attributes(self, result: Result, scores: Array, Y: Array) -> None:
        self.correlation_ = result.solution[2]
        self.threshold_ = known_entries_threshold(scores, Y)
