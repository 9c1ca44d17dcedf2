"""Find what separates the tags in a column's cells.

A comma, semicolon, bar or line break is taken for a separator on sight. Any
other text is one if the pieces between it recur in other company.
"""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from mlnotes.datasets.tables.cells import quoted
from mlnotes.datasets.tables.styles.style import (
    USUAL,
    TagStyle,
    separator_pattern,
)

# Marks, and the markup that stands in their place: <br>, __label__.
MARKS = r"(?:</?\w+ ?/?>|__[a-z]+__|&\w+;|\\n|[\W_])"
# Such as " and " or "[SEP]".
_SHORT_WORD = rf"(?<=[^\W_])(?=((?>{MARKS}+)[^\W\d_]{{1,3}}{MARKS}+))"
# These also stand inside names, and between the levels of a hierarchy.
_IN_NAMES = re.compile(r"[ /\\_.&'’:>-]+|.*[^\W\d_].*(?<!\\n)")
_PAIRS = ("()", "[]", "{}")


class Unclear(ValueError):
    """The cells can be read in two ways. ``cell`` is part of one of them."""

    def __init__(self, cause: str, cell: str) -> None:
        super().__init__(cause)
        self.cell = cell


@dataclass
class Split:
    """Different cells, cut at a separator."""

    cells: list[str]
    separator: str

    @cached_property
    def rows(self) -> list[list[str]]:
        """The pieces of each cell."""
        cut = re.compile(separator_pattern(self.separator)).split
        return [
            [piece.lower() for piece in map(str.strip, cut(cell)) if piece]
            for cell in self.cells
        ]

    @cached_property
    def counts(self) -> Counter[str]:
        """The number of cells that have each piece."""
        return Counter(piece for row in self.rows for piece in set(row))

    @cached_property
    def uses(self) -> list[str]:
        """The pieces of the cells that have several."""
        return [piece for row in self.rows if len(row) > 1 for piece in row]

    @property
    def length(self) -> int:
        """The characters needed to list the pieces, and to point at each."""
        return sum(map(len, self.counts)) + self.counts.total()

    @property
    def recurring(self) -> float:
        """The share of `uses` whose piece is also in another cell."""
        return self._share({p for p, n in self.counts.items() if n > 1})

    @property
    def moving(self) -> float:
        """The share whose piece has several places, as no level can have."""
        places = {(p, k) for row in self.rows for k, p in enumerate(row)}
        counts = Counter(piece for piece, _ in places)
        return self._share({p for p, n in counts.items() if n > 1})

    @property
    def cuts_brackets(self) -> bool:
        """Whether many pieces have a bracket without its mate."""
        cut = set(filter(is_unbalanced, self.counts))
        return self._share(cut) > 0.2

    @property
    def example(self) -> str:
        """A cell with several pieces."""
        pairs = zip(self.cells, self.rows, strict=True)
        return next(cell for cell, row in pairs if len(row) > 1)

    def _share(self, pieces: set[str]) -> float:
        return sum(p in pieces for p in self.uses) / max(len(self.uses), 1)


def is_unbalanced(text: str) -> bool:
    """Say whether a text has more or fewer opening than closing brackets."""
    return any(text.count(a) != text.count(b) for a, b in map(tuple, _PAIRS))


def find_separator(
    cells: list[str], frames: list[tuple[str, str]], in_list: bool
) -> str:
    """Return the separator, or "" if each cell is one tag.

    ``frames`` are the openings and closings that the cells may have: one of
    marks alone, then any with words.
    """
    splits = filter(None, (_best_split(unframed(cells, *f)) for f in frames))
    best = min(splits, key=lambda split: split.length, default=None)
    cores = unframed(cells, *frames[0])
    opening, closing = frames[0]
    runs = Counter(re.findall(rf"{MARKS}+", "x".join(cores[:1000])))
    if runs and runs.most_common(1)[0][0] == opening == closing:
        return opening  # :a:b:
    marks = "".join(USUAL.values())
    if _holding(cores, marks) or best and best.recurring > 0.6:
        cells = cores  # a usual mark in the frame alone separates nothing
    usual = [m for m, forms in USUAL.items() if _holding(cells, forms)]
    if best and usual and _beats(best, usual):
        return best.separator
    if usual:
        return _usual_separator(cells, usual)
    if in_list and all(re.fullmatch(r"[-\d.\s]*", cell) for cell in cells):
        return " "
    if not best:
        return ""
    mark, recurring, moving = best.separator, best.recurring, best.moving
    if not _IN_NAMES.fullmatch(mark) or in_list and mark == " ":
        # The parts of FOOD#PRICE recur too, but each in its own place.
        are_many = len(best.uses) > 40
        is_sure = recurring > 0.6 and (moving > 0 or len(best.uses) < 12)
        is_possible = recurring > (0.3 if are_many else 0.6)
    else:
        is_sure = recurring > 0.6 and moving > 0.5 and len(mark) > 1
        is_possible = recurring > 0.6 and (
            mark.strip() in ("", "/")
            or (moving > 0.2 and len(mark) > 1)
            or (moving > 0.5 and len(best.counts) < len(cells))
        )
    if is_possible and not is_sure:
        option = {" ": "space", "\t": "tab"}.get(mark, mark)
        raise Unclear(
            f"{quoted([best.example])} could be one tag or several; use "
            f"tag_separator={option!r} or tag_separator='none'.",
            best.example,
        )
    return mark if is_sure else ""


