"""The paper's Figure 1, corrected, on a block-diagonal similarity.

``blocks`` lists the rows of each block. With one block this is the paper's
method; with several, the similarity between blocks is zero.
"""

from collections.abc import Callable, Iterator

import numpy as np

from mlnotes._typing import Array
from mlnotes.optim import Result
from mlnotes.well.alignment import Spectrum, aligned_similarity, label_energy
from mlnotes.well.objective import as_box_qp
from mlnotes.well.rounding import best_threshold, entry_costs

Aligner = Callable[[Array, Array, float], Result]
BoxSolver = Callable[[Array, Array], Result]


def similarities_for_label(
    y: Array,
    spectra: list[Spectrum],
    blocks: list[Array],
    gamma: float,
    align: Aligner,
) -> Iterator[Array | None]:
    """Yield each block of the similarity that is aligned to y.

    The eigenvectors belong to single blocks, but one simplex couples
    all the eigenvalues. A block with no observed row is not needed.
    """
    eta = np.concatenate([part.eta for part in spectra])
    mu = align(eta, label_energy(spectra, blocks, y), gamma).solution
    for (_, V), rows in zip(spectra, blocks, strict=True):
        own, mu = mu[: len(rows)], mu[len(rows) :]
        yield aligned_similarity(V, own) if y[rows].any() else None


def complete_label(
    y: Array,
    similarities: Iterator[Array | None],
    blocks: list[Array],
    alpha: float,
    beta: float,
    solve: BoxSolver,
    absent: Array,
) -> tuple[Array, Array]:
    """Return the relaxed f of one label, and the completed column.

    f is held at 0 on the rows where the label is known to be ``absent``.
    """
    f, costs = np.zeros(len(y)), np.ones(len(y))
    for K, rows in zip(similarities, blocks, strict=True):
        if K is not None:
            (Q, p), free = as_box_qp(y[rows], K, alpha, beta), ~absent[rows]
            if not free.all():
                Q, p = Q[np.ix_(free, free)], p[free]
            # Solver noise must not split rows that tie.
            f[rows[free]] = solve(Q, p).solution.round(7)
            costs[rows] = entry_costs(f[rows], y[rows], K, alpha, beta)
    costs[absent] = np.inf
    chosen = f >= best_threshold(f, costs)
    return f, chosen | (y == 1)
