"""From a Moodle export and its worksheet to the participants' grades."""

import pytest

from assignments.tooling.exports import find_submissions
from assignments.tooling.masters import Question, UsageError
from assignments.tooling.outcome import Outcome
from assignments.tooling.records import Gradebook, Record
from assignments.tooling.report import write_report
from tests.assignments.course import read_csv, zipped

GROUPS = """\
\ufeffIdentifier,"Full name","Email address",Status,Group,Grade
"Participant 5",student-1,1@example.org,"Submitted - 2 hours late","Team A",
"Participant 6",student-2,2@example.org,"Submitted - 2 hours late","Team A",
"Participant 17",student-3,3@example.org,Submitted,"Q&A: low_rank",
"Participant 18",student-4,4@example.org,Submitted,"Default group",
"Participant 19",student-5,5@example.org,"No submission","Team AB",
"""
SINGLES = """\
Identifier,"Full name",Status
"Participant 17","Élève d'essai 1","Submitted for grading - 2 hours late"
"Participant 18","Student B","Submitted for grading"
"""


@pytest.fixture
def upload(tmp_path):
    """Give the first entry 1 point, the next 2, and read moodle.csv."""

    def run(entries, sheet=None, encoding="utf-8"):
        files = {f"{e}_assignsubmission_file/a.ipynb": b"" for e in entries}
        (tmp_path / "a.zip").write_bytes(zipped(files))
        path = tmp_path / "sheet.csv"
        path.write_text(sheet or "", encoding, errors="replace")
        book = Gradebook(tmp_path, "04-smo", [Question("q0", 9, False)])
        found = find_submissions(tmp_path / "a.zip", worksheet=sheet and path)
        for student, _ in found:
            entry = student.entries[0].removesuffix("_assignsubmission_file")
            outcome = Outcome(
                "graded", points={"q0": entries.index(entry) + 1}
            )
            book.records[student.key] = Record(student, outcome)
        write_report(book)
        rows = read_csv(tmp_path / "moodle.csv")
        return {int(r["Identifier"].split()[1]): int(r["Grade"]) for r in rows}

    return run


def test_a_groups_grade_reaches_its_members_and_no_one_else(upload, tmp_path):
    entries = ["Team A_17", "Qamp;A low rank_5", "Default group", "Gone_19"]
    assert upload(entries, GROUPS) == {5: 1, 6: 1, 17: 2, 18: 3}
    row = read_csv(tmp_path / "grades.csv")[-1]
    assert (row["student"], row["late"]) == ("Team A", "yes")
    assert row["note"] == "Members: student-1, student-2."


def test_an_older_moodle_exports_a_copy_for_each_member(upload):
    entries = ["Team A-student-1_5", "Team A-student-2_6"]
    assert upload(entries, GROUPS) == {5: 1, 6: 2}


def test_without_a_worksheet_no_number_is_taken_for_a_participants(upload):
    assert upload(["Team A_17", "Low Rank_18"]) == {}


def test_groups_that_the_export_cannot_tell_apart_are_refused(upload):
    with pytest.raises(UsageError, match="two groups are called 'Team A'"):
        upload(["Team A_17", "Team A_18"], GROUPS)
    with pytest.raises(UsageError, match="two groups are called 'Team A'"):
        upload(["Team A_17"], GROUPS.replace("Team AB", "Team: A"))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_the_worksheet_says_who_was_late(upload, tmp_path, encoding):
    sheet = SINGLES.replace(",", ";")
    entries = ["1 Élève dessai_17", "Participant_18"]
    assert upload(entries, sheet, encoding) == {17: 1, 18: 2}
    rows = read_csv(tmp_path / "grades.csv")
    assert [row["late"] for row in rows] == ["yes", "no"]


@pytest.mark.parametrize(
    ("sheet", "cause"),
    [(SINGLES, "no student of the export"), ("name,mark\n", "no header has")],
    ids=["of another assignment", "no worksheet"],
)
def test_the_wrong_worksheet_is_refused(upload, sheet, cause):
    with pytest.raises(UsageError, match=cause):
        upload(["Team B_18"], sheet)
