"""The biased SVM: unlabelled rows are negatives that cost less to get wrong.

Liu, Dai, Li, Lee and Yu, "Building text classifiers using positive and
unlabeled examples", ICDM 2003.
"""

from typing import Any, Self

import numpy as np

from mlnotes._checks import check_weight
from mlnotes._typing import Array, MatrixLike, Seed
from mlnotes.baselines._completers import WeakLabelClassifier
from mlnotes.baselines._svm import KernelClassifier, fit_svm, held_out_folds

# The weight 2 / r - 1 suits the keep rate r: here 1, 1/2, ... 1/16.
_WEIGHTS = (1.0, 3.0, 7.0, 15.0, 31.0)


def pu_score(y: Array, f: Array) -> float:
    """Squared recall over the share of rows predicted positive.

    If positives are observed at random, this estimates precision times
    recall, up to a constant, from the observed labels y alone.

    Examples
    --------
    >>> pu_score(np.array([1, 0, 0, 0]), np.array([1, 1, 0, 0]))
    2.0
    """
    if not (y.any() and f.any()):
        return 0.0
    return float(f[y == 1].mean() ** 2 / f.mean())


class BiasedSVM(KernelClassifier, WeakLabelClassifier):
    """An SVM for each label, with a higher cost on the observed positives.

    It minimises ``|w|^2 / 2 + C (positive_weight * slack of the positives
    + slack of the unlabelled rows)``, by libSVM.

    Parameters
    ----------
    C : float
        The cost for an unlabelled row.
    positive_weight : float or "auto"
        How many times more a positive costs. For a keep rate r, theory
        suggests ``2 / r - 1``. ``"auto"`` chooses from 1, 3, 7, 15 and 31
        for each label, by squared recall over the share predicted
        positive on a held-out third of the rows.
    kernel : {"rbf", "linear", "precomputed"}
        With ``"precomputed"``, X holds the kernel against the training rows.
    width : float or "auto"
        The h of ``exp(-distance^2 / (2 h^2))``. ``"auto"`` gives the median
        pair of rows the similarity ``1 / e``.
    random_state : int, Generator or None
        The seed of the held-out rows.
    zeros : {"auto", "absent", "unobserved"}
        Which 0s are a known "no", and stay 0; see `LabelCompleter`.

    Attributes
    ----------
    positive_weight_ : ndarray of shape (c,)
        The weight used for each label.
    dual_coef_, intercept_ : ndarray of shapes (n, c) and (c,)
        The scores are ``K @ dual_coef_ + intercept_``.
    scores_ : ndarray of shape (n, c)
        The scores of the training rows.
    transduction_ : ndarray of shape (n, c)
        The completed 0/1 labels. It holds every observed one.

    Examples
    --------
    >>> X, y = [[0], [0.1], [0.2], [3], [3.1]], [1, 0, 1, 0, 0]
    >>> BiasedSVM(positive_weight=3).fit(X, y).transduction_.ravel()
    array([1, 1, 1, 0, 0])
    """

    def __init__(
        self,
        *,
        C: float = 1.0,
        positive_weight: Any = "auto",
        kernel: str = "rbf",
        width: Any = "auto",
        random_state: Seed = 0,
        zeros: str = "auto",
    ) -> None:
        self.C = C
        self.positive_weight = positive_weight
        self.kernel = kernel
        self.width = width
        self.random_state = random_state
        self.zeros = zeros

    def fit(self, X: MatrixLike, y: MatrixLike) -> Self:
        """Fit to features X of shape (n, d) and labels y of shape (n, c)."""
        K, Y = self._training_kernel(X, y)
        groups = self._groups(K)
        weights = [self._choose_weight(K, label, groups) for label in Y.T]
        coefs, intercepts = zip(
            *(fit_svm(K, Y[:, k], self.C, w) for k, w in enumerate(weights)),
            strict=True,
        )
        self.positive_weight_ = np.array(weights)
        self.dual_coef_ = np.column_stack(coefs)
        self.intercept_ = np.array(intercepts)
        scores = self._scores(K)
        self._complete(Y, scores, scores > 0)
        return self._finish(X, y)

    def _choose_weight(self, K: Array, y: Array, groups: Array) -> float:
        if self.positive_weight != "auto":
            weight = self.positive_weight
            check_weight(weight, "positive_weight", positive=True)
            return float(weight)
        folds = held_out_folds(y, 3, self.random_state, groups)
        if not folds:
            return _WEIGHTS[0]
        held = folds[0]
        seen, unseen = K[~held][:, ~held], K[held][:, ~held]
        seen = np.ascontiguousarray(seen)

        def quality(weight: float) -> float:
            coef, b = fit_svm(seen, y[~held], self.C, weight)
            return pu_score(y[held], unseen @ coef + b > 0)

        return max(_WEIGHTS, key=quality)
