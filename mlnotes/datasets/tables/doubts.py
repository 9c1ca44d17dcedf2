"""Columns that may not be what they seem: false labels, and copies of tags."""

import re
from collections import Counter
from typing import Any

import numpy as np

from mlnotes._typing import Array, Matrix
from mlnotes.datasets.tables import column_names
from mlnotes.datasets.tables.cells import flag, fold, quoted
from mlnotes.datasets.tables.label_matrix import is_flags, words_for_yes
from mlnotes.datasets.tables.layout import Table

_SAMPLE = 300


def doubt_of_labels(table: Table, columns: list[int], Y: Matrix) -> str:
    """Say why some 0/1 columns that were taken for labels may be features."""
    names = [table.names[j] for j in columns]
    # Names such as cats.sea and cats.sun are one family.
    if len(names) < 3 or len({column_names.family(n) for n in names}) == 1:
        return ""
    words = [
        word.lower() if flag(word) else ""
        for word in words_for_yes(table, columns)
    ]
    usual = Counter(words).most_common(1)[0][0]
    reasons: dict[str, Any] = {
        "is set on rows that are otherwise untagged": _set_alone(Y),
        "is written unlike the others": [word != usual for word in words],
        "is named like a property": list(map(column_names.is_property, names)),
    }
    for reason, marks in reasons.items():
        odd = np.flatnonzero(marks).tolist()
        if 0 < 2 * len(odd) < len(names):
            rest = np.flatnonzero(np.logical_not(marks)).tolist()
            return (
                f"{quoted([names[k] for k in odd])} {reason}, so it may be no "
                f"label; use labels={_listed(table, columns, rest)!r} if it "
                f"is none, and labels={_listed(table, columns)!r} if it is."
            )
    return ""


def _listed(
    table: Table, columns: list[int], chosen: list[int] | None = None
) -> str:
    """Return columns as ``labels=`` takes them."""
    columns = [columns[k] for k in chosen] if chosen else columns
    names = [table.names[j] for j in columns]
    is_range = columns[-1] - columns[0] == len(columns) - 1
    return f"{names[0]}:{names[-1]}" if is_range else ",".join(names)


def _set_alone(Y: Matrix) -> Array:
    """Mark end columns that are independent of whether a row is tagged."""
    c = Y.shape[1]
    present, marks = (Y == 1).tocsc(), np.zeros(c, dtype=bool)
    for width in range(1, min(3, c - 2) + 1):
        for end in (range(width), range(c - width, c)):
            rest = present[:, np.setdiff1d(range(c), end)]
            edges = present[:, list(end)].toarray().T
            marks[end] |= all(_ignores_tags(edge, rest) for edge in edges)
    return marks


def _ignores_tags(column: Array, tags: Matrix) -> bool:
    counts = tags.sum(axis=1)
    untagged, rate = counts == 0, column.mean()
    alone, n = np.sum(column & untagged), untagged.sum()
    # A feature is as often set on untagged rows as on the others...
    variance = n * rate * (1 - rate) * (1 - untagged.mean())
    if alone < 4 or abs(alone - n * rate) > 2.5 * np.sqrt(variance):
        return False
    # ...and alone more often than any tag, or within a backlog.
    rival = tags[(counts == 1) & ~column].sum(axis=0).max()
    stretch = np.cumsum(~untagged)
    backlog = untagged & (stretch == np.bincount(stretch[untagged]).argmax())
    is_long = len(column) * untagged.mean() ** backlog.sum() < 1e-3
    in_backlog = column[backlog].sum() > max(2, rate * backlog.sum() / 2)
    return (is_long and in_backlog) or alone - rival > np.sqrt(alone + rival)


def copies_of_labels(
    table: Table, columns: list[int], Y: Matrix, names: list[str]
) -> list[int]:
    """Return the columns that repeat the labels, and would give them away.

    They list the tags again, or are 0/1 columns of one tag each.
    """
    step = Y.shape[0] // _SAMPLE + 1
    present = (Y[::step] == 1).tolil().rows
    words = [_words(name) for name in names]
    by_name = {frozenset(w): k for k, w in enumerate(words)}
    tagged = [set[str]().union(*(words[k] for k in row)) for row in present]
    copies = []
    for j in columns:
        name, cells = table.names[j], table.columns[j][::step]
        if is_flags(cells):
            own = _words(name)
            k = by_name.get(frozenset(own))
            if k is None:
                k = by_name.get(frozenset(own - {column_names.family(name)}))
            same = [
                (flag(cell) == 1) == (k in row)
                for cell, row in zip(cells, present, strict=True)
                if k is not None and (k in row or flag(cell) == 1)
            ]
        elif not column_names.is_text(name) and re.search(
            r"[^\W\d]", "".join(cells)
        ):
            pairs = zip(map(_words, cells), tagged, strict=True)
            same = [tags == cell for cell, tags in pairs if tags]
        else:
            continue
        if len(same) > 4 and np.mean(same) > 0.9:
            copies.append(j)
    return copies


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", fold(text[:2000])))
