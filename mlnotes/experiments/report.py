"""Tables of results, as Markdown and as LaTeX."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mlnotes.experiments._runner.worker import FAILED, NOT_FINISHED

_SPECIAL = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "†": r"$^\dagger$",
    "±": r"$\pm$",
    "\N{EN DASH}": "--",
    "\N{EM DASH}": "---",
    # After a line break these two would be read as its options.
    "*": "{*}",
    "[": "{[}",
} | {mark: f"\\{mark}" for mark in "&%$#_{}"}
_GREEK = "αβγδεζηθικλμνξπρστυφχψω"
# The letters beyond ASCII that LaTeX's default font encoding has.
_LETTERS = set("àáâãäåæçèéêëìíîïñòóôõöøùúûüýÿčćěłńňœřśšťůźżž")
_LETTERS |= {letter.upper() for letter in _LETTERS} | {"ß"}


# The rows that fit on a LaTeX page.
_MOST_ROWS = 40
# LaTeX gives up when too many tables wait for a place.
_MOST_FLOATS = 12
NO_RESULT = (FAILED, NOT_FINISHED)
_STYLE: Any = [
    {"selector": "footnotesize", "props": ":;"},
    {"selector": "toprule", "props": ":hline;"},
    {"selector": "midrule", "props": ":hline;"},
    {"selector": "bottomrule", "props": ":hline;"},
]


class Table(NamedTuple):
    """A frame of plain text, and a mask of the cells to set in bold."""

    caption: str
    text: pd.DataFrame
    bold: pd.DataFrame | bool = False


def mean_and_std(mean: float, std: float, digits: int) -> str:
    """Write ``mean ± std``, without what is NaN."""
    figures = [f"{x:.{digits}f}" for x in (mean, std) if pd.notna(x)]
    return " ± ".join(figures) or "\N{EN DASH}"


def pivot(
    summary: pd.DataFrame, index: str, columns: str, digits: int
) -> pd.DataFrame:
    """Lay out rows of a summary as text, in their own order.

    A cell is the mean, or else why there is none, followed by any ``note``.
    """

    def cell(row: Any) -> str:
        figure = mean_and_std(row.mean, row.std, digits)
        text = row.status if row.status in NO_RESULT else figure
        return text + getattr(row, "note", "")

    summary = summary.assign(text=list(map(cell, summary.itertuples())))
    table = summary.pivot(index=index, columns=columns, values="text")
    table = table.loc[summary[index].unique(), summary[columns].unique()]
    return table.fillna("\N{EN DASH}").rename_axis(index=None, columns=None)


def to_markdown(tables: Iterable[Table], legend: str) -> str:
    """Write a page with a section for each table."""

    def plain(text: str) -> str:
        text = " ".join(text.split())
        return re.sub(r"[\\|*`<\[]|(?<!\w)_", r"\\\g<0>", text)

    parts = [legend]
    for table in tables:
        text = _marked_up(table, plain, "**", "**")
        parts += [f"## {plain(table.caption)}"]
        parts += [text.to_markdown(disable_numparse=True)]
    return "\n\n".join(parts) + "\n"


def to_latex(tables: Iterable[Table], legend: str) -> str:
    """Write the tables, scaled to the page's width and cut to its length."""
    tabular = re.compile(r"\\begin{tabular}.*\\end{tabular}", re.DOTALL)
    box = r"\\resizebox{\\linewidth}{!}{\g<0>}"
    pieces = (piece for table in tables for piece in _latex_pieces(table))
    floats = [tabular.sub(box, piece) for piece in pieces]
    return joined(floats, "graphicx", legend=legend)


def joined(
    floats: list[str], packages: str, *, legend: str = "", whole: bool = False
) -> str:
    """LaTeX tables in one text, which is a document if ``whole``."""
    parts = floats.copy() or ["No metric has a value."]
    for k in range(_MOST_FLOATS, len(parts), _MOST_FLOATS):
        parts[k] = "\\clearpage\n" + parts[k]
    needs, parts = rf"\usepackage{{{packages}}}", [escape(legend), *parts]
    if whole:
        start = r"\documentclass{article}", needs, r"\begin{document}"
        parts = [*start, *parts, r"\end{document}"]
    else:
        parts.insert(0, f"% Needs {needs}.")
    return "\n\n".join(filter(None, parts)) + "\n"


def _latex_pieces(table: Table) -> Iterator[str]:
    text = _marked_up(table, escape, r"\textbf{", "}")
    for i in range(0, len(text), _MOST_ROWS):
        piece = text.iloc[i : i + _MOST_ROWS]
        yield piece.style.set_table_styles(_STYLE).to_latex(
            caption=escape(table.caption),
            column_format="l" + "r" * piece.shape[1],
            position="!htbp",
            position_float="centering",
        )


def _marked_up(
    table: Table, quote: Callable[[str], str], before: str, after: str
) -> pd.DataFrame:
    text = table.text.map(quote).rename_axis(index=None, columns=None)
    text[:] = np.where(table.bold, before + text + after, text)
    return text.rename(index=quote, columns=quote)


def escape(text: str) -> str:
    """A character that LaTeX's fonts lack is written as its code point.

    Examples
    --------
    >>> print(escape("λ = 5% 猫"))
    $\\lambda$ = 5\\% (U+732B)
    """
    text = unicodedata.normalize("NFKC", " ".join(text.split()))
    return "".join(map(_character, text))


def _character(mark: str) -> str:
    if mark in _SPECIAL:
        return _SPECIAL[mark]
    if mark in _GREEK:
        name = unicodedata.name(mark).split()[-1].lower()
        return f"$\\{name.replace('lamda', 'lambda')}$"
    plain = mark.isascii() and mark.isprintable()
    return mark if plain or mark in _LETTERS else f"(U+{ord(mark):04X})"
