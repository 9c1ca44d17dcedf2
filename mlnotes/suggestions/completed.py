"""The user's table again, with the missing tags added and nothing lost."""

import codecs
import copy
import io
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import Any, BinaryIO

from scipy import sparse

from mlnotes._files import MAX_TABLE_CELLS, PathLike
from mlnotes._typing import Matrix
from mlnotes.suggestions.collection import Collection
from mlnotes.tables import writing
from mlnotes.tables.cells import flag
from mlnotes.tables.delimited import ONE_COLUMN
from mlnotes.tables.label_matrix import flag_values
from mlnotes.tables.reader import Reading
from mlnotes.tables.tag_cells import TagStyle

# For each item that gains tags: the new text of each cell that changes.
Changes = dict[int, dict[int, str]]


def check_completed(collection: Collection, path: PathLike) -> None:
    """Refuse, before any work, a table that would be too large to write."""
    if collection.reading:
        table = collection.reading.table
        writing.check_fits(path, len(table.grid.rows), len(table.names))
        return
    n, d = collection.data.X.shape
    width = 1 + d + collection.data.Y.shape[1]
    writing.check_fits(path, n + 1, width)
    if n * width > MAX_TABLE_CELLS:
        raise ValueError(
            f"--completed would have {n * width:,} cells, more than the limit "
            f"of {MAX_TABLE_CELLS:,}; use -o, which lists the new tags alone."
        )


def write_completed(
    stream: BinaryIO, kind: str, collection: Collection, added: Matrix
) -> None:
    """Write every row and column of the input, with the added tags."""
    reading = collection.reading
    if reading is None:
        return writing.write_rows(stream, kind, _plain_rows(collection, added))
    grid, changes = reading.table.grid, _changes(reading, added)
    if kind == "xlsx" and grid.sheet:
        return _edit_workbook(stream, reading, changes)
    if kind == "jsonl" and grid.records:
        return writing.write_records(stream, _records(reading, added, changes))
    rows = _rows(reading, changes)
    if kind == "jsonl":
        items = (rows[i] for i in reading.table.items)
        return writing.write_rows(
            stream, kind, chain([reading.table.names], items)
        )
    if kind == "xlsx":
        return writing.write_rows(stream, kind, rows)
    if grid.for_excel:  # without the mark, Excel misreads UTF-8
        stream.write(codecs.BOM_UTF8)
    delimiter = "," if grid.delimiter in ("", ONE_COLUMN) else grid.delimiter
    if kind == "tsv" or writing.table_format(grid.path) == "tsv":
        delimiter = "\t" if kind == "tsv" else ","
    return writing.write_delimited(stream, rows, delimiter, grid.newline)


def _additions(added: Matrix) -> Iterator[tuple[int, list[int]]]:
    return ((i, tags) for i, tags in enumerate(added.tolil().rows) if tags)


def _changes(reading: Reading, added: Matrix) -> Changes:
    table, names = reading.table, reading.data.label_names
    columns, style = reading.label_columns, reading.style
    if style:
        return {
            i: _with_tags(
                {j: table.columns[j][i] for j in columns},
                [names[k] for k in tags],
                style,
            )
            for i, tags in _additions(added)
        }
    yes = [_yes(table.columns[j], table.names[j]) for j in columns]
    usual = next((word for word in yes if flag(word) == 1), "1")
    return {
        i: {columns[k]: yes[k] or usual for k in tags}
        for i, tags in _additions(added)
    }


def _with_tags(
    cells: dict[int, str], tags: list[str], style: TagStyle
) -> dict[int, str]:
    """Put a tag in each empty cell of a row, and the rest in its last."""
    *others, last = cells
    empty = [j for j in others if not cells[j]]
    new = {j: [tag] for j, tag in zip(empty, tags, strict=False)}
    if rest := tags[len(empty) :]:
        new[last] = rest
    return {j: style.extend(cells[j], new[j]) for j in new}


def _yes(cells: list[str], name: str) -> str:
    """Return the column's own way to say yes, if it ever does."""
    values, common = flag_values(cells, name), Counter(cells).most_common()
    return next((cell for cell, _ in common if values[cell] == 1), "")


