"""Change values in the text of a JSON object, and keep the rest of it."""

import json
import re
from typing import Any

from mlnotes.tables.grid import Grid

_DECODER = json.JSONDecoder(strict=False)
_PUNCTUATION = re.compile(r"[\s,:]*")
_STRING_OR_BREAK = re.compile(r'("(?:[^"\\]|\\.)*")|\s*\n\s*')


def members(text: str, start: int) -> dict[Any, tuple[int, int]]:
    """Return the span of each value in the object or array at ``start``.

    >>> members('{"a": [1, 2]}', 0), members('{"a": [1, 2]}', 6)
    ({'a': (6, 12)}, {0: (7, 8), 1: (10, 11)})
    """
    spans: dict[Any, tuple[int, int]] = {}
    at = _skip(text, start + 1)
    while text[start] in "[{" and text[at] not in "]}":
        key: Any = len(spans)
        if text[start] == "{":
            key, at = _DECODER.raw_decode(text, at)
            at = _skip(text, at)
        spans[key] = at, _DECODER.raw_decode(text, at)[1]
        at = _skip(text, spans[key][1])
    return spans


def _skip(text: str, at: int) -> int:
    found = _PUNCTUATION.match(text, at)
    return found.end() if found else at


def _find(record: str, keys: tuple[Any, ...]) -> tuple[int, int, int]:
    """Follow keys as far as they exist; return how many, and the span."""
    span = 0, len(record)
    for depth, key in enumerate(keys):
        inside = members(record, span[0])
        if key not in inside:
            return depth, *span
        span = inside[key]
    return len(keys), *span


def written_cell(grid: Grid, i: int, j: int) -> str:
    """Return a cell; a list or object of JSON keeps its spacing and digits."""
    row = grid.rows[i]
    cell = row[j] if j < len(row) else ""
    if not grid.keys or not cell.startswith(("[", "{")):
        return cell
    record = grid.written(i)
    _, start, stop = _find(record, grid.keys[j])
    return cell if record[start] == '"' else record[start:stop]


def edit_record(
    grid: Grid, i: int, changes: dict[int, str], *, flags: bool
) -> str:
    """Return an object as it is written, with the new text of some cells.

    With ``flags`` they are 0/1 labels.
    """
    record = grid.written(i)
    for j, text in changes.items():
        keys = grid.keys[j]
        depth, start, stop = _find(record, keys)
        is_typed = (
            j in grid.typed or record[start] in "[{" and depth == len(keys)
        )
        if not (is_typed and _is_json(text, flags)):
            text = json.dumps(text, ensure_ascii=False)
        if grid.source.codec != "utf-8" or grid.source.text.isascii():
            text = re.sub(r"[^\0-~]", lambda m: json.dumps(m[0])[1:-1], text)
        for key in reversed(keys[depth:]):
            text = f"{{{json.dumps(key)}: {text}}}"
        if depth < len(keys) and record[start] == "{":
            inside = members(record, start).values()
            start = stop = max((end for _, end in inside), default=start + 1)
            text = ", " * bool(inside) + text[1:-1]
        record = record[:start] + text + record[stop:]
    return record


def _is_json(text: str, flags: bool) -> bool:
    try:
        return isinstance(_DECODER.decode(text), list | dict) or flags
    except ValueError:
        return False


def on_one_line(record: str) -> str:
    """Return an object without its line breaks and indents."""
    return _STRING_OR_BREAK.sub(
        lambda m: (m[1] or " ").replace("\n", r"\n"), record
    )
