"""The user's table again, with the missing tags added and nothing lost.

In its own format it is the input with the changed cells spliced in. In
another it is composed anew, and guarded against formulas.
"""

import codecs
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any, BinaryIO

from scipy import sparse

from mlnotes._typing import Matrix, PathLike
from mlnotes.datasets.dataset import Dataset
from mlnotes.datasets.input_file import inner_suffix
from mlnotes.datasets.limits import MAX_TABLE_CELLS, file_error
from mlnotes.datasets.tables.cells import guard, quoted
from mlnotes.datasets.tables.delimited import (
    ONE_COLUMN,
    edit_delimited,
    write_delimited,
)
from mlnotes.datasets.tables.fasttext import edit_fasttext
from mlnotes.datasets.tables.grid import Changes
from mlnotes.datasets.tables.json_lines import (
    edit_record,
    on_one_line,
    write_records,
    written_cell,
)
from mlnotes.datasets.tables.label_matrix import words_for_yes
from mlnotes.datasets.tables.layout import Table
from mlnotes.datasets.tables.reader import Reading
from mlnotes.datasets.tables.styles.writer import TagWriter
from mlnotes.datasets.tables.workbook import edit_workbook
from mlnotes.datasets.tables.writing import (
    check_fits,
    table_format,
    write_rows,
)

OWN_FORMAT = "own"
_JSON = ("json", "jsonl")
_EDITORS = {"csv": edit_delimited, "fasttext": edit_fasttext}


def completed_format(path: PathLike, reading: Reading | None) -> str:
    """Return `OWN_FORMAT`, or the other one that the name calls for."""
    if reading is None:
        return table_format(path)
    grid = reading.table.grid
    kind = table_format(path, grid.kind if grid.kind in _EDITORS else "csv")
    suffix, own_suffix = inner_suffix(path), inner_suffix(grid.path)
    if grid.delimiter == ONE_COLUMN and reading.table.added:
        return kind
    if suffix == own_suffix != "":
        return OWN_FORMAT
    if grid.delimiter == "\t" and kind == "tsv":
        return OWN_FORMAT
    is_renamed = (own_suffix, suffix) in [
        (".tsv", ".csv"),
        (".tab", ".csv"),
        (".xlsm", ".xlsx"),
    ]
    return OWN_FORMAT if kind == grid.kind and not is_renamed else kind


def check_completed(
    path: PathLike, data: Dataset, reading: Reading | None, tags: list[str]
) -> None:
    """Refuse, before any work, a table too large or unfit for these tags."""
    if reading:
        table = reading.table
        if reading.doubt:
            raise table.error(f"completed= is refused. {reading.doubt}")
        is_own = completed_format(path, reading) == OWN_FORMAT
        if writer := _writer(reading):
            with _refusing(table):
                cells = [writer.extend("", [tag]) for tag in tags]
                if is_own and table.grid.kind in _EDITORS:
                    "".join(cells).encode(table.grid.source.codec)
        return check_fits(path, len(table.grid.rows), len(table.names))
    n, d = data.X.shape
    width = 1 + d + data.Y.shape[1]
    check_fits(path, n + 1, width)
    if n * width > MAX_TABLE_CELLS:
        raise ValueError(
            f"completed= would have {n * width:,} cells, more than the limit "
            f"of {MAX_TABLE_CELLS:,}; use output=, which lists the new tags "
            "alone."
        )


def write_completed(
    stream: BinaryIO,
    kind: str,
    data: Dataset,
    reading: Reading | None,
    added: Matrix,
) -> None:
    """Write every row and column of the input, with the added tags.

    ``kind`` is a `completed_format`. ``data.Y`` and ``added`` are CSR arrays
    of one shape. ``reading`` is None if the input was no table.
    """
    if reading is None:
        return write_rows(stream, kind, _plain_rows(data, added))
    table, grid = reading.table, reading.table.grid
    changes = _changes(reading, added)
    if kind == OWN_FORMAT:
        stream.write(_spliced(reading, changes))
    elif kind in _JSON and grid.kind in _JSON:
        flags = reading.style is None
        records = (
            on_one_line(edit_record(grid, i, changes.get(i, {}), flags=flags))
            for i in table.items
        )
        write_records(stream, records, kind)
    elif kind in _JSON:
        rows = _rows(table, changes)
        items = (rows[i] for i in table.items)
        write_rows(stream, kind, chain([table.names], items))
    elif kind == "xlsx":
        write_rows(stream, kind, _rows(table, changes))
    else:
        raw = grid.source.raw
        if grid.sheet or grid.source.note or raw.startswith(codecs.BOM_UTF8):
            stream.write(codecs.BOM_UTF8)  # without it, Excel misreads UTF-8
        delimiter = "\t" if kind == "tsv" else ","
        write_delimited(stream, _rows(table, changes), delimiter)


