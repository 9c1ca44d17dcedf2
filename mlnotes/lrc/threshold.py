"""The one score above which ML-LRC predicts a label."""

import numpy as np

from mlnotes.regression.statistics import Statistics


def prediction_threshold(scores: Statistics) -> float:
    """Where the least-squares line from scores to labels crosses 0.5.

    The line is fitted to all the cells at once. ``scores`` holds the
    statistics of the training scores, in place of X, and the labels.
    The threshold is never negative, because a label that never occurs
    scores 0 and must not be predicted.
    """
    score, label = scores.x_mean.mean(), scores.y_mean.mean()
    # Variation within each column, plus that between the columns.
    between = scores.x_mean - score
    variance = np.trace(scores.xx) / scores.n + between @ between
    covariance = np.trace(scores.xy) / scores.n + between @ scores.y_mean
    if covariance <= 1e-12:  # the scores say nothing: go by the majority
        return 0.0 if label > 0.5 else float(max(score, 0) + 1)
    return float(max(score + (0.5 - label) * variance / covariance, 0))
