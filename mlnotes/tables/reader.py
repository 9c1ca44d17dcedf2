"""From a table in a file to a data set."""

import re
import warnings
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mlnotes import _files as files
from mlnotes._checks import require_memory
from mlnotes._files import PathLike, Source, fault
from mlnotes._typing import Matrix
from mlnotes.datasets.dataset import Dataset
from mlnotes.tables import columns as kinds
from mlnotes.tables.cells import quoted
from mlnotes.tables.columns import Columns
from mlnotes.tables.delimited import read_delimited
from mlnotes.tables.doubts import copies_of_labels, doubt_of_labels
from mlnotes.tables.fasttext import looks_like_fasttext, read_fasttext
from mlnotes.tables.grid import Grid, NoTable
from mlnotes.tables.json_lines import read_records
from mlnotes.tables.label_columns import find_labels
from mlnotes.tables.label_matrix import (
    read_flags,
    read_tags,
    refuse_tags_as_header,
)
from mlnotes.tables.layout import Table, find_table
from mlnotes.tables.style_learning import find_style
from mlnotes.tables.tag_styles import TagStyle
from mlnotes.tables.workbook import read_workbook

_FORMULA = re.compile(r"=.*(?:[A-Z]\$?\d|\w\()")
# Formats that are not read, by how they begin.
_FOREIGN = {
    rb"\xd0\xcf\x11\xe0": "an old .xls workbook, or one with a password",
    rb"PK\x03\x04.{26}mimetype": "an OpenDocument file",
    rb"PAR1[^\w,;]": "a Parquet file",
    rb"ARROW1\0": "an Arrow file",
    rb"SQLite format 3": "an SQLite database",
    rb"%PDF-": "a PDF",
    rb"\x93NUMPY": "a NumPy array",
    rb"(?i:\s*<(?:!doctype html|html|\?xml))": "a web page or XML",
    rb"(?:(?:#[^\n]*|---|%YAML [.\d]+|\w+:)\s*\n)* *- \w+:\s": "YAML",
}


@dataclass(frozen=True)
class Reading:
    """A data set with the cells that it came from, to write them again.

    ``label_columns`` are the columns of tags if there is a ``style``, and
    otherwise the column of each label. ``examples`` are another file's cells
    in that style. ``doubt`` says why a column that was guessed to be a label
    may be none.
    """

    data: Dataset
    table: Table
    label_columns: list[int]
    style: TagStyle | None
    examples: list[str] = field(default_factory=list)
    doubt: str = ""


def read_table(
    path: PathLike,
    *,
    labels: Columns = None,
    tags: Columns = None,
    id_column: str | int | None = None,
    text: Columns = None,
    categorical: Columns = None,
    ignore: Columns = None,
    delimiter: str | None = None,
    tag_separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    header_row: int | None = None,
    sheet: str | int | None = None,
    sparse_labels: bool = False,
    drop_marks: str | None = None,
    minus_one: str | None = None,
    quoting: str | None = None,
) -> Dataset:
    """Read a CSV, TSV, xlsx or JSON table, or a file in fastText's format.

    Whatever is not given is worked out from the file. If the file is
    ambiguous, the ValueError names the option that settles it.

    Parameters
    ----------
    path : str or path
        The file, which may be packed with gzip or bzip2.
    labels : columns, optional
        The 0/1 columns. Columns are given by name, by position from 1, as a
        range ``"first:last"`` or as a pattern ``"label_*"``, alone or in a
        list.
    tags : columns, optional
        The column of tags, or those that they are spread over, in place of
        ``labels``.
    id_column : column, optional
        The column that identifies the rows.
    text, categorical, ignore : columns, optional
        Columns to read as text, to read as categories, and to leave out.
    delimiter : str, optional
        The character between cells, or "tab".
    tag_separator : str, optional
        What stands between tags, or "space" or "none".
    decimal : {".", ","}, optional
        The decimal mark.
    encoding : str, optional
        The encoding, if the guess is wrong.
    header_row : int, optional
        The line of the column names, from 1; 0 if there is none.
    sheet : str or int, optional
        The sheet of a workbook, by name or by position from 1.
    sparse_labels : bool
        Whether to return ``Y`` as a CSR array.
    drop_marks : str, optional
        Marks to drop from the ends of each tag.
    minus_one : {"unknown", "absent"}, optional
        What -1 means in 0/1 columns. It is needed if they also hold 0.
    quoting : {"csv", "backslash", "none"}, optional
        Whether a quote in a quoted cell is doubled or escaped, or no cell is
        quoted.

    Returns
    -------
    Dataset
        ``X`` is an array of shape (n, d) if every feature is a number, and
        a data frame otherwise; gaps are missing values. ``roles`` says what
        each column was taken to be.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "posts.csv")
    ...     _ = path.write_text("id,title,tags\\n007,Pointers,c++;NA\\n")
    ...     data = read_table(path)
    >>> data.ids, data.label_names, data.roles
    (['007'], ['NA', 'c++'], {'id': 'id', 'title': 'text', 'tags': 'tags'})
    """
    options = dict(locals())
    source = Source(options.pop("path"), options.pop("encoding"))
    return open_table(source, **options).data


