"""Scale raw features column by column, by what each one holds."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import row_norms

from mlnotes._typing import Array, Matrix

# Beyond this many standard deviations a value would decide every distance.
MOST_DEVIATIONS = 5.0
# The length of a row's measurements, where its words have length 1.
BESIDE_WORDS = 0.5
# Up to this share of non-zeros, X is kept sparse.
_MOSTLY_ZERO = 0.25
# A word is seldom used more often in one text, on geometric average.
_TYPICAL_COUNT = 3.0
# A count of one makes up at least this share of the sparse columns' values.
_COMMON_VALUE = 0.1
# A narrower result is returned as a dense array.
_FEWEST_SPARSE_COLUMNS = 100
_DENSE = ("standard", "common")


def mean_and_deviation(X: Array) -> tuple[Array, Array]:
    """Of each column, skipping NaN. A constant one gets an infinite scale."""
    known = np.maximum(np.sum(~np.isnan(X), axis=0), 1)
    # Dividing by the largest value first keeps the squares finite.
    size = np.fmax.reduce(abs(X), axis=0, initial=1e-300)
    X = X / size
    mean = np.nansum(X, axis=0) / known
    X -= mean
    rest = np.nansum(X, axis=0) / known  # the rounding of that mean
    deviation = np.sqrt(np.nansum((X - rest) ** 2, axis=0) / known)
    scale = np.where(deviation > 1e-14, deviation * size, np.inf)
    return (mean + rest) * size, scale


class Scaler:
    """Put the columns on a scale on which distances between rows make sense.

    Every column is standardised, unless X is mostly zeros. Then each is one
    of three things, whatever its neighbours are:

    - *counts*, such as words and dummies: small whole numbers and zeros.
      They get tf-idf weights, and together length 1 in each row.
    - *other sparse values*, divided by their column's largest. Rows that
      already have about length 1 keep their weights.
    - a *measurement*, such as a price or a year, which most rows have. It is
      standardised.

    Multiplying all of X by one number changes nothing.

    Parameters
    ----------
    kind : {"auto", "standard", "common", "tf-idf"}
        Treat all columns alike, as a paper's protocol may require.
        ``"common"`` centres them and divides all by one number, so that they
        keep their relative sizes, as those of an embedding should.
    limit : float
        Standardised values are cut off here.

    Attributes
    ----------
    kind_ : {"standard", "common", "tf-idf", "max-abs"}
        What was done to all the columns, or else to most of those that are
        not measurements.

    Examples
    --------
    >>> X = np.column_stack([np.eye(20), np.arange(2001, 2021)])
    >>> scaler = Scaler().fit(X)
    >>> scaler.kind_, scaler.transform(X)[0, [0, -1]].round(2)
    ('tf-idf', array([ 0.89, -0.74]))
    """

    _unit = 1.0

    def __init__(
        self, kind: str = "auto", limit: float = MOST_DEVIATIONS
    ) -> None:
        self.kind, self.limit = kind, limit

    def fit(self, X: Matrix, y: Any = None) -> Self:
        """Learn each column's scale from X, dense or sparse."""
        n, d = X.shape
        mostly_zero = 0 < (X != 0).sum() <= _MOSTLY_ZERO * n * d
        if self.kind in _DENSE or self.kind == "auto" and not mostly_zero:
            self.kind_ = "standard" if self.kind == "auto" else self.kind
            self._mean, self._scale = mean_and_deviation(_dense(X))
            return self
        X = _canonical(X)
        filled = np.bincount(X.indices, minlength=d)
        self._unit = _unit(X[:, filled <= n / 2]) if self.kind == "auto" else 1
        X = _in_units(X, self._unit)
        self._counts, self._measured = _column_kinds(X, filled)
        if self.kind == "tf-idf":
            self._counts[:], self._measured[:] = True, False
        other = ~(self._counts | self._measured)
        mostly_counts = self._counts[filled > 0].sum() >= other.sum()
        self.kind_ = "tf-idf" if mostly_counts else "max-abs"

        idf = 1 + np.log((1 + n) / (1 + filled))
        self._weights = np.where(self._counts, idf, 0)
        self._weights[other] = 1 / _units(X[:, other])
        length = typical_length(self._sparse_part(X))

        measurements = X[:, self._measured].toarray()
        self._mean, self._scale = mean_and_deviation(measurements)
        # No measurement weighs less than an average sparse column. A row's
        # mean squared length comes to 1.
        k = self._measured.sum()
        share = max(BESIDE_WORDS**2, k / max(d - k, 1)) if k else 0
        self._sparse_weight = 1 / length / np.sqrt(1 + share)
        self._measured_weight = np.sqrt(share / (1 + share) / max(k, 1))
        return self

    def transform(self, X: Matrix) -> Matrix:
        """Return the scaled rows: CSR if they are wide and mostly zero."""
        if self.kind_ == "standard":
            return self._standardised(X)
        if self.kind_ == "common":
            return self._standardised(X) * _relative_sizes(self._scale)
        X = _in_units(_canonical(X), self._unit)
        scaled = self._sparse_part(X) * self._sparse_weight
        if self._measured.any():
            values = self._standardised(X[:, self._measured])
            values = sparse.csr_array(values * self._measured_weight)
            place = sparse.eye_array(X.shape[1], format="csr")[self._measured]
            scaled = scaled + values @ place
        wide = X.shape[1] >= _FEWEST_SPARSE_COLUMNS
        return scaled if wide else scaled.toarray()

    def fit_transform(self, X: Matrix, y: Any = None) -> Matrix:
        """Learn the scales from X, and return its scaled rows."""
        return self.fit(X, y).transform(X)

    def _standardised(self, X: Matrix) -> Array:
        X = _dense(X) - self._mean
        X /= self._scale
        return X.clip(-self.limit, self.limit, out=X)

    def _sparse_part(self, X: Matrix) -> Matrix:
        is_count, weights = self._counts[X.indices], self._weights[X.indices]
        damped = np.sign(X.data) * np.log1p(abs(X.data))
        counts = normalize(_with_values(X, is_count * damped * weights))
        return counts + _with_values(X, ~is_count * X.data * weights)


