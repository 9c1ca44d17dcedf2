"""Workbooks in xlsx: read, written, and edited in place.

Editing changes the XML of one sheet and copies the rest, since loading and
saving would drop the values of formulas, and drawings.
"""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Sequence
from typing import Any, BinaryIO
from xml.sax.saxutils import escape

from mlnotes._typing import PathLike
from mlnotes.datasets import limits
from mlnotes.datasets.input_file import InputFile
from mlnotes.datasets.limits import check_limit, file_error
from mlnotes.datasets.tables.cells import guard
from mlnotes.datasets.tables.grid import Changes, Grid

SHEET_ROWS, SHEET_COLUMNS, _SHEET_CELL = 1_048_576, 16_384, 32_767
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
# A formula that no spreadsheet has computed yet, as libraries write them.
_UNCOMPUTED = re.compile(
    rb'<c (?![^>]*t="str")[^>]*><f[^<]*</f>(<v ?/>|<v></v>)?</c>'
)


def read_workbook(source: InputFile, sheet: str | int | None) -> list[Grid]:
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
        raise file_error(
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
        limits.check_bytes(size, path)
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
        raise file_error(path, f"no sheet {sheet!r}; sheet= takes {titles}.")
    return (named + numbered)[:1]


def _read_sheet(page: Any, formulas: Any, source: InputFile) -> Grid:
    grid = Grid(source, "xlsx", sheet=page.title, part=page._worksheet_path)
    page.reset_dimensions()  # the stated size is often wrong
    if formulas:
        formulas[page.title].reset_dimensions()
        sources = formulas[page.title].iter_rows(values_only=True)
    for line, cells in enumerate(page.iter_rows(), 1):
        check_limit(grid.place, line - 1, limits.MAX_TABLE_ROWS, "rows")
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


_ROW = re.compile(r"<(\w+:|)row\b([^>]*?)(?<!/)(?:/>|>(.*?)</\1row>)", re.S)
_CELL = re.compile(r"<(\w+:|)c\b([^>]*?)(?<!/)(?:/>|>(.*?)</\1c>)", re.S)
_MERGE = re.compile(r"<(?:\w+:)?mergeCell\b([^>]*)/>")


def edit_workbook(grid: Grid, changes: Changes, *, flags: bool) -> bytes:
    """Return the workbook with the new text of some cells.

    With ``flags`` they are 0/1 labels, and 1 and TRUE are not text.
    """
    cells = {
        grid.lines[i]: {j + 1: text for j, text in row.items() if text}
        for i, row in changes.items()
        if any(row.values())
    }
    if not cells:
        return grid.source.raw
    stream = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(grid.source.raw)) as old,
        zipfile.ZipFile(stream, "w") as new,
    ):
        for part in old.infolist():
            content = old.read(part)
            if part.filename == grid.part:
                xml = _edit_rows(content.decode(), cells, grid, flags)
                content = _unmerge(_widen(xml, cells), cells).encode()
            new.writestr(part, content)
    return stream.getvalue()


def _attribute(attributes: str, name: str) -> str:
    found = re.search(rf"""\s{name}=["']([^"']*)""", attributes)
    return found[1] if found else ""


def _edit_rows(xml: str, cells: Changes, grid: Grid, flags: bool) -> str:
    from openpyxl.utils.cell import coordinate_to_tuple, get_column_letter

    line = 0

    def edit(row: re.Match[str]) -> str:
        nonlocal line
        # A row or cell that does not give its place follows the one before.
        line = int(_attribute(row[2], "r") or line + 1)
        if line not in cells:
            return row[0]
        old, column, end = {}, 0, 0
        for cell in _CELL.finditer(row[3]):
            place = _attribute(cell[2], "r")
            column = coordinate_to_tuple(place)[1] if place else column + 1
            old[column], end = cell, cell.end()
        new = {column: cell[0] for column, cell in old.items()}
        for column, text in cells[line].items():
            place, was = f"{get_column_letter(column)}{line}", old.get(column)
            if was and re.search(r"<(\w+:)?f\b", was[3] or ""):
                raise file_error(
                    grid.place,
                    f"cell {place} holds a formula, which a new tag would "
                    "replace; paste it as a value, or write a .csv file.",
                )
            style = _attribute(was[2], "s") if was else ""
            new[column] = _cell(row[1], place, style, text, flags)
        content = "".join(new[column] for column in sorted(new))
        return f"<{row[1]}row{row[2]}>{content}{row[3][end:]}</{row[1]}row>"

    return _ROW.sub(edit, xml)


def _cell(prefix: str, place: str, style: str, text: str, flags: bool) -> str:
    if flags and text in ("1", "TRUE"):
        kind, content = "n" if text == "1" else "b", "<v>1</v>"
    else:
        text = escape(sheet_text(text), {"\r": "_x000D_"})
        kind = "inlineStr"
        content = f'<is><t xml:space="preserve">{text}</t></is>'
    styled = f' s="{style}"' * bool(style)
    cell = f'<c r="{place}"{styled} t="{kind}">{content}</c>'
    return re.sub("</?", rf"\g<0>{prefix}", cell)


def _widen(xml: str, cells: Changes) -> str:
    """Make the sheet's stated size take in the changed cells."""
    from openpyxl.utils.cell import column_index_from_string, get_column_letter

    def wider(size: re.Match[str]) -> str:
        last = max(
            column_index_from_string(size[2]), *map(max, cells.values())
        )
        return size[1] + get_column_letter(last)

    return re.sub(r'(dimension ref="\w+:)([A-Z]+)', wider, xml, count=1)


def _unmerge(xml: str, cells: Changes) -> str:
    """Part the merged cells that would hide a changed one."""
    from openpyxl.worksheet.cell_range import CellRange

    def kept(merge: re.Match[str]) -> str:
        _, *hidden = CellRange(_attribute(merge[1], "ref")).cells
        is_hiding = any(column in cells.get(r, ()) for r, column in hidden)
        return "" if is_hiding else merge[0]

    parted = _MERGE.sub(kept, xml)
    if parted == xml:
        return xml
    parted = re.sub(r'(mergeCells) count="\d+"', r"\1", parted)
    return re.sub(r"<((?:\w+:)?mergeCells)>\s*</\1>", "", parted)
