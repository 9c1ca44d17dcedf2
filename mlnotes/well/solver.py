"""The paper's Figure 1, corrected, on a block-diagonal similarity.

``blocks`` lists the rows of each block. With one block this is the paper's
method; with several, the similarity between blocks is zero.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from mlnotes._typing import Array
from mlnotes.optim import Result
from mlnotes.well.alignment import Spectrum, aligned_similarity, label_energy
from mlnotes.well.objective import as_box_qp
from mlnotes.well.rounding import best_threshold, entry_costs

Aligner = Callable[[Array, Array, float], Result]
BoxSolver = Callable[[Array, Array], Result]
# Returns the rows of one block's K that it is asked for.
Similarity = Callable[[Array], Array]


class Column(NamedTuple):
    """One label in one block.

    ``scores`` is f where that is positive, and elsewhere minus the multiplier
    of ``f >= 0``. ``costs`` are those of `entry_costs`.
    """

    relaxed: Array
    scores: Array
    costs: Array


def similarities_for_label(
    y: Array,
    spectra: list[Spectrum],
    blocks: list[Array],
    gamma: float,
    align: Aligner,
) -> Iterator[Similarity]:
    """Yield each block of the similarity that is aligned to y.

    The eigenvectors belong to single blocks, but one simplex couples
    all the eigenvalues.
    """
    eta = np.concatenate([part.eta for part in spectra])
    mu = align(eta, label_energy(spectra, blocks, y), gamma).solution
    for (_, V), rows in zip(spectra, blocks, strict=True):
        own, mu = mu[: len(rows)], mu[len(rows) :]
        yield partial(aligned_similarity, V, own)


def relax(
    y: Array,
    similarity: Similarity,
    alpha: float,
    beta: float,
    solve: BoxSolver,
    absent: Array,
) -> Column:
    """Solve the box QP on a working set, with f held at 0 on the other rows.

    Few rows ever leave 0, so most of K is never computed. The set starts as
    the observed rows, and grows until no other has a negative multiplier.
    """
    inside, batch = np.flatnonzero(y), 0
    K = similarity(inside)
    while True:
        outside = np.ones(len(y), dtype=bool)
        outside[inside] = False
        within, leaving = K[:, inside], K @ outside
        Q, p = as_box_qp(y[inside], within, alpha, beta)
        Q[np.diag_indices_from(Q)] += 4 * alpha * leaving
        f = solve(Q, p).solution
        multipliers = 1 - 4 * alpha * (f @ K)
        waiting = np.flatnonzero(outside & ~absent)
        violations = np.sum(multipliers[waiting] < -1e-9)
        if violations == 0:
            break
        batch = 2 * max(violations, batch)  # so that the rounds are few
        entering = waiting[np.argsort(multipliers[waiting])[:batch]]
        inside = np.concatenate([inside, entering])
        K = np.vstack([K, similarity(entering)])

    # Solver noise must not split rows that tie. By complementary slackness,
    # the smaller of f and its multiplier is 0.
    multipliers[inside] = Q @ f + p
    f = np.where(f > multipliers[inside], f.round(7), 0)
    # The rows outside join last and together, so their own edges cancel.
    relaxed, costs = np.zeros(len(y)), 1 - 2 * alpha * K.sum(axis=0)
    relaxed[inside] = f
    costs[inside] = entry_costs(f, y[inside], within, alpha, beta)
    costs[inside] += 2 * alpha * leaving
    scores = np.where(relaxed > 0, relaxed, -multipliers.clip(0))
    return Column(relaxed, scores, costs)


def complete_label(
    y: Array,
    similarities: Iterable[Similarity],
    blocks: list[Array],
    alpha: float,
    beta: float,
    solve: BoxSolver,
    absent: Array,
) -> tuple[Array, Array, Array]:
    """Return the relaxed f of one label, its scores and the completed column.

    f is held at 0 on the rows where the label is known to be ``absent``.
    """
    f, scores, costs = np.zeros(len(y)), -np.ones(len(y)), np.ones(len(y))
    for similarity, rows in zip(similarities, blocks, strict=True):
        if y[rows].any():
            f[rows], scores[rows], costs[rows] = relax(
                y[rows], similarity, alpha, beta, solve, absent[rows]
            )
    costs[absent] = np.inf
    chosen = f >= best_threshold(f, costs)
    return f, scores, chosen | (y == 1)
