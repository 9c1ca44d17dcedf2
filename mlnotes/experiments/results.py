"""The result of `compare`: means, ranks, tests, tables and the diagram."""

import json
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from mlnotes._checks import check_choice, check_count, check_share
from mlnotes.datasets.tables.cells import FORMULA_GUARD
from mlnotes.experiments import report
from mlnotes.experiments._runner.store import check_format
from mlnotes.experiments._runner.worker import FINISHED
from mlnotes.experiments.trial import AS_ZERO


class Test(NamedTuple):
    """The outcome of a statistical test."""

    statistic: float
    pvalue: float


def summarise(
    runs: pd.DataFrame, greater_is_better: Mapping[str, bool], *case: str
) -> pd.DataFrame:
    """Average the runs, and rank the methods, for each case and metric.

    ``case`` names the columns that tell cases apart. A method has a mean only
    if all its runs finished; otherwise it ranks last.
    """
    as_zero = runs.reindex(columns=[AS_ZERO])[AS_ZERO].eq(True)
    keys = [*case, "method", "status"]
    wide = runs[[*keys, *greater_is_better]].assign(**{AS_ZERO: as_zero})
    long = wide.melt([*keys, AS_ZERO], var_name="measure")
    long["status"] = long.status.mask(long.status == FINISHED)
    place = [*case, "measure", "method"]
    groups = long.astype({"value": float}).groupby(place, sort=False)
    summary = groups.agg(
        status=("status", "first"),  # the first that is not a gap
        runs=("value", "count"),
        mean=("value", "mean"),
        std=("value", "std"),
    ).reset_index()
    summary.loc[summary.status.notna(), ["mean", "std"]] = np.nan
    summary["status"] = summary.status.fillna(FINISHED)
    sign = np.where(summary.measure.map(greater_is_better), -1, 1)
    # Equal results that were summed in another order must still tie.
    losses = (sign * summary["mean"]).map(lambda x: float(f"{x:.12g}"))
    losses = losses.groupby([summary[name] for name in place[:-1]])
    ranks = losses.rank(na_option="bottom")
    summary["rank"] = ranks.where(losses.transform("count") > 0)
    summary[AS_ZERO] = groups[AS_ZERO].any().to_numpy()
    return summary


