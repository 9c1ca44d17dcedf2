"""Write the class's CSV and each student's feedback."""

import csv
from itertools import count
from pathlib import Path

from assignments.tooling.masters import Question
from assignments.tooling.outcome import Outcome


def write_report(
    outcomes: dict[str, Outcome], questions: list[Question], folder: Path
) -> Path:
    """Write ``grades.csv`` and ``feedback/``; return the CSV's path."""
    (folder / "feedback").mkdir(parents=True, exist_ok=True)
    table = folder / "grades.csv"
    if table.exists():  # it may hold marks that were typed in
        spares = (folder / f"grades-earlier-{k}.csv" for k in count(1))
        table.rename(next(spare for spare in spares if not spare.exists()))
    # The signature tells Excel that names are in UTF-8.
    with table.open(
        "w", newline="", encoding="utf-8-sig", errors="backslashreplace"
    ) as file:
        writer = csv.writer(file)
        writer.writerow(_header(questions))
        for student, outcome in outcomes.items():
            writer.writerow(_row(student, outcome, questions))
    for student, outcome in outcomes.items():
        (folder / "feedback" / f"{student}.txt").write_text(
            feedback(student, outcome, questions),
            encoding="utf-8",
            errors="backslashreplace",
        )
    return table


def score(outcome: Outcome, questions: list[Question]) -> str:
    """Say how many of the automatic points were earned."""
    return f"{sum(outcome.points.values()):g} of {_possible(questions):g}"


def feedback(student: str, outcome: Outcome, questions: list[Question]) -> str:
    """Return the text that one student receives."""
    lines = [
        f"Feedback for {student}",
        f"Status: {outcome.status}. {outcome.note}".strip(),
        f"Points from the tests: {score(outcome, questions)}",
        "",
    ]
    for q in questions:
        if q.written:
            lines.append(f"{q.name}: marked separately, out of {q.points:g}")
            continue
        earned = outcome.points.get(q.name, 0)
        lines.append(f"{q.name}: {earned:g} of {q.points:g}")
        messages = dict.fromkeys(outcome.messages.get(q.name, []))
        lines += [f"    {message}" for message in messages]
    return "\n".join(lines) + "\n"


def _possible(questions: list[Question]) -> float:
    return sum(q.points for q in questions if not q.written)


def _header(questions: list[Question]) -> list[str]:
    marks = [
        f"{q.name} ({'written, ' * q.written}of {q.points:g})"
        for q in questions
    ]
    total = f"autograded (of {_possible(questions):g})"
    return ["student", "status", *marks, total, "note"]


def _row(
    student: str, outcome: Outcome, questions: list[Question]
) -> list[str]:
    marks = [
        "" if q.written else f"{outcome.points.get(q.name, 0):g}"
        for q in questions
    ]
    total = f"{sum(outcome.points.values()):g}"
    return [_text(student), outcome.status, *marks, total, _text(outcome.note)]


def _text(value: str) -> str:
    """Keep a spreadsheet from taking the value for a formula."""
    formula = value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if formula else value
