"""A key for each item, by which an answer finds it in a changed file.

A key is several hashes, since no one of them outlives every change. Each is
left out unless it singles its item out. A hash that could match by coincidence
counts only if it finds most of the items that are looked for together.
``answers.js`` looks for the browser's answers by the same rules.
"""

import re
from collections.abc import Collection, Mapping
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from mlnotes._typing import Array, Matrix
from mlnotes.datasets import Dataset
from mlnotes.datasets.tables.cells import fold
from mlnotes.datasets.tables.reader import Reading
from mlnotes.suggestions.contents import (
    as_written,
    combine,
    hash_rows,
    hash_texts,
    read_contents,
)

_LETTERS = np.frombuffer(b"abcdefghijklmnopqrstuvwxyz234567", np.uint8)
_KEY = re.compile(r"k[a-z2-7]{7}(-([a-z2-7]{8})?){6}-[0-9a-f]{8}")
# So many matches of single cells, or a p-value so low, are significant.
_FEWEST, _SIGNIFICANCE = 5, 1e-3


class Key(NamedTuple):
    """The hashes of an item. No spreadsheet reads them as a number or date."""

    name: str  # "k", four letters for its name, and three for the columns'
    id: str  # its id, with all the others if they are serial numbers
    exact: str  # its content and tags, and its id or place among its copies
    content: str
    first: str  # its cell in one column, with its tags if that is not enough
    second: str
    place: str  # its name and content
    tags: str  # a Bloom filter, which shows whether tags were only added

    def __str__(self) -> str:
        return "-".join(self)

    def has_tags_of(self, other: "Key") -> bool:
        """Say whether this item may have all the tags of the other."""
        return not int(other.tags, 16) & ~int(self.tags, 16)


Found: TypeAlias = dict[Key, int]


def read_key(cell: str) -> Key | None:
    """Return the key in a cell, or None if it holds something else."""
    text = cell.lower()
    if _KEY.fullmatch(text):
        return Key(*text.split("-"))
    if re.match(r"k[a-z2-7]{7}-([a-z2-7]{8})?-", text):
        raise ValueError("the key is cut short or changed")
    return None


def loose(name: str) -> str:
    """Undo what a spreadsheet or a typist may do to an id or a tag.

    >>> loose("007"), loose("7.0"), loose("Sea  Side")
    ('7', '7', 'sea side')
    """
    text = fold(name).removesuffix(".")
    number = re.fullmatch(r"0*(\d+)([.,]0{1,2})?", text)
    return number[1] if number else text