def _rows(reading: Reading, changes: Changes) -> list[list[str]]:
    table = reading.table
    width = len(table.names)
    rows = [row + [""] * (width - len(row)) for row in table.grid.rows]
    for i, cells in changes.items():
        for j, text in cells.items():
            rows[table.items[i]][j] = text
    if table.header > 0 and table.grid.delimiter:
        rows[: table.header] = table.grid.rows[: table.header]
    return rows


def _edit_workbook(
    stream: BinaryIO, reading: Reading, changes: Changes
) -> None:
    """Change cells in a copy, which keeps other sheets and the formats."""
    import openpyxl

    table = reading.table
    source = io.BytesIO(table.grid.workbook)
    book = openpyxl.load_workbook(source, rich_text=True)
    sheet = book[table.grid.sheet]
    typed = {"1": 1, "TRUE": True} if not reading.style else {}
    for i, cells in changes.items():
        for j, text in cells.items():
            line = table.line(i)
            if isinstance(sheet.cell(line, j + 1), openpyxl.cell.MergedCell):
                merged = sheet.merged_cells.ranges
                name = sheet.cell(line, j + 1).coordinate
                sheet.unmerge_cells(str(next(r for r in merged if name in r)))
            writing.set_cell(sheet.cell(line, j + 1), typed.get(text, text))
    book.save(stream)


def _records(
    reading: Reading, added: Matrix, changes: Changes
) -> Iterator[dict[str, Any]]:
    table, names = reading.table, reading.data.label_names
    grid, additions = table.grid, dict(_additions(added))
    # A changed value takes the type that its column has elsewhere.
    examples: dict[int, Any] = {
        j: next(filter(None, (_get(r, grid.keys[j]) for r in grid.records)), 1)
        for j in reading.label_columns
    }
    for i, record in enumerate(grid.records):
        record = copy.deepcopy(record) if i in changes else record
        for j, text in changes.get(i, {}).items():
            old, example = _get(record, grid.keys[j]), examples[j]
            value: Any = text
            if reading.style and isinstance(old or example, list):
                kept = old if isinstance(old, list) else []
                entry = (kept or example)[0]
                value = kept + [_like(entry, names[k]) for k in additions[i]]
            elif not reading.style and not isinstance(example, str):
                value = example if isinstance(example, bool) else 1
            _put(record, grid.keys[j], value)
        yield record


def _like(entry: Any, tag: str) -> Any:
    if isinstance(entry, dict):
        return {"name": tag}
    is_number = isinstance(entry, int) and tag.isdecimal() and tag[0] != "0"
    return (
        int(tag)
        if is_number or (tag == "0" and isinstance(entry, int))
        else tag
    )


def _get(value: Any, keys: tuple[Any, ...]) -> Any:
    for key in keys:
        try:
            value = value[key]
        except (LookupError, TypeError):
            return None
    return value


def _put(record: Any, keys: tuple[Any, ...], value: Any) -> None:
    for key in keys[:-1]:
        if record.get(key) is None:
            record[key] = {}
        record = record[key]
    record[keys[-1]] = value


def _plain_rows(collection: Collection, added: Matrix) -> Iterator[list[Any]]:
    """Lay out data that was no table: the item, its features, its labels."""
    data = collection.data
    header = ["item", *data.feature_names, *data.label_names]
    seen: Counter[str] = Counter()
    for j, name in enumerate(header):
        seen[name] += 1
        header[j] += f" ({seen[name]})" * (seen[name] > 1)
    yield header
    for i, item in enumerate(collection.items):
        x, y = data.X[[i]], data.Y[[i]].toarray()[0]
        y[added[[i]].indices] = 1
        values = chain((x.toarray() if sparse.issparse(x) else x)[0], y)
        yield [item, *map(_number, values)]


def _number(value: Any) -> int | float | None:
    if value != value:
        return None
    return int(value) if value % 1 == 0 and abs(value) < 1e15 else float(value)
