import csv

from assignments.tooling.masters import Question
from assignments.tooling.outcome import Outcome
from assignments.tooling.report import write_report

QUESTIONS = [Question("q1", 10, True), Question("q2", 5, False)]
OUTCOMES = {
    "=Zoë, 1": Outcome("graded", points={"q2": 3}, messages={"q2": ["Why."]}),
    "b": Outcome("time limit", "Too slow."),
}


def test_one_safe_row_and_one_letter_for_each_student(tmp_path):
    table = write_report(OUTCOMES, QUESTIONS, tmp_path)
    header, *rows = csv.reader(table.read_text("utf-8-sig").splitlines())
    assert header[2:4] == ["q1 (written, of 10)", "q2 (of 5)"]
    assert rows == [
        ["'=Zoë, 1", "graded", "", "3", "3", ""],
        ["b", "time limit", "", "0", "0", "Too slow."],
    ]
    letter = (tmp_path / "feedback" / "=Zoë, 1.txt").read_text("utf-8")
    assert "q2: 3 of 5\n    Why." in letter


def test_grading_again_keeps_marks_that_were_typed_in(tmp_path):
    for marks in ("first", "second"):
        write_report(OUTCOMES, QUESTIONS, tmp_path).write_text(marks)
    write_report(OUTCOMES, QUESTIONS, tmp_path)
    earlier = sorted(tmp_path.glob("grades-earlier-*.csv"))
    assert [file.read_text() for file in earlier] == ["first", "second"]
