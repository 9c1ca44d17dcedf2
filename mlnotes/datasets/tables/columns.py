"""Which column is the id, and what kind of feature each other one is."""

import re
from collections import Counter
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from mlnotes._typing import Matrix
from mlnotes._words import count_words
from mlnotes.datasets.tables import column_names
from mlnotes.datasets.tables.cells import (
    GAPS,
    flag,
    fold,
    is_date,
    quoted,
    usual_spellings,
)
from mlnotes.datasets.tables.label_matrix import is_flags
from mlnotes.datasets.tables.layout import Table
from mlnotes.datasets.tables.numbers import looks_numeric, read_numbers
from mlnotes.datasets.tables.styles.learning import looks_like_tags

Columns: TypeAlias = str | int | Sequence[str | int] | None


def select(table: Table, wanted: Columns, option: str) -> list[int]:
    """Find columns by name, position from 1, range ``a:b`` or pattern."""
    if wanted is None:
        return []
    parts = [wanted] if isinstance(wanted, str | int) else wanted
    index = {fold(name): j for j, name in enumerate(table.names)}
    index.update({name: j for j, name in enumerate(table.names)})

    def one(name: str) -> int | None:
        name = name.strip()
        inside = name.isdecimal() and 0 < int(name) <= len(table.names)
        position = int(name) - 1 if inside else None
        return index.get(name, index.get(fold(name), position))

    def many(part: str) -> list[int]:
        if (j := one(part)) is not None:
            return [j]
        if "," in part:
            return [
                j for piece in part.split(",") if piece for j in many(piece)
            ]
        for cut in re.finditer(r":|\.\.|(?<=\d)-(?=\d)", part):
            first, last = one(part[: cut.start()]), one(part[cut.end() :])
            if first is not None and last is not None:
                return list(range(min(first, last), max(first, last) + 1))
        pattern = fold(part)
        if found := [
            j for name, j in index.items() if fnmatchcase(name, pattern)
        ]:
            return found
        raise table.grid.no_table(
            f"{option}: there is no column {part!r}; the columns are "
            f"{quoted(table.names, 12)}."
        )

    return sorted({j for part in parts for j in many(str(part))})


def find_id(table: Table, free: list[int]) -> int | None:
    """Return the column that identifies the rows, if there is one."""
    used = [j for j in free if any(table.columns[j])]
    for j in sorted(used, key=lambda j: -column_names.id_rank(table.names[j])):
        rank, cells = column_names.id_rank(table.names[j]), table.columns[j]
        first = j == used[0]
        if rank == 3:
            return j
        if not rank and not first or _is_saved_index(table, j):
            continue
        distinct = len(set(cells) - {""})
        if rank == 2 and first and distinct > 0.9 * len(cells):
            return j  # a slip in it is reported, not passed over
        if distinct < len(cells):
            continue
        unnamed = not table.written_name(j) and table.header >= 0
        codes = all(map(_is_code, cells))
        if rank == 2 or (first and (rank or unnamed or codes)):
            return j
    return None


def _is_code(cell: str) -> bool:
    """Say whether a cell is like 007 or A-12."""
    if " " in cell or not cell.isascii() or is_date(cell):
        return False
    if looks_numeric(cell):
        return cell.isdigit() and cell[0] == "0"
    return any(map(str.isdigit, cell))


def _is_saved_index(table: Table, j: int) -> bool:
    """Say whether a column is the row numbers that pandas or R adds."""
    cells = table.columns[j]
    unnamed = re.fullmatch(r"(Unnamed: \d+)?", table.written_name(j))
    return bool(unnamed) and any(
        all(cell == str(k) for k, cell in enumerate(cells, start))
        for start in (0, 1)
    )


def read_ids(table: Table, j: int) -> list[str]:
    """Return the ids, which must be there and differ."""
    name, seen = table.names[j], dict[str, int]()
    for i, cell in enumerate(table.columns[j]):
        if not cell or cell in seen:
            cause = (
                f"the id {quoted([cell])} is also on line "
                f"{table.line(seen[cell])}"
                if cell
                else "the id is empty"
            )
            raise table.error(
                f"{cause} (column {name!r}), and each item needs one row and "
                "its own id; choose another column with id_column=, or "
                f"number the rows with ignore={name!r}.",
                i,
            )
        seen[cell] = i
    return table.columns[j]


