"""Means, deviations and paired t-tests, beside the published figures."""

from collections.abc import Sequence
from importlib.resources import files
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from mlnotes._typing import Array
from mlnotes.experiments.papers.protocol import (
    PaperData,
    Protocol,
    feature_kind,
)
from mlnotes.experiments.results import summarise

NOT_RERUN = "not rerun"
_SIZES = ["rows", "features", "labels", "cardinality"]
_CASE = ["part", "dataset", "ratio"]
_KEY = ["in_paper", "ratio", "measure", "method"]
_COLUMNS = [
    *("part", "dataset", "ratio", "measure", "method", "status", "runs"),
    *("mean", "std", "published", "published_std", "p_value", "verdict"),
    "best",
]


def published(paper: str) -> pd.DataFrame:
    """The printed tables of ``"mllrc"`` or ``"well"``, a figure a row.

    Examples
    --------
    >>> published("well").iloc[0].tolist()[1:5]
    ['yeast', np.float64(0.2), 'WELL', 'hamming_loss']
    """
    frame = _read(paper).rename(columns={"value": "mean", "metric": "measure"})
    return frame.assign(ratio=1.0, std=np.nan) if paper == "mllrc" else frame


def _read(name: str) -> pd.DataFrame:
    with (files(__package__) / "data" / f"{name}.csv").open("rb") as file:
        return pd.read_csv(file)


def describe(paper: str, sources: Sequence[PaperData]) -> pd.DataFrame:
    """The sizes of the data sets, beside those that the paper gives."""
    printed = _read("datasets")
    printed = printed[printed.paper == paper].drop(columns="paper")
    printed.columns = ["in_paper", *(f"published_{s}" for s in _SIZES)]
    measured = pd.DataFrame(
        {
            "dataset": source.name,
            "in_paper": source.published,
            "stand_in": source.stand_in,
            "kind": feature_kind(source.data.X),
            "rows": source.data.X.shape[0],
            "features": source.data.X.shape[1],
            "labels": source.data.Y.shape[1],
            "cardinality": np.nansum(source.data.Y, axis=1).mean(),
            "unlabelled": np.sum(np.nansum(source.data.Y, axis=1) == 0),
            "unknown_as_zero": np.isnan(source.data.Y).any(),
            "sha256": source.digest,
        }
        for source in sources
    )
    absent = printed[~printed.in_paper.isin(measured.in_paper)]
    absent = absent.assign(dataset=absent.in_paper, stand_in=False)
    beside = measured.merge(printed, on="in_paper", how="left")
    return pd.concat([beside, absent], ignore_index=True)


def paired_p_value(a: Array, b: Array) -> float:
    """The two-sided p-value of the paired t-test; NaN for a single pair.

    Methods that do nothing give equal differences, where the statistic is
    0/0 or infinite: the p-value is then 1 or 0.

    Examples
    --------
    >>> round(paired_p_value([1, 2, 4], [0, 0, 0]), 4)
    0.1181
    """
    difference = np.subtract(a, b)
    if len(difference) < 2:
        return np.nan
    if np.ptp(difference) < 1e-12:
        return float(abs(difference[0]) < 1e-12)
    return float(stats.ttest_rel(a, b).pvalue)


def beside_published(
    protocol: Protocol, cells: pd.DataFrame, sources: Sequence[PaperData]
) -> pd.DataFrame:
    """A row for each data set, ratio, metric and method.

    ``p_value`` and ``verdict`` compare a method with the paper's own, at 95%.
    ``best`` marks the best mean and those that the test cannot tell from it.
    """
    cells = cells[cells.part.isin(["tables", "curves"])]
    directions = {k: v.greater_is_better for k, v in protocol.measures.items()}
    tested = [
        _with_tests(rows, runs.set_index("method")[measure], protocol.name)
        for _, runs in cells.groupby(_CASE, sort=False)
        for measure, rows in summarise(runs, directions, *_CASE).groupby(
            "measure", sort=False
        )
    ]
    summary = (
        pd.concat(tested) if tested else pd.DataFrame(columns=_COLUMNS[:9])
    )
    names = {source.name: source.published for source in sources}
    figures = _published_figures(protocol)
    summary = summary.assign(in_paper=summary.dataset.map(names))
    absent = figures[~figures.in_paper.isin(names.values())]
    parts = [
        summary.merge(figures, "left", _KEY),
        absent.assign(
            dataset=absent.in_paper, part="tables", status=NOT_RERUN
        ),
    ]
    return pd.concat(parts, ignore_index=True).reindex(columns=_COLUMNS)


def _with_tests(
    rows: pd.DataFrame, values: pd.Series, reference: str
) -> pd.DataFrame:
    """``values`` has the runs by method, each in the same order."""
    ranks = rows.dropna(subset="mean").set_index("method")["rank"]
    runs = {
        name: values[[name]].dropna().to_numpy(float) for name in ranks.index
    }

    def p_value(a: str, b: str) -> float:
        is_paired = b in runs and len(runs[a]) == len(runs[b])
        return paired_p_value(runs[a], runs[b]) if is_paired else np.nan

    tests: dict[str, dict[str, Any]] = {}
    for name, rank in ranks.items():
        is_best = rank == ranks.min() or p_value(name, ranks.idxmin()) >= 0.05
        tests[name] = {"best": bool(is_best)}
        if name != reference and not np.isnan(p := p_value(name, reference)):
            side = "better" if rank < ranks[reference] else "worse"
            tests[name] |= {
                "p_value": p,
                "verdict": side if p < 0.05 else "tie",
            }
    return rows.join(pd.DataFrame.from_dict(tests, "index"), on="method")


def _published_figures(protocol: Protocol) -> pd.DataFrame:
    """Under the paper's names of the data, and ours of everything else."""
    printed = published(protocol.name)
    # Either average may be what the WELL paper prints as Macro-F1.
    readings = {"macro_f1_as_printed": ["row_f1", "label_f1"]}
    ours = pd.Series({k: v.published for k, v in protocol.methods.items()})
    figures = printed.assign(
        in_paper=printed.dataset,
        measure=printed.measure.map(lambda name: readings.get(name, name)),
        method=printed.method.map(lambda name: ours.index[ours == name]),
        published=printed["mean"],
        published_std=printed["std"],
    )
    figures = figures.explode("measure").explode("method")
    return figures.dropna(subset="method")[
        [*_KEY, "published", "published_std"]
    ]
