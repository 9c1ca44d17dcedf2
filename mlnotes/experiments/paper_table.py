"""One metric over the data sets and masks, as a table for a paper."""

import re

import numpy as np
import pandas as pd
from scipy import stats

from mlnotes._sweeps import as_point
from mlnotes.experiments import report
from mlnotes.experiments.report import escape
from mlnotes.experiments.trial import AS_ZERO

_LEVEL = 0.05
# With more methods, the deviations are left out and the names stand upright.
_MOST_WIDE_COLUMNS = 6
_MARKS = {1: r"$\bullet$", 0: r"\phantom{$\bullet$}", -1: r"$\circ$"}


def verdicts(runs: pd.DataFrame, reference: str) -> pd.Series:
    """1 where ``reference`` beats a method by a paired t-test, -1 if it loses.

    ``runs`` has a column for each method, where greater is better.
    """
    gains = runs.rsub(runs[reference], axis=0).round(12)
    n = gains.count()
    margin = stats.t.ppf(1 - _LEVEL / 2, n - 1) * gains.sem()
    return (np.sign(gains.mean()) * (gains.mean().abs() > margin)).fillna(0)


def paper_table(
    rows: pd.DataFrame,
    cells: pd.DataFrame,
    ranks: pd.Series,
    *,
    higher: bool,
    reference: str,
    digits: int,
    label: str | None,
) -> str:
    """From one metric's ``rows`` of the summary, and the runs behind them."""
    measure, methods = rows.measure.iloc[0], list(rows.method.unique())
    is_wide = len(methods) <= _MOST_WIDE_COLUMNS
    heading, mask_names, about_masks = _mask_column(
        list(rows["mask"].unique())
    )
    runs = cells.pivot(
        index=["dataset", "mask", "seed", "fold"],
        columns="method",
        values=measure,
    ).astype(float) * (1 if higher else -1)

    blocks, marks = [], []
    for dataset, block in rows.groupby("dataset", sort=False):
        lines: list[str] = []
        for mask, case in block.groupby("mask", sort=False):
            case = case.set_index("method").reindex(methods)
            has_mean = case["mean"].notna()
            found = verdicts(runs.loc[dataset, mask][methods], reference)
            marks.append(found.where(has_mean & has_mean[reference]))
            figures = _figures(case, marks[-1], higher, digits, is_wide)
            names = ["" if lines else dataset, *mask_names[mask]]
            lines.append(_line([*map(escape, names), *figures]))
        blocks.append("\n".join(lines))

    counts = pd.DataFrame(marks, columns=methods)
    tallies = [
        "/".join(str(sum(counts[name] == v)) for v in (1, 0, -1))
        * (name != reference)
        for name in methods
    ]
    marked = set(rows.method[rows[AS_ZERO]])
    names = [escape(name + "†" * (name in marked)) for name in methods]
    if not is_wide:
        names = [rf"\rotatebox{{90}}{{{name}}}" for name in names]
    span = rf"\multicolumn{{{1 + len(heading)}}}{{l}}"
    mean_ranks = [
        report.mean_and_std(ranks.get(m), np.nan, 2) for m in methods
    ]
    parts = [
        rf"\begin{{tabular}}{{l{'l' * len(heading)}{'c' * len(methods)}}}",
        r"\toprule",
        _line(["Data", *heading, *names]),
        r"\midrule",
        ("\n\\addlinespace\n" if heading else "\n").join(blocks),
        r"\midrule",
        _line([span + "{Win/tie/loss}", *tallies]),
        _line([span + "{Mean rank}", *map(escape, mean_ranks)]),
        r"\bottomrule",
        r"\end{tabular}",
    ]
    caption = escape(
        f"{measure[0].upper()}{measure[1:].replace('_', ' ')} "
        f"({'higher' if higher else 'lower'} is better){about_masks}: "
        f"the mean{' ± standard deviation' * is_wide} over the runs, with "
        "the best in bold."
    )
    caption += (
        rf" {escape(reference)} wins ({_MARKS[1]}) or loses ({_MARKS[-1]}) by "
        r"a paired $t$-test at 5\%, and its wins, ties and losses are counted."
    )
    caption += r" $\dagger$: NaN was read as 0." * bool(marked)
    label = label or "tab:" + re.sub(r"[^a-zA-Z0-9]+", "-", measure)
    return _float("\n".join(parts), caption, label)


def _mask_column(masks: list[str]) -> tuple[list[str], dict, str]:
    """Its heading and cells, if it is needed, and words for the caption."""
    if len(masks) == 1:
        return [], {masks[0]: []}, f" under the mask {masks[0]}"
    points = [point for point in map(as_point, masks) if point]
    if len(points) < len(masks) or len({p[:2] for p in points}) > 1:
        return ["Mask"], {mask: [mask] for mask in masks}, ""
    cells = {m: [f"{p.value:g}"] for m, p in zip(masks, points, strict=True)}
    heading = escape(points[0].parameter.capitalize())
    return [heading], cells, f" under the mask {points[0].curve}"


def _figures(
    case: pd.DataFrame,
    marks: pd.Series,
    higher: bool,
    digits: int,
    with_std: bool,
) -> list[str]:
    means = case["mean"].map(lambda x: round(x, digits))
    best = means.max() if higher else means.min()
    figures = []
    for name, row in case.iterrows():
        std = row["std"] if with_std else np.nan
        text = report.mean_and_std(row["mean"], std, digits)
        text = escape(row.status if row.status in report.NO_RESULT else text)
        text = text.replace(r" $\pm$ ", r"$\pm$")
        text = rf"\textbf{{{text}}}" if means[name] == best else text
        figures.append(text + _MARKS.get(marks[name], _MARKS[0]))
    return figures


def _line(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"


def _float(tabular: str, caption: str, label: str) -> str:
    """Shrunk to the page's width and height, where it exceeds them."""
    return rf"""\begin{{table}}[!htbp]
\centering
\caption{{{caption}}}
\label{{{label}}}
\smallskip\small\setlength{{\tabcolsep}}{{4pt}}
\sbox0{{{tabular}}}
\ifdim\wd0>\linewidth\sbox0{{\resizebox{{\linewidth}}{{!}}{{\usebox0}}}}\fi
\ifdim\dimexpr\ht0+\dp0>0.8\textheight
\resizebox*{{!}}{{0.8\textheight}}{{\usebox0}}\else\usebox0\fi
\end{{table}}
"""
