"""One label for each training row, beside figures from elsewhere."""

from collections.abc import Iterator
from typing import Any

from benchmarks.harness import Row
from mlnotes import baselines
from mlnotes.baselines._single_positive_losses import LOSSES
from mlnotes.experiments import Tuned, compare

# Average precision and ranking loss of a method that is not named there, from
# baseline_dict.py in github.com/palm-ml/smile at 502c4b3.
OUTSIDE = {
    "cal500": (0.393, 0.244),
    "image": (0.696, 0.234),
    "scene": (0.801, 0.108),
    "yeast": (0.757, 0.163),
    "corel5k": (0.302, 0.111),
    "tmc2007_500": (0.815, 0.045),
    "delicious": (0.320, 0.125),
}
# On these the linear models take minutes each, so only the networks run.
LARGE = ("corel5k", "tmc2007_500", "delicious")
MEASURES = ("average_precision", "ranking_loss")


def measure() -> Iterator[Row]:
    for name, outside in OUTSIDE.items():
        methods: dict[str, Any] = {
            "label frequency": baselines.LabelFrequency(),
            "ridge": baselines.Ridge(criterion="average_precision"),
        }
        for loss in LOSSES:
            if name not in LARGE:
                methods[loss] = baselines.SinglePositive(loss=loss, tol=1e-4)
            methods[f"{loss}, network"] = baselines.SinglePositive(
                loss=loss, hidden_units=128
            )
        for key in "entropy", "entropy, network":
            if key in methods:  # its authors set this for each data set
                methods[key] = Tuned(methods[key], {"alpha": [0.1, 0.3, 0.9]})
        result = compare(
            *(methods, name),
            masks="single-positive",
            measures=MEASURES,
            tell_keep_rate=True,
            jobs=2,
            progress=False,
        )
        for metric, value in zip(MEASURES, outside, strict=True):
            yield Row(f"{metric}: outside (published)", name, value)
        for row in result.summary.itertuples():
            yield Row(f"{row.measure}: {row.method}", name, row.mean)