def _relative_sizes(deviations: Array) -> Array:
    """Scaled to a mean square of 1; 0 for a constant column."""
    sizes = np.nan_to_num(deviations, posinf=0)
    if not sizes.any():
        return sizes
    sizes /= sizes.max()
    return sizes / np.sqrt(np.mean(sizes[sizes > 0] ** 2))


def _unit(X: Matrix) -> float:
    """What stands for 1 in sparse columns: a count of one, or a whole row."""
    if not X.nnz:
        return 1.0
    values, repeats = np.unique(abs(X.data), return_counts=True)
    common = values[repeats >= max(_COMMON_VALUE * X.nnz, 2)]
    if (
        len(common)
        and np.average(_is_whole(values / common[0]), 0, repeats) > 0.5
    ):
        return float(common[0])
    return float(row_norms(X / values[-1]).max() * values[-1])


def _is_whole(values: Array) -> Array:
    """To the precision of 32-bit floats."""
    return np.isclose(values, values.round(), rtol=1e-6, atol=0)


def _in_units(X: Matrix, unit: float) -> Matrix:
    if unit == 1:
        return X
    values = X.data / unit
    return _with_values(X, np.where(_is_whole(values), values.round(), values))


def _column_kinds(X: Matrix, filled: Array) -> tuple[Array, Array]:
    """Mark the columns of counts, and those of measurements.

    Each test asks about most of a column's values, so one odd value seldom
    changes its kind.
    """

    def mean(values: Array) -> Array:
        return np.bincount(X.indices, values, X.shape[1]) / filled.clip(1)

    n, values = X.shape[0], X.data
    whole = mean((values > 0) & (values % 1 == 0)) > 0.5
    small = mean(np.log(abs(values))) <= np.log(_TYPICAL_COUNT)
    counts = whole & small & (filled < n) | (filled == 0)
    # A common word's weight is no measurement.
    weights = (mean((values > 0) & (values <= 1)) > 0.99) & (filled < n)
    return counts, ~counts & ~weights & (filled > n / 2)


def _units(X: Matrix) -> Array:
    """Each column's largest value, or 1 if the rows are already weighted."""
    largest = abs(X).max(axis=0).toarray()
    # The unit leaves common words out, so one of them may exceed it a little.
    weighted = largest.max(initial=0) < 1.2 and np.median(row_norms(X)) > 0.7
    return np.ones_like(largest) if weighted else largest


def _with_values(X: Matrix, values: Array) -> Matrix:
    return sparse.csr_array((values, X.indices, X.indptr), shape=X.shape)


def _dense(X: Matrix) -> Array:
    return X.toarray() if sparse.issparse(X) else np.asarray(X, dtype=float)


def _canonical(X: Matrix) -> Matrix:
    X = sparse.csr_array(X, dtype=float, copy=True)
    X.sum_duplicates()
    X.eliminate_zeros()
    return X


def typical_length(X: Matrix) -> float:
    """Return the root mean square length of the nonzero rows, or 1 if none."""
    squares = row_norms(X, squared=True)
    return np.sqrt(squares[squares > 0].mean()) if squares.any() else 1.0
