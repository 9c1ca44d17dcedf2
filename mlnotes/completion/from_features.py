"""Step 1: the chance g that a cell is observed, from the features alone.

This is stacking: three predictions go into one logistic model that all labels
share. They are ridge regression, a vote of similar rows, and the label's
frequency. For a training row, each is made by leave-one-out.
"""

import numpy as np
from scipy import sparse
from scipy.special import expit

from mlnotes._blocks import row_blocks, sample_rows
from mlnotes._typing import Array, Matrix
from mlnotes.completion.design_matrix import Design, Rows
from mlnotes.optim.newton import fit_logistic
from mlnotes.regression.leave_one_out import leave_one_out

# Weights of log ridge, ridge, log vote, log frequency and 1.
PRIOR = np.array([0.8, 1.0, 0.2, 0.0, 0.0])
SAMPLE_CELLS = 500_000
# An anchor starts with this weight of rows that have the average labels.
VOTE_PRIOR = 0.2


def soft_positive(score: Array, frequency: Array) -> Array:
    """A smooth ``max(score, 0)`` that is positive, so it has a logarithm."""
    bend = 0.3 * frequency + 0.01
    return (score + np.sqrt(score**2 + bend**2)) / 2 + 1e-6


class Chance:
    """The model of g, fitted to the observed labels ``Y`` (CSR)."""

    def __init__(
        self, design: Design, Y: Matrix, rng: np.random.Generator
    ) -> None:
        self.n, c = Y.shape
        self.totals = Y.sum(axis=0)
        self.votes = (design.anchors.T @ Y).toarray()
        self.voters = design.anchors.sum(axis=0)

        rows = sample_rows(self.n, min(5000, SAMPLE_CELLS // c), rng)
        self._fit_ridge(design, Y, rows)
        inputs = self._left_out_inputs(design, Y, rows)
        self.weights = fit_logistic(
            inputs.reshape(-1, len(PRIOR)), Y[rows].toarray().ravel(), PRIOR
        ).solution.astype(np.float32)

    def left_out(self, design: Design, Y: Matrix) -> Array:
        """Return g for the training rows, none helped by its own labels."""
        g = np.empty(Y.shape, dtype=np.float32)
        for rows in row_blocks(*Y.shape):
            g[rows] = self._chance(self._left_out_inputs(design, Y, rows))
        return g

    def predict(self, new: Rows) -> Array:
        """Return g for new rows."""
        frequency = (self.totals + 0.5) / (self.n + 1)
        ties = new.anchors.multiply(1 / (self.voters + VOTE_PRIOR)).tocsr()
        vote = ties @ self.votes + VOTE_PRIOR * _sums(ties) * frequency
        return self._chance(_inputs(new.Phi @ self.W, vote, frequency))

    def _fit_ridge(self, design: Design, Y: Matrix, rows: Array) -> None:
        """Keep the penalty with the least leave-one-out error on ``rows``."""
        C = (Y.T @ design.Phi).T
        C = C.toarray() if sparse.issparse(C) else C
        Phi, seen, least = design.Phi[rows], Y[rows].toarray(), np.inf
        for k, penalty in enumerate(design.basis.penalties):
            W = design.basis.solve(C, penalty)
            ridge = leave_one_out(Phi @ W, seen, design.leverage[rows, k])
            if (error := np.sum((ridge - seen) ** 2)) < least:
                least, self.W, self.penalty_index = error, W, k

    def _left_out_inputs(
        self, design: Design, Y: Matrix, rows: Array | slice
    ) -> Array:
        own, anchors = Y[rows].toarray(), design.anchors[rows]
        leverage = design.leverage[rows, self.penalty_index]
        ridge = leave_one_out(design.Phi[rows] @ self.W, own, leverage)
        frequency = (self.totals - own + 0.5) / self.n
        # Take the row's own vote out of each anchor that it is tied to.
        ties = anchors.copy()
        ties.data /= self.voters[ties.indices] - anchors.data + VOTE_PRIOR
        vote = ties @ self.votes - _sums(ties.multiply(anchors)) * own
        vote += VOTE_PRIOR * _sums(ties) * frequency
        return _inputs(ridge, vote, frequency)

    def _chance(self, inputs: Array) -> Array:
        return expit(inputs @ self.weights).clip(1e-12, 1 - 1e-4)


def _inputs(ridge: Array, vote: Array, frequency: Array) -> Array:
    ridge = ridge.clip(-1, 2)
    inputs = np.ones((*ridge.shape, len(PRIOR)), dtype=np.float32)
    inputs[..., 0] = np.log(soft_positive(ridge, frequency))
    inputs[..., 1] = ridge
    inputs[..., 2] = np.log(vote.clip(0) + 0.1 * frequency)
    inputs[..., 3] = np.log(frequency)
    return inputs


def _sums(A: Matrix) -> Array:
    return A.sum(axis=1)[:, None]
