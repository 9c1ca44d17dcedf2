"""The result of `compare`: means, ranks, tests, tables and the diagram."""

import json
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from mlnotes._checks import check_choice, check_count, check_share
from mlnotes._sweeps import as_point
from mlnotes.datasets.tables.cells import FORMULA_GUARD
from mlnotes.experiments import report
from mlnotes.experiments._runner.store import check_format
from mlnotes.experiments._runner.worker import FINISHED
from mlnotes.experiments.choices import AT_EDGE, CHOSEN
from mlnotes.experiments.paper_table import paper_table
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
        NaN out, and was given 0 instead. ``chosen`` has the settings that
        tuning chose, and ``at_edge`` those at an end of their grid.
    edges : data frame
        For each ``method`` and ``setting`` at an end of its grid, the
        ``share`` of the method's runs that chose it. Widen the grid if that
        is large.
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
        texts = "dataset", "mask", "method", "message", CHOSEN, AT_EDGE
        names = dict.fromkeys(texts, str)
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
        usual = self.edges.query("share > 0.5").itertuples()
        edges = ", ".join(f"{row.method} ({row.setting})" for row in usual)
        return (
            f"Comparison (cells: {cells}). Mean ranks:\n{self.ranks.round(2)}"
            + (f"\nNaN was read as 0 for {marked}." if marked else "")
            + (f"\nMost runs chose a grid's edge: {edges}." if edges else "")
        )

    @cached_property
    def edges(self) -> pd.DataFrame:
        """See the class."""
        runs = self.cells.reindex(columns=["method", AT_EDGE])
        runs["setting"] = (
            runs[AT_EDGE].astype("string").fillna("").str.split("; ")
        )
        found = runs.explode("setting").query("setting != ''")
        counts = found.groupby(["method", "setting"], sort=False).size()
        edges = counts.reset_index(name="share")
        edges["share"] /= edges.method.map(runs.method.value_counts())
        return edges.sort_values("share", ascending=False, ignore_index=True)

    def select(
        self,
        *,
        methods: Iterable[str] | None = None,
        datasets: Iterable[str] | None = None,
        masks: Iterable[str] | None = None,
    ) -> "Comparison":
        """Some of the methods, data sets or masks, in that order, ranked anew.

        The name of a sweep, such as ``"independent"``, stands for all its
        points. Methods that are chosen after seeing the results spoil a test.
        """
        cells = self.cells
        wanted = {"method": methods, "mask": masks, "dataset": datasets}
        for column, names in wanted.items():
            if names is None:
                continue
            exact = {name: [name] for name in self.cells[column].unique()}
            meant: dict[str, list[str]] = {}
            for name in exact:
                if point := as_point(name):
                    meant.setdefault(point.curve, []).append(name)
            meant |= exact
            order = []
            for name in [names] if isinstance(names, str) else names:
                check_choice(name, f"each {column}", meant)
                order += meant[name]
            place = cells[column].map({n: order.index(n) for n in order})
            cells = cells.iloc[np.argsort(place.to_numpy(float), stable=True)]
            cells = cells.iloc[: place.count()]
        if cells.empty:
            raise ValueError("The selection holds no cell.")
        return Comparison(cells.reset_index(drop=True), self.greater_is_better)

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

    def versus(
        self, method: str, measure: str | None = None, mask: str | None = None
    ) -> pd.DataFrame:
        """Test one method against each of the others, over the data sets.

        A row for each rival has the method's ``wins``, ``ties`` and ``losses``
        and its mean ``gain``, which is positive where it is better. ``p`` is
        that of Wilcoxon's two-sided signed-rank test, and ``p_holm`` allows
        for the number of rivals by Holm's rule. Each data set counts once, by
        its mean over the masks, so p is never below 0.05 with fewer than six.
        Having no result is the largest loss, and is no part of ``gain``.
        """
        rows = self._rows(measure, mask)
        names = list(rows.method.unique())
        check_choice(method, "method", names)
        sign = 1 if self.greater_is_better[rows.measure.iloc[0]] else -1
        means = sign * rows.pivot(
            index=["dataset", "mask"], columns="method", values="mean"
        ).dropna(how="all")
        means = (
            means.groupby("dataset").mean(skipna=False).reindex(columns=names)
        )
        rivals = means.drop(columns=method).rename_axis(columns="rival")
        gains = rivals.rsub(means[method], axis=0).round(12)
        by_default = (
            rivals.isna().astype(int).sub(means[method].isna(), axis=0)
        )
        filled = gains.fillna(
            by_default * (1 + np.nan_to_num(gains.abs().max()))
        )
        table = pd.DataFrame(
            {
                "wins": (filled > 0).sum(),
                "ties": (filled == 0).sum(),
                "losses": (filled < 0).sum(),
                "gain": gains.mean(),
                "p": {name: _wilcoxon(filled[name]) for name in filled},
            },
            rivals.columns,
        )
        p = table.p.sort_values()
        adjusted = (p * np.arange(len(p), 0, -1)).cummax().clip(upper=1)
        return table.assign(p_holm=adjusted)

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
        from mlnotes.experiments.figures import rank_diagram

        rows, ranks = self._rows(measure, mask), self._testable(measure, mask)
        marked = {name: f"{name}†" for name in _given_zeros(rows)}
        gap = self.critical_difference(measure, mask, alpha=alpha)
        title = (
            f"Mean rank by {rows.measure.iloc[0].replace('_', ' ')} on "
            f"{len(ranks)} data sets\nCritical difference {gap:.2f}; "
            f"Friedman's p = {self.friedman(measure, mask).pvalue:.2g}"
            + ("; † NaN was read as 0" if marked else "")
        )
        apart = self.posthoc(measure, mask).to_numpy() < alpha
        return rank_diagram(ranks.mean().rename(marked), apart, title, ax)

    def plot_curves(
        self, measure: str | None = None, *, against: str | None = None
    ) -> Any:
        """Draw the means against what was swept, and return the figure.

        Each data set has a panel, and a band is one standard deviation over
        the runs. ``against`` is ``"missing"``, for the rate of `masks.sweep`,
        or the parameter of `sweep`; by default the first that there is.
        Against a parameter, the other methods are level lines.
        """
        from mlnotes.experiments.figures import curves

        rows = self._rows(measure, None)
        marked = {name: f"{name}†" for name in _given_zeros(rows)}
        return curves(rows, against, marked)

    def to_latex(
        self,
        measure: str | None = None,
        mask: str | None = None,
        *,
        digits: int = 3,
        document: bool = False,
        reference: str | None = None,
        label: str | None = None,
    ) -> str:
        """One table for a measure, or by default one for each.

        It has a row for each data set and mask, and a column for each method.
        The best means are bold. Marks show where ``reference``, by default the
        first method, wins or loses by a paired t-test over the runs, and a row
        counts them. The table shrinks to fit its page; to keep it legible,
        `select` a dozen methods at most.

        It needs the packages booktabs and graphicx. With ``document`` it is
        wrapped in one that compiles as it is. ``label`` replaces the table's
        own, such as ``tab:micro-f1``.
        """
        check_count(digits, "digits", least=0)
        if label is not None and measure is None:
            raise ValueError("A label names one table, so give the measure.")
        methods = list(self._rows(measure, mask).method.unique())
        reference = methods[0] if reference is None else reference
        check_choice(reference, "reference", methods)
        tables = [
            paper_table(
                *(rows, self.cells, self.dataset_ranks(each, mask).mean()),
                higher=self.greater_is_better[each],
                reference=reference,
                digits=digits,
                label=label,
            )
            for each in ([measure] if measure else self.greater_is_better)
            if (rows := self._rows(each, mask))["mean"].notna().any()
        ]
        return report.joined(tables, "booktabs,graphicx", whole=document)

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


def _wilcoxon(gains: pd.Series) -> float:
    """Ties are left out."""
    return stats.wilcoxon(gains[gains != 0]).pvalue if gains.any() else 1.0
