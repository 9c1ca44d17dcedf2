"""Elkan and Noto's correction for positives that went unlabelled.

Elkan and Noto, "Learning classifiers from only positive and unlabeled
data", KDD 2008.
"""

from typing import Any, Self

import numpy as np
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from mlnotes._checks import check_count, check_share
from mlnotes._typing import Array, MatrixLike, Seed
from mlnotes._unknown import condition_on_absences
from mlnotes.baselines._completers import WeakLabelClassifier
from mlnotes.baselines._svm import KernelClassifier, fit_svm, held_out_folds
from mlnotes.regression.keep_rate import hidden_posterior


def _fit_log_odds(
    K: Array, y: Array, C: float, folds: list[Array]
) -> tuple[Array, float, Array]:
    """Model the log-odds of being observed as ``K @ coef + b``.

    Returns coef and b, averaged over the folds, and the log-odds of each
    row under the fold that did not see it.
    """
    constant = logit(np.clip(y.mean(), 1e-12, 1 - 1e-12))
    coef, b, scores = np.zeros(len(y)), 0.0, np.zeros(len(y))
    for held in folds:
        # With equal costs a rare label would get a flat, useless score.
        fold_coef, fold_b = fit_svm(K, y, C, 1 / y.mean() - 1, ~held)
        scores[held] = (K @ fold_coef + fold_b)[held]
        coef += fold_coef / len(folds)
        b += fold_b / len(folds)
    slope, offset = 0.0, constant
    if scores.std() > 1e-9 and np.cov(scores, y)[0, 1] > 0:
        standard = (scores - scores.mean()) / scores.std()
        platt = LogisticRegression().fit(standard[:, None], y)
        slope = platt.coef_.item() / scores.std()
        offset = platt.intercept_.item() - slope * scores.mean()
    return slope * coef, slope * b + offset, slope * scores + offset


class ElkanNoto(KernelClassifier, WeakLabelClassifier):
    """Learn the probability g of being observed, then divide by the keep rate.

    For each label, g is an SVM with balanced costs and Platt's scaling,
    both cross-fitted. The method assumes that which positives are observed
    has nothing to do with the features.

    Parameters
    ----------
    C : float
        The SVM's cost for an unlabelled row.
    keep_rate : float or "auto"
        The share of true labels that is observed. ``"auto"`` is the mean
        of g over a label's held-out positives. That is right only if the
        features settle the label; otherwise it is too low, and too many
        labels are added.
    kernel : {"rbf", "linear", "precomputed"}
        With ``"precomputed"``, X holds the kernel against the training rows.
    width : float or "auto"
        The h of ``exp(-distance^2 / (2 h^2))``. ``"auto"`` gives the median
        pair of rows the similarity ``1 / e``.
    cv : int
        The number of folds. A label with fewer than two positives gets a
        constant g, and under ``"auto"`` is left as it is.
    random_state : int, Generator or None
        The seed of the folds.
    zeros : {"auto", "absent", "unobserved"}
        Which 0s are a known "no", and stay 0; see `LabelCompleter`.

    Attributes
    ----------
    keep_rate_ : ndarray of shape (c,)
        The keep rate of each label.
    observed_proba_ : ndarray of shape (n, c)
        g for the training rows, each while it was held out.
    scores_ : ndarray of shape (n, c)
        The probability that each training entry is true: 1 if it is observed.
    transduction_ : ndarray of shape (n, c)
        The completed 0/1 labels. It holds every observed one.

    Examples
    --------
    >>> X = np.repeat([[0.0], [1.0]], 30, axis=0)
    >>> y = [1, 0] * 15 + [0] * 30
    >>> int(ElkanNoto().fit(X, y).transduction_.sum())
    30
    """

    def __init__(
        self,
        *,
        C: float = 1.0,
        keep_rate: Any = "auto",
        kernel: str = "rbf",
        width: Any = "auto",
        cv: int = 3,
        random_state: Seed = 0,
        zeros: str = "auto",
    ) -> None:
        self.C = C
        self.keep_rate = keep_rate
        self.kernel = kernel
        self.width = width
        self.cv = cv
        self.random_state = random_state
        self.zeros = zeros

    def fit(self, X: MatrixLike, y: MatrixLike) -> Self:
        """Fit to features X of shape (n, d) and labels y of shape (n, c)."""
        check_count(self.cv, "cv", least=2)
        auto = self.keep_rate == "auto"
        if not auto:
            check_share(self.keep_rate, "keep_rate")
        K, Y = self._training_kernel(X, y)
        self.dual_coef_, g = np.zeros(Y.shape), np.zeros(Y.shape)
        self.intercept_ = np.zeros(Y.shape[1])
        self.keep_rate_ = np.full(Y.shape[1], 1.0 if auto else self.keep_rate)
        groups = self._groups(K)
        for k, label in enumerate(Y.T):
            folds = held_out_folds(label, self.cv, self.random_state, groups)
            coef, b, log_odds = _fit_log_odds(K, label, self.C, folds)
            self.dual_coef_[:, k], self.intercept_[k] = coef, b
            g[:, k] = expit(log_odds)
            if auto and folds:
                self.keep_rate_[k] = g[label == 1, k].mean()
        self.observed_proba_ = g
        posterior = np.maximum(Y, hidden_posterior(g, self.keep_rate_))
        condition_on_absences(posterior, self._known_absent(y))
        self._complete(Y, posterior, posterior > 0.5)
        return self._finish(X, y)

    def decision_function(self, X: MatrixLike) -> Array:
        """Return ``g / keep_rate - 1/2``, not capped, of shape (n, c)."""
        return expit(super().decision_function(X)) / self.keep_rate_ - 0.5

    def predict_proba(self, X: MatrixLike) -> Array:
        """Return ``min(1, g / keep_rate)``, of shape (n, c)."""
        return np.minimum(self.decision_function(X) + 0.5, 1.0)

    def _scores_of_new_rows(self, X: MatrixLike) -> Array:
        return self.predict_proba(X)
