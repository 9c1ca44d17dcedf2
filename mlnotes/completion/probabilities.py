"""From "which" and "how many" to probabilities, and from those to labels."""

import numpy as np

from mlnotes._blocks import row_blocks
from mlnotes._typing import Array, Matrix


def as_probability(expected: Array) -> Array:
    """A smooth ``min(expected, 1)``, which keeps the order of large values.

    Examples
    --------
    >>> as_probability(np.array([0.1, 1.0, 2.0, 3.0])).round(3)
    array([0.1  , 0.841, 0.985, 0.997])
    """
    expected = np.minimum(expected, 1000)
    return expected / np.sqrt(np.sqrt(1 + np.square(np.square(expected))))


def label_factors(q: Array, hidden: Array, Y: Matrix, quota: bool) -> Array:
    """Factors that make each label's hidden total fit its observed one.

    Labels are lost whatever their name, so the observed ones are a fair
    sample. Under a quota, each stands for ``hidden / shown`` hidden ones of
    its own row. The rest of the hidden labels follow the overall totals.
    """
    totals = Y.sum(axis=0)
    target = quota * (hidden / Y.sum(axis=1).clip(1)) @ Y
    true = totals + target + 1e-9
    target += (hidden.sum() - target.sum()) * true / true.sum()
    predicted = sum(
        as_probability(hidden[rows, None] * q[rows]).sum(axis=0)
        for rows in row_blocks(*q.shape)
    )
    # Small totals are noisy: add five labels, both hidden and observed.
    prior = 5 + 5 * hidden.sum() / max(Y.nnz, 1)
    return (target + prior) / (predicted + prior)


def spread(q: Array, hidden: Array, factors: Array, Y: Matrix) -> Array:
    """Share each row's hidden labels among its cells, overwriting q."""
    for rows in row_blocks(*q.shape):
        q[rows] = as_probability(hidden[rows, None] * q[rows] * factors)
    q[Y.nonzero()] = 1
    return q


def best_cut_off(scores: Array) -> float:
    """The cut-off with the best expected micro-F1, if the scores are right.

    Adding a cell raises F1 if its probability exceeds half of that F1, so
    the cut-off is 1/2 when nothing is missing, and lower when much is.

    Examples
    --------
    >>> best_cut_off(np.array([[1.0, 0.25, 0.25]]))
    0.4
    """
    cut_off, expected_true = 0.5, max(scores.sum(), 1e-12)
    likely = scores[scores > 0.1]
    for _ in range(5):
        chosen = likely[likely > cut_off]
        if len(chosen):
            cut_off = max(chosen.sum() / (len(chosen) + expected_true), 0.1)
    return float(cut_off)
