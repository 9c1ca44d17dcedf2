"""Rows to the format that a file's name calls for, with text kept as text."""

import bz2
import gzip
import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, BinaryIO

from mlnotes._typing import PathLike
from mlnotes.datasets.input_file import inner_suffix
from mlnotes.datasets.tables.delimited import write_delimited
from mlnotes.datasets.tables.json_lines import write_records
from mlnotes.datasets.tables.workbook import (
    SHEET_COLUMNS,
    SHEET_ROWS,
    write_sheet,
)

_FORMATS = {
    ".tsv": "tsv",
    ".tab": "tsv",
    ".xlsx": "xlsx",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "json",
    ".csv": "csv",
}
_FOREIGN = ".xls .ods .arff .mat .npz .svm .parquet .zip .html .xml"


def table_format(path: PathLike, default: str = "csv") -> str:
    """Return the format that an output's name calls for, if any."""
    suffix = inner_suffix(path)
    if suffix in _FOREIGN.split():
        raise ValueError(
            f"{path}: a table is written as .csv, .tsv, .xlsx, .jsonl or "
            f".json, not as {suffix}."
        )
    return _FORMATS.get(suffix, default)


def check_fits(path: PathLike, rows: int, columns: int) -> None:
    """Refuse a table that is too large for the format of the path."""
    too_large = rows > SHEET_ROWS or columns > SHEET_COLUMNS
    if too_large and table_format(path) == "xlsx":
        raise ValueError(
            f"{path}: {rows:,} rows of {columns:,} cells do not fit in a "
            "sheet; write a .csv file."
        )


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
        write_sheet(stream, rows)
    elif kind in ("jsonl", "json"):
        rows = iter(rows)
        header = next(rows)
        records = (dict(zip(header, row, strict=True)) for row in rows)
        texts = (json.dumps(each, ensure_ascii=False) for each in records)
        write_records(stream, texts, kind)
    else:
        write_delimited(stream, rows, "\t" if kind == "tsv" else ",")
