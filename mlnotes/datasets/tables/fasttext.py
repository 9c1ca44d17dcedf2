"""fastText's format: a line of words, some of them like ``__label__soup``."""

import re

from mlnotes.datasets.input_file import InputFile
from mlnotes.datasets.tables.grid import Grid

_LABEL = r"(?<![^ \t])__label__[^ \t\r\n]+"


def looks_like_fasttext(text: str) -> bool:
    """Tell by an early line that starts or ends with a label, beside words."""
    pattern = r"^__label__\S+[ \t]+\S|\S __label__\S+\s*$"
    return re.search(pattern, text[:100_000], re.MULTILINE) is not None


def read_fasttext(source: InputFile) -> Grid:
    """Return a grid with the columns "labels" and "text"."""
    grid = Grid(source, "fasttext")
    grid.add(["labels", "text"], 0)
    lines = re.finditer(r"([^\r\n]*)(?:\r\n?|\n|$)", source.text)
    for number, line in enumerate(lines, 1):
        labels = " ".join(re.findall(_LABEL, line[1]))
        words = re.sub(_LABEL, "", line[1]).strip()
        grid.add([labels, words], number, line.span(1))
    return grid


def edit_fasttext(grid: Grid, i: int, changes: dict[int, str]) -> str:
    """Return a line with its new labels after its last, or else first."""
    line, new = grid.written(i), changes[0][len(grid.rows[i][0]) :]
    end = max((m.end() for m in re.finditer(_LABEL, line)), default=0)
    return line[:end] + new + " " * (end == 0) + line[end:]
