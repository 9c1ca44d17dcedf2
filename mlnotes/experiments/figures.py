"""The figures of a comparison: curves, and the critical-difference diagram."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.ticker import NullLocator

from mlnotes._checks import check_choice
from mlnotes._sweeps import as_point

_MOST_PANELS_ACROSS = 3


def curves(rows: pd.DataFrame, against: str | None, marked: dict) -> Any:
    """Draw a summary's means against a swept parameter; return the figure.

    ``marked`` renames the methods that were given 0 for NaN.
    """
    swept = {
        point.parameter: column
        for column in ("mask", "method")
        for point in map(as_point, rows[column].unique())
        if point
    }
    if not swept:
        raise ValueError(
            "Nothing was swept. Give compare its masks from masks.sweep, or "
            "its methods from experiments.sweep."
        )
    against = next(iter(swept)) if against is None else against
    check_choice(against, "against", swept)
    rows = rows.assign(x=np.nan)
    for name in rows[column := swept[against]].unique():
        if (point := as_point(name)) and point.parameter == against:
            rows.loc[rows[column] == name, [column, "x"]] = point[::2]
    # A mask or a data set without the sweep gets no panel.
    panels = [
        (place, panel)
        for place, panel in rows.groupby(["dataset", "mask"], sort=False)
        if panel.x.notna().any()
    ]
    across = min(len(panels), _MOST_PANELS_ACROSS)
    down = -(-len(panels) // across)
    methods = {name: k for k, name in enumerate(rows.method.unique())}
    size = max(2.4 * across, 4), 2.3 * down + 0.22 * (2 + len(methods) // 4)
    figure = plt.figure(figsize=size, layout="constrained")
    lines = {}
    for number, (place, panel) in enumerate(panels):
        ax = figure.add_subplot(down, across, number + 1)
        for name, line in panel.groupby("method", sort=False):
            lines[name] = _curve(ax, line.sort_values("x"), methods[name])
        _x_axis(ax, np.unique(panel.x.dropna()))
        is_plain = len({mask for (_, mask), _ in panels}) == 1
        title = place[0] if is_plain else "\n".join(place)
        ax.set_title(plain(title), fontsize="medium")
        ax.set_xlabel("missing rate" if against == "missing" else against)
        if number % across == 0:
            ax.set_ylabel(plain(rows.measure.iloc[0]).replace("_", " "))
    figure.legend(
        lines.values(),
        # A leading space keeps a name that starts with _ in the legend.
        [f" {plain(marked.get(name, name))}" for name in lines],
        loc="outside lower center",
        ncols=across + 1,
        frameon=False,
        title="† NaN was read as 0" if marked else None,
    )
    return figure


def _curve(ax: Any, line: pd.DataFrame, k: int) -> Any:
    """A method that does not depend on the parameter is a level line."""
    colour = f"C{k}"
    if line.x.isna().all():
        dashes = ["--", ":", "-."][k % 3]
        return ax.axhline(line["mean"].iloc[0], color=colour, ls=dashes)
    low, high = line["mean"] - line["std"], line["mean"] + line["std"]
    ax.fill_between(line.x, low, high, color=colour, alpha=0.12, lw=0)
    marker = "os^vDP*"[k % 7]
    return ax.plot(line.x, line["mean"], "-", color=colour, marker=marker)[0]


def _x_axis(ax: Any, values: Any) -> None:
    """Logarithmic if the values are more evenly spaced on that scale."""
    if len(values) > 2 and values[0] > 0:
        gaps = np.diff([values, np.log(values)])
        linear, logarithmic = gaps.std(axis=1) / gaps.mean(axis=1)
        ax.set_xscale("log" if logarithmic < linear else "linear")
    if len(values) <= 6:
        ax.set_xticks(values, [f"{value:g}" for value in values])
        ax.xaxis.set_minor_locator(NullLocator())


def rank_diagram(ranks: pd.Series, apart: Any, title: str, ax: Any) -> Any:
    """Draw mean ranks, with bars between those that are not ``apart``."""
    from scikit_posthocs import critical_difference_diagram

    if ax is None:
        size = 7, 1.5 + 0.14 * len(ranks)
        _, ax = plt.subplots(figsize=size, layout="constrained")
    names = list(map(plain, ranks.index))
    critical_difference_diagram(
        ranks.set_axis(names),
        pd.DataFrame(1.0 - apart, names, names),
        ax=ax,
        label_fmt_left="{label} ({rank:.1f}) ",
        label_fmt_right=" ({rank:.1f}) {label}",
        color_palette=dict.fromkeys(names, "0.2"),
        elbow_props={"linewidth": 0.8, "linestyle": "-"},
        crossbar_props={"color": "C0", "linewidth": 3, "linestyle": "-"},
    )
    ax.grid(False)
    ax.set_title(plain(title))
    return ax


def plain(text: str) -> str:
    """Matplotlib would read what lies between two dollars as maths."""
    return text.replace("$", r"\$")
