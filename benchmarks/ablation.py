"""Take each idea out of the completer, and measure what is lost.

It rewrites ``book/results/ablation.csv``.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from benchmarks import cases
from benchmarks.harness import Row, write_results
from mlnotes import LabelCompleter, masks, metrics
from mlnotes.completion import (
    amount,
    evidence,
    hidden_counts,
    mechanisms,
    model,
)
from mlnotes.completion.ranking import cooccurrence, features
from mlnotes.regression import keep_rate

Change = AbstractContextManager[Any]
# On these, an incautious guess does harm.
FRAGILE = ["emoji", "cooking"]
MASKS = cases.HABITS | {
    "large quota": lambda X, Y, seed: masks.keep_per_row(Y, 0.6, seed)
}


def without_input(name: str) -> Change:
    """Zero one input of the stack."""
    whole = features._inputs

    def inputs(*arguments: Any) -> features.Inputs:
        return [(k, (k != name) * values) for k, values in whole(*arguments)]

    return patch.object(features, "_inputs", inputs)


def without_score(name: str) -> Change:
    """Zero one score of the softmax."""
    whole = cooccurrence.Cooccurrence.scores

    def scores(*arguments: Any) -> np.ndarray:
        found = whole(*arguments)
        found[list(cooccurrence.PRIOR).index(name)] = 0
        return found

    return patch.object(cooccurrence.Cooccurrence, "scores", scores)


CHANGES: dict[str, Callable[[], Change]] = {
    "nothing": nullcontext,
    **{
        f"stack: {name}": partial(without_input, name)
        for name in features.PRIOR
        if "name" not in name and name != "constant"
    },
    **{
        f"softmax: {name}": partial(without_score, name)
        for name in cooccurrence.PRIOR
    },
    "label totals": lambda: patch.object(
        amount, "label_factors", lambda cells, targets, slack: 1.0
    ),
    "quota": lambda: patch.object(
        evidence.Evidence, "suggests_a_quota", lambda *_: False
    ),
    "quota's margin": lambda: patch.object(evidence, "QUOTA_MARGIN", 1.0),
    "quota's excess": lambda: patch.object(
        hidden_counts.QuotaCounts,
        "__call__",
        lambda _, shown, z: shown.clip(1) * 1.0,
    ),
    "slight long tail": lambda: patch.object(
        mechanisms.Auto, "tail_odds", 1.0
    ),
    "lost rows": lambda: patch.object(
        amount, "loss_explains", lambda *_: False
    ),
    "backlog": lambda: patch.object(amount, "loss_explains", lambda *_: True),
    "precision below 1": lambda: patch.object(keep_rate, "PRECISION", 0.999),
    "steadiness": lambda: patch.object(keep_rate, "STEADY", 1e-9),
    "all caution": lambda: patch.object(keep_rate, "LEAST_CERTAINTY", 1.0),
}


def run(name: str) -> list[dict[str, Any]]:
    """One record for each habit, seed and change, on one data set."""
    X, truth = cases.load(name)
    records = []
    for habit, mask in MASKS.items():
        for seed in cases.SEEDS[:1]:
            Y = mask(X, truth, seed)
            with _one_design():
                for removed, change in CHANGES.items():
                    with change():
                        done = LabelCompleter(self_check=False).fit(X, Y)
                    precision = metrics.hidden_average_precision(
                        truth, done.scores_, Y
                    )
                    wrong = np.sum((done.scores_ > 0.5) != truth)
                    records.append(
                        {
                            "removed": removed,
                            "dataset": name,
                            "habit": habit,
                            "average_precision": precision,
                            "wrong": wrong / np.sum(truth != Y) - 1,
                        }
                    )
    return records


def _one_design() -> Change:
    """No change touches the design matrix, so compute it only once."""
    made, make = [], model.Design

    def design(X: Any, _: np.random.Generator) -> Any:
        if not made:  # with its own seed, so that every fit draws alike
            made.append(make(X, np.random.default_rng(0)))
        return made[0]

    return patch.object(model, "Design", design)


def measure() -> list[Row]:
    """What each removal costs where it costs most."""
    names = FRAGILE + cases.DEVELOPMENT
    runs = Parallel(-1)(delayed(run)(name) for name in names)
    table = pd.DataFrame([record for part in runs for record in part])
    table = table.groupby(["removed", "dataset", "habit"], sort=False).mean()
    write_results("ablation", table.round(4).reset_index().to_dict("records"))
    change = (table - table.loc["nothing"]).query("removed != 'nothing'")
    rows = []
    for removed, cost in change.groupby("removed", sort=False):
        lost = -cost["average_precision"]
        rows += [
            Row(f"Without {removed}: AP lost", "mean", lost.mean()),
            Row(f"Without {removed}: AP lost", "most", lost.max()),
            Row(f"Without {removed}: more wrong", "most", cost["wrong"].max()),
        ]
    return rows
