"""Learn the `TagStyle` of a column from its cells, or say why it is unclear.

The brackets round a list come first, then the separator, then any other
opening and closing. A style is accepted only if it reproduces every list, and
leaves tags that look neither cut nor joined.
"""

import math
import re
import string
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate, product
from os.path import commonprefix

from mlnotes.tables.cells import STRAY_MARKS, fold, has_stray_marks, quoted
from mlnotes.tables.layout import Table
from mlnotes.tables.separators import (
    MARKS,
    Split,
    Unclear,
    find_separator,
    inseparable,
    unframed,
)
from mlnotes.tables.tag_styles import OBJECT, QUOTED, USUAL, TagStyle
from mlnotes.tables.vectors import Vectors, find_vectors

_NAMED = {"space": " ", "tab": "\t", "newline": "\n", "none": ""}
# How databases, Python and R write that there are no tags.
_NO_TAGS = frozenset(
    {"\\N", "[]", "{}", "()", "character(0)"}
    | {f"{name}()" for name in ("set", "frozenset", "list", "c")}
)
# How programs and people write it, in words that could also be tags.
_MAYBE_NO_TAGS = frozenset(
    {"NA", "N/A", "n/a", "#N/A", "<NA>", "nan", "NaN", "-", "–", "—", "?"}
    | {"null", "NULL", "None", "none", "nil", "(none)"}
)
_MATES = dict(zip("([{<", ")]}>", strict=True))
# c(, [[, array([ or {"choices": [, but not an object that is an entry.
_KEY = rf"\{{\s*{QUOTED}\s*:\s*"
_LAYER = re.compile(rf"{_KEY}(?=\[)|(?!{_KEY})(?:[\w.]*\(|[\[{{<])\s*")
_LITERAL = re.compile(f"{OBJECT}|{QUOTED}", re.DOTALL)
_STARTS_A_LIST = re.compile(r"""\[+\s*['"{]|\{\s*['"].*['"]\s*:""")
_HASHTAGS = re.compile(r"(#\w[^#|;,]*)+|#\w#")
_SAMPLE = 5000
FASTTEXT = TagStyle("__label__", (" __label__",))


def find_style(
    table: Table, columns: list[int], separator: str | None, strip: str = ""
) -> TagStyle:
    """Work out how columns write their tags. ``separator`` may be given."""
    counts = Counter(c for j in columns for c in table.columns[j] if c)
    cells = [c for c in counts if c not in _NO_TAGS | _MAYBE_NO_TAGS]
    if separator is not None:
        separator = _NAMED.get(separator.lower(), separator)
    names: list[str] = []
    try:
        style: TagStyle | None
        style = find_vectors(cells) if separator is None else None
        if table.grid.kind == "fasttext":
            style = FASTTEXT
        style = style or learn_style(cells, separator)
        if not cells and "[]" in counts:
            style = TagStyle("[", (",",), "]", '"', TagStyle())
        style = replace(style, strip=strip)
        if separator is None and not isinstance(style, Vectors):
            names = inseparable(style, cells, counts)
            whole = style.whole + tuple(map(re.escape, names))
            style = replace(style, whole=whole)
            _check_tags(style, cells)
    except Unclear as error:
        j, item = next(
            (j, i)
            for j in columns
            for i, cell in enumerate(table.columns[j])
            if error.cell in cell
        )
        raise table.fault(
            f"in column {table.names[j]!r}, {error}", item
        ) from None
    if names:
        table.notes.append(
            f"Each of {quoted(names)} is one tag, since its parts only "
            f"occur so; tag_separator={style.separators[0]!r} splits them."
        )
    # Such a word is a tag if it ever stands beside one, or none else is.
    words = {c for c in counts if c in _MAYBE_NO_TAGS and cells}
    if words:
        tags = {fold(tag) for cell in cells for tag in style.split(cell)}
        words = {word for word in words if fold(word) not in tags}
    if words:
        table.notes.append(f"{quoted(sorted(words))} is taken for no tags.")
    marks = "".join([style.opening, *style.separators, style.closing, " "])
    empty = {
        c for c in cells if not c.strip(marks) and not re.search(r"\w", c)
    }
    return replace(style, nothing=_NO_TAGS | words | empty)


