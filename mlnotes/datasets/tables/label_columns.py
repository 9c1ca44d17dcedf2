"""Which columns are the labels, when the caller has not said."""

from collections import Counter
from itertools import pairwise

from mlnotes.datasets.tables import column_names
from mlnotes.datasets.tables.cells import GAPS, flag, fold, quoted
from mlnotes.datasets.tables.label_matrix import is_flags, wrong_cell
from mlnotes.datasets.tables.layout import Table
from mlnotes.datasets.tables.numbers import looks_numeric
from mlnotes.datasets.tables.styles.learning import (
    is_multivalued,
    looks_like_tags,
)

_SETTLE = "name the column of tags with tags=, or the 0/1 columns with labels="


def find_labels(table: Table, free: list[int]) -> tuple[str, list[int]]:
    """Return "tags" and their columns, or "label" and the 0/1 columns."""
    flags = [
        j
        for j in free
        if is_flags(table.columns[j], table.names[j])
        and not column_names.rules_out_flags(table.names[j])
    ]
    others = sorted(set(free) - set(flags))
    sure, likely, possible = _tag_columns(table, others)
    if not sure and len(flags) > 1:
        block = _label_block(table, flags, others)
        rivals = [j for j in likely if any(table.columns[j])]
        if rivals := rivals or _sharing_tags(table, possible):
            raise table.error(
                f"the labels could be the tags in {_names(table, rivals)} or "
                f"the 0/1 columns {_names(table, block)}; {_SETTLE}."
            )
        return "label", block
    if not sure and flags:
        for j in {flags[0] - 1, flags[0] + 1} & set(others):
            _refuse_slip(table, j)
    if found := sure or likely or possible:
        empty = [j for j in others if not any(table.columns[j])]
        return "tags", _one_series(table, found, possible + empty)
    if flags:
        return "label", _label_block(table, flags, others)
    raise table.grid.no_table(
        f"found no labels among the columns {quoted(table.names)}; {_SETTLE}."
    )


def _tag_columns(
    table: Table, columns: list[int]
) -> tuple[list[int], list[int], list[int]]:
    """Return the columns that surely, probably and possibly hold the tags."""
    heads, cells = table.names, table.columns
    rank = {j: column_names.tag_rank(heads[j]) for j in columns}
    several = {j for j in columns if is_multivalued(cells[j])}
    by_content = [
        j
        for j in sorted(several)
        if not column_names.is_text(heads[j]) and looks_like_tags(cells[j])
    ]
    # "tag_weight" is not a column of tags, though "tags" may hold numbers.
    named = [
        j
        for j in columns
        if rank[j]
        and (
            column_names.is_familiar(heads[j])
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


def _one_series(table: Table, found: list[int], named: list[int]) -> list[int]:
    """Return the one column of tags, with any that continue it: tag2, tag3."""
    heads = table.names
    best = [
        j
        for j in found
        if any(table.columns[j])
        and all(
            column_names.outranks(heads[j], heads[k]) for k in found if k != j
        )
    ]
    if len(found) > 1 and len(best) == 1:
        rest = [j for j in found if j not in best]
        table.notes.append(
            f"To complete {_names(table, rest)} instead, use tags=."
        )
        found = best
    stems = {column_names.stem(heads[j]) for j in found}
    if len(stems) > 1 or (
        sum(is_multivalued(table.columns[j]) for j in found) > 1
    ):
        raise table.error(
            f"the tags could be in any of {_names(table, sorted(found))}; "
            "choose with tags=."
        )
    return sorted(
        {*found, *(j for j in named if column_names.stem(heads[j]) in stems)}
    )


def _sharing_tags(table: Table, named: list[int]) -> list[int]:
    """Return two columns like tag1 and tag2 that have a value in common."""
    for j, k in pairwise(named):
        alike = column_names.stem(table.names[j]) == column_names.stem(
            table.names[k]
        )
        if alike and set(table.columns[j]) & set(table.columns[k]) - GAPS:
            return [j, k]
    return []


def _names(table: Table, columns: list[int]) -> str:
    return quoted([table.names[j] for j in columns])


def _label_block(
    table: Table, flags: list[int], others: list[int]
) -> list[int]:
    """Tell 0/1 labels from 0/1 features, by name or by standing together."""
    by_name = [j for j in flags if column_names.is_label(table.names[j])]
    rest = [j for j in flags if not column_names.is_feature(table.names[j])]
    block = by_name if len(by_name) > 1 else rest or flags
    for j in others:
        if block[0] - 1 <= j <= block[-1] + 1:
            _refuse_slip(table, j)
    inside = [j for j in others if block[0] < j < block[-1]]
    between = [j for j in inside if any(table.columns[j])]
    if between and block is not by_name:
        raise table.error(
            f"the 0/1 columns {_names(table, block)} do not stand together, "
            "so some may be features; name the labels with labels=, as in "
            "labels='a,b,c' or labels='first:last'."
        )
    unused = [j for j in inside if j not in between and table.written_name(j)]
    block = sorted(block + unused)
    written = Counter(fold(table.written_name(j)) for j in block)
    if twice := [name for name, k in written.items() if name and k > 1]:
        raise table.error(
            f"two label columns are named {twice[0]!r}; rename one, or "
            "choose by position with labels=."
        )
    return block


def _refuse_slip(table: Table, j: int) -> None:
    """Refuse to make a feature of a label column with a few wrong cells."""
    counts = Counter(table.columns[j])
    values = {cell: flag(cell) for cell in counts} if len(counts) < 30 else {}
    wrong = sum(counts[cell] for cell, v in values.items() if v is None)
    right = sum(counts[cell] for cell, v in values.items() if v in (1, 0, -1))
    is_id = column_names.id_rank(table.names[j])
    few = 0 < wrong <= max(1, right / 10) and right > 1
    if few and 1 in values.values() and not is_id:
        raise wrong_cell(table, j)
