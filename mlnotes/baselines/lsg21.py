"""LSG21: least squares in which similar labels use the same features.

Cai, Nie, Cai and Huang, "New graph structured sparsity model for
multi-label image annotations", ICCV 2013. They solve this convex problem
by reweighted least squares, which factorises c matrices of size d in every
sweep. Here ADMM finds the same minimum with one decomposition in all.
"""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.metrics.pairwise import cosine_similarity

from mlnotes._checks import (
    check_count,
    check_symmetric,
    check_weight,
    require_memory,
)
from mlnotes._typing import Array
from mlnotes.baselines._least_squares import LeastSquaresClassifier
from mlnotes.optim.prox import shrink_columns
from mlnotes.optim.result import Result, finish
from mlnotes.regression.eigenbasis import Eigenbasis, principal_axes


def label_similarity(Y: Array, cutoff: float = 0.1) -> Array:
    """The cosines between 0/1 label columns, zeroed below ``cutoff``."""
    A = cosine_similarity(Y.T)
    A[cutoff > A] = 0
    np.fill_diagonal(A, 1)
    return A


def lsg21_objective(
    X: Array, Y: Array, W: Array, A: Array, gamma: float
) -> float:
    """``|XW - Y|^2 + gamma sum_ij A_ij sum_f sqrt(W_fi^2 + W_fj^2)``."""
    i, j = np.nonzero(A)
    squares = W.T**2
    penalty = A[i, j] @ np.sqrt(squares[i] + squares[j]).sum(axis=1)
    return float(np.sum((X @ W - Y) ** 2) + gamma * penalty)


def solve_lsg21(
    X: Array,
    Y: Array,
    A: Array,
    gamma: float,
    *,
    tol: float = 1e-3,
    max_iter: int = 5000,
    axes: Eigenbasis | None = None,
) -> Result:
    """Minimise `lsg21_objective` by ADMM.

    Each edge of the label graph A gets its own copy Z of the weights of
    its two labels. The step in W is then ridge regression and the step
    in Z is column shrinkage.

    Parameters
    ----------
    X, Y : ndarray of shapes (n, d) and (n, c)
        Used as given: centre them to have an intercept.
    A : ndarray of shape (c, c)
        Symmetric and non-negative, with a positive diagonal.
    gamma : float
        The weight of the penalty.
    tol : float
        Stop when both residuals of ADMM, relative, are below this.
    max_iter : int
        The limit on iterations. Reaching it warns.
    axes : Eigenbasis, optional
        ``principal_axes(X)``, if it is at hand.

    Returns
    -------
    Result
        ``solution`` is W, of shape (d, c). ``history`` holds the
        objective at every tenth iteration and at the last.
    """
    check_weight(gamma, "gamma", positive=True)
    check_weight(tol, "tol")
    check_count(max_iter, "max_iter")
    squares, V = principal_axes(X) if axes is None else axes
    ends, collect = _edges(A, X.shape[1])
    degree = collect.sum(axis=1)[:, None]

    # Here W has a row for each label, and Z and U one for each end of
    # each edge. U is the multiplier of Z = W[ends], over rho.
    C = 2 * Y.T @ X
    Z, U = np.zeros((2, len(ends), X.shape[1]))
    rho = gamma * np.linalg.norm(X) / (np.linalg.norm(Y) or 1) or 1.0
    history = []
    for n_iter in range(1, max_iter + 1):
        # (2 X'X + rho degree I) w = target, for every label at once.
        target = C + rho * (collect @ (Z - U))
        fitted = 2 * squares / (2 * squares + rho * degree)
        W = (target - (target @ V * fitted) @ V.T) / (rho * degree)

        previous, copies = Z, W[ends]
        U += 1.6 * copies - 0.6 * Z  # over-relaxation
        Z = shrink_columns(U.reshape(2, -1), gamma / rho).reshape(U.shape)
        U -= Z

        if n_iter % 10 == 0 or n_iter == max_iter:
            history.append(lsg21_objective(X, Y, W.T, A, gamma))
            primal = _relative(copies - Z, Z, 1e-3 * U)
            dual = _relative(collect @ (Z - previous), collect @ U)
            done = max(primal, dual) <= tol
            if done:
                break
            # Balance the residuals, then leave rho alone to converge.
            if n_iter <= 500 and not dual / 3 <= primal <= 3 * dual:
                factor = np.clip(np.sqrt(primal / (dual or tol)), 0.1, 10)
                rho, U = rho * factor, U / factor
    return finish("LSG21", W.T, history, n_iter, done)


