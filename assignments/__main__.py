"""Build or grade the assignments. Run this from the repository's root."""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from assignments.tooling import build, masters, report
from assignments.tooling.archive import write_archive
from assignments.tooling.grade import grade_class
from assignments.tooling.limits import Limits
from assignments.tooling.submissions import find_submissions
from assignments.tooling.versions import split

WARNING = (
    "Grading runs the students' code with your rights. The limits stop "
    "accidents, not attacks: use an account with nothing to lose."
)


def positive(text: str) -> int:
    """Read a whole number above zero."""
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def make_parser() -> argparse.ArgumentParser:
    """Describe the three commands."""
    parser = argparse.ArgumentParser(
        prog="python -m assignments", description=__doc__
    )
    add = parser.add_subparsers(required=True).add_parser
    students = add("students", help="write the student versions alone")
    students.set_defaults(run=lambda _: build.build_students())
    everything = add("build", help="also write solutions and autograders")
    everything.set_defaults(run=run_build)
    grade = add("grade", help="grade a class", description=WARNING)
    grade.set_defaults(run=run_grade)
    grade.add_argument("assignment", help="such as 04-smo, smo or 4")
    grade.add_argument("submissions", help="a notebook or folder per student")
    grade.add_argument("--out", help="default: assignments/grades/NAME")
    for name, default, meaning in (
        ("--seconds", Limits.seconds, "processor time for each submission"),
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
        "  student/     hand these out\n"
        "  autograder/  upload these to Gradescope\n"
        "  solutions/   model answers and rubrics, for markers\n"
        "  seed.txt     the course seed; keep it private"
    )


def run_grade(args: argparse.Namespace) -> None:
    """Grade by the master as it is now, and print a line per student."""
    if not (args.assignment and args.submissions):
        raise masters.UsageError(
            "Name an assignment and a folder, as in: "
            "make grade ASSIGNMENT=smo SUBMISSIONS=folder"
        )
    master = masters.find_master(args.assignment)
    entries = find_submissions(Path(args.submissions).expanduser())
    default = masters.FOLDER / "grades" / master.stem
    out = Path(args.out or default).expanduser()
    out.mkdir(parents=True, exist_ok=True)  # fail now, not after grading
    if not (args.seed or (build.DIST / "seed.txt").exists()):
        run_build(args)  # so that a second grading has the same seed
    questions = masters.read_questions(master)
    limits = Limits(args.seconds, args.megabytes)
    print(WARNING, flush=True)
    outcomes = {}
    with tempfile.TemporaryDirectory() as folder:
        archive = Path(folder, f"{master.stem}.zip")
        write_archive(split(master)[1], build.course_seed(args.seed), archive)
        for name, outcome in grade_class(entries, archive, limits, args.jobs):
            outcomes[name] = outcome
            score = report.score(outcome, questions)
            print(f"{name!r}: {outcome.status}, {score}", flush=True)
    table = report.write_report(outcomes, questions, out)
    print(f"Wrote {table}, and feedback beside it.")


def main(argv: list[str] | None = None) -> None:
    """Run a command. A mistake in it ends with one line."""
    args = make_parser().parse_args(argv)
    try:
        args.run(args)
    except (masters.UsageError, OSError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
