"""A network with one hidden layer, trained by Adam on small batches."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from typing import NamedTuple

import numpy as np

from mlnotes._typing import Array, Matrix

BATCH_ROWS = 32
_DECAY, _DECAY_OF_SQUARES = 0.9, 0.999


class Network(NamedTuple):
    """The scores are ``max(XA + a, 0) W + b``."""

    A: Array
    a: Array
    W: Array
    b: Array

    def hidden(self, X: Matrix) -> Array:
        """The values of the hidden units."""
        return np.maximum(X @ self.A + self.a, 0)

    def scores(self, X: Matrix) -> Array:
        """The values of the outputs."""
        return self.hidden(X) @ self.W + self.b


def gradient(
    network: Network,
    X: Matrix,
    slope_at: Callable[[Array], Array],
    penalty: float,
) -> Network:
    """Of a loss of the scores, plus ``penalty (|A|^2 + |W|^2) / 2``."""
    A, _, W, b = network
    H = network.hidden(X)
    slope = slope_at(H @ W + b).astype(H.dtype)
    inner = (slope @ W.T) * (H > 0)
    return Network(
        X.T @ inner + penalty * A,
        inner.sum(axis=0),
        H.T @ slope + penalty * W,
        slope.sum(axis=0),
    )


def train(
    X: Matrix,
    slope_at: Callable[[Array, int, Array], Array],
    b: Array,
    units: int,
    *,
    penalty: float,
    step: float,
    rng: np.random.Generator,
) -> Iterator[Network]:
    """Yield the network after each epoch, for rows of length about 1.

    ``slope_at(rows, epoch, scores)`` is the loss's slope in these rows'
    scores, which start near ``b``. The same arrays are updated in place.
    """
    (n, d), X = X.shape, X.astype(np.float32)  # which halves the time
    A = rng.normal(size=(d, units))
    W = rng.normal(size=(units, len(b))) / units
    start = A / 2, np.zeros(units), W, b
    network = Network(*(part.astype(np.float32) for part in start))
    means, squares = ([0 * part for part in network] for _ in range(2))
    # Inputs of length 1 are small, so their weights take longer steps.
    lengths, t = [step * float(np.sqrt(d)), step, step, step], 0
    for epoch in count():
        order = rng.permutation(n)
        for rows in np.array_split(order, -(-n // BATCH_ROWS)):
            slopes = gradient(
                network,
                X[rows],
                partial(slope_at, rows, epoch),
                penalty * len(rows) / n,
            )
            t += 1
            unbias = (1 - _DECAY_OF_SQUARES**t) ** 0.5 / (1 - _DECAY**t)
            parts = network, slopes, means, squares, lengths
            for part, g, mean, square, length in zip(*parts, strict=True):
                mean += (1 - _DECAY) * (g - mean)
                square += (1 - _DECAY_OF_SQUARES) * (g * g - square)
                part -= length * unbias * mean / (np.sqrt(square) + 1e-8)
        yield network
