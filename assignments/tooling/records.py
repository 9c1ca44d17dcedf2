"""What a folder of grades keeps: the tests' results, and a person's marks.

``results.json`` is rewritten by grading and ``marks.json`` by marking. All the
other files are written from these two.
"""

import hashlib
import json
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from assignments.tooling.masters import Question, UsageError
from assignments.tooling.outcome import Outcome
from assignments.tooling.student import Student
from assignments.tooling.written import Answer
from mlnotes._atomic import atomic

FORMAT = 2
# With a decimal point or comma, and perhaps a spreadsheet's exponent. The
# marking page checks by the same pattern.
POINTS = r"\s*(\d+[.,]?\d*|[.,]\d+)(E[+\-]\d+)?\s*"


def read_points(text: str) -> float | str:
    """The number that a person typed, or the text if it is none."""
    is_number = re.fullmatch(POINTS, text)
    return float(text.replace(",", ".")) if is_number else text


@dataclass
class Record:
    """A student, what the tests gave, and what is left for a person.

    ``elsewhere`` is what the student wrote under no question's heading.
    """

    student: Student
    outcome: Outcome
    answers: dict[str, Answer] = field(default_factory=dict)
    files: list[str] = field(default_factory=list)
    elsewhere: Answer = field(default_factory=Answer)

    def digest(self, question: str) -> str:
        """Tells whether an answer is still the one that was marked."""
        answer = self.answers.get(question, Answer())
        content = json.dumps(
            {"text": answer.text, "pictures": answer.pictures}
        )
        return hashlib.sha256(content.encode()).hexdigest()[:16]


@dataclass
class Mark:
    """Points and a comment, for the answer that has this digest.

    ``replaced`` lists the points that the marking page has since changed.
    """

    points: float | None = None
    comment: str = ""
    digest: str = ""
    replaced: list[float] = field(default_factory=list)


class Gradebook:
    """One assignment's folder. ``marks[student.key][question]`` is a `Mark`.

    ``settings`` has the Canvas column's title, and the text of the last
    ``grades.csv``, by which a change to that file is noticed.
    """

    def __init__(
        self, folder: Path, assignment: str, questions: list[Question]
    ) -> None:
        self.folder, self.assignment = folder, assignment
        self.questions = questions
        results, marks = self._read("results"), self._read("marks")
        self.records = {
            key: Record(
                Student(**each["student"]),
                Outcome(**each["outcome"]),
                {q: Answer(**a) for q, a in each["answers"].items()},
                each["files"],
                Answer(**each.get("elsewhere", {})),
            )
            for key, each in results.get("records", {}).items()
        }
        self.settings: dict[str, str] = marks.get("settings", {})
        self.marks = {
            key: {q: Mark(**mark) for q, mark in each.items()}
            for key, each in marks.get("marks", {}).items()
        }

    def in_order(self) -> list[Record]:
        """The records, by name."""
        return sorted(
            self.records.values(),
            key=lambda r: (r.student.name.casefold(), r.student.key),
        )

    def mark(self, record: Record, question: str) -> Mark:
        """The mark of an answer; an empty one if it has none yet."""
        return self.marks.get(record.student.key, {}).get(question, Mark())

    def is_stale(self, record: Record, question: str) -> bool:
        """Whether the answer has changed since it was given points."""
        mark = self.mark(record, question)
        return mark.points is not None and mark.digest != record.digest(
            question
        )

    def set_mark(
        self,
        record: Record,
        question: str,
        points: Any,
        comment: str | None = None,
    ) -> None:
        """Mark an answer as it is now. Points of None take a mark back."""
        most = {q.name: q.points for q in self.questions if q.written}[
            question
        ]
        is_number = type(points) in (int, float)
        if points is not None and not (is_number and 0 <= points <= most):
            raise ValueError(f"Give from 0 to {most:g} points.")
        mark = self._stored_mark(record, question)
        mark.points, mark.digest = points, record.digest(question)
        if comment is not None:
            mark.comment = comment

    def set_comment(self, record: Record, question: str, text: str) -> None:
        """Leave the points, and the answer that they were given for."""
        self._stored_mark(record, question).comment = text

    def points(self, record: Record, question: Question) -> float | None:
        """What a question earned; None while that is not known."""
        if question.written:
            return self.mark(record, question.name).points
        return record.outcome.points.get(question.name)

    def total(self, record: Record, *, written: bool = True) -> float | None:
        """The sum over all the questions, or the code's; None if one lacks."""
        asked = [q for q in self.questions if written or not q.written]
        points = [self.points(record, question) for question in asked]
        return None if None in points else round(sum(points), 6)

    def save_results(self) -> None:
        """Write ``results.json``, whole or not at all."""
        records = {key: asdict(each) for key, each in self.records.items()}
        self._write("results", records=records)

    def save_marks(self) -> None:
        """Write ``marks.json``, whole or not at all."""
        marks = {
            key: {q: asdict(mark) for q, mark in each.items()}
            for key, each in self.marks.items()
        }
        self._write("marks", marks=marks, settings=self.settings)

    def _stored_mark(self, record: Record, question: str) -> Mark:
        theirs = self.marks.setdefault(record.student.key, {})
        return theirs.setdefault(question, Mark())

    def _read(self, name: str) -> dict[str, Any]:
        path = self.folder / f"{name}.json"
        if not path.exists():
            return {}
        try:
            found = json.loads(path.read_bytes())
            about = found["format"], found["assignment"]
        except (ValueError, KeyError, TypeError):
            raise UsageError(
                f"{path} is damaged. Restore it, or grade into another folder."
            ) from None
        if about[0] not in range(1, FORMAT + 1) or about[1] != self.assignment:
            raise UsageError(
                f"{path} is for {about[1]}, in format {about[0]}; this is "
                f"{self.assignment}, in format {FORMAT}. Use another folder."
            )
        return found

    def _write(self, name: str, **content: Any) -> None:
        about = {"format": FORMAT, "assignment": self.assignment}
        with atomic(self.folder / f"{name}.json") as file:
            file.write(json.dumps(about | content, indent=1).encode())
