"""The files of a folder of grades, and what survives in it."""

import shutil
from functools import partial
from pathlib import Path

import pytest

from assignments.tooling.marking import MarkingServer
from assignments.tooling.masters import Question, UsageError
from assignments.tooling.outcome import Outcome
from assignments.tooling.records import Gradebook, Record
from assignments.tooling.report import write_report
from assignments.tooling.student import Student
from assignments.tooling.written import Answer
from tests.assignments.course import read_csv

QUESTIONS = [Question("q1", 20, True), Question("q2", 5, False)]
Q1 = "q1 (written, of 20)"
RELEASED = Path(__file__).with_name("grades-0.1.0")


def graded(folder, answer="Because.", name="=Zoë, <b>/1", system="canvas"):
    """Grade two students, and return the book and the first of them."""
    book = Gradebook(folder, "04-smo", QUESTIONS)
    first = Record(
        Student(name, system, "101", entries=["right_101_9001_04-smo"]),
        Outcome("graded", points={"q2": 3}, messages={"q2": ["Why."]}),
        {"q1": Answer(answer)},
    )
    second = Record(Student("b", late="yes"), Outcome("unreadable", "A PDF."))
    book.records |= {each.student.key: each for each in (first, second)}
    book.save_results()
    write_report(book)
    return book, first


def marked(folder, **options):
    book, first = graded(folder, **options)
    book.set_mark(first, "q1", 12.5, "See <i>(b)</i>.")
    write_report(book)


def test_what_is_not_known_is_blank_and_not_in_the_gradebook(tmp_path):
    graded(tmp_path)
    assert [
        list(row.values()) for row in read_csv(tmp_path / "grades.csv")
    ] == [
        ["'=Zoë, <b>/1", "101", "", "graded", "", "3", "3", "", ""],
        ["b", "", "yes", "unreadable", "", "", "", "", "A PDF."],
    ]
    assert len(read_csv(tmp_path / "canvas.csv")) == 1
    assert read_csv(tmp_path / "moodle.csv") == []


def test_a_mark_reaches_every_file_and_survives_regrading(tmp_path):
    marked(tmp_path)
    graded(tmp_path)
    assert read_csv(tmp_path / "grades.csv")[0]["total (of 25)"] == "15.5"
    letter = (tmp_path / "feedback" / "=Zoë, _b__1 101.txt").read_text("utf-8")
    assert (
        "q1: 12.5 of 20\n    See <i>(b)</i>.\nq2: 3 of 5\n    Why." in letter
    )
    assert (tmp_path / "canvas.csv").read_text("utf-8").splitlines() == [
        "Student,ID,SIS User ID,SIS Login ID,Section,04-smo",
        "Points Possible,,,,,25",
        '"\'=Zoë, <b>/1",101,,,,15.5',
    ]
    assert not list(tmp_path.glob("*earlier*"))


def test_moodle_gets_a_worksheet_in_which_text_stays_text(tmp_path):
    marked(tmp_path, system="moodle")
    (row,) = read_csv(tmp_path / "moodle.csv")
    assert (row["Identifier"], row["Grade"]) == ("Participant 101", "15.5")
    assert row["Last modified (grade)"] == "-"
    assert "<" not in row["Feedback comments"].replace("<br>", "")


def test_a_changed_answer_keeps_its_mark_and_is_pointed_out(tmp_path):
    marked(tmp_path)
    graded(tmp_path, answer="On second thoughts.")
    row = read_csv(tmp_path / "grades.csv")[0]
    assert row[Q1] == "12.5" and "q1 has changed" in row["note"]


@pytest.mark.parametrize("points", [-1, 21, "5", True, float("nan")])
def test_a_mark_out_of_range_is_refused(tmp_path, points):
    book, first = graded(tmp_path)
    with pytest.raises(ValueError, match="from 0 to 20"):
        book.set_mark(first, "q1", points, "")


@pytest.mark.parametrize("comma", ",;")
def test_marks_typed_into_the_table_are_adopted_and_kept(tmp_path, comma):
    graded(tmp_path, name="a")
    table = tmp_path / "grades.csv"
    typed = table.read_bytes().replace(b"graded,,", b"graded,7.5,")
    if comma == ";":
        typed = typed.replace(b"written, ", b"written~").replace(b",", b";")
        typed = typed.replace(b"~", b", ").replace(b"7.5", b"7,5")
    table.write_bytes(typed)
    graded(tmp_path, name="a")
    assert read_csv(table)[0][Q1] == "7.5"
    assert (tmp_path / "grades-earlier-1.csv").read_bytes() == typed


