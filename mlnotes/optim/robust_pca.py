"""Robust PCA, ``min |Z|_* + weight |E|_1`` with ``A = Z + E``."""

import numpy as np
from numpy.linalg import norm
from numpy.typing import ArrayLike

from mlnotes._checks import check_count, check_weight
from mlnotes._typing import Array
from mlnotes.optim.prox import nuclear_norm, soft_threshold, svt
from mlnotes.optim.result import Result, finish


def robust_pca_objective(A: Array, Z: Array, weight: float) -> float:
    """The objective at Z, with the E that makes it feasible."""
    return nuclear_norm(Z) + weight * float(np.abs(A - Z).sum())


def lower_bound(A: Array, Lambda: Array, weight: float) -> float:
    """The dual function, at Lambda scaled down until it is finite."""
    excess = max(1.0, norm(Lambda, 2), np.abs(Lambda).max() / weight)
    return float(np.sum(Lambda * A) / excess)


def sweep(
    A: Array, E: Array, Lambda: Array, weight: float, rho: float
) -> tuple[Array, Array]:
    """Minimise the augmented Lagrangian over Z, then over E."""
    Z = svt(A - E + Lambda / rho, 1 / rho)
    E = soft_threshold(A - Z + Lambda / rho, weight / rho)
    return Z, E


def solve_robust_pca(
    A: ArrayLike,
    weight: float,
    *,
    rho: float | None = None,
    growth: float = 1.5,
    max_sweeps: int = 1,
    tol: float = 1e-6,
    max_iter: int = 5000,
) -> Result:
    """Split A into a low-rank Z and a sparse E.

    Parameters
    ----------
    A : ndarray of shape (m, n)
        The matrix to split.
    weight : float
        The regularisation weight of E. ``1 / sqrt(max(m, n))`` is usual.
    rho : float, optional
        The first penalty parameter. The default, ``1 / |A|_2``, makes
        the iterations independent of the unit in which A is measured.
    growth : float
        The factor by which rho grows whenever the primal residual is
        the larger one. ``growth=1`` gives ADMM.
    max_sweeps : int
        The limit on sweeps over Z and E between two updates of the
        multiplier: 1 is the inexact method, many the exact one.
    tol : float
        Stop when the primal residual ``|A - Z - E|`` is at most
        ``tol |A|`` and the dual residual ``rho |change in E|`` is at
        most ``tol sqrt(min(m, n))``.
    max_iter : int
        The limit on updates of the multiplier. Reaching it warns.

    Returns
    -------
    Result
        ``solution`` is ``(Z, E)``, ``dual`` the multiplier and ``gap``
        the relative duality gap. ``history`` has an entry for each sweep.

    Examples
    --------
    >>> A = np.ones((5, 5))
    >>> A[0, 2] += 7
    >>> Z, E = solve_robust_pca(A, 0.5).solution
    >>> np.abs(E[0]).round(3)
    array([0., 0., 7., 0., 0.])
    """
    check_weight(weight, "weight", positive=True)
    if rho is not None:
        check_weight(rho, "rho", positive=True)
    check_weight(growth, "growth")
    if growth < 1:
        raise ValueError(f"growth must be at least 1, got {growth!r}.")
    check_count(max_sweeps, "max_sweeps")
    check_weight(tol, "tol", positive=True)
    check_count(max_iter, "max_iter")
    A = np.asarray(A, dtype=float)
    if A.ndim != 2 or A.size == 0:
        raise ValueError(f"A must be a non-empty matrix, got shape {A.shape}.")
    if not np.isfinite(A).all():
        raise ValueError("A must not hold NaN or infinity.")
    rho = rho or 1 / (float(norm(A, 2)) or 1)
    # Residuals are relative to A and to the longest valid Lambda.
    size, dual_size = norm(A) or 1, np.sqrt(min(A.shape))
    E, Lambda = np.zeros((2, *A.shape))
    history, n_iter, done = [], 0, False
    while not done and n_iter < max_iter:
        for _ in range(max_sweeps):
            last_E = E
            Z, E = sweep(A, E, Lambda, weight, rho)
            history.append(robust_pca_objective(A, Z, weight))
            dual = rho * norm(E - last_E) / dual_size
            if dual <= tol:
                break
        Lambda = Lambda + rho * (A - Z - E)
        primal = norm(A - Z - E) / size
        if primal > dual:
            rho *= growth
        n_iter += 1
        done = bool(primal <= tol and dual <= tol)
    slack = history[-1] - lower_bound(A, Lambda, weight)
    gap = max(slack, 0.0) / (history[-1] or 1)
    return finish(
        "Robust PCA", (Z, E), history, n_iter, done, dual=Lambda, gap=gap
    )