def unframed(cells: list[str], opening: str, closing: str) -> list[str]:
    """Return the cells without an opening and a closing."""
    return [c.removeprefix(opening).removesuffix(closing) for c in cells]


def _best_split(cells: list[str]) -> Split | None:
    """Try the commonest runs of marks, and return the split that fits best."""
    sample = cells[:: len(cells) // 400 + 1]
    text = "x\0x".join(sample)
    candidates: dict[str, None] = {}
    for pattern, most in (f"{MARKS}+", 8), (_SHORT_WORD, 3):
        for run, _ in Counter(re.findall(pattern, text)).most_common(most):
            parts = [run, *re.findall(MARKS, run)]
            parts += [run.strip()] * (pattern != _SHORT_WORD)
            candidates |= dict.fromkeys(filter(_may_separate, parts))
    splits = [Split(sample, mark) for mark in candidates]
    splits = [s for s in splits if s.uses and not s.cuts_brackets]
    if not splits:
        return None
    best = min(splits, key=lambda s: (s.length, -len(s.separator)))
    return Split(cells, best.separator)


def _may_separate(text: str) -> bool:
    # Accents and vowel signs are parts of letters.
    kinds = {unicodedata.category(character)[0] for character in text}
    has_usual = re.search(r"[|;,\n]", re.sub(r"&\w+;", "", text))
    has_word = re.search(r"[^\W_]", re.sub(MARKS, "", text))
    return bool(text) and not (
        "\0" in text or "M" in kinds or (has_usual and has_word)
    )


def _beats(best: Split, usual: list[str]) -> bool:
    """Say whether the usual marks are part of the separator, or of tags."""
    mark = best.separator
    if mark.strip(" ") in [*"".join(USUAL.values()), ""]:
        return False
    if best.recurring <= 0.6 or len(best.uses) < 6:
        return False
    if within := [m for m in usual if m in mark]:
        return all(
            len(best.counts) < len(Split(best.cells, m).counts) for m in within
        )
    return not _IN_NAMES.fullmatch(mark) or (
        len(mark) > 1 and best.moving > 0.5
    )


def _holding(cells: list[str], marks: str) -> list[str]:
    return list(filter(re.compile(f"[{marks}]").search, cells))


def _usual_separator(cells: list[str], used: list[str]) -> str:
    holding = {mark: _holding(cells, USUAL[mark]) for mark in used}
    for mark in sorted(used, key=lambda mark: -len(holding[mark])):
        others = [other for other in used if other != mark]
        if all(_is_inside_tags(other, mark, cells) for other in others):
            return mark
    examples = list(dict.fromkeys(holding[mark][0] for mark in used))
    raise Unclear(
        f"there is more than one separator, as in {quoted(examples)}; give "
        f"the right one, as in tag_separator={used[0]!r}, or split at each "
        f"with tag_separator={''.join(used)!r}.",
        max(examples, key=cells.index),
    )


def _is_inside_tags(other: str, separator: str, cells: list[str]) -> bool:
    """Say whether a second mark is part of some tags, as in "Food, drink"."""
    outer, inner = (TagStyle(separators=(m,)) for m in (separator, other))
    rows = [{tag.lower() for tag in outer.split(cell)} for cell in cells]
    tags = set[str]().union(*rows)
    compound = {tag for tag in tags if len(inner.split(tag)) > 1}
    # "Food, drink" may stand beside "Food"; "food;drink" is a slip if it does.
    is_slip = all if other == "," else any
    return not compound or (
        any(len(row) > 1 and compound & row for row in rows)
        and not any(
            is_slip(p in tags for p in inner.split(t)) for t in compound
        )
        and len(compound) <= max(2, len(tags) / 2)
    )


def inseparable(
    style: TagStyle, cells: list[str], counts: Counter[str]
) -> list[str]:
    """Find names such as "Lamps, bells and mirrors", the longest first.

    Their later parts only ever follow the earlier ones. ``counts`` says how
    many items have each cell.
    """
    marks = ",", " & ", " and ", " / ", " - "
    if style.quote or "".join(style.separators) not in marks:
        return []
    uses, gaps = Counter[str](), Counter[str]()
    pairs = Counter[tuple[str, str, str]]()
    small = 0  # the items whose first tag has no capital
    for cell in cells:
        spans, n = style.spans(cell), counts[cell]
        small += n * any(cell[start].islower() for start, _ in spans[:1])
        for start, stop in spans:
            uses[cell[start:stop]] += n
        for (a, b), (c, d) in pairwise(spans):
            pairs[cell[a:b], cell[b:c], cell[c:d]] += n
            gaps[cell[b:c]] += n
    has_capitals = small < 0.02 * counts.total()
    bound = [(p, g, q) for (p, g, q), n in pairs.items() if n == uses[q] > 1]
    # Where many tags go in pairs, that is the data and not its spelling.
    are_few = 4 * len(bound) <= len(uses)
    before: dict[str, tuple[str, str]] = {}
    for p, gap, q in bound:
        is_prose, is_mutual = gap.endswith(" "), uses[p] == uses[q]
        if (
            (is_prose and has_capitals and q[0].islower())
            or (is_prose and is_mutual and are_few and uses[q] >= 5)
            or (is_mutual and 3 * gaps[gap] < gaps.total())
        ):
            before[q] = p, gap

    def name(part: str) -> str:
        return (
            name(before[part][0]) + before[part][1] + part
            if part in before
            else part
        )

    starts = {p for p, _ in before.values()}
    return sorted(
        map(name, before.keys() - starts), key=lambda n: (-len(n), n)
    )
