"""Every method of the book on one bench, with one budget and one threshold.

Each data set is cut to 500 rows and its 20 commonest labels, and its rows are
scaled to length 1, so that the same four candidates suit them all.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer

from mlnotes import baselines, datasets
from mlnotes.completion.estimator import LabelCompleter
from mlnotes.datasets import Dataset
from mlnotes.experiments import controls
from mlnotes.experiments.bench import compare
from mlnotes.experiments.results import Comparison
from mlnotes.experiments.sources import commonest_labels, subset
from mlnotes.experiments.tuned import Tuned
from mlnotes.features.scaling import Scaler
from mlnotes.lrc import MLLRC
from mlnotes.masks import MASKS
from mlnotes.well import WELL, WELLCV

DATA = (
    *("scene", "medical", "emoji", "emotions"),
    *("tmc2007_500", "enron", "yeast", "cal500"),
)
ROWS, LABELS = 500, 20
SEEDS = (0, 1, 2)
MEASURES = {
    "predict": ["average_precision", "mean_average_precision", "micro_f1"],
    "complete": ["hidden_average_precision", "micro_f1"],
}

_RIDGE = {"penalty": [0.5, 2, 8, 32]}
_NUCLEAR = {"penalty": [0.75, 1.5, 3, 6]}
_DOUBTFUL = {"penalty": [0.02, 0.08, 0.32, 1.28]}
_SVM = {"C": [0.3, 1, 3, 10]}
_PULL = {"pull": [0.5, 2, 8, 32]}
# A ranking settles long before the solvers' default tolerances.
_LATER: dict[str, Any] = {"scale": False, "tol": 1e-4}
_BY_GAP: dict[str, Any] = {"scale": False, "tol": 1e-3}

# Each estimator, with its four candidates or None if it needs none.
METHODS: dict[str, tuple[Any, Any]] = {
    "Do nothing": (baselines.DoNothing(), None),
    "Label frequency": (baselines.LabelFrequency(), None),
    "Ridge": (baselines.Ridge(), _RIDGE),
    "Ridge, tagged rows": (controls.TaggedRowsRidge(), _RIDGE),
    "Ridge + other labels": (controls.RidgeWithLabels(), _RIDGE),
    "Reduced-rank ridge": (baselines.ReducedRankRidge(), None),
    # With no nuclear norm, this lambda3 holds S at the identity.
    "Kernel ridge": (
        MLLRC(1, 0, 1e4, kernel="rbf"),
        {"lambda1": [0.25, 1, 4, 16]},
    ),
    "ML-LRC": (MLLRC(tol=1e-4), {"lambda1": [1.5, 8], "lambda3": [2, 6]}),
    "ML-LRC, kernel": (
        MLLRC(kernel="rbf", tol=1e-4),
        {"lambda1": [0.75, 4], "lambda3": [2, 6]},
    ),
    "ML-LRC's YS": (
        controls.SupplementedLabels(tol=1e-4),
        {"lambda2": [1, 10], "lambda3": [2, 4]},
    ),
    "WELL": (WELL(), _PULL),
    "WELLCV": (WELLCV(), None),
    "WELLMINUS": (baselines.WELLMinus(), _PULL),
    "LabelCompleter": (LabelCompleter(self_check=False), None),
    "EASE": (baselines.EASE(), {"penalty": [3, 10, 30, 100]}),
    "ML-kNN": (baselines.MLkNN(), {"k": [5, 10, 20, 40]}),
    "MLLS": (
        baselines.MLLS(),
        [{"alpha": [w], "beta": [w]} for w in (5e-4, 2e-3, 8e-3, 3.2e-2)],
    ),
    "LSG21": (baselines.LSG21(tol=1e-2), {"gamma": [0.1, 0.3, 1, 3]}),
    "RankSVM": (baselines.RankSVM(tol=3e-2), _SVM),
    "Elkan-Noto": (baselines.ElkanNoto(cv=3), {"C": [0.1, 0.3, 1, 3]}),
    "Biased SVM": (baselines.BiasedSVM(), {"C": [0.1, 0.3, 1, 3]}),
    "Iterative SVM": (baselines.IterativeSVM(), _SVM),
    "MAXIDE": (baselines.MAXIDE(**_BY_GAP), _NUCLEAR),
    "LEML": (baselines.LEML(**_LATER), _NUCLEAR),
    "PU completion": (
        baselines.PUMatrixCompletion(**_BY_GAP),
        _NUCLEAR,
    ),
    "Propensity-weighted": (
        baselines.PropensityWeighted(**_LATER),
        {"penalty": [0.2, 0.8, 3.2, 12.8]},
    ),
    "Assume negative": (
        baselines.SinglePositive(loss="assume_negative", **_LATER),
        {"penalty": [0.05, 0.2, 0.8, 3.2]},
    ),
    "Weighted negatives": (
        baselines.SinglePositive(loss="weighted", **_LATER),
        _DOUBTFUL,
    ),
    "Entropy": (baselines.SinglePositive(loss="entropy", **_LATER), _DOUBTFUL),
    "LSML": (baselines.LSML(**_LATER), {"penalty": [0.1, 0.25, 0.6, 1.5]}),
    "GLOCAL": (baselines.GLOCAL(**_LATER), {"penalty": [0.75, 2, 5, 12]}),
}
# A new row shows no labels, so on it these are ridge or label frequency.
ONLY_COMPLETE = ("Ridge + other labels", "ML-LRC's YS", "EASE")


def load(name: str) -> Dataset:
    """A data set as the leaderboard cuts it."""
    data = datasets.load(name, progress=False)
    rows = np.random.default_rng(0).permutation(len(data.Y))[:ROWS]
    return commonest_labels(subset(data, np.sort(rows)), LABELS)


def methods(task: str) -> dict[str, Any]:
    """The leaderboard's estimators for a task, each behind its search."""
    return {
        name: estimator if grid is None else Tuned(estimator, grid, task=task)
        for name, (estimator, grid) in METHODS.items()
        if task == "complete" or name not in ONLY_COMPLETE
    }


def run(
    task: str,
    estimators: Mapping[str, Any] | None = None,
    data: Sequence[str] = DATA,
    **options: Any,
) -> Comparison:
    """`compare` under the leaderboard's rules, which ``options`` may change.

    By default it runs all of `methods`.
    """
    rules: dict[str, Any] = {
        "masks": list(MASKS),
        "measures": MEASURES[task],
        "seeds": SEEDS,
        "preprocess": make_pipeline(Scaler(), Normalizer()),
        "cut": "count",
        "tell_keep_rate": True,
        "name": f"leaderboard-{task}",
    }
    return compare(
        methods(task) if estimators is None else estimators,
        [load(name) for name in data],
        task=task,
        **rules | options,
    )
