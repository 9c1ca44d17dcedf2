"""Losses for rows that show a single one of their labels.

Cole et al., "Multi-label learning from single positive labels", CVPR 2021,
and Zhou et al., "Acknowledging the unknown for multi-label learning with
single positive labels", ECCV 2022. Both train networks; ours is linear.
"""

from typing import Any

import numpy as np
from scipy.special import expit

from mlnotes._checks import check_choice, check_share, check_weight
from mlnotes._typing import Array, Matrix, Seed
from mlnotes.baselines._self_tuning import SmoothLossClassifier
from mlnotes.optim import Result
from mlnotes.regression.known_entries import known_mean
from mlnotes.regression.one_vs_all import Loss, logistic, one_vs_all_objective
from mlnotes.regression.threshold import share_threshold

LOSSES = ("assume_negative", "weighted", "entropy")


def single_positive_loss(Y: Array, loss: str, alpha: float = 0.1) -> Loss:
    """``-log p`` on the 1s of Y, and the named loss on its 0s."""
    check_choice(loss, "loss", LOSSES)
    check_weight(alpha, "alpha", positive=True)
    ones, zeros = 1.0 * (Y == 1), 1.0 * (Y == 0)
    if loss == "assume_negative":
        return logistic(ones, zeros)
    if loss == "weighted":
        return logistic(ones, zeros / max(Y.shape[1] - 1, 1))
    on_ones, weights = logistic(ones, 0 * zeros), alpha * zeros

    def with_entropy(F: Array) -> tuple[Array, Array, Array]:
        value, slope, curvature = on_ones(F)
        p = expit(F)
        entropy, variance = np.logaddexp(0, F) - p * F, p * (1 - p)
        return (
            value - weights * entropy,
            slope + weights * variance * F,
            curvature + weights * variance * (1 + (1 - 2 * p) * F),
        )

    return with_entropy


def single_positive_objective(
    X: Matrix,
    Y: Array,
    W: Array,
    b: Array,
    penalty: float,
    loss: str,
    alpha: float = 0.1,
) -> float:
    """The loss of ``XW + b``, plus the regularisers."""
    entries = single_positive_loss(Y, loss, alpha)
    return one_vs_all_objective(X, entries, W, b, penalty)


class SinglePositive(SmoothLossClassifier):
    """Logistic regression that gives its negatives less weight.

    With p the sigmoid of a score, an observed label costs ``-log p``, and any
    other entry ::

        assume_negative   -log(1 - p)
        weighted          -log(1 - p) / (c - 1)
        entropy           -alpha H(p), where H is the entropy

    It minimises their sum plus ``penalty |W|^2 / 2 + 0.1 |b|^2 / 2``. The last
    loss is not convex, and the solver finds a stationary point. Rows may show
    any number of labels, and unknown entries (NaN) are left out.

    The last two losses raise every score, so p is no probability. `predict`
    therefore takes the threshold at which the training rows get as many
    labels as they are thought to have.

    Parameters
    ----------
    penalty : float or "auto"
        The weight of W. ``"auto"`` takes the one with
        the best average precision on held-out training rows.
    loss : {"weighted", "assume_negative", "entropy"}
        As above.
    alpha : float
        The weight of the entropy.
    keep_rate : float
        The share of the true labels that is observed. With one label shown of
        k, it is 1/k. It sets ``threshold_``, and changes no ranking.
    scale : bool
        Whether to scale the features as `MLLRCCV` does, and then to rows of
        mean squared length 1. ``coef_`` and the weights refer to the result.
    tol, max_iter
        The relative bound on the gain that is left to stop at, and
        the Newton steps after which it warns instead.
    random_state : int, Generator or None
        Seeds the held-out rows.

    Attributes
    ----------
    coef_, intercept_ : ndarray of shapes (c, d) and (c,)
        The scores are ``X @ coef_.T + intercept_``, for the scaled X.
    penalty_, objective_ : float
        The regularisation weight used, and the objective that was reached.
    threshold_ : float
        The score above which a label is predicted.

    Examples
    --------
    >>> X = np.linspace(0, 1, 40)[:, None]
    >>> Y = np.hstack([X < 0.5, X > 0.5])
    >>> SinglePositive().fit(X, Y).predict([[0.1]])
    array([[1, 0]])
    """

    def __init__(
        self,
        *,
        penalty: Any = "auto",
        loss: str = "weighted",
        alpha: float = 0.1,
        keep_rate: float = 1.0,
        scale: bool = True,
        tol: float = 1e-6,
        max_iter: int = 200,
        random_state: Seed = 0,
    ) -> None:
        self.penalty = penalty
        self.loss = loss
        self.alpha = alpha
        self.keep_rate = keep_rate
        self.scale = scale
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state

    def _check_parameters(self, Y: Array) -> None:
        check_share(self.keep_rate, "keep_rate")

    def _loss(self, Y: Array) -> Loss:
        return single_positive_loss(Y, self.loss, self.alpha)

    def _set_attributes(self, result: Result, scores: Array, Y: Array) -> None:
        share = known_mean(Y).mean() / self.keep_rate
        # No label that never occurs may pass, whatever the keep rate.
        unused = scores[:, ~np.any(Y == 1, axis=0)].max(initial=-np.inf)
        self.threshold_ = max(share_threshold(scores, share), float(unused))