def test_a_student_is_found_after_excel_has_saved_the_table(tmp_path):
    book, first = graded(tmp_path, name="Zoë 李")
    first.student.id = "00101"
    write_report(book)
    table = tmp_path / "grades.csv"
    typed = table.read_text("utf-8-sig").replace("00101,,graded,", "101,,x,9")
    table.write_text(f"Marks\n\n{typed}", "cp1252", errors="replace")
    write_report(book)
    assert book.mark(first, "q1").points == 9


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        (b"101,,graded,21,3", "'21' for q1 of 'a'. Give from 0 to 20"),
        (b"101,,graded,good,3", "'good' for q1 of 'a'. Give from 0 to 20"),
        (b"102,,graded,7,3", "'7' for q1 of 'a'. No single student"),
        (b"101,,,7,3\na,101,,,9,3", "'7' and '9' for q1 of 'a'. The student"),
        (b"101,,graded,,5", "'5' for q2 of 'a'. The points for code"),
    ],
)
def test_a_typed_mark_that_is_not_taken_is_named(tmp_path, typed, cause):
    book, first = graded(tmp_path, name="a")
    table = tmp_path / "grades.csv"
    table.write_bytes(table.read_bytes().replace(b"101,,graded,,3", typed))
    _, taken, refusal = write_report(book)
    assert taken.startswith("Took 0") and cause in refusal
    assert book.mark(first, "q1").points is None


def test_the_files_of_release_0_1_0_are_kept_and_their_marks_adopted(tmp_path):
    shutil.copytree(RELEASED, tmp_path, dirs_exist_ok=True)
    table = tmp_path / "grades.csv"
    table.write_bytes(
        typed := table.read_bytes().replace(b"graded,,", b"graded,17,")
    )
    (tmp_path / "grades-earlier-1.csv").write_text("older still")
    for _ in range(2):
        graded(tmp_path)
    assert read_csv(table)[0][Q1] == "17"
    earlier = sorted(tmp_path.glob("grades-earlier-*"))
    assert [p.read_bytes() for p in earlier] == [b"older still", typed]
    for letter in (RELEASED / "feedback").iterdir():
        kept = tmp_path / "feedback-earlier-1" / letter.name
        assert kept.read_bytes() == letter.read_bytes()


def test_another_assignments_or_a_damaged_folder_is_left_alone(tmp_path):
    graded(tmp_path)
    with pytest.raises(UsageError, match="is for 04-smo"):
        Gradebook(tmp_path, "05-well", QUESTIONS)
    (tmp_path / "marks.json").write_text("{")
    with pytest.raises(UsageError, match="damaged"):
        graded(tmp_path)
    assert (tmp_path / "marks.json").read_text() == "{"


@pytest.mark.parametrize(
    ("cell", "points"),
    [
        ('"7,5"', 7.5),
        (" .5 ", 0.5),
        ("1.75E+01", 17.5),
        ("7,5", None),
        ("1_0", None),
        ("nan", None),
        ("1 5", None),
    ],
)
def test_a_typed_mark_is_read_as_on_the_page(tmp_path, cell, points):
    book, first = graded(tmp_path, name="a")
    type_into_table(tmp_path, cell)
    told = write_report(book)
    assert book.mark(first, "q1").points == points
    assert ("Not taken" in told[-1]) == (points is None)


def test_a_column_of_marks_that_was_renamed_is_missed_aloud(tmp_path):
    book, _ = graded(tmp_path)
    table = tmp_path / "grades.csv"
    table.write_bytes(table.read_bytes().replace(Q1.encode(), b"first"))
    assert write_report(book)[-1] == f"It has no column {Q1!r}."


def type_into_table(folder, cell):
    table = folder / "grades.csv"
    typed = f"graded,{cell},".encode()
    table.write_bytes(table.read_bytes().replace(b"graded,,", typed))


def enter(folder, before, value):
    """Send points as the marking page does."""
    open_book = partial(Gradebook, folder, "04-smo", QUESTIONS)
    with MarkingServer(open_book, {}) as server:
        return server.save(
            student="canvas:101",
            question="q1",
            digest=open_book().records["canvas:101"].digest("q1"),
            field="points",
            before=before,
            value=value,
        )


def test_an_older_copy_of_the_table_does_not_undo_a_newer_mark(tmp_path):
    marked(tmp_path)
    older = (tmp_path / "grades.csv").read_bytes()
    enter(tmp_path, "12.5", "15")
    (tmp_path / "grades.csv").write_bytes(older)
    told = write_report(Gradebook(tmp_path, "04-smo", QUESTIONS))
    assert "'12.5' for q1" in told[-1] and "older copy" in told[-1]
    assert read_csv(tmp_path / "grades.csv")[0][Q1] == "15"


def test_the_page_sees_a_typed_mark_and_may_then_replace_it(tmp_path):
    graded(tmp_path)
    type_into_table(tmp_path, "7")
    assert enter(tmp_path, "", "9")["theirs"] == "7"
    assert enter(tmp_path, "7", "9")["points"] == "9"
    assert read_csv(tmp_path / "grades.csv")[0][Q1] == "9"


def test_a_mark_is_saved_though_a_table_cannot_be_written(tmp_path):
    graded(tmp_path)
    (tmp_path / "canvas.csv").unlink()
    (tmp_path / "canvas.csv").mkdir()
    assert "out of date" in enter(tmp_path, "", "9")["status"]
    book = Gradebook(tmp_path, "04-smo", QUESTIONS)
    assert book.marks["canvas:101"]["q1"].points == 9