def is_multivalued(cells: list[str]) -> bool:
    """Say whether any cell holds a list or a usual separator."""
    marks = f"[{''.join(USUAL.values())}]|> ?<| __label__"
    if re.search(marks, "".join(cells)):
        return True
    return _list_style(list(filter(None, cells))[:1000], "") is not None


def looks_like_tags(cells: list[str]) -> bool:
    """Say whether cells hold short pieces that recur in other company."""
    filled = [cell for cell in cells if cell]
    sample = list(dict.fromkeys(filled[:: len(filled) // 3000 + 1]))
    if _list_style(sample, "") or all("__label__" in c for c in sample):
        return bool(sample)
    style = TagStyle(separators=tuple("|;,"))
    rows = [style.split(fold(cell)) for cell in sample]
    counts = Counter(tag for row in rows for tag in set(row))
    pieces = [tag for row in rows if len(row) > 1 for tag in row]
    like_tags = sum(
        counts[tag] > 1
        and tag.count(" ") < 3
        and not tag[-1].isdigit()
        or (counts[tag] > 1 and tag[0].isalpha() and " " not in tag)
        for tag in pieces
    )
    several = sum(len(row) > 1 for row in rows)
    return like_tags > 0.55 * len(pieces) and several >= max(2, len(rows) / 10)


def learn_style(cells: list[str], separator: str | None = None) -> TagStyle:
    """Return the style of some different cells, or raise `Unclear`."""
    sample = cells[:: len(cells) // _SAMPLE + 1]
    style = _list_style(sample, separator)
    lists = [c for c in cells if style and style.style_of(c) is style]
    is_quoted = bool(style and style.quote)
    unread = [
        c for c in lists if style and is_quoted and not style.reproduces(c)
    ]
    if style and (unread or not is_quoted):
        with suppress(Unclear):
            plain = _plain_style(sample, separator)
            tags = (tag for cell in sample for tag in plain.split(cell))
            if (
                plain.opening
                and plain.closing
                and not any(map(has_stray_marks, tags))
            ):
                return plain
    others = list(dict.fromkeys(cells).keys() - set(lists)) if style else cells
    if not style:
        style = _plain_style(sample, separator)
        others = [] if style.opening else others
    for cell in [*unread, *sorted(filter(_STARTS_A_LIST.match, others))]:
        raise Unclear(
            f"{quoted([cell])} starts like a list of tags but cannot be read "
            "as one.",
            cell,
        )
    if style.bare is None:
        return style
    # R and Label Studio write a single tag as it is.
    if re.search(r"\w", style.opening) or not others:
        return style
    bare = _plain_style(sorted(others)[:_SAMPLE], separator)
    return replace(style, bare=bare, inner=None)


def _list_style(cells: list[str], given: str | None) -> TagStyle | None:
    """Return the style of cells in brackets, if the column is made of such."""
    layers = {c: _brackets(c) for c in cells if c[-1] in _MATES.values()}
    lists = [cell for cell in layers if layers[cell]]
    certain = [c for c in lists if re.search(r"""[(\[{]\s*u?['"]""", c)]
    if not certain and 2 * len(lists) <= len(cells):
        return None
    ((outer, _),) = Counter(
        layers[c][0] for c in certain or lists
    ).most_common(1)
    lists = [cell for cell in lists if layers[cell][0] == outer]
    shared = list(commonprefix([layers[cell] for cell in lists]))
    frame = TagStyle("".join(shared), (), _mates(shared), bare=TagStyle())
    bodies = [
        cell[start:stop]
        for cell in lists
        if frame.style_of(cell) is frame
        for start, stop in frame.spans(cell)
    ]
    if quote := _quote(bodies):
        inner = _plain_style([], given) if given else None
        gap = (_gap(bodies) or ",",)
        return replace(frame, separators=gap, quote=quote, inner=inner)
    for k in range(len(shared)):  # each tag in brackets of its own: <a><b>
        after, before = _mates(shared[k:]), "".join(shared[k:])
        run = f"{re.escape(after)}.{{0,6}}?{re.escape(before)}"
        if runs := Counter(re.findall(run, "\0".join(bodies), re.DOTALL)):
            ((mark, _),) = runs.most_common(1)
            if not re.search(r"\w", mark[len(after) : -len(before)]):
                return replace(frame, separators=(mark,))
    closes_first = re.compile(rf"[^(\[{{<]*{re.escape(frame.closing[0])}")
    if outer[0] not in _MATES or given == "" and outer == "(":
        return None  # f(x), g(x)
    if any(map(closes_first.match, bodies)) or not bodies:
        return None
    plain = _plain_style(bodies, given, in_list=True)
    return replace(frame, separators=plain.separators)


def _brackets(cell: str) -> list[str]:
    """Return the opening brackets of a cell, whose mates end it.

    >>> _brackets("array([1, 2])"), _brackets("[wip] notes")
    (['array(', '['], [])
    """
    layers, start = list[str](), 0
    end = re.sub(r",\s*dtype=[^()]*|\s", "", cell[-200:])
    while layer := _LAYER.match(cell, start):
        if not end.endswith(_mates([*layers, layer[0]])):
            break
        layers.append(layer[0].strip())
        start = layer.end()
    is_markup = "</" in cell or cell.startswith("<br")
    return [] if is_markup else layers


def _mates(layers: list[str]) -> str:
    marks = (re.search(r"[(\[{<]", layer) for layer in reversed(layers))
    return "".join(_MATES[mark[0]] for mark in marks if mark)


def _quote(bodies: list[str]) -> str:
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


def _gap(bodies: list[str]) -> str:
    """Return what usually stands between two quoted entries, if anything."""
    gaps = Counter(re.findall("\0([^\0\1]+)(?=\0)", _masked(bodies)))
    if not gaps:
        return "," if "," in _masked(bodies) else ""
    gap = gaps.most_common(1)[0][0].strip(string.whitespace)
    marks = re.sub(r"[\s\[\]]|null", "", gap)
    return marks[0] if set(marks) == {","} else gap or " "


def _plain_style(
    cells: list[str], given: str | None, in_list: bool = False
) -> TagStyle:
    cells = [cell for cell in cells if cell.strip(string.punctuation)]
    words = [word for cell in cells for word in cell.split()]
    if given == "" or given is None and not cells:
        return TagStyle()
    labels = sum(
        bool(re.fullmatch(r"__label__(?!.*__).*\w", w)) for w in words
    )
    is_spaced = not re.search(r"[\t\n]", "".join(cells))
    if given is None and labels > 0.9 * len(words) and is_spaced:
        return FASTTEXT
    if given is None and all(map(_HASHTAGS.fullmatch, words)):
        return TagStyle(separators=(" ",))
    for entry in r"\d+;#[^;]*[^;\d][^;]*", r"[^;]*[^;\d][^;]*;#\d+":
        if cells and all(
            re.fullmatch(f"{entry}(;#{entry})*", c) for c in cells
        ):
            return TagStyle(separators=(";#",), whole=(entry,))  # SharePoint
    heads, tails = _affixes(cells), _affixes([cell[::-1] for cell in cells])
    tails = [tail[::-1] for tail in tails]
    quote = _quote(cells) if len(cells) > 1 else ""
    if given:
        either = set(given) & set(USUAL) and given not in "\0".join(cells)
        separators = tuple(dict.fromkeys(given)) if either else (given,)
    elif quote and (gap := _gap(cells)):
        separators = (gap,)
    else:
        head, tail = map(_longest_marks, (heads, tails))
        head = "" if head in ("#", "@") and not tail else head
        longest = max(heads, key=len).lstrip("#@"), max(tails, key=len)
        frames = [(head, tail)]
        if longest != (head, tail) and len(cells) > 7:
            frames.append(longest)
        mark = find_separator(cells, frames, in_list)
        separators = (mark,) if mark else ()
    style = TagStyle(separators=separators, quote=quote * (quote == "'"))
    if not separators or quote:
        return style
    opening, closing = _frame(cells, separators[0], heads, tails)
    return replace(style, opening=opening, closing=closing)


def _affixes(cells: list[str]) -> list[str]:
    """Return the beginnings that most cells share, none cutting a word."""
    sample = cells[:: len(cells) // 400 + 1]
    tokens = (re.findall(r"[^\W_]+|.", c[:40], re.DOTALL) for c in sample)
    counts = Counter(start for each in tokens for start in accumulate(each))
    return ["", *(s for s, n in counts.items() if n > 0.8 * len(sample))]


def _longest_marks(affixes: list[str]) -> str:
    marks = [a for a in affixes if re.fullmatch(f"{MARKS}*+", a)]
    return max(marks, key=len)


def _frame(
    cells: list[str], separator: str, heads: list[str], tails: list[str]
) -> tuple[str, str]:
    """Return the opening and the closing that leave the fewest tags."""
    sample = cells[:: len(cells) // 400 + 1]
    splits = {
        frame: Split(unframed(sample, *frame), separator)
        for frame in product(heads, tails)
    }
    plain = splits["", ""]

    def count(frame: tuple[str, str]) -> float:
        split, (head, tail) = splits[frame], frame
        # A tag that every item has is no opening.
        lost = split.counts.total() < 0.95 * plain.counts.total()
        has_word = re.search(r"[^\W_]", re.sub(MARKS, "", head + tail))
        if lost and has_word or head + tail and split.cuts_brackets:
            return math.inf
        # One tag fewer may be chance, as with c and c++.
        by_chance = head not in separator or tail not in separator
        wordless = sum(not re.search(r"\w|[^\0-~]", t) for t in split.counts)
        return len(split.counts) + wordless + 1.5 * by_chance

    return min(splits, key=lambda frame: (count(frame), len("".join(frame))))


def _check_tags(style: TagStyle, cells: list[str]) -> None:
    """Refuse a style that leaves many tags with stray marks, or joined."""
    source = {tag: cell for cell in cells for tag in style.split(cell)}
    many = max(2, len(source) / 10)
    stray = [] if style.quote else list(filter(has_stray_marks, source))
    if len(stray) >= many and not style.strip:
        ends = "".join(re.sub(r"\w.*\w|\w", "", tag) for tag in stray)
        marks = "".join(m for m in STRAY_MARKS if m in ends)
        raise Unclear(
            f"tags such as {quoted(stray[:2])} keep brackets or quotes; drop "
            f"those with drop_marks={marks!r}, or say what separates the tags "
            "with tag_separator=.",
            source[stray[0]],
        )
    own = "".join(style.separators) or "none"
    known = set(map(fold, source))
    for mark in "|;," if style.quote else "|;,/+#&~^·•":
        joined = [
            tag
            for tag in source
            if mark in tag and known.issuperset(map(fold, tag.split(mark)))
        ]
        if len(joined) < many or mark in own and not style.quote:
            continue
        if style.quote or own in USUAL:
            both, own = (mark, "none") if style.quote else (own + mark, own)
            raise Unclear(
                f"tags such as {quoted(joined[:2])} look like other tags "
                f"joined together; use tag_separator={both!r} if they are, "
                f"and tag_separator={own!r} if not.",
                source[joined[0]],
            )