def open_table(
    source: Source,
    *,
    delimiter: str | None = None,
    sheet: str | int | None = None,
    quoting: str | None = None,
    **options: Any,
) -> Reading:
    """Do the work of `read_table`, and keep the cells as they were written."""
    grids = read_grids(source, delimiter, sheet, quoting)
    grids = [grid for grid in grids if grid.rows] or grids[:1]
    if len(grids) > 1:
        grids = [_choose_sheet(grids, options)]
    return _interpret(grids[0], **options)


def read_grids(
    source: Source,
    delimiter: str | None,
    sheet: str | int | None,
    quoting: str | None = None,
) -> list[Grid]:
    """Return the cells of a text file, or of each sheet of a workbook."""
    suffix = files.inner_suffix(source.path)
    start = source.raw[:2000].removeprefix(b"\xef\xbb\xbf")
    found = [n for p, n in _FOREIGN.items() if re.match(p, start, re.DOTALL)]
    for name in ["YAML"] if suffix in (".yaml", ".yml") else found:
        raise source.fault(
            f"this is {name}, which is not read; save the table as CSV, xlsx "
            "or JSON Lines."
        )
    if start.startswith(b"PK\x03\x04"):
        return read_workbook(source, sheet)
    if sheet is not None:
        raise source.fault("sheet= is for xlsx workbooks, and this is text.")
    text = source.text
    opening = r'\s*\{\s*"' if suffix else r'\s*(\[\s*)?\{\s*"'
    if suffix in (".jsonl", ".ndjson", ".json") or re.match(
        opening, text[:1000]
    ):
        return [read_records(source)]
    is_named = delimiter or suffix in (".csv", ".tsv", ".tab")
    if not is_named and looks_like_fasttext(text):
        return [read_fasttext(source)]
    return [read_delimited(source, delimiter, quoting)]


def _choose_sheet(grids: list[Grid], options: dict[str, Any]) -> Grid:
    """Return the only sheet that holds a labelled table, sound or not."""
    tables = []
    for grid in grids:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                _interpret(grid, **options)
        except NoTable:
            continue
        except ValueError:
            pass  # a table with a fault, reported if this sheet is the one
        tables.append(grid)
    if len(tables) > 1:
        raise fault(
            grids[0].path,
            f"the sheets {quoted([grid.sheet for grid in tables])} could each "
            "be the table; choose one with sheet=.",
        )
    return tables[0] if tables else max(grids, key=lambda grid: grid.n_cells)


