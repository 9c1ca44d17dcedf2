"""Grade code, so that no cell or question can spoil another's result."""

import json
import os
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import matplotlib

from assignments.tooling.limits import Limits, run_limited
from assignments.tooling.outcome import Outcome

# All that students' code sees of the instructor's environment.
INHERITED = ("PATH", "LANG", "LC_ALL", "LD_LIBRARY_PATH", "SYSTEMROOT")
OWN_FOLDERS = ("HOME", "USERPROFILE", "APPDATA", "TMPDIR", "TEMP", "TMP")
THREADS = [f"{n}_NUM_THREADS" for n in ("OMP", "OPENBLAS", "MKL", "RAYON")]
# A cell earns nothing by running, so it gets less time than a question.
CELL_SECONDS = 15
# After this many cells were stopped, the rest run only their definitions.
MOST_STOPPED = 3
# They also do so once the cells have had this share of the clock.
CELLS_CLOCK = 0.25

Event = dict[str, Any]


def grade_code(
    cells: Mapping[int, str], archive: Path, limits: Limits
) -> Outcome:
    """Grade a notebook's code cells, by number, with an unpacked archive.

    Each question has the seconds and the memory. All share the clock.
    """
    outcome, notes = Outcome("graded"), {}
    killed: Counter[int] = Counter()
    done: dict[str, bool] = {}
    deadline, for_cells = (
        time.monotonic() + limits.clock,
        limits.clock * CELLS_CLOCK,
    )

    def step_limits(events: list[Event]) -> tuple[Any, Limits]:
        step, left = _current_step(events), deadline - time.monotonic()
        if step is None:  # the worker's own imports
            return step, replace(limits, seconds=Limits.seconds, clock=left)
        finished = len(done) + sum("finished" in event for event in events)
        # One share is for starting again after a step that is stopped.
        clock = left / (len(events[0]["points"]) - finished + 1)
        if isinstance(step, int):
            seconds = min(limits.seconds, CELL_SECONDS)
            return step, replace(limits, seconds=seconds, clock=clock / 2)
        return step, replace(limits, clock=clock)

    while True:
        hurried = len(killed) >= MOST_STOPPED
        job = {
            "archive": str(archive.absolute()),
            "cells": [(n, s, killed[n] or hurried) for n, s in cells.items()],
            "done": done,
            "cells_clock": for_cells,
            "megabytes": limits.megabytes,
        }
        events, stopped = _run_worker(job, limits, step_limits)
        step = _current_step(events)
        for event in events:
            _record(event, outcome, notes, done)
            for_cells -= event.get("seconds", 0)
            stopped = event.get("stopped", stopped)
        if isinstance(step, int):
            killed[step] += 1
            notes[step] = f"Cell {step} was cut short. {stopped}"
        elif step is not None:
            done[step] = False
            outcome.messages[step].append(f"Hidden tests: {stopped}")
            notes[step] = f"In {step}: {stopped}"
        elif not any("finished" in event for event in events):
            outcome.points = {q: outcome.points[q] for q in done}
            note = f"The tests could not run. {stopped}"
            return replace(outcome, status="crashed", note=note)
        if len(done) == len(outcome.possible):
            outcome.note = " ".join(list(notes.values())[:6])
            return outcome


def _record(
    event: Event,
    outcome: Outcome,
    notes: dict[Any, str],
    done: dict[str, bool],
) -> None:
    if "points" in event and not outcome.possible:
        outcome.possible = event["points"]
        outcome.points = dict.fromkeys(outcome.possible, 0)
        outcome.messages = {question: [] for question in outcome.possible}
    elif event.get("error"):
        number = event["cell"]
        notes.setdefault(number, f"Cell {number} raised {event['error']}.")
    elif "finished" in event:
        done[event["finished"]] = event["right"]
    elif event.get("reason"):
        worth = f"Hidden test (-{event['worth']:g})"
        kind = worth if event["hidden"] else "Public test"
        said, text = outcome.messages[event["question"]], event["reason"]
        if event["hidden"] or f"{kind}: {text}" not in said:
            said.append(f"{kind}: {text}")
    elif "question" in event:
        outcome.points[event["question"]] += event["worth"]


def _run_worker(
    job: dict[str, Any],
    limits: Limits,
    step_limits: Callable[[list[Event]], tuple[Any, Limits]],
) -> tuple[list[Event], str]:
    """Its events, and why it stopped, should it not have finished."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        paths = [Path(scratch, name) for name in ("job.json", "events.jsonl")]
        paths[0].write_text(json.dumps(job))
        paths[1].touch()
        (Path(scratch) / "work").mkdir()

        def events() -> list[Event]:
            *lines, _ = paths[1].read_text(encoding="utf-8").split("\n")
            return list(map(json.loads, lines))

        passed = run_limited(
            [
                sys.executable,
                "-m",
                "assignments.tooling.worker",
                *map(str, paths),
            ],
            limits,
            lambda: step_limits(events()),
            cwd=Path(scratch) / "work",
            env=_environment(scratch),
        )
        reason = passed[1] if passed else "It ended its Python process."
        return events(), reason


def _current_step(events: list[Event]) -> int | str | None:
    """A cell's number, a question's name, or None between them."""
    return next((e["step"] for e in reversed(events) if "step" in e), None)


def _environment(scratch: str) -> dict[str, str]:
    return (
        {name: os.environ[name] for name in INHERITED if name in os.environ}
        | dict.fromkeys(OWN_FOLDERS, scratch)
        | dict.fromkeys(THREADS, "1")
        # A new home would mean a new search for fonts.
        | {"MPLCONFIGDIR": matplotlib.get_cachedir(), "MPLBACKEND": "Agg"}
        | {"PYTHONPATH": str(Path(__file__).parents[2]), "PYTHONUTF8": "1"}
        # For a notebook that calls pip through subprocess.
        | {"PIP_NO_INDEX": "1", "PIP_DRY_RUN": "1"}
    )
