"""Which columns are the labels, and the label matrix that they hold."""

import re
from collections import Counter

import numpy as np
from scipy import sparse

from mlnotes._typing import Matrix
from mlnotes.datasets.table import grid as limits
from mlnotes.datasets.table import names
from mlnotes.datasets.table.cells import flag, fold, quoted, usual_spellings
from mlnotes.datasets.table.layout import Table
from mlnotes.datasets.table.numbers import looks_numeric
from mlnotes.datasets.table.tags import (
    TagStyle,
    is_multivalued,
    looks_like_tags,
)

_FLAGS = (
    "name the column of tags with --tags, or the 0/1 columns with --labels"
)


def is_flags(cells: list[str]) -> bool:
    """Say whether a column holds only yes, no and gaps, and not only gaps."""
    spellings = set(cells)
    if len(spellings) > 30:
        return False
    values = [flag(cell) for cell in spellings]
    return None not in values and any(value in (1, 0, -1) for value in values)


def find_labels(table: Table, free: list[int]) -> tuple[int | None, list[int]]:
    """Return the column of tags, or else None and the 0/1 columns."""
    flags = [
        j
        for j in free
        if is_flags(table.columns[j])
        and not names.rules_out_flags(table.names[j])
    ]
    others = sorted(set(free) - set(flags))
    sure, likely, possible = _tag_columns(table, others)
    if not sure and len(flags) > 1:
        block = _label_block(table, flags, others)
        if rivals := [j for j in likely if any(table.columns[j])]:
            raise table.fault(
                f"the labels could be the tags in {_names(table, rivals)} or "
                f"the 0/1 columns {_names(table, block)}; {_FLAGS}."
            )
        return None, block
    if not sure and flags:
        for j in {flags[0] - 1, flags[0] + 1} & set(others):
            _refuse_slip(table, j)
    found = sure or likely or possible
    if len(found) > 1:
        numbered = all(table.names[j][-1].isdigit() for j in found)
        raise table.fault(
            f"the tags could be in any of {_names(table, sorted(found))}; "
            "choose one with --tags"
            + (", after joining them into one column." if numbered else ".")
        )
    if found:
        return found[0], []
    if flags:
        return None, _label_block(table, flags, others)
    raise table.grid.no_table(
        f"found no labels among the columns {quoted(table.names)}; {_FLAGS}."
    )


def _tag_columns(
    table: Table, columns: list[int]
) -> tuple[list[int], list[int], list[int]]:
    """Return the columns that surely, probably and possibly hold the tags."""
    heads, cells = table.names, table.columns
    rank = {j: names.tag_rank(heads[j]) for j in columns}
    several = {j for j in columns if is_multivalued(cells[j])}
    by_content = [
        j
        for j in sorted(several)
        if not names.is_text(heads[j]) and looks_like_tags(cells[j])
    ]
    # "tag_weight" is not a column of tags, though "tags" may hold numbers.
    named = [
        j
        for j in columns
        if rank[j]
        and (
            names.is_familiar(heads[j])
            or j in several
            or not any(map(looks_numeric, cells[j][:50]))
        )
    ]
    plural = [j for j in named if rank[j] == 2]
    sure = [j for j in named if j in (several if j in plural else by_content)]
    plain = [j for j in plural if heads[j].lower() in ("tags", "labels")]
    return (
        sure or [j for j in plain if any(cells[j])],
        plural + [j for j in by_content if j not in plural],
        [j for j in named if any(cells[j])],
    )


def _names(table: Table, columns: list[int]) -> str:
    return quoted([table.names[j] for j in columns])


def _label_block(
    table: Table, flags: list[int], others: list[int]
) -> list[int]:
    """Tell 0/1 labels from 0/1 features, by name or by standing together."""
    by_name = [j for j in flags if names.is_label(table.names[j])]
    rest = [j for j in flags if not names.is_feature(table.names[j])]
    block = by_name if len(by_name) > 1 else rest or flags
    for j in others:
        if block[0] - 1 <= j <= block[-1] + 1:
            _refuse_slip(table, j)
    inside = [j for j in others if block[0] < j < block[-1]]
    between = [j for j in inside if any(table.columns[j])]
    if between and block is not by_name:
        raise table.fault(
            f"the 0/1 columns {_names(table, block)} do not stand together, "
            "so some may be features; name the labels with --labels, as in "
            "--labels a,b,c or --labels first:last."
        )
    unused = [j for j in inside if j not in between and table.written_name(j)]
    block = sorted(block + unused)
    written = Counter(fold(table.written_name(j)) for j in block)
    if twice := [name for name, k in written.items() if name and k > 1]:
        raise table.fault(
            f"two label columns are named {twice[0]!r}; rename one, or "
            "choose by position with --labels."
        )
    return block


