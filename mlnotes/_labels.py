"""The one reading of a label matrix: 1 present, 0 absent, NaN unknown."""

import math
from collections.abc import Callable

import numpy as np
from scipy import sparse

from mlnotes._checks import check_label_limit, check_weight, require_memory
from mlnotes._typing import Array, Matrix, MatrixLike

_FORMAT = (
    "Labels must be a binary matrix with a row for each item and a column "
    "for each label, holding 0/1, -1/+1 or booleans, and NaN for unknown. "
    "Convert lists of labels with sklearn.preprocessing.MultiLabelBinarizer."
)


def as_labels(Y: MatrixLike, name: str = "Y") -> Array:
    """Return Y as a new dense float matrix of 1, 0 and NaN.

    Nested lists are always the rows of a matrix, never lists of label
    indices. A vector is a single label.
    """
    if sparse.issparse(Y):
        require_memory(8 * np.prod(Y.shape), f"{name} of shape {Y.shape}")
        Y = Y.toarray()
    values = _as_floats(Y, name)
    if values.ndim == 1:
        values = values[:, None]
    if values.ndim != 2 or values.size == 0:
        raise ValueError(f"{name} has shape {values.shape}. {_FORMAT}")
    _check_values(
        values.ravel(), lambda k: divmod(k, values.shape[1]), name, False
    )
    return np.maximum(values, 0.0)


def as_observed(Y: MatrixLike, name: str = "Y") -> Array:
    """Return the dense 0/1 matrix of observed labels: unknown becomes 0."""
    labels = as_labels(Y, name)
    return np.fmax(labels, 0.0, out=labels)


def as_observed_csr(Y: MatrixLike, name: str = "Y") -> Matrix:
    """Like `as_observed`, but as CSR, and never densifying a sparse Y."""
    if not sparse.issparse(Y) or Y.ndim != 2 or 0 in Y.shape:
        return sparse.csr_array(as_observed(Y, name))
    entries = sparse.coo_array(Y, dtype=float, copy=True)
    entries.sum_duplicates()
    _check_values(
        entries.data,
        lambda k: (entries.row[k], entries.col[k]),
        name,
        implicit_zeros=entries.nnz < np.prod(Y.shape),
    )
    return sparse.csr_array(entries == 1, dtype=float)


def has_unknown(Y: MatrixLike) -> bool:
    """Whether a label matrix holds NaN. A sparse one is not densified."""
    values = Y.tocoo().data if sparse.issparse(Y) else _as_floats(Y, "Y")
    return bool(np.isnan(values).any())


def column_names(Y: MatrixLike) -> list | None:
    """The names of a data frame's columns; None for any other matrix."""
    return list(Y.columns) if hasattr(Y, "columns") else None


def in_order(Y: MatrixLike, names: list | None, name: str = "Y") -> MatrixLike:
    """Put the columns of a data frame in the order of the labels' ``names``.

    If either side has no names, or only the numbers 0, 1, ... that pandas
    gives by default while the other has names, the positions count.
    """
    own = column_names(Y)
    if own is None or names is None or own == names:
        return Y
    if set(own) == set(names) and len(own) == len(set(own)) == len(names):
        return Y[names]
    if any(each == list(range(len(each))) for each in (own, names)):
        return Y
    odd = sorted(set(own) ^ set(names), key=str)
    cause = f"they differ in {odd[0]!r}" if odd else "a name is repeated"
    raise ValueError(
        f"The names in {name} must be those of the labels, but {cause}. To "
        f"match them by position, pass {name}.to_numpy()."
    )


def rates_in_order(
    rates: MatrixLike, names: list | None, name: str
) -> MatrixLike:
    """`in_order` for a number for each label, which a series may name."""
    if not hasattr(rates, "iloc") or rates.ndim != 1:
        return rates
    return in_order(rates.to_frame().T, names, name).to_numpy()[0]


