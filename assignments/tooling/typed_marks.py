"""Take over the marks that a person typed into ``grades.csv``."""

import csv
import io
from collections import defaultdict

from assignments.tooling.masters import Question
from assignments.tooling.records import Gradebook, Record, read_points
from assignments.tooling.sheets import SURPLUS, Row, read_rows
from mlnotes.datasets.tables.cells import fold


def column(q: Question) -> str:
    """The heading of a question's column."""
    return f"{q.name} ({'written, ' * q.written}of {q.points:g})"


def is_edited(book: Gradebook) -> bool:
    """Whether ``grades.csv`` differs from the table that we wrote last."""
    table, ours = book.folder / "grades.csv", book.settings.get("table")
    return table.exists() and table.read_bytes() != f"\ufeff{ours}".encode()


def adopt_marks(book: Gradebook) -> list[str]:
    """Set the marks that differ from our last table. Say what was done."""
    try:
        rows = read_rows(book.folder / "grades.csv", "student")
    except ValueError as error:
        return [f"Took no marks from it. {error}"]
    ours = csv.DictReader(io.StringIO(book.settings.get("table", ""), ""))
    before = {_owner(book, row): row for row in ours}
    refused = [
        f"It has no column {column(q)!r}."
        for q in book.questions
        if q.written and rows and column(q) not in rows[0]
    ]
    typed: dict[tuple[str, Question, str], list[str]] = defaultdict(list)
    for row in rows:
        key, who = _owner(book, row), row["student"]
        was = before.get(key, {}) if key else {}
        if _is_shifted(row, was):
            refused.append(
                f"Not taken: the row of {who!r}, which has too many cells. "
                'Put a decimal comma in quotes: "7,5".'
            )
            continue
        for q in book.questions:
            cell = row.get(column(q), "")
            # Points for code that we did not write are an earlier grading's.
            if cell and _differs(row, was, column(q)) and (q.written or was):
                name = book.records[key].student.name if key else who
                typed[key, q, name].append(cell)
    taken = 0
    for (key, q, who), cells in typed.items():
        try:
            _set_mark(book, key, q, cells)
            taken += 1
        except ValueError as error:
            shown = " and ".join(map(repr, cells))
            refused.append(
                f"Not taken: {shown} for {q.name} of {who!r}. {error}"
            )
    return [f"Took {taken} marks for written questions from it.", *refused]


def _differs(row: Row, was: Row, heading: str) -> bool:
    return read_points(row[heading]) != read_points(was.get(heading, ""))


def _is_shifted(row: Row, was: Row) -> bool:
    """Whether a comma in a mark has pushed the later cells to the right."""
    sums = [name for name in row if name.startswith(("autograded", "total"))]
    return SURPLUS in row and any(_differs(row, was, name) for name in sums)


def _set_mark(
    book: Gradebook, key: str, q: Question, cells: list[str]
) -> None:
    if not key:
        raise ValueError("No single student has that name and id.")
    if not q.written:
        raise ValueError("The points for code come from the tests.")
    if len(set(map(read_points, cells))) > 1:
        raise ValueError("The student has several rows.")
    record, points = book.records[key], read_points(cells[0])
    mark = book.mark(record, q.name)
    if points != mark.points and points in mark.replaced:
        raise ValueError(
            "That mark was changed on the marking page, so this table may be "
            "an older copy. To go back to it, enter it on the page."
        )
    book.set_mark(record, q.name, points)


def _owner(book: Gradebook, row: Row) -> str:
    """The key of the one student whom the row can mean, or nothing."""
    name, id = _loose(row.get("student", "")), _loose(row.get("id", ""))

    def fit(record: Record) -> tuple[bool, bool]:
        student = record.student
        # Release 0.1.0 named a row after the student's file.
        names = map(_loose, [student.name, *student.entries])
        return bool(id) and id == _loose(student.id), name in names

    fits = {key: fit(record) for key, record in book.records.items()}
    best = max(fits.values(), default=(False, False))
    keys = [key for key in fits if fits[key] == best]
    return keys[0] if len(keys) == 1 and best[0 if id else 1] else ""


def _loose(text: str) -> str:
    """Spreadsheets rewrite ids as numbers, and drop a leading apostrophe."""
    return fold(text).removesuffix(".0").lstrip("'0")
