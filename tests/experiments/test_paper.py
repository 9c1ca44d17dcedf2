"""From a reader's estimator to the figures, tests and table of a paper."""

import os
import subprocess
import sys

import pandas as pd
import pytest
from pypdf import PdfReader

pytestmark = pytest.mark.slow

STUDY = """\
from pathlib import Path
from sklearn.base import BaseEstimator
from mlnotes import baselines, experiments, masks
class Mine(BaseEstimator):
    def __init__(self, power=0.5):
        self.power = power
    def fit(self, X, Y):
        self.mean_ = Y.mean(axis=0)
        self.W_ = X.T @ (Y - self.mean_) / (1 + Y.sum(axis=0)) ** self.power
        return self
    def decision_function(self, X):
        return X @ self.W_ + self.mean_
rivals = {"Ridge": baselines.Ridge(criterion="average_precision"),
          "ML-kNN": baselines.MLkNN(), "Frequency": baselines.LabelFrequency()}
data, ap = ["emoji", "yeast", "clipart"], "average_precision"
rates = masks.sweep("independent", [0.2, 0.5, 0.8])
mine = experiments.Tuned(Mine(), {"power": [0, 0.5, 1, 1.5]})
result = experiments.compare({"Mine": mine} | rivals, data, masks=rates)
result.plot_curves(ap).savefig("rates.png")
powers = experiments.sweep(Mine(), "power", [0, 0.5, 1, 1.5])
powers["Ridge"] = rivals["Ridge"]
sensitivity = experiments.compare(powers, data, masks="independent")
sensitivity.plot_curves(ap).savefig("power.png")
result.versus("Mine", ap).to_csv("versus.csv")
Path("table.tex").write_text(result.to_latex(ap, document=True))
"""


def test_twenty_five_lines_write_the_experiments(tmp_path, compile_latex):
    assert len(STUDY.splitlines()) == 25
    (tmp_path / "study.py").write_text(STUDY)
    subprocess.run(
        [sys.executable, "study.py"],
        cwd=tmp_path,
        env=os.environ | {"MPLBACKEND": "Agg"},
        capture_output=True,
        check=True,
    )
    for name in "rates.png", "power.png":
        assert (tmp_path / name).stat().st_size > 20_000
    versus = pd.read_csv(tmp_path / "versus.csv", index_col="rival")
    assert list(versus.index) == ["Ridge", "ML-kNN", "Frequency"]
    assert (versus.wins + versus.ties + versus.losses == 3).all()
    assert versus.wins["Frequency"] >= 2
    table = (tmp_path / "table.tex").read_text()
    assert table.count(r"\begin{tabular}") == 1 and "failed" not in table
    compile_latex(table)
    (page,) = PdfReader(tmp_path / "document.pdf").pages
    assert "Win/tie/loss" in page.extract_text()