def _interpret(
    grid: Grid,
    *,
    header_row: int | None = None,
    tag_separator: str | None = None,
    decimal: str | None = None,
    sparse_labels: bool = False,
    drop_marks: str | None = None,
    minus_one: str | None = None,
    **named: Columns,
) -> Reading:
    table = find_table(grid, header_row)
    if grid.sheet:
        table.notes.insert(0, f"The table is on sheet {grid.sheet!r}.")
    if grid.source.note:
        table.notes.insert(0, grid.source.note)
    roles = _named_roles(table, **named)
    if grid.kind == "fasttext":
        roles = {0: "tags", 1: "text"} | roles

    def having(*wanted: str | None) -> list[int]:
        return [j for j in range(len(table.names)) if roles.get(j) in wanted]

    is_guess = not having("tags", "label")
    if is_guess:
        role, found = find_labels(table, having(None))
        roles |= dict.fromkeys(found, role)
    label_columns, style, doubt = having("tags", "label"), None, ""
    if grid.sheet:
        roles = _uncomputed(table, label_columns) | roles
    if having("tags"):
        style = find_style(
            table, label_columns, tag_separator, drop_marks or ""
        )
        table.notes.append(f"Tags are {style}.")
        Y, label_names = read_tags(table, label_columns, style)
        if header_row is None and not named.get("tags"):
            refuse_tags_as_header(table, label_columns[0], style, label_names)
    else:
        Y = read_flags(table, label_columns, minus_one)
        label_names = [table.names[j] for j in label_columns]
        doubt = doubt_of_labels(table, label_columns, Y) if is_guess else ""
        table.notes += [doubt] * bool(doubt)
    copies = copies_of_labels(table, having(None), Y, label_names)
    roles |= dict.fromkeys(copies, "ignored (copy of the tags)")

    given = having("id", "id and text")
    j = given[0] if given else kinds.find_id(table, having(None))
    if j is not None and roles.get(j) != "id and text":
        roles[j] = "id and text" if kinds.is_wordy(table.columns[j]) else "id"
    ids = None if j is None else kinds.read_ids(table, j)
    if style and ids is None and Y.sum(axis=1).max() == 1:
        kinds.refuse_row_per_tag(table, having(None), label_columns[0])
    features = kinds.read_features(table, having(None), roles, decimal)
    data = Dataset(
        X=kinds.as_matrix(features, len(table.items)),
        Y=Y if sparse_labels else _as_dense(Y),
        label_names=label_names,
        feature_names=list(features),
        ids=ids,
        name=files.unpacked_name(grid.path).stem,
        roles={
            name: roles[j]
            for j, name in enumerate(table.names)
            if table.written_name(j) or any(table.columns[j])
        },
    )
    return Reading(data, table, label_columns, style, doubt=doubt)


def _uncomputed(table: Table, label_columns: list[int]) -> dict[int, str]:
    """Ignore formulas that have no saved value, unless they are labels."""
    roles = {}
    for j, cells in enumerate(table.columns):
        items = [i for i, cell in enumerate(cells) if _FORMULA.match(cell)]
        if items and j in label_columns:
            raise table.fault(
                f"{quoted([cells[items[0]]])} is a formula with no saved "
                "value; open and save the file in a spreadsheet.",
                items[0],
            )
        if 2 * len(items) > len(cells):
            roles[j] = "ignored (formulas with no saved value)"
    return roles


def _named_roles(table: Table, **named: Columns) -> dict[int, str]:
    """Return the roles that the caller gave, refusing contradictions."""
    role_of = {
        "labels": "label",
        "tags": "tags",
        "id_column": "id",
        "text": "text",
        "categorical": "categorical",
        "ignore": "ignored",
    }
    if unknown := set(named) - set(role_of):
        raise TypeError(f"A table has no option {unknown.pop()!r}.")
    roles: dict[int, str] = {}
    for keyword, role in role_of.items():
        option = f"{keyword}="
        found = kinds.select(table, named.get(keyword), option)
        if role == "id" and len(found) > 1:
            raise table.fault(f"{option} takes one column, not {len(found)}.")
        for j in found:
            both = (roles.get(j), role) == ("id", "text")
            if j in roles and not both:
                raise table.fault(
                    f"{option}: column {table.names[j]!r} is already given "
                    f"as {roles[j]}."
                )
            roles[j] = "id and text" if both else role
    if {"label", "tags"} <= set(roles.values()):
        raise table.fault("give labels= or tags=, not both.")
    return roles


def _as_dense(Y: Matrix) -> Matrix:
    require_memory(
        8 * Y.shape[0] * Y.shape[1],
        f"A dense label matrix of shape {Y.shape}",
        "Pass sparse_labels=True.",
    )
    return (Y if np.isnan(Y.data).any() else Y.astype(int)).toarray()