def jain_propensities(
    counts: Array, n: int, A: float = 0.55, B: float = 1.5
) -> Array:
    """`masks.propensities`, for labels that ``counts`` of n rows show."""
    C = max(np.log(n) - 1, 0) * (B + 1) ** A
    return 1 / (1 + C * (counts + B) ** -A)


def labels_in_use(Y: Matrix, method: str) -> Array:
    """The columns of observed labels Y that hold a 1, or else the first.

    A ``method`` that works on these alone pays nothing for the others.
    """
    used = np.flatnonzero(Y.sum(axis=0))
    check_label_limit(len(used), method)
    return used if len(used) else np.arange(1)


def with_unused_labels(
    A: Array, used: Array, c: int, *, square: bool = False
) -> Array:
    """Give the last axis of A (or both) a place for all c labels, with 0s.

    Zeros that are never written take no memory.
    """
    if len(used) == c:
        return A
    shape = (c, c) if square else (*A.shape[:-1], c)
    what = f"A matrix of shape {shape}"
    require_memory(8 * math.prod(shape), what, "Leave out the unused labels.")
    whole = np.zeros(shape, dtype=A.dtype)
    whole[np.ix_(used, used) if square else (..., used)] = A
    return whole


def _as_floats(Y: MatrixLike, name: str) -> Array:
    if Y is None:
        raise ValueError(
            "This method requires y to be passed, but the target y is "
            f"None. {_FORMAT}"
        )
    if hasattr(Y, "isna") and np.asarray(Y).dtype == object:
        Y = Y.astype(object).mask(Y.isna(), np.nan)  # pandas' own NA
    try:
        values = np.asarray(Y)
    except ValueError:
        raise ValueError(
            f"The rows of {name} differ in length. {_FORMAT}"
        ) from None
    if values.dtype.kind not in "biuf":
        for entry, value in np.ndenumerate(values.astype(object)):
            if not isinstance(value, int | float | np.bool | np.number | None):
                where = ", ".join(map(str, entry))
                raise ValueError(f"{name}[{where}] is {value!r}. {_FORMAT}")
    return values.astype(float, copy=False)


def _check_values(
    values: Array,
    locate: Callable[[int], tuple[int, int]],
    name: str,
    implicit_zeros: bool,
) -> None:
    if found := find_bad_label(values, implicit_zeros):
        k, cause = found
        i, j = locate(k)
        advice = "Write labels as 0/1 or as -1/+1, with NaN for unknown."
        raise ValueError(
            f"{name}[{i}, {j}] {cause}. "
            + (advice if values[k] == -1 else _FORMAT)
        )


def find_bad_label(
    values: Array, implicit_zeros: bool = False
) -> tuple[int, str] | None:
    """Return the position of a value that is no label, and the cause.

    Labels are 0/1 or else -1/+1, with NaN for unknown. ``implicit_zeros``
    says that there are also zeros which ``values`` leaves out.

    >>> find_bad_label(np.array([1, 0, 2])), find_bad_label(np.array([1, -1]))
    ((2, 'is 2'), None)
    """
    zero, minus = values == 0, values == -1
    bad = ~(zero | minus | (values == 1) | np.isnan(values))
    if bad.any():
        return int(bad.argmax()), f"is {values[bad.argmax()]:g}"
    if minus.any() and (implicit_zeros or zero.any()):
        cause = "is -1 and other entries are 0, so either could mean unknown"
        return int(minus.argmax()), cause
    return None


def keep_rate_for(per_row: float, Y: Matrix, keyword: str) -> float:
    """The keep rate of the CSR labels Y, if a row truly has so many."""
    check_weight(per_row, keyword, positive=True)
    shown, c = Y.nnz / Y.shape[0], Y.shape[1]
    if not shown - 0.005 <= per_row <= c:  # it is printed to two decimals
        raise ValueError(
            f"{keyword}= counts the labels that are there too, so it must be "
            f"from {shown:.2f}, the mean now, to {c:,}, the number of labels; "
            f"got {per_row:g}."
        )
    return min(shown / per_row, 1.0)
