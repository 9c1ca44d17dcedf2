"""An active-set method for a convex quadratic on a box."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import LinAlgError, cho_factor, cho_solve

from mlnotes._typing import Array
from mlnotes.optim.quadratic import (
    check_problem,
    line_search,
    not_convex,
    quadratic,
)
from mlnotes.optim.result import Result, finish


def solve_box_qp(
    Q: ArrayLike,
    p: ArrayLike,
    lower: ArrayLike = 0.0,
    upper: ArrayLike = 1.0,
    *,
    tol: float = 1e-9,
    max_iter: int = 10_000,
) -> Result:
    """Minimise ``z'Qz / 2 + p'z`` with ``lower <= z <= upper``.

    Variables rest on a bound until the gradient pulls them inside.
    Each iteration solves one linear system for the free ones.

    Parameters
    ----------
    Q : ndarray of shape (n, n)
        Positive semi-definite.
    p : ndarray of shape (n,)
        The linear term.
    lower, upper : float or ndarray of shape (n,)
        The box. Bounds may be infinite.
    tol : float
        Stop when no variable can move down a slope steeper than
        ``tol`` times the size of the terms in its gradient.
    max_iter : int
        The limit on iterations. Reaching it warns.

    Returns
    -------
    Result
        ``solution`` is z. ``dual`` is the gradient there, which
        holds the multipliers of the bounds.

    Examples
    --------
    >>> solve_box_qp(np.eye(3), [-2.0, -0.5, 1.0]).solution.round(6)
    array([1. , 0.5, 0. ])
    """
    Q, p, lower, upper = check_problem(Q, p, lower, upper)
    Q = np.diag(Q) if Q.ndim == 1 else Q
    z = np.clip(0.0, lower, upper)
    history = [quadratic(Q, p, z)]
    while True:
        gradient = Q @ z + p
        small = _negligible_slope(Q, p, z, tol)
        can_rise = (gradient < -small) & (z < upper)
        can_fall = (gradient > small) & (z > lower)
        violating = can_rise | can_fall
        done = not violating.any()
        if done or len(history) > max_iter:
            break

        # Release variables from their bounds only once those that
        # are free already have nothing left to gain.
        free = (lower < z) & (z < upper)
        if not (violating & free).any():
            free |= violating
        d = newton_direction(Q, gradient, free, z, lower, upper)
        z = step_inside_box(Q, p, z, d, lower, upper)
        history.append(quadratic(Q, p, z))
    n_iter = len(history) - 1
    return finish("The box QP", z, history, n_iter, done, dual=gradient)


def newton_direction(
    Q: Array,
    gradient: Array,
    free: Array,
    z: Array,
    lower: Array,
    upper: Array,
) -> Array:
    """Point to the minimum over the free variables.

    A variable that would leave the box at once is fixed again.
    """
    while True:
        d = np.zeros(len(z))
        d[free] = _solve(Q[np.ix_(free, free)], -gradient[free])
        leaving = (d < 0) & (z <= lower) | (d > 0) & (z >= upper)
        if not leaving.any():
            return d
        free = free & ~leaving


def step_inside_box(
    Q: Array, p: Array, z: Array, d: Array, lower: Array, upper: Array
) -> Array:
    """Follow d to its minimum, or to the first bound in the way."""
    if not d.any():
        return z
    bound = np.where(d > 0, upper, lower)
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        room = np.where(d != 0, (bound - z) / d, np.inf)
    Qd = Q @ d
    t = line_search(z @ Qd + p @ d, d @ Qd, room.min())
    stopped = np.where(room <= t, bound, z + t * d)
    # Clipping the whole step can fix many variables at once.
    steps = np.clip([stopped, z + d], lower, upper)
    return min(steps, key=lambda point: quadratic(Q, p, point))


def _solve(A: Array, b: Array) -> Array:
    """Solve ``A d = b``; if A is singular, d is long where A is flat."""
    diagonal = A.diagonal().copy()
    largest = diagonal.max(initial=0.0) or 1.0
    for ridge in (1e-13 * diagonal, 1e-10 * largest):
        np.fill_diagonal(A, diagonal + ridge)
        try:
            return cho_solve(cho_factor(A, check_finite=False), b)
        except LinAlgError:
            continue
    raise not_convex()


def _negligible_slope(Q: Array, p: Array, z: Array, tol: float) -> Array:
    """The tolerance on each gradient, plus what rounding puts in it."""
    root = np.sqrt(np.abs(Q.diagonal()))  # |Q_ij| <= root_i root_j
    terms = root * (root @ np.abs(z))
    return tol * (np.abs(p) + np.abs(Q @ z)) + 1e-15 * terms
