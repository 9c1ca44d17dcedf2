"""LSML as its authors run it: a few proximal steps away from ridge.

The recipe was read in their code, github.com/jiunhwang/Date_and_Code at
e883979. `LSML` minimises the same terms to the end.
"""

from typing import Any

import numpy as np
from sklearn.linear_model import Ridge
from sklearn.utils.extmath import randomized_svd, row_norms

from mlnotes._checks import check_weight, require_memory
from mlnotes._typing import Array, Matrix, Seed
from mlnotes.baselines._self_tuning import SelfTuningClassifier
from mlnotes.optim import Result
from mlnotes.optim.prox import soft_threshold
from mlnotes.regression.one_vs_all import with_ones
from mlnotes.regression.threshold import known_entries_threshold


def steps_from_ridge(
    X: Matrix,
    Y: Array,
    W: Array,
    weights: tuple[float, float, float, float],
    *,
    tol: float,
    max_iter: int,
) -> Result:
    """Step in S and in W by turns, with momentum, from this W and S = 0.

    ``weights`` is ``(lasso, fidelity, sparsity, smoothness)``. ``solution`` is
    ``(W, S)``, and ``history`` holds the two squared errors' weighted sum.
    """
    lasso, fidelity, sparsity, smoothness = weights
    xy, yy = X.T @ Y, Y.T @ Y
    sizes = _norm(X) ** 2, _norm(xy), (1 + fidelity) * _norm(yy)
    step = 1 / (np.sqrt(2) * np.linalg.norm(sizes))
    S = np.zeros_like(yy)
    last_W, last_S, t, momentum = W, S, 1.0, 0.0
    history: list[float] = []
    while len(history) < max_iter:
        A = S + momentum * (S - last_S)
        slope = yy @ A - xy.T @ W + fidelity * (yy @ A - yy)
        last_S, S = S, np.maximum(A - step * (slope + sparsity), 0)

        A = W + momentum * (W - last_W)
        laplacian = 2 * np.diag(S.sum(axis=1)) - S - S.T
        slope = X.T @ (X @ A) - xy @ S + smoothness * A @ laplacian
        last_W, W = W, soft_threshold(A - step * slope, step * lasso)

        t, last_t = (1 + np.sqrt(1 + 4 * t**2)) / 2, t
        momentum = (last_t - 1) / t
        misfit, change = X @ W - Y @ S, Y @ S - Y
        history.append(np.sum(misfit**2) + fidelity * np.sum(change**2))
        if history[1:] and abs(history[-1] - history[-2]) <= tol * history[-2]:
            break
    return Result((W, S), np.array(history), len(history), converged=True)


def _norm(A: Matrix) -> float:
    """The largest singular value."""
    return randomized_svd(A, 1, random_state=0)[1][0]


class LSMLFromRidge(SelfTuningClassifier):
    """`LSML` by its authors' recipe, with the weights that they recommend.

    It starts from ridge regression and S = 0, and takes at most 30 short
    steps. The step in S leaves the last term of the objective out. W hardly
    moves, so this is ridge regression in all but name, and no minimum of the
    objective. A column of 1s is added to X. Unknown entries are refused.

    Parameters
    ----------
    penalty : float or "auto"
        That of the ridge regression. ``"auto"`` takes the one with
        the best average precision on held-out training rows.
    lasso : float
        Makes W sparse, as the ``penalty`` of `LSML` does.
    fidelity, sparsity, smoothness, scale, random_state
        As for `LSML`.
    tol, max_iter
        It stops at this relative change of the squared errors, or after so
        many steps.

    Attributes
    ----------
    coef_, intercept_, penalty_, correlation_, threshold_
        As for `LSML`.

    Examples
    --------
    >>> X = np.linspace(0, 1, 40)[:, None]
    >>> Y = np.hstack([X < 0.5, X > 0.5])
    >>> LSMLFromRidge().fit(X, Y).predict([[0.1]])
    array([[1, 0]])
    """

    def __init__(
        self,
        *,
        penalty: Any = "auto",
        lasso: float = 1e-5,
        fidelity: float = 100.0,
        sparsity: float = 1e-3,
        smoothness: float = 1e-5,
        scale: bool = True,
        tol: float = 0.01,
        max_iter: int = 30,
        random_state: Seed = 0,
    ) -> None:
        self.penalty = penalty
        self.lasso = lasso
        self.fidelity = fidelity
        self.sparsity = sparsity
        self.smoothness = smoothness
        self.scale = scale
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state

    def _check_parameters(self, Y: Array) -> None:
        for name in "lasso", "fidelity", "sparsity", "smoothness":
            check_weight(getattr(self, name), name)
        size = 24 * min(len(Y), self.n_features_in_) ** 2
        require_memory(size, "The ridge regression of LSMLFromRidge")

    def _largest_penalty(self, X: Matrix, Y: Array) -> float:
        return float(64 * row_norms(X, squared=True).mean())

    def _solve(
        self, X: Matrix, Y: Array, penalty: float, tol: float, start: Any
    ) -> Result:
        X = with_ones(X)
        ridge = Ridge(penalty, fit_intercept=False, solver="cholesky")
        W = ridge.fit(X, Y).coef_.reshape(Y.shape[1], -1).T
        weights = self.lasso, self.fidelity, self.sparsity, self.smoothness
        return steps_from_ridge(
            X, Y, W, weights, tol=self.tol, max_iter=self.max_iter
        )

    def _linear_model(self, solution: Any) -> tuple[Array, Array]:
        return solution[0][:-1], solution[0][-1]

    def _set_attributes(self, result: Result, scores: Array, Y: Array) -> None:
        self.correlation_ = result.solution[1]
        self.threshold_ = known_entries_threshold(scores, Y)
