"""What the SVM baselines share: the kernel, libSVM and the folds."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.svm import SVC
from sklearn.utils import Tags
from sklearn.utils.extmath import safe_sparse_dot

from mlnotes._base import MultiLabelClassifier
from mlnotes._checks import check_weight
from mlnotes._duplicates import group_totals, groups_of_equal_rows
from mlnotes._typing import Array, Matrix, MatrixLike, Seed
from mlnotes.regression.kernels import (
    check_kernel,
    rbf,
    squared_distances,
    training_kernel,
)


class KernelClassifier(MultiLabelClassifier):
    """A classifier that scores by ``K @ dual_coef_ + intercept_``."""

    C: float
    kernel: str
    width: Any
    dual_coef_: Array
    intercept_: Array

    def decision_function(self, X: MatrixLike) -> Array:
        """Return scores of shape (n, c), positive for predicted labels."""
        return self._scores(self._kernel(self._new_rows(X)))

    def _scores(self, K: Array) -> Array:
        return K @ self.dual_coef_ + self.intercept_

    def _training_kernel(
        self, X: MatrixLike, y: MatrixLike
    ) -> tuple[Array, Array]:
        """Return the kernel matrix of the training rows, and their labels."""
        check_weight(self.C, "C", positive=True)
        check_kernel(self.kernel, self.width)
        X, Y = self._training_data(X, y)
        method, advice = type(self).__name__, "Fit it on a sample of the rows."
        K, width = training_kernel(X, self.kernel, self.width, method, advice)
        if self.kernel != "precomputed":
            self.X_fit_ = X.copy()
        if width is not None:
            self.width_ = width
        return K, Y

    def _groups(self, K: Array) -> Array:
        """The groups of equal training rows, whose kernel is K."""
        is_given = self.kernel == "precomputed"
        return groups_of_equal_rows(K if is_given else self.X_fit_)

    def _kernel(self, X: Matrix) -> Array:
        if self.kernel == "precomputed":
            return X.toarray() if sparse.issparse(X) else X
        if self.kernel == "linear":
            return safe_sparse_dot(X, self.X_fit_.T, dense_output=True)
        return rbf(squared_distances(X, self.X_fit_), self.width_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        return tags


def fit_svm(
    K: Array,
    y: Array,
    C: float,
    positive_weight: float = 1.0,
    rows: Array | None = None,
) -> tuple[Array, float]:
    """Fit libSVM to one 0/1 label, on the rows of a boolean mask.

    Returns ``coef``, zero off those rows, and ``b``: the scores are
    ``K @ coef + b``. A label that never varies scores +1 or -1.
    """
    coef = np.zeros(len(y))
    used = np.arange(len(y)) if rows is None else np.flatnonzero(rows)
    if np.ptp(y[used]) == 0:
        return coef, 2.0 * y[used[0]] - 1
    svm = SVC(C=C, kernel="precomputed", class_weight={1: positive_weight})
    K = K if len(used) == len(y) else K[used].take(used, axis=1)
    svm.fit(K, y[used].astype(int))
    coef[used[svm.support_]] = svm.dual_coef_[0]
    return coef, float(svm.intercept_[0])


def held_out_folds(
    y: Array, n_folds: int, seed: Seed, groups: Array | None = None
) -> list[Array]:
    """Boolean masks that share out the 1s evenly, and the 0s too.

    There are fewer folds if either is scarce, and none if one of them
    occurs less than twice. Each of the ``groups`` of rows stays together.
    """
    groups = np.arange(len(y)) if groups is None else groups
    y = group_totals(y, groups) > 0
    n_folds = int(min(n_folds, y.sum(), len(y) - y.sum()))
    if n_folds < 2:
        return []
    order = np.lexsort([np.random.default_rng(seed).random(len(y)), y])
    fold = order.argsort() % n_folds
    return [fold[groups] == k for k in range(n_folds)]
