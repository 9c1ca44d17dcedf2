"""Let the labels decide whether dense columns are standardised."""

from typing import Any, Self

import numpy as np

from mlnotes._blocks import sample_rows
from mlnotes._duplicates import groups_of_equal_rows
from mlnotes._labels import as_labels
from mlnotes._typing import Matrix
from mlnotes.features.scaling import Scaler
from mlnotes.regression.known_entries import known_mean
from mlnotes.regression.leave_one_out import RidgePath, left_out_scores
from mlnotes.regression.tuning import best_penalty, by_squared_error

_SAMPLE_ROWS = 1000
_STANDARD_ERRORS = 2.0


class ScalerCV(Scaler):
    """`Scaler`, which standardises dense columns only if that does not hurt.

    Measurements in different units need it. In an embedding the short columns
    are mostly noise, which it would magnify. So it is compared with one
    common scale, by ridge's leave-one-out error on at most 1,000 rows.
    That is taken if it wins by two standard errors.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(100, 30))
    >>> y, sizes = X[:, :1] > 0, 0.7 ** np.arange(30)
    >>> [ScalerCV().fit(X * each, y).kind_ for each in (sizes, sizes[::-1])]
    ['common', 'standard']
    """

    def fit(self, X: Matrix, y: Any = None) -> Self:
        """Learn the scales from X, and their kind from the labels ``y``."""
        super().fit(X)
        if y is None or self.kind != "auto" or self.kind_ != "standard":
            return self
        rows = sample_rows(X.shape[0], _SAMPLE_ROWS, np.random.default_rng(0))
        X, Y = X[rows], as_labels(y)[rows]
        Y = np.where(np.isnan(Y), known_mean(Y), Y)
        groups, errors = groups_of_equal_rows(X), {}
        for kind in "standard", "common":
            self.kind_ = kind
            path = RidgePath.of_features(self.transform(X), Y)
            best = best_penalty(path, groups, by_squared_error)
            scores = left_out_scores(path, best.penalty, groups)
            errors[kind] = np.sum((scores - Y) ** 2, axis=1)
        first = np.unique(groups, return_index=True)[1]
        gain = (errors["standard"] - errors["common"])[first]
        # The constant keeps rounding from deciding between equals.
        margin = _STANDARD_ERRORS * np.sqrt(len(gain)) * gain.std() + 1e-3
        self.kind_ = "common" if gain.sum() > margin else "standard"
        return self
