"""A file's cells as text, before anything is made of them."""

from dataclasses import dataclass, field
from typing import Any, TypeAlias

from mlnotes._typing import PathLike
from mlnotes.datasets import limits
from mlnotes.datasets.input_file import InputFile
from mlnotes.datasets.limits import check_limit, file_error

# The new text of cells, by their row and then their column in a grid.
Changes: TypeAlias = dict[int, dict[int, str]]


class NoTable(ValueError):
    """There is no labelled table here, though another sheet may hold one."""


@dataclass
class Grid:
    """The rows of a file or sheet that are not empty, exactly as written.

    Attributes
    ----------
    source : InputFile
        The file.
    kind : str
        "csv" for any delimited text, "xlsx", "json", "jsonl" or "fasttext".
    rows, lines : list
        The cells of each row, and the line or sheet row where it starts.
    spans : list
        For text, where each row starts and stops in it, without its line end.
    delimiter, quoting : str
        For delimited text, how it was saved.
    sheet, part : str
        For a workbook, the name of the sheet, and of its file in the archive.
    keys : list
        For JSON, the way into an object for each column.
    typed : set
        For JSON, the columns that hold lists, numbers or truth values.
    """

    source: InputFile
    kind: str
    rows: list[list[str]] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    spans: list[tuple[int, int]] = field(default_factory=list)
    delimiter: str = ""
    quoting: str = "csv"
    sheet: str = ""
    part: str = ""
    keys: list[tuple[Any, ...]] = field(default_factory=list)
    typed: set[int] = field(default_factory=set)
    n_cells: int = 0

    @property
    def path(self) -> PathLike:
        """The file's name."""
        return self.source.path

    @property
    def is_keyed(self) -> bool:
        """Whether the format names the columns, and all rows are items."""
        return self.kind not in ("csv", "xlsx")

    @property
    def place(self) -> str:
        """The file, and the sheet if it has sheets."""
        sheet = f", sheet {self.sheet!r}" if self.sheet else ""
        return f"{self.path}{sheet}"

    def written(self, i: int) -> str:
        """Return a row of a text file as it stands there."""
        return self.source.text[slice(*self.spans[i])]

    def add(
        self, row: list[str], line: int, span: tuple[int, int] = (0, 0)
    ) -> None:
        """Keep a row unless it is empty, and stop at the limits."""
        self.n_cells += len(row)
        check_limit(self.path, len(row), limits.MAX_TABLE_COLUMNS, "columns")
        check_limit(self.path, self.n_cells, limits.MAX_TABLE_CELLS, "cells")
        if "".join(row).strip():
            # The header is not counted.
            check_limit(
                self.path, len(self.rows), limits.MAX_TABLE_ROWS, "rows"
            )
            self.rows.append(row)
            self.lines.append(line)
            self.spans.append(span)

    def no_table(self, cause: str, line: int | None = None) -> NoTable:
        """Return the error for a file or sheet without a usable table."""
        return NoTable(str(file_error(self.place, cause, line)))
