"""Write the class's table, each student's feedback and the gradebook files."""

import html
import re
from collections import Counter
from collections.abc import Iterable
from itertools import count
from pathlib import Path

from assignments.tooling.records import Gradebook, Record
from assignments.tooling.sheets import as_csv
from assignments.tooling.typed_marks import adopt_marks, column, is_edited
from mlnotes._atomic import atomic


def write_report(book: Gradebook) -> list[str]:
    """Write every file, and save the marks. Return what there is to tell."""
    folder, records = book.folder, book.in_order()
    told = _keep_earlier_files(book)
    table = as_csv([_header(book), *(_row(book, r) for r in records)])
    # The signature tells Excel that names are in UTF-8.
    _write(folder / "grades.csv", f"\ufeff{table}")
    book.settings["table"] = table
    book.save_marks()
    (folder / "feedback").mkdir(exist_ok=True)
    for record, name in zip(records, _file_names(records), strict=True):
        _write(folder / "feedback" / f"{name}.txt", feedback(book, record))
    # A blank grade would erase one that is in the gradebook already.
    done = [record for record in records if book.total(record) is not None]
    _write(folder / "canvas.csv", as_csv(_for_canvas(book, done)))
    _write(folder / "moodle.csv", as_csv(_for_moodle(book, done)))
    return told


def score(book: Gradebook, record: Record, *, written: bool = True) -> str:
    """Say how many points were earned, in all or by the code."""
    total = book.total(record, written=written)
    most = sum(q.points for q in book.questions if written or not q.written)
    return "not known yet" if total is None else f"{total:g} of {most:g}"


def feedback(book: Gradebook, record: Record) -> str:
    """Return the text that one student receives."""
    outcome = record.outcome
    lines = [
        f"Feedback for {record.student.name}",
        f"Status: {outcome.status}. {outcome.note}".strip(),
        f"Points from the tests: {score(book, record, written=False)}",
        f"Total: {score(book, record)}",
        "",
    ]
    for q in book.questions:
        points = book.points(record, q)
        earned = "not marked yet, out" if points is None else f"{points:g}"
        lines.append(f"{q.name}: {earned} of {q.points:g}")
        if q.written:
            remarks = book.mark(record, q.name).comment.splitlines()
        else:
            remarks = outcome.messages.get(q.name, [])
        lines += [f"    {remark}" for remark in remarks]
    return "\n".join(lines) + "\n"


def _header(book: Gradebook) -> list[str]:
    code = sum(q.points for q in book.questions if not q.written)
    everything = sum(q.points for q in book.questions)
    return [
        *("student", "id", "late", "status"),
        *map(column, book.questions),
        *(f"autograded (of {code:g})", f"total (of {everything:g})", "note"),
    ]


def _row(book: Gradebook, record: Record) -> list[str]:
    student, outcome = record.student, record.outcome
    numbers = [book.points(record, q) for q in book.questions]
    numbers += [book.total(record, written=False), book.total(record)]
    members = ", ".join(name or n for n, name in student.members.items())
    notes = [f"Members: {members}."] * bool(members) + [outcome.note]
    notes += [
        f"{q.name} has changed since it was marked."
        for q in book.questions
        if q.written and book.is_stale(record, q.name)
    ]
    return [
        *(student.name, student.id, student.late, outcome.status),
        *("" if number is None else f"{number:g}" for number in numbers),
        " ".join(notes).strip(),
    ]


def _for_canvas(book: Gradebook, records: list[Record]) -> Iterable[list[str]]:
    """Canvas finds a student by its own id, the school's, or the name."""
    title = book.settings.get("column") or book.assignment
    yield ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", title]
    most = sum(q.points for q in book.questions)
    yield ["Points Possible", "", "", "", "", f"{most:g}"]
    for record in records:
        student = record.student
        own = student.id if student.system == "canvas" else ""
        schools = student.id if student.system == "gradescope" else ""
        total = f"{book.total(record):g}"
        yield [student.name, own, schools, student.email, "", total]


def _for_moodle(book: Gradebook, records: list[Record]) -> Iterable[list[str]]:
    """A grading worksheet, which the gradebook's own import can read too."""
    yield [
        *("Identifier", "Full name", "ID number", "Email address", "Grade"),
        *("Last modified (grade)", "Feedback comments"),
    ]
    for record in records:
        student = record.student
        if student.unmatched:
            continue
        schools = student.id if student.system == "gradescope" else ""
        # Moodle shows this column as HTML.
        text = html.escape(feedback(book, record)).replace("\n", "<br>")
        total = f"{book.total(record):g}"
        people = student.members or {student.id: student.name}
        for number, name in people.items():
            own = f"Participant {number}" if student.system == "moodle" else ""
            yield [own, name, schools, student.email, total, "-", text]


def _keep_earlier_files(book: Gradebook) -> list[str]:
    """Move aside what we did not write, and adopt marks that were typed in."""
    table, letters = book.folder / "grades.csv", book.folder / "feedback"
    ours, told = book.settings.get("table"), []
    if ours is None and letters.exists():
        told.append(f"Kept the earlier feedback as {_move_aside(letters)}.")
    if is_edited(book):
        adopted = adopt_marks(book)
        book.save_marks()
        told += [f"Kept the earlier table as {_move_aside(table)}.", *adopted]
    return told


def _move_aside(path: Path) -> str:
    spares = (path.with_stem(f"{path.stem}-earlier-{k}") for k in count(1))
    return path.rename(next(s for s in spares if not s.exists())).name


def _file_names(records: list[Record]) -> list[str]:
    """Names that any file system takes, and that differ in more than case."""
    names, seen = [], Counter[str]()
    for record in records:
        both = f"{record.student.name[:50]} {record.student.id[:20]}"
        name = re.sub(r"[^\w ,'=()-]", "_", both).strip()
        seen[name.casefold()] += 1
        names.append(
            f"{name} ({n})" if (n := seen[name.casefold()]) > 1 else name
        )
    return names


def _write(path: Path, text: str) -> None:
    content = text.encode(errors="backslashreplace")
    if not path.exists() or path.read_bytes() != content:
        with atomic(path) as file:
            file.write(content)