def _spliced(reading: Reading, changes: Changes) -> bytes:
    table, grid = reading.table, reading.table.grid
    flags = reading.style is None
    if grid.kind == "xlsx":
        return edit_workbook(grid, changes, flags=flags)
    if grid.kind == "csv":
        _guard_new_formulas(reading, changes)
    edits = []
    for i, cells in changes.items():
        with _refusing(table, grid.lines[i]):
            if grid.kind in _JSON:
                row = edit_record(grid, i, cells, flags=flags)
            else:
                row = _EDITORS[grid.kind](grid, i, cells)
            row.encode(grid.source.codec)
        edits.append((*grid.spans[i], row))
    return grid.source.splice(edits)


def _guard_new_formulas(reading: Reading, changes: Changes) -> None:
    """Guard a changed cell, unless cells of the column already begin so."""
    columns = map(reading.table.written, reading.label_columns)
    starts = {cell.lstrip()[:1] for cells in columns for cell in cells}
    for cells in changes.values():
        for j, text in cells.items():
            cells[j] = text if text.lstrip()[:1] in starts else guard(text)


def _writer(reading: Reading) -> TagWriter | None:
    if reading.style is None:
        return None
    table, grid = reading.table, reading.table.grid
    cells = [c for j in reading.label_columns for c in table.written(j)]
    if grid.kind in _JSON:  # with the file's own spacing, from a sample
        cells = [
            written_cell(grid, i, j)
            for i in table.items[:2000]
            for j in reading.label_columns
        ] + cells[2000 * len(reading.label_columns) :]
    return TagWriter(
        reading.style, cells + reading.examples, reading.data.label_names
    )


def _changes(reading: Reading, added: Matrix) -> Changes:
    table, columns = reading.table, reading.label_columns
    grid, changes = table.grid, defaultdict[int, dict[int, str]](dict)
    if table.added and not grid.is_keyed:
        for i in table.items:
            changes[i] = dict.fromkeys(table.added, "")
        for i in table.header_rows():
            changes[i] = {j: table.names[j] for j in table.added}
    writer = _writer(reading)
    words = (
        reading.data.label_names if writer else words_for_yes(table, columns)
    )
    for i, gains in zip(table.items, (added != 0).tolil().rows, strict=True):
        if gains and not writer:
            changes[i] |= {columns[k]: words[k] for k in gains}
        elif gains and writer:
            cells = {j: written_cell(grid, i, j) for j in columns}
            with _refusing(table, grid.lines[i]):
                for j, tags in _spread(cells, [words[k] for k in gains]):
                    changes[i][j] = writer.extend(cells[j], tags)
    return changes


def _spread(
    cells: dict[int, str], tags: list[str]
) -> Iterator[tuple[int, list[str]]]:
    """Put a tag in each empty cell of a row, and the rest in its last."""
    *others, last = cells
    empty = [j for j in others if not cells[j].strip()]
    yield from ((j, [tag]) for j, tag in zip(empty, tags, strict=False))
    if rest := tags[len(empty) :]:
        yield last, rest


@contextmanager
def _refusing(table: Table, line: int | None = None) -> Iterator[None]:
    try:
        yield
    except UnicodeEncodeError as error:
        letter = quoted([error.object[error.start]])
        cause = f"a tag has {letter}, which the file's encoding lacks; save "
        raise file_error(
            table.grid.place, cause + "it as UTF-8.", line
        ) from None
    except ValueError as error:
        advice = "Without completed=, output= still lists the suggestions."
        raise file_error(table.grid.place, f"{error} {advice}", line) from None


def _rows(table: Table, changes: Changes) -> list[list[str]]:
    width = len(table.names)
    rows = [row + [""] * (width - len(row)) for row in table.grid.rows]
    for i, cells in changes.items():
        for j, text in cells.items():
            rows[i][j] = text
    if table.header > 0 and table.grid.delimiter:
        rows[: table.header] = table.grid.rows[: table.header]
    if table.grid.is_keyed:
        rows[0] = table.names
    return rows


def _plain_rows(data: Dataset, added: Matrix) -> Iterator[list[Any]]:
    """Lay out data that was no table: the item, its features, its labels."""
    header = ["item", *data.feature_names, *data.label_names]
    seen: Counter[str] = Counter()
    for j, name in enumerate(header):
        seen[name] += 1
        header[j] += f" ({seen[name]})" * (seen[name] > 1)
    yield header
    for i in range(data.Y.shape[0]):
        x, y = data.X[[i]], data.Y[[i]].toarray()[0]
        y[added[[i]].indices] = 1
        x = (x.toarray() if sparse.issparse(x) else x)[0]
        item = data.ids[i] if data.ids else str(i + 1)
        yield [item, *map(_number, x.tolist() + y.tolist())]


def _number(value: float) -> int | float | None:
    if value != value:
        return None
    return int(value) if value % 1 == 0 and abs(value) < 1e15 else value
