"""Let the labels decide whether dense columns are standardised."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from mlnotes._blocks import sample_rows
from mlnotes._checks import check_choice, check_same_rows
from mlnotes._duplicates import groups_of_equal_rows
from mlnotes._labels import as_labels
from mlnotes._typing import Matrix
from mlnotes.features.scaling import Scaler
from mlnotes.regression.known_entries import known_mean
from mlnotes.regression.leave_one_out import RidgePath, left_out_scores
from mlnotes.regression.tuning import best_penalty, by_squared_error

_SAMPLE_ROWS = 1000
_STANDARD_ERRORS = 2.0


class ScalerCV(TransformerMixin, BaseEstimator, Scaler):
    """Scale raw features, dense or sparse, as their columns and labels ask.

    If three quarters of X are zeros, counts get tf-idf weights, other sparse
    values are divided by their column's largest, and a measurement that most
    rows have is standardised. A row then has about length 1.

    Otherwise the columns are standardised, as measurements in different units
    need. But in an embedding the short columns are mostly noise, which that
    would magnify. So one common scale is taken instead if it lowers ridge's
    leave-one-out error, on at most 1,000 rows, by two standard errors.

    Multiplying all of X by one number changes nothing.

    Parameters
    ----------
    kind : {"auto", "standard", "common", "tf-idf"}
        Any but the first treats all columns alike, whatever they hold.
    limit : float
        Standardised values are cut off here.

    Attributes
    ----------
    kind_ : {"standard", "common", "tf-idf", "max-abs"}
        What was done to most of the columns.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(100, 30))
    >>> y, sizes = X[:, :1] > 0, 0.7 ** np.arange(30)
    >>> [ScalerCV().fit(X * each, y).kind_ for each in (sizes, sizes[::-1])]
    ['common', 'standard']
    """

    def fit(self, X: Matrix, y: Any = None) -> Self:
        """Learn the scales from X, and their kind from the labels ``y``."""
        check_choice(
            self.kind, "kind", ["auto", "standard", "common", "tf-idf"]
        )
        X = validate_data(self, X, accept_sparse="csr", dtype=np.float64)
        Scaler.fit(self, X)
        if y is None or self.kind != "auto" or self.kind_ != "standard":
            return self
        check_same_rows(X, Y := as_labels(y))
        rows = sample_rows(X.shape[0], _SAMPLE_ROWS, np.random.default_rng(0))
        X, Y = X[rows], Y[rows]
        Y = np.where(np.isnan(Y), known_mean(Y), Y)
        groups, errors = groups_of_equal_rows(X), {}
        for kind in "standard", "common":
            self.kind_ = kind
            path = RidgePath.of_features(Scaler.transform(self, X), Y)
            best = best_penalty(path, groups, by_squared_error)
            scores = left_out_scores(path, best.penalty, groups)
            errors[kind] = np.sum((scores - Y) ** 2, axis=1)
        first = np.unique(groups, return_index=True)[1]
        gain = (errors["standard"] - errors["common"])[first]
        # The constant keeps rounding from deciding between equals.
        margin = _STANDARD_ERRORS * np.sqrt(len(gain)) * gain.std() + 1e-3
        self.kind_ = "common" if gain.sum() > margin else "standard"
        return self

    def transform(self, X: Matrix) -> Matrix:
        """Return the scaled rows: CSR if they are wide and mostly zero."""
        check_is_fitted(self)
        X = validate_data(
            self, X, reset=False, accept_sparse="csr", dtype=np.float64
        )
        return Scaler.transform(self, X)
