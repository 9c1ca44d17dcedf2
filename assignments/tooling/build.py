"""Write everything that an instructor hands out or keeps."""

import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import nbformat

from assignments.tooling.archive import write_archive
from assignments.tooling.kit import write_kit
from assignments.tooling.masters import FOLDER, all_masters
from assignments.tooling.versions import split
from book._ext.bundle import WHEEL, write_wheel

DIST = FOLDER / "dist"


def course_seed(given: str, dist: Path = DIST) -> str:
    """Return the given seed, else the stored one, else a new one."""
    stored = dist / "seed.txt"
    if not given.strip() and stored.exists():
        given = stored.read_text(encoding="utf-8")
    return given.strip() or secrets.token_hex(8)


def build_students(dist: Path = DIST) -> None:
    """Write the student kit alone. It does not depend on the seed."""
    with _wheel() as wheel:
        write_kit({m.stem: split(m)[0] for m in all_masters()}, wheel, dist)


def build(seed: str, dist: Path = DIST) -> None:
    """Write the kit, the solutions and the archives, and store the seed."""
    for name in "autograder", "solutions":
        (dist / name).mkdir(parents=True, exist_ok=True)
    students = {}
    with _wheel() as wheel:
        for master in all_masters():
            students[master.stem], solutions = split(master)
            nbformat.write(solutions, dist / "solutions" / master.name)
            archive = dist / "autograder" / f"{master.stem}.zip"
            write_archive(solutions, seed, archive, wheel)
        write_kit(students, wheel, dist)
    (dist / "seed.txt").write_text(f"{seed}\n", encoding="utf-8")


@contextmanager
def _wheel() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        write_wheel(Path(folder))
        yield Path(folder, WHEEL)
