"""Grade one submission on Gradescope, by the same rules as ``make grade``."""

import json
from pathlib import Path
from typing import Any

from assignments.tooling.grade import grade_code
from assignments.tooling.limits import Limits
from assignments.tooling.outcome import Outcome
from assignments.tooling.submissions import (
    Unreadable,
    choose_notebook,
    code_cells,
    files_in,
)

# By default Gradescope gives 768 MB, half a processor and 600 s, and a run
# that passes one of them scores 0. This process and its start need some too.
CONTAINER = Limits(seconds=30, megabytes=500, clock=540)


def results(outcome: Outcome) -> dict[str, Any]:
    """Public tests show at once, and hidden ones when grades are published."""
    tests = []
    for question, possible in outcome.possible.items():
        messages = outcome.messages[question]
        public = [m for m in messages if m.startswith("Public")]
        hidden = [m for m in messages if m not in public]
        stopped = [m for m in hidden if m.startswith("Hidden tests:")]
        # A question that was stopped did not get to all its public tests.
        if stopped or question not in outcome.points:
            public.append("They did not finish.")
        earned = outcome.points.get(question, 0)
        passed = (
            "All passed." if earned == possible else "They did not finish."
        )
        tests += [
            {
                "name": f"{question}: public tests",
                "status": "failed" if public else "passed",
                "output": "\n".join(public) or "All passed.",
                "visibility": "visible",
            },
            {
                "name": f"{question}: hidden tests",
                "score": earned,
                "max_score": possible,
                "output": "\n".join(hidden) or passed,
                "visibility": "after_published",
            },
        ]
    return {
        "output": outcome.note,
        "output_format": "text",
        "test_output_format": "text",
        "stdout_visibility": "hidden",
        "tests": tests,
    } | ({} if tests else {"score": 0})


def main(folder: Path) -> None:
    """Read ``submission/`` and ``source/``, and write ``results/``."""
    source = folder / "source"
    config = json.loads((source / "otter_config.json").read_bytes())
    (folder / "results").mkdir(exist_ok=True)
    path = folder / "results" / "results.json"
    early = Outcome("crashed", "The grader was stopped. Tell your instructor.")
    path.write_text(json.dumps(results(early)))
    try:
        files = files_in(folder / "submission")
        notebook, note = choose_notebook(files, config["assignment_name"])
    except Unreadable as error:
        outcome = Outcome("unreadable", f"{error} Please submit again.")
    else:
        cells = code_cells(notebook)
        del notebook  # its outputs may take up much of the container
        outcome = grade_code(cells, source, CONTAINER)
        outcome.note = f"{note} {outcome.note}".strip()
    path.write_text(json.dumps(results(outcome)))
