"""From scores to 0/1 labels, by one rule for every estimator."""

import numpy as np
from scipy.stats import rankdata
from sklearn.isotonic import IsotonicRegression

from mlnotes._blocks import sample_rows
from mlnotes._duplicates import groups_of_equal_rows
from mlnotes._typing import Array, MatrixLike
from mlnotes.experiments.trial import Outcome, shared_features
from mlnotes.regression import keep_rate
from mlnotes.regression.known_entries import known_mean
from mlnotes.regression.leave_one_out import RidgePath, left_out_scores
from mlnotes.regression.threshold import share_threshold
from mlnotes.regression.tuning import best_penalty, by_squared_error

CUTS = ("estimated", "own", "count")
_SAMPLE_ROWS = 1000


def predicted_labels(outcome: Outcome, cut: str) -> Array:
    """The 0/1 matrix to score. Completing changes no entry that was given."""
    if not outcome.completes:
        if cut == "own":
            return outcome.predictions
        if cut == "count":
            return _best(outcome.scores, float(np.nanmean(outcome.complete)))
        share, _ = estimated_shares(outcome.seen, outcome.observed)
        return _best(outcome.scores, share)
    F, is_open = np.nan_to_num(outcome.observed), ~given_entries(outcome)
    if cut == "own":
        F[is_open] = outcome.predictions[is_open]
    elif cut == "estimated":
        shares = estimated_shares(outcome.seen, outcome.observed)
        is_unknown = np.isnan(outcome.observed)
        for part, share in zip((is_unknown, ~is_unknown), shares, strict=True):
            if (part := part & is_open).any():
                F[part] = _best(outcome.scores[part], share)
    elif (is_open := is_open & ~np.isnan(outcome.truth)).any():
        share = outcome.truth[is_open].mean()
        F[is_open] = _best(outcome.scores[is_open], share)
    return F


def estimated_shares(X: MatrixLike, Y: Array) -> tuple[float, float]:
    """The share of entries that is true, and of 0s that are probably hidden.

    Both rest on one estimate of the keep rate: the observed share of the
    entries that ridge regression scores best, when it leaves their rows out.
    """
    density = float(np.nanmean(Y)) if np.any(Y == 1) else 0.0
    informative = np.flatnonzero(~np.isnan(Y).all(axis=1))
    rng = np.random.default_rng(0)
    rows = informative[sample_rows(len(informative), _SAMPLE_ROWS, rng)]
    Y = Y[rows]
    if not (np.any(Y == 1) and np.any(Y == 0)):
        return density, 0.0
    X = shared_features(X).fit_transform(X)
    X = X.to_numpy()[rows] if hasattr(X, "columns") else X[rows]
    groups, known = groups_of_equal_rows(X), ~np.isnan(Y)
    path = RidgePath.of_features(X, np.where(known, Y, known_mean(Y)))
    penalty = best_penalty(path, groups, by_squared_error).penalty
    scores, y = left_out_scores(path, penalty, groups)[known], Y[known]
    rate = keep_rate.lower_bound(scores[y == 1], scores[y == 0]).rate
    g = IsotonicRegression().fit_transform(scores, y)
    is_probable = keep_rate.hidden_posterior(g[y == 0], rate) > 0.5
    return min(density / rate, 1), float(is_probable.mean())


def given_entries(outcome: Outcome) -> Array:
    """The observed labels; and the 0s, if the mask only wrote NaN."""
    observed, truth = outcome.observed, outcome.truth
    marked = np.any(np.isnan(observed) & ~np.isnan(truth))
    if marked and not np.any((observed == 0) & (truth == 1)):
        return ~np.isnan(observed)
    return observed == 1


def _best(scores: Array, share: float) -> Array:
    if np.isnan(scores).any():
        raise ValueError("The estimator's scores hold NaN.")
    order = rankdata(scores, "dense").reshape(scores.shape)  # also of infinity
    return 1 * (order > share_threshold(order, share))