def refuse_row_per_tag(table: Table, free: list[int], tags: int) -> None:
    """Refuse to take each row for an item if items recur with other tags."""
    heads = table.names
    texts = [j for j in free if column_names.is_text(heads[j])]
    # A text tells items apart better than an id, which may be the author's.
    ids = [[j] for j in free if column_names.id_rank(heads[j])]
    for key in [texts] if texts else ids:
        items = zip(*(table.columns[j] for j in key), strict=True)
        pairs = [
            (item, tag)
            for item, tag in zip(items, table.columns[tags], strict=True)
            if any(item) and tag
        ]
        n_items, n_pairs = len(dict(pairs)), len(set(pairs))
        if 1 < n_items < 0.75 * n_pairs and n_pairs > 0.8 * len(pairs):
            named = [heads[j] for j in key]
            option = "text=" if texts else "categorical="
            raise table.error(
                f"the same {quoted(named)} comes with different tags, so "
                "there seems to be a row for each tag; join the tags of each "
                f"item in one row, or pass {option}{','.join(named)!r} if "
                "every row is an item."
            )


def read_features(
    table: Table, free: list[int], roles: dict[int, str], decimal: str | None
) -> dict[str, Any]:
    """Give each free column a role, and return the features by name.

    ``roles`` holds those that the caller has chosen, and gains the rest.
    """
    for j in free:
        if role := _evident_role(table, j):
            roles[j] = role
    numbers = read_numbers(table, [j for j in free if j not in roles], decimal)
    features: dict[str, Any] = {}
    for j, (name, cells) in enumerate(
        zip(table.names, table.columns, strict=True)
    ):
        if j in numbers:
            roles[j], features[name] = "numeric", numbers[j]
            continue
        if j not in roles and len(cells) > 2 and len(set(cells)) == 1:
            roles[j] = "ignored (constant)"
        if j not in roles:
            roles[j] = "text" if _is_text(name, cells) else "categorical"
        if roles[j] in ("yes/no", "categorical") or roles[j].endswith("text"):
            features[name] = read_column(cells, roles[j])
    return features


def read_column(cells: list[str], role: str) -> Any:
    """Return the feature of a column of yes and no, categories or text."""
    if role == "yes/no":
        value = {cell: flag(cell) for cell in set(cells)}
        return np.array([value[cell] for cell in cells], dtype=float)
    if role == "categorical":
        cells = [cell.removesuffix(".") for cell in cells]
        usual = usual_spellings(cells)
        return pd.Categorical([usual[cell] or None for cell in cells])
    return pd.array([cell or None for cell in cells], "string")


def as_matrix(features: dict[str, Any], n: int) -> Matrix:
    """Return an array if every feature is a number, and else a data frame."""
    if all(isinstance(column, np.ndarray) for column in features.values()):
        return np.column_stack([np.empty((n, 0)), *features.values()])
    return pd.DataFrame(features)


def _evident_role(table: Table, j: int) -> str | None:
    cells = table.columns[j]
    if all(cell.lower() in GAPS for cell in cells):
        return "ignored (empty)"
    if _is_saved_index(table, j):
        return "ignored (row numbers)"
    if is_flags(cells):
        lettered = {fold(cell) for cell in set(cells)} - GAPS
        if not any(map(looks_numeric, lettered)):
            return "yes/no"
    elif column_names.id_rank(table.names[j]) > 1:
        unique = len(set(cells)) == len(cells)
        return "ignored (another id)" if unique else "categorical"
    if all(is_date(cell) or cell.lower() in GAPS for cell in cells):
        return "ignored (dates)"
    return None


def is_wordy(cells: list[str]) -> bool:
    """Say whether the cells have two words or more on average."""
    return _mean_words(cells) >= 2


def _mean_words(cells: list[str]) -> float:
    filled = [cell for cell in cells if cell]
    sample = filled[:: len(filled) // 500 + 1]
    return sum(map(count_words, sample)) / max(len(sample), 1)


def _is_text(name: str, cells: list[str]) -> bool:
    counts = Counter(fold(cell) for cell in cells if cell)
    words = _mean_words(cells)
    varied = len(counts) > counts.total() / 2
    return (
        column_names.is_text(name)
        or words >= 4
        or (words > 1.5 and (varied or len(counts) > 100))
        or (varied and len(counts) > 20 and not all(map(str.isdigit, counts)))
        or looks_like_tags(cells)
    )
