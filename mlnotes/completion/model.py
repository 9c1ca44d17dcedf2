"""The five steps, put together."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mlnotes._blocks import row_blocks, sample_rows
from mlnotes._typing import Array, Matrix
from mlnotes.completion import how_many, keep_rate
from mlnotes.completion.cooccurrence import PRIOR, Clues, Sums
from mlnotes.completion.cross_fitting import make_puzzles
from mlnotes.completion.design_matrix import Design, Rows
from mlnotes.completion.from_features import Chance
from mlnotes.completion.probabilities import (
    as_probability,
    label_factors,
    spread,
)
from mlnotes.completion.which_label import choose, fit_choice

STAGES = 4  # how often `complete` reports progress
RATE_CELLS = 5_000_000


@dataclass(frozen=True)
class Recipe:
    """What `complete` learnt: enough to score new rows."""

    chance: Chance
    clues: Clues
    weights: Array
    count: how_many.IndependentLoss | how_many.Quota
    row_factor: float
    label_factors: Array
    rate: float

    def predict(self, new: Rows, Y: Matrix | None) -> Array:
        """Probabilities for new rows, whose labels Y may be partly known."""
        g = self.chance.predict(new)
        if Y is None:
            return as_probability(g.astype(float) / self.rate)
        q, log_total = which_is_missing(self.clues, self.weights, Y, g)
        hidden = self.row_factor * self.count(np.diff(Y.indptr), log_total)
        return spread(q, hidden, self.label_factors, Y)


def complete(
    design: Design,
    Y: Matrix,
    rate: float | None,
    rng: np.random.Generator,
    progress: Callable[[], object] = lambda: None,
) -> tuple[Array, Recipe]:
    """Return the probability of every cell of Y, and what was learnt.

    Y is a float32 CSR array of the observed labels, and ``rate`` the keep
    rate, or None to estimate it.
    """
    # Step 1: the chance of being observed, from the features.
    chance = Chance(design, Y, rng)
    g = chance.left_out(design, Y)
    progress()

    # Steps 2 and 3: which label would be the missing one.
    sums = Sums.of(Y, g)
    puzzles = make_puzzles(Y, g, sums, rng)
    weights = fit_choice(puzzles, np.array([*PRIOR.values()])).solution
    z = puzzles.clues @ weights
    progress()
    clues = Clues(sums)
    q, log_total = which_is_missing(clues, weights, Y, g)
    progress()

    # Steps 4 and 5: how many are missing, from each row and in all.
    shown = np.diff(Y.indptr)
    rows = sample_rows(len(g), RATE_CELLS // g.shape[1], rng)
    sample = g[rows], Y[rows].toarray()
    count: how_many.IndependentLoss | how_many.Quota
    if_quota = rate or keep_rate.quota_rate(*sample, puzzles, z)
    quota = how_many.keeps_a_quota(shown, if_quota)
    quota = quota or keep_rate.rows_were_skipped(*sample)
    if quota:
        rate, count = if_quota, how_many.Quota(shown, log_total, if_quota)
    else:
        rate = rate or keep_rate.independent_rate(*sample, puzzles, z)
        count = how_many.IndependentLoss(puzzles, z)
    hidden = count(shown, log_total)
    # The floor keeps the cells in order even if nothing is missing.
    factor = max(Y.nnz * (1 - rate) / rate, 1e-6) / hidden.sum()
    hidden *= factor

    factors = label_factors(q, hidden, Y, quota)
    recipe = Recipe(chance, clues, weights, count, factor, factors, rate)
    scores = spread(q, hidden, factors, Y)
    progress()
    return scores, recipe


def which_is_missing(
    clues: Clues, weights: Array, Y: Matrix, g: Array
) -> tuple[Array, Array]:
    """Apply `which_label.choose` to every row of Y."""
    q, log_total = np.empty(g.shape), np.empty(len(g))
    for rows in row_blocks(*g.shape):
        z = clues(Y[rows], g[rows]) @ weights.astype(np.float32)
        q[rows], log_total[rows] = choose(z, Y[rows].toarray() > 0)
    return q, log_total
