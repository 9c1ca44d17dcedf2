"""Find repeated rows, so that tuning never tests a row on its own copy."""

import numpy as np
import pandas as pd
from scipy import sparse

from mlnotes._blocks import row_blocks
from mlnotes._typing import Array, Matrix, MatrixLike
from mlnotes._words import split_words

# There must be this many distinct rows for each time that a row occurs on
# average. Fewer are the values of a category, however they are coded.
_FEWEST_DISTINCT = 10
# Thresholds on the expected number of rows that equal a row by coincidence:
# below the first it is distinctive, and below the second a repeat is a copy.
_DISTINCTIVE, _CERTAIN_COPY = 0.05, 1e-12
# More measurements than these are not needed to make a row distinctive.
_MOST_MEASUREMENTS = 32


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
    n, equal = X.shape[0], pd.factorize(row_hashes(X))[0]
    _, first, sizes = np.unique(equal, return_index=True, return_counts=True)
    if len(first) == n or len(first) ** 2 < _FEWEST_DISTINCT * n:
        return np.arange(n)
    by_chance = len(first) * _probabilities(X[first])
    # Copies repeat probable and improbable rows alike; coincidences do not.
    middle, repeated = np.median(by_chance), sizes > 1
    rare, plain = repeated[by_chance <= middle], repeated[by_chance >= middle]
    if middle < _DISTINCTIVE and rare.mean() >= plain.mean() / 2:
        return equal
    are_copies = by_chance[equal] < _CERTAIN_COPY
    return pd.factorize(np.where(are_copies, equal, ~np.arange(n)))[0]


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


def group_folds(
    groups: Array, k: int, rng: np.random.Generator | np.random.RandomState
) -> list[tuple[Array, Array]]:
    """The rows (train, test) of k shuffled folds that keep groups together."""
    folds = np.array_split(rng.permutation(np.unique(groups)), k)
    held_out = (np.isin(groups, fold) for fold in folds)
    return [(np.flatnonzero(~held), np.flatnonzero(held)) for held in held_out]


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


def usual_copies(groups: Array) -> int:
    """How often a row occurs on average, rounded. A loss grows by as much."""
    return round(len(groups) / len(np.unique(groups)))


def _as_numbers(X: MatrixLike) -> Matrix:
    """A matrix whose rows are equal where those of X are."""
    if sparse.issparse(X):
        X = sparse.csr_array(X, dtype=float, copy=True)
        X.sum_duplicates()
        return X
    if isinstance(X, np.ndarray) and X.dtype.kind in "biuf":
        return X.reshape(len(X), -1)
    frame, numeric = pd.DataFrame(X), ["number", "bool"]
    numbers = frame.select_dtypes(numeric).to_numpy(float, na_value=np.nan)
    others = frame.select_dtypes(exclude=numeric)
    parts = [_word_counts(cells) for _, cells in others.items()]
    if not parts:
        return numbers
    return sparse.hstack([sparse.csr_array(numbers), *parts], format="csr")


def _word_counts(cells: pd.Series) -> Matrix:
    """A category counts as one word, and so does a cell without any."""
    is_text = cells.dtype != "category"
    words = [
        is_text and split_words(text) or [text] for text in map(str, cells)
    ]
    rows = np.repeat(np.arange(len(words)), [len(each) for each in words])
    columns = pd.factorize(pd.Series(words).explode())[0]
    return sparse.csr_array((np.ones(len(rows)), (rows, columns)))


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


def row_hashes(X: Matrix) -> Array:
    """Of an array or a CSR array: equal for equal rows, and for no others."""
    keys = _column_keys(X.shape[1])
    if sparse.issparse(X):
        return _with_values(X, _hashed(X.data)) @ keys
    return np.concatenate([_hashed(X[i]) @ keys for i in row_blocks(*X.shape)])


def _probabilities(X: Matrix) -> Array:
    """Of each of these distinct rows, were the columns independent.

    In a column that mostly has one value, as for a word or a one-hot code, it
    only counts that a row departs from it. In a measurement, it counts how
    many other rows have the very same value.
    """
    n = X.shape[0]
    if not sparse.issparse(X):
        sample = X[:: 1 + n // 1000].astype(float)
        X = X - np.quantile(sample, 0.5, axis=0, method="lower")
    filled = (X != 0).sum(axis=0)
    is_measured = filled > n / 2
    columns = ~is_measured | (is_measured.cumsum() <= _MOST_MEASUREMENTS)
    X = sparse.csr_array(X[:, columns])
    X.eliminate_zeros()
    keys = _hashed(X.data) * _column_keys(X.shape[1])[X.indices]
    value = pd.factorize(keys)[0]
    others = np.maximum(np.bincount(value)[value] - 1, 0.01)
    filled = filled[columns][X.indices]
    shares = np.where(filled > n / 2, others, filled) / n
    return np.exp(_with_values(X, np.log(shares)).sum(axis=1))


def _with_values(X: Matrix, values: Array) -> Matrix:
    return sparse.csr_array((values, X.indices, X.indptr), shape=X.shape)
