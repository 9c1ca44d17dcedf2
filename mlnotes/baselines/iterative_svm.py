"""The iterative SVM: grow a set of negatives by self-training.

Liu, Dai, Li, Lee and Yu, "Building text classifiers using positive and
unlabeled examples", ICDM 2003.
"""

from typing import Any, Self

import numpy as np

from mlnotes._checks import check_share
from mlnotes._typing import Array, MatrixLike
from mlnotes.baselines._completers import WeakLabelClassifier
from mlnotes.baselines._svm import KernelClassifier, fit_svm


def reliable_negatives(K: Array, y: Array, share: float) -> Array:
    """Mark the share of the unlabelled rows that looks least positive.

    A row looks positive if its mean similarity to the positives exceeds
    that to the unlabelled rows.
    """
    unlabelled = np.flatnonzero(y == 0)
    contrast = y / max(y.sum(), 1) - (1 - y) / max(len(unlabelled), 1)
    order = (K @ contrast)[unlabelled].argsort(kind="stable")
    negative = np.zeros(len(y), dtype=bool)
    negative[unlabelled[order[: int(np.ceil(share * len(order)))]]] = True
    return negative


def grow_negatives(
    K: Array, y: Array, negative: Array, C: float
) -> list[tuple[Array, float]]:
    """Return the SVM of each round, as ``(coef, b)``.

    Every round but the last adds a negative, so the loop ends.
    """
    models = []
    while True:
        used = negative | (y == 1)
        coef, b = fit_svm(K, y, C, rows=used)
        models.append((coef, b))
        rejected = ~used & (K @ coef + b <= 0)
        if not rejected.any():
            return models
        negative = negative | rejected


class IterativeSVM(KernelClassifier, WeakLabelClassifier):
    """Train on reliable negatives, add the rows rejected, and repeat.

    Each label keeps its last SVM, unless that rejects more than 5% of the
    observed positives; it then keeps its first.

    Parameters
    ----------
    C : float
        The SVM's cost.
    reliable : float
        The share of the unlabelled rows that starts as negative. With 1
        the method is one plain SVM.
    kernel : {"rbf", "linear", "precomputed"}
        With ``"precomputed"``, X holds the kernel against the training rows.
    width : float or "auto"
        The h of ``exp(-distance^2 / (2 h^2))``. ``"auto"`` gives the median
        pair of rows the similarity ``1 / e``.
    zeros : {"auto", "absent", "unobserved"}
        Which 0s are a known "no", and stay 0; see `LabelCompleter`.

    Attributes
    ----------
    n_rounds_ : ndarray of shape (c,)
        The number of SVMs fitted for each label.
    dual_coef_, intercept_ : ndarray of shapes (n, c) and (c,)
        The scores are ``K @ dual_coef_ + intercept_``.
    scores_ : ndarray of shape (n, c)
        The scores of the training rows.
    transduction_ : ndarray of shape (n, c)
        The completed 0/1 labels. It holds every observed one.

    Examples
    --------
    >>> X, y = [[0], [0.1], [0.2], [3], [3.1]], [1, 0, 1, 0, 0]
    >>> IterativeSVM().fit(X, y).transduction_.ravel()
    array([1, 1, 1, 0, 0])
    """

    def __init__(
        self,
        *,
        C: float = 1.0,
        reliable: float = 0.5,
        kernel: str = "rbf",
        width: Any = "auto",
        zeros: str = "auto",
    ) -> None:
        self.C = C
        self.reliable = reliable
        self.kernel = kernel
        self.width = width
        self.zeros = zeros

    def fit(self, X: MatrixLike, y: MatrixLike) -> Self:
        """Fit to features X of shape (n, d) and labels y of shape (n, c)."""
        check_share(self.reliable, "reliable")
        K, Y = self._training_kernel(X, y)
        self.dual_coef_ = np.zeros(Y.shape)
        self.intercept_ = np.zeros(Y.shape[1])
        self.n_rounds_ = np.zeros(Y.shape[1], dtype=int)
        for k, label in enumerate(Y.T):
            negative = reliable_negatives(K, label, self.reliable)
            models = grow_negatives(K, label, negative, self.C)
            coef, b = models[-1]
            if label @ (K @ coef + b <= 0) > 0.05 * label.sum():
                coef, b = models[0]
            self.dual_coef_[:, k], self.intercept_[k] = coef, b
            self.n_rounds_[k] = len(models)
        scores = self._scores(K)
        self._complete(Y, scores, scores > 0)
        return self._finish(X, y)
