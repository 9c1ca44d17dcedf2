"""Change cells in the XML of one sheet, and copy the rest of the workbook.

Loading and saving it would drop the values of formulas, and drawings.
"""

import io
import re
import zipfile
from xml.sax.saxutils import escape

from mlnotes._files import fault
from mlnotes.tables.grid import Changes, Grid
from mlnotes.tables.workbook import sheet_text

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
                raise fault(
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
