"""Lay out a paper's summary as tables: measured beside published."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from mlnotes.experiments.papers.protocol import Protocol
from mlnotes.experiments.papers.published import NOT_RERUN
from mlnotes.experiments.report import Table, mean_and_std, pivot
from mlnotes.experiments.trial import AS_ZERO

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


def side_by_side(
    summary: pd.DataFrame, index: str, columns: str, *, spread: bool = False
) -> pd.DataFrame:
    """Pivot rows of a summary into cells "measured (published)".

    With ``spread``, cells also have the standard deviations, and a star
    if they are among the best.
    """
    # In full, as many digits as the papers print.
    digits = 2 if (summary.measure == "coverage").all() else 3
    digits = 4 if spread and (summary.ratio == 1).all() else digits
    if not spread:
        summary = summary.assign(std=np.nan, published_std=np.nan, best=False)
    notes = [
        "*" * (row.best is True)
        + f" ({mean_and_std(row.published, row.published_std, digits)})"
        * pd.notna(row.published)
        for row in summary.itertuples()
    ]
    return pivot(summary.assign(note=notes), index, columns, digits)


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
            mean_and_std(ours, np.nan, digits)
            + ("" if pd.isna(theirs) else f" ({theirs:.{digits}f})")
            for ours, theirs in pairs
        ]
    return table


def all_tables(
    protocol: Protocol, summary: pd.DataFrame, sizes: pd.DataFrame
) -> Iterator[Table]:
    """Every table of a run, with its caption."""
    yield Table("Data sets", sizes_table(sizes))
    titles = {name: method.title for name, method in protocol.methods.items()}
    summary = summary.assign(
        method=summary.method.map(titles),
        dataset=summary.dataset.map(dataset_titles(sizes)),
        observed=summary.ratio.map("{:.0%}".format),
    )
    whole, masked = summary[summary.ratio == 1], summary[summary.ratio < 1]
    for measure, rows in whole.groupby("measure", sort=False):
        table = side_by_side(rows, "dataset", "method", spread=True)
        yield Table(_TITLES[measure], table)
    for (name, measure), rows in masked.groupby(
        ["dataset", "measure"], sort=False
    ):
        table = side_by_side(rows, "method", "observed", spread=True)
        yield Table(f"{name}, by labels observed: {_TITLES[measure]}", table)
