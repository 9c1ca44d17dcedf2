"""Ranks, tests, tables and the diagram, from made-up cells."""

from itertools import product
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from mlnotes.baselines import Ridge
from mlnotes.experiments import Comparison, sweep
from mlnotes.experiments.paper_table import verdicts
from mlnotes.experiments.papers.reproduction import PROTOCOLS
from mlnotes.experiments.papers.tables import LEGEND, all_tables
from mlnotes.experiments.report import to_latex
from mlnotes.masks import sweep as sweep_mask

RESULTS = Path(__file__).parents[2] / "book" / "results"


def comparison(values, methods="ABCD", masks=("m",), failed=()):
    """``values[i][j]`` is the loss of method j on data set i."""
    rows = [
        {
            "dataset": f"d{i}",
            "mask": mask,
            "method": method,
            "seed": seed,
            "fold": 0,
            "status": "failed" if (i, j, seed) in failed else "finished",
            "loss": row[j] + seed / 100,
        }
        for (i, row), mask, seed in product(enumerate(values), masks, (0, 1))
        for j, method in enumerate(methods[: len(row)])
    ]
    cells = pd.DataFrame(rows)
    both = cells.assign(gain=-cells.loss)
    return Comparison(both, {"loss": False, "gain": True})


VALUES = np.random.default_rng(0).random((12, 4)) + [0, 0.1, 0.5, 0.9]


def test_ranks_share_ties_and_follow_the_direction():
    result = comparison([[1, 2, 2], [3, 1, 2]])
    assert result.ranks.loss.to_dict() == {"B": 1.75, "A": 2, "C": 2.25}
    assert result.ranks.gain.equals(result.ranks.loss)


def test_friedman_is_scipys_and_masks_do_not_count_as_data_sets():
    expected = stats.friedmanchisquare(*VALUES.T)
    for masks in "m", "mnop":
        found = comparison(VALUES, masks=masks).friedman()
        assert found == pytest.approx(tuple(expected))


def test_two_methods_get_the_sign_test_and_equal_ones_no_verdict():
    assert comparison([[1, 2]] * 6).friedman() == (6, 2 / 64)
    assert comparison([[1, 1, 1]] * 3).friedman().pvalue == 1
    with pytest.raises(ValueError, match="two data sets"):
        comparison([[1, 2]]).friedman()


def test_the_critical_difference_is_demsars_and_agrees_with_nemenyi():
    # Demšar (2006): q is 2.569 for four methods, which gives 1.25 on 14 sets.
    fourteen = comparison(np.tile(VALUES[:7], (2, 1)))
    assert fourteen.critical_difference() == pytest.approx(1.25, abs=0.005)
    result = comparison(VALUES)
    ranks = result.dataset_ranks().mean().to_numpy()
    apart = abs(ranks[:, None] - ranks) > result.critical_difference()
    assert apart.any() and np.array_equal(result.posthoc() < 0.05, apart)


def test_the_diagram_names_every_method_and_joins_the_close_ones():
    ax = comparison(VALUES, ["$a_^$", "B", "C", "D"]).plot_ranks()
    ax.figure.canvas.draw()
    assert len(ax.texts) == 4 and "12 data sets" in ax.get_title()
    bars = [line for line in ax.lines if line.get_linewidth() == 3]
    assert 1 < len(bars) < 4
    plt.close(ax.figure)


def body(table):
    """The cells of each row, without the marks' place-holders."""
    rows = table.replace(r"\phantom{$\bullet$}", "").splitlines()
    return [row[:-3].split(" & ") for row in rows if " & " in row]


def test_the_table_marks_and_counts_wins_and_losses():
    values = [[0.1, 0.2, 0.1], [0.4, 0.3, 0.0]]
    table = comparison(values, failed=[(1, 2, 1)]).to_latex("loss", digits=1)
    best, std = r"\textbf{0.1$\pm$0.0}", r"$\pm$0.0"
    assert body(table) == [
        ["Data", "A", "B", "C"],
        ["d0", best, rf"0.2{std}$\bullet$", best],
        ["d1", f"0.4{std}", rf"\textbf{{0.3{std}}}$\circ$", "failed"],
        [r"\multicolumn{1}{l}{Win/tie/loss}", "", "1/0/1", "0/1/0"],
        [r"\multicolumn{1}{l}{Mean rank}", "1.75", "2.00", "2.25"],
    ]
    assert r"\label{tab:loss}" in table and r"\toprule" in table
    other = comparison(values).to_latex("gain", reference="B", label="t")
    assert body(other)[3][1:] == ["1/0/1", "", "0/0/2"]


