"""Ranks, tests, tables and the diagram, from made-up cells."""

from itertools import product
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from mlnotes.experiments import Comparison
from mlnotes.experiments.papers.reproduction import PROTOCOLS
from mlnotes.experiments.papers.tables import LEGEND, all_tables
from mlnotes.experiments.report import to_latex

RESULTS = Path(__file__).parents[2] / "book" / "results"


def comparison(values, methods="ABCD", masks=("m",), failed=()):
    """``values[i][j]`` is the loss of method j on data set i."""
    rows = [
        {
            "dataset": f"d{i}",
            "mask": mask,
            "method": method,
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


def test_the_best_is_bold_and_no_row_is_empty():
    failed = [(0, 2, 0), (1, 2, 1), (1, 0, 1)]
    result = comparison([[0.1, 0.2, 0.0], [0.1, 0.3, 0.0]], failed=failed)
    rows = [r for r in result.to_latex("loss").splitlines() if " & " in r]
    assert rows[1:] == [
        r"A & \textbf{0.105 $\pm$ 0.007} & failed & 1.75 \\",
        r"B & 0.205 $\pm$ 0.007 & \textbf{0.305 $\pm$ 0.007} & 1.50 \\",
    ]
    assert "No figure for C." in result.to_latex()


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
    body = to_latex(tables, LEGEND, shrink=True)
    compile_latex(f"{start}\n{body}\\end{{document}}")
