"""A reviewer's answers, each put on the item that it was given for."""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse

from mlnotes._typing import Matrix, PathLike
from mlnotes.datasets.limits import file_error
from mlnotes.datasets.tables.cells import clean, fold, quoted
from mlnotes.suggestions.answer_files import Line, read_lines
from mlnotes.suggestions.collection import Collection
from mlnotes.suggestions.keys import loose

MOST_TEXT = 300  # of an item's text, beside a question


@dataclass(frozen=True)
class Decisions:
    """The answers of some files.

    Attributes
    ----------
    matrix : CSR array, shaped like ``all_tags``
        1 for accepted, and -1 for rejected.
    times : dict
        For each row and tag, when its file was last changed.
    saves : set of str
        The stamps of the report's saves that the files come from.
    notes : list of str
        Which answers could not be used, and why.
    """

    matrix: Matrix
    times: dict[tuple[int, int], float] = field(default_factory=dict)
    saves: set[str] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)


def read_decisions(paths: list[PathLike], collection: Collection) -> Decisions:
    """Read the files in turn. Of two answers to one cell, the later counts."""
    answers: dict[tuple[int, int], int] = {}
    notes: list[str] = []
    times, saves = {}, set()
    tags = _Names(collection.data.label_names)
    style = collection.reading and collection.reading.style

    def find_tag(name: str) -> int | None:
        # It may be written as in a cell: [wip] in a column like [wip];[bug].
        k, parts = tags.find(name), style.split(name) if style else []
        return tags.find(parts[0]) if k is None and len(parts) == 1 else k

    for path in paths:
        lines = read_lines(path)
        placed = [
            _Answer(line, i, find_tag(line.tag))
            for line, i in zip(lines, _rows(lines, collection), strict=True)
            if line.answer
        ]
        _refuse_moved_rows(path, placed, collection)
        changed = os.stat(Path(path).expanduser()).st_mtime
        for line, i, k in placed:
            if i is not None and k is not None:
                answers[i, k], times[i, k] = line.answer, changed
        saves |= {line.saved for line in lines}
        notes += _set_aside(Path(path).name, placed)
    cells = np.array(list(answers), dtype=int).reshape(-1, 2).T
    values = np.array(list(answers.values()), dtype=np.float32)
    matrix = sparse.csr_array((values, cells), collection.all_tags.shape)
    if present := (matrix < 0).multiply(collection.all_tags).count_nonzero():
        notes.append(
            f"{present:,} of the rejected tags are already in the file. They "
            "stay there: no tag is ever removed."
        )
    return Decisions(matrix, times, saves - {""}, notes)


class _Answer(NamedTuple):
    """A line, with its row and its tag if they are still there."""

    line: Line
    row: int | None
    tag: int | None


def _set_aside(name: str, placed: list[_Answer]) -> Iterator[str]:
    gone = {
        "item is gone or has changed": [
            (line.item, line.number) for line, i, _ in placed if i is None
        ],
        "tag is gone": [
            (line.tag, line.number)
            for line, i, k in placed
            if i is not None and k is None
        ],
    }
    for cause, found in gone.items():
        if found:
            (first, number), n = found[0], len(found)
            yield (
                f"{name}: set aside {n:,} answer{'s' * (n > 1)} whose {cause} "
                f"({'the first is ' * (n > 1)}{quoted([first])}, on line "
                f"{number})."
            )


def _refuse_moved_rows(
    path: PathLike, placed: list[_Answer], collection: Collection
) -> None:
    """Refuse row numbers whose rejected tags are present: the rows moved."""
    rejected = [
        (line.number, i, k)
        for line, i, k in placed
        if line.answer < 0 and line.was_suggested and not line.key
        if not (line.text or collection.data.ids or i is None or k is None)
    ]
    odd = [number for number, i, k in rejected if collection.all_tags[i, k]]
    if len(odd) >= max(3, len(rejected) / 20):
        raise file_error(
            path,
            f"this tag is rejected but is in the file ({len(odd):,} such "
            "lines). The answers go by row number, so the rows seem to have "
            "moved: put them back in order, or else delete those lines.",
            odd[0],
        )


class _Names:
    """Find a name as it is written, or by a looser form if that is unique."""

    def __init__(self, names: list[str]) -> None:
        self.exact = {name: k for k, name in enumerate(names)}
        self.loose: dict[str, int | None] = {}
        for k, name in enumerate(map(loose, names)):
            self.loose[name] = None if name in self.loose else k

    def find(self, name: str) -> int | None:
        if name in self.exact:
            return self.exact[name]
        return self.loose.get(loose(name))


def _rows(lines: list[Line], collection: Collection) -> list[int | None]:
    """Find each line's item by its key, or else its text, or else its name."""
    names = _Names(collection.items)
    named = [names.find(line.item) for line in lines]
    found: dict[int, int | None] = {}
    if any(line.key for line in lines):
        found = _by_key(lines, named, collection)
    elif any(line.text for line in lines):
        found = _by_text(lines, named, collection)
    # If rows were renumbered, a line with only a number is ambiguous.
    has_moved = any(i not in (None, named[k]) for k, i in found.items())
    is_unsafe = has_moved and not collection.keys.has_own_ids
    return [
        found.get(k, None if is_unsafe else i) for k, i in enumerate(named)
    ]


def _by_key(
    lines: list[Line], named: list[int | None], collection: Collection
) -> dict[int, int | None]:
    keys = collection.keys
    # A line that was copied, and given another item's name, means that item.
    keyed = {
        k: key
        for k, (line, i) in enumerate(zip(lines, named, strict=True))
        if (key := line.key) and (i is None or keys.is_called(key, i))
    }
    found = keys.follow({key: named[k] for k, key in keyed.items()})
    return {k: found.get(key) for k, key in keyed.items()}


def _by_text(
    lines: list[Line], named: list[int | None], collection: Collection
) -> dict[int, int | None]:
    """Follow questions that have no key by the text that was beside them."""
    keys = collection.keys
    if keys.has_own_ids:
        return {}
    starts = [
        collection.text_of(i)[:MOST_TEXT] for i in range(len(keys.names))
    ]
    texts = list(map(fold, clean(starts)))
    counts = Counter(texts)
    rows = {text: i for i, text in enumerate(texts) if counts[text] == 1}
    asked = {k: fold(line.text) for k, line in enumerate(lines) if line.text}
    found = {k: rows.get(text) for k, text in asked.items()}
    sure = {k: i for k, i in found.items() if i is not None}
    same = {
        k: i
        for k, text in asked.items()
        if (i := named[k]) is not None and texts[i] == text
    }
    if 2 * len(same) < len(asked) or not sure.items() <= same.items():
        return found
    # Nothing has moved, so a name settles between items of one text. An id
    # whose text was edited is below one that is still in its place.
    last = max((keys.numbers[i] for i in sure.values()), default=-1)
    edited = {
        k: i
        for k in asked
        if keys.has_ids
        and (i := named[k]) is not None
        and keys.numbers[i] < last
    }
    return found | edited | same
