"""Simple methods, given the completer's keep rate and threshold rule.

A regression on the observed labels estimates the probability g that an entry
is *observed*. With a threshold of 1/2 it adds almost nothing, however well it
ranks. A fair control turns g into the probability of a hidden label, and
thresholds that.
"""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.extmath import row_norms

from mlnotes import baselines
from mlnotes._checks import check_choice, check_share
from mlnotes._duplicates import groups_of_equal_rows
from mlnotes._labels import as_labels, as_observed
from mlnotes._typing import Array, Matrix, MatrixLike
from mlnotes._unknown import LabelEntries, condition_on_absences
from mlnotes.baselines import Ridge
from mlnotes.lrc import MLLRC
from mlnotes.regression.keep_rate import hidden_posterior, lower_bound
from mlnotes.regression.kernels import rbf, squared_distances
from mlnotes.regression.leave_one_out import (
    CholeskyPath,
    RidgePath,
    left_out_scores,
)
from mlnotes.regression.threshold import best_f1_threshold
from mlnotes.regression.zero_diagonal import zero_diagonal_regression

# lambda2 and lambda3, in the units of `mllrc_weights`.
MLLRC_START = (0.3, 1)


def mean_eigenvalue(X: Matrix) -> float:
    """The mean eigenvalue of ``X'X`` after centring."""
    (n, d), mean = X.shape, np.asarray(X.mean(axis=0)).ravel()
    total = row_norms(X, squared=True).sum() - n * mean @ mean
    return float(total / d) if total > 0 else 1.0


def mllrc_weights(
    X: Matrix, Y: Array, main: float, other: Any
) -> dict[str, Any]:
    """ML-LRC's three weights, from multiples of their natural units."""
    unit = float(np.sqrt(Y.sum(axis=0).mean()))  # a label column's length
    return {
        "lambda1": main * mean_eigenvalue(X),
        "lambda2": other[0] * unit,
        "lambda3": other[1] * unit,
    }


def _ridge(X: Matrix, Y: Array) -> Array:
    tuned = baselines.Ridge(criterion="ranking_loss").fit(X, Y)
    path = RidgePath.of_features(X, Y)
    return left_out_scores(path, tuned.penalty_, groups_of_equal_rows(X))


def _kernel_ridge(X: Matrix, Y: Array) -> Array:
    tuned = baselines.KernelRidge().fit(X, Y)
    path = CholeskyPath(rbf(squared_distances(X), tuned.width_), Y)
    return left_out_scores(path, tuned.penalty_, groups_of_equal_rows(X))


def _ease(X: Matrix, Y: Array) -> Array:
    return _as_probability(baselines.EASE().fit(X, Y).scores_, Y)


def _supplemented(X: Matrix, Y: Array) -> Array:
    """``Y (S - diag S)``: the diagonal only adds to observed entries.

    Tuning for new rows often gives S = I, which supplements nothing. So the
    weights are fixed where ML-LRC's protocol starts its search.
    """
    weights = mllrc_weights(X, Y, 1, MLLRC_START)
    S = MLLRC(**weights).fit(X, Y).correlation_
    return _as_probability(Y @ S - Y * S.diagonal(), Y)


def _as_probability(scores: Array, Y: Array) -> Array:
    """Rescale shrunken scores, so that they add up to the observed labels."""
    return scores * (Y.sum() / (scores.clip(0).sum() or 1))


def _frequency(X: Matrix, Y: Array) -> Array:
    return baselines.LabelFrequency().fit(X, Y).scores_


# Each gives g. As in the completer, a regression leaves the row out, since a
# hidden label that was fitted as a 0 pulls its own score down.
CONTROLS: dict[str, Callable[[Matrix, Array], Array]] = {
    "label frequency": _frequency,
    "EASE": _ease,
    "tuned ridge": _ridge,
    "tuned kernel ridge": _kernel_ridge,
    "ML-LRC's YS": _supplemented,
}


