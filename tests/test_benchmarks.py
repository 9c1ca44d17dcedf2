"""A benchmark records what a user of the public estimator would get."""

from benchmarks import completion
from mlnotes import LabelCompleter, datasets, masks, metrics


def test_the_recorded_completer_is_the_public_one(monkeypatch):
    case = "twenty cells", "quota", 0.2, 3
    monkeypatch.setattr(completion, "cells", lambda name: [case])
    monkeypatch.setattr(completion, "ROWS", 400)
    yeast = datasets.load("yeast")
    X, Y = yeast.X[:400], yeast.Y[:400]
    model = LabelCompleter().fit(X, masks.keep_per_row(Y, 0.2, 3))

    records = {row["method"]: row for row in completion.run("yeast")}

    ours = records["completer"]
    assert ours["micro_f1"] == round(metrics.f1(Y, model.transduction_), 4)
    assert ours["rate_used"] == round(model.keep_rate_, 4)
    assert records["tuned ridge"]["rate_used"] == ours["rate_used"]
