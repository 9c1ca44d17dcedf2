"""What rounding in the ridge regression does to ML-LRC's certificate.

For any S the best weights are ``W = PS``, where P is the ridge fit of Y, and
what remains of the first two terms is ``tr(S'MS)``. The reduced solver proves
its gap for that M. Here the error of M itself is added.
"""

import warnings
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.extmath import row_norms

from mlnotes._checks import column_name
from mlnotes._typing import Array, Matrix
from mlnotes.optim import Result
from mlnotes.regression.centring import subtract_row, typical_row
from mlnotes.regression.ridge import RidgeFit

# Below this objective, an error is measured against it instead.
NEAR_ZERO = 1e-3
# The most relative error in the objective that goes without a warning.
_TOLERATED = 5e-7
# A column stands out if its mean or its scale is off by this factor.
_OUT_OF_SCALE = 1e3


def certified_gap(
    result: Result, ridge: RidgeFit, X: Matrix | None, names: Any
) -> float:
    """Return the solver's gap plus rounding; or warn, and return NaN.

    X, if the rows are at hand, and its columns' ``names`` are for the warning.
    """
    error = np.inf
    if np.isfinite(ridge.error).all():
        # Entry (j, k) of M is off by at most sqrt(error[j] error[k]). The
        # optimum's S is not known, so allow for this one and for I.
        mixed = np.sum((np.sqrt(ridge.error) @ abs(result.solution)) ** 2)
        error = max(mixed, ridge.error.sum() * result.solution.any())
        error /= max(result.objective, NEAR_ZERO)
    if error <= _TOLERATED:
        return float(result.gap + error * (1 + result.gap))
    warnings.warn(
        "Rounding may have left the model short of the optimum, so dual_gap_ "
        f"is NaN. {_cause(ridge, X, names)}",
        ConvergenceWarning,
        stacklevel=4,
    )
    return np.nan


def _cause(ridge: RidgeFit, X: Matrix | None, names: Any) -> str:
    if ridge.sums is not None:
        mean = ridge.sums.x_mean
        variance = ridge.sums.xx.diagonal() / ridge.sums.n
    elif X is not None:
        mean, shifted = X.mean(axis=0), subtract_row(X, typical_row(X))
        variance = row_norms(shifted.T, squared=True) / X.shape[0]
        variance -= shifted.mean(axis=0) ** 2
    else:
        return (
            "The kernel is nearly singular at this lambda1: raise lambda1, "
            "or standardise the features."
        )
    deviation = np.sqrt(variance.clip(0))
    factors = _out_of_scale(mean, deviation)
    j = int(factors.argmax())
    if factors[j] < _OUT_OF_SCALE:
        return (
            "Some columns of X are, or nearly are, sums of others: drop "
            "them, or raise lambda1."
        )
    return (
        f"{column_name(j, names)} of X has mean {mean[j]:.3g} and standard "
        f"deviation {deviation[j]:.3g}: standardise it, or use MLLRCCV."
    )


def _out_of_scale(mean: Array, deviation: Array) -> Array:
    """By what factor each column is too far from 0, or too wide."""
    varies = deviation > 0
    usual = min(np.median(deviation[varies]), 1) if varies.any() else 1
    return np.maximum(
        abs(mean) / np.where(varies, deviation, usual), deviation / usual
    )
