"""The base similarity between rows: chosen from features, or given."""

import numpy as np
from scipy.optimize import brentq

from mlnotes._checks import check_symmetric
from mlnotes._typing import Array, Matrix
from mlnotes.regression.kernels import median_width, rbf, squared_distances

# Picked on the yeast data; it has no deeper justification.
DEFAULT_PULL = 0.25


def rbf_similarity(X: Matrix, width: float) -> Array:
    """``exp(-distance^2 / (2 width^2))`` between the rows of X."""
    return rbf(squared_distances(X), width)


def median_pull(squared: Array, width: float, alpha: float) -> float:
    """The median over rows of ``2 alpha`` times the degree.

    That scaled degree is the most that a row's neighbours can save in the
    objective by giving it a label, which costs 1. Pairs at distance zero are
    left out.
    """
    degree = np.sum(rbf(squared, width), axis=1, where=squared > 0)
    return float(2 * alpha * np.median(degree))


def width_for_pull(
    squared: Array, alpha: float, pull: float = DEFAULT_PULL
) -> float:
    """Find the width at which the median pull equals ``pull``.

    ``squared`` holds squared distances, a row for each row that is
    sampled. If no width reaches it, as with ``alpha = 0``, the
    answer is the median width.
    """
    apart = squared[squared > 0]
    if apart.size == 0:
        return median_width(squared)

    def excess(log_width: float) -> float:
        return median_pull(squared, np.exp(log_width), alpha) - pull

    # The scaled degree grows with the width.
    narrow = np.log(apart.min()) / 2 - 4
    wide = np.log(apart.max()) / 2 + 4
    if excess(wide) <= 0:
        return median_width(squared)
    return float(np.exp(brentq(excess, narrow, wide, xtol=1e-8)))


def check_similarity(K: Matrix, *, training: bool = True) -> None:
    """Require weights on which WELL's problem is convex."""
    if training:
        check_symmetric(K, "A precomputed similarity")
    if K.min() < 0:
        i, j = divmod(int(K.argmin()), K.shape[1])
        raise ValueError(
            f"Negative values in data: entry ({i}, {j}) of the precomputed "
            f"similarity is {K[i, j]:g}, and a negative weight can make the "
            "problem non-convex. Clip it at 0."
        )
