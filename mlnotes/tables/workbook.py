"""Workbooks in xlsx: read, and written anew."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Sequence
from typing import Any, BinaryIO

from mlnotes import _files as files
from mlnotes._files import PathLike, Source, check_limit, fault
from mlnotes.tables.cells import guard
from mlnotes.tables.grid import Grid

SHEET_ROWS, SHEET_COLUMNS, _SHEET_CELL = 1_048_576, 16_384, 32_767
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
# A formula that no spreadsheet has computed yet, as libraries write them.
_UNCOMPUTED = re.compile(
    rb'<c (?![^>]*t="str")[^>]*><f[^<]*</f>(<v ?/>|<v></v>)?</c>'
)


def read_workbook(source: Source, sheet: str | int | None) -> list[Grid]:
    """Return the chosen sheet, or else every visible one.

    A formula that has no saved value is given as it is written.
    """
    raw, path = source.raw, source.path
    try:
        uncomputed = _inspect(raw, path)
        with warnings.catch_warnings():
            # openpyxl warns of styles and extensions, which are not read.
            warnings.simplefilter("ignore")
            values = _open(raw, data_only=True)
            formulas = _open(raw, data_only=False) if uncomputed else None
            grids = [
                _read_sheet(page, formulas, source)
                for page in _choose(values.worksheets, sheet, path)
            ]
    except MemoryError:
        raise
    except Exception as error:  # a damaged archive can raise anything
        if str(error).startswith(str(path)):
            raise
        raise fault(
            path,
            f"not a readable xlsx workbook ({error}); save it again as xlsx "
            "or as CSV.",
        ) from None
    return grids


def _inspect(raw: bytes, path: PathLike) -> bool:
    """Refuse an oversized archive; say whether a formula lacks its value."""
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        parts = archive.infolist()
        size = sum(part.file_size for part in parts)
        files.check_bytes(size, path)
        return any(
            b"</f>" in (xml := archive.read(part)) and _UNCOMPUTED.search(xml)
            for part in parts
            if "worksheets/" in part.filename
        )


def _open(raw: bytes, *, data_only: bool) -> Any:
    import openpyxl

    return openpyxl.load_workbook(
        io.BytesIO(raw), read_only=True, data_only=data_only, keep_links=False
    )


def _choose(pages: list[Any], sheet: str | int | None, path: PathLike) -> Any:
    if sheet is None:
        return [p for p in pages if p.sheet_state == "visible"] or pages
    wanted = str(sheet).strip().lower()
    named = [page for page in pages if page.title.strip().lower() == wanted]
    numbered = [p for k, p in enumerate(pages, 1) if str(k) == wanted]
    if not named + numbered:
        titles = ", ".join(repr(page.title) for page in pages)
        raise fault(path, f"no sheet {sheet!r}; sheet= takes {titles}.")
    return (named + numbered)[:1]


def _read_sheet(page: Any, formulas: Any, source: Source) -> Grid:
    grid = Grid(source, "xlsx", sheet=page.title, part=page._worksheet_path)
    page.reset_dimensions()  # the stated size is often wrong
    if formulas:
        formulas[page.title].reset_dimensions()
        sources = formulas[page.title].iter_rows(values_only=True)
    for line, cells in enumerate(page.iter_rows(), 1):
        check_limit(grid.place, line - 1, files.MAX_TABLE_ROWS, "rows")
        row = [_as_text(cell) for cell in cells]
        if formulas:
            pairs = zip(row, next(sources), strict=True)
            row = [value or str(source or "") for value, source in pairs]
        grid.n_cells += len(row)
        while row and not row[-1]:
            row.pop()
        grid.n_cells -= len(row)
        grid.add(row, line)
    return grid


def _as_text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):
        return value.replace("_x000D_", "\r")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, int | float) and value % 1 == 0 and abs(value) < 1e21:
        # The number 7 shown as 007 is an identifier.
        zeros = cell.number_format or ""
        return str(int(value)).zfill(0 if zeros.strip("0") else len(zeros))
    return str(value)


def sheet_text(text: str) -> str:
    """Return text as a sheet stores it, with control characters escaped."""
    if len(text) > _SHEET_CELL:
        raise ValueError(
            f"a text of {len(text):,} characters does not fit in a sheet's "
            "cell; write a .csv file."
        )
    return _CONTROL.sub(lambda c: f"_x{ord(c[0]):04X}_", text)


def _set_cell(cell: Any, value: Any) -> Any:
    """Give a cell of a sheet its value; text never becomes a formula."""
    if isinstance(value, str):
        cell.value = sheet_text(value)
        cell.data_type = "s"
        cell.quotePrefix = guard(value) != value
    else:
        cell.value = value
    return cell


def write_sheet(stream: BinaryIO, rows: Iterable[Sequence[Any]]) -> None:
    """Write a new workbook of one sheet."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    try:
        for row in rows:
            cells = (None if value == "" else value for value in row)
            sheet.append([_set_cell(WriteOnlyCell(sheet), v) for v in cells])
    finally:
        book.save(stream)  # also removes openpyxl's own temporary file
