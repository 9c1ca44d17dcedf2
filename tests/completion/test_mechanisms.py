"""The completer under the six ways in which people leave labels out."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.cases import HABITS
from mlnotes import LabelCompleter, masks, metrics


@pytest.fixture(scope="module")
def data(yeast):
    return yeast.X[:600], yeast.Y[:600]


def fit(X, Y, **options):
    return LabelCompleter(self_check=False, **options).fit(X, Y)


def precision(model, truth, Y):
    return metrics.hidden_average_precision(truth, model.scores_, Y)


@pytest.mark.parametrize("habit", HABITS)
def test_it_ranks_well_and_does_no_harm_untold(data, habit):
    X, truth = data
    Y = HABITS[habit](X, truth, 0)
    model, told = fit(X, Y), fit(X, Y, missingness=habit)
    frequency = np.broadcast_to(Y.mean(axis=0), Y.shape)
    simple = metrics.hidden_average_precision(truth, frequency, Y)
    assert precision(model, truth, Y) > max(simple + 0.03, 0.5)
    assert precision(told, truth, Y) > precision(model, truth, Y) - 0.01
    assert np.sum((model.scores_ > 0.5) != truth) <= np.sum(truth != Y)
    assert (model.amount_, told.missingness_) == ("guessed", habit)
    assert (model.missingness_ == "quota") == (habit == "quota")
    assert model.n_untagged_ == np.sum(~Y.any(axis=1))
    if habit in ("independent", "stopped"):
        assert model.untagged_ == ("backlog" if habit == "stopped" else "lost")


@pytest.mark.parametrize("ratio", [0.2, 0.4, 0.6])
def test_a_quota_is_told_from_independent_loss(data, ratio):
    X, truth = data
    for mask in (masks.keep_per_row, masks.keep_at_random):
        found = fit(X, mask(truth, ratio, 0)).missingness_
        assert (found == "quota") == (mask is masks.keep_per_row)


@pytest.mark.parametrize("per_row", [None, 2])
def test_the_lost_halves_of_pairs_come_first(per_row):
    truth = np.repeat(np.eye(3), 2, axis=1)[np.arange(900) % 3]
    Y = masks.forget_one(truth, 0.1, 0)
    model = fit(None, Y, labels_per_row=per_row)
    assert precision(model, truth, Y) == 1
    assert np.array_equal(model.transduction_, truth if per_row else Y)


def test_a_long_tail_or_its_rates_favour_the_rare_labels(data):
    X, truth = data
    rates = np.where(truth.mean(axis=0) > 0.3, 0.9, 0.3)
    Y = masks.keep_by_label(truth, rates, 0)
    auto, tail = fit(X, Y), fit(X, Y, missingness="long-tail")
    exact = fit(X, Y, missingness=rates)
    found = [precision(model, truth, Y) for model in (auto, tail, exact)]
    assert found[0] + 0.03 < found[1] < found[2]
    assert (exact.amount_, exact.missingness_) == ("given", "by-label")
    assert exact.scores_.sum() == pytest.approx(truth.sum(), rel=0.1)
    names = [f"tag {j}" for j in range(14)]
    by_name = dict(reversed(list(zip(names, rates, strict=True))))
    named = fit(X, pd.DataFrame(Y, columns=names), missingness=by_name)
    assert np.array_equal(named.scores_, exact.scores_)


def test_the_amount_does_not_reorder_a_rows_labels_much(data):
    X, truth = data
    Y = masks.keep_at_random(truth, 0.7, 0, keep_one=True)
    found = [precision(fit(X, Y, keep_rate=r), truth, Y) for r in (0.5, 0.99)]
    assert found[0] == pytest.approx(found[1], abs=0.02)


def test_a_backlog_is_not_learnt_from_unless_it_was_checked(data):
    X, truth = data
    Y = masks.skip_rows(truth, 0.5, 0, along=X)
    backlog = ~Y.any(axis=1)
    model, checked = fit(X, Y), fit(X, Y, untagged="checked")
    np.testing.assert_allclose(
        model.scores_[backlog], model.predict_proba(X[backlog]), atol=1e-6
    )
    assert metrics.f1(truth[backlog], model.scores_[backlog] > 0.5) > 0.55
    assert not (checked.scores_[backlog] > 0.5).any()
    # The check on the tagged rows foretells how the backlog fares.
    first = truth[backlog, model.scores_[backlog].argmax(axis=1)].mean()
    assert model.backlog_check_.first == pytest.approx(first, abs=0.1)
    assert model.backlog_check_.rows == 300


@pytest.mark.parametrize("habit", HABITS)
def test_a_given_rate_is_met_whatever_the_habit(data, habit):
    X, truth = data
    Y = HABITS[habit](X, truth, 0)
    model = fit(X, Y, keep_rate=Y.sum() / truth.sum())
    missing = model.scores_.sum() - Y.sum()
    assert missing == pytest.approx(np.sum(truth > Y), rel=0.2)
    assert np.array_equal(fit(X, Y, keep_rate=1).transduction_, Y)


@pytest.mark.parametrize(
    "options, message",
    [
        ({"missingness": "tail"}, "'long-tail'"),
        ({"missingness": [0.5]}, "one rate for each of the 2"),
        ({"missingness": [0.5, 0]}, r"missingness\[1\]"),
        ({"missingness": {"a": 0.5}}, "need label_names"),
        ({"missingness": [1, 1], "keep_rate": 0.5}, "leave out keep_rate"),
        ({"untagged": "none"}, "'checked'"),
        ({"missingness": "stopped", "untagged": "checked"}, "nothing to find"),
    ],
)
def test_bad_assumptions_name_the_cause(options, message):
    with pytest.raises(ValueError, match=message):
        fit(None, np.eye(2), **options)


def test_a_few_rows_of_two_labels_do_not_vouch_for_a_low_rate():
    """The features are weak, so the best cells are seldom observed."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1000, 12))
    places = (
        (-X - 3 * rng.gumbel(size=X.shape)).argsort(axis=1).argsort(axis=1)
    )
    truth = 1 * (places < np.where(np.arange(1000) < 50, 4, 2)[:, None])
    Y = masks.keep_per_row(truth, 0.3, 0)
    model = fit(X, Y)
    assert model.missingness_ == "quota" and model.keep_rate_ >= 0.5
    assert np.sum((model.scores_ > 0.5) != truth) <= np.sum(truth != Y)
