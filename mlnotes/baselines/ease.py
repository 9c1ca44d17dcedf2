"""EASE: regress each label on the other labels of its row.

Steck, "Embarrassingly shallow autoencoders for sparse data", WWW 2019.
"""

from typing import Self

from mlnotes._checks import require_memory
from mlnotes._labels import with_unused_labels
from mlnotes._typing import MatrixLike
from mlnotes.baselines._completers import FeaturelessClassifier
from mlnotes.regression.zero_diagonal import zero_diagonal_regression


class EASE(FeaturelessClassifier):
    """Score each entry from the other labels of its row, without features.

    A new row shows no labels, so ``decision_function`` can only give the
    label frequencies. To score rows that have labels, use ``Y @ B_``.
    At most 10,000 labels may be in use.

    Parameters
    ----------
    penalty : float
        The weight of ``|B|^2``.
    keep_rate : float, optional
        The share of true labels that is observed. With it, a score is read
        as the probability of being observed, and a label is added where the
        entry more likely hides it than not. Without it, nothing is added.
    zeros : {"auto", "absent", "unobserved"}
        Which 0s are a known "no", and stay 0; see `LabelCompleter`.

    Attributes
    ----------
    B_ : ndarray of shape (c, c)
        The regression of each label on the others.
    scores_ : ndarray of shape (n, c)
        ``Y @ B_``.
    transduction_ : ndarray of shape (n, c)
        The completed 0/1 labels. It holds every observed one.

    Examples
    --------
    >>> X, Y = [[0]] * 4, [[1, 1, 0], [1, 1, 0], [1, 0, 0], [0, 0, 1]]
    >>> EASE(penalty=1, keep_rate=0.5).fit(X, Y).transduction_[2]
    array([1, 1, 0])
    """

    def __init__(
        self,
        *,
        penalty: float = 100.0,
        keep_rate: float | None = None,
        zeros: str = "auto",
    ) -> None:
        self.penalty = penalty
        self.keep_rate = keep_rate
        self.zeros = zeros

    def fit(self, X: MatrixLike, y: MatrixLike) -> Self:
        """Fit to labels y of shape (n, c); X only has to match in rows."""
        _, Y, used = self._training_data_in_use(X, y)
        require_memory(40 * len(used) ** 2, f"EASE on {len(used):,} labels")
        B = zero_diagonal_regression(Y.T @ Y, self.penalty)
        c = self._n_labels
        self.B_ = with_unused_labels(B, used, c, square=True)
        g = with_unused_labels(Y @ B, used, c)
        self._complete_from_probability(with_unused_labels(Y, used, c), g)
        return self._finish(X, y)
