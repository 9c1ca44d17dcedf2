"""Shared features, a shared threshold, real omissions and tuning's choices."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from sklearn.base import BaseEstimator
from sklearn.model_selection import GridSearchCV

from mlnotes import MLLRCCV, baselines, datasets, masks, metrics
from mlnotes.experiments import Comparison, Tuned, compare, leaderboard
from mlnotes.experiments.controls import Control
from mlnotes.experiments.cut import estimated_shares, predicted_labels
from mlnotes.experiments.trial import Fold, Trial
from mlnotes.splits import StratifiedLabelKFold

pytestmark = pytest.mark.slow

compare = partial(compare, progress=False, seeds=[0])


class Shifted(BaseEstimator):
    """Ridge's ranking, with a threshold of its own that may be absurd."""

    def __init__(self, shift=0.0):
        self.shift = shift

    def fit(self, X, Y):
        self.ridge_ = baselines.Ridge().fit(X, Y)
        return self

    def decision_function(self, X):
        return np.exp(self.ridge_.decision_function(X)) + self.shift


@pytest.fixture(scope="module")
def planted():
    return datasets.make_low_rank_labels(800, 5, 8, random_state=0)[0]


def test_units_change_no_result(planted):
    counts = np.random.default_rng(0).poisson(0.1, (800, 40))
    methods = [baselines.Ridge(penalty=1), baselines.MLkNN()]
    for X, factor in (planted.X, np.logspace(-3, 4, 5)), (counts, 0.37):
        data = {"a": (X, planted.Y), "b": (X * factor, planted.Y)}
        cells = compare(methods, data, masks="stopped").cells
        a, b = cells.average_precision.to_numpy().reshape(2, 2)
        np.testing.assert_allclose(a, b)
        raw = compare(methods, data, preprocess=None).cells.average_precision
        assert raw[0] != raw[2]


def test_dense_features_stay_dense(planted):
    class ArraysOnly(Shifted):
        def fit(self, X, Y):
            assert isinstance(X, np.ndarray)
            return super().fit(X, Y)

    counts = np.random.default_rng(0).poisson(0.02, (800, 200))
    cells = compare([ArraysOnly()], {"words": (counts, planted.Y)}).cells
    assert cells.average_precision.notna().all()


@pytest.mark.parametrize("task", ["predict", "complete"])
@pytest.mark.parametrize("mask", ["independent", "unknown"])
def test_equal_rankings_get_equal_labels(planted, task, mask):
    methods = {"bold": Shifted(5), "shy": Shifted(-5)}
    run = partial(compare, methods, planted, masks=mask, task=task)
    shared, own, told = (
        run(**cut).cells.micro_f1
        for cut in ({}, {"cut": "own"}, {"cut": "count"})
    )
    assert shared[0] == shared[1] > own.max() + 0.1
    assert shared[0] > told[0] - 0.05


def test_the_shared_threshold_reads_no_hidden_label(planted):
    seen = masks.keep_at_random(planted.Y, 0.5, 0)
    fold = Fold(StratifiedLabelKFold(5, random_state=0))
    for split in None, fold:
        trial = Trial(estimator=Shifted(), mask=seen, split=split)
        outcome = trial.run(planted.X, planted.Y)
        ones = np.ones_like
        other = replace(
            outcome, truth=ones(outcome.truth), complete=ones(outcome.complete)
        )
        F = predicted_labels(outcome, "estimated")
        assert np.array_equal(F, predicted_labels(other, "estimated"))
        assert F.mean() == pytest.approx(planted.Y.mean(), rel=0.2)


def test_complete_labels_get_no_additions(planted):
    share, hidden = estimated_shares(planted.X, planted.Y)
    assert share == planted.Y.mean() and hidden == 0
    assert estimated_shares(planted.X, 0 * planted.Y) == (0, 0)
    control = Control("tuned ridge", "auto")
    assert (control.fit(planted.X, planted.Y).transduction_ == planted.Y).all()
    control.fit(planted.X, masks.keep_at_random(planted.Y, 0.5, 0))
    assert control.keep_rate_ == pytest.approx(0.5, abs=0.1)


def test_a_history_shows_its_old_labels_and_is_judged_by_the_later():
    data, model = datasets.load("lucide-history"), baselines.LabelFrequency()
    cells = compare(model, data, masks="real", task="complete").cells
    truth, scores = data.Y | data.Y_later, model.fit(data.X, data.Y).scores_
    expected = metrics.hidden_average_precision(truth, scores, data.Y)
    assert cells.hidden_average_precision[0] == expected
    both = compare(model, data, masks=["real", "none"]).cells
    assert both.average_precision.nunique() == 2
    with pytest.raises(ValueError, match="yeast has no Y_later"):
        compare(model, "yeast", masks="real")


def test_a_single_positive_is_one_label_of_each_row(planted):
    most = metrics.Measure(
        lambda Y, seen: seen.sum(axis=1).max(), needs=("observed",)
    )
    result = compare(
        Shifted(), planted, masks="single-positive", measures={"most": most}
    )
    assert result.cells.most[0] == 1


def test_choices_are_recorded_and_an_edge_is_reported(planted, tmp_path):
    search = GridSearchCV(baselines.Ridge(), {"penalty": [1e4, 1e6]}, cv=2)
    methods = {
        "narrow": Tuned(baselines.Ridge(), {"penalty": [1e6, 1e3, 1e9]}),
        "fixed": baselines.Ridge(penalty=1),
        "search": search,
        "alone": MLLRCCV(kernel="linear"),
    }
    compare(methods, planted, out=tmp_path)
    result = Comparison.read(tmp_path / "compare")
    chosen = result.cells.set_index("method").chosen.fillna("")
    assert list(chosen[:3]) == ["penalty=1000", "", "penalty=10000"]
    assert "lambda2=" in chosen["alone"] and "kernel" not in chosen["alone"]
    assert result.edges.to_numpy().tolist() == [
        ["narrow", "penalty=1000", 1.0],
        ["search", "penalty=10000", 1.0],
    ]
    assert "edge: narrow (penalty=1000)" in repr(result)


def test_tuned_takes_any_criterion_in_its_direction(planted):
    grid = {"penalty": [1e9, 1]}
    for criterion in "ranking_loss", "micro_f1", metrics.coverage:
        tuned = Tuned(baselines.Ridge(), grid, criterion=criterion)
        assert tuned.fit(planted.X, planted.Y).best_params_["penalty"] == 1
    assert tuned.criteria_[0] > tuned.criteria_[1] > 1


@pytest.mark.parametrize("track", leaderboard.TRACKS)
def test_every_track_takes_a_readers_method(track):
    rules = leaderboard.TRACKS[track]
    bundled = {"small": "emoji", "no-oracle": "emoji", "many-labels": "emoji"}
    for task in rules.tasks:
        result = leaderboard.run(
            *(task, [Shifted()], [bundled.get(track, rules.data[0])]),
            track=track,
            masks=rules.masks[-1],
            seeds=[0],
            progress=False,
        )
        assert result.summary["mean"].notna().all()
