"""A file's cells as text, before anything is made of them, and its limits."""

from dataclasses import dataclass, field
from typing import Any

from mlnotes._files import PathLike, fault

MAX_ROWS = 2_000_000
MAX_COLUMNS = 100_000
MAX_CELLS = 100_000_000
MAX_TAGS = 50_000


class NoTable(ValueError):
    """There is no labelled table here, though another sheet may hold one."""


@dataclass
class Grid:
    """The rows of a file or sheet that are not empty, exactly as written.

    Attributes
    ----------
    rows, lines : list
        The cells of each row, and the line or sheet row where it starts.
    delimiter, newline, for_excel
        For delimited text: how it was saved, to save it that way again.
        ``for_excel`` says that it was not plain UTF-8.
    sheet : str
        For a workbook, the name of the sheet.
    records, keys : list
        For JSON, the objects, and the way into one for each column.
    """

    path: PathLike
    rows: list[list[str]] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    delimiter: str = ""
    newline: str = "\n"
    for_excel: bool = False
    sheet: str = ""
    records: list[dict[str, Any]] = field(default_factory=list)
    keys: list[tuple[Any, ...]] = field(default_factory=list)
    n_cells: int = 0

    @property
    def place(self) -> str:
        """The file, and the sheet if it has sheets."""
        sheet = f", sheet {self.sheet!r}" if self.sheet else ""
        return f"{self.path}{sheet}"

    def add(self, row: list[str], line: int) -> None:
        """Keep a row unless it is empty, and stop at the limits."""
        self.n_cells += len(row)
        if self.n_cells > MAX_CELLS or len(row) > MAX_COLUMNS:
            check_limit(self.place, len(row), MAX_COLUMNS, "columns")
            check_limit(self.place, self.n_cells, MAX_CELLS, "cells")
        if "".join(row).strip():
            if len(self.rows) > MAX_ROWS:  # the header is not counted
                check_limit(self.place, len(self.rows), MAX_ROWS, "rows")
            self.rows.append(row)
            self.lines.append(line)

    def no_table(self, cause: str, line: int | None = None) -> NoTable:
        """Return the error for a file or sheet without a usable table."""
        return NoTable(str(fault(self.place, cause, line)))


def check_limit(place: PathLike, count: int, limit: int, what: str) -> None:
    """Refuse a count above its limit."""
    if count > limit:
        raise fault(
            place,
            f"more than the limit of {limit:,} {what}; split the file or "
            "read a part.",
        )
