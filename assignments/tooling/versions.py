"""Split a master into the student version and the solutions."""

import tempfile
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from assignments.tooling.masters import read_references

SUPPORT = Path(__file__).with_name("support.py")


def split(master: Path) -> tuple[NotebookNode, NotebookNode]:
    """Return both notebooks. Each holds its tests in its metadata."""
    from otter.assign import main as assign  # slow to import

    with tempfile.TemporaryDirectory() as folder:
        assign(str(master), folder, no_pdfs=True, no_run_tests=True)
        student, solutions = (
            nbformat.read(Path(folder, view, master.name), 4)
            for view in ("student", "autograder")
        )
    support = SUPPORT.read_text(encoding="utf-8")
    _prefix_tests(student, support)
    _prefix_tests(solutions, f"{support}\n\n{read_references(master)}")
    return student, solutions


def tests_of(notebook: NotebookNode) -> dict[str, str]:
    """Return the source of each question's tests."""
    return notebook.metadata.otter.tests


def _prefix_tests(notebook: NotebookNode, header: str) -> None:
    tests = tests_of(notebook)
    for name in tests:
        tests[name] = f"{header}\n\n{tests[name]}"
