"""Learn the `TagStyle` of a column from its cells, or say why it is unclear.

A style is accepted only if it reproduces every list, and leaves tags that look
neither cut nor joined.
"""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import chain

from mlnotes.datasets.tables.cells import (
    STRAY_MARKS,
    fold,
    has_stray_marks,
    quoted,
)
from mlnotes.datasets.tables.layout import Table
from mlnotes.datasets.tables.styles.lists import list_style
from mlnotes.datasets.tables.styles.plain import FASTTEXT, plain_style
from mlnotes.datasets.tables.styles.separators import Unclear, inseparable
from mlnotes.datasets.tables.styles.style import USUAL, TagStyle
from mlnotes.datasets.tables.styles.vectors import find_vectors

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
_STARTS_A_LIST = re.compile(r"""\[+\s*['"{]|\{\s*['"].*['"]\s*:""")
_SAMPLE = 5000


def find_style(
    table: Table, columns: list[int], separator: str | None, strip: str = ""
) -> TagStyle:
    """Work out how columns write their tags. ``separator`` may be given."""
    counts = Counter(c for j in columns for c in table.columns[j] if c)
    not_tags = _NO_TAGS | _MAYBE_NO_TAGS
    cells = [cell for cell in counts if cell not in not_tags]
    if separator is not None:
        separator = _NAMED.get(separator.lower(), separator)
    names: list[str] = []
    try:
        if table.grid.kind == "fasttext":
            style = replace(FASTTEXT, strip=strip)
        elif not cells and "[]" in counts:
            style = TagStyle("[", (",",), "]", '"', TagStyle())
        elif separator is None and (vectors := find_vectors(cells)):
            style = vectors
        else:
            style = replace(learn_style(cells, separator), strip=strip)
            if separator is None:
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
        raise table.error(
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
    return list_style(list(filter(None, cells))[:1000], "") is not None


def looks_like_tags(cells: list[str]) -> bool:
    """Say whether cells hold short pieces that recur in other company."""
    filled = [cell for cell in cells if cell]
    sample = list(dict.fromkeys(filled[:: len(filled) // 3000 + 1]))
    if list_style(sample, "") or all("__label__" in c for c in sample):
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
    if not (style := list_style(sample, separator)):
        style = plain_style(sample, separator)
        _refuse_lists([] if style.opening else cells)
        return style
    others, unread = [], []
    for cell in cells:
        if style.style_of(cell) is not style:
            others.append(cell)
        elif style.quote and not style.reproduces(cell):
            unread.append(cell)
    # The brackets may be only a part of the opening, or of each entry.
    if unread or not style.quote:
        with suppress(Unclear):
            plain = plain_style(sample, separator)
            tags = (tag for cell in sample for tag in plain.split(cell))
            is_framed = plain.opening and plain.closing
            if is_framed and not any(map(has_stray_marks, tags)):
                return plain
    _refuse_lists(others, unread)
    # R and Label Studio write a single tag as it is.
    if re.search(r"\w", style.opening) or not others:
        return style
    bare = plain_style(others[:_SAMPLE], separator)
    return replace(style, bare=bare, inner=None)


def _refuse_lists(cells: list[str], unread: Iterable[str] = ()) -> None:
    """Refuse the ``unread`` lists, and any cell that only begins like one."""
    for cell in chain(unread, filter(_STARTS_A_LIST.match, cells)):
        raise Unclear(
            f"{quoted([cell])} starts like a list of tags but cannot be read "
            "as one.",
            cell,
        )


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
