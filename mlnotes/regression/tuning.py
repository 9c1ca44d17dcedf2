"""Choose ridge's penalty, and an RBF kernel's width, by leave-one-out."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mlnotes._typing import Array, Matrix
from mlnotes.regression.kernels import median_width, rbf, squared_distances
from mlnotes.regression.leave_one_out import (
    CholeskyPath,
    RidgePath,
    left_out_scores,
)

# The most rows on which a width is chosen: each try costs their cube.
SEARCH_ROWS = 2500

# Judges scores against labels. Lower is better; later entries settle ties.
Loss = Callable[[Array, Array], tuple[float, ...]]


class Candidate(NamedTuple):
    """A kernel, with the ridge penalty that suits it best."""

    loss: tuple[float, ...]
    width: float | None  # None is the linear kernel
    penalty: float
    path: RidgePath | CholeskyPath


def best_penalty(
    path: RidgePath, loss: Loss, penalties: Array | None = None
) -> Candidate:
    """By default, try half-decades around a row's mean squared length."""
    if penalties is None:
        unit = path.squares.sum() / len(path.Y) or 1.0
        penalties = unit * np.logspace(-3, 3, 13)
    value, penalty = min(
        (loss(path.Y, left_out_scores(path, penalty)), float(penalty))
        for penalty in penalties
    )
    return Candidate(value, None, penalty, path)


def best_rbf(X: Matrix, Y: Array, loss: Loss) -> Candidate:
    """Walk from the median width, narrower or else wider, while it pays."""
    squared = squared_distances(X)

    def attempt(width: float) -> Candidate:
        path = RidgePath.of_kernel(rbf(squared, width), Y)
        return best_penalty(path, loss)._replace(width=width)

    start = median_width(squared)
    best = attempt(start)
    for factor, most in (2**-0.5, 10), (2**0.5, 2):
        for step in range(1, most + 1):
            candidate = attempt(start * factor**step)
            if candidate.loss >= best.loss:
                break
            best = candidate
        if best.width != start:
            break
    return best
