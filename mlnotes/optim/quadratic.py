"""The data of a quadratic program on a box, and its objective."""

import numpy as np
from numpy.typing import ArrayLike

from mlnotes._checks import check_symmetric
from mlnotes._typing import Array


def multiply(Q: Array, z: Array) -> Array:
    """``Q @ z``, where a vector Q stands for a diagonal matrix."""
    return Q * z if Q.ndim == 1 else Q @ z


def quadratic(Q: Array, p: Array, z: Array) -> float:
    """The objective ``z'Qz / 2 + p'z``."""
    return float(z @ multiply(Q, z) / 2 + p @ z)


def check_problem(
    Q: ArrayLike, p: ArrayLike, lower: ArrayLike, upper: ArrayLike
) -> tuple[Array, Array, Array, Array]:
    """Return the four as float arrays, with a bound for each variable."""
    Q, p = np.asarray(Q, dtype=float), np.asarray(p, dtype=float)
    if p.ndim != 1 or p.size == 0 or Q.shape not in (p.shape, 2 * p.shape):
        raise ValueError(
            f"Q has shape {Q.shape} and p has shape {p.shape}; expected "
            "(n, n) and (n,)."
        )
    if not (np.isfinite(Q).all() and np.isfinite(p).all()):
        raise ValueError("Q and p must not hold NaN or infinity.")
    if Q.ndim == 2:
        check_symmetric(Q, "Q")
    if (Q if Q.ndim == 1 else Q.diagonal()).min() < -1e-12:
        raise not_convex()
    lower, upper = (
        np.broadcast_to(np.asarray(bound, dtype=float), p.shape)
        for bound in (lower, upper)
    )
    if not (lower <= upper).all():
        raise ValueError("The box is empty: lower must not exceed upper.")
    return Q, p, lower, upper


def not_convex() -> ValueError:
    """The error for a Q that is found to curve downwards."""
    return ValueError(
        "Q is not positive semi-definite, so the problem is not convex."
    )


def line_search(slope: float, curvature: float, longest: float) -> float:
    """Minimise ``slope t + curvature t^2 / 2`` on ``[0, longest]``.

    The slope is negative: the line starts downhill.
    """
    step = min(-slope / curvature, longest) if curvature > 0 else longest
    if np.isinf(step):
        raise ValueError("The problem is unbounded: it has no minimum.")
    return step
