"""Read a chapter and measure it."""

import re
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


def sizes(notebook):
    """Count words (without maths and markup), figures and exercises."""
    prose, code = text(notebook, "markdown"), text(notebook, "code")
    markup = r"\$\$.*?\$\$|\$.*?\$|`+.*?`+|^:[^\n]*|\{[\w:-]+\}|\(eq-.*?\)"
    plain = re.sub(markup, " ", prose, flags=re.DOTALL | re.MULTILINE)
    return {
        "words": len(re.findall(r"[^\W\d_][\w'’-]*", plain)),
        "figures": len(re.findall(r"\bplots\.(?:show|slider)\(", code)),
        "exercises": len(re.findall(r"\{exercise(?:-start)?\}", prose)),
        "solutions": len(re.findall(r"\{solution(?:-start)?\}", prose)),
    }
