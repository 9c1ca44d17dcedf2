"""The parts of release 0.1.0's fitted completers. They only predict.

Their attributes come from the pickle, and their constants are that release's.
"""

from typing import Any

import numpy as np
from scipy.special import expit, logit

from mlnotes._typing import Array, Matrix
from mlnotes.completion.probabilities import as_probability
from mlnotes.completion.ranking.design_matrix import Rows
from mlnotes.completion.ranking.items import Items
from mlnotes.completion.ranking.softmax import softmax


class Describer:
    """Stands in for today's, around the old scaler."""

    table = None

    def __init__(self, scaler: Any) -> None:
        self.scaler = scaler

    def transform(self, X: Matrix) -> Items:
        return Items([self.scaler.transform(X)], [])


class Chance:
    n: int
    totals: Array
    votes: Array
    voters: Array
    W: Array
    weights: Array

    def predict(self, new: Rows) -> Array:
        frequency = (self.totals + 0.5) / (self.n + 1)
        ties = new.anchors.multiply(1 / (self.voters + 0.2)).tocsr()
        vote = ties @ self.votes + 0.2 * ties.sum(axis=1)[:, None] * frequency
        ridge = (new.Phi @ self.W).clip(-1, 2)
        inputs = np.ones((*ridge.shape, 5), dtype=np.float32)
        inputs[..., 0] = np.log(_soft_positive(ridge, frequency))
        inputs[..., 1] = ridge
        inputs[..., 2] = np.log(vote.clip(0) + 0.1 * frequency)
        inputs[..., 3] = np.log(frequency)
        return expit(inputs @ self.weights).clip(1e-12, 1 - 1e-4)


class Clues:
    frequency: Array
    pairs: Array
    themes: Array
    B: Array
    alike: Array
    intercept: Array

    def __call__(self, shown: Matrix, g: Array) -> Array:
        frequency = self.frequency
        regression = _soft_positive(shown @ self.B + self.intercept, frequency)
        clues = (
            logit(g),
            np.broadcast_to(np.log(frequency), g.shape),
            shown @ self.pairs,
            shown @ self.themes,
            np.log(regression / frequency),
            shown @ self.alike / shown.sum(axis=1).clip(1)[:, None],
        )
        return np.stack(clues, axis=-1, dtype=np.float32)


class IndependentLoss:
    weights: Array

    def __call__(self, shown: Array, log_total: Array) -> Array:
        inputs = log_total, np.log1p(shown), np.full(len(shown), 5.0)
        return np.exp((np.column_stack(inputs) @ self.weights).clip(-30, 10))


class Quota:
    mean_shown: float
    mean_hidden: float
    trend: Array

    def __call__(self, shown: Array, log_total: Array) -> Array:
        hidden = (self.mean_hidden + 0.5) * shown / self.mean_shown - 0.5
        hidden = np.maximum(hidden, 0.1 * self.mean_hidden)
        hidden[shown == 0] = self.mean_shown + self.mean_hidden
        inputs = np.column_stack([np.log1p(shown), shown == 0, shown > 0])
        excess = log_total - inputs @ self.trend
        return hidden * np.exp(excess.clip(-30, 5) / (1 + hidden))


class Recipe:
    """Stands in for today's model, once it is given the ``basis``."""

    basis: Any
    chance: Chance
    clues: Clues
    weights: Array
    count: IndependentLoss | Quota
    row_factor: float
    label_factors: Array
    rate: float

    def predict(self, items: Items, Y: Matrix | None) -> Array:
        g = self.chance.predict(self.basis.describe(items.views[0]))
        if Y is None:
            return as_probability(g.astype(float) / self.rate)
        z = self.clues(Y, g) @ self.weights.astype(np.float32)
        q, log_total = softmax(z, Y.toarray() > 0)
        hidden = self.row_factor * self.count(np.diff(Y.indptr), log_total)
        return as_probability(hidden[:, None] * q * self.label_factors)


def _soft_positive(score: Array, frequency: Array) -> Array:
    bend = 0.3 * frequency + 0.01
    return (score + np.sqrt(score**2 + bend**2)) / 2 + 1e-6
