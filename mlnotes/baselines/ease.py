"""EASE: regress each label on the other labels of its row.

Steck, "Embarrassingly shallow autoencoders for sparse data", WWW 2019.
"""

import numpy as np

from mlnotes._checks import check_weight
from mlnotes._typing import Array
from mlnotes.baselines.label_frequency import LabelFrequency


def zero_diagonal_regression(G: Array, penalty: float) -> Array:
    """Minimise ``|Y - YB|^2 + penalty |B|^2`` with a zero diagonal in B.

    Parameters
    ----------
    G : ndarray of shape (c, c)
        ``Y'Y``.
    penalty : float
        Positive.

    Returns
    -------
    B : ndarray of shape (c, c)
        Column j predicts label j from the others.

    Examples
    --------
    >>> zero_diagonal_regression(np.array([[3, 2], [2, 4]]), 1).round(6)
    array([[0. , 0.5],
           [0.4, 0. ]])
    """
    check_weight(penalty, "penalty", positive=True)
    identity = np.eye(len(G))
    inverse = np.linalg.inv(G + penalty * identity)
    return identity - inverse / inverse.diagonal()


class EASE(LabelFrequency):
    """Score each cell from the other labels of its row, without features.

    A new row shows no labels, so ``decision_function`` can only give the
    label frequencies. To score rows that have labels, use ``Y @ B_``.

    Parameters
    ----------
    penalty : float
        The weight of ``|B|^2``.
    keep_rate : float, optional
        The share of true labels that is observed. With it, a score is read
        as the chance of being observed, and a label is added where the
        cell more likely hides it than not. Without it, nothing is added.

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
    >>> X, Y = np.zeros((4, 1)), [[1, 1, 0], [1, 1, 0], [1, 0, 0], [0, 0, 1]]
    >>> EASE(penalty=1, keep_rate=0.5).fit(X, Y).transduction_[2]
    array([1, 1, 0])
    """

    def __init__(
        self, *, penalty: float = 100.0, keep_rate: float | None = None
    ) -> None:
        self.penalty = penalty
        self.keep_rate = keep_rate

    def _observed_chance(self, Y: Array) -> Array:
        self.B_ = zero_diagonal_regression(Y.T @ Y, self.penalty)
        return Y @ self.B_
