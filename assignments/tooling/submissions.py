"""Find each student's notebook, and read it."""

from collections import Counter
from pathlib import Path

import nbformat
from nbformat import NotebookNode, v4

from assignments.tooling.masters import UsageError


class Unreadable(Exception):
    """A submission that cannot be run. The message says why."""


def find_submissions(folder: Path) -> dict[str, Path]:
    """Map students to files or folders. Nothing visible is passed over."""
    if not folder.is_dir():
        raise UsageError(f"There is no folder {str(folder)!r}.")
    entries = sorted(e for e in folder.resolve().iterdir() if _visible(e.name))
    if not entries:
        raise UsageError(f"The folder {str(folder)!r} holds no submissions.")
    short = {e: e.name if e.is_dir() else e.stem for e in entries}
    taken = Counter([*short.values(), *(e.name for e in entries)])
    return {e.name if taken[s] > 1 else s: e for e, s in short.items()}


def read_submission(entry: Path, assignment: str) -> NotebookNode:
    """Return a clean notebook of the code cells, ready for the grader."""
    path = _only_notebook(entry)
    try:
        sent = nbformat.reads(path.read_text(encoding="utf-8-sig"), 4)
        name = sent.metadata.get("otter", {}).get("assignment_name")
        cells = [
            v4.new_code_cell(cell.source, metadata=_marks(cell, position))
            for position, cell in enumerate(sent.cells, start=1)
            if cell.cell_type == "code"
        ]
    except Exception as error:  # damage takes many forms
        raise Unreadable(
            f"The notebook is damaged ({type(error).__name__})."
        ) from error
    if name not in (None, assignment):
        raise Unreadable(f"This is assignment {name}, not {assignment}.")
    metadata = {
        "kernelspec": {"name": "python3", "display_name": "Python 3"},
        "otter": {"assignment_name": assignment},
    }
    return v4.new_notebook(cells=cells, metadata=nbformat.from_dict(metadata))


def _marks(cell: NotebookNode, position: int) -> dict[str, object]:
    return {"position": position, "tags": cell.metadata.get("tags", [])}


def _only_notebook(entry: Path) -> Path:
    files = entry.rglob("*") if entry.is_dir() else [entry]
    found = [
        file
        for file in files
        if file.suffix.lower() == ".ipynb"
        and all(map(_visible, file.relative_to(entry).parts))
    ]
    if len(found) != 1:
        raise Unreadable(f"Expected one .ipynb file, found {len(found)}.")
    return found[0]


def _visible(name: str) -> bool:
    return not name.startswith((".", "__MACOSX"))
