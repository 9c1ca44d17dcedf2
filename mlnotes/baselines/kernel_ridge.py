"""Ridge regression with an RBF kernel, tuned by leave-one-out."""

from functools import reduce
from operator import add
from typing import Self

import numpy as np

from mlnotes._base import MultiLabelClassifier
from mlnotes._blocks import row_blocks, sample_rows
from mlnotes._checks import check_choice
from mlnotes._duplicates import groups_of_equal_rows
from mlnotes._typing import Array, Matrix, MatrixLike, Seed
from mlnotes.baselines._least_squares import CRITERIA
from mlnotes.regression.kernels import (
    DISTANCE_ENTRIES,
    rbf,
    rbf_times,
    squared_distances,
    training_kernel,
)
from mlnotes.regression.known_entries import fill_by_kernel, fill_unknown
from mlnotes.regression.nystroem import (
    MOST_EXACT_ROWS,
    MOST_LANDMARKS,
    Nystroem,
)
from mlnotes.regression.ridge import from_kernel, from_statistics
from mlnotes.regression.statistics import Statistics
from mlnotes.regression.tuning import (
    best_penalty,
    best_rbf,
    kernel_path,
    search_labels,
    search_rows,
)


class KernelRidge(MultiLabelClassifier):
    """`Ridge` with an RBF kernel: the control for any method that has one.

    The width and the penalty are chosen by leave-one-out, on at most 2,500
    rows. X is taken as given, so scale it first. Beyond 6,000 rows the
    kernel is taken through 2,000 landmarks, as in `MLLRCCV`. Unknown entries
    (NaN) are left out of the loss, and of the tuning; the width is then
    chosen on the 20 commonest labels.

    Parameters
    ----------
    criterion : {"ranking_loss", "squared_error", "average_precision"}
        What they are chosen for.
    random_state : int, Generator or None
        Seeds the sample of rows, and the landmarks.

    Attributes
    ----------
    width_, penalty_ : float
        The h of ``exp(-distance^2 / (2 h^2))``, and the penalty.
    dual_coef_, intercept_ : ndarray of shapes (m, c) and (c,)
        The scores are ``K @ dual_coef_ + intercept_``, where K is the kernel
        with the m rows of ``X_fit_``: all the rows, or the landmarks.

    Examples
    --------
    >>> X = np.linspace(-3, 3, 60)[:, None]
    >>> Y = np.hstack([abs(X) < 1, abs(X) >= 1])
    >>> KernelRidge().fit(X, Y).predict([[0.0], [2.5]]).tolist()
    [[1, 0], [0, 1]]
    """

    accepts_unknown = True

    def __init__(
        self, *, criterion: str = "ranking_loss", random_state: Seed = 0
    ) -> None:
        self.criterion = criterion
        self.random_state = random_state

    def fit(self, X: MatrixLike, y: MatrixLike) -> Self:
        """Fit to features X of shape (n, d) and labels y of shape (n, c)."""
        check_choice(self.criterion, "criterion", CRITERIA)
        X, Y = self._training_data(X, y)
        rng = np.random.default_rng(self.random_state)
        self.width_, self.penalty_ = 1.0, 1.0
        if len(Y) > 1:
            rows = sample_rows(len(Y), search_rows(Y), rng)
            self._tune(X[rows], Y[rows], groups_of_equal_rows(X)[rows])
        if len(Y) <= MOST_EXACT_ROWS:
            self._fit_exactly(X, Y)
        else:
            self._fit_through(
                X[sample_rows(len(Y), MOST_LANDMARKS, rng)], X, Y
            )
        return self

    def _tune(self, X: Matrix, Y: Array, groups: Array) -> None:
        some, loss = Y[:, search_labels(Y)], CRITERIA[self.criterion]
        best = best_rbf(X, some, groups, loss)
        self.width_ = best.width or 1.0
        if some.shape != Y.shape:  # rare labels call for a larger penalty
            K = rbf(squared_distances(X), self.width_)
            best = best_penalty(kernel_path(K, Y), groups, loss)
        self.penalty_ = best.penalty

    def _fit_exactly(self, X: Matrix, Y: Array) -> None:
        advice = "Fit it on a sample of the rows."
        K, _ = training_kernel(X, "rbf", self.width_, "KernelRidge", advice)
        Y = fill_by_kernel(K, Y, self.penalty_)
        fit = from_kernel(K, Y, self.penalty_, fit_intercept=True)
        self.X_fit_ = X.copy()
        self.dual_coef_, self.intercept_ = fit.P, fit.offset

    def _fit_through(self, landmarks: Matrix, X: Matrix, Y: Array) -> None:
        nystroem = Nystroem(landmarks, self.width_)
        blocks = list(row_blocks(len(Y), MOST_LANDMARKS, DISTANCE_ENTRIES))
        if np.isnan(Y).any():
            Y = fill_unknown(nystroem.transform_all(X), Y, self.penalty_)
        sums = reduce(
            add,
            (Statistics.of(nystroem.transform(X[i]), Y[i]) for i in blocks),
        )
        fit = from_statistics(sums, self.penalty_, fit_intercept=True)
        self.X_fit_ = landmarks
        self.dual_coef_, self.intercept_ = (
            nystroem.rotation @ fit.P,
            fit.offset,
        )

    def decision_function(self, X: MatrixLike) -> Array:
        """Return the scores minus one half, of shape (n, c)."""
        X = self._new_rows(X)
        scores = rbf_times(X, self.X_fit_, self.width_, self.dual_coef_)
        return scores + self.intercept_ - 0.5
