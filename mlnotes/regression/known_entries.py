"""Ridge regression that leaves unknown entries (NaN) out of its loss.

Each column is then a regression on its own rows. If the unknown entries are
filled with its predictions, their residuals are zero, so plain ridge
regression of the filled matrix has the same weights.
"""

import warnings
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.extmath import row_norms, safe_sparse_dot

from mlnotes._typing import Array, Matrix
from mlnotes.optim.conjugate_gradients import conjugate_gradients
from mlnotes.regression.centring import (
    centre,
    centre_kernel,
    subtract_row,
    typical_row,
)
from mlnotes.regression.eigenbasis import eigenbasis, principal_axes
from mlnotes.regression.ridge import (
    dual_weights,
    linear_kernel,
    smaller_system,
    solve_ridge,
)

_MAX_ITER = 5000


def weighted_mean(A: Array, weights: Array) -> Array:
    """The mean of each column; 0 if its weights are all zero."""
    total = weights.sum(axis=0)
    return np.sum(weights * A, axis=0) / np.where(total > 0, total, 1)


def known_mean(Y: Array) -> Array:
    """The mean of each column's known entries; 0 if it has none."""
    return weighted_mean(np.nan_to_num(Y), ~np.isnan(Y))


def patterns(known: Array) -> Iterator[tuple[Array, Array]]:
    """Group the columns by their known rows: yield masks (rows, columns)."""
    _, first, group = np.unique(
        np.packbits(known, axis=0).T,
        axis=0,
        return_index=True,
        return_inverse=True,
    )
    for k, column in enumerate(first):
        if known[:, column].any():
            yield known[:, column], group.ravel() == k


def fill_unknown(
    X: Matrix, Y: Array, penalty: float, fit_intercept: bool = True
) -> Array:
    """Replace each NaN of Y by ridge's prediction from the known entries.

    Examples
    --------
    >>> X = np.array([[0.0], [1], [2]])
    >>> fill_unknown(X, np.array([[0], [np.nan], [1]]), 0).ravel()
    array([0. , 0.5, 1. ])
    """
    unknown = np.isnan(Y)
    if not unknown.any():
        return Y
    X = subtract_row(X, fit_intercept * typical_row(X))
    if smaller_system(X) == "rows":
        return fill_by_kernel(linear_kernel(X), Y, penalty, fit_intercept)
    J, filled = ~unknown, np.nan_to_num(Y)

    def residual(A: Array) -> Array:
        """On the known entries, after the best intercept."""
        return J * (A - fit_intercept * weighted_mean(A, J))

    # The same system for all the rows is nearly that of every column.
    sizes = row_norms(X.T, squared=True)
    if smaller_system(X) == "columns":
        mean = fit_intercept * X.mean(axis=0)
        xx = safe_sparse_dot(X.T, X, dense_output=True)
        xx -= len(Y) * np.outer(mean, mean)
        inverse, _ = solve_ridge(xx, penalty, np.eye(len(xx)), sizes)
        precondition = inverse.dot
    else:
        diagonal = np.where(sizes + penalty > 0, sizes + penalty, 1)
        precondition = partial(np.multiply, 1 / diagonal[:, None])
    P, done = conjugate_gradients(
        lambda P: X.T @ residual(X @ P) + penalty * P,
        X.T @ residual(filled),
        precondition=precondition,
        tol=1e-9,
        max_iter=_MAX_ITER,
    )
    if not done:
        warnings.warn(
            f"Ridge regression on the known entries stopped after {_MAX_ITER} "
            "iterations without converging. Raise its regularisation weight, "
            "or standardise the features.",
            ConvergenceWarning,
            stacklevel=3,
        )
    fitted = X @ P
    fitted += fit_intercept * weighted_mean(filled - fitted, J)
    return np.where(unknown, fitted, Y)


def fill_by_kernel(
    K: Array, Y: Array, penalty: float, fit_intercept: bool = True
) -> Array:
    """`fill_unknown` for a kernel. Each column solves the smaller system."""
    if not np.isnan(Y).any():
        return Y
    filled, A = np.nan_to_num(Y), None
    for rows, columns in patterns(~np.isnan(Y)):
        values, gaps = Y[np.ix_(rows, columns)], ~rows
        if not gaps.any():
            continue
        if rows.mean() <= 0.5 or penalty == 0:
            block = K[np.ix_(rows, rows)]
            P, offset, _ = dual_weights(block, values, penalty, fit_intercept)
            fitted = K[np.ix_(gaps, rows)] @ P + offset
        else:
            # The dual weights are AY, and must be zero on the unknown rows.
            if A is None:
                A, *_ = dual_weights(K, np.eye(len(K)), penalty, fit_intercept)
            pull = A[np.ix_(gaps, rows)] @ values
            fitted = -np.linalg.solve(A[np.ix_(gaps, gaps)], pull)
        filled[np.ix_(gaps, columns)] = fitted
    return filled


class KnownEntriesPath:
    """`RidgePath` for a Y with NaN: an eigenbasis for each pattern of rows.

    They would not all fit in memory, so `fits` takes its penalties together.
    Give either the features X or their kernel K.
    """

    def __init__(
        self, Y: Array, *, X: Matrix = None, K: Array | None = None
    ) -> None:
        if K is None and X.shape[1] >= X.shape[0]:
            K = linear_kernel(subtract_row(X, typical_row(X)))
        self.Y, self.is_kernel = Y, K is not None
        self.A = centre(X)[0] if K is None else centre_kernel(K)
        squares = np.sum(self.A**2) if K is None else np.trace(self.A)
        self.unit = squares / len(Y) or 1.0

    def fits(self, penalties: Sequence[float]) -> list[tuple[Array, Array]]:
        """The fitted values and the leverage of every entry, at each penalty.

        An unknown entry has no leverage: its row took no part in that fit.
        """
        Y = self.Y
        fitted, leverage = np.zeros((2, len(penalties), *Y.shape))
        for rows, columns in patterns(~np.isnan(Y)):
            squares, Phi = self._principal_components(rows)
            values = Y[np.ix_(rows, columns)]
            mean, seen = values.mean(axis=0), Phi[rows]
            along = seen.T @ (values - mean)
            inverse = 1 / np.add.outer(penalties, squares)
            fitted[:, :, columns] = mean + Phi @ (inverse[..., None] * along)
            own = np.zeros((len(penalties), len(Y), 1))
            own[:, rows, 0] = 1 / len(seen) + inverse @ seen.T**2
            if len(seen) == 1:  # without it nothing is left to fit
                fitted[:, rows.argmax(), columns] = own[:] = 0
            leverage[:, :, columns] = own
        return list(zip(fitted, leverage, strict=True))

    def _principal_components(self, rows: Array) -> tuple[Array, Array]:
        """Those of ``rows``: their eigenvalues, and all rows' coordinates."""
        if not self.is_kernel:
            X = self.A - self.A[rows].mean(axis=0)
            squares, V = principal_axes(X[rows])
            return squares, X @ V
        K = self.A[rows]  # transposed, since rows are faster to gather
        K -= K[:, rows].mean(axis=1, keepdims=True)
        K -= K.mean(axis=0)
        # Single precision halves the time, and is ample for a choice.
        K = K.astype(np.float32)
        squares, U = eigenbasis(K[:, rows], 1e-5 * self.unit)
        return squares, K.T @ U.astype(np.float32) / np.sqrt(squares)
