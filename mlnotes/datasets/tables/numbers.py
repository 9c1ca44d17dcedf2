"""Columns of numbers, with either decimal mark."""

import re
import unicodedata
from contextlib import suppress

import numpy as np

from mlnotes._typing import Array
from mlnotes.datasets.tables.cells import GAPS, quoted
from mlnotes.datasets.tables.layout import Table

_DRESSED = re.compile(
    r"(?P<open>\()?(?P<sign>[-+])?(?P<before>[$€£¥₹]?) ?(?P<sign2>-)?"
    r"(?P<digits>[.,]?\d(?:[\d.,' ’]*\d)?[.,]?(?:[eE][-+]?\d+)?)(?P<minus>-)?"
    r"(?P<after> ?[%$€£¥₹]| [^\W\d]{1,4}|)(?(open)\))"
)
_DIGITS = {
    mark: re.compile(
        rf"(\d*|[1-9]\d{{0,2}}([{other}' ’]\d{{3}})+)"
        rf"([{mark}]\d*)?([eE][-+]?\d+)?"
    )
    for mark, other in (".,", ",.")
}
_CODE = re.compile(r"0\d+")


def looks_numeric(cell: str) -> bool:
    """Say whether a cell is a number under either decimal mark."""
    return any(_parse(cell, mark) for mark in ".,")


def read_numbers(
    table: Table, columns: list[int], decimal: str | None
) -> dict[int, Array]:
    """Return the values of those columns that hold numbers.

    A column such as 1,234 that reads differently under the two decimal
    marks follows the other columns, and is refused if they do not tell.
    """
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal= takes '.' or ',', not {decimal!r}.")
    readings = {j: _readings(table, j, decimal) for j in columns}
    evidence = {next(iter(r)) for r in readings.values() if len(r) == 1}
    numbers = {}
    for j, by_mark in readings.items():
        if by_mark:
            numbers[j] = by_mark[_choose_mark(table, j, by_mark, evidence)]
            _warn_of_strays(table, j, numbers[j])
    return numbers


def _parse(cell: str, mark: str) -> tuple[float, str] | None:
    """Return the value of a cell and its unit."""
    if len(cell) > 60:
        return None
    cell = unicodedata.normalize("NFKC", cell).replace("−", "-")
    parts = _DRESSED.fullmatch(cell)
    if not parts or not _DIGITS[mark].fullmatch(parts["digits"]):
        return None
    digits = re.sub(rf"[^\d{mark}eE+-]", "", parts["digits"])
    value = float(digits.replace(",", "."))
    signs = parts.group("open", "sign", "sign2", "minus")
    if "(" in signs or "-" in signs:
        value = -value
    unit = parts["before"] + parts["after"].strip()
    return (value, unit) if np.isfinite(value) else None


def _readings(table: Table, j: int, decimal: str | None) -> dict[str, Array]:
    """Read a column under each decimal mark that makes numbers of it."""
    cells = table.columns[j]
    if any(_CODE.fullmatch(cell) for cell in cells if cell[:1] == "0"):
        return {}  # 007 is a code
    joined = "".join(cells)
    marks = decimal or ".,"
    if "." in marks and "_" not in joined:
        with suppress(ValueError):
            values = np.array([float(cell or "nan") for cell in cells])
            values[np.isinf(values)] = np.nan
            if "." not in joined:
                return dict.fromkeys(marks, values)
            if decimal or not all(c == "" or _parse(c, ",") for c in cells):
                return {".": values}
    filled = [cell for cell in cells if not _is_gap(cell)]
    sample = filled[:: len(filled) // 200 + 1]
    if not _mostly(sum(map(looks_numeric, sample)), len(sample), 0.7):
        return {}
    parsed = {m: {c: _parse(c, m) for c in set(filled)} for m in marks}
    numeric = [cell for cell in filled if any(parsed[m][cell] for m in marks)]
    units = {p[1] for m in marks for p in parsed[m].values() if p} - {""}
    if decimal:
        numeric += [
            c for c in filled if not parsed[decimal][c] and looks_numeric(c)
        ]
    if len(units) > 1 or not _mostly(len(numeric), len(filled), 0.9):
        return {}
    fitting = [m for m in marks if all(parsed[m][c] for c in numeric)]
    if not fitting:
        odd = [next(c for c in numeric if not parsed[m][c]) for m in marks]
        raise table.error(
            f"column {table.names[j]!r} has {quoted(odd)}, and "
            + (
                f"decimal={decimal!r} does not fit that"
                if decimal
                else "no one decimal mark fits both"
            )
            + "; correct it, or leave the column out with ignore=.",
            max(map(cells.index, odd)),
        )
    return {
        m: np.array([(parsed[m].get(c) or (np.nan,))[0] for c in cells])
        for m in fitting
    }


def _mostly(count: int, total: int, share: float) -> bool:
    all_but_one = count >= 2 and count == total - 1
    return count > 0 and (count >= share * total or all_but_one)


def _is_gap(cell: str) -> bool:
    return cell.lower() in GAPS or (cell[0] == "#" and cell[-1] in "!?")


def _choose_mark(
    table: Table, j: int, by_mark: dict[str, Array], evidence: set[str]
) -> str:
    if len(by_mark) == 1:
        return next(iter(by_mark))
    differ = np.flatnonzero(abs(by_mark["."] - by_mark[","]) > 0)
    if not differ.size:
        return "."
    cell = table.columns[j][differ[0]]
    if "." in cell and not table.grid.delimiter:
        return "."  # a number of xlsx or JSON
    if len(evidence) == 1:
        return next(iter(evidence))
    usual = "," if table.grid.delimiter == ";" else "."
    if usual in cell:
        return usual
    raise table.error(
        f"{cell!r} in column {table.names[j]!r} could be "
        f"{by_mark['.'][differ[0]]:g} or {by_mark[','][differ[0]]:g}; give "
        "the decimal mark with decimal='.' or decimal=','.",
        differ[0],
    )


def _warn_of_strays(table: Table, j: int, values: Array) -> None:
    cells = table.columns[j]
    rows = np.flatnonzero(np.isnan(values)).tolist()
    if strays := [i for i in rows if not _is_gap(cells[i])]:
        table.warn(
            f"column {table.names[j]!r} holds numbers, so "
            f"{quoted([cells[i] for i in strays], 3)} is read as a gap; if "
            "these are categories, use categorical=.",
            strays[0],
        )
