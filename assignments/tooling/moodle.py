"""Match a Moodle export with the assignment's grading worksheet.

The export names a student's files ``NAME_PARTICIPANT_assignsubmission_...``,
and a group's ``NAME_GROUP_assignsubmission_...``. The two kinds of number
overlap, and only the worksheet of a group assignment has a column "Group".
"""

import re
from pathlib import Path

from assignments.tooling.masters import UsageError
from assignments.tooling.sheets import Row, read_rows
from assignments.tooling.student import Student
from mlnotes.datasets.tables.cells import fold

_ADVICE = "Give this assignment's grading worksheet, in English."


def apply_worksheet(path: Path, students: list[Student]) -> None:
    """Set who was late, and which participants get each submission's grade."""
    try:
        rows = read_rows(path, "identifier", "status")
    except ValueError as error:
        raise UsageError(f"{error} {_ADVICE}") from None
    rows = [row for row in rows if _participant(row)]
    students = [s for s in students if s.system == "moodle"]
    owners: dict[str, Student] = {}
    for student in students:
        members = [row for row in rows if _is_member(row, student)]
        theirs = members or [row for row in rows if _is_own(row, student)]
        student.unmatched = not theirs
        if not theirs:
            continue
        spellings = {fold(row["group"]) for row in members}
        others = [owners.setdefault(_participant(r), student) for r in theirs]
        if len(spellings) > 1 or any(s is not student for s in others):
            raise UsageError(
                f"{path}: two groups are called {student.name!r} in the "
                "export. Rename one in Moodle, and download both files again."
            )
        student.members = {
            _participant(row): row.get("full name", "") for row in members
        }
        is_late = any(re.search(r"(?i)\blate\b", r["status"]) for r in theirs)
        student.late = "yes" if is_late else "no"
        student.email = "" if members else theirs[0].get("email address", "")
    if not owners:
        raise UsageError(
            f"{path}: no student of the export is in it. {_ADVICE}"
        )


def _participant(row: Row) -> str:
    found = re.fullmatch(r"\D*(\d+)", row["identifier"])
    return found[1] if found else ""


def _is_member(row: Row, student: Student) -> bool:
    group = _as_file_name(row.get("group", ""))
    return bool(group) and group == _as_file_name(student.name)


def _is_own(row: Row, student: Student) -> bool:
    if _participant(row) != student.id:
        return False
    name = _as_file_name(student.name)
    if group := _as_file_name(row.get("group", "")):
        return name.startswith(f"{group}-")  # each member's copy, until 4.0
    # The order of the names may differ, and a spreadsheet may lose accents.
    here, there = (
        set(re.findall(r"[a-z0-9]+", text))
        for text in (name, _as_file_name(row.get("full name", "")))
    )
    return name == "participant" or here <= there or there <= here


def _as_file_name(name: str) -> str:
    """Drop what Moodle drops, after it has written & as an entity."""
    return fold(re.sub(r"""amp;|[&<>"`|':/\\]""", "", name).replace("_", " "))
