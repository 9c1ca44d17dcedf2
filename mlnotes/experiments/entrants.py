"""The methods of the leaderboard, and the settings that each may try."""

from typing import Any

import numpy as np

from mlnotes import baselines
from mlnotes.completion.estimator import LabelCompleter
from mlnotes.experiments import controls
from mlnotes.experiments.tuned import Tuned
from mlnotes.lrc import MLLRC, MLLRCCV
from mlnotes.well import WELL, WELLCV


def _grid(name: str, lowest: float, highest: float) -> dict[str, list[float]]:
    """Six values, evenly spaced in the logarithm."""
    values = np.geomspace(lowest, highest, 6)
    return {name: [float(f"{value:.2g}") for value in values]}


def _mllrc_grid(*lambda1: float) -> list[dict[str, Any]]:
    return [
        {"lambda1": lambda1, "lambda2": [lambda2], "lambda3": [lambda3]}
        for lambda2, lambda3 in [(4, 6), (1, 2), (4, 2)]
    ]


_RIDGE = _grid("penalty", 0.25, 64)
_NUCLEAR = _grid("penalty", 0.4, 12)
_DOUBTFUL = _grid("penalty", 0.01, 3)
_LOGISTIC = _grid("penalty", 0.02, 6)
_SVM = _grid("C", 0.1, 30)
_PULL = _grid("pull", 0.25, 64)
# A ranking settles long before the solvers' default tolerances.
_LATER: dict[str, Any] = {"scale": False, "tol": 1e-4}
_BY_GAP: dict[str, Any] = {"scale": False, "tol": 1e-3}


def _single(loss: str) -> Any:
    return baselines.SinglePositive(loss=loss, **_LATER)


# Each estimator, with its six candidates for rows of length 1, or None if it
# needs none. With so few labels LEML's rank cannot bind, so it is MAXIDE.
METHODS: dict[str, tuple[Any, Any]] = {
    "Do nothing": (baselines.DoNothing(), None),
    "Label frequency": (baselines.LabelFrequency(), None),
    "Ridge": (baselines.Ridge(), _RIDGE),
    "Ridge, tagged rows": (controls.TaggedRowsRidge(), _RIDGE),
    "Ridge + other labels": (controls.RidgeWithLabels(), _RIDGE),
    "Reduced-rank ridge": (
        baselines.ReducedRankRidge(criterion="average_precision"),
        None,
    ),
    # With no nuclear norm, this lambda3 holds S at the identity.
    "Kernel ridge": (
        MLLRC(1, 0, 1e4, kernel="rbf"),
        _grid("lambda1", 0.1, 30),
    ),
    "ML-LRC": (MLLRC(tol=1e-4), _mllrc_grid(1.5, 8)),
    "ML-LRC, kernel": (MLLRC(kernel="rbf", tol=1e-4), _mllrc_grid(0.75, 4)),
    "ML-LRC's YS": (
        controls.SupplementedLabels(tol=1e-4),
        {"lambda2": [1, 4, 10], "lambda3": [2, 4]},
    ),
    "WELL": (WELL(), _PULL),
    "WELLCV": (WELLCV(), None),
    "WELLMINUS": (baselines.WELLMinus(), _PULL),
    "LabelCompleter": (LabelCompleter(self_check=False), None),
    "EASE": (baselines.EASE(), _grid("penalty", 1, 300)),
    "ML-kNN": (baselines.MLkNN(), {"k": [3, 5, 10, 20, 40, 80]}),
    "MLLS": (
        baselines.MLLS(),
        [{"alpha": [w], "beta": [w]} for w in _grid("", 2.5e-4, 0.064)[""]],
    ),
    "LSG21": (baselines.LSG21(tol=1e-2), _grid("gamma", 0.03, 10)),
    "RankSVM": (baselines.RankSVM(tol=3e-2), _SVM),
    "Elkan-Noto": (baselines.ElkanNoto(cv=3), _grid("C", 0.03, 10)),
    "Biased SVM": (baselines.BiasedSVM(), _grid("C", 0.03, 10)),
    "Iterative SVM": (baselines.IterativeSVM(), _SVM),
    "MAXIDE": (baselines.MAXIDE(**_BY_GAP), _NUCLEAR),
    "PU completion": (baselines.PUMatrixCompletion(**_BY_GAP), _NUCLEAR),
    "Propensity-weighted": (
        baselines.PropensityWeighted(**_LATER),
        _grid("penalty", 0.1, 30),
    ),
    "Assume negative": (_single("assume_negative"), _LOGISTIC),
    "Weighted negatives": (_single("weighted"), _DOUBTFUL),
    "Entropy": (_single("entropy"), _DOUBTFUL),
    "Expected positives": (_single("expected_positives"), _DOUBTFUL),
    "Large-loss rejection": (_single("large_loss_rejection"), _LOGISTIC),
    "LSML": (baselines.LSML(**_LATER), _grid("penalty", 0.05, 2.5)),
    "LSML from ridge": (baselines.LSMLFromRidge(scale=False), _RIDGE),
    "GLOCAL": (baselines.GLOCAL(**_LATER), _grid("penalty", 0.25, 8)),
}
# A new row shows no labels, so on it these are ridge or label frequency.
ONLY_COMPLETE = ("Ridge + other labels", "ML-LRC's YS", "EASE")