def _edges(A: Array, d: int) -> tuple[Array, sparse.csr_array]:
    """The labels at all first, then all second, ends of the edges.

    Also the matrix that sums over the ends at each label, by weight.
    """
    check_symmetric(A, "A")
    if A.min() < 0 or A.diagonal().min() <= 0:
        raise ValueError("A must be non-negative with a positive diagonal.")
    i, j = np.nonzero(np.triu(A))
    require_memory(
        8 * 14 * len(i) * d,
        f"LSG21 with {len(i):,} pairs of labels and {d:,} features",
        "Raise cutoff.",
    )
    ends = np.concatenate([i, j])
    weights = np.tile(np.where(i == j, 1, 2) * A[i, j], 2)
    return ends, sparse.csr_array((weights, (ends, np.arange(len(ends)))))


def _relative(residual: Array, *sizes: Array) -> float:
    size = max(np.linalg.norm(each) for each in sizes)
    return float(np.linalg.norm(residual) / (size or 1))


class LSG21(LeastSquaresClassifier):
    """Sparse least squares, guided by a fixed graph of similar labels.

    It minimises ``|XW + b - Y|^2 + gamma sum_ij A_ij sum_f sqrt(W_fi^2 +
    W_fj^2)``, where A holds the cosines between the columns of Y. Those
    need whole columns, so unknown entries (NaN) are refused.

    Parameters
    ----------
    gamma : float or "auto"
        The regularisation weight. ``"auto"`` makes it about
        the size of a chance correlation between a feature and a label.
    cutoff : float
        Cosines below it count as zero. Time grows with the pairs kept.
    tol : float
        Stop when both residuals of ADMM, relative, are below this.
    max_iter : int
        The limit on iterations. Reaching it warns.

    Attributes
    ----------
    coef_ : ndarray of shape (c, d)
        W transposed.
    intercept_ : ndarray of shape (c,)
        The intercept b.
    gamma_ : float
        The weight used.
    objective_, n_iter_ : float, int
        The objective reached, and the iterations taken.

    Examples
    --------
    >>> X, Y = [[0], [1], [2], [3]], [[1, 0], [1, 0], [0, 1], [0, 1]]
    >>> LSG21().fit(X, Y).predict([[0.5]])
    array([[1, 0]])
    """

    def __init__(
        self,
        *,
        gamma: Any = "auto",
        cutoff: float = 0.1,
        tol: float = 1e-3,
        max_iter: int = 5000,
    ) -> None:
        self.gamma = gamma
        self.cutoff = cutoff
        self.tol = tol
        self.max_iter = max_iter

    def _weights(self, X: Array, Y: Array, axes: Eigenbasis) -> Array:
        check_weight(self.cutoff, "cutoff")
        c = Y.shape[1]
        require_memory(24 * c * c, f"LSG21 with {c:,} labels")
        A = label_similarity(Y, self.cutoff)
        Y = Y - Y.mean(axis=0)
        self.gamma_ = self.gamma
        if self.gamma == "auto":
            noise = np.sqrt(len(X)) * X.std() * Y.std()
            self.gamma_ = float(2 * noise / A.sum(axis=1).mean()) or 1.0
        result = solve_lsg21(
            X,
            Y,
            A,
            self.gamma_,
            tol=self.tol,
            max_iter=self.max_iter,
            axes=axes,
        )
        self.objective_, self.n_iter_ = result.objective, result.n_iter
        return result.solution
