"""Write everything that an instructor hands out or keeps."""

import secrets
import tempfile
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from assignments.tooling.archive import build_wheel, write_archive
from assignments.tooling.masters import FOLDER, all_masters
from assignments.tooling.versions import split

DIST = FOLDER / "dist"


def course_seed(given: str, dist: Path = DIST) -> str:
    """Return the given seed, else the stored one, else a new one."""
    stored = dist / "seed.txt"
    if not given.strip() and stored.exists():
        given = stored.read_text(encoding="utf-8")
    return given.strip() or secrets.token_hex(8)


def build_students(dist: Path = DIST) -> None:
    """Write the student versions alone. They do not depend on the seed."""
    for master in all_masters():
        _write(split(master)[0], dist / "student" / master.name)


def build(seed: str, dist: Path = DIST) -> None:
    """Write student versions, solutions and archives, and store the seed."""
    (dist / "autograder").mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        wheel = build_wheel(Path(folder))
        for master in all_masters():
            student, solutions = split(master)
            _write(student, dist / "student" / master.name)
            _write(solutions, dist / "solutions" / master.name)
            archive = dist / "autograder" / f"{master.stem}.zip"
            write_archive(solutions, seed, archive, wheel)
    (dist / "seed.txt").write_text(f"{seed}\n", encoding="utf-8")


def _write(notebook: NotebookNode, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, path)
