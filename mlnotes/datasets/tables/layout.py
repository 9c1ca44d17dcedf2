"""Find the table in a grid: its header, and which rows are items."""

import re
import warnings
from collections import Counter
from dataclasses import dataclass, field
from itertools import zip_longest

from mlnotes.datasets.limits import file_error
from mlnotes.datasets.tables import column_names
from mlnotes.datasets.tables.cells import clean, flag, fold, is_date, quoted
from mlnotes.datasets.tables.grid import Grid

_SEARCHED = 40  # rows among which the header is looked for
_NUMBER = re.compile(r"[-+]?[\d.,]*\d([eE][-+]?\d+)?")
_UNIT = re.compile(r"[(\[]\D{1,12}[)\]]|\D{1,5}")
_TOTAL = re.compile(
    r"((grand )?totals?|sum|summe|gesamt|totale?|totaal|итого|合计|合計):?"
)


@dataclass
class Table:
    """Named columns of cleaned cells.

    ``header`` (-1 if there is none) and ``items`` index the rows of the
    grid. ``notes`` say what was decided on the way. ``added`` are columns
    that the file does not have yet.
    """

    grid: Grid
    header: int
    items: list[int]
    names: list[str] = field(default_factory=list)
    columns: list[list[str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    added: list[int] = field(default_factory=list)

    def line(self, item: int) -> int:
        """Return the line of the file where an item starts."""
        return self.grid.lines[self.items[item]]

    def error(self, cause: str, item: int | None = None) -> ValueError:
        """Return the error that names the file, an item's line and a cause."""
        line = None if item is None else self.line(item)
        return file_error(self.grid.place, cause, line)

    def warn(self, cause: str, item: int | None) -> None:
        """Warn of something that may be a misreading."""
        warnings.warn(str(self.error(cause, item)), stacklevel=2)

    def written(self, j: int) -> list[str]:
        """Return the items' cells of a column, before they were cleaned."""
        rows = (self.grid.rows[i] for i in self.items)
        return [row[j] if j < len(row) else "" for row in rows]

    def header_rows(self) -> list[int]:
        """Return the header's row of the grid, and its repeats."""
        rows = range(len(self.grid.rows))
        return [i for i in rows if _repeats_header(self.grid, i, self.header)]

    def written_name(self, j: int) -> str:
        """Return the header's own cell for a column, which may be empty."""
        row = self.grid.rows[self.header] if self.header >= 0 else []
        return clean(row[j : j + 1] or [""])[0]


def find_table(grid: Grid, header_row: int | None) -> Table:
    """Set aside titles, repeated headers and footers, and name the columns."""
    if not any(grid.rows):
        raise grid.no_table("there are no rows.")
    header = _header(grid, header_row)
    head = clean(grid.rows[header]) if header >= 0 else []
    body = range(header + 1, len(grid.rows))
    items = [i for i in body if not _repeats_header(grid, i, header)]
    table = Table(grid, header, items)
    if not table.items:
        raise grid.no_table("there is a header but no rows below it.")
    if header > 0:
        table.notes.append(f"The header is on line {grid.lines[header]}.")
    if len(table.items) < len(body):
        table.notes.append("Repeats of the header were skipped.")
    _drop_units(table)
    _drop_footer(table, sum(map(bool, head)))
    if grid.delimiter:
        _check_lengths(table, head or grid.rows[0])
    rows = (grid.rows[i] for i in table.items)
    cells = zip_longest(head, *rows, fillvalue="")
    table.columns = [clean(column[1:]) for column in cells]
    table.names = _unique_names(head + [""] * (len(table.columns) - len(head)))
    return table


def _repeats_header(grid: Grid, i: int, header: int) -> bool:
    if header < 0 or grid.is_keyed:
        return False
    row, head = grid.rows[i], grid.rows[header]
    # Files joined end to end keep their byte-order marks.
    first = row[0].strip('\ufeff"') if row[0][:1] == "\ufeff" else row[0]
    return first == head[0] and row[1:] == head[1:]


def _header(grid: Grid, header_row: int | None) -> int:
    if grid.is_keyed:
        return 0
    if header_row is None:
        return _guess_header(grid)
    if header_row == 0:
        return -1
    if header_row not in grid.lines:
        raise grid.no_table(
            f"header_row={header_row}: no row starts on that line. Lines "
            "count from 1, and 0 means that there is no header."
        )
    return grid.lines.index(header_row)


def _guess_header(grid: Grid) -> int:
    """Return the first row that is wide enough and not part of a title."""
    rows = [clean(row) for row in grid.rows[: 2 * _SEARCHED]]
    filled = [sum(map(bool, row)) for row in rows]
    width = max(filled)
    wide = [
        i
        for i, row in enumerate(rows[:_SEARCHED])
        if 2 * filled[i] > width
        or (filled[i] > 1 and row[0] and row[-1].lower() in ("tags", "labels"))
    ]
    if not wide:
        raise grid.no_table("no header found; give its line by header_row=.")
    best = wide[0]
    for i in wide[1:10]:
        if _is_better_header(grid, rows, i, best):
            best = i
    if _is_data(rows[best], rows[best + 1 :]):
        raise grid.no_table(
            "this looks like data, not column names; give the header's line "
            "with header_row=, or header_row=0 if there is no header.",
            grid.lines[best],
        )
    return best


def _is_value(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell)) or is_date(cell)


def _is_better_header(
    grid: Grid, rows: list[list[str]], later: int, earlier: int
) -> bool:
    """Say whether the earlier row is a title or a row of group names."""
    old, new = rows[earlier], rows[later]
    old_names, new_names = (
        sum(map(column_names.is_familiar, r)) for r in (old, new)
    )
    if any(map(_is_value, new)) or old_names > 1:
        return False
    if new_names > 1 and not any(
        column_names.id_rank(cell) == 3 for cell in old
    ):
        return True
    fuller = sum(map(bool, new)) > sum(map(bool, old))
    apart = grid.lines[later] - grid.lines[later - 1] > 1
    if new_names > old_names and (fuller or apart):
        return True
    # Names over numbers, where the earlier row leaves columns unnamed.
    below = rows[later + 1 : later + 6]
    return (
        (fuller or apart or any(cell.endswith(":") for cell in old))
        and not old_names
        and any(
            flag(cell) is None and all(map(_is_value, cells))
            for cell, *cells in zip(new, *below, strict=False)
        )
        and not any(
            map(_is_value, rows[later - 1] if later > earlier + 1 else [])
        )
        and bool(below)
    )


def _is_data(row: list[str], below: list[list[str]]) -> bool:
    """Say whether a row has numbers wherever the rows below have them."""
    if any(map(column_names.is_familiar, row)):
        return False
    over_numbers = [
        name
        for name, *cells in zip_longest(row, *below[:10], fillvalue="")
        if any(cells) and all(_is_value(cell) for cell in cells if cell)
    ]
    values = [name for name in over_numbers if name]
    if not values or not all(map(_is_value, values)):
        return False
    # Numbered columns and years are names.
    numbers = [int(name) for name in values if name.isdecimal()]
    counting = len(numbers) == len(values) > 2 and numbers == list(
        range(numbers[0], numbers[0] + len(numbers))
    )
    return not counting


def _drop_units(table: Table) -> None:
    """Leave out a row like "[kg], [-]" between the header and the numbers."""
    if len(table.items) < 3 or table.grid.is_keyed:
        return
    first, *below = (clean(table.grid.rows[i]) for i in table.items[:6])
    filled = [
        (cell, cells)
        for cell, *cells in zip_longest(first, *below, fillvalue="")
        if cell.strip("-")
    ]
    if all(
        _UNIT.fullmatch(cell)
        and flag(cell) is None
        and any(cells)
        and all(_is_value(c) for c in cells if c)
        for cell, cells in filled
    ):
        table.warn("this row is taken for units, not an item.", 0)
        del table.items[0]


def _drop_footer(table: Table, width: int) -> None:
    """Leave out a totals row, or a lone remark, below the items."""
    grid = table.grid
    above = (grid.rows[i] for i in table.items[:-3][:1000])
    lone_cells_are_items = any(sum(map(bool, row)) == 1 for row in above)
    while len(table.items) > 1 and not grid.is_keyed:
        i = table.items[-1]
        first, *rest = [cell for cell in clean(grid.rows[i]) if cell] or [""]
        is_total = _TOTAL.fullmatch(fold(first)) and all(
            _is_value(cell) or cell[0] == "=" for cell in rest
        )
        apart = grid.lines[i] - grid.lines[i - 1] > 1
        threshold = bool(grid.delimiter) and len(grid.rows[i]) == 1
        is_remark = width > 2 and (apart or threshold) and " " in first
        is_remark &= not lone_cells_are_items
        if not (is_total if rest else is_remark or first.startswith("```")):
            return
        table.warn(
            f"{quoted([first])} is taken for a footer, not an item.", -1
        )
        table.items.pop()


def _check_lengths(table: Table, head: list[str]) -> None:
    rows, width = table.grid.rows, len(head)
    named = max((j + 1 for j, name in enumerate(head) if name), default=0)
    short = []
    for item, i in enumerate(table.items):
        if len(rows[i]) > width and "".join(rows[i][width:]).strip():
            raise table.error(
                f"{len(rows[i])} cells, but the header has {width}. Put "
                f"quotes round a cell that holds {table.grid.delimiter!r}, "
                "or check delimiter= and header_row=.",
                item,
            )
        if len(rows[i]) < named:
            short.append(item)
    whole = [rows[i][0] for i in table.items if len(rows[i]) >= named]
    if short and whole and all(map(_is_value, whole)):
        for item in short:
            if not _is_value(rows[table.items[item]][0].strip() or "0"):
                raise table.error(
                    "this looks like the rest of the row above; put quotes "
                    "round a cell that holds a line break.",
                    item,
                )
    if short:
        table.warn(
            f"fewer cells than the header's {named} ({len(short):,} such "
            "rows in all); the last columns are taken to be empty.",
            short[0],
        )


def _unique_names(head: list[str]) -> list[str]:
    unique: dict[str, None] = {}
    seen: Counter[str] = Counter()
    for j, cell in enumerate(head, 1):
        name = base = " ".join(cell.split()) or f"column {j}"
        while name in unique:
            seen[base] += 1
            name = f"{base} ({seen[base] + 1})"
        unique[name] = None
    return list(unique)
