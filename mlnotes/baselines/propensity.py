"""Losses that correct for each label's own keep rate, its propensity.

Jain, Prabhu and Varma, KDD 2016, for the propensities; Qaraei, Schultheis,
Gupta and Babbar, WWW 2021, for the losses.
"""

from typing import Any

import numpy as np

from mlnotes._checks import check_choice, check_share_or_rates
from mlnotes._labels import jain_propensities, rates_in_order
from mlnotes._typing import Array, Matrix, Seed
from mlnotes.baselines._self_tuning import SmoothLossClassifier
from mlnotes.optim import Result
from mlnotes.regression import one_vs_all
from mlnotes.regression.known_entries import known_mean
from mlnotes.regression.one_vs_all import Loss, one_vs_all_objective

LOSSES = {
    "logistic": one_vs_all.logistic,
    "squared_hinge": one_vs_all.squared_hinge,
    "squared": one_vs_all.squared,
}


def propensity_loss(
    Y: Array, propensities: Array, loss: str = "logistic", form: str = "bound"
) -> Loss:
    """Weigh each entry's losses as a positive and as a negative."""
    check_choice(loss, "loss", LOSSES)
    check_choice(form, "form", ["bound", "unbiased"])
    J, Y, p = ~np.isnan(Y), np.nan_to_num(Y), propensities
    if form == "bound":
        return LOSSES[loss](Y * (2 / p - 1), J * (1 - Y))
    if loss == "squared_hinge":
        raise ValueError(
            'With loss="squared_hinge", form="unbiased" is not convex and can '
            'fall without limit. Use form="bound", or another loss.'
        )
    return LOSSES[loss](Y / p, J * (1 - Y / p))


def propensity_objective(
    X: Matrix,
    Y: Array,
    W: Array,
    b: Array,
    penalty: float,
    propensities: Array,
    loss: str = "logistic",
    form: str = "bound",
) -> float:
    """The weighted loss of ``XW + b``, plus the regularisers."""
    entries = propensity_loss(Y, propensities, loss, form)
    return one_vs_all_objective(X, entries, W, b, penalty)


class PropensityWeighted(SmoothLossClassifier):
    """A linear model for each label, corrected for the label's keep rate.

    With p the propensity, and ``l+`` and ``l-`` the losses of a score as a
    positive and as a negative, an entry y costs one of ::

        bound      y (2/p - 1) l+  +  (1 - y) l-
        unbiased   (y/p) l+        +  (1 - y/p) l-

    It minimises their sum plus ``penalty |W|^2 / 2 + 0.1 |b|^2 / 2``. Unknown
    entries (NaN) are left out. A positive score predicts the label.

    Parameters
    ----------
    penalty : float or "auto"
        The weight of W. ``"auto"`` takes the one with
        the best average precision on held-out training rows.
    propensities : "auto", float or array-like of shape (c,)
        ``"auto"`` is `masks.propensities`, a model made for collections with
        very many labels. It never says that nothing is missing, so give the
        rates if you know them.
    loss : {"logistic", "squared_hinge", "squared"}
        The last two aim at scores of -1 and +1.
    form : {"bound", "unbiased"}
        As above. The squared hinge has no convex unbiased form.
    scale : bool
        Whether to scale the features as `MLLRCCV` does, and then to rows of
        mean squared length 1. ``coef_`` and the weights refer to the result.
    tol, max_iter
        The relative bound on the distance from the optimum to stop at, and
        the Newton steps after which it warns instead.
    random_state : int, Generator or None
        Seeds the held-out rows.

    Attributes
    ----------
    coef_, intercept_ : ndarray of shapes (c, d) and (c,)
        The scores are ``X @ coef_.T + intercept_``, for the scaled X.
    penalty_, objective_ : float
        The regularisation weight used, and the objective that was reached.
    propensities_ : ndarray of shape (c,)
        The propensities used.

    Examples
    --------
    >>> X = np.linspace(0, 1, 40)[:, None]
    >>> Y = np.hstack([X < 0.5, X > 0.5])
    >>> PropensityWeighted().fit(X, Y).predict([[0.1]])
    array([[1, 0]])
    """

    def __init__(
        self,
        *,
        penalty: Any = "auto",
        propensities: Any = "auto",
        loss: str = "logistic",
        form: str = "bound",
        scale: bool = True,
        tol: float = 1e-6,
        max_iter: int = 200,
        random_state: Seed = 0,
    ) -> None:
        self.penalty = penalty
        self.propensities = propensities
        self.loss = loss
        self.form = form
        self.scale = scale
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state

    def _check_parameters(self, Y: Array) -> None:
        given, (n, c) = self.propensities, Y.shape
        if isinstance(given, str):
            check_choice(given, "propensities, if not numbers,", ["auto"])
            # Counts among the known entries, scaled up to all the rows.
            given = jain_propensities(n * known_mean(Y), n)
        given = rates_in_order(given, self._label_names, "propensities")
        self.propensities_ = check_share_or_rates(given, c, "propensities")

    def _loss(self, Y: Array) -> Loss:
        return propensity_loss(Y, self.propensities_, self.loss, self.form)

    def _set_attributes(self, result: Result, scores: Array, Y: Array) -> None:
        self.threshold_ = 0.0
