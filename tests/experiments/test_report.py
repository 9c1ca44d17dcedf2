import numpy as np
import pandas as pd
import pytest
from scipy import stats

from mlnotes.experiments import report
from mlnotes.experiments.papers import tables
from mlnotes.experiments.papers.protocol import PaperData
from mlnotes.experiments.papers.published import (
    beside_published,
    describe,
    paired_p_value,
)
from mlnotes.experiments.papers.well import protocol as well


def test_the_t_test_is_scipys_and_copes_with_no_variation():
    a, b = np.random.default_rng(0).normal(size=(2, 5))
    assert paired_p_value(a, b) == pytest.approx(stats.ttest_rel(a, b).pvalue)
    assert paired_p_value(a, a) == 1
    assert paired_p_value(a, a + 0.1) == 0
    assert np.isnan(paired_p_value(a[:1], b[:1]))


def test_verdicts_follow_the_direction_of_each_measure(groups):
    runs = {
        "well": [0.2, 0.3, 0.4],
        "ridge": [0.11, 0.2, 0.3],
        "nothing": [0.4, 0.1, 0.3],
    }
    cells = pd.DataFrame(
        {"part": "tables", "dataset": "mine", "ratio": 0.2, "method": method}
        | {"status": "finished"}
        | dict.fromkeys(well.MEASURES, value)
        for method, values in runs.items()
        for value in values
    )
    sources = [PaperData("mine", groups, "tmc", stand_in=True)]
    summary = beside_published(well.PROTOCOL, cells, sources)
    rows = summary.query("dataset == 'mine'").set_index(["measure", "method"])
    loss, f1 = rows.loc["hamming_loss"], rows.loc["micro_f1"]
    assert loss.verdict.tolist()[1:] == ["better", "tie"]
    assert f1.verdict.tolist()[1:] == ["worse", "tie"]
    assert loss.best.tolist() == [False, True, True]

    sizes = describe("well", sources)
    laid_out = {
        t.caption: t.text
        for t in tables.all_tables(well.PROTOCOL, summary, sizes)
    }
    caption = "mine (stand-in for tmc), by labels observed: Micro-F1"
    cell = laid_out[caption].loc["WELL", "20%"]
    assert cell == "0.300 ± 0.100* (0.481 ± 0.014)"
    assert "msra (not rerun), by labels observed: Micro-F1" in laid_out


def test_a_users_name_cannot_break_a_table():
    text = pd.DataFrame({"a|b": ["1 ± 2*"]}, ["x_1\n#"])
    laid_out = [report.Table("5% & more", text)]
    head, _, row = report.to_markdown(laid_out, "").splitlines()[-3:]
    assert head.split() == ["|", "|", r"a\|b", "|"]
    assert row == r"| x_1 # | 1 ± 2\* |"
    latex = report.to_latex(laid_out, "")
    assert r"\caption{5\% \& more}" in latex
    assert r"x\_1 \# & 1 $\pm$ 2{*} \\" in latex
