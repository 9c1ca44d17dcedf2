"""LabelEntries that hold a 0 or a 1 for each tag, such as ``[1, 0, 1]``."""

import re
from dataclasses import dataclass

from mlnotes.datasets.tables.styles.separators import Unclear
from mlnotes.datasets.tables.styles.style import TagStyle

_BIT = re.compile(r"[01](?:\.0*)?|true|false", re.IGNORECASE)


@dataclass(frozen=True)
class Vectors(TagStyle):
    """A tag is named by its place, from 0. ``example`` is one of the cells."""

    example: str = ""

    def __str__(self) -> str:
        return "vectors of 0 and 1, and are named by their places from 0"

    @property
    def names(self) -> list[str]:
        """Every tag, used or not."""
        return list(map(str, range(len(_BIT.findall(self.example)))))

    def split(self, cell: str) -> list[str]:
        """Return the places that hold a 1."""
        bits = [] if cell in self.nothing else _BIT.findall(cell)
        return [str(k) for k, bit in enumerate(bits) if bit[0] in "1tT"]

    def extend(self, cell: str, tags: list[str]) -> str:
        """Return the cell with a 1 in more places."""
        present = {*self.split(cell), *tags}
        places = iter(self.names)

        def bit(old: re.Match[str]) -> str:
            is_set, text = next(places) in present, old[0]
            if text[0].isdigit():
                return str(int(is_set)) + text[1:]
            word = str(is_set)
            if text.istitle():
                return word
            return word.upper() if text.isupper() else word.lower()

        return _BIT.sub(bit, cell if _BIT.search(cell) else self.example)


def find_vectors(cells: list[str]) -> Vectors | None:
    """Return the style of different cells, if they are such vectors."""
    if not cells or any(re.search(r"\w", _BIT.sub("", c)) for c in cells):
        return None
    if any(re.search(r"\d\d", cell) for cell in cells):
        # Digits with nothing between them may be numbers, such as 10 and 11.
        has_zero_first = any(re.search(r"\b0\d", cell) for cell in cells)
        if not has_zero_first or len(set(map(len, cells))) > 1:
            return None
    lengths = {len(_BIT.findall(cell)): cell for cell in reversed(cells)}
    if len(lengths) > 1 and max(lengths) > 2:
        raise Unclear(
            f"the vectors of 0 and 1 have from {min(lengths)} to "
            f"{max(lengths)} entries; each needs one for every tag.",
            max(lengths.values(), key=cells.index),
        )
    return Vectors(example=cells[0]) if min(lengths) > 1 else None
