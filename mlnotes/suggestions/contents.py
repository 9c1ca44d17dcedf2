"""Hashes of what each item holds, whatever the format of its file.

Keys that users have stored are made of these, so no value may ever change.
"""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from heapq import nsmallest

import numpy as np
import pandas as pd
from scipy import sparse

from mlnotes._typing import Array, Matrix
from mlnotes.datasets import Dataset
from mlnotes.datasets.tables.cells import flag, fold, is_date
from mlnotes.datasets.tables.reader import Reading

# A spreadsheet or a JSON writer may round away the rest.
_FRACTION_BITS = 20


@dataclass(frozen=True)
class Contents:
    """The cells of the items, without their tags, ids and dates.

    Attributes
    ----------
    rows : ndarray of shape (n,)
        A hash of each row; 0 if it holds nothing.
    columns : list of ndarray of shape (n,)
        A hash of each cell of the two columns that best tell the rows apart.
    layout : ndarray of shape (1,)
        A hash of the columns' names.
    is_distinctive : bool
        Whether two items are unlikely to hold the same by chance.
    """

    rows: Array
    columns: list[Array]
    layout: Array
    is_distinctive: bool


def hash_texts(texts: Iterable[str]) -> Array:
    """Return 64 bits for each text."""
    digests = (
        hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest()
        for text in texts
    )
    return np.frombuffer(b"".join(digests), "<u8")


def combine(*parts: Array | int) -> Array:
    """Hash arrays of whole numbers together, by SplitMix64's steps."""
    x = np.zeros(1, np.uint64)
    for part in parts:
        x = (x ^ np.asarray(part).astype(np.uint64)) + 0x9E3779B97F4A7C15
        x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9
        x = (x ^ x >> 27) * 0x94D049BB133111EB
        x ^= x >> 31
    return x


def hash_rows(X: Matrix, names: list[str]) -> Array:
    """Hash the rows of a CSR array, whose columns may come in any order."""
    used, column = np.unique(X.indices, return_inverse=True)
    named = hash_texts(fold(names[j]) for j in used)[column]
    sums = np.zeros(len(X.data) + 1, np.uint64)
    np.cumsum(_under(named, _numbers(X.data)), out=sums[1:])
    return np.diff(sums[X.indptr])


def read_contents(data: Dataset, reading: Reading | None) -> Contents:
    """Hash the items of a data set, from its table if it has one."""
    if sparse.issparse(data.X):
        X = sparse.csr_array(data.X)
        rows = hash_rows(X, data.feature_names)
        return Contents(rows, [], combine(0), len(np.unique(X.indices)) > 100)
    n = data.Y.shape[0]
    rows, layout = np.zeros(n, np.uint64), np.zeros(1, np.uint64)
    best: list[tuple[tuple[bool, float], Array]] = []
    bits = 0.0
    for name, cells, is_text in _columns(data, reading):
        named, distinct = hash_texts([fold(name)]), len(pd.unique(cells))
        rows += _under(named, cells)
        layout += named * cells.any()
        values = np.zeros(1) if is_text else cells.view(float)
        is_whole = not is_text and np.array_equal(values, values.round())
        bits += np.log2(distinct) + 64 * (distinct > 0.9 * n and not is_whole)
        # Another collection, or this one sorted, has the same row numbers.
        if not (is_whole and distinct == n and np.ptp(values) < 2 * n):
            rank = not (is_text and 2 * distinct > n), -round(distinct / n, 1)
            best = nsmallest(2, [*best, (rank, cells)], key=lambda c: c[0])
    is_distinctive = bool(bits > 2 * np.log2(max(n, 100)))
    return Contents(rows, [c for _, c in best], layout, is_distinctive)


def as_written(data: Dataset, reading: Reading | None, row: int) -> str:
    """Return a row's cells with all that `read_contents` sets aside."""
    if reading:
        columns = reading.table.columns
        return repr([columns[j][row] for j in _own_columns(reading)])
    if sparse.issparse(data.X):
        return repr(data.X[[row]].data.tolist())
    return repr(data.X[row].tolist())


def _own_columns(reading: Reading) -> list[int]:
    """The columns that hold neither tags nor the names of the rows."""
    roles = reading.data.roles
    others = "tags", "label", "id", "id and text", "ignored (row numbers)"
    return [
        j
        for j, name in enumerate(reading.table.names)
        if roles.get(name) not in others
    ]


def _columns(
    data: Dataset, reading: Reading | None
) -> Iterator[tuple[str, Array, bool]]:
    """Yield each column's name, its cells' hashes, and whether it is text."""
    if not reading:
        for name, values in zip(data.feature_names, data.X.T, strict=True):
            yield name, _numbers(values), False
        return
    features = pd.DataFrame(data.X, columns=data.feature_names, copy=False)
    for j in _own_columns(reading):
        name = reading.table.names[j]
        if data.roles.get(name) == "numeric":
            yield name, _numbers(features[name].to_numpy()), False
        else:
            yield name, *_cells(reading.table.columns[j])


def _cells(column: list[str]) -> tuple[Array, bool]:
    """Hash cells so that "007" is 7, "TRUE" is 1, and a date is nothing."""
    codes, cells = pd.factorize(np.array(column, dtype=object))
    values = list(map(_value, cells))
    is_text = np.array([value is None for value in values])
    hashes = _numbers(np.array(values, dtype=float))
    hashes[is_text] = hash_texts(map(fold, cells[is_text]))
    return hashes[codes], bool(is_text.any())


def _value(cell: str) -> float | None:
    if len(cell) > 40:
        return None
    with suppress(ValueError):
        return float(cell.replace(",", "."))
    return 0 if is_date(cell) else flag(cell)


def _numbers(values: Array) -> Array:
    """Return the bits of the rounded numbers; 0 for a zero or a gap."""
    values = np.nan_to_num(values.astype(float), posinf=0, neginf=0)
    fraction, power = np.frexp(values)
    short = np.ldexp(fraction, _FRACTION_BITS).round()
    rounded = np.ldexp(short, power - _FRACTION_BITS)
    is_whole = values == values.round()
    return (np.where(is_whole, values, rounded) + 0.0).view(np.uint64)


def _under(names: Array, cells: Array) -> Array:
    """Hash cells with their column's name. An empty one adds nothing."""
    return combine(names, cells) * (cells != 0)
