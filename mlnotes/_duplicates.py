"""Find repeated rows, so that tuning never tests a row on its own copy."""

import numpy as np
import pandas as pd
from scipy import sparse

from mlnotes._blocks import row_blocks
from mlnotes._typing import Array, Matrix, MatrixLike

# A row is distinctive if chance would repeat it less often than this.
_DISTINCTIVE = 1e-3
# Where every distinctive row has a copy, equal rows count as copies unless
# chance alone would give this many of them.
_MOST_BY_CHANCE = 10
# There must be this many distinct rows for each time that a row occurs on
# average. Fewer are the values of a category, however they are coded.
_FEWEST_DISTINCT = 10


def groups_of_equal_rows(X: MatrixLike) -> Array:
    """Number the rows from 0, and give each copy its original's number.

    X is an array, a sparse matrix, a data frame or a list of texts. Rows that
    are equal only because the features take few values are not copies: new
    rows will be equal to them too, so each stays a group of its own.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(30, 5))
    >>> groups_of_equal_rows(X[[0, 0, *range(30)]])[:5]
    array([0, 0, 0, 1, 2])
    >>> groups_of_equal_rows(X[:, :1] > 0)[:5]
    array([0, 1, 2, 3, 4])
    """
    X = _as_numbers(X)
    n, equal = X.shape[0], pd.factorize(_row_hashes(X))[0]
    sizes = np.bincount(equal)
    if len(sizes) == n or len(sizes) ** 2 < _FEWEST_DISTINCT * n:
        return np.arange(n)
    by_chance = np.empty(len(sizes))
    by_chance[equal] = n * _probabilities(sparse.csr_array(X))
    distinctive = by_chance < _DISTINCTIVE
    copied = np.sum(sizes[distinctive] > 1) / max(distinctive.sum(), 1)
    are_copies = distinctive | (by_chance < _MOST_BY_CHANCE * copied)
    return pd.factorize(np.where(are_copies[equal], equal, ~np.arange(n)))[0]


def rows_of(groups: Array, chosen: Array) -> Array:
    """The rows of the ``chosen`` groups, in the order of those.

    Examples
    --------
    >>> rows_of(np.array([0, 1, 2, 0]), np.array([2, 0]))
    array([2, 0, 3])
    """
    place = pd.Index(chosen).get_indexer(groups)
    rows = np.flatnonzero(place >= 0)
    return rows[np.argsort(place[rows], kind="stable")]


def group_totals(A: Matrix, groups: Array) -> Matrix:
    """Sum the rows of A within each group. The result has a row for each.

    Examples
    --------
    >>> group_totals(np.array([1, 2, 4]), np.array([0, 1, 0]))
    array([5, 2])
    """
    n = len(groups)
    return sparse.csr_array((np.ones(n, A.dtype), (groups, np.arange(n)))) @ A


def with_copies(A: Matrix, groups: Array | None) -> Matrix:
    """Add to each row of A the rows of its copies, if there are any."""
    if groups is None or np.bincount(groups).max() == 1:
        return A
    return group_totals(A, groups)[groups]


def _as_numbers(X: MatrixLike) -> Matrix:
    """A matrix whose rows are equal where those of X are."""
    if sparse.issparse(X):
        X = sparse.csr_array(X, dtype=float, copy=True)
        X.sum_duplicates()
        return X
    if isinstance(X, np.ndarray) and X.dtype.kind in "biuf":
        return X.reshape(len(X), -1)
    frame = pd.DataFrame(X)
    columns = [frame.select_dtypes(["number", "bool"]).to_numpy(float)]
    for _, cells in frame.select_dtypes(exclude=["number", "bool"]).items():
        # A text is as distinctive as a column for each of its first words.
        texts = cells.map(str, na_action=None).astype(str)
        words = texts.str.split().str.len().to_numpy(float).clip(1)
        codes = pd.factorize(texts)[0] + 1
        columns.append(codes[:, None] * (np.arange(4) < words[:, None]))
    return np.hstack(columns)


def _hashed(values: Array) -> Array:
    """Hash the first ten digits, since rounding can change the others.

    The hash of 0 is 0.
    """
    bits = (values.astype(float) + 0.0).view(np.uint64)  # -0.0 becomes 0.0
    rounded = (bits.ravel() + np.uint64(2**19)) >> np.uint64(20)
    return pd.util.hash_array(rounded).reshape(values.shape)


def _column_keys(d: int) -> Array:
    odd = np.uint64(1)
    return np.random.default_rng(0).integers(2**64, size=d, dtype="u8") | odd


def _row_hashes(X: Matrix) -> Array:
    keys = _column_keys(X.shape[1])
    if sparse.issparse(X):
        return _with_values(X, _hashed(X.data)) @ keys
    return np.concatenate([_hashed(X[i]) @ keys for i in row_blocks(*X.shape)])


def _probabilities(X: Matrix) -> Array:
    """Of each row of a CSR array, were its columns independent.

    A value that most rows share is skipped: the 0s of a one-hot code follow
    from its 1.
    """
    n, d = X.shape
    X.eliminate_zeros()

    def log_share(count: Array) -> Array:
        return np.log(np.where(count > n / 2, n, count.clip(1)) / n)

    value = pd.factorize(_hashed(X.data) * _column_keys(d)[X.indices])[0]
    of_zero = log_share(n - np.bincount(X.indices, minlength=d))
    stored = log_share(np.bincount(value))[value] - of_zero[X.indices]
    return np.exp(of_zero.sum() + _with_values(X, stored).sum(axis=1))


def _with_values(X: Matrix, values: Array) -> Matrix:
    return sparse.csr_array((values, X.indices, X.indptr), shape=X.shape)
