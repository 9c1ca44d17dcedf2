"""Read, measure, write and run notebooks."""

import ast
import os
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat

ROOT = Path(__file__).parents[2]
BOOK = ROOT / "book"


def read(path):
    return nbformat.read(path, as_version=4)


def text(notebook, kind):
    """All the cells of one kind, "code" or "markdown", as one string."""
    cells = (c.source for c in notebook.cells if c.cell_type == kind)
    return "\n\n".join(cells)


def tags(cell):
    return set(cell.metadata.get("tags", []))


def visible_code(notebook):
    """The source of each code cell that a page shows without a click."""
    out_of_sight = {"hide-input", "remove-input", "remove-cell"}
    return [
        cell.source
        for cell in notebook.cells
        if cell.cell_type == "code" and not tags(cell) & out_of_sight
    ]


def assert_lines(source):
    """Count the lines of ``assert`` and ``assert_*(...)`` statements."""
    return sum(
        node.end_lineno - node.lineno + 1
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Assert | ast.Expr)
        and ast.unparse(node).startswith("assert")
    )


def write(path, *sources, title="Test"):
    """Write a stripped notebook with these code cells."""
    cells = [nbformat.v4.new_markdown_cell(f"# {title}")]
    cells += [nbformat.v4.new_code_cell(source) for source in sources]
    kernel = {"name": "python3", "display_name": "3", "language": "python"}
    notebook = nbformat.v4.new_notebook(
        cells=cells, metadata={"kernelspec": kernel}
    )
    nbformat.write(notebook, path)


def run_module(folder, *command):
    """Run ``python -m`` in a folder whose packages hide installed ones."""
    environment = dict(os.environ, PYTHONPATH=str(folder), PYTHONUTF8="1")
    environment.pop("PYTHONWARNINGS", None)
    return subprocess.run(
        [sys.executable, "-m", *command],
        cwd=folder,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=900,
    )


def run_nbval(folder, *options):
    """Test the notebooks of ``folder/book`` with the project's settings."""
    shutil.copy(ROOT / "pyproject.toml", folder)
    shutil.copy(BOOK / "conftest.py", folder / "book")
    return run_module(folder, "pytest", "book", "--color=no", *options)