class Keys:
    """The keys of a collection's items, and the way back from older keys."""

    def __init__(
        self,
        data: Dataset,
        reading: Reading | None,
        names: list[str],
        tags: Matrix,
    ) -> None:
        self.has_ids, self.names = bool(data.ids), names
        contents = read_contents(data, reading)
        content, n = contents.rows, len(names)
        self.has_content = bool(content.any())
        self.is_distinctive = contents.is_distinctive
        tagged = hash_rows(tags, data.label_names)
        plain = list(map(loose, names))
        called = hash_texts(plain)
        name = called if len(set(plain)) == n else hash_texts(names)
        state = combine(name, content, tagged).sum(keepdims=True)
        order = combine(name, np.arange(n)).sum()
        labels = hash_texts([repr(data.label_names)])
        self.digest = _spelt(combine(state, order, labels))[0]

        if self.has_ids:
            exact = combine(content, tagged, name)
        else:
            exact = _with_copies(
                combine(content, tagged, _differences(data, reading, content))
            )
        is_blank = (content == 0) & (tagged == 0)
        columns = [
            _unique(np.where(_is_once(c), combine(c), combine(c, tagged)), c)
            for c in contents.columns
        ]
        size = 0 if self.has_ids or self.has_content else n
        initials = _spelt(called, 4), _spelt(contents.layout, 3) * n
        self._parts = {
            "name": list(map("k{}{}".format, *initials)),
            "id": _unique(
                combine(name, 0 if self.has_own_ids else name.sum())
            ),
            "exact": _unique(np.where(is_blank, combine(name, state), exact)),
            "content": _unique(content, content),
            "first": columns[0] if columns else [""] * n,
            "second": columns[1] if columns[1:] else [""] * n,
            "place": _unique(combine(name, content, size)),
            "tags": _bloom_filters(tags, data.label_names),
        }

    def __getitem__(self, row: int) -> Key:
        return Key(*(part[row] for part in self._parts.values()))

    @cached_property
    def numbers(self) -> list[int]:
        """The number that the digits of each name spell, or -1."""
        return [int(re.sub(r"\D", "", x)[-18:] or -1) for x in self.names]

    @cached_property
    def has_own_ids(self) -> bool:
        """Whether there are ids, and not a count such as 1, 2 or r01, r02."""
        numbers = np.sort([k for k in self.numbers if k >= 0])
        if 2 * len(numbers) <= len(self.names):
            return True
        return len(numbers) > 1 and bool(np.median(np.diff(numbers)) > 100)

    def follow(self, named: Mapping[Key, int | None]) -> Found:
        """Find the rows of the items that had these keys in one run.

        ``named`` has the row that bears each one's old name today, if any.
        """
        keys = named.keys()
        by_name = {key: i for key, i in named.items() if i is not None}
        present = by_name.keys() if self.has_ids else keys
        found = self._by("exact", keys)
        placed = self._by("place", present)
        if len(found) < len(keys) and len(placed) == len(present):
            found = self._if_tags_kept(placed, self.has_content) or found
        alike = self._by("content", keys)
        if not (self.is_distinctive and self._most(alike, keys)):
            alike = {k: i for k, i in alike.items() if self[i].has_tags_of(k)}
        if not (self.is_distinctive or self._most(alike | found, keys)):
            alike, found = {}, found if self._most(found, present) else {}

        layout = self[0].name[5:]
        has_other_columns = all(key.name[5:] != layout for key in keys)
        first, second = self._by("first", keys), self._by("second", keys)
        if self._most(alike | found, keys):
            alike = dict(first.items() & second.items()) | alike
        else:
            for column in (first, second):
                is_sound = has_other_columns or len(column) >= _FEWEST
                if self._most(column, keys) and (
                    is_sound or (self.has_ids and not self._moved(column))
                ):
                    alike = column | alike
        found = alike | found

        by_id = self._by("id", keys)
        if self.has_own_ids:
            return found | by_id if self._most(by_id, keys) else found
        if self._moved(found):
            return found
        if has_other_columns:
            found = (
                self._if_tags_kept(by_name if self.has_ids else by_id) | found
            )
        if self.has_ids and alike and self._most(alike, keys):
            # The rest were edited, or else deleted and the later ids
            # renumbered.
            last = max(self.numbers[i] for i in alike.values())
            for key, i in by_name.items():
                if key in by_id or self.numbers[i] < last:
                    found.setdefault(key, i)
        return found

    def is_called(self, key: Key, row: int) -> bool:
        """Say whether the key was made for an item of this row's name."""
        return key.name[:5] == self._parts["name"][row][:5]

    @cached_property
    def _rows(self) -> dict[str, dict[str, int]]:
        rows = {
            part: {text: i for i, text in enumerate(self._parts[part]) if text}
            for part in Key._fields[1:-1]
        }
        # The two columns may have changed places.
        rows["first"] = rows["second"] = rows["first"] | rows["second"]
        return rows

    def _by(self, part: str, keys: Collection[Key]) -> Found:
        rows = self._rows[part]
        return {
            key: rows[text]
            for key in keys
            if (text := getattr(key, part)) in rows
        }

    def _most(self, found: Found, keys: Collection[Key]) -> bool:
        """Say whether half are found, of the items that held anything."""
        voters = [k for k in keys if self.has_content or int(k.tags, 16)]
        return 2 * sum(key in found for key in voters) >= len(voters)

    def _moved(self, found: Found) -> bool:
        return not all(self.is_called(key, i) for key, i in found.items())

    def _if_tags_kept(self, found: Found, is_likely: bool = False) -> Found:
        """Return the items if none has lost a tag, and that is significant.

        From the highest id down, items whose id has changed are dropped until
        the match of tags is significant: they may have been renumbered.
        """
        if not all(self[i].has_tags_of(key) for key, i in found.items()):
            return {}
        every = np.array([int(tags, 16) for tags in self._parts["tags"]])
        kept, probability = dict(found), 1.0
        for key in sorted(found, key=lambda key: -self.numbers[found[key]]):
            tags, now = int(key.tags, 16), self[found[key]]
            probability *= np.mean(every & tags == tags)
            if probability < _SIGNIFICANCE:
                return kept
            if key.id != now.id and key.exact != now.exact:
                del kept[key]
        return kept if is_likely else {}


def _differences(
    data: Dataset, reading: Reading | None, content: Array
) -> Array:
    """Tell apart rows of one content that differ, as by a date; else 0."""
    rows = np.flatnonzero(~_is_once(content))
    written = np.zeros_like(content)
    written[rows] = hash_texts(as_written(data, reading, int(i)) for i in rows)
    kinds = pd.Series(written).groupby(content).transform("nunique")
    return written * (kinds.to_numpy() > 1)


def _with_copies(hashes: Array) -> Array:
    """Add which of how many copies each one is."""
    groups = pd.Series(hashes).groupby(hashes)
    return combine(hashes, groups.cumcount(), groups.transform("size"))


def _is_once(hashes: Array) -> Array:
    return ~pd.Series(hashes).duplicated(keep=False).to_numpy()


def _unique(hashes: Array, source: Array | int = 1) -> list[str]:
    """Spell the hashes that occur once, unless their source is empty."""
    is_usable = _is_once(combine(hashes) >> 24) & (source != 0)
    return np.where(is_usable, _spelt(hashes), "").tolist()


def _spelt(hashes: Array, length: int = 8) -> list[str]:
    shifts = 59 - 5 * np.arange(length, dtype=np.uint64)
    letters = _LETTERS[combine(hashes)[:, None] >> shifts & 31]
    return letters.view(f"S{length}").ravel().astype(str).tolist()


def _bloom_filters(tags: Matrix, names: list[str]) -> list[str]:
    hashes = hash_texts(map(fold, names))
    bits = 1 << (hashes & 31) | 1 << (hashes >> 5 & 31)
    filters = np.zeros(tags.shape[0], np.uint64)
    rows, columns = tags.nonzero()
    np.bitwise_or.at(filters, rows, bits[columns])
    return list(map("{:08x}".format, filters.tolist()))
