"""A graph in which every row has the same degree, wherever it lies.

One RBF width joins the rows of a dense region to everything, and outliers to
nothing. Weights that fall with a neighbour's rank do neither.
"""

import numpy as np
from scipy.stats import rankdata

from mlnotes._typing import Array

_SINKHORN_STEPS = 20


def neighbour_ranks(squared: Array) -> Array:
    """0 for each row's nearest neighbour; infinite where the distance is.

    Rows that are equally far, in single precision, share their mean rank.
    """
    unit = squared.max(where=squared < np.inf, initial=0) or 1
    ranks = rankdata((squared / unit).astype(np.float32), axis=1) - 1
    return np.where(squared < np.inf, ranks, np.inf)


def rank_weights(ranks: Array, neighbours: float) -> Array:
    """``1 / (rank + neighbours)^2``: the first ``neighbours`` carry half."""
    return 1 / np.square(ranks + neighbours)


def equal_degrees(weights: Array) -> Array:
    """A symmetric K whose rows sum to about 1, by Sinkhorn's scaling.

    Examples
    --------
    >>> K = equal_degrees(np.array([[0, 9.0, 1], [9, 0, 1], [1, 1, 0]]))
    >>> K.sum(axis=1).round(2)
    array([1., 1., 1.])
    """
    K, scale = weights + weights.T, np.ones(len(weights))
    for _ in range(_SINKHORN_STEPS):
        degree = K @ scale
        scale = np.sqrt(scale / np.where(degree > 0, degree, 1))
    K *= np.outer(scale, scale)
    return K
