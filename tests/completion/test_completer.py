"""LabelCompleter as its users meet it."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from mlnotes import LabelCompleter, datasets, masks, metrics
from mlnotes._blocks import row_blocks
from mlnotes.completion.ranking import design_matrix

MASKS = [masks.keep_per_row, masks.keep_at_random]


@pytest.fixture(scope="module")
def groups():
    return datasets.make_label_groups(500, random_state=0)[0]


@pytest.fixture(scope="module")
def observed(groups):
    return masks.keep_at_random(groups.Y, 0.5, random_state=0)


@pytest.fixture(scope="module")
def done(groups, observed):
    return LabelCompleter().fit(groups.X, observed)


def make_text(n, n_words=300, n_tags=12):
    """Counts in which each tag brings three words of its own."""
    rng = np.random.default_rng(5)
    Y = (rng.random((n, n_tags)) < 0.2).astype(int)
    X = rng.poisson(0.02, (n, n_words))
    X[:, : 3 * n_tags] += rng.poisson(np.repeat(Y, 3, axis=1))
    return sparse.csr_array(X), Y


def assert_sound(model, Y):
    Y = np.asarray(Y).reshape(model.scores_.shape)
    assert np.all((model.scores_ >= 0) & (model.scores_ <= 1))
    assert np.all(model.scores_[Y == 1] == 1)
    assert np.all(model.transduction_[Y == 1] == 1)
    assert np.array_equal(
        model.transduction_, model.scores_ > model.threshold_
    )
    assert 0 < model.keep_rate_ <= 1


# The WELL paper's Table 1: Hamming loss, F1 over rows and micro-F1.
@pytest.mark.parametrize(
    "ratio, hamming, by_rows, micro",
    [(0.2, 0.197, 0.523, 0.70), (0.6, 0.074, 0.877, 0.861)],
)
def test_beats_the_published_well_on_yeast(
    yeast, ratio, hamming, by_rows, micro
):
    """At 20% the bar for micro-F1 is 0.70, where the paper has 0.517."""
    X, Y = yeast.X[:1500], yeast.Y[:1500]
    observed = masks.keep_per_row(Y, ratio, random_state=1)
    model = LabelCompleter().fit(X, observed)
    assert metrics.hamming_loss(Y, model.transduction_) < hamming
    assert metrics.f1(Y, model.transduction_, "samples") > by_rows
    assert metrics.f1(Y, model.transduction_, "micro") > micro
    assert model.keep_rate_ == pytest.approx(observed.sum() / Y.sum(), abs=0.1)


@pytest.mark.parametrize("mask", MASKS)
def test_is_sound_and_calibrated_under_either_mask(yeast, mask):
    X, Y = yeast.X[:700], yeast.Y[:700]
    observed = mask(Y, 0.5, random_state=0)
    model = LabelCompleter(observed.sum() / Y.sum()).fit(X, observed)
    assert_sound(model, observed)
    assert metrics.hidden_average_precision(Y, model.scores_, observed) > 0.65
    p, true = model.scores_[observed == 0], Y[observed == 0]
    for low, high in [(0, 0.1), (0.1, 0.4), (0.4, 1)]:
        cells = (p > low) & (p <= high)
        # Under a quota the highest probabilities are too modest.
        assert -0.06 < true[cells].mean() - p[cells].mean() < 0.06 + low / 4


def test_finds_the_few_gaps_of_nearly_complete_data(yeast):
    X, Y = yeast.X[:700], yeast.Y[:700]
    observed = masks.keep_at_random(Y, 0.9, random_state=0)
    scores = LabelCompleter().fit(X, observed).scores_
    assert metrics.hidden_average_precision(Y, scores, observed) > 0.6


def test_skipped_rows_are_filled_and_tagged_rows_left(yeast):
    X, Y = yeast.X[:700], yeast.Y[:700]
    observed = Y * (np.arange(700) % 2)[:, None]
    added = LabelCompleter().fit(X, observed).transduction_ - observed
    assert added[1::2].mean() < 0.01
    assert metrics.f1(Y[::2], added[::2]) > 0.55


@pytest.mark.parametrize("with_features", [True, False])
def test_adds_next_to_nothing_to_complete_labels(yeast, with_features):
    X, Y = yeast.X[:700], yeast.Y[:700]
    model = LabelCompleter().fit(X if with_features else None, Y)
    assert model.transduction_.sum() < 1.01 * Y.sum()


def test_adds_nothing_when_nothing_is_predictable():
    rng = np.random.default_rng(0)
    Y = rng.random((400, 5)) < [0.5, 0.3, 0.2, 0.1, 0.1]
    model = LabelCompleter().fit(rng.normal(size=(400, 8)), Y)
    assert model.transduction_.sum() < 1.03 * Y.sum()


def test_labels_alone_find_their_group(groups, observed):
    model = LabelCompleter(0.5).fit(None, observed)
    assert metrics.f1(groups.Y, model.transduction_) > 0.82
    new = np.eye(12)[[0]] + np.eye(12)[[1]]
    assert model.predict(None, new).tolist() == [[1] * 4 + [0] * 8]


@pytest.mark.parametrize("rate", [0.05, "auto", 1])
def test_unobserved_cells_are_not_tied(groups, observed, rate):
    scores = LabelCompleter(rate).fit(groups.X, observed).scores_
    scores = scores[observed == 0]
    assert len(np.unique(scores)) > 0.99 * len(scores)
    assert scores.max() < 1


def test_labels_per_row_is_a_keep_rate(groups, observed):
    model = LabelCompleter(labels_per_row=3).fit(groups.X, observed)
    assert model.keep_rate_ == pytest.approx(observed.sum() / 500 / 3)
    assert model.scores_.sum() / 500 == pytest.approx(3, rel=0.1)


def test_new_rows_gain_from_their_known_labels(groups, observed):
    model = LabelCompleter(0.5).fit(groups.X[:350], observed[:350])
    model = pickle.loads(pickle.dumps(model))
    X, Y, known = groups.X[350:], groups.Y[350:], observed[350:]
    alone, helped = model.predict_proba(X), model.predict_proba(X, known)
    assert metrics.macro_auc(Y, alone) > 0.78
    assert alone.mean() == pytest.approx(Y.mean(), abs=0.04)
    assert np.all(helped[known == 1] == 1)
    assert metrics.hidden_average_precision(
        Y, helped, known
    ) > 0.03 + metrics.hidden_average_precision(Y, alone, known)
    one_row = model.predict_proba(X[:1], known[:1])
    np.testing.assert_allclose(one_row, helped[:1], rtol=1e-4)


@pytest.mark.parametrize(
    "recode",
    [
        sparse.csr_matrix,
        lambda Y: 2 * Y - 1,
        lambda Y: Y > 0,
        lambda Y: np.where((Y == 0) & Y.any(axis=1)[:, None], np.nan, Y),
        lambda Y: pd.DataFrame(Y, index=np.arange(len(Y))[::-1]),
    ],
)
def test_every_coding_of_labels_gives_the_same(groups, observed, done, recode):
    again = LabelCompleter().fit(groups.X, recode(observed))
    np.testing.assert_array_equal(again.scores_, done.scores_)


@pytest.mark.parametrize(
    "recode",
    [
        sparse.csr_array,
        lambda X: X * np.logspace(-3, 6, 20) + 100,
        lambda X: pd.DataFrame(X, index=np.arange(len(X))[::-1]),
    ],
)
def test_units_and_containers_do_not_matter(groups, observed, done, recode):
    again = LabelCompleter().fit(recode(groups.X), observed)
    np.testing.assert_allclose(again.scores_, done.scores_, atol=1e-3)


@pytest.mark.parametrize("kind", ["text", "dense"])
def test_the_path_for_many_rows_is_nearly_as_good(kind, groups, monkeypatch):
    X, Y = make_text(500) if kind == "text" else (groups.X, groups.Y)
    observed = masks.keep_at_random(Y, 0.5, random_state=0)

    def precision():
        # A quarter of these rows truly have no label.
        model = LabelCompleter(untagged="checked").fit(X, observed)
        assert metrics.f1(Y, model.predict(X)) > 0.6
        return metrics.hidden_average_precision(Y, model.scores_, observed)

    exact = precision()
    monkeypatch.setattr(design_matrix, "MOST_LANDMARKS", 200)
    monkeypatch.setattr(design_matrix, "MOST_WORDS", 100)
    monkeypatch.setattr(row_blocks, "__defaults__", (1000,))
    assert precision() > exact - 0.03 > 0.6


def test_the_inputs_are_left_as_they_were():
    X, Y = make_text(60)
    X, Y = X.astype(float), sparse.csr_array(Y, dtype=np.float32)
    before = X.copy(), Y.copy()
    LabelCompleter().fit(X, Y).predict_proba(X, Y)
    assert (before[0] != X).nnz == (before[1] != Y).nnz == 0


AWKWARD = {
    "one row": [[1, 0]],
    "one cell": [[1]],
    "two rows": [[1, 0], [0, 1]],
    "no tags": np.zeros((30, 3)),
    "all tags": np.ones((30, 3)),
    "a single label": np.arange(30) % 2,
    "a single positive": np.eye(30)[:, :1],
    "one tag a row": np.eye(3)[np.arange(60) % 3],
    "more labels than rows": np.eye(5, 40),
    "empty, full, duplicate": [[0, 1, k % 2, k % 2] for k in range(30)],
}


@pytest.mark.parametrize("rate", ["auto", 0.01, 1])
@pytest.mark.parametrize("features", ["none", "wide", "same", "words"])
@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_inputs_give_probabilities(name, features, rate):
    Y = AWKWARD[name]
    X = {
        "none": None,
        "wide": np.random.default_rng(0).normal(size=(len(Y), 70)),
        "same": np.ones((len(Y), 2)),
        "words": sparse.eye_array(len(Y), 200),
    }[features]
    model = LabelCompleter(rate).fit(X, Y)
    assert_sound(model, Y)
    new = model.predict_proba(X, np.zeros_like(Y))
    assert np.all((new >= 0) & (new <= 1))
    if rate != 0.01:
        assert model.transduction_.sum() == np.sum(Y)


@pytest.mark.parametrize("rate", ["auto", 0.1, 0.5, 1])
def test_a_lone_tag_among_identical_rows_survives(rate):
    Y = np.eye(10)[:, :1]
    assert LabelCompleter(rate).fit(np.ones((10, 3)), Y).transduction_[0, 0]


@pytest.mark.parametrize(
    "options, Y, message",
    [
        ({"keep_rate": 0}, None, "keep_rate must be"),
        ({"keep_rate": 30}, None, "at most 1"),
        ({"keep_rate": np.nan}, None, "keep_rate must be"),
        ({"keep_rate": "guess"}, None, "'auto'"),
        ({"keep_rate": 0.5, "labels_per_row": 2}, None, "not both"),
        ({"labels_per_row": 0.5}, None, "from 1.00, the mean now"),
        ({"labels_per_row": 3}, None, "to 2, the number of labels"),
        ({}, [[0, 2], [1, 0]], r"Y\[0, 1\] is 2"),
        ({}, [[0, 2], [1]], "binary matrix"),
        ({}, [[0, 1]], "X has 2 rows but Y has 1"),
    ],
)
def test_bad_arguments_name_the_cause(options, Y, message):
    with pytest.raises(ValueError, match=message):
        LabelCompleter(**options).fit([[0], [1]], Y or np.eye(2))


def test_new_rows_must_match_the_training_rows(groups, observed, done):
    with pytest.raises(ValueError, match="Y has 3 labels"):
        done.predict(groups.X, observed[:, :3])
    with pytest.raises(ValueError, match="fitted with 20 features"):
        done.predict(None, observed)
    with pytest.raises(ValueError, match="fitted without features"):
        LabelCompleter().fit(None, observed).predict(groups.X)


def test_a_problem_too_large_is_refused_at_once():
    Y = sparse.eye_array(1_000_000, format="csr")
    with pytest.raises(MemoryError, match="1,000,000 labels"):
        LabelCompleter().fit(None, Y)


def test_progress_is_shown_only_on_request(capsys):
    LabelCompleter().fit(None, np.eye(6))
    assert capsys.readouterr().err == ""
    LabelCompleter(verbose=True).fit(None, np.eye(6))
    assert "100%" in capsys.readouterr().err


def test_one_tag_a_row_and_weak_features_add_little():
    data, _ = datasets.make_label_groups(
        800, 10, 10, 1, noise=2, flip=0, random_state=0
    )
    tagged = data.Y.any(axis=1)
    X, Y = data.X[tagged], data.Y[tagged]
    one_each = masks.keep_per_row(Y, 0, random_state=0)
    done = LabelCompleter().fit(X, one_each)
    assert done.keep_rate_ >= 0.5
    harm = metrics.hamming_loss(Y, done.transduction_)
    assert harm < metrics.hamming_loss(Y, one_each) + 0.01


@pytest.mark.parametrize(
    "mask, ratio", [(masks.keep_per_row, 0.2), (masks.keep_at_random, 0.3)]
)
@pytest.mark.slow
def test_the_number_added_hardly_depends_on_the_seed(yeast, mask, ratio):
    X, observed = yeast.X[:1500], mask(yeast.Y[:1500], ratio, 3)
    models = (LabelCompleter(random_state=seed) for seed in range(10))
    added = [
        np.sum(m.fit(X, observed).transduction_ - observed) for m in models
    ]
    assert abs(added / np.median(added) - 1).max() < 0.15
