"""CSV and TSV: read, written, and edited in place."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import accumulate
from typing import Any, BinaryIO

from mlnotes._checks import check_choice
from mlnotes.datasets import limits
from mlnotes.datasets.input_file import InputFile
from mlnotes.datasets.limits import check_limit
from mlnotes.datasets.tables import column_names
from mlnotes.datasets.tables.cells import guard
from mlnotes.datasets.tables.grid import Grid

DELIMITERS = "\t;,|"
ONE_COLUMN = "\x1f"  # a delimiter that no text holds
_NAMED = {
    "tab": "\t",
    "\\t": "\t",
    "comma": ",",
    "semicolon": ";",
    "space": " ",
    "none": ONE_COLUMN,
}
# A cell's quoted part, under each way of writing a quote inside it.
_IN_QUOTES = {
    "csv": r'(?:"[^"]*(?:""[^"]*)*")?',
    "backslash": r'(?:"(?:[^"\\]|\\[\s\S]|"")*")?',
    "none": "",
}
_SAMPLE = 2_000_000


def read_delimited(
    source: InputFile, delimiter: str | None, quoting: str | None = None
) -> Grid:
    """Split text into rows and cells, finding the dialect if not given."""
    text, path, start = source.text, source.path, 0
    if quoting is not None:
        check_choice(quoting, "quoting", _IN_QUOTES)
    breaks = max(text.count("\n"), text.count("\r"))
    # Only a quoted cell can hold line breaks that do not start a row.
    lines_per_row = 10 if '"' in text else 2
    check_limit(path, breaks // lines_per_row, limits.MAX_TABLE_ROWS, "rows")
    if hint := re.match(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', text, re.IGNORECASE):
        delimiter, start = delimiter or hint[1], hint.end()
    previous_limit = csv.field_size_limit(limits.MAX_BYTES)
    try:
        delimiter = _named(delimiter) if delimiter else _sniff(text[:_SAMPLE])
        check_limit(
            path, text.count(delimiter), limits.MAX_TABLE_CELLS, "cells"
        )
        lines = io.StringIO(text[start:], newline="").readlines()
        grid = Grid(source, "csv", delimiter=delimiter)
        grid.quoting = quoting or _find_quoting(text, lines, delimiter)
        _read_rows(lines, start, grid, is_guess=quoting is None)
    finally:
        csv.field_size_limit(previous_limit)
    return grid


def _named(delimiter: str) -> str:
    delimiter = _NAMED.get(delimiter.lower(), delimiter)
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise ValueError(
            "delimiter= takes one character, 'tab', 'space' or 'none', not "
            f"{delimiter!r}."
        )
    return delimiter


def _find_quoting(text: str, lines: list[str], delimiter: str) -> str:
    if (
        '\\"' in text
        and not _is_quoted_properly(lines, delimiter)
        and _is_quoted_properly(list(map(_unescape, lines)), delimiter)
    ):
        return "backslash"
    if delimiter != "\t":
        return "csv"
    # Many programs write TSV with no quoting, and quotes are then text.
    counts = {line.count("\t") for line in lines if line.strip()}
    is_regular = len(counts) == 1 and any(
        line.count('"') % 2 for line in lines
    )
    is_quoted = _is_quoted_properly(lines, delimiter) and not is_regular
    return "csv" if is_quoted else "none"


def _unescape(line: str) -> str:
    """Rewrite the escapes of Spark and MySQL as CSV has them."""
    return re.sub(r'\\(["\\])', lambda m: m[1] * (1 + (m[1] == '"')), line)


def _read_rows(
    lines: list[str], offset: int, grid: Grid, *, is_guess: bool
) -> None:
    delimiter, is_quoted = grid.delimiter, grid.quoting != "none"
    starts = list(accumulate(map(len, lines), initial=offset))
    ends = [len(line) - len(line.rstrip("\r\n")) for line in lines]
    if grid.quoting == "backslash":
        lines = list(map(_unescape, lines))
    reader = csv.reader(
        lines,
        delimiter=delimiter,
        skipinitialspace=True,
        quoting=csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE,
    )
    first = 0
    for row in reader:
        last = reader.line_num
        # A stray quote would swallow the rows below it without a word.
        if is_quoted and (last - first > 1 or last == len(lines)):
            _check_quotes(lines[first:last], row, grid, first + 1, is_guess)
        span = starts[first], starts[last] - ends[last - 1]
        grid.add(row, first + 1, span)
        first = last


def _check_quotes(
    lines: list[str], row: list[str], grid: Grid, line: int, is_guess: bool
) -> None:
    may_be_open = len(lines) > 1 or lines[0].count('"') % 2
    if may_be_open and not _is_quoted_properly(lines, grid.delimiter):
        raise grid.source.error(
            'a quote (") opens a cell and is not closed; close it, write a '
            "quote inside a quoted cell as \"\", or use quoting='none' if "
            "quotes are text.",
            line,
        )
    # In prose, a space follows a comma.
    tight = re.compile(re.escape(grid.delimiter) + "(?! )")
    are_rows = all(len(tight.findall(t)) >= len(row) - 1 for t in lines)
    if is_guess and are_rows and len(lines) > 1 < len(row):
        raise grid.source.error(
            f'a quote (") joins {len(lines)} lines that each look like a '
            "row; use quoting='none' if quotes are text, or quoting='csv' if "
            "this is one cell.",
            line,
        )


def _is_quoted_properly(lines: list[str], delimiter: str) -> bool:
    padding = re.compile(rf'" +(?={re.escape(delimiter)}|[\r\n]|$)')
    tidy = (padding.sub('"', line) for line in lines)
    with suppress(csv.Error):
        for _ in csv.reader(
            tidy, delimiter=delimiter, skipinitialspace=True, strict=True
        ):
            pass
        return True
    return False


def _sniff(sample: str) -> str:
    """Return the delimiter that gives a header and rows of one length."""
    lines = [line for line in io.StringIO(sample, newline="") if line.strip()]
    scores = {mark: _score(lines[:200], mark) for mark in DELIMITERS}
    best = max(scores, key=scores.__getitem__)
    has_header, regularity = scores[best]
    if not lines or regularity == 0:
        return ONE_COLUMN
    first = lines[0].strip().strip('"')
    only_tags = column_names.is_familiar(first) and column_names.tag_rank(
        first
    )
    return ONE_COLUMN if only_tags and not has_header else best


def _score(lines: list[str], delimiter: str) -> tuple[bool, int]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    rows = list(reader)
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return False, 0
    regularity = max(widths.values())
    first = next(row for row in rows if len(row) > 1)
    usual = next(row for row in rows if widths[len(row)] == regularity)
    # A familiar name counts in the first row that splits, or else in the
    # first of the usual length; further down it may be a tag.
    header = (first if rows.index(first) < 2 else []) + (
        usual if 2 * regularity > len(rows) else []
    )
    return any(map(column_names.is_familiar, header)), regularity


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


def edit_delimited(grid: Grid, i: int, changes: dict[int, str]) -> str:
    """Return a row as it is written, with the new text of some cells."""
    line, delimiter = grid.written(i), grid.delimiter
    mark = re.escape(delimiter)
    cell = re.compile(rf"{mark}( *)({_IN_QUOTES[grid.quoting]}[^{mark}]*)")
    cells = cell.findall(delimiter + line)
    cells += [("", "")] * (max(changes) + 1 - len(cells))
    for j, text in changes.items():
        spaces, old = cells[j]
        cells[j] = spaces, _quoted_like(text, old, grid)
    return delimiter.join(map("".join, cells))


def _quoted_like(text: str, old: str, grid: Grid) -> str:
    breaks_row = any(mark in text for mark in grid.delimiter + "\r\n")
    if grid.quoting == "none":
        if breaks_row:
            raise ValueError(f"{text!r} needs quotes, and the file has none.")
        return text
    # Quotes inside a bare cell are text, where the file has them so.
    is_bare = '"' in old or (
        grid.delimiter == "\t" and not _has_quoted_cell(grid)
    )
    needs_quotes = breaks_row or ('"' in text and not is_bare)
    if not (needs_quotes or '"' in (old[:1], text[:1])):
        return text
    if grid.quoting == "backslash":
        return '"' + re.sub(r'(["\\])', r"\\\1", text) + '"'
    return '"' + text.replace('"', '""') + '"'


def _has_quoted_cell(grid: Grid) -> bool:
    sample = grid.source.text[:20_000]
    return f'{grid.delimiter}"' in sample or '\n"' in sample