class Comparison:
    """What `compare` measured.

    Methods are ranked on each data set and mask by their mean over the seeds
    and folds, from 1 for the best. Ties share their ranks, and a method with
    a cell that failed or did not finish ranks last. Masks of one data set are
    not independent, so each data set counts once: the methods are ranked
    again by their mean rank over its masks.

    Where a method takes ``measure``, the default is the first; where it takes
    ``mask``, the default is all of them.

    Attributes
    ----------
    cells : data frame
        A row for each data set, mask, method, seed and fold, with its
        ``status``, the measures, ``cpu_seconds`` and any error or warning as
        its ``message``. ``unknown_as_zero`` marks a method that cannot leave
        NaN out, and was given 0 instead.
    summary : data frame
        A row for each data set, mask, measure and method, with the ``mean``
        and ``std`` over its ``runs``, and its ``rank``. There is a mean only
        if every cell finished. It has ``unknown_as_zero`` too.
    ranks : data frame
        Each method's mean rank over the data sets, a column for each measure.
    paths : list of Path
        The files written.
    reused : int
        How many of the cells were stored by an earlier call.
    """

    reused = 0

    def __init__(
        self, cells: pd.DataFrame, greater_is_better: Mapping[str, bool]
    ) -> None:
        self.cells, self.greater_is_better = cells, dict(greater_is_better)
        self.paths: list[Path] = []

    @classmethod
    def read(cls, stem: Path) -> "Comparison":
        """Open the files of a run, such as ``results/compare``."""
        path = Path(f"{stem}-run.json")
        check_format(about := json.loads(path.read_bytes()), path)
        if "greater_is_better" not in about:
            raise ValueError(f"{path} was not written by compare.")
        names = dict.fromkeys(["dataset", "mask", "method", "message"], str)
        gaps = {"keep_default_na": False, "na_values": [""]}
        cells = pd.read_csv(f"{stem}-cells.csv", dtype=names, **gaps)
        cells = cells.replace(FORMULA_GUARD, "", regex=True)
        cells = cells.rename(columns=lambda name: FORMULA_GUARD.sub("", name))
        return cls(cells, about["greater_is_better"])

    def __repr__(self) -> str:
        counts = self.cells.status.value_counts().items()
        cells = ", ".join(f"{count:,} {status}" for status, count in counts)
        cells += f"; {self.reused:,} reused" if self.reused else ""
        marked = ", ".join(_given_zeros(self.summary))
        return (
            f"Comparison (cells: {cells}). Mean ranks:\n{self.ranks.round(2)}"
            + (f"\nNaN was read as 0 for {marked}." if marked else "")
        )

    @cached_property
    def summary(self) -> pd.DataFrame:
        """See the class."""
        return summarise(self.cells, self.greater_is_better, "dataset", "mask")

    @cached_property
    def ranks(self) -> pd.DataFrame:
        """See the class."""
        measures = list(self.greater_is_better)
        means = {each: self.dataset_ranks(each).mean() for each in measures}
        return pd.DataFrame(means).sort_values(measures[0], kind="stable")

    def dataset_ranks(
        self, measure: str | None = None, mask: str | None = None
    ) -> pd.DataFrame:
        """The ranks: a row for each data set, a column for each method."""
        rows = self._rows(measure, mask)
        means = rows.groupby(["dataset", "method"], sort=False)["rank"].mean()
        table = means.unstack().loc[
            rows.dataset.unique(), rows.method.unique()
        ]
        return table.dropna().round(9).rank(axis=1)

    def friedman(
        self, measure: str | None = None, mask: str | None = None
    ) -> Test:
        """Test whether all the methods rank alike over the data sets.

        Returns SciPy's ``statistic`` and ``pvalue``. Its chi-squared law is
        rough with fewer than about ten data sets. With two methods it is the
        exact sign test, and the statistic is the first one's wins.
        """
        ranks = self._testable(measure, mask).to_numpy()
        if np.ptp(ranks) == 0:
            return Test(0.0, 1.0)
        if ranks.shape[1] == 2:
            wins, losses = np.sum(ranks == 1, axis=0)
            p = stats.binomtest(wins, wins + losses).pvalue
            return Test(float(wins), float(p))
        return Test(*map(float, stats.friedmanchisquare(*ranks.T)))

    def posthoc(
        self, measure: str | None = None, mask: str | None = None
    ) -> pd.DataFrame:
        """The p-value of Nemenyi's test for each pair of methods.

        It allows for the number of pairs. Read it if `friedman` rejects.
        """
        from scikit_posthocs import posthoc_nemenyi_friedman

        ranks = self._testable(measure, mask)
        p = posthoc_nemenyi_friedman(ranks.to_numpy()).to_numpy()
        return pd.DataFrame(p, ranks.columns, ranks.columns)

    def critical_difference(
        self,
        measure: str | None = None,
        mask: str | None = None,
        *,
        alpha: float = 0.05,
    ) -> float:
        """The gap between mean ranks that Nemenyi's test finds significant."""
        check_share(alpha, "alpha")
        n, k = self._testable(measure, mask).shape
        q = stats.studentized_range.ppf(1 - alpha, k, np.inf)
        return float(q * np.sqrt(k * (k + 1) / (12 * n)))

    def plot_ranks(
        self,
        measure: str | None = None,
        mask: str | None = None,
        *,
        alpha: float = 0.05,
        ax: Any = None,
    ) -> Any:
        """Draw the critical-difference diagram, and return its axes.

        A bar joins methods that Nemenyi's test cannot tell apart.
        """
        import matplotlib.pyplot as plt
        from scikit_posthocs import critical_difference_diagram

        ranks = self._testable(measure, mask)
        n, k = ranks.shape
        if ax is None:
            size = 7, 1.5 + 0.14 * k
            _, ax = plt.subplots(figsize=size, layout="constrained")
        marked = _given_zeros(self._rows(measure, mask))
        names = [_plain(name) + "†" * (name in marked) for name in ranks]
        apart = self.posthoc(measure, mask).to_numpy() < alpha
        critical_difference_diagram(
            pd.Series(ranks.mean().to_numpy(), names),
            pd.DataFrame(1.0 - apart, names, names),
            ax=ax,
            label_fmt_left="{label} ({rank:.1f}) ",
            label_fmt_right=" ({rank:.1f}) {label}",
            color_palette=dict.fromkeys(names, "0.2"),
            elbow_props={"linewidth": 0.8, "linestyle": "-"},
            crossbar_props={"color": "C0", "linewidth": 3, "linestyle": "-"},
        )
        gap = self.critical_difference(measure, mask, alpha=alpha)
        title = _plain(self._rows(measure, mask).measure.iloc[0])
        ax.grid(False)
        ax.set_title(
            f"Mean rank by {title.replace('_', ' ')} on {n} data sets\n"
            f"Critical difference {gap:.2f}; Friedman's p = "
            f"{self.friedman(measure, mask).pvalue:.2g}"
            + ("; † NaN was read as 0" if marked else "")
        )
        return ax

    def to_latex(
        self,
        measure: str | None = None,
        mask: str | None = None,
        *,
        digits: int = 3,
        document: bool = False,
    ) -> str:
        """A table for each measure and mask, with the best means in bold.

        By default all the measures are shown. The tables need no package;
        with ``document`` they are wrapped in one that compiles as it is. A
        method or a data set without a single figure is named in the caption,
        and gets no row or column.
        """
        check_count(digits, "digits", least=0)
        measures = self.greater_is_better if measure is None else [measure]
        tables = [
            self._table(rows, digits)
            for each in measures
            for _, rows in self._rows(each, mask).groupby("mask", sort=False)
            if rows["mean"].notna().any()
        ]
        return report.to_latex(tables, document=document)

    def _table(self, rows: pd.DataFrame, digits: int) -> report.Table:
        measure, mask = rows.iloc[0][["measure", "mask"]]
        higher, marked = self.greater_is_better[measure], _given_zeros(rows)
        valued = rows.dropna(subset="mean")
        methods, data = {*valued.method}, {*valued.dataset}
        absent = sorted({*rows.method} - methods | {*rows.dataset} - data)
        caption = (
            f"{measure.replace('_', ' ')} ({'higher' if higher else 'lower'} "
            f"is better); mask: {mask}. Mean ± standard deviation over the "
            "runs, with the best in bold, and the mean rank on all data sets."
            + f" No figure for {', '.join(absent)}." * bool(absent)
            + " †: NaN was read as 0." * bool(marked)
        )
        rows = rows[rows.method.isin(methods) & rows.dataset.isin(data)]
        text = report.pivot(rows, "method", "dataset", digits)
        means = rows.pivot(index="method", columns="dataset", values="mean")
        means = means.reindex_like(text).map(lambda x: round(x, digits))
        bold = means == (means.max() if higher else means.min())
        rank = self.dataset_ranks(measure, mask).mean().map("{:.2f}".format)
        text.insert(len(data), "Rank", rank, allow_duplicates=True)
        bold.insert(len(data), "Rank", False, allow_duplicates=True)
        text = text.rename(index={name: f"{name}†" for name in marked})
        return report.Table(caption, text, bold)

    def _rows(self, measure: str | None, mask: str | None) -> pd.DataFrame:
        if measure is None:
            measure = next(iter(self.greater_is_better))
        check_choice(measure, "measure", self.greater_is_better)
        rows = self.summary[self.summary.measure == measure]
        if mask is None:
            return rows
        check_choice(mask, "mask", list(rows["mask"].unique()))
        return rows[rows["mask"] == mask]

    def _testable(self, measure: str | None, mask: str | None) -> pd.DataFrame:
        ranks = self.dataset_ranks(measure, mask)
        if min(ranks.shape) < 2:
            raise ValueError(
                "A test of ranks needs two methods or more, and two data sets "
                f"with a value; there are {ranks.shape[1]} and {len(ranks)}."
            )
        return ranks


def _given_zeros(summary: pd.DataFrame) -> list[str]:
    """The methods that were given 0 for NaN in some of these rows."""
    marked = summary.reindex(columns=[AS_ZERO])[AS_ZERO].eq(True)
    return list(summary.method[marked].unique())


def _plain(text: str) -> str:
    """Matplotlib would read what lies between two dollars as maths."""
    return text.replace("$", r"\$")
