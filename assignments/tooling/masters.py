"""Find the master notebooks, and read what they declare."""

import re
from dataclasses import dataclass
from pathlib import Path

import nbformat
import yaml

FOLDER = Path(__file__).resolve().parents[1]
ROOT = FOLDER.parent


class UsageError(Exception):
    """A mistake that the instructor can correct. It needs no traceback."""


@dataclass(frozen=True)
class Question:
    """A question, marked by a person if it is written, else by tests."""

    name: str
    points: float
    written: bool


def all_masters() -> list[Path]:
    """Return the masters, in the order of the course."""
    return sorted(FOLDER.glob("[0-9]*-*.ipynb"))


def find_master(name: str) -> Path:
    """Return the master called ``04-smo``, ``smo`` or just ``4``."""
    wanted = Path(name).name.removesuffix(".ipynb").lower()
    for master in all_masters():
        number, _, word = master.stem.partition("-")
        if wanted in (master.stem, word, number, number.lstrip("0")):
            return master
    names = ", ".join(master.stem for master in all_masters())
    raise UsageError(f"There is no assignment {name!r}. Choose from {names}.")


def read_questions(master: Path) -> list[Question]:
    """List the questions. A coding question is worth its tests' points."""
    found: list[dict] = []
    for cell in nbformat.read(master, 4).cells:
        if cell.source.startswith("# BEGIN QUESTION"):
            found.append({"points": 0} | yaml.safe_load(cell.source))
        elif test := re.search(r'(?s)BEGIN TEST CONFIG(.*?)"""', cell.source):
            found[-1]["points"] += yaml.safe_load(test[1]).get("points", 0)
    return [
        Question(q["name"], q["points"], q.get("manual", False)) for q in found
    ]


def read_references(master: Path) -> str:
    """Return the code that hidden tests share: cells tagged ``reference``."""
    return "\n\n".join(
        cell.source
        for cell in nbformat.read(master, 4).cells
        if "reference" in cell.metadata.get("tags", [])
    )
