"""Run cells of both protocols on yeast, so that a broken solver fails."""

import json
from pathlib import Path

import pandas as pd
import pytest

from mlnotes.experiments.papers.mllrc import protocol as mllrc
from mlnotes.experiments.papers.published import published
from mlnotes.experiments.papers.well import protocol as well

RESULTS = Path(__file__).parents[2] / "book" / "results"


def recorded(paper, where):
    cells = pd.read_csv(RESULTS / f"{paper}-cells.csv")
    rows = cells.query(f"part == 'tables' and dataset == 'yeast' and {where}")
    return rows.set_index("method")


def printed(method, ratio):
    rows = published("well").set_index(["dataset", "method", "ratio"])
    rows = rows.sort_index().loc["yeast", method, ratio]
    return rows.set_index("measure")["mean"]


def complete(method, ratio, seed=0, **parameters):
    data = well.load("yeast").data
    return well.complete_mask(
        data.X, data.Y, method, ratio=ratio, seed=seed, parameters=parameters
    )


@pytest.mark.parametrize(
    "method", ["mllrc", "ridge", "mlknn", "mlls", "lsg21"]
)
def test_a_tuned_fold_gives_the_recorded_figures(yeast, method):
    found = mllrc.rank_fold(yeast.X, yeast.Y, method, fold=0)
    expected = recorded("mllrc", "fold == 0").loc[method]
    for measure in mllrc.MEASURES:
        assert found[measure] == pytest.approx(expected[measure], rel=5e-3)
    if method == "mllrc":  # S = I would rank nearly as well
        assert found["distance"] == pytest.approx(expected.distance, rel=0.02)
        assert found["distance"] > 0.1


@pytest.mark.slow
def test_well_reaches_its_published_figures():
    found, theirs = complete("well", 0.2), printed("WELL", 0.2)
    assert found["hamming_loss"] <= theirs.hamming_loss
    assert found["micro_f1"] >= theirs.micro_f1
    assert found["row_f1"] >= theirs.macro_f1_as_printed


@pytest.mark.parametrize("method", ["wellminus", "ranksvm", "biased-svm"])
def test_a_mask_gives_the_recorded_figures(method):
    expected = recorded("well", "ratio == 0.2 and seed == 0").loc[method]
    found = complete(method, 0.2, **json.loads(expected.parameters))
    for measure in well.MEASURES:
        assert found[measure] == pytest.approx(expected[measure], abs=0.002)


@pytest.mark.parametrize("ratio", [0.2, 0.4, 0.6])
@pytest.mark.slow
def test_a_row_as_its_own_neighbour_explains_the_published_mlknn(ratio):
    theirs = printed("ML-kNN", ratio).micro_f1
    # One mask can be .05 off the mean, which is what the paper prints.
    runs = [complete("mlknn-as-run", ratio, s) for s in well.PROTOCOL.seeds]
    ours = pd.DataFrame(runs).micro_f1.mean()
    assert ours == pytest.approx(theirs, abs=0.025)


@pytest.mark.slow
def test_elkan_noto_in_sample_is_nearer_the_published():
    theirs = printed("Elkan08", 0.6).hamming_loss
    as_run, proper = (
        abs(complete(method, 0.6, C=10.0)["hamming_loss"] - theirs)
        for method in ("elkan-noto-as-run", "elkan-noto")
    )
    assert as_run < 0.05 and proper > 0.25


def test_untuned_mlknn_on_birds_is_near_all_four_published_figures(mirror):
    data = mllrc.load("birds").data
    folds = pd.DataFrame(
        mllrc.rank_fold(data.X, data.Y, "mlknn-untuned", fold=fold)
        for fold in range(mllrc.FOLDS)
    )
    rows = published("mllrc").query(
        "dataset == 'birds' and method == 'ML-KNN'"
    )
    assert len(rows) == 4
    for row in rows.itertuples():
        assert folds[row.measure].mean() == pytest.approx(row.mean, rel=0.05)
