"""From a table in a file to a data set."""

import re
import warnings
from dataclasses import dataclass, field

from mlnotes.datasets.dataset import Dataset
from mlnotes.datasets.input_file import InputFile, inner_suffix, unpacked_name
from mlnotes.datasets.limits import file_error
from mlnotes.datasets.tables.cells import quoted
from mlnotes.datasets.tables.columns import (
    Columns,
    as_matrix,
    find_id,
    is_wordy,
    read_features,
    read_ids,
    refuse_row_per_tag,
    select,
)
from mlnotes.datasets.tables.delimited import read_delimited
from mlnotes.datasets.tables.doubts import copies_of_labels, doubt_of_labels
from mlnotes.datasets.tables.fasttext import looks_like_fasttext, read_fasttext
from mlnotes.datasets.tables.grid import Grid, NoTable
from mlnotes.datasets.tables.json_lines import read_records
from mlnotes.datasets.tables.label_columns import find_labels
from mlnotes.datasets.tables.label_matrix import (
    read_flags,
    read_tags,
    refuse_tags_as_header,
)
from mlnotes.datasets.tables.layout import Table, find_table
from mlnotes.datasets.tables.styles.learning import find_style
from mlnotes.datasets.tables.styles.style import TagStyle
from mlnotes.datasets.tables.workbook import read_workbook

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


@dataclass(frozen=True, kw_only=True)
class TableOptions:
    """How to read a table: see ``docs/tables.md``. None is a guess."""

    labels: Columns = None
    tags: Columns = None
    id_column: Columns = None
    text: Columns = None
    categorical: Columns = None
    ignore: Columns = None
    delimiter: str | None = None
    tag_separator: str | None = None
    decimal: str | None = None
    header_row: int | None = None
    sheet: str | int | None = None
    drop_marks: str = ""
    minus_one: str | None = None
    quoting: str | None = None


def read_table(source: InputFile, options: TableOptions) -> Reading:
    """Read a table, with sparse labels, and keep its cells as written."""
    grids = read_grids(source, options)
    grids = [grid for grid in grids if grid.rows] or grids[:1]
    if len(grids) > 1:
        grids = [_choose_sheet(grids, options)]
    return _interpret(grids[0], options)


def read_grids(
    source: InputFile, options: TableOptions = TableOptions()
) -> list[Grid]:
    """Return the cells of a text file, or of each sheet of a workbook."""
    suffix = inner_suffix(source.path)
    start = source.raw[:2000].removeprefix(b"\xef\xbb\xbf")
    found = [n for p, n in _FOREIGN.items() if re.match(p, start, re.DOTALL)]
    for name in ["YAML"] if suffix in (".yaml", ".yml") else found:
        raise source.error(
            f"this is {name}, which is not read; save the table as CSV, xlsx "
            "or JSON Lines."
        )
    if start.startswith(b"PK\x03\x04"):
        return read_workbook(source, options.sheet)
    if options.sheet is not None:
        raise source.error("sheet= is for xlsx workbooks, and this is text.")
    text = source.text
    opening = r'\s*\{\s*"' if suffix else r'\s*(\[\s*)?\{\s*"'
    if suffix in (".jsonl", ".ndjson", ".json") or re.match(
        opening, text[:1000]
    ):
        return [read_records(source)]
    is_named = options.delimiter or suffix in (".csv", ".tsv", ".tab")
    if not is_named and looks_like_fasttext(text):
        return [read_fasttext(source)]
    return [read_delimited(source, options.delimiter, options.quoting)]


def _choose_sheet(grids: list[Grid], options: TableOptions) -> Grid:
    """Return the only sheet that holds a labelled table, sound or not."""
    tables = []
    for grid in grids:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                _interpret(grid, options)
        except NoTable:
            continue
        except ValueError:
            pass  # a table with an error, reported if this sheet is the one
        tables.append(grid)
    if len(tables) > 1:
        raise file_error(
            grids[0].path,
            f"the sheets {quoted([grid.sheet for grid in tables])} could each "
            "be the table; choose one with sheet=.",
        )
    return tables[0] if tables else max(grids, key=lambda grid: grid.n_cells)


def _interpret(grid: Grid, options: TableOptions) -> Reading:
    table = find_table(grid, options.header_row)
    if grid.sheet:
        table.notes.insert(0, f"The table is on sheet {grid.sheet!r}.")
    if grid.source.note:
        table.notes.insert(0, grid.source.note)
    roles = _named_roles(table, options)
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
            table, label_columns, options.tag_separator, options.drop_marks
        )
        table.notes.append(f"Tags are {style}.")
        Y, label_names = read_tags(table, label_columns, style)
        if options.header_row is None and not options.tags:
            refuse_tags_as_header(table, label_columns[0], style, label_names)
    else:
        Y = read_flags(table, label_columns, options.minus_one)
        label_names = [table.names[j] for j in label_columns]
        doubt = doubt_of_labels(table, label_columns, Y) if is_guess else ""
        table.notes += [doubt] * bool(doubt)
    copies = copies_of_labels(table, having(None), Y, label_names)
    roles |= dict.fromkeys(copies, "ignored (copy of the tags)")

    given = having("id", "id and text")
    j = given[0] if given else find_id(table, having(None))
    if j is not None and roles.get(j) != "id and text":
        roles[j] = "id and text" if is_wordy(table.columns[j]) else "id"
    ids = None if j is None else read_ids(table, j)
    if style and ids is None and Y.sum(axis=1).max() == 1:
        refuse_row_per_tag(table, having(None), label_columns[0])
    features = read_features(table, having(None), roles, options.decimal)
    data = Dataset(
        X=as_matrix(features, len(table.items)),
        Y=Y,
        label_names=label_names,
        feature_names=list(features),
        ids=ids,
        name=unpacked_name(grid.path).stem,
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
            raise table.error(
                f"{quoted([cells[items[0]]])} is a formula with no saved "
                "value; open and save the file in a spreadsheet.",
                items[0],
            )
        if 2 * len(items) > len(cells):
            roles[j] = "ignored (formulas with no saved value)"
    return roles


def _named_roles(table: Table, options: TableOptions) -> dict[int, str]:
    """Return the roles that the caller gave, refusing contradictions."""
    role_of = {
        "labels": "label",
        "tags": "tags",
        "id_column": "id",
        "text": "text",
        "categorical": "categorical",
        "ignore": "ignored",
    }
    roles: dict[int, str] = {}
    for keyword, role in role_of.items():
        option = f"{keyword}="
        found = select(table, getattr(options, keyword), option)
        if role == "id" and len(found) > 1:
            raise table.error(f"{option} takes one column, not {len(found)}.")
        for j in found:
            both = (roles.get(j), role) == ("id", "text")
            if j in roles and not both:
                raise table.error(
                    f"{option}: column {table.names[j]!r} is already given "
                    f"as {roles[j]}."
                )
            roles[j] = "id and text" if both else role
    if {"label", "tags"} <= set(roles.values()):
        raise table.error("give labels= or tags=, not both.")
    return roles
