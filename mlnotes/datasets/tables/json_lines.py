"""JSON Lines, or an array of objects: read, written, and edited in place."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, BinaryIO, TypeAlias

from mlnotes._typing import PathLike
from mlnotes.datasets import limits
from mlnotes.datasets.input_file import InputFile
from mlnotes.datasets.limits import check_limit, file_error
from mlnotes.datasets.tables import column_names
from mlnotes.datasets.tables.grid import Grid

# Objects, each with where it starts and stops in the text.
_Objects: TypeAlias = Iterator[tuple[dict[str, Any], int, int]]
_BETWEEN = re.compile(r"(?>(?:[\s,\ufeff]+|(?://|```)[^\r\n]*)*)")


def read_records(source: InputFile) -> Grid:
    """Return a grid with a column for each key, and the keys as first row.

    A nested object, or a vector of numbers, gives a column for each of its
    entries, named like ``meta.year``.
    """
    text, path = source.text, source.path
    check_limit(path, text.count("\n{"), limits.MAX_TABLE_ROWS, "rows")
    grid = Grid(source, "jsonl", rows=[[]], lines=[0], spans=[(0, 0)])
    columns: dict[tuple[Any, ...], int] = {}
    records: list[dict[str, Any]] = []
    line, counted = 1, 0
    for record, start, stop in _unwrapped(text, _objects(text, path)):
        if not counted and "[" in text[:start]:
            grid.kind = "json"
        line, counted = line + text.count("\n", counted, start), start
        cells = {
            columns.setdefault(keys, len(columns)): cell
            for keys, cell in _flatten(record, ())
        }
        row = [cells.get(j, "") for j in range(len(columns))]
        grid.add(row, line, (start, stop))
        if len(grid.rows) > len(records) + 1:
            records.append(record)
    check_limit(
        path, len(grid.rows) * len(columns), limits.MAX_TABLE_CELLS, "cells"
    )
    grid.keys = list(columns)
    _join_choices(grid, records)
    sample = records[:: len(records) // 1000 + 1]
    grid.typed = {
        j
        for j, keys in enumerate(grid.keys)
        if any(_is_typed(_get(record, keys)) for record in sample)
    }
    grid.rows[0] = [".".join(map(str, keys)) for keys in grid.keys]
    return grid


def _is_typed(value: Any) -> bool:
    return value is not None and value == value and not isinstance(value, str)


def _join_choices(grid: Grid, records: list[dict[str, Any]]) -> None:
    """Make one column of a key that is now a text, now an object of a list.

    Label Studio writes one choice as "a", and more as {"choices": [...]}.
    """
    parents = Counter(keys[:-1] for keys in grid.keys)
    present = set(grid.keys)
    for keys in list(grid.keys):
        if keys[:-1] not in present or parents[keys[:-1]] > 1:
            continue
        inner, outer = grid.keys.index(keys), grid.keys.index(keys[:-1])
        values = [_get(record, keys[:-1]) for record in records]
        lists = [v[keys[-1]] for v in values if isinstance(v, dict) and v]
        has_text = any(isinstance(value, str) and value for value in values)
        if not has_text or not all(isinstance(each, list) for each in lists):
            continue
        for row, value in zip(grid.rows[1:], values, strict=True):
            row += [""] * (len(grid.keys) - len(row))
            if row[inner]:
                row[outer] = json.dumps(value, ensure_ascii=False)
            del row[inner]
        del grid.keys[inner]


def _unwrapped(text: str, objects: _Objects) -> _Objects:
    """Look inside a lone object like ``{"count": 2, "items": [...]}``."""
    first = list(islice(objects, 2))
    if len(first) == 1:
        record, start, _ = first[0]
        arrays = [
            key
            for key, value in record.items()
            if isinstance(value, list)
            and set(map(type, value)) == {dict}
            and not column_names.tag_rank(key)
        ]
        if len(arrays) == 1 and not any(map(column_names.is_text, record)):
            spans = members(text, members(text, start)[arrays[0]][0])
            return ((record[arrays[0]][k], *spans[k]) for k in spans)
    return chain(first, objects)


def _objects(text: str, path: PathLike) -> _Objects:
    decoder = json.JSONDecoder(strict=False, object_pairs_hook=_no_repeats)
    position, end = _skip(text, 0), len(text)
    if re.match(r"\[\s*\{", text[position : position + 1000]):
        if not text.rstrip().rstrip("`").rstrip().endswith("]"):
            raise file_error(path, "the array is not closed: is it cut short?")
        position, end = _skip(text, position + 1), text.rindex("]")
    while position < end:
        start = position
        try:
            record, position = decoder.raw_decode(text, position)
        except (ValueError, RecursionError) as error:
            cause = re.sub(
                "( starting)? at$", "", getattr(error, "msg", str(error))
            )
            line = text.count("\n", 0, start) + 1
            raise file_error(
                path, f"not valid JSON ({cause}).", line
            ) from None
        if not isinstance(record, dict):
            raise file_error(
                path,
                'each line must be one object, like {"text": "...", '
                '"tags": ["a"]}.',
                text.count("\n", 0, start) + 1,
            )
        yield record, start, position
        position = _skip(text, position)


def _no_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        raise ValueError("a key occurs twice in one object")
    return record


def _skip(text: str, position: int) -> int:
    between = _BETWEEN.match(text, position)
    return between.end() if between else position


def _flatten(
    value: Any, keys: tuple[Any, ...]
) -> Iterator[tuple[tuple[Any, ...], str]]:
    if isinstance(value, dict) and len(keys) < 5:
        for key, entry in value.items():
            yield from _flatten(entry, (*keys, key))
    elif _is_vector(value) and not column_names.tag_rank(str(keys[-1])):
        for k, entry in enumerate(value):
            yield (*keys, k), str(entry)
    elif isinstance(value, str):
        # Half an emoji, left by cutting a text short, cannot be written.
        yield keys, value.encode(errors="replace").decode()
    elif value is None or value != value:  # Python writes a gap as NaN
        yield keys, ""
    else:
        text = json.dumps(value, ensure_ascii=False)
        yield keys, text.encode(errors="replace").decode()


def _is_vector(value: Any) -> bool:
    kinds = set(map(type, value)) if isinstance(value, list) else set()
    return float in kinds and kinds <= {int, float}


def write_records(stream: BinaryIO, records: Iterable[str], kind: str) -> None:
    """Write objects as JSON Lines, or for the kind "json" as one array."""
    start, between, end = (
        (b"[\n", b",", b"]\n") if kind == "json" else [b""] * 3
    )
    stream.write(start)
    before = b""
    for record in records:
        stream.write(before + record.encode(errors="backslashreplace"))
        before = between + b"\n"
    stream.write(before[-1:] + end)


def _get(value: Any, keys: tuple[Any, ...]) -> Any:
    for key in keys:
        try:
            value = value[key]
        except (LookupError, TypeError):
            return None
    return value


_DECODER = json.JSONDecoder(strict=False)
_PUNCTUATION = re.compile(r"[\s,:]*")
_STRING_OR_BREAK = re.compile(r'("(?:[^"\\]|\\.)*")|\s*\n\s*')


def members(text: str, start: int) -> dict[Any, tuple[int, int]]:
    """Return the span of each value in the object or array at ``start``.

    >>> members('{"a": [1, 2]}', 0), members('{"a": [1, 2]}', 6)
    ({'a': (6, 12)}, {0: (7, 8), 1: (10, 11)})
    """
    spans: dict[Any, tuple[int, int]] = {}
    at = _past_punctuation(text, start + 1)
    while text[start] in "[{" and text[at] not in "]}":
        key: Any = len(spans)
        if text[start] == "{":
            key, at = _DECODER.raw_decode(text, at)
            at = _past_punctuation(text, at)
        spans[key] = at, _DECODER.raw_decode(text, at)[1]
        at = _past_punctuation(text, spans[key][1])
    return spans


def _past_punctuation(text: str, at: int) -> int:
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
