"""Tables of answers: read their lines, and know one before it is replaced."""

import re
import warnings
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from mlnotes._typing import PathLike
from mlnotes.datasets.input_file import InputFile
from mlnotes.datasets.tables.cells import clean, flag, fold, quoted
from mlnotes.datasets.tables.grid import Grid
from mlnotes.datasets.tables.layout import find_table
from mlnotes.datasets.tables.reader import read_grids
from mlnotes.suggestions.keys import Key, read_key

_NEEDED = ("item", "tag", "decision")
_WORDS = {
    **dict.fromkeys(["accept", "accepted", "ok", "add", "keep"], 1),
    **dict.fromkeys(["reject", "rejected", "wrong"], -1),
    **dict.fromkeys(["skip", "unsure", "maybe"], 0),
}
_SEARCHED = 40  # rows among which the header is looked for
_WORKBOOKS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


class Line(NamedTuple):
    """A line of a file. ``answer`` is 1 for yes, -1 for no, and else 0."""

    number: int
    item: str
    tag: str
    answer: int
    key: Key | None
    text: str
    saved: str
    was_suggested: bool = False


def read_lines(path: PathLike) -> list[Line]:
    """Read every sheet that has the columns item, tag and decision."""
    source = InputFile(path)
    headers = list(_headers(source))
    found = [h for h in headers if "decision" in h[2]]
    if not found:
        cause = "column 'decision'" if headers else "header with item and tag"
        raise source.error(
            f"there is no {cause}. Decisions need the columns item, tag and "
            "decision, the last with yes or no."
        )
    return [
        line
        for grid, header, _ in found
        if grid.rows[header + 1 :]
        for line in _lines(grid, header)
    ]


def holds_answers(path: PathLike) -> bool:
    """Say whether somebody has typed or saved answers in a file."""
    if not Path(path).expanduser().is_file():
        return False
    source = InputFile(path)
    try:
        start = source.raw[:100_000].replace(b"\0", b"").lower()
    except ValueError:  # it is empty, or cannot be unpacked
        return False
    is_workbook = source.raw.startswith(_WORKBOOKS)
    if not is_workbook and not (b"item" in start and b"tag" in start):
        return False
    try:
        with warnings.catch_warnings(action="ignore"):
            return any(_has_answers(*found) for found in _headers(source))
    except ValueError:  # it may be read again once a slip is corrected
        lines = start.splitlines()[:_SEARCHED]
        words = (set(re.findall(rb"\w+", line)) for line in lines)
        return is_workbook or any({b"item", b"tag"} <= each for each in words)


def _headers(source: InputFile) -> Iterator[tuple[Grid, int, list[str]]]:
    """Yield each sheet that names item and tag, that row, and its names."""
    for grid in read_grids(source):
        for header, row in enumerate(grid.rows[:_SEARCHED]):
            names = [fold(name) for name in clean(row)]
            if "item" in names and "tag" in names:
                yield grid, header, names
                break


def _has_answers(grid: Grid, header: int, names: list[str]) -> bool:
    """Beside scores, answers count under any name, and under none."""
    columns = zip_longest(names, *grid.rows[header + 1 :], fillvalue="")
    for name, *cells in columns:
        if name in ("item", "tag", "score", "text", "present", "key"):
            continue
        words = [cell for cell in clean(cells) if cell]
        if name == "decision" and words:
            return True
        answers = sum(_answer(word) is not None for word in words)
        if "score" in names and 2 * answers >= len(words) > 0:
            return True
    return False


def _answer(word: str) -> int | None:
    value = flag(word)
    if value is None:
        return _WORDS.get(fold(word).removesuffix("."))
    return (value == 1) - (value <= 0)  # NaN is neither


def _lines(grid: Grid, header: int) -> Iterator[Line]:
    table = find_table(grid, grid.lines[header] or None)
    columns = dict(zip(map(fold, table.names), table.columns, strict=True))
    if "score" not in columns:  # the text is then not one that we wrote
        columns.pop("text", None)
    wanted = *_NEEDED, "key", "text", "saved"
    empty = [""] * len(table.items)
    rows = zip(*(columns.get(name, empty) for name in wanted), strict=True)
    for k, (item, tag, word, key, text, saved) in enumerate(rows):
        answer = _answer(word)
        # A cross may mean either.
        if answer is None or fold(word) == "x":
            raise table.error(
                f"the decision {quoted([word])} is not clear; write yes or "
                "no, or leave it empty.",
                k,
            )
        if answer and not (tag and (item or key)):
            raise table.error("this decision lacks its item or its tag.", k)
        try:
            known = read_key(key)
        except ValueError as error:
            raise table.error(f"{error}; restore it.", k) from None
        # The report writes these two words.
        is_ours = "score" in columns or word in ("accept", "reject")
        line = table.line(k)
        yield Line(line, item, tag, answer, known, text, fold(saved), is_ours)