def _for_task(methods: dict[str, Any], task: str) -> dict[str, Any]:
    return {
        name: each
        for name, each in methods.items()
        if task == "complete" or name not in ONLY_COMPLETE
    }


def on_equal_budgets(task: str) -> dict[str, Any]:
    """All of `METHODS`, each behind the same search."""
    methods = {
        name: estimator if grid is None else Tuned(estimator, grid, task=task)
        for name, (estimator, grid) in METHODS.items()
    }
    return _for_task(methods, task)


def for_many_labels(task: str) -> dict[str, Any]:
    """Those that tune themselves, and are quick with hundreds of labels."""
    by_precision: dict[str, Any] = {"criterion": "average_precision"}
    methods = {
        "Label frequency": baselines.LabelFrequency(),
        "Ridge": baselines.Ridge(**by_precision),
        "Ridge, by ranking loss": baselines.Ridge(criterion="ranking_loss"),
        "Ridge + other labels": controls.RidgeWithLabels(**by_precision),
        "Reduced-rank ridge": baselines.ReducedRankRidge(**by_precision),
        "Kernel ridge": baselines.KernelRidge(**by_precision),
        "ML-LRC": MLLRCCV(kernel="linear"),
        "LEML": baselines.LEML(tol=1e-3),
        "Logistic": baselines.SinglePositive(loss="assume_negative", tol=1e-3),
        "LabelCompleter": LabelCompleter(self_check=False),
    }
    if task == "complete":
        methods["Ridge, rows left out"] = controls.Control("tuned ridge")
        methods["WELLCV"] = WELLCV()
    return _for_task(methods, task)


def self_tuning(task: str) -> dict[str, Any]:
    """The same, and those that need fewer labels."""
    methods = for_many_labels(task)
    del methods["LEML"]
    return methods | {
        "ML-LRC, kernel": MLLRCCV(kernel="rbf"),
        "MAXIDE": baselines.MAXIDE(tol=1e-3),
        "GLOCAL": baselines.GLOCAL(tol=1e-4),
    }


def deciding_alone(task: str) -> dict[str, Any]:
    """Those that estimate for themselves how many labels to add."""
    simple = {
        "Ridge": "tuned ridge",
        "Kernel ridge": "tuned kernel ridge",
        "EASE": "EASE",
        "ML-LRC's YS": "ML-LRC's YS",
    }
    return {
        "Do nothing": baselines.DoNothing(),
        **{k: controls.Control(name, "auto") for k, name in simple.items()},
        "WELLCV": WELLCV(),
        "LabelCompleter": LabelCompleter(self_check=False),
    }
