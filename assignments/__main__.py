"""Build, grade or mark the assignments, from the repository's root."""

import argparse
import os
import sys
import tempfile
import webbrowser
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path

from assignments.tooling import build, masters, report
from assignments.tooling.archive import write_archive
from assignments.tooling.exports import Submission, find_submissions
from assignments.tooling.grade import grade_code
from assignments.tooling.kit import KIT
from assignments.tooling.limits import Limits
from assignments.tooling.marking import MarkingServer
from assignments.tooling.moodle import apply_worksheet
from assignments.tooling.outcome import Outcome
from assignments.tooling.records import Gradebook, Record
from assignments.tooling.submissions import (
    Unreadable,
    choose_notebook,
    code_cells,
)
from assignments.tooling.versions import split
from assignments.tooling.written import find_answers, find_strays, read_written

WARNING = (
    "Grading runs the students' code with your rights. The limits stop "
    "accidents, not attacks: use an account with nothing to lose."
)


def positive(text: str) -> int:
    """Read a whole number above zero."""
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def moment(text: str) -> datetime:
    """Read a time. It is local unless it says otherwise, and a day ends."""
    whole_day = "T23:59:59" if len(text) == len("2027-01-31") else ""
    return datetime.fromisoformat(text + whole_day).astimezone()


def make_parser() -> argparse.ArgumentParser:
    """Describe the four commands."""
    parser = argparse.ArgumentParser(
        prog="python -m assignments", description=__doc__
    )
    add = parser.add_subparsers(required=True).add_parser
    students = add("students", help="write the student kit alone")
    students.set_defaults(run=lambda _: build.build_students())
    everything = add("build", help="also write solutions and autograders")
    everything.set_defaults(run=run_build)
    grade = add("grade", help="grade a class", description=WARNING)
    grade.set_defaults(run=run_grade)
    mark = add("mark", help="mark the written answers in a browser")
    mark.set_defaults(run=run_mark)
    for command in (grade, mark):
        command.add_argument("assignment", help="such as 04-smo, smo or 4")
        command.add_argument("--out", help="default: assignments/grades/NAME")
        command.add_argument(
            "--column", help="the assignment's title in Canvas"
        )
        text = "for Moodle: its grading worksheet, for moodle.csv and lateness"
        command.add_argument("--worksheet", type=Path, help=text)
    grade.add_argument("submissions", help="an export: a zip or a folder")
    text = "for Gradescope: the deadline, such as 2027-01-31T17:00"
    grade.add_argument("--due", type=moment, help=text)
    for name, default, meaning in (
        ("--seconds", Limits.seconds, "processor time for each question"),
        ("--megabytes", Limits.megabytes, "memory for each submission"),
        ("--jobs", 2, "submissions graded at once"),
    ):
        text = f"{meaning} (default: {default})"
        grade.add_argument(name, type=positive, default=default, help=text)
    for command in (everything, grade):
        text = "the course seed (default: that of the last build)"
        command.add_argument("--seed", default="", help=text)
    return parser


def run_build(args: argparse.Namespace) -> None:
    """Build, and say what may be handed out."""
    build.build(build.course_seed(args.seed))
    print(
        f"Wrote {os.path.relpath(build.DIST)}:\n"
        f"  {KIT}.zip  hand this out; student/ has its contents\n"
        "  autograder/              upload these to Gradescope\n"
        "  solutions/               model answers and rubrics, for markers\n"
        "  seed.txt                 the course seed; keep it private"
    )


def open_book(args: argparse.Namespace) -> Gradebook:
    """Read the assignment's folder of grades as it is now."""
    master = masters.find_master(args.assignment)
    folder = Path(args.out or masters.FOLDER / "grades" / master.stem)
    questions = masters.read_questions(master)
    book = Gradebook(folder.expanduser(), master.stem, questions)
    if args.column:
        book.settings["column"] = args.column
    return book