class Control(BaseEstimator):
    """Complete labels by a simple method's scores, as `LabelCompleter` would.

    Parameters
    ----------
    name : str
        ``"label frequency"``, ``"EASE"``, ``"tuned ridge"``, ``"tuned kernel
        ridge"`` or ``"ML-LRC's YS"``. A regression scores each row without it.
    keep_rate : float or "auto"
        ``"auto"`` estimates it from the best-scored entries, and then adds
        only labels whose probability exceeds 1/2.
    zeros : {"auto", "absent", "unobserved"}
        As for `LabelCompleter`, like which it reads NaN.

    Attributes
    ----------
    scores_ : ndarray of shape (n, c)
        The probability that each entry is observed, which ranks the others.
    probabilities_ : ndarray of shape (n, c)
        The probability that each label is true; 1 where it is observed.
    threshold_, transduction_
        The threshold with the best expected F1, and the labels above it.

    Examples
    --------
    >>> X, Y = np.zeros((4, 1)), [[1, 0], [1, 0], [0, 1], [0, 0]]
    >>> Control("label frequency", 0.5).fit(X, Y).transduction_.sum(axis=0)
    array([4, 1])
    """

    accepts_unknown = True
    _unknown_entries = "not observed"
    zeros = "auto"  # for pickles that lack it

    def __init__(
        self, name: str, keep_rate: Any = 1.0, *, zeros: str = "auto"
    ) -> None:
        self.name = name
        self.keep_rate = keep_rate
        self.zeros = zeros

    def fit(self, X: Matrix, y: MatrixLike) -> Self:
        """Complete the observed labels ``y``. X is taken as given."""
        check_choice(self.name, "name", CONTROLS)
        if not (is_guessed := self.keep_rate == "auto"):
            check_share(self.keep_rate, 'keep_rate, unless "auto",')
        Y, entries = as_observed(y), LabelEntries.of(y)
        absent = entries.known_absent(self.zeros)
        tagged = entries.rows_to_complete_from()
        g = CONTROLS[self.name](X, Y)
        if not tagged.all():  # the untagged rows must not affect the others
            g[tagged] = CONTROLS[self.name](X[tagged], Y[tagged])
        self.keep_rate_ = self.keep_rate
        if is_guessed:
            unobserved = (Y == 0) & tagged[:, None]
            self.keep_rate_ = lower_bound(g[Y == 1], g[unobserved]).rate
        P = np.maximum(Y, hidden_posterior(g, self.keep_rate_))
        P[~tagged] = np.clip(g[~tagged] / self.keep_rate_, 0, 1)
        self.probabilities_ = condition_on_absences(P, absent)
        self.scores_ = np.where(absent, g.min(initial=0), g)
        best = best_f1_threshold(self.probabilities_[tagged])
        self.threshold_ = 0.5 if is_guessed else best
        self.transduction_ = 1 * (self.probabilities_ > self.threshold_)
        return self


# Of the regression on the other labels: about ten rows' worth of evidence.
_LABEL_PENALTY = 10.0


class TaggedRowsRidge(Ridge):
    """Ridge regression that takes a row without labels to be unknown."""

    def fit(self, X: MatrixLike, y: MatrixLike) -> Self:
        """Fit to the rows that show a label or have an unknown entry."""
        Y = as_labels(y)
        Y[np.all(Y == 0, axis=1)] = np.nan
        return super().fit(X, Y)


class RidgeWithLabels(Ridge):
    """Ridge regression, corrected by the residuals of the row's other labels.

    That is the plainest use of label correlations. It changes only
    ``scores_``, since a new row shows no labels.
    """

    def fit(self, X: MatrixLike, y: MatrixLike) -> Self:
        """Fit, and set ``scores_`` and ``transduction_``."""
        Y = as_labels(y)
        scores = super().fit(X, Y).decision_function(X)
        residuals = np.nan_to_num(Y - scores - self._threshold())
        B = zero_diagonal_regression(residuals.T @ residuals, _LABEL_PENALTY)
        self.scores_ = scores + residuals @ B
        self.transduction_ = 1 * ((Y == 1) | (self.scores_ > 0))
        return self


class SupplementedLabels(MLLRC):
    """ML-LRC that completes by its supplemented labels YS, not by XW."""

    def fit(self, X: MatrixLike, y: MatrixLike) -> Self:
        """Fit, and set ``scores_`` and ``transduction_``."""
        self.scores_ = super().fit(X, y).supplement(y)
        added = self.scores_ > self.threshold_
        self.transduction_ = 1 * ((as_labels(y) == 1) | added)
        return self
