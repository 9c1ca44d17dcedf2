"""Means, deviations and paired t-tests, beside the published figures."""

from collections.abc import Sequence
from importlib.resources import files
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from mlnotes._typing import Array
from mlnotes.experiments.data_sources import Source
from mlnotes.experiments.preprocessing import feature_kind
from mlnotes.experiments.protocol import Protocol
from mlnotes.experiments.timed_process import FINISHED

NOT_RERUN = "not rerun"
LOSSES = ("ranking_loss", "one_error", "coverage", "hamming_loss")
_SIZES = ["rows", "features", "labels", "cardinality"]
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


def describe(paper: str, sources: Sequence[Source]) -> pd.DataFrame:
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
    n = len(difference)
    if n < 2:
        return np.nan
    if np.ptp(difference) < 1e-12:
        return float(abs(difference[0]) < 1e-12)
    t = difference.mean() / difference.std(ddof=1) * np.sqrt(n)
    return float(2 * stats.t.sf(abs(t), n - 1))


def summarise(
    protocol: Protocol, cells: pd.DataFrame, sources: Sequence[Source]
) -> pd.DataFrame:
    """A row for each data set, ratio, measure and method.

    A mean is given only if all its runs finished. ``p_value`` and
    ``verdict`` compare a method with the paper's own, at 95%. ``best``
    marks the best mean and those that the test cannot tell from it.
    """
    cells = cells[cells.part.isin(["tables", "curves"])]
    place = ["part", "dataset", "ratio"]
    rows = [
        dict(zip(place, where, strict=True)) | row
        for where, group in cells.groupby(place, sort=False)
        for measure in protocol.measures
        for row in _compare(group, measure, protocol.name)
    ]
    figures = _published_figures(protocol)
    names = {source.name: source.published for source in sources}
    for row in rows:
        key = row["ratio"], row["measure"], row["method"]
        row |= figures.get((names[row["dataset"]], *key), {})
    labels = ["dataset", "ratio", "measure", "method"]
    rows += [
        dict(zip(labels, key, strict=True), part="tables", status=NOT_RERUN)
        | figure
        for key, figure in figures.items()
        if key[0] not in names.values()
    ]
    return pd.DataFrame(rows, columns=_COLUMNS)


def _compare(
    group: pd.DataFrame, measure: str, reference: str
) -> list[dict[str, Any]]:
    sign = -1 if measure in LOSSES else 1
    rows, values = [], {}
    for method, runs in group.groupby("method", sort=False):
        status = next((s for s in runs.status if s != FINISHED), FINISHED)
        row = {"measure": measure, "method": method, "status": status}
        rows.append(row | {"runs": len(runs)})
        if status == FINISHED:
            # Every method lists its seeds and folds in the same order.
            values[method] = runs[measure].astype(float).dropna()
    values = {name: runs for name, runs in values.items() if len(runs)}
    if not values:
        return rows
    best = max(values.values(), key=lambda runs: sign * runs.mean())

    def p_value(a: pd.Series, b: pd.Series) -> float:
        paired = len(a) == len(b)
        return paired_p_value(a.to_numpy(), b.to_numpy()) if paired else np.nan

    for row in rows:
        if (own := values.get(row["method"])) is None:
            continue
        row |= {"mean": own.mean(), "std": own.std()}
        row["best"] = own.mean() == best.mean() or p_value(own, best) >= 0.05
        if reference in values and row["method"] != reference:
            row["p_value"] = p = p_value(own, values[reference])
            ahead = sign * (own.mean() - values[reference].mean()) > 0
            if not np.isnan(p):
                verdict = "better" if ahead else "worse"
                row["verdict"] = verdict if p < 0.05 else "tie"
    return rows


def _published_figures(protocol: Protocol) -> dict[tuple, dict[str, float]]:
    """By (the paper's data set, ratio, our measure, our method)."""
    # Either average may be what the WELL paper prints as Macro-F1.
    readings = {"macro_f1_as_printed": ["row_f1", "label_f1"]}
    return {
        (row.dataset, row.ratio, measure, name): {
            "published": row.mean,
            "published_std": row.std,
        }
        for row in published(protocol.name).itertuples()
        for measure in readings.get(row.measure, [row.measure])
        for name, method in protocol.methods.items()
        if method.published == row.method
    }
