"""Collections as people leave them: complete, in any order, with strangers."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from mlnotes import LabelCompleter, datasets, masks, metrics
from mlnotes.suggestions.demo import make_recipes


def fit(X, Y, **options):
    return LabelCompleter(self_check=False, **options).fit(X, Y)


@pytest.mark.parametrize("name", ["yeast", "emoji", "texts", "no features"])
def test_no_result_depends_on_the_order_of_the_rows(name):
    data = datasets.load("yeast" if name == "yeast" else "emoji")
    X, Y = data.X[:400], masks.keep_at_random(data.Y[:400], 0.4, 0)
    if name == "texts":
        X = np.array(
            [" ".join(np.array(data.feature_names)[x != 0]) for x in X]
        )
    order = np.argsort(Y.any(axis=1), kind="stable")  # the empty rows on top
    first, second = (
        LabelCompleter().fit(None if name == "no features" else X[i], Y[i])
        for i in (slice(None), order)
    )
    assert_allclose(first.scores_[order], second.scores_, atol=1e-5)
    assert_array_equal(first.transduction_[order], second.transduction_)
    assert first.self_check_ == second.self_check_


@pytest.mark.parametrize("has_features", [True, False])
@pytest.mark.parametrize("name", ["yeast", "emoji", "clipart"])
def test_a_complete_file_gains_next_to_nothing(name, has_features):
    data = datasets.load(name)
    X, Y = data.X[:600], data.Y[:600]
    added = fit(X if has_features else None, Y).transduction_ - Y
    assert added.sum() <= 0.01 * Y.sum()


def test_one_label_a_row_and_no_features_is_no_sign_of_a_quota():
    Y = np.eye(6)[np.arange(900) % 6]
    Y[:60, 5] = 1
    assert_array_equal(fit(None, Y).transduction_, Y)


def test_a_model_no_better_than_frequency_adds_only_if_told():
    rng = np.random.default_rng(0)
    truth = 1 * (rng.random((600, 8)) < np.linspace(0.95, 0.3, 8))
    X, Y = rng.normal(size=(600, 5)), masks.keep_at_random(truth, 0.5, 1)
    Y[:100] = 0
    assert_array_equal(fit(X, Y).transduction_, Y)
    told = fit(X, Y, keep_rate=Y.sum() / truth.sum()).transduction_
    assert metrics.f1(truth, told) > metrics.f1(truth, Y) + 0.1


def test_texts_of_another_kind_get_no_tag_and_no_question():
    recipes = make_recipes(400)
    Y = (
        recipes.true_tags.str.join(";")
        .str.get_dummies(";")
        .to_numpy(copy=True)
    )
    Y[300:] = 0
    notices = [f"Server maintenance, window {k}" for k in range(140)]
    texts = [*recipes.title, *notices, *[""] * 10]
    model = fit(texts, np.pad(Y, [(0, 150), (0, 0)]))
    assert model.transduction_[300:400].sum() > 50
    assert not model.transduction_[400:].any()
    assert np.sum(model.questions(100)[0] >= 400) <= 2
    new = pd.DataFrame({"text": ["Office closed today", ""]})
    assert model.predict_proba(new).max() < 0.05


def test_measurements_far_from_all_tagged_rows_get_no_tag():
    yeast = datasets.load("yeast")
    X = np.vstack([yeast.X[:500], yeast.X[:50] + 1])
    Y = np.pad(yeast.Y[:350], [(0, 200), (0, 0)])
    model = fit(X, Y)
    assert model.transduction_[350:500].sum() > 300
    assert model.scores_[500:].max() < 0.05


def test_questions_are_spread_over_the_items():
    data = datasets.load("lucide-history")
    rows, _ = fit(data.X, data.Y).questions(100)
    assert len(rows) == 100 and np.bincount(rows).max() <= 2


@pytest.mark.parametrize(
    "name, ridge", [("emoji-history", 0.151), ("lucide-history", 0.129)]
)
def test_later_tags_are_ranked_about_as_well_as_by_ridge(name, ridge):
    data = datasets.load(name)
    later, scores = (
        np.maximum(data.Y, data.Y_later),
        fit(data.X, data.Y).scores_,
    )
    found = metrics.hidden_average_precision(later, scores, data.Y)
    assert found > 0.9 * ridge


def test_rejections_show_that_the_tagged_rows_overlooked_nothing():
    data = datasets.load("yeast")
    X, truth = data.X[:600], data.Y[:600]
    Y = masks.skip_rows(truth, 0.5, 0)
    before, is_open = fit(X, Y), (Y == 0) & Y.any(axis=1, keepdims=True)
    asked, D = before.questions(100), np.full(Y.shape, np.nan)
    D[asked] = truth[asked]
    after = LabelCompleter(self_check=False).fit(X, Y, decisions=D)
    assert after.scores_[is_open].sum() < before.scores_[is_open].sum() / 2
