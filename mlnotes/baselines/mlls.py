"""MLLS: least squares with a subspace that all labels share.

Ji, Tang, Yu and Ye, "Extracting shared subspace for multi-label
classification", KDD 2008.
"""

from typing import Any

import numpy as np

from mlnotes._checks import check_count, check_weight
from mlnotes._typing import Array
from mlnotes.baselines._least_squares import (
    LeastSquaresClassifier,
    tuned_penalty,
)
from mlnotes.optim.result import Result, finish
from mlnotes.regression.eigenbasis import Eigenbasis, principal_axes


def mlls_objective(
    X: Array, Y: Array, W: Array, T: Array, alpha: float, beta: float
) -> float:
    """``|XW - Y|^2 / n + alpha |W - T'TW|^2 + beta |W|^2``.

    The orthonormal rows of T span the shared subspace, so the second
    term charges for the part of W that lies outside it.
    """
    loss = np.sum((X @ W - Y) ** 2) / len(X)
    outside = W - T.T @ (T @ W)
    return float(loss + alpha * np.sum(outside**2) + beta * np.sum(W**2))


def solve_mlls(
    X: Array,
    Y: Array,
    alpha: float,
    beta: float,
    rank: int,
    *,
    axes: Eigenbasis | None = None,
) -> Result:
    """Minimise `mlls_objective` globally, in closed form.

    With ``M = X'X / n + (alpha + beta) I`` and ``C = X'Y / n``, the
    subspace is spanned by the leading solutions of ``S2 v = mu S1 v``,
    where ``S1 = I - alpha M^-1`` and ``S2 = M^-1 C C' M^-1``. Along the
    principal axes of X both M and S1 are diagonal, and S2 has rank c at
    most, so a thin SVD replaces that eigenproblem of size d.

    Parameters
    ----------
    X, Y : ndarray of shapes (n, d) and (n, c)
        Used as given: centre them to have an intercept.
    alpha, beta : float
        The weights.
    rank : int
        The dimension of the subspace, cut to c and to the rank of X.
    axes : Eigenbasis, optional
        ``principal_axes(X)``, if it is at hand.

    Returns
    -------
    Result
        ``solution`` is ``(W, T)``, of shapes (d, c) and (rank, d).
    """
    check_weight(alpha, "alpha")
    check_weight(beta, "beta")
    check_count(rank, "rank")
    squares, V = principal_axes(X) if axes is None else axes
    inside = (squares / len(X) + beta)[:, None]
    M = inside + alpha
    S1 = inside / M
    ridge = V.T @ (X.T @ Y) / len(X) / M  # M^-1 C

    leading = np.linalg.svd(ridge / np.sqrt(S1), full_matrices=False).U
    T = np.linalg.qr(leading[:, :rank] / np.sqrt(S1)).Q.T
    # W = (M - alpha T'T)^-1 C, by the Woodbury identity.
    shared = np.linalg.solve(T @ (S1 * T.T), T @ ridge)
    W, T = V @ (ridge + alpha * (T.T @ shared) / M), T @ V.T
    objective = mlls_objective(X, Y, W, T, alpha, beta)
    return finish("MLLS", (W, T), [objective], 1, True)


class MLLS(LeastSquaresClassifier):
    """Ridge regression that charges less inside a learnt subspace.

    It minimises ``|XW + b - Y|^2 / n + alpha |W - T'TW|^2 + beta |W|^2``
    over W, b and a T with orthonormal rows. The intercept b is added to
    the original model; with it, 0/1 and -1/+1 labels give the same ranking.
    One threshold serves all labels. The closed form needs the same rows for
    every label, so unknown entries (NaN) are refused.

    Parameters
    ----------
    alpha, beta : float or "auto"
        With ``alpha=0`` this is ridge with the penalty ``n * beta``.
        ``"auto"`` is the penalty of ``Ridge()`` over n.
    rank : int or "auto"
        The dimension of the subspace. ``"auto"`` is the largest multiple
        of 5 below c, or 1 if there is none.

    Attributes
    ----------
    coef_ : ndarray of shape (c, d)
        W transposed.
    intercept_ : ndarray of shape (c,)
        The intercept b.
    components_ : ndarray of shape (rank, d)
        The matrix T.
    objective_ : float
        The minimum.

    Examples
    --------
    >>> X, Y = [[0], [1], [2], [3]], [[1, 0], [1, 0], [0, 1], [0, 1]]
    >>> MLLS().fit(X, Y).predict([[0.5]])
    array([[1, 0]])
    """

    def __init__(
        self, *, alpha: Any = "auto", beta: Any = "auto", rank: Any = "auto"
    ) -> None:
        self.alpha = alpha
        self.beta = beta
        self.rank = rank

    def _weights(self, X: Array, Y: Array, axes: Eigenbasis) -> Array:
        Y = Y - Y.mean(axis=0)
        n, c = Y.shape
        alpha, beta, rank = self.alpha, self.beta, self.rank
        if "auto" in (alpha, beta):
            tuned = tuned_penalty(X, Y, axes) / n
            alpha = tuned if alpha == "auto" else alpha
            beta = tuned if beta == "auto" else beta
        if rank == "auto":
            rank = max(1, 5 * ((c - 1) // 5))
        result = solve_mlls(X, Y, alpha, beta, rank, axes=axes)
        W, self.components_ = result.solution
        self.objective_ = result.objective
        return W
