"""A benchmark records what a user of the public estimator would get."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

import mlnotes
from benchmarks import ablation, completion
from benchmarks.harness import RESULTS
from mlnotes import LabelCompleter, masks, metrics


def test_the_recorded_completer_is_the_public_one(yeast):
    X, truth = yeast.X[:300], yeast.Y[:300]
    Y = masks.keep_per_row(truth, 0.3, 3)
    P = LabelCompleter().fit(X, Y).scores_

    records = {
        (row["method"], row["answers"]): row
        for row in completion.one_case(X, truth, "quota", 3)
    }

    ours = records["completer", 0]
    precision = metrics.hidden_average_precision(truth, P, Y)
    assert ours["average_precision"] == round(precision, 4)
    assert ours["wrong"] == np.sum((P > 0.5) != truth)
    assert records["do nothing", 0]["wrong"] == ours["hidden"]
    assert 0 < ours["hidden"] - records["completer", 100]["hidden"] <= 100


def test_every_constant_of_the_completer_has_a_line_in_the_ablation():
    root = Path(mlnotes.__file__).parent
    files = [
        *root.glob("completion/**/*.py"),
        root / "regression/keep_rate.py",
    ]
    numbers = r"^([A-Z][A-Z_, ]*) = [\d(-]"
    named = {
        name
        for file in files
        for line in re.findall(
            numbers + r'(?!")', file.read_text("utf-8"), re.M
        )
        for name in line.split(", ")
    }
    limits = {"MOST_WORDS", "MOST_ANCHORS", "MOST_ROWS", "FEWEST_LINKED"}
    tolerances = {"EPSILON", "CONSTANT", "SAMPLE_ENTRIES"}
    assert named - limits - tolerances == set(ablation.CONSTANTS)
    lines = pd.read_csv(RESULTS / "ablation.csv").removed.unique()
    assert set(lines) == set(ablation.CHANGES)
