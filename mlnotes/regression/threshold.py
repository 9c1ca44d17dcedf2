"""One threshold for a whole matrix of scores."""

import numpy as np

from mlnotes._typing import Array
from mlnotes.regression.statistics import Statistics


def prediction_threshold(scores: Statistics, level: float = 0.5) -> float:
    """Where the least-squares line from scores to labels crosses ``level``.

    The line is fitted to all the entries at once. ``scores`` holds the
    statistics of the training scores, in place of X, and the labels.
    The threshold is never negative, because a label that never occurs
    scores 0 and must not be predicted.
    """
    score, label = scores.x_mean.mean(), scores.y_mean.mean()
    # Variation within each column, plus that between the columns.
    between = scores.x_mean - score
    variance = np.trace(scores.xx) / scores.n + between @ between
    covariance = np.trace(scores.xy) / scores.n + between @ scores.y_mean
    if covariance <= 1e-12:  # no correlation: predict the majority
        return 0.0 if label > level else float(max(score, 0) + 1)
    return float(max(score + (level - label) * variance / covariance, 0))


def known_entries_threshold(
    scores: Array, Y: Array, level: float = 0.5
) -> float:
    """`prediction_threshold` for the entries of Y that are not NaN."""
    known = ~np.isnan(Y)
    if not known.any():
        return 1.0
    entries = Statistics.of(scores[known][:, None], Y[known][:, None])
    return prediction_threshold(entries, level)


def share_threshold(scores: Array, share: float) -> float:
    """The threshold that comes nearest to passing that share of the scores.

    Equal scores pass or fail together.

    Examples
    --------
    >>> share_threshold(np.array([0.0, 1.0, 2.0, 3.0]), 0.25)
    2.5
    """
    values, counts = np.unique(scores, return_counts=True)
    between = [values[0] - 1], (values[:-1] + values[1:]) / 2, [values[-1] + 1]
    passed = scores.size - np.concatenate([[0], counts.cumsum()])
    nearest = np.argmin(abs(passed - share * scores.size))
    return float(np.concatenate(between)[nearest])


def best_f1_threshold(scores: Array, total: float = 0.0) -> float:
    """The threshold with the best expected micro-F1, if the scores are right.

    Adding an entry raises F1 if its probability exceeds half of that F1, so
    the threshold is 1/2 when nothing is missing, and lower when much is.
    At least ``total`` labels are true, even if the scores cannot place them.

    Examples
    --------
    >>> best_f1_threshold(np.array([[1.0, 0.25, 0.25]]))
    0.4
    """
    threshold, expected_true = 0.5, max(scores.sum(), total, 1e-12)
    likely = scores[scores > 0.1]
    for _ in range(5):
        chosen = likely[likely > threshold]
        if len(chosen):
            threshold = max(chosen.sum() / (len(chosen) + expected_true), 0.1)
    return float(threshold)
