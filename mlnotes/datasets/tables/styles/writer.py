"""Add tags to cells, so that they look like the column's other cells."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import pairwise
from typing import Any

from mlnotes.datasets.tables.cells import clean, quoted
from mlnotes.datasets.tables.styles.style import (
    USUAL,
    TagStyle,
    evaluate,
    name_key,
)
from mlnotes.datasets.tables.styles.vectors import Vectors

_SAMPLE = 2000
_PLAIN = re.compile(r"[ -\[\]-~]*")  # with no backslash


class TagWriter:
    """Copies entries, separators and brackets from the cells as written.

    A tag so keeps its bytes even if the file's encoding was guessed wrongly.
    """

    def __init__(
        self, style: TagStyle, cells: Iterable[str], tags: list[str]
    ) -> None:
        self.style = style
        self._entries: dict[str, Counter[str]] = defaultdict(Counter)
        # What stands round the entries of a cell with one, and with several.
        self._frames = {1: Counter[tuple[str, str]](), 2: Counter()}
        self._gaps = Counter[str]()
        self._is_escaped = False
        self._entry = cache(self._find_entry)
        if isinstance(style, Vectors):
            return
        is_plain = not style.whole and style.quote != "{"
        for k, (cell, count) in enumerate(Counter(cells).items()):
            # Past a sample, a cell in plain ASCII has nothing more to show.
            if k < _SAMPLE or not (is_plain and _PLAIN.fullmatch(cell)):
                self._learn(cell, count)
        if not style.separators:
            self.style = replace(style, separators=(_separator(style, tags),))

    def _learn(self, cell: str, count: int) -> None:
        style = self.style.style_of(cell)
        if not self._tags(cell) or not (spans := style.spans(cell)):
            return
        for start, stop in spans:
            entry = cell[start:stop]
            self._entries[style.name(entry)][entry] += count
            self._is_escaped |= "\\" in entry and entry[-1] not in "\"'}"
        if style is self.style or len(spans) == 1:
            frame = cell[: spans[0][0]], cell[spans[-1][1] :]
            self._frames[min(len(spans), 2)][frame] += count
        if style is self.style:
            self._gaps.update(cell[a:b] for (_, a), (b, _) in pairwise(spans))

    def extend(self, cell: str, tags: list[str]) -> str:
        """Return the cell with more tags, or refuse if it would be misread."""
        if isinstance(self.style, Vectors):
            return self.style.extend(cell, tags)
        old = self._tags(cell)
        for longer in self._attempts(cell if old else "", tags):
            if self._tags(longer) == old + tags:
                return longer
        raise ValueError(
            f"{quoted(tags)} cannot be added to {quoted([cell])}, where tags "
            f"are {self.style}: it would be read back differently."
        )

    def _tags(self, cell: str) -> list[str]:
        return self.style.split(clean([cell])[0])

    def _attempts(self, cell: str, tags: list[str]) -> Iterator[str]:
        style = self.style
        spans = style.spans(cell) if style.style_of(cell) is style else []
        entries = list(map(self._entry, tags))
        gap = _commonest(self._gaps, self._default_gap())
        if spans:
            end = spans[-1][1]
            if len(spans) > 1 and cell[spans[-2][1] : spans[-1][0]] in (
                self._gaps
            ):
                gap = cell[spans[-2][1] : spans[-1][0]]
            # The comma of ('a',) goes, unless longer cells end so too.
            head, tail = self._frame(2)
            is_lone = len(spans) == 1 and cell[end:] == self._frame(1)[1]
            rest = tail if is_lone else cell[end:]
            yield gap.join([cell[:end], *entries]) + rest
        entries = [*map(self._entry, self._tags(cell)), *entries]
        if len(entries) == 1:
            head, tail = self._frame(1)
            is_bare = style.bare is not None and not head.strip()
            yield head + (tags[0] if is_bare else entries[0]) + tail
        head, tail = self._frame(2)
        yield head + gap.join(entries) + tail

    def _frame(self, entries: int) -> tuple[str, str]:
        default = self.style.opening, self.style.closing
        several = _commonest(self._frames[2], default)
        return _commonest(self._frames[entries], several)

    def _default_gap(self) -> str:
        mark = self.style.separators[0]
        return ", " if mark == "," and self.style.opening else mark

    def _find_entry(self, tag: str) -> str:
        """Return the tag as a cell has it, or else as one would write it."""
        style, known = self.style, self._entries.get(tag, Counter())
        written = [entry for entry, _ in known.most_common()]
        if style.quote == "{":
            return self._object(tag, written)
        in_quotes = [json.dumps(tag, ensure_ascii=False)]
        if style.quote == "'":
            in_quotes.insert(0, repr(tag))
        if style.quote:
            written = [entry for entry in written if entry[-1] in "\"'"]
            return [*written, *in_quotes][0]
        escaped = "".join("\\" * (c in style.separators) + c for c in tag)
        forms = [*written, tag, *[escaped] * self._is_escaped, *in_quotes]
        head, tail = self._frame(2)
        gap = _commonest(self._gaps, self._default_gap())
        fit = (
            form
            for form in forms
            if self._tags(head + form + gap + form + tail) == [tag, tag]
        )
        return next(fit, tag)

    def _object(self, tag: str, written: list[str]) -> str:
        # Objects that differ from item to item say more than the tag.
        if len(written) == 1 and written[0][0] == "{":
            return written[0]
        entries = (e for each in self._entries.values() for e in each)
        model = next((e for e in entries if e[0] == "{"), '{"name": ""}')
        entry = {name_key(evaluate(model)): tag}
        is_python = model[1:].lstrip().startswith("'")
        return (
            repr(entry) if is_python else json.dumps(entry, ensure_ascii=False)
        )


def _commonest(counts: Counter, default: object) -> Any:
    return counts.most_common(1)[0][0] if counts else default


def _separator(style: TagStyle, tags: list[str]) -> str:
    """Choose a separator for a column whose cells have one tag each."""
    if style.opening == "<":
        return "><"
    text = "".join(tags)
    marks = ",;|" if style.opening else ";|,"
    return next((m for m in marks if not set(USUAL[m]) & set(text)), marks[0])