def test_the_marks_are_scipys_paired_t_test():
    runs = pd.DataFrame(np.random.default_rng(0).normal(size=(4, 200)))
    statistic, p = stats.ttest_rel(runs[[0]].to_numpy(), runs.iloc[:, 1:])
    found = verdicts(runs, 0).iloc[1:]
    assert found.any() and (found == np.sign(statistic) * (p < 0.05)).all()
    assert not verdicts(runs[:1], 0).any()


def test_versus_is_wilcoxons_test_with_holms_correction():
    table = comparison(VALUES, masks="mn").versus("B")
    assert list(table.index) == ["A", "C", "D"]
    gains = VALUES[:, [0, 2, 3]] - VALUES[:, [1]]
    assert list(table.wins) == list(np.sum(gains > 0, axis=0))
    assert list(table.losses) == list(12 - table.wins)
    np.testing.assert_allclose(table.gain, gains.mean(axis=0))
    np.testing.assert_allclose(table.p, stats.wilcoxon(gains).pvalue)
    assert table.p.is_monotonic_decreasing
    np.testing.assert_allclose(table.p_holm, table.p * [1, 2, 3])
    assert table.equals(comparison(VALUES, masks="mn").versus("B", "gain"))


def test_versus_counts_a_tie_and_a_failure():
    table = comparison([[1, 1, 0]] * 6, failed=[(0, 2, 0)]).versus("A")
    assert table.loc["B"].tolist() == [0, 6, 0, 0, 1, 1]
    assert table.loc["C"].tolist()[:4] == [1, 0, 5, -1]


RATES = list(sweep_mask("quota", [0.8, 0.2, 0.5]))


def test_a_selection_is_ranked_anew_in_the_order_given():
    result = comparison(VALUES, masks=["other", *RATES])
    some = result.select(methods="A", masks="quota")
    assert set(some.cells.method) == {"A"}
    assert list(some.cells["mask"].unique()) == RATES
    two = result.select(methods=["D", "A"], datasets=["d3", "d1"])
    assert two.dataset_ranks().to_dict("split") == {
        "index": ["d3", "d1"],
        "columns": ["D", "A"],
        "data": stats.rankdata(VALUES[[3, 1]][:, [3, 0]], axis=1).tolist(),
    }
    with pytest.raises(ValueError, match="each method"):
        result.select(methods=["E"])


def test_curves_follow_the_rate_or_the_parameter():
    names = [*sweep(Ridge(), "penalty", [10, 0.1, 1], name="$x"), "_control"]
    result = comparison(VALUES[:2], names, RATES)
    by_rate = result.plot_curves("loss")
    assert [len(ax.lines) for ax in by_rate.axes] == [4, 4]
    assert list(by_rate.axes[0].lines[0].get_xdata()) == [0.2, 0.5, 0.8]
    by_penalty = result.plot_curves(against="penalty")
    curve, level = (ax := by_penalty.axes[0]).lines
    np.testing.assert_allclose(curve.get_ydata(), VALUES[0, [1, 2, 0]] + 0.005)
    assert level.get_ydata()[0] == pytest.approx(VALUES[0, 3] + 0.005)
    assert len(by_penalty.axes) == 6 and ax.get_xscale() == "log"
    for figure, entries in (by_rate, 4), (by_penalty, 2):
        figure.canvas.draw()
        assert len(figure.legends[0].texts) == entries
        plt.close(figure)
    with pytest.raises(ValueError, match="Nothing was swept"):
        comparison(VALUES).plot_curves()


@pytest.mark.slow
def test_any_name_and_many_tables_compile(compile_latex):
    names = ["[a]_b & 5% #1", r"\end{x} $^~", "λ=1 é ą 猫 🐟", "*<|>\n"]
    masks = [f"{k}% kept" for k in range(20)]
    compile_latex(comparison(VALUES, names, masks).to_latex(document=True))
    many = comparison([range(70)], [f"method {k}" for k in range(70)])
    compile_latex(many.to_latex(document=True))


@pytest.mark.parametrize("paper", ["mllrc", "well"])
def test_the_papers_tables_compile(paper, compile_latex):
    summary = pd.read_csv(RESULTS / f"{paper}-summary.csv")
    sizes = pd.read_csv(RESULTS / f"{paper}-datasets.csv")
    tables = all_tables(
        PROTOCOLS[paper], summary, sizes.fillna({"in_paper": ""})
    )
    start = r"\documentclass{article}\usepackage{graphicx}\begin{document}"
    body = to_latex(tables, LEGEND)
    compile_latex(f"{start}\n{body}\\end{{document}}")
