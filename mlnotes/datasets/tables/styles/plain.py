"""Learn a style from nothing but what recurs in the cells.

The separator comes first. The opening and the closing are then those shared
ends of the cells that leave the fewest different tags.
"""

import math
import re
import string
from collections import Counter
from dataclasses import replace
from itertools import accumulate, product

from mlnotes.datasets.tables.styles.separators import (
    MARKS,
    Split,
    find_separator,
    unframed,
)
from mlnotes.datasets.tables.styles.style import (
    OBJECT,
    QUOTED,
    USUAL,
    TagStyle,
)

FASTTEXT = TagStyle("__label__", (" __label__",))
_LITERAL = re.compile(f"{OBJECT}|{QUOTED}", re.DOTALL)
_HASHTAGS = re.compile(r"(#\w[^#|;,]*)+|#\w#")
# SharePoint writes a number before each value, or after it.
_NUMBERED = (r"\d+;#\d*[^;\d][^;]*", r"\d*[^;\d][^;]*;#\d+")


def plain_style(
    cells: list[str], given: str | None, in_list: bool = False
) -> TagStyle:
    """Return the style of different cells. The separator may be ``given``."""
    cells = [cell for cell in cells if cell.strip(string.punctuation)]
    if given == "" or (given is None and not cells):
        return TagStyle()
    if style := _named_style(cells, given):
        return style
    heads = _affixes(cells)
    tails = [tail[::-1] for tail in _affixes([c[::-1] for c in cells])]
    quote = usual_quote(cells) if len(cells) > 1 else ""
    if given:
        is_any_of = set(given) & set(USUAL) and given not in "\0".join(cells)
        separators = tuple(dict.fromkeys(given)) if is_any_of else (given,)
    else:
        mark = quote and between_quotes(cells)
        frames = _possible_frames(heads, tails, len(cells))
        mark = mark or find_separator(cells, frames, in_list)
        separators = (mark,) if mark else ()
    style = TagStyle(separators=separators, quote=quote * (quote == "'"))
    if not separators or quote:
        return style
    opening, closing = _best_frame(cells, separators[0], heads, tails)
    return replace(style, opening=opening, closing=closing)


def _named_style(cells: list[str], given: str | None) -> TagStyle | None:
    """Know fastText's labels, hashtags and SharePoint's lookups on sight."""
    for entry in _NUMBERED:
        pattern = re.compile(f"{entry}(;#{entry})*")
        if cells and all(map(pattern.fullmatch, cells)):
            return TagStyle(separators=(";#",), whole=(entry,))
    if given is not None:
        return None
    words = [word for cell in cells for word in cell.split(" ") if word]
    labels = [
        w
        for w in words
        if re.fullmatch(r"__label__(?!.*__)\S*\w", w, re.DOTALL)
    ]
    if len(labels) > 0.9 * len(words):
        return FASTTEXT
    if all(map(_HASHTAGS.fullmatch, " ".join(cells).split())):
        return TagStyle(separators=(" ",))
    return None


def usual_quote(bodies: list[str]) -> str:
    """Return how the entries begin, if all or nearly all are quoted."""
    starts = Counter(
        body.removeprefix("u")[0]
        for body in bodies
        if _LITERAL.match(body) and body[-1] in "\"'}"
    )
    is_usual = starts.total() > 0.8 * len(bodies) or (
        starts and not re.search(r"\w", _masked(bodies).replace("null", ""))
    )
    return starts.most_common(1)[0][0] if starts and is_usual else ""


def _masked(bodies: list[str]) -> str:
    return "\1".join(_LITERAL.sub("\0", body) for body in bodies)


def between_quotes(bodies: list[str]) -> str:
    """Return what usually stands between two quoted entries, if anything."""
    gaps = Counter(re.findall("\0([^\0\1]+)(?=\0)", _masked(bodies)))
    if not gaps:
        return "," if "," in _masked(bodies) else ""
    gap = gaps.most_common(1)[0][0].strip(string.whitespace)
    marks = re.sub(r"[\s\[\]]|null", "", gap)
    return marks[0] if set(marks) == {","} else gap or " "


def _affixes(cells: list[str]) -> list[str]:
    """Return the beginnings that most cells share, none cutting a word."""
    sample = cells[:: len(cells) // 400 + 1]
    tokens = (re.findall(r"[^\W_]+|.", c[:40], re.DOTALL) for c in sample)
    counts = Counter(start for each in tokens for start in accumulate(each))
    return ["", *(s for s, n in counts.items() if n > 0.8 * len(sample))]


def _possible_frames(
    heads: list[str], tails: list[str], n_cells: int
) -> list[tuple[str, str]]:
    """Return the longest ends made of marks, then any longer with words."""
    head, tail = (
        max(filter(re.compile(f"(?>{MARKS}*)").fullmatch, ends), key=len)
        for ends in (heads, tails)
    )
    if head in ("#", "@") and not tail:  # which is part of a name
        head = ""
    longest = max(heads, key=len).lstrip("#@"), max(tails, key=len)
    return list(dict.fromkeys([(head, tail), *[longest] * (n_cells > 7)]))


def _best_frame(
    cells: list[str], separator: str, heads: list[str], tails: list[str]
) -> tuple[str, str]:
    """Return the opening and the closing that leave the fewest tags."""
    # Each pair of ends costs a pass over the sample.
    sample = [c for c in cells[:: len(cells) // 400 + 1] if len(c) < 2000]
    plain = Split(sample, separator)

    def count(frame: tuple[str, str]) -> float:
        split, (head, tail) = Split(unframed(sample, *frame), separator), frame
        # A tag that every item has is no opening.
        lost = split.counts.total() < 0.95 * plain.counts.total()
        has_word = re.search(r"[^\W_]", re.sub(MARKS, "", head + tail))
        if lost and has_word or head + tail and split.cuts_brackets:
            return math.inf
        # One tag fewer may be a coincidence, as with c and c++.
        by_chance = head not in separator or tail not in separator
        wordless = sum(not re.search(r"\w|[^\0-~]", t) for t in split.counts)
        return len(split.counts) + wordless + 1.5 * by_chance

    frames = product(heads, tails)
    return min(frames, key=lambda frame: (count(frame), len("".join(frame))))
