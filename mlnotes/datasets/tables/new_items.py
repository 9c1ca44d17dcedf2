"""A second table, of items to tag, read as the first one was."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from mlnotes._typing import Matrix
from mlnotes.datasets.dataset import Dataset
from mlnotes.datasets.input_file import InputFile, unpacked_name
from mlnotes.datasets.tables.cells import GAPS, fold, quoted
from mlnotes.datasets.tables.columns import as_matrix, read_column, read_ids
from mlnotes.datasets.tables.fasttext import read_fasttext
from mlnotes.datasets.tables.label_matrix import read_flags, read_tags
from mlnotes.datasets.tables.layout import Table, find_table
from mlnotes.datasets.tables.numbers import read_numbers
from mlnotes.datasets.tables.reader import Reading, TableOptions, read_grids
from mlnotes.datasets.tables.styles.learning import find_style
from mlnotes.datasets.tables.styles.style import TagStyle


def read_like(
    source: InputFile, first: Reading, options: TableOptions
) -> Reading:
    """Read a table that has the features of ``first``, and maybe no labels.

    Its labels are those of ``first``, followed by any that only it has. A
    column of labels that it lacks is added, empty. ``options`` are those with
    which ``first`` was read; the ones that name columns are not needed.
    """
    table = _table(source, first, options)
    places = {fold(name): j for j, name in enumerate(table.names)}
    wanted, roles = first.data.feature_names, first.data.roles
    if lacking := [name for name in wanted if fold(name) not in places]:
        raise table.error(
            f"there is no column {quoted(lacking)}, which the tagged file has "
            "as a feature; add it, or leave it out with "
            f"ignore={','.join(lacking)!r}."
        )
    found = {
        places[fold(n)]: role for n, role in roles.items() if fold(n) in places
    }
    ids = [j for j, role in found.items() if role.startswith("id")]
    features = _features(
        table,
        {name: places[fold(name)] for name in wanted},
        found,
        options.decimal,
    )

    names = [first.table.names[j] for j in first.label_columns]
    columns = [places.get(fold(name), -1) for name in names]
    columns = [
        j if j >= 0 else _add_column(table, first, k)
        for j, k in zip(columns, first.label_columns, strict=True)
    ]
    style, labels = first.style, first.data.label_names
    examples: list[str] = []
    if style is None:
        Y = read_flags(table, columns, options.minus_one)
    else:
        style, examples = _style(
            table, columns, first, style, options.tag_separator
        )
        Y, labels = _aligned(
            *read_tags(table, columns, style, needed=False), labels
        )
    data = Dataset(
        X=as_matrix(features, len(table.items)),
        Y=Y,
        label_names=labels,
        feature_names=wanted,
        ids=read_ids(table, ids[0]) if ids else None,
        name=unpacked_name(source.path).stem,
        roles={
            name: found.get(j, "ignored") for j, name in enumerate(table.names)
        }
        | {table.names[j]: "tags" if style else "label" for j in columns},
    )
    if first.table.grid.typed & set(first.label_columns):
        table.grid.typed |= {j for j in columns if not any(table.columns[j])}
    table.notes[:0] = filter(None, [source.note])
    return Reading(data, table, columns, style, examples, first.doubt)


def _style(
    table: Table,
    columns: list[int],
    first: Reading,
    style: TagStyle,
    separator: str | None,
) -> tuple[TagStyle, list[str]]:
    """Return the table's own style, or else the first's with its cells.

    A few cells show little of a style, so the known tags decide.
    """
    cells = {cell for j in columns for cell in table.columns[j]} - {""}
    known = set(map(fold, first.data.label_names))

    def unknown(style: TagStyle) -> int:
        return sum(fold(t) not in known for c in cells for t in style.split(c))

    own = None
    with suppress(*[ValueError] * (2 * unknown(style) < len(cells))):
        own = find_style(table, columns, separator, style.strip)
    if own:
        style = replace(style, nothing=own.nothing | style.nothing)
        has_lists = own.opening and not style.opening
        if has_lists or unknown(own) < unknown(style):
            return own, []
    return style, [
        c for j in first.label_columns for c in first.table.written(j)
    ]


def _table(source: InputFile, first: Reading, options: TableOptions) -> Table:
    if first.table.grid.kind == "fasttext":
        return find_table(read_fasttext(source), None)
    if not source.raw.startswith(b"PK"):  # it is no workbook
        options = replace(options, sheet=None)
    grids = read_grids(source, options)
    grids.sort(key=lambda g: (g.sheet != first.table.grid.sheet, -g.n_cells))
    return find_table(grids[0], options.header_row)


def _features(
    table: Table,
    places: dict[str, int],
    roles: dict[int, str],
    decimal: str | None,
) -> dict[str, Any]:
    """Read each column in the role that it has in the first table."""
    numeric = [j for j in places.values() if roles[j] == "numeric"]
    numbers = read_numbers(table, numeric, decimal)
    features = {}
    for name, j in places.items():
        cells = table.columns[j]
        if j in numbers:
            features[name] = numbers[j]
        elif j not in numeric:
            features[name] = read_column(cells, roles[j])
        elif all(cell.lower() in GAPS for cell in cells):
            features[name] = np.full(len(cells), np.nan)
        else:
            raise table.error(
                f"column {name!r} holds numbers in the tagged file, but not "
                f"here; correct it, or leave it out with ignore={name!r}."
            )
    return features


def _add_column(table: Table, first: Reading, k: int) -> int:
    """Give the table an empty copy of the first one's column k."""
    grid, name, j = table.grid, first.table.names[k], len(table.names)
    table.names.append(name)
    table.columns.append([""] * len(table.items))
    table.added.append(j)
    if grid.keys:
        grid.keys.append((first.table.grid.keys or [(name,)] * (k + 1))[k])
    return j


def _aligned(
    Y: Matrix, names: list[str], known: list[str]
) -> tuple[Matrix, list[str]]:
    """Put the tags in the ``known`` order and spelling, and new ones last."""
    index = {fold(name): k for k, name in enumerate(known)}
    new = [name for name in names if fold(name) not in index]
    index |= {fold(name): k for k, name in enumerate(new, len(known))}
    places = np.array([index[fold(name)] for name in names], dtype=int)
    parts = Y.data, places[Y.indices], Y.indptr
    aligned = sparse.csr_array(
        parts, shape=(Y.shape[0], len(known) + len(new))
    )
    aligned.sort_indices()
    return aligned, known + new
