"""Lay a summary out as tables, and write those in Markdown and LaTeX."""

import re
from collections.abc import Iterator

import pandas as pd

from mlnotes.experiments.latex import escape, tabular
from mlnotes.experiments.protocol import Protocol
from mlnotes.experiments.summary import NOT_RERUN
from mlnotes.experiments.timed_process import FINISHED
from mlnotes.experiments.unknown import AS_ZERO

LEGEND = (
    "Each cell is the measured mean ± standard deviation, with the published "
    "figure in brackets. A star marks the best mean and those that a paired "
    "t-test at 95% cannot tell from it. A stand-in is not the paper's data, "
    "so its published figures are for reference only."
)
_TITLES = {
    "ranking_loss": "Ranking loss",
    "one_error": "One-error",
    "coverage": "Coverage",
    "macro_auc": "Average AUC",
    "hamming_loss": "Hamming loss",
    "row_f1": "F1 averaged over rows (published: Macro-F1)",
    "label_f1": "F1 averaged over labels (published: Macro-F1)",
    "micro_f1": "Micro-F1",
    "hidden_ap": "Average precision on the unobserved cells",
}
_DASH = "\N{EN DASH}"
Table = tuple[str, pd.DataFrame]


def side_by_side(
    summary: pd.DataFrame, index: str, columns: str, *, spread: bool = False
) -> pd.DataFrame:
    """Pivot rows of a summary into cells "measured (published)".

    With ``spread``, cells also have the standard deviations, and a star
    if they are among the best.
    """
    text = [_cell(row, spread) for row in summary.to_dict("records")]
    table = summary.assign(text=text).pivot(
        index=index, columns=columns, values="text"
    )
    table = table.loc[summary[index].unique(), summary[columns].unique()]
    return table.fillna(_DASH).rename_axis(index=None, columns=None)


def _cell(row: dict, spread: bool) -> str:
    # In full, as many digits as the paper prints.
    digits = 2 if row["measure"] == "coverage" else 3
    digits = 4 if spread and row["ratio"] == 1 else digits

    def figure(mean: float, std: float) -> str:
        if pd.isna(mean):
            return _DASH
        shown = spread and pd.notna(std)
        return f"{mean:.{digits}f}" + (f" ± {std:.{digits}f}" if shown else "")

    text = figure(row["mean"], row["std"])
    if row["status"] not in (FINISHED, NOT_RERUN):
        text = row["status"]
    if spread and row["best"] is True:
        text += "*"
    if pd.notna(row["published"]):
        text += f" ({figure(row['published'], row['published_std'])})"
    return text


def dataset_titles(sizes: pd.DataFrame) -> dict[str, str]:
    """The name of each data set, with what a reader must know of it."""
    titles = {}
    for row in sizes.itertuples():
        note = f" ({NOT_RERUN})" if pd.isna(row.rows) else ""
        if row.stand_in:
            evident = row.dataset.startswith(row.in_paper)
            note = f" (stand-in{'' if evident else ' for ' + row.in_paper})"
        if getattr(row, AS_ZERO, False) is True:
            note += " (NaN read as 0)"
        titles[row.dataset] = row.dataset + note
    return titles


def sizes_table(sizes: pd.DataFrame) -> pd.DataFrame:
    """The data sets' sizes, as "measured (published)"."""
    table = pd.DataFrame(index=list(dataset_titles(sizes).values()))
    for name in ("rows", "features", "labels", "cardinality"):
        digits = 3 if name == "cardinality" else 0
        pairs = zip(sizes[name], sizes[f"published_{name}"], strict=True)
        table[name] = [
            (_DASH if pd.isna(ours) else f"{ours:.{digits}f}")
            + ("" if pd.isna(theirs) else f" ({theirs:.{digits}f})")
            for ours, theirs in pairs
        ]
    return table


def all_tables(
    protocol: Protocol, summary: pd.DataFrame, sizes: pd.DataFrame
) -> Iterator[Table]:
    """Every table of a run, with its caption."""
    yield "Data sets", sizes_table(sizes)
    titles = {name: method.title for name, method in protocol.methods.items()}
    summary = summary.assign(
        method=summary.method.map(titles),
        dataset=summary.dataset.map(dataset_titles(sizes)),
        observed=summary.ratio.map("{:.0%}".format),
    )
    whole, masked = summary[summary.ratio == 1], summary[summary.ratio < 1]
    for measure, rows in whole.groupby("measure", sort=False):
        table = side_by_side(rows, "dataset", "method", spread=True)
        yield _TITLES[measure], table
    for (name, measure), rows in masked.groupby(
        ["dataset", "measure"], sort=False
    ):
        table = side_by_side(rows, "method", "observed", spread=True)
        yield f"{name}, by labels observed: {_TITLES[measure]}", table


def to_markdown(tables: list[Table]) -> str:
    """A page with a section for each table."""

    def plain(text: str) -> str:
        return re.sub(r"[\\|*`<\[]|(?<!\w)_", r"\\\g<0>", text)

    parts = [LEGEND]
    for caption, table in tables:
        head, *body = (" | ".join(map(plain, row)) for row in _grid(table))
        rule = " | ".join(["---"] * (table.shape[1] + 1))
        lines = [f"| {line} |" for line in (head, rule, *body)]
        parts += [f"## {plain(caption)}", "\n".join(lines)]
    return "\n\n".join(parts) + "\n"


def to_latex(tables: list[Table]) -> str:
    """A ``table`` environment for each; they need the graphicx package."""
    parts = [f"% Needs \\usepackage{{graphicx}}.\n{escape(LEGEND)}"]
    for caption, table in tables:
        grid = [list(map(escape, row)) for row in _grid(table)]
        lines = [
            r"\begin{table}[htbp]",
            rf"\caption{{{escape(caption)}}}",
            r"\resizebox{\linewidth}{!}{%",
            "\n".join(tabular(grid, "l" * len(grid[0]))) + "}",
            r"\end{table}",
        ]
        parts.append("\n".join(lines))
    return "\n\n".join(parts) + "\n"


def _grid(table: pd.DataFrame) -> list[list[str]]:
    rows = [["", *table.columns], *table.itertuples(name=None)]
    return [[" ".join(str(cell).split()) for cell in row] for row in rows]
