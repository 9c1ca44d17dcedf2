"""From expected numbers of hidden labels to probabilities."""

import numpy as np

from mlnotes._blocks import row_blocks
from mlnotes._typing import Array


def as_probability(expected: Array) -> Array:
    """A smooth ``min(expected, 1)``, which keeps the order of large values.

    Examples
    --------
    >>> as_probability(np.array([0.1, 1.0, 2.0, 3.0])).round(3)
    array([0.1  , 0.841, 0.985, 0.997])
    """
    expected = np.minimum(expected, 1000)
    return expected / np.sqrt(np.sqrt(1 + np.square(np.square(expected))))


def scaled_up(g: Array, factor: Array | float) -> Array:
    """A smooth ``min(factor * g, 1)``, which is g itself for a factor of 1.

    Examples
    --------
    >>> scaled_up(np.array([0.1, 0.9, 0.9]), np.array([2, 2, 1])).round(3)
    array([0.2  , 0.992, 0.9  ])
    """
    g = g.astype(float)
    return as_probability(factor * g / np.sqrt(np.sqrt(1 - (g * g) ** 2)))


def label_factors(expected: Array, targets: Array, slack: Array) -> Array:
    """Factors that bring each label's probabilities near to a total.

    The weights of the softmax serve all labels, so they leave some with too
    much and others with too little. This is iterative proportional fitting.

    Parameters
    ----------
    expected : ndarray of shape (n, c)
        The expected number of hidden labels in each entry.
    targets : ndarray of shape (c,)
        How many of each label should be hidden.
    slack : ndarray of shape (c,)
        Added to both sides, since small totals are noisy.
    """
    factors = np.ones(len(targets))
    for _ in range(2):
        totals = sum(
            as_probability(expected[rows] * factors.astype(np.float32)).sum(0)
            for rows in row_blocks(*expected.shape)
        )
        factors *= (targets + slack) / (totals + slack)
    return factors
