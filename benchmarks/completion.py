"""Label completion: the twenty cells, and yeast under WELL's protocol.

It also rewrites ``book/results/completion.csv``. The controls get the keep
rate that the completer estimated, and its rule for the cut.
"""

from collections.abc import Iterator
from typing import Any

import pandas as pd
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from benchmarks.harness import Row, write_results
from mlnotes import LabelCompleter, baselines, datasets, masks, metrics
from mlnotes._typing import Array, Matrix
from mlnotes.experiments.controls import CONTROLS, Control
from mlnotes.experiments.summary import published
from mlnotes.features.scaling import Scaler

ROWS = 1500
MASKS = {"quota": masks.keep_per_row, "random": masks.keep_at_random}
# The recipe was developed on these five with seed 0: the twenty cells.
DEVELOPMENT = ["yeast", "enron", "tmc2007_500", "emotions", "cal500"]
OTHERS = ["scene", "medical", "birds", "corel5k"]
PUBLISHED_WELL = (
    published("well")
    .query("dataset == 'yeast' and method == 'WELL'")
    .pivot(index="ratio", columns="measure", values="mean")
    .rename(columns={"macro_f1_as_printed": "samples_f1"})
)[["hamming_loss", "samples_f1", "micro_f1"]]


def cells(name: str) -> Iterator[tuple[str, str, float, int]]:
    """The group, mask, ratio and seed of each run on one data set."""
    groups = {"twenty cells": 0, "other seed": 1}
    if name in OTHERS:
        groups = {"other data": 0}
    for group, seed in groups.items():
        for mask in MASKS:
            for ratio in (0.3, 0.5):
                yield group, mask, ratio, seed
    if name == "yeast":
        for ratio in PUBLISHED_WELL.index:
            for seed in range(5):
                yield "WELL's protocol", "quota", ratio, seed


def methods(X: Matrix, Y: Array) -> dict[str, Any]:
    """Each method by name, fitted to the observed labels."""
    completer = LabelCompleter().fit(X, Y)
    rate, scaled = completer.keep_rate_, Scaler().fit_transform(X)
    return {
        "completer": completer,
        "completer, no features": LabelCompleter(rate).fit(None, Y),
        "do nothing": baselines.DoNothing().fit(X, Y),
        **{name: Control(name, rate).fit(scaled, Y) for name in CONTROLS},
    }


def judge(model: Any, truth: Array, Y: Array) -> dict[str, float]:
    """Measure a fitted method. Its labels are cut for F1, unless stated."""
    F, ranking = model.transduction_, model.scores_
    likely = getattr(model, "probabilities_", ranking) > 0.5
    return {
        "true_rate": Y.sum() / truth.sum(),
        "rate_used": getattr(model, "keep_rate_", 1.0),
        "average_precision": metrics.hidden_average_precision(
            truth, ranking, Y
        ),
        "hamming_loss": metrics.hamming_loss(truth, F),
        "hamming_loss_at_half": metrics.hamming_loss(truth, likely),
        "samples_f1": metrics.f1(truth, F, "samples"),
        "micro_f1": metrics.f1(truth, F, "micro"),
        "micro_f1_at_half": metrics.f1(truth, likely, "micro"),
        "added": (F > Y).sum(),
        "added_wrongly": (truth < F).sum(),
    }


def run(name: str) -> Iterator[dict[str, Any]]:
    """One record for each cell of a data set and each method."""
    data = datasets.load(name)
    X, truth = data.X[:ROWS], data.Y[:ROWS]
    for group, mask, ratio, seed in tqdm(list(cells(name)), desc=name):
        Y = MASKS[mask](truth, ratio, random_state=seed)
        for method, model in methods(X, Y).items():
            yield {
                "group": group,
                "dataset": name,
                "rows": len(truth),
                "mask": mask,
                "ratio": ratio,
                "seed": seed,
                "method": method,
            } | {k: round(v, 4) for k, v in judge(model, truth, Y).items()}


def targets(records: list[dict[str, Any]]) -> list[Row]:
    """Set the completer's figures against their targets."""
    table = pd.DataFrame(records).set_index(["group", "method"]).sort_index()
    ours = table.loc["twenty cells", "completer"]
    nothing = table.loc["twenty cells", "do nothing"]
    harm = ours["hamming_loss"].to_numpy() - nothing["hamming_loss"].to_numpy()
    yeast = table.loc["WELL's protocol", "completer"]
    yeast = yeast.groupby("ratio")[list(PUBLISHED_WELL)].mean()
    wins = ((yeast - PUBLISHED_WELL) * [-1, 1, 1] > 0).to_numpy().sum()
    precision, f1 = ours["average_precision"].mean(), yeast["micro_f1"][0.2]
    above = "Hamming loss above doing nothing"
    return [
        Row("Completer: cells better than WELL's", "yeast", wins, at_least=15),
        Row("Completer: micro-F1 at 20%", "yeast", f1, at_least=0.70),
        Row(
            "Completer: average precision",
            "20 cells",
            precision,
            at_least=0.55,
        ),
        Row(f"Completer: most {above}", "20 cells", harm.max(), at_most=0.01),
        Row(f"Completer: mean {above}", "20 cells", harm.mean(), at_most=0),
    ]


def measure() -> list[Row]:
    """The targets on yeast and on the twenty cells."""
    with threadpool_limits(1):
        records = [each for name in DEVELOPMENT + OTHERS for each in run(name)]
    write_results("completion", records)
    return targets(records)