def _refuse_slip(table: Table, j: int) -> None:
    """Refuse to make a feature of a label column with a few wrong cells."""
    counts = Counter(table.columns[j])
    values = {cell: flag(cell) for cell in counts} if len(counts) < 30 else {}
    wrong = sum(counts[cell] for cell, v in values.items() if v is None)
    right = sum(counts[cell] for cell, v in values.items() if v in (1, 0, -1))
    is_id = names.id_rank(table.names[j])
    few = 0 < wrong <= max(1, right / 10) and right > 1
    if few and 1 in values.values() and not is_id:
        raise _wrong_cell(table, j)


def _wrong_cell(table: Table, j: int) -> ValueError:
    cells = table.columns[j]
    i = next(i for i, cell in enumerate(cells) if flag(cell) is None)
    return table.fault(
        f"column {table.names[j]!r} has {quoted([cells[i]])}, but a label is "
        "1/0, yes/no, true/false or empty; correct the cell, or choose the "
        "label columns with --labels.",
        i,
    )


def read_flags(table: Table, columns: list[int]) -> Matrix:
    """Return 0/1 columns as a CSR array, with NaN for unknown.

    An empty cell is unknown, unless no cell says "no": then the sheet only
    ticks what is present.
    """
    limits.check_limit(table.grid.place, len(columns), limits.MAX_TAGS, "tags")
    meaning = {}
    for j in columns:
        found = {cell: flag(cell) for cell in set(table.columns[j])}
        if None in found.values():
            raise _wrong_cell(table, j)
        meaning.update(found)
    minus = [cell for cell, value in meaning.items() if value == -1]
    if minus and 0 in meaning.values():
        j = next(j for j in columns if minus[0] in table.columns[j])
        raise table.fault(
            f"column {table.names[j]!r} has -1 and other label cells have 0, "
            "so either could mean unknown; leave unknown cells empty, or "
            "choose the label columns with --labels.",
            table.columns[j].index(minus[0]),
        )
    if not minus and 0 not in meaning.values():
        meaning[""] = 0
    meaning.update(dict.fromkeys(minus, 0))
    blocks = [
        sparse.csr_array(np.array([[meaning[c] for c in table.columns[j]]]))
        for j in columns
    ]
    return sparse.csr_array(sparse.vstack(blocks).T, dtype=float)


def read_tags(
    table: Table, j: int, style: TagStyle
) -> tuple[Matrix, list[str]]:
    """Return a column of tags as a CSR array, and the tags' sorted names."""
    cells = table.columns[j]
    split = {cell: style.split(cell) for cell in set(cells)}
    usual = usual_spellings(tag for cell in cells for tag in split[cell])
    tags = sorted(set(usual.values()))
    if not tags:
        raise table.fault(
            f"column {table.names[j]!r} has no tags; tag some rows first, or "
            "name another column with --tags."
        )
    if len(tags) > limits.MAX_TAGS:
        raise table.fault(
            f"column {table.names[j]!r} has {len(tags):,} different tags, "
            f"more than the limit of {limits.MAX_TAGS:,}; check --tags and "
            "--tag-separator."
        )
    _refuse_vectors(table, j, list(split.values()), tags)
    if merged := [tag for tag in usual if tag != usual[tag]]:
        table.notes.append(
            f"Other spellings were merged, such as {quoted(merged[:1])} into "
            f"{quoted([usual[merged[0]]])} ({len(merged):,} in all)."
        )
    index = {tag: k for k, tag in enumerate(tags)}
    rows = [sorted({index[usual[t]] for t in split[cell]}) for cell in cells]
    columns = np.array([k for row in rows for k in row], dtype=np.int32)
    starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    parts = np.ones(len(columns)), columns, starts
    return sparse.csr_array(parts, shape=(len(rows), len(tags))), tags


def refuse_tags_as_header(
    table: Table, j: int, style: TagStyle, tags: list[str]
) -> None:
    """Refuse a guessed header that is only the first item."""
    pieces = {fold(piece) for piece in style.split(table.written_name(j))}
    is_named = names.tag_rank(table.names[j]) or table.grid.records
    if not is_named and pieces & set(map(fold, tags)):
        raise table.grid.no_table(
            f"the column name {table.names[j]!r} looks like tags; give the "
            "header's line with --header-row, or --header-row 0 if there is "
            "no header.",
            table.grid.lines[table.header],
        )


def _refuse_vectors(
    table: Table, j: int, rows: list[list[str]], tags: list[str]
) -> None:
    binary = all(re.fullmatch(r"[01](\.0)?", tag) for tag in tags)
    if binary and (max(map(len, rows)) > 2 or min(map(len, rows)) > 1):
        raise table.fault(
            f"column {table.names[j]!r} holds vectors of 0 and 1, not names; "
            "write the tags' names, or one 0/1 column for each label."
        )
