"""Choose ridge's penalty, and an RBF kernel's width, by leave-one-out."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mlnotes._duplicates import usual_copies
from mlnotes._typing import Array, Matrix
from mlnotes.regression.kernels import median_width, rbf, squared_distances
from mlnotes.regression.known_entries import KnownEntriesPath, patterns
from mlnotes.regression.leave_one_out import (
    CholeskyPath,
    RidgePath,
    leave_one_out,
)

# The most rows on which a width is chosen: each try costs their cube.
SEARCH_ROWS = 2500
# With unknown entries each label costs that again, so only so many count.
SEARCH_LABELS = 20

# A function of the labels and the scores. Lower is better; later entries
# settle ties.
Loss = Callable[[Array, Array], tuple[float, ...]]


class Candidate(NamedTuple):
    """A kernel, with the ridge penalty that suits it best."""

    loss: tuple[float, ...]
    width: float | None  # None is the linear kernel
    penalty: float
    path: RidgePath | CholeskyPath | KnownEntriesPath
    groups: Array  # of equal rows, which are left out together


def search_labels(Y: Array) -> Array:
    """The columns on which to choose a kernel: all, or the commonest."""
    known = ~np.isnan(Y)
    if known.all() or len(list(patterns(known))) <= SEARCH_LABELS:
        return np.arange(Y.shape[1])
    commonest = np.argsort(-np.nansum(Y, axis=0), kind="stable")
    return np.sort(commonest[:SEARCH_LABELS])


def search_rows(Y: Array, features: int | None = None) -> int:
    """The most rows of Y on which to choose.

    With unknown entries each pattern of them costs the cube of its known rows,
    or less if there are few ``features`` and no kernel. The sample shrinks
    until all cost about as much as two searches without.
    """
    if not np.isnan(Y).any():
        return SEARCH_ROWS
    shares = np.array([rows.mean() for rows, _ in patterns(~np.isnan(Y))])
    size = min(len(Y), SEARCH_ROWS) if features is None else len(Y)
    while True:
        rows = size * shares
        cost = rows * np.minimum(rows, features or np.inf) ** 2
        if cost.sum() <= 2 * SEARCH_ROWS**3:
            return size
        size = int(0.9 * size)


def linear_path(X: Matrix, Y: Array) -> RidgePath | KnownEntriesPath:
    """Ridge regression at every penalty, on the known entries of Y."""
    if np.isnan(Y).any():
        return KnownEntriesPath(Y, X=X)
    return RidgePath.of_features(X, Y)


def kernel_path(K: Array, Y: Array) -> RidgePath | KnownEntriesPath:
    """The same for a kernel."""
    if np.isnan(Y).any():
        return KnownEntriesPath(Y, K=K)
    return RidgePath.of_kernel(K, Y)


def squared_error(Y: Array, scores: Array) -> float:
    """The mean over the known entries; 0 if there are none."""
    errors = ((Y - scores) ** 2)[~np.isnan(Y)]
    return float(errors.mean()) if errors.size else 0.0


def by_squared_error(Y: Array, scores: Array) -> tuple[float, ...]:
    """`squared_error` as a `Loss`."""
    return (squared_error(Y, scores),)


def best_penalty(
    path: RidgePath | KnownEntriesPath,
    groups: Array,
    loss: Loss,
    penalties: Array | None = None,
) -> Candidate:
    """By default, try half-decades around a row's mean squared length."""
    if penalties is None:
        penalties = path.unit * usual_copies(groups) * np.logspace(-3, 3, 13)
    losses = [
        loss(path.Y, leave_one_out(fitted, path.Y, leverage, groups))
        for fitted, leverage in path.fits(list(penalties))
    ]
    value, penalty = min(zip(losses, map(float, penalties), strict=True))
    return Candidate(value, None, penalty, path, groups)


def best_rbf(X: Matrix, Y: Array, groups: Array, loss: Loss) -> Candidate:
    """Narrow the median width, or else widen it, while the loss falls."""
    squared = squared_distances(X)

    def attempt(width: float) -> Candidate:
        path = kernel_path(rbf(squared, width), Y)
        return best_penalty(path, groups, loss)._replace(width=width)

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
