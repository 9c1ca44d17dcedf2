"""The label matrix that 0/1 columns or columns of tags hold."""

from collections import Counter

import numpy as np
from scipy import sparse

from mlnotes._checks import check_choice
from mlnotes._labels import find_bad_label
from mlnotes._typing import Matrix
from mlnotes.datasets import limits
from mlnotes.datasets.limits import check_limit
from mlnotes.datasets.tables import column_names
from mlnotes.datasets.tables.cells import flag, fold, quoted, usual_spellings
from mlnotes.datasets.tables.layout import Table
from mlnotes.datasets.tables.styles.style import TagStyle
from mlnotes.datasets.tables.styles.vectors import Vectors

_MINUS_ONE = {"unknown": np.nan, "absent": 0.0}


def flag_values(cells: list[str], name: str) -> dict[str, float | None]:
    """Return `flag` of each spelling, allowing for a survey's ticks.

    >>> flag_values(["Bike", "Bike"], "Bike"), flag_values(["no"], "Bike")
    ({'Bike': 1}, {'no': 0})
    """
    values = {cell: flag(cell) for cell in dict.fromkeys(cells)}
    if values.keys() - {""} == {name} and values[name] is None:
        values[name] = 1
    return values


def is_flags(cells: list[str], name: str = "") -> bool:
    """Say whether a column holds only yes, no and gaps, and not only gaps."""
    if len(set(cells)) > 30:
        return False
    values = flag_values(cells, name).values()
    return None not in values and any(value in (1, 0, -1) for value in values)


def wrong_cell(table: Table, j: int) -> ValueError:
    """Return the error for the first cell of a column that is no label."""
    cells = table.columns[j]
    i = next(i for i, cell in enumerate(cells) if flag(cell) is None)
    return table.error(
        f"column {table.names[j]!r} has {quoted([cells[i]])}, but a label is "
        "1/0, yes/no, true/false or empty; correct the cell, or choose the "
        "label columns with labels=.",
        i,
    )


def read_flags(
    table: Table, columns: list[int], minus_one: str | None = None
) -> Matrix:
    """Return 0/1 columns as a CSR array, with NaN for unknown.

    An empty cell is unknown, unless no cell says "no": then the sheet only
    ticks what is present. ``minus_one`` says what -1 means beside 0.
    """
    check_limit(table.grid.place, len(columns), limits.MAX_TAGS, "tags")
    meaning = {}
    for j in columns:
        found = flag_values(table.columns[j], table.names[j])
        if None in found.values():
            raise wrong_cell(table, j)
        meaning.update(found)
    if minus_one is not None:
        check_choice(minus_one, "minus_one", _MINUS_ONE)
        minus = [cell for cell, value in meaning.items() if value == -1]
        meaning.update(dict.fromkeys(minus, _MINUS_ONE[minus_one]))
    if bad := find_bad_label(np.array([*meaning.values()])):
        cell = list(meaning)[bad[0]]
        j = next(j for j in columns if cell in table.columns[j])
        raise table.error(
            f"a cell of column {table.names[j]!r} {bad[1]}; say what -1 is "
            "with minus_one='unknown' or minus_one='absent'.",
            table.columns[j].index(cell),
        )
    absent = [cell for cell, value in meaning.items() if value in (0, -1)]
    meaning.update(dict.fromkeys(absent or [""], 0))
    blocks = [
        sparse.csr_array(np.array([[meaning[c] for c in table.columns[j]]]))
        for j in columns
    ]
    return sparse.csr_array(sparse.vstack(blocks).T, dtype=float)


def words_for_yes(table: Table, columns: list[int]) -> list[str]:
    """Return each 0/1 column's own way to say yes, or else its neighbours'."""
    words = []
    for j in columns:
        values = flag_values(table.columns[j], table.names[j])
        common = Counter(table.columns[j]).most_common()
        words.append(next((c for c, _ in common if values[c] == 1), ""))
    usual = next((word for word in words if flag(word) == 1), "1")
    return [word or usual for word in words]


def read_tags(
    table: Table, columns: list[int], style: TagStyle, *, needed: bool = True
) -> tuple[Matrix, list[str]]:
    """Return columns of tags as a CSR array, and the tags' sorted names."""
    j = columns[0]
    items = list(zip(*(table.columns[k] for k in columns), strict=True))
    split = {
        item: [tag for cell in item for tag in style.split(cell)]
        for item in set(items)
    }
    usual = usual_spellings(tag for item in items for tag in split[item])
    tags = sorted(set(usual.values()))
    if needed and not tags:
        raise table.error(
            f"column {table.names[j]!r} has no tags; tag some rows first, or "
            "name another column with tags=."
        )
    if isinstance(style, Vectors):
        tags = style.names
    if len(tags) > limits.MAX_TAGS:
        raise table.error(
            f"column {table.names[j]!r} has {len(tags):,} different tags, "
            f"more than the limit of {limits.MAX_TAGS:,}; check tags= and "
            "tag_separator=."
        )
    if merged := [tag for tag in usual if tag != usual[tag]]:
        table.notes.append(
            f"Other spellings were merged, such as {quoted(merged[:1])} into "
            f"{quoted([usual[merged[0]]])} ({len(merged):,} in all)."
        )
    index = {tag: k for k, tag in enumerate(tags)}
    rows = [sorted({index[usual[t]] for t in split[item]}) for item in items]
    indices = np.array([k for row in rows for k in row], dtype=np.int32)
    starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    parts = np.ones(len(indices)), indices, starts
    return sparse.csr_array(parts, shape=(len(rows), len(tags))), tags


def refuse_tags_as_header(
    table: Table, j: int, style: TagStyle, tags: list[str]
) -> None:
    """Refuse a guessed header that is only the first item."""
    pieces = {fold(piece) for piece in style.split(table.written_name(j))}
    is_named = column_names.tag_rank(table.names[j]) or table.grid.is_keyed
    if not is_named and pieces & set(map(fold, tags)):
        raise table.grid.no_table(
            f"the column name {table.names[j]!r} looks like tags; give the "
            "header's line with header_row=, or header_row=0 if there is "
            "no header.",
            table.grid.lines[table.header],
        )
