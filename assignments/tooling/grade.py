"""Grade a class, so that no submission can spoil another's result."""

import json
import os
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import matplotlib

from assignments.tooling.limits import Limits, run_limited
from assignments.tooling.masters import ROOT
from assignments.tooling.outcome import Outcome

# All that students' code sees of the instructor's environment.
INHERITED = ("PATH", "LANG", "LC_ALL", "LD_LIBRARY_PATH", "SYSTEMROOT")
OWN_FOLDERS = ("HOME", "USERPROFILE", "APPDATA", "TMPDIR", "TEMP", "TMP")
THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


def grade_one(entry: Path, archive: Path, limits: Limits) -> Outcome:
    """Grade a notebook, or a folder that holds one."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        target = Path(scratch, "outcome.json")
        paths = [str(path.absolute()) for path in (entry, archive, target)]
        command = [sys.executable, "-m", "assignments.tooling.worker", *paths]
        env = _environment(scratch)
        if passed := run_limited(command, limits, cwd=ROOT, env=env):
            return Outcome(*passed)
        try:
            return Outcome(**json.loads(target.read_text()))
        except (OSError, ValueError, TypeError):
            return Outcome("crashed", "The grading process ended early.")


def grade_class(
    entries: dict[str, Path], archive: Path, limits: Limits, jobs: int
) -> Iterator[tuple[str, Outcome]]:
    """Yield each student's outcome, in order."""
    pool = ThreadPoolExecutor(jobs)
    try:
        outcomes = pool.map(
            lambda entry: grade_one(entry, archive, limits), entries.values()
        )
        yield from zip(entries, outcomes, strict=True)
    finally:
        pool.shutdown(cancel_futures=True)


def _environment(scratch: str) -> dict[str, str]:
    return (
        {name: os.environ[name] for name in INHERITED if name in os.environ}
        | dict.fromkeys(OWN_FOLDERS, scratch)
        | dict.fromkeys(THREADS, "1")
        # A new home would mean a new search for fonts.
        | {"MPLCONFIGDIR": matplotlib.get_cachedir(), "PYTHONUTF8": "1"}
    )
