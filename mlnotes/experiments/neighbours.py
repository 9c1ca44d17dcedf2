"""ML-kNN along a search: finding the neighbours is nearly all its cost."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from sklearn.utils import gen_batches

from mlnotes._kernels import squared_distances
from mlnotes._typing import Array, Matrix
from mlnotes.baselines import MLkNN


def mlknn_path(
    X: Matrix,
    Y: Array,
    new: Matrix,
    settings: Iterable[Mapping[str, Any]],
    most: int,
) -> Iterator[Array]:
    """Yield `MLkNN`'s scores of ``new`` for each setting, with k <= most."""
    nearest = {True: _nearest(X, X, most), False: _nearest(new, X, most)}

    class Prepared(MLkNN):
        def _count(self, X: Matrix, *, leave_out: bool) -> Array:
            counts = np.zeros((X.shape[0], Y.shape[1]), dtype=np.int16)
            for rows in nearest[leave_out].T[: self.k_]:
                counts += self.Y_fit_[rows]
            return counts

    for setting in settings:
        yield Prepared(**setting).fit(X, Y).decision_function(new)


def _nearest(A: Matrix, B: Matrix, k: int) -> Array:
    """The k rows of B nearest to each row of A, by `MLkNN`'s rules."""
    found = []
    for rows in gen_batches(A.shape[0], max(1, 10_000_000 // B.shape[0])):
        squared = squared_distances(A[rows], B).astype(np.float32)
        if A is B:
            np.fill_diagonal(squared[:, rows], np.inf)
        found.append(squared.argsort(axis=1, kind="stable")[:, :k].copy())
    return np.vstack(found)
