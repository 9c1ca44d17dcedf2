"""Label completion: the twenty cells, and yeast under WELL's protocol.

``python -m benchmarks.completion`` rewrites ``book/results/completion.csv``.
No method is told the keep rate, except where its name says so.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from tqdm import tqdm

from benchmarks.harness import Row, write_results
from mlnotes import baselines, datasets, masks, metrics
from mlnotes.completion.design_matrix import Design
from mlnotes.completion.model import complete, which_is_missing
from mlnotes.completion.scaling import Scaling
from mlnotes.completion.probabilities import best_cut_off

ROWS = 1500
MASKS = {"quota": masks.keep_per_row, "random": masks.keep_at_random}
# The recipe was developed on these five with seed 0: the twenty cells.
DEVELOPMENT = ["yeast", "enron", "tmc2007_500", "emotions", "cal500"]
OTHERS = ["scene", "medical", "birds", "corel5k"]
# Sun, Zhang and Zhou (2010), Table 1, for each ratio.
PUBLISHED_WELL = pd.DataFrame(
    {
        "hamming_loss": [0.197, 0.162, 0.139, 0.083, 0.074],
        "samples_f1": [0.523, 0.644, 0.703, 0.862, 0.877],
        "micro_f1": [0.517, 0.636, 0.706, 0.842, 0.861],
    },
    index=[0.2, 0.3, 0.4, 0.5, 0.6],
)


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


def methods(
    X: Any, design: Design, Y: np.ndarray, true_rate: float
) -> Iterator[tuple[str, np.ndarray, np.ndarray | None, float | None]]:
    """Each method's name, scores, completed labels and keep rate.

    The completer runs as `LabelCompleter` does, but without the self-check
    and with one design for all the masks of a data set.
    """
    observed = sparse.csr_array(Y, dtype=np.float32)
    scores, recipe = complete(design, observed, None, np.random.default_rng(0))
    yield "completer", scores, scores > best_cut_off(scores), recipe.rate
    g = recipe.chance.left_out(design, observed)
    yield "features (step 1)", g, None, None
    q, _ = which_is_missing(recipe.clues, recipe.weights, observed, g)
    yield "and other labels (steps 2, 3)", q, None, None

    yield "do nothing", Y, Y, None
    for name, model in {
        "label frequency, true rate": baselines.LabelFrequency,
        "EASE, true rate": baselines.EASE,
    }.items():
        done = model(keep_rate=true_rate).fit(X, Y)
        yield name, done.scores_, done.transduction_, true_rate
    ridge = baselines.Ridge().fit(X, Y)
    added = np.maximum(Y, ridge.predict(X))
    yield "tuned ridge", ridge.decision_function(X), added, None


def run(name: str) -> Iterator[dict[str, Any]]:
    """One record for each cell of a data set and each method."""
    data = datasets.load(name)
    X, truth = data.X[:ROWS], data.Y[:ROWS]
    X = Scaling(X)(X)
    design = Design(X, np.random.default_rng(0))
    for group, mask, ratio, seed in tqdm(list(cells(name)), desc=name):
        Y = MASKS[mask](truth, ratio, random_state=seed)
        true_rate = Y.sum() / truth.sum()
        for method, scores, F, rate in methods(X, design, Y, true_rate):
            figures = {"true_rate": true_rate, "rate_used": rate}
            figures["average_precision"] = metrics.hidden_average_precision(
                truth, scores, Y
            )
            if F is not None:
                figures["hamming_loss"] = metrics.hamming_loss(truth, F)
                figures["samples_f1"] = metrics.f1(truth, F, "samples")
                figures["micro_f1"] = metrics.f1(truth, F, "micro")
            yield {
                "group": group,
                "dataset": name,
                "rows": len(truth),
                "mask": mask,
                "ratio": ratio,
                "seed": seed,
                "method": method,
            } | {key: v and round(v, 4) for key, v in figures.items()}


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
    return targets([record for name in DEVELOPMENT for record in run(name)])


if __name__ == "__main__":
    results = [record for name in DEVELOPMENT + OTHERS for record in run(name)]
    print("Wrote", write_results("completion", results))
    for row in targets(results):
        print(f"{row.measure} ({row.data}): {row.value:.4g}, {row.verdict}")
