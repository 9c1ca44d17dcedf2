"""Turn a chapter's cells into those of a notebook for the reader."""

import re
from collections.abc import Callable, Iterable, Iterator

from book._ext.plain_markdown import SOLUTION_END, SOLUTION_START
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

GET_PACKAGE = """\
# This notebook needs the book's package. If that is missing, this cell
# installs it.
try:
    import mlnotes.book
except ImportError:
    from pathlib import Path

    wheel = "{wheel}"
    if not Path(wheel).exists():
{otherwise}
    %pip install {{wheel}}"""
FROM_ADDRESS = '        wheel = "{address}/" + wheel'
FROM_READER = """\
        raise ImportError(
            f"Put {wheel} beside this notebook, and run this cell "
            "again. It is 'The package' under the download button of "
            "any page of the book."
        ) from None"""


def package_cell(wheel: str, address: str) -> NotebookNode:
    """Install the wheel from the notebook's folder, or from the address."""
    otherwise = (
        FROM_ADDRESS.format(address=address) if address else FROM_READER
    )
    return new_code_cell(GET_PACKAGE.format(wheel=wheel, otherwise=otherwise))


def reader_cells(
    cells: Iterable[NotebookNode], translate: Callable[[str], str]
) -> Iterator[NotebookNode]:
    """Drop the hidden checks, fold what the page folds, and add checks."""
    opening = SOLUTION_START.partition("\n")[0] + "\n<summary><b>Solution"
    pieces: list[str] = []  # of a Markdown cell, while a solution is open
    for cell in cells:
        tags = set(cell.metadata.get("tags", []))
        if "remove-cell" in tags:
            continue
        if cell.cell_type == "markdown":
            pieces.append(translate(cell.source))
            text = "\n\n".join(pieces)
            if text.rfind(opening) <= text.rfind(SOLUTION_END):
                yield new_markdown_cell(text)
                pieces = []
        elif pieces:
            pieces.append(f"```python\n{cell.source}\n```")
        elif "practice-answers" in tags:
            answers, _, last_line = cell.source.rpartition("\n")
            practice = last_line.removesuffix(".publish()")
            yield folded(answers, "CVXPY's answers, and hints, for the check")
        elif "practice" in tags:
            name = re.search(r"^def (my_\w+)", cell.source, re.MULTILINE)[1]
            yield new_code_cell(f"{cell.source}\n\n\n{practice}.check({name})")
        elif tags & {"hide-input", "remove-input"}:
            yield folded(cell.source, "Code that draws or formats")
        else:
            yield new_code_cell(cell.source)


def folded(source: str, title: str) -> NotebookNode:
    """Fold a cell in JupyterLab and VS Code, and as a form in Colab."""
    return new_code_cell(
        f"# @title {title}\n{source.strip()}",
        metadata={"jupyter": {"source_hidden": True}, "cellView": "form"},
    )