def grade_student(
    submission: Submission, master: Path, archive: Path, limits: Limits
) -> Record:
    """Test a student's notebook, and take out the written answers."""
    student, files = submission
    names = [file.path.name for file in files]
    try:
        notebook, note = choose_notebook(files, master.stem)
    except Unreadable as error:
        return Record(student, Outcome("unreadable", str(error)), {}, names)
    outcome = grade_code(code_cells(notebook), archive, limits)
    outcome.note = f"{note} {outcome.note}".strip()
    answers = find_answers(notebook, read_written(master))
    strays = find_strays(notebook, master, answers)
    return Record(student, outcome, answers, names, strays)


def run_grade(args: argparse.Namespace) -> None:
    """Grade by the master as it is now, and print a line per student."""
    if not (args.assignment and args.submissions):
        raise masters.UsageError(
            "Name an assignment and an export, as in: "
            "make grade ASSIGNMENT=smo SUBMISSIONS=submissions.zip"
        )
    master, book = masters.find_master(args.assignment), open_book(args)
    export = Path(args.submissions).expanduser()
    submissions = find_submissions(export, args.due, args.worksheet)
    book.folder.mkdir(parents=True, exist_ok=True)  # fail now, not later
    if not (args.seed or (build.DIST / "seed.txt").exists()):
        run_build(args)  # so that a second grading has the same seed
    print(WARNING, flush=True)
    records, pool = {}, ThreadPoolExecutor(args.jobs)
    with tempfile.TemporaryDirectory() as folder:
        archive = Path(folder, f"{master.stem}.zip")
        write_archive(split(master)[1], build.course_seed(args.seed), archive)
        with zipfile.ZipFile(archive) as files:
            files.extractall(folder)
        limits = Limits(args.seconds, args.megabytes)
        grade = partial(
            grade_student, master=master, archive=Path(folder), limits=limits
        )
        try:
            for record in pool.map(grade, submissions):
                records[record.student.key] = record
                score = report.score(book, record, written=False)
                name, status = record.student.name, record.outcome.status
                print(f"{name!r}: {status}, {score}", flush=True)
        finally:
            pool.shutdown(cancel_futures=True)
    book = open_book(args)  # with any marks that were given meanwhile
    for key in records.keys() & book.records.keys():
        new, old = records[key].student, book.records[key].student
        if not args.worksheet and new.name == old.name:
            new.members, new.unmatched = old.members, old.unmatched
    book.records |= records
    book.save_results()
    write_and_tell(book)


def write_and_tell(book: Gradebook) -> None:
    """Write the report, and list what still needs a person."""
    for line in report.write_report(book):
        print(line)
    records = book.in_order()
    for record in records:
        if record.outcome.status != "graded":
            print(
                f"Left blank: {record.student.name!r}. {record.outcome.note!r}"
            )
    done = sum(book.total(record) is not None for record in records)
    print(
        f"Wrote grades.csv and feedback/ in {book.folder}. canvas.csv and "
        f"moodle.csv hold the {done} of {len(records)} students who have a "
        "total; make mark gives the written answers their points."
    )
    if names := [r.student.name for r in records if r.student.unmatched]:
        print(
            f"Left out of moodle.csv: {', '.join(map(repr, names))}. Only "
            "Moodle's grading worksheet tells a student from a group. Give "
            'one that lists them, to grade or mark: OPTIONS="--worksheet FILE"'
        )


def run_mark(args: argparse.Namespace) -> None:
    """Serve the marking page until it is interrupted."""
    book = open_book(args)
    if not book.records:
        raise masters.UsageError(
            f"Nothing has been graded in {book.folder}. Run make grade first."
        )
    if args.worksheet:
        apply_worksheet(args.worksheet, [r.student for r in book.in_order()])
        book.save_results()
    write_and_tell(book)
    written = read_written(masters.find_master(args.assignment))
    with MarkingServer(partial(open_book, args), written) as server:
        print(f"Mark at {server.address}\nCtrl-C stops.", flush=True)
        webbrowser.open(server.address)
        with suppress(KeyboardInterrupt):
            server.serve_forever()
    write_and_tell(open_book(args))


def main(argv: list[str] | None = None) -> None:
    """Run a command. A mistake in it ends with one line."""
    args = make_parser().parse_args(argv)
    try:
        args.run(args)
    except (masters.UsageError, OSError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
