"""Run a submission's cells and then its tests, in a process of its own.

Usage: python -m assignments.tooling.worker JOB.json EVENTS.jsonl

Each step is announced before it starts. If one is killed, `grade` knows which,
and starts another worker that goes on without it.
"""

import inspect
import json
import os
import sys
import textwrap
import time
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import psutil

from assignments.tooling import notebook_code
from assignments.tooling.limits import adopt_orphans, cap_memory
from mlnotes._processes import kill

# The cap on allocations also counts what libraries reserve and never use.
RESERVED_MEGABYTES = 100


def read_tests(path: Path) -> list[SimpleNamespace]:
    """The tests of a question's file, which is in Otter's format."""
    found = []

    def test_case(points: float = 0, hidden: bool = False, **_: Any) -> Any:
        return lambda run: found.append(
            SimpleNamespace(run=run, points=points or 0, hidden=hidden)
        )

    sys.modules["otter.test_files"] = SimpleNamespace(test_case=test_case)
    source = path.read_text(encoding="utf-8")
    exec(compile(source, "<tests>", "exec"), {"__name__": "tests"})
    # The scored ones come first, in case one of the others never ends.
    return sorted(found, key=lambda test: not test.hidden)


def failure(test: SimpleNamespace, names: dict[str, Any]) -> str:
    """Why a test fails, with nothing of its source; empty if it passes."""
    wanted = inspect.signature(test.run).parameters
    try:
        test.run(*(names.get(name) for name in wanted))
    except AssertionError as error:
        reason = str(error)
    except BaseException as error:
        reason = f"Your result could not be checked ({type(error).__name__})."
    else:
        return ""
    return textwrap.shorten(reason, 300) or "The test failed."


def work(job: dict[str, Any], report: Callable[..., None]) -> None:
    """Load the notebook, and run the questions that are still to do."""
    archive = Path(job["archive"])
    solutions = json.loads((archive / "files" / "solutions.json").read_bytes())
    notebook_code.replace_notebook_modules()
    tests = {
        name: read_tests(archive / "tests" / f"{name}.py")
        for name in solutions["functions"]
    }
    # First, so that no cell of the student's is charged for the libraries.
    reference = notebook_code.new_namespace()
    for source in solutions["cells"]:
        notebook_code.run_cell(source, reference)
    report(points={q: sum(t.points for t in tests[q]) for q in tests})

    megabytes = job["megabytes"]
    cap_memory(megabytes + RESERVED_MEGABYTES)
    # Each question starts with at least half of the memory that is free now.
    most_kept = (_megabytes_in_use() + megabytes) / 2
    names, spent = notebook_code.new_namespace(), 0.0
    for number, source, killed in job["cells"]:
        if killed < 2:
            report(step=number)
            start, hurried = time.monotonic(), spent > job["cells_clock"]
            error = notebook_code.run_cell(
                source, names, only_definitions=killed > 0 or hurried
            )
            spent += (seconds := time.monotonic() - start)
            if error == "MemoryError":
                error += f" at the limit of {megabytes:g} MB"
            report(cell=number, error=error, seconds=seconds)
            if _megabytes_in_use() > most_kept:
                report(stopped=f"It kept most of the {megabytes:g} MB in use.")
                return

    for question, functions in solutions["functions"].items():
        if (right := job["done"].get(question)) is None:
            report(step=question)
            right = True
            for test in tests[question]:
                reason = failure(test, names)
                right &= not reason
                report(
                    question=question,
                    worth=test.points,
                    hidden=test.hidden,
                    reason=reason,
                )
            report(step=None, finished=question, right=right)
            if _megabytes_in_use() > most_kept:
                return  # a new worker takes the next question
        if not right:  # one slip must not cost the later questions too
            names.update({name: reference[name] for name in functions})


def _megabytes_in_use() -> float:
    return psutil.Process().memory_info().rss / 1e6


def main() -> None:
    """Write the events, and leave no process behind."""
    job, events = map(Path, sys.argv[1:])
    adopt_orphans()
    with events.open("w", encoding="utf-8") as file:

        def report(**event: Any) -> None:
            print(json.dumps(event), file=file, flush=True)

        try:
            work(json.loads(job.read_bytes()), report)
        finally:
            kill(psutil.Process().children())
    os._exit(0)  # without waiting for a thread that the notebook started


if __name__ == "__main__":
    main()
