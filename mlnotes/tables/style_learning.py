"""Work out in which of the `tag_styles` a column is written."""

import re
from collections import Counter
from dataclasses import replace

from mlnotes.tables.cells import fold, quoted
from mlnotes.tables.layout import Table
from mlnotes.tables.tag_styles import (
    FORMS,
    Angled,
    Listed,
    Prefixed,
    Separated,
    TagStyle,
    parse_list,
)

_NAMED = {"space": " ", "tab": "\t", "newline": "\n", "none": ""}
# How databases, Python and R write that there are no tags.
_NO_TAGS = frozenset({"\\N", "set()", "character(0)"})
# How programs and people write it, in words that could also be tags.
_MAYBE_NO_TAGS = frozenset(
    {"NA", "N/A", "n/a", "#N/A", "<NA>", "nan", "NaN", "-", "–", "—", "?"}
    | {"null", "NULL", "None", "none", "nil", "(none)"}
)
_ANGLES = re.compile(r"(<[^<>]+> ?)+")
_HASHED = re.compile(r"[^#]*[^#\s](#[^#\s][^#]*)+")


def is_multivalued(cells: list[str]) -> bool:
    """Say whether any cell holds a list or a separator."""
    joined = "".join(cells)
    marks = [*"".join(FORMS.values()), "><", "> <", " " + Prefixed.prefix]
    return any(mark in joined for mark in marks) or _are_lists(cells)


def looks_like_tags(cells: list[str]) -> bool:
    """Say whether cells hold short pieces that recur in other company."""
    filled = [cell for cell in cells if cell]
    sample = list(dict.fromkeys(filled[:: len(filled) // 3000 + 1]))
    if _are_lists(sample) or _are_prefixed(sample):
        return True
    style = Angled() if _are_angles(sample) else Separated("|;,")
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


def find_style(
    table: Table, columns: list[int], separator: str | None, strip: str = ""
) -> TagStyle:
    """Work out how columns write their tags, or say why that is unclear."""
    written = dict.fromkeys(c for j in columns for c in table.columns[j])
    not_tags = _NO_TAGS | _MAYBE_NO_TAGS
    cells = [c for c in written if c and c not in not_tags]
    style = _style_of(table, columns, cells, separator)
    # Such a word is a tag if it ever stands beside one, or none else is.
    words = {c for c in written if c in _MAYBE_NO_TAGS and cells}
    if words:
        tags = {fold(tag) for cell in cells for tag in style.split(cell)}
        words = {word for word in words if fold(word) not in tags}
    if words:
        table.notes.append(f"{quoted(sorted(words))} is taken for no tags.")
    return replace(style, nothing=_NO_TAGS | words, strip=strip)


def _style_of(
    table: Table, columns: list[int], cells: list[str], separator: str | None
) -> TagStyle:
    example, is_told = "", separator is not None
    if _are_lists(cells):
        lengths = {cell: parse_list(cell) for cell in cells}
        lists = [cell for cell in cells if lengths[cell] is not None]
        example = max(lists, key=lambda cell: min(len(lengths[cell] or []), 2))
        example = example if lengths[example] else Listed.example
        cells = [cell for cell in cells if lengths[cell] is None]
    if broken := [c for c in cells if re.match(r"\[['\"{]|\{\".*\":", c)]:
        name, item = _place(table, columns, broken[0])
        raise table.fault(
            f"{quoted(broken[:1])} in column {name!r} starts like a list of "
            "tags but cannot be read as one.",
            item,
        )
    if separator == "<>" or separator is None and _are_angles(cells):
        return Angled(" " * ("> <" in "".join(cells)))
    if separator is None and _are_prefixed(cells):
        return Prefixed()
    if separator is not None:
        separator = _NAMED.get(separator.lower(), separator)
    elif example.startswith('{"') and example.endswith("]}"):
        separator = ""  # Label Studio writes a single choice as it is.
    else:
        separator = _find_separator(table, columns, cells)
    spaced = sum(separator + " " in cell for cell in cells)
    tight = sum(separator in cell for cell in cells) - spaced
    style = Separated(
        separator,
        spaced=bool(separator.strip()) and spaced > tight,
        escaped=separator in FORMS
        and any("\\" + separator in c for c in cells),
    )
    # A separator that is named for a column of nothing but lists is in them.
    return Listed(example, style, is_told and not cells) if example else style


def _place(table: Table, columns: list[int], cell: str) -> tuple[str, int]:
    """Return the name of the column and the item where a cell stands."""
    j = next(j for j in columns if cell in table.columns[j])
    return table.names[j], table.columns[j].index(cell)


def _are_lists(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell][:1000]
    lists = [cell for cell in filled if parse_list(cell) is not None]
    return 2 * len(lists) > len(filled) or any(
        re.match(r"(?:[\[{]|c\()['\"]", cell) for cell in lists
    )


def _are_angles(cells: list[str]) -> bool:
    several = any(cell.count("<") > 1 for cell in cells)
    return several and all(map(_ANGLES.fullmatch, cells))


def _are_prefixed(cells: list[str]) -> bool:
    words = (word for cell in cells for word in cell.split())
    return bool(cells) and all(w.startswith(Prefixed.prefix) for w in words)


def _find_separator(table: Table, columns: list[int], cells: list[str]) -> str:
    holding = {
        mark: [c for c in cells if any(form in c for form in forms)]
        for mark, forms in FORMS.items()
    }
    used = [mark for mark in FORMS if holding[mark]]
    for mark in sorted(used, key=lambda mark: -len(holding[mark])):
        others = [other for other in used if other != mark]
        if all(_is_inside_tags(other, mark, cells) for other in others):
            return mark
    if used:
        examples = [holding[mark][0] for mark in used]
        name, item = max(_place(table, columns, cell) for cell in examples)
        raise table.fault(
            f"column {name!r} has more than one separator, as in "
            f"{quoted(list(dict.fromkeys(examples)))}; give the right one, "
            f"as in tag_separator={used[0]!r}, or split at each with "
            f"tag_separator={''.join(used)!r}.",
            item,
        )
    if all(re.fullmatch(r"#\S+( +#\S+)*", cell) for cell in cells):
        return " " if cells else ""
    # doccano joins tags so. In C# and in #1 the mark has an empty side.
    hashed = [cell for cell in cells if "#" in cell]
    if all(map(_HASHED.fullmatch, hashed)) and _recombined(cells, "#"):
        return "#"
    for mark, option in (("/", "/"), (" ", "space")):
        if example := _recombined(cells, mark):
            name, item = _place(table, columns, example)
            raise table.fault(
                f"{quoted([example])} in column {name!r} could be "
                f"one tag or several; use tag_separator={option!r} or "
                "tag_separator='none'.",
                item,
            )
    return ""


def _is_inside_tags(other: str, separator: str, cells: list[str]) -> bool:
    """Say whether a second mark is part of some tags, as in "Food, drink"."""
    outer, inner = Separated(separator), Separated(other)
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


def _recombined(cells: list[str], mark: str) -> str:
    """Return a cell of parts that recur in other company, if most are so."""
    rows = {fold(cell): cell for cell in cells}
    parts = {row: {p.strip() for p in row.split(mark)} for row in rows}
    counts = Counter(part for row in parts.values() for part in row)
    several = [row for row in rows if len(parts[row]) > 1]
    uses = [counts[part] > 1 for row in several for part in parts[row]]
    return rows[several[0]] if sum(uses) > 0.6 * len(uses) else ""
