"""Losses for rows that show a single one of their labels.

Cole et al., "Multi-label learning from single positive labels", CVPR 2021;
Zhou et al., "Acknowledging the unknown for multi-label learning with single
positive labels", ECCV 2022; Kim et al., "Large loss matters in weakly
supervised multi-label classification", CVPR 2022.
"""

import numpy as np
from scipy.special import expit

from mlnotes._checks import check_choice, check_weight
from mlnotes._typing import Array
from mlnotes.regression.one_vs_all import Loss, logistic

LOSSES = (
    *("assume_negative", "weighted", "entropy"),
    *("expected_positives", "large_loss_rejection"),
)


def single_positive_loss(
    Y: Array, loss: str, alpha: float = 0.1, expected: float = 1.0
) -> Loss:
    """``-log p`` on the 1s of Y, and the named loss on its 0s.

    A row has ``expected`` labels on average. For large-loss rejection, give
    the Y that `without_largest_losses` returns.
    """
    check_choice(loss, "loss", LOSSES)
    check_weight(alpha, "alpha", positive=True)
    ones, zeros = 1.0 * (Y == 1), 1.0 * (Y == 0)
    if loss == "weighted":
        return logistic(ones, zeros / max(Y.shape[1] - 1, 1))
    if loss == "entropy":
        return _with_entropy(logistic(ones, 0 * zeros), alpha * zeros)
    if loss == "expected_positives":
        return _with_count(logistic(ones, 0 * zeros), expected)
    return logistic(ones, zeros)


def _with_entropy(on_ones: Loss, weights: Array) -> Loss:
    def loss(F: Array) -> tuple[Array, Array, Array]:
        value, slope, curvature = on_ones(F)
        p = expit(F)
        entropy, variance = np.logaddexp(0, F) - p * F, p * (1 - p)
        return (
            value - weights * entropy,
            slope + weights * variance * F,
            curvature + weights * variance * (1 + (1 - 2 * p) * F),
        )

    return loss


def _with_count(on_ones: Loss, expected: float) -> Loss:
    """Each entry bears ``(mean of p - expected / c)^2``.

    That ties the entries together, so the curvature is only that on the 1s.
    """

    def loss(F: Array) -> tuple[Array, Array, Array]:
        value, slope, curvature = on_ones(F)
        p = expit(F)
        excess = p.mean() - expected / F.shape[1]
        return value + excess**2, slope + 2 * excess * p * (1 - p), curvature

    return loss


def without_largest_losses(Y: Array, F: Array, share: float) -> Array:
    """Make the best-scored 0s of Y unknown: ``share`` of all the entries.

    Examples
    --------
    >>> without_largest_losses(np.array([[1, 0, 0]]), [[9, 1, 2]], 0.2)
    array([[ 1.,  0., nan]])
    """
    of_zeros = np.where(Y == 0, F, -np.inf)
    count = min(int(np.ceil(share * Y.size - 1e-9)), np.sum(Y == 0))
    if count == 0:
        return Y
    lowest = np.partition(of_zeros, -count, axis=None)[-count]
    return np.where(of_zeros >= lowest, np.nan, Y)
