"""Rows to CSV, TSV, xlsx or JSON Lines, with text kept as text."""

import bz2
import csv
import gzip
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, BinaryIO

from mlnotes._files import PathLike, inner_suffix
from mlnotes.tables.cells import FORMULA_STARTS

_FORMATS = {
    ".tsv": "tsv",
    ".tab": "tsv",
    ".xlsx": "xlsx",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
}
_FOREIGN = ".xls .ods .json .arff .mat .svm .parquet .zip .html .xml"
_SIGNED_NUMBER = re.compile(r"[-+](\d[\d.,]*|[.,]\d+)?([eE][-+]?\d+)?%?")
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_SHEET_ROWS, _SHEET_COLUMNS, _SHEET_CELL = 1_048_576, 16_384, 32_767


def table_format(path: PathLike) -> str:
    """Return the format that an output's name calls for; by default CSV."""
    suffix = inner_suffix(path)
    if suffix in _FOREIGN.split():
        raise ValueError(
            f"{path}: a table is written as .csv, .tsv, .xlsx or .jsonl, not "
            f"as {suffix}."
        )
    return _FORMATS.get(suffix, "csv")


def check_fits(path: PathLike, rows: int, columns: int) -> None:
    """Refuse a table that is too large for the format of the path."""
    too_large = rows > _SHEET_ROWS or columns > _SHEET_COLUMNS
    if too_large and table_format(path) == "xlsx":
        raise ValueError(
            f"{path}: {rows:,} rows of {columns:,} cells do not fit in a "
            "sheet; write a .csv file."
        )


def guard(cell: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run.

    >>> [guard(cell) for cell in ("=1+1", "c++", "007", "-1.5")]
    ["'=1+1", 'c++', '007', '-1.5']
    """
    if not isinstance(cell, str) or not (text := cell.lstrip()):
        return cell
    is_formula = text[0] in FORMULA_STARTS or cell[0] in FORMULA_STARTS
    is_number = _SIGNED_NUMBER.fullmatch(cell.strip(" "))
    return f"'{cell}" if is_formula and not is_number else cell


@contextmanager
def packed(stream: BinaryIO, path: PathLike) -> Iterator[Any]:
    """Pack what is written, if the name ends in .gz or .bz2."""
    name = str(path).lower()
    if name.endswith(".gz"):
        with gzip.GzipFile("", "wb", fileobj=stream, mtime=0) as inner:
            yield inner
    elif name.endswith(".bz2"):
        with bz2.BZ2File(stream, "wb") as other:
            yield other
    else:
        yield stream


def write_rows(
    stream: BinaryIO, kind: str, rows: Iterable[Sequence[Any]]
) -> None:
    """Write rows, of which the first is the header, in a `table_format`."""
    if kind == "xlsx":
        _write_sheet(stream, rows)
    elif kind == "jsonl":
        rows = iter(rows)
        header = next(rows)
        write_records(
            stream, (dict(zip(header, r, strict=True)) for r in rows)
        )
    else:
        write_delimited(stream, rows, "\t" if kind == "tsv" else ",")


def write_delimited(
    stream: BinaryIO,
    rows: Iterable[Sequence[Any]],
    delimiter: str,
    newline: str = "\n",
) -> None:
    """Write UTF-8 text in which no cell is a formula."""
    line = io.StringIO()
    # With this terminator a cell that holds either character is quoted.
    writer = csv.writer(line, delimiter=delimiter, lineterminator="\r\n")
    for row in rows:
        writer.writerow(map(guard, row))
        stream.write((line.getvalue()[:-2] + newline).encode())
        line.seek(0)
        line.truncate()


def write_records(stream: BinaryIO, records: Iterable[dict[str, Any]]) -> None:
    """Write JSON Lines."""
    for record in records:
        line = json.dumps(record, ensure_ascii=False) + "\n"
        stream.write(line.encode(errors="backslashreplace"))


def set_cell(cell: Any, value: Any) -> Any:
    """Give a cell of a sheet its value; text never becomes a formula."""
    if isinstance(value, str):
        if len(value) > _SHEET_CELL:
            raise ValueError(
                f"a text of {len(value):,} characters does not fit in a "
                "sheet's cell; write a .csv file."
            )
        cell.value = _CONTROL.sub(lambda c: f"_x{ord(c[0]):04X}_", value)
        cell.data_type = "s"
        cell.quotePrefix = guard(value) != value
    else:
        cell.value = value
    return cell


def _write_sheet(stream: BinaryIO, rows: Iterable[Sequence[Any]]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    try:
        for row in rows:
            cells = (None if value == "" else value for value in row)
            sheet.append([set_cell(WriteOnlyCell(sheet), v) for v in cells])
    finally:
        book.save(stream)  # also removes openpyxl's own temporary file
