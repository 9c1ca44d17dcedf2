from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import KFold

from mlnotes import baselines, masks
from mlnotes.baselines.mlknn import mlknn_path
from mlnotes.experiments import reproduce
from mlnotes.experiments.papers.mllrc import methods as mllrc_methods
from mlnotes.experiments.papers.mllrc import protocol as mllrc
from mlnotes.experiments.papers.protocol import unit_rows
from mlnotes.experiments.papers.published import published
from mlnotes.experiments.papers.reproduction import PROTOCOLS
from mlnotes.experiments.papers.well import protocol as well

RESULTS = Path(__file__).parents[2] / "book" / "results"
TUNED = [name for name, m in mllrc.METHODS.items() if m.tuning]


def test_doing_nothing_gives_the_papers_iter_svm_column_on_yeast(tmp_path):
    run = reproduce("well", data="yeast", methods="nothing", out=tmp_path)
    ours = run.summary.query("method == 'nothing'")
    ours = ours.set_index(["ratio", "measure"])["mean"]
    theirs = published("well").query(
        "dataset == 'yeast' and method == 'iter-SVM'"
    )
    assert len(theirs) == 15
    for row in theirs.itertuples():
        measure = row.measure.replace("macro_f1_as_printed", "row_f1")
        assert ours[row.ratio, measure] == pytest.approx(row.mean, abs=0.002)


@pytest.mark.parametrize(
    "name", ["emotions", "birds", "scene", "enron", "bibtex"]
)
def test_recorded_ranking_loss_is_near_the_published(name):
    summary = pd.read_csv(RESULTS / "mllrc-summary.csv")
    summary = summary.set_index(["dataset", "ratio", "measure", "method"])
    row = summary.loc[name, 1, "ranking_loss", "mllrc"]
    assert row["mean"] <= row.published + 0.012


@pytest.mark.parametrize("protocol", PROTOCOLS.values(), ids=PROTOCOLS)
def test_recorded_results_are_those_of_a_whole_run(protocol):
    cells = pd.read_csv(RESULTS / f"{protocol.name}-cells.csv")
    assert (cells.status == "finished").all()
    assert set(cells.method) == set(protocol.methods)
    assert set(cells.dataset) == set(protocol.data)
    assert set(cells.seed.dropna()) == set(protocol.seeds)


@pytest.mark.parametrize("name", TUNED)
def test_every_method_gets_twelve_candidates(name, groups, monkeypatch):
    losses = iter([1] * 30 + [0] * 3 + [1] * 3)  # the eleventh is the best
    monkeypatch.setattr(mllrc_methods, "ranking_loss", lambda *_: next(losses))
    method, data = mllrc.METHODS[name], (groups.X, groups.Y)
    chosen = mllrc_methods.tune(method, *data, 0)
    assert next(losses, None) is None
    step, other = method.tuning.variations[4]
    main = method.tuning.main[0] * step
    assert chosen == method.tuning.parameters(*data, main, other)


def test_sharing_the_neighbours_changes_no_score_even_with_ties(groups):
    X, Y, new = groups.X[:40].round(), groups.Y[:40], groups.X[40:].round()
    settings = [{"k": k, "s": 0.5} for k in (1, 7, 60)]
    path = mlknn_path(X, Y, new, settings, 60)
    for setting, scores in zip(settings, path, strict=True):
        model = baselines.MLkNN(**setting).fit(X, Y)
        np.testing.assert_array_equal(scores, model.decision_function(new))


def test_tuning_sees_no_test_row_and_no_hidden_label(groups):
    train, test = next(KFold(5, shuffle=True, random_state=0).split(groups.Y))
    X, Y = groups.X.copy(), groups.Y.copy()
    X[test], Y[test] = 100 * X[test], 1 - Y[test]
    Y[train] = masks.keep_at_random(Y[train], 0.5, 0)
    honest = mllrc.rank_fold(groups.X, groups.Y, "mllrc", fold=0, ratio=0.5)
    changed = mllrc.rank_fold(X, Y, "mllrc", fold=0, ratio=0.5)
    assert changed["parameters"] == honest["parameters"]
    assert changed["distance"] == honest["distance"]
    assert changed["ranking_loss"] != honest["ranking_loss"]


def test_a_test_row_without_labels_is_in_no_measure(groups):
    _, test = next(KFold(5, shuffle=True, random_state=0).split(groups.Y))
    X, Y = groups.X.copy(), groups.Y.copy()
    Y[test[:4]] = 0
    before = mllrc.rank_fold(X, Y, "ridge", fold=0)
    X[test[:4]] *= -10
    assert mllrc.rank_fold(X, Y, "ridge", fold=0) == before


@pytest.mark.parametrize(
    "name", [n for n, m in well.METHODS.items() if m.published and m.tuning]
)
def test_each_searched_parameter_has_the_papers_whole_pool(name):
    pool = pd.DataFrame(well.METHODS[name].tuning).drop_duplicates()
    assert len(pool) == 9 ** pool.shape[1]
    for _, values in pool.items():
        assert set(np.log10(values).round(9)) == set(range(-4, 5))


def test_the_graph_links_planted_groups_first(groups):
    links = mllrc.label_links(groups.X, groups.Y)["details"]
    strongest = {(link["first"], link["second"]) for link in links[:2]}
    assert strongest == {(0, 1), (2, 3)}


def test_counts_of_changed_cells_explain_the_hamming_loss(groups):
    X, Y = groups.X, groups.Y
    nothing = well.complete_mask(X, Y, "nothing", ratio=0.2)
    found = well.complete_mask(X, Y, "mlknn", ratio=0.2)
    worse = found["removed"] + found["added"] - 2 * found["added_rightly"]
    assert found["removed"] > 0
    assert found["hamming_loss"] == pytest.approx(
        nothing["hamming_loss"] + worse / Y.size
    )


@pytest.mark.parametrize("name", ["ridge", "kernel-ridge", "frequency"])
def test_a_control_with_the_keep_rate_really_adds_labels(name, yeast):
    X, Y, rate = yeast.X[:600], yeast.Y[:600], {"keep_rate": 0.31}
    nothing = well.complete_mask(X, Y, "nothing", ratio=0.2)
    found = well.complete_mask(X, Y, name, ratio=0.2, parameters=rate)
    assert found["removed"] == 0
    assert found["micro_f1"] > nothing["micro_f1"] + 0.15


def test_yeast_is_used_as_stored_and_other_rows_get_length_one(yeast, groups):
    assert unit_rows(yeast.X) is yeast.X
    lengths = np.linalg.norm(unit_rows(1000 * groups.X), axis=1)
    np.testing.assert_allclose(lengths, 1)


def test_the_stand_ins_have_the_papers_shape(mirror):
    tmc, corel = well.load("tmc2007_500"), well.load("corel5k")
    assert tmc.stand_in and corel.stand_in
    assert tmc.data.Y.shape == corel.data.Y.shape == (1000, 15)
    assert tmc.data.Y.sum(axis=1).mean() == pytest.approx(3.57)


def test_too_small_a_data_set_is_refused(tmp_path, groups):
    tiny = replace(groups, X=groups.X[:4], Y=groups.Y[:4])
    with pytest.raises(ValueError, match="mine has 4 rows"):
        reproduce("mllrc", own={"mine": tiny}, out=tmp_path)
