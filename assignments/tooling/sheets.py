"""Read and write the CSV files that instructors open in a spreadsheet."""

import csv
import io
import warnings
from collections.abc import Iterable
from pathlib import Path

from mlnotes.datasets.input_file import InputFile
from mlnotes.datasets.tables.cells import clean, fold, guard
from mlnotes.datasets.tables.reader import read_grids

Row = dict[str, str]
SURPLUS = "SURPLUS"


def read_rows(path: Path, *needed: str) -> list[Row]:
    """The rows below the header, which is the row with the needed names.

    The keys are the columns' names in lower case. A row with more cells than
    the header also has the key `SURPLUS`. Raises ValueError.
    """
    with warnings.catch_warnings(action="ignore"):  # about the encoding
        grid = read_grids(InputFile(path))[0]
    rows = map(clean, grid.rows)
    for row in rows:
        names = [fold(cell) for cell in row]
        if set(needed) <= set(names):
            blank, keys = dict.fromkeys(names, ""), [*names, SURPLUS]
            return [blank | dict(zip(keys, r, strict=False)) for r in rows]
    raise ValueError(f"{path}: no header has {' and '.join(needed)}.")


def as_csv(rows: Iterable[list[str]]) -> str:
    """Return the text of a file in which no cell is a formula."""
    text = io.StringIO()
    csv.writer(text).writerows([map(guard, row) for row in rows])
    return text.getvalue().encode(errors="backslashreplace").decode()
