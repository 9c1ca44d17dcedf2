"""The methods of the WELL paper, and the pools that they are tuned from.

As in the paper, the member of a pool with the least Hamming loss *on the
ground truth* is used, which favours the methods that have one.
"""

from itertools import product
from typing import Any

from mlnotes import baselines
from mlnotes.completion.estimator import LabelCompleter
from mlnotes.experiments.controls import Control
from mlnotes.experiments.papers.protocol import Method, Parameters
from mlnotes.experiments.papers.well.rivals import (
    InSampleElkanNoto,
    OwnNeighbourMLkNN,
    SelfTrainingSVM,
)
from mlnotes.well import WELL


def _pool(**values: Any) -> tuple[Parameters, ...]:
    rows = product(*values.values())
    return tuple(dict(zip(values, row, strict=True)) for row in rows)


_POWERS = [float(f"1e{power}") for power in range(-4, 5)]
METHODS = {
    "well": Method("WELL", "WELL", WELL()),
    "well-stated": Method(
        "WELL, as stated", "WELL", WELL(width=1.0, gamma="cv")
    ),
    "wellminus": Method("WELLMINUS", "WELLMINUS", baselines.WELLMinus()),
    "mlknn": Method("ML-kNN", "ML-kNN", baselines.MLkNN()),
    "mlknn-as-run": Method(
        "ML-kNN, as the paper probably ran it", "ML-kNN", OwnNeighbourMLkNN()
    ),
    "ranksvm": Method(
        "RankSVM",
        "RankSVM",
        baselines.RankSVM(width=1.0, tol=1e-2),
        _pool(C=_POWERS),
    ),
    "elkan-noto": Method(
        "Elkan-Noto",
        "Elkan08",
        baselines.ElkanNoto(width=1.0),
        _pool(C=_POWERS),
    ),
    "elkan-noto-as-run": Method(
        "Elkan-Noto, as the paper probably ran it",
        "Elkan08",
        InSampleElkanNoto(width=1.0),
        _pool(C=_POWERS),
    ),
    "iterative-svm": Method(
        "Iterative SVM",
        "iter-SVM",
        SelfTrainingSVM(width=1.0),
        _pool(C=_POWERS),
    ),
    "biased-svm": Method(
        "Biased SVM",
        "bias-SVM",
        baselines.BiasedSVM(width=1.0),
        _pool(C=_POWERS, positive_weight=_POWERS),
    ),
    "nothing": Method("Do nothing", "", baselines.DoNothing()),
    # With weights between the paper's powers of ten.
    "biased-svm-fine": Method(
        "Biased SVM, finer pool",
        "",
        baselines.BiasedSVM(width=1.0),
        _pool(C=(1.0, 10.0), positive_weight=(2.0, 3.0, 5.0)),
    ),
    "completer": Method("LabelCompleter", "", LabelCompleter()),
    "ridge": Method("Tuned ridge", "", Control("tuned ridge")),
    "kernel-ridge": Method(
        "Tuned kernel ridge", "", Control("tuned kernel ridge")
    ),
    "mllrc": Method("ML-LRC's YS", "", Control("ML-LRC's YS")),
    "ease": Method("EASE", "", Control("EASE")),
    "frequency": Method("Label frequency", "", Control("label frequency")),
}

# These take the keep rate that the completer estimated on the same mask.
BORROW_KEEP_RATE = [
    name
    for name, method in METHODS.items()
    if isinstance(method.estimator, Control)
]
