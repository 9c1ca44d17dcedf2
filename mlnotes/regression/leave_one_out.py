"""Ridge regression's score for each row, had it been fitted without it."""

from collections.abc import Iterable, Sequence
from typing import Self

import numpy as np
from scipy import linalg
from sklearn.utils.extmath import safe_sparse_dot

from mlnotes._duplicates import with_copies
from mlnotes._typing import Array, Matrix
from mlnotes.regression.centring import (
    centre,
    centre_kernel,
    subtract_row,
    typical_row,
)
from mlnotes.regression.eigenbasis import (
    Eigenbasis,
    eigenbasis,
    principal_axes,
)


def leave_one_out(
    fitted: Array, Y: Array, leverage: Array, groups: Array | None = None
) -> Array:
    """Take each row's own labels out of its fit.

    The fit of row i is ``leverage[i] * Y[i]`` plus terms from other rows.
    If Y has unknown entries, there is a leverage for each entry, and theirs is
    0. A copy of row i enters its fit as it does itself, so the rows in one of
    the ``groups`` of equal rows are taken out together.

    Examples
    --------
    >>> Y = np.array([[1.0], [0.0]])  # the mean is 0.5, each leverage 0.5
    >>> leave_one_out(np.full((2, 1), 0.5), Y, np.full(2, 0.5)).ravel()
    array([0., 1.])
    """
    if leverage.ndim == 2:
        Y = np.nan_to_num(Y)
    own = leverage.reshape(len(Y), -1)
    if groups is not None and (sizes := np.bincount(groups)).max() > 1:
        # The fits of copies differ only by rounding, which would break ties.
        fitted = with_copies(fitted, groups) / sizes[groups, None]
    others = 1 - with_copies(own, groups)
    others[abs(others) < 1e-15] = np.inf  # no other row is known: score 0
    return (fitted - with_copies(own * Y, groups)) / others


class _Path:
    """A subclass writes ``fit``."""

    def fit(self, penalty: float) -> tuple[Array, Array]:
        raise NotImplementedError

    def fits(
        self, penalties: Sequence[float]
    ) -> Iterable[tuple[Array, Array]]:
        """The ``fit`` at each penalty."""
        return map(self.fit, penalties)


class RidgePath(_Path):
    """Ridge regression with an intercept, for every penalty at once.

    The centred kernel is ``U diag(squares) U'``.
    """

    def __init__(self, squares: Array, U: Array, Y: Array) -> None:
        self.squares, self.U, self.Y = squares, U, Y
        self.mean = Y.mean(axis=0)
        self.along = U.T @ (Y - self.mean)
        self.unit = squares.sum() / len(Y) or 1.0  # a row's squared length

    @classmethod
    def of_kernel(cls, K: Array, Y: Array) -> Self:
        """Single precision halves the time, and is ample for a choice."""
        squares, U = eigenbasis(centre_kernel(K).astype(np.float32))
        # Centred again in double precision. Two labels that differ in one row
        # alone then tie in its left-out scores, and rounding orders nothing.
        return cls(squares, U - U.mean(axis=0), Y)

    @classmethod
    def of_axes(cls, X: Array, axes: Eigenbasis, Y: Array) -> Self:
        """The linear kernel, for a centred X and its principal axes."""
        return cls(axes.values, X @ axes.V / np.sqrt(axes.values), Y)

    @classmethod
    def of_features(cls, X: Matrix, Y: Array) -> Self:
        """The linear kernel, for features that have been scaled."""
        if X.shape[1] >= X.shape[0]:
            X = subtract_row(X, typical_row(X))
            return cls.of_kernel(safe_sparse_dot(X, X.T, dense_output=True), Y)
        X, _ = centre(X)
        return cls.of_axes(X, principal_axes(X), Y)

    def fit(self, penalty: float) -> tuple[Array, Array]:
        """Return the fitted values ``HY``, and the diagonal of H."""
        U = self.U
        kept = self.squares / (self.squares + penalty)
        fitted = self.mean + U @ (kept[:, None] * self.along)
        leverage = 1 / len(U) + np.einsum("ik,ik,k->i", U, U, kept)
        return fitted, leverage


class CholeskyPath(_Path):
    """The same ``fit`` by one Cholesky factor for each penalty.

    For a few penalties this is several times cheaper than the eigenbasis.
    """

    def __init__(self, K: Array, Y: Array) -> None:
        self.K, self.Y = centre_kernel(K).astype(np.float32), Y

    def fit(self, penalty: float) -> tuple[Array, Array]:
        """Return the fitted values ``HY``, and the diagonal of H."""
        n, centred = len(self.Y), self.Y - self.Y.mean(axis=0)
        shifted = self.K.copy()
        shifted[np.diag_indices(n)] += penalty
        factor = linalg.cholesky(shifted.T, lower=True, overwrite_a=True)
        root, _ = linalg.lapack.strtri(factor, lower=1, overwrite_c=1)
        # root' root is the inverse; times the penalty, it makes residuals.
        residual = penalty * (root.T @ (root @ centred.astype(np.float32)))
        diagonal = np.einsum("ij,ij->j", root, root).astype(float)
        return self.Y - residual, 1 + 1 / n - penalty * diagonal


def left_out_scores(
    path: RidgePath | CholeskyPath, penalty: float, groups: Array | None = None
) -> Array:
    """The leave-one-out scores of every row, at one penalty."""
    fitted, leverage = path.fit(penalty)
    return leave_one_out(fitted, path.Y, leverage, groups)
