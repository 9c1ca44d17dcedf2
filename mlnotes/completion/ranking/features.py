"""The probability g that a tagged row shows a label, from its features.

This is stacking: several predictions go into one logistic model that all
labels share. They are the label's frequency; for each view of the rows, ridge
regression and a vote of similar rows; and how well the text matches the
label's name. For a training row, each is made without it and its copies.
"""

from collections.abc import Iterable

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.utils.extmath import safe_sparse_dot

from mlnotes._blocks import row_blocks, sample_rows
from mlnotes._duplicates import with_copies
from mlnotes._typing import Array, Matrix
from mlnotes.completion.ranking.design_matrix import Design, Rows
from mlnotes.completion.ranking.items import Items
from mlnotes.completion.ranking.softmax import (
    SAMPLE_ENTRIES,
    fit_logistic,
    prior_weights,
)
from mlnotes.regression.leave_one_out import leave_one_out

# Ridge scores bend towards 0 below this share of a label's frequency, and
# no vote counts as less. It keeps their logarithms finite.
FLOOR = 0.1
# Ridge's noise does not shrink with the frequency, so this widens the bend.
BEND = 0.01

Inputs = list[tuple[str, Array]]


class Regression:
    """Ridge regression and the vote, for one view of the training rows."""

    def __init__(self, design: Design, Y: Matrix, sample: Array) -> None:
        self.basis = design.basis
        self.votes = (design.anchors.T @ Y).toarray(order="C")
        self.voters = design.anchors.sum(axis=0)

        # Keep the penalty with the least leave-one-out error on the sample.
        C = safe_sparse_dot(design.Phi.T, Y, dense_output=True)
        Phi, seen, least = design.Phi[sample], Y[sample].toarray(), np.inf
        own = with_copies(Y, design.groups)[sample].toarray()
        own = own / design.copies[sample]
        for k, penalty in enumerate(self.basis.penalties):
            W = self.basis.solve(C, penalty)
            ridge = leave_one_out(Phi @ W, own, design.leverage[sample, k])
            if (error := np.sum((ridge - seen) ** 2)) < least:
                least, self.W, self.penalty_index = error, W, k

    def left_out(
        self, design: Design, rows: Array | slice, own: Array
    ) -> tuple[Array, Array]:
        """Both scores of training rows, without their ``own`` labels.

        Those are summed over each row and its copies.
        """
        copies = design.copies[rows]
        leverage = design.leverage[rows, self.penalty_index]
        ridge = leave_one_out(
            design.Phi[rows] @ self.W, own / copies, leverage
        )
        # Subtract the row's own vote from each of its anchors.
        anchors = design.anchors[rows]
        ties = anchors.copy()
        own_ties = np.repeat(copies, np.diff(ties.indptr)) * anchors.data
        ties.data /= self.voters[ties.indices] - own_ties + FLOOR
        own_weight = ties.multiply(anchors).sum(axis=1)[:, None]
        return ridge, ties @ self.votes - own_weight * own

    def predict(self, new: Rows) -> tuple[Array, Array]:
        """Both scores of new rows."""
        ties = sparse.csr_array(
            new.anchors.multiply(1 / (self.voters + FLOOR))
        )
        # In double precision, a row's score does not depend on its batch.
        return new.Phi.astype(float) @ self.W, ties @ self.votes


class Stack:
    """The model of g, fitted to the ``items`` and their labels ``Y`` (CSR).

    ``designs`` holds a `Design` for each view of the items.
    """

    def __init__(
        self,
        designs: list[Design],
        items: Items,
        Y: Matrix,
        rng: np.random.Generator,
    ) -> None:
        self.n, self.totals = Y.shape[0], Y.sum(axis=0)
        sample = sample_rows(self.n, SAMPLE_ENTRIES // Y.shape[1], rng)
        self.regressions = [Regression(d, Y, sample) for d in designs]
        own = [with_copies(Y, design.groups) for design in designs]
        names, inputs = zip(
            *self._left_out_inputs(designs, items, own, sample), strict=True
        )
        # Leave out a label that only this row has: its left-out frequency is
        # 0, and it is always observed, which would bias the weights.
        seen = Y[sample].toarray()
        fair = self.totals > own[0][sample].toarray()
        entries = np.stack(np.broadcast_arrays(*inputs), axis=-1)[fair]
        prior = prior_weights(names, main="ridge")
        weights = fit_logistic(entries, seen[fair], prior).solution
        self.weights = weights.astype(np.float32)

    def left_out(
        self, designs: list[Design], items: Items, Y: Matrix
    ) -> Array:
        """Return g for the training rows, none helped by its own labels."""
        g = np.empty(Y.shape, dtype=np.float32)
        own = [with_copies(Y, design.groups) for design in designs]
        for rows in row_blocks(*Y.shape):
            inputs = self._left_out_inputs(designs, items, own, rows)
            g[rows] = self._probability(inputs)
        return g

    def predict(self, items: Items) -> Array:
        """Return g for new rows."""
        scores = (
            each.predict(each.basis.describe(X))
            for each, X in zip(self.regressions, items.views, strict=True)
        )
        frequency = (self.totals + 0.5) / (self.n + 1)
        g = self._probability(_inputs(frequency, scores, items.matches))
        return g.astype(np.float32)

    def _left_out_inputs(
        self,
        designs: list[Design],
        items: Items,
        labels: list[Matrix],
        rows: Array | slice,
    ) -> Inputs:
        own = [Y[rows].toarray() for Y in labels]
        scores = (
            each.left_out(designs[k], rows, own[k])
            for k, each in enumerate(self.regressions)
        )
        others = self.n - designs[0].copies[rows]
        frequency = (self.totals - own[0] + 0.5) / (others + 1)
        matches = [(texts[rows], names) for texts, names in items.matches]
        return _inputs(frequency, scores, matches)

    def _probability(self, inputs: Inputs) -> Array:
        pairs = zip(self.weights, inputs, strict=True)
        log_odds = sum(weight * values for weight, (_, values) in pairs)
        return expit(log_odds).clip(1e-12, 1 - 1e-4)


def _inputs(
    frequency: Array,
    scores: Iterable[tuple[Array, Array]],
    matches: list[tuple[Matrix, Matrix]],
) -> Inputs:
    log_frequency, floor = np.log(frequency), FLOOR * frequency
    inputs = [("constant", np.ones(1, "f4")), ("frequency", log_frequency)]
    for ridge, vote in scores:
        ridge = ridge.clip(-1, 2)
        positive = (ridge + np.sqrt(ridge**2 + (floor + BEND) ** 2)) / 2
        inputs += [
            ("ridge", np.log(positive)),
            ("vote", np.log(vote.clip(0) + floor)),
        ]
    log_ridge = next(values for name, values in inputs if name == "ridge")
    for texts, names in matches:
        match = safe_sparse_dot(texts, names, dense_output=True)
        # Interactions: a name matters more for a rare label, and for one that
        # ridge regression scores low.
        inputs += [
            ("name", match),
            ("rare name", -match * log_frequency),
            ("unexpected name", -match * log_ridge),
        ]
    return inputs
