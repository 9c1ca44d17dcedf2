"""Robust PCA, ``min |Z|_* + weight |E|_1`` with ``A = Z + E``."""

import numpy as np

from mlnotes._checks import check_count, check_weight
from mlnotes._typing import Array
from mlnotes.optim.prox import nuclear_norm, soft_threshold, svt
from mlnotes.optim.result import Result, finish


def robust_pca_objective(A: Array, Z: Array, weight: float) -> float:
    """The objective at Z, with the E that makes it feasible."""
    return nuclear_norm(Z) + weight * float(np.abs(A - Z).sum())


def solve_robust_pca(
    A: Array,
    weight: float,
    *,
    rho: float = 0.1,
    growth: float = 1.05,
    max_rho: float = 1e7,
    max_sweeps: int = 1,
    tol: float = 1e-7,
    max_iter: int = 1000,
) -> Result:
    """Split A into low rank and sparse by an augmented Lagrangian.

    Parameters
    ----------
    A : ndarray of shape (m, n)
        The matrix to split.
    weight : float
        The price of E. ``1 / sqrt(max(m, n))`` is the usual one.
    rho, growth, max_rho : float
        The first penalty, its factor for each update of the
        multiplier, and its cap. ``growth=1`` gives ADMM.
    max_sweeps : int
        The limit on sweeps over Z and E between two updates of the
        multiplier: 1 is the inexact method, many the exact one.
    tol : float
        Stop when ``A - Z - E`` and the last change in E are both at
        most ``tol |A|``. With fast growth that can be too soon.
    max_iter : int
        The limit on updates of the multiplier. Reaching it warns.

    Returns
    -------
    Result
        ``solution`` is ``(Z, E)`` and ``dual`` the multiplier.
        ``history`` has an entry for each sweep, that is each SVD.
    """
    check_weight(weight, "weight")
    check_weight(rho, "rho", positive=True)
    check_weight(growth, "growth", positive=True)
    check_count(max_sweeps, "max_sweeps")
    check_count(max_iter, "max_iter")
    small = tol * np.linalg.norm(A)
    E, Lambda = np.zeros((2, *A.shape))
    history, n_iter, done = [], 0, False
    while not done and n_iter < max_iter:
        for _ in range(max_sweeps):
            last_E = E
            Z = svt(A - E + Lambda / rho, 1 / rho)
            E = soft_threshold(A - Z + Lambda / rho, weight / rho)
            history.append(robust_pca_objective(A, Z, weight))
            settled = np.linalg.norm(E - last_E) <= small
            if settled:
                break
        Lambda = Lambda + rho * (A - Z - E)
        rho = min(rho * growth, max_rho)
        n_iter += 1
        done = bool(settled and np.linalg.norm(A - Z - E) <= small)
    return finish("Robust PCA", (Z, E), history, n_iter, done, dual=Lambda)
