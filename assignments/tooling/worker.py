"""Grade one submission, in a process of its own.

Usage: python -m assignments.tooling.worker SUBMISSION ARCHIVE OUTCOME.json
"""

import json
import sys
import textwrap
from dataclasses import asdict
from pathlib import Path
from typing import Any

import nbformat
import psutil

from assignments.tooling.limits import adopt_orphans, end
from assignments.tooling.outcome import Outcome
from assignments.tooling.submissions import Unreadable, read_submission


def run(entry: Path, archive: Path, scratch: Path) -> Outcome:
    """Run the archive on a submission, as Gradescope would."""
    copy = scratch / f"{archive.stem}.ipynb"
    try:
        nbformat.write(read_submission(entry, archive.stem), copy)
    except Unreadable as error:
        return Outcome("unreadable", str(error))

    from nbclient.exceptions import DeadKernelError
    from otter.run import main as otter_run  # slow to import

    try:
        results = otter_run(str(copy), autograder=str(archive), output_dir="")
    except DeadKernelError:
        return Outcome("crashed", "The notebook ended its Python process.")
    if results.has_catastrophic_failure():
        return Outcome("crashed", "The notebook kept the tests from running.")
    outcome = Outcome("graded", _cell_errors(results.notebook))
    for name, tests in results.results.items():
        outcome.points[name] = tests.score
        outcome.messages[name] = [
            _describe(case)
            for case in tests.test_case_results
            if not case.passed
        ]
    return outcome


def _describe(case: Any) -> str:
    """Keep the message, and drop the line of the test that Otter quotes."""
    message = case.message.split("\n", 3)[-1].removeprefix("AssertionError: ")
    test = case.test_case
    kind = f"Hidden test (-{test.points:g})" if test.hidden else "Public test"
    return f"{kind}: {textwrap.shorten(message, 300)}"


def _cell_errors(notebook: Any) -> str:
    errors = [
        f"Cell {cell.metadata.position} raised {output.ename[:40]}."
        for cell in notebook.cells
        for output in cell.get("outputs", [])
        if output.output_type == "error" and "position" in cell.metadata
    ]
    return " ".join(errors[:3])


def main() -> None:
    """Write the outcome, and leave no process behind."""
    entry, archive, target = map(Path, sys.argv[1:])
    adopt_orphans()
    try:
        outcome = run(entry, archive, target.parent)
    except Exception as error:
        reason = textwrap.shorten(f"{type(error).__name__}: {error}", 200)
        outcome = Outcome("crashed", f"Grading stopped with {reason}")
    finally:
        end(psutil.Process().children())
    target.write_text(json.dumps(asdict(outcome)))


if __name__ == "__main__":
    main()
