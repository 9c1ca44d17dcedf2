"""Tuning never tests a row on its own copy, nor a category on nothing."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import linear_model
from sklearn.base import clone

from mlnotes import (
    MLLRCCV,
    WELL,
    LabelCompleter,
    baselines,
    datasets,
    masks,
)
from mlnotes._duplicates import groups_of_equal_rows
from mlnotes.regression.known_entries import KnownEntriesPath
from mlnotes.regression.leave_one_out import RidgePath, leave_one_out

# With more features than rows, any model can learn a row by heart.
DATA, _ = datasets.make_label_groups(500, 100, 2, 3, random_state=0)
X, Y, NEW, TRUTH = DATA.X[:80], DATA.Y[:80], DATA.X[80:], DATA.Y[80:]
NOISE = np.random.default_rng(0).random((80, 6)) < 0.3
TWICE, SOME = np.r_[:80, :80], np.r_[:80, :20]


def texts(n):
    words = np.random.default_rng(0).integers(300, size=(n, 8))
    return [" ".join(f"w{k}" for k in row) for row in words]


@pytest.mark.parametrize(
    "store",
    [
        lambda rows: X[rows],
        lambda rows: X[rows, :1],
        lambda rows: X[rows].tolist(),
        lambda rows: sparse.coo_matrix(X[rows] > 1),
        lambda rows: np.array(texts(80))[rows],
        lambda rows: pd.DataFrame(
            {"text": texts(80), "x": pd.array([None, 1] * 40), "kind": "a"}
        ).iloc[rows],
    ],
    ids=["dense", "one column", "lists", "sparse", "texts", "table"],
)
@pytest.mark.parametrize("rows", [np.r_[:80], SOME, TWICE], ids=len)
def test_copies_are_found_in_any_container(store, rows):
    assert_array_equal(groups_of_equal_rows(store(rows)), rows)


def test_a_copy_may_differ_by_rounding():
    rows = np.vstack([X[:, :5], np.nextafter(X[:, :5], 0)])
    assert_array_equal(groups_of_equal_rows(rows), TWICE)


KIND = np.random.default_rng(0).integers(100, size=400)


@pytest.mark.parametrize(
    "rows",
    [
        np.zeros((400, 1)),
        X[KIND % 12],
        np.eye(100)[KIND],
        np.eye(100)[KIND] - 0.01,
        sparse.csr_array(np.eye(100)[KIND]),
        pd.DataFrame({"kind": pd.Categorical(KIND)}),
        np.random.default_rng(0).integers(2, size=(400, 9)),
        datasets.load("emoji").X,
    ],
    ids=[
        "none",
        "embedded",
        "one-hot",
        "centred",
        "sparse",
        "category",
        "bits",
        "words",
    ],
)
def test_rows_that_are_equal_by_chance_are_no_copies(rows):
    assert_array_equal(groups_of_equal_rows(rows), np.arange(rows.shape[0]))


@pytest.mark.parametrize("known", [1, 0.7])
def test_leaving_out_a_group_equals_fitting_without_it(known):
    labels = masks.hide_cells(Y[np.r_[:80, 20:40]], known, 0)
    rows = X[SOME, :5]
    if known == 1:
        path = RidgePath.of_features(rows, labels)
    else:
        path = KnownEntriesPath(labels, X=rows)
    ((fitted, leverage),) = path.fits([2])
    quick = leave_one_out(fitted, labels, leverage, SOME)
    for i, j in np.ndindex(4, 6):
        rest = (i != SOME) & ~np.isnan(labels[:, j])
        slow = linear_model.Ridge(2).fit(rows[rest], labels[rest, j])
        assert_allclose(quick[i, j], slow.predict(rows[[i]]), atol=1e-6)


@pytest.mark.parametrize(
    "model",
    [
        *(MLLRCCV(), LabelCompleter(self_check=False), baselines.MLLS()),
        *(baselines.Ridge(), baselines.KernelRidge(), baselines.MAXIDE()),
    ],
    ids=repr,
)
def test_every_row_twice_tunes_to_the_same_model(model):
    once, twice = (
        clone(model).fit(X[rows], Y[rows]).decision_function(NEW)
        for rows in (np.r_[:80], TWICE)
    )
    assert_allclose(twice, once, atol=0.02)


def test_the_validation_split_keeps_copies_together(monkeypatch):
    fitted, fit = [], MLLRCCV._fit_at_scale

    def recorded(self, rows, *rest):
        fitted.append(np.unique(rows, axis=0, return_counts=True)[1])
        fit(self, rows, *rest)

    monkeypatch.setattr(MLLRCCV, "_fit_at_scale", recorded)
    MLLRCCV(max_exact_rows=60).fit(X[TWICE], Y[TWICE])
    assert [counts.tolist() for counts in fitted[:2]] == [[2] * 64] * 2


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    [
        *("MAXIDE", "LEML", "LSML", "SinglePositive"),
        *("PUMatrixCompletion", "PropensityWeighted"),
    ],
)
def test_a_hold_out_does_not_reward_learning_copies_by_heart(name):
    once, twice = (
        getattr(baselines, name)(tol=1e-2).fit(X[rows], NOISE[rows]).penalty_
        for rows in (np.r_[:80], TWICE)
    )
    assert twice > once / 2


@pytest.mark.slow
def test_glocal_learns_by_heart_only_the_copies_that_it_cannot_see():
    """On noise its large weights all tie, so they cannot be compared."""
    jitter = 1e-6 * np.random.default_rng(0).random(X[TWICE].shape)
    seen, unseen = (
        baselines.GLOCAL(tol=1e-2).fit(rows, NOISE[TWICE]).penalty_
        for rows in (X[TWICE], X[TWICE] + jitter)
    )
    assert seen >= 8 * unseen


def test_copies_do_not_vouch_for_each_others_random_labels():
    data = X[TWICE], NOISE[TWICE]
    assert baselines.ElkanNoto().fit(*data).keep_rate_.mean() < 0.45
    chosen = baselines.BiasedSVM(C=0.3).fit(*data).positive_weight_
    once = baselines.BiasedSVM(C=0.6).fit(X, NOISE).positive_weight_
    assert_array_equal(chosen, once)
    counts = baselines.MLkNN(k=2).fit(*data).posterior_
    assert counts[2].mean() < 0.45


def test_the_folds_of_well_keep_copies_together():
    twice = WELL(gamma="cv", width=1).fit(X[TWICE], Y[TWICE]).gamma_scores_
    # No two rows are similar, so aligning to some cannot help with others.
    assert max(twice, key=twice.get) == 1e4


@pytest.mark.parametrize("kind", [MLLRCCV, baselines.Ridge, LabelCompleter])
def test_one_categorical_column_is_still_learnt(kind):
    labels = np.random.default_rng(1).random((100, 4)) < 0.5
    labels[:, 0] |= ~labels.any(axis=1)
    model = kind().fit(np.eye(100)[KIND], labels[KIND])
    assert model.score(np.eye(100), labels) > 0.95


@pytest.mark.parametrize("rows", [TWICE, SOME], ids=len)
def test_the_completer_counts_a_copy_once(rows):
    seen = masks.keep_at_random(Y, 0.5, 0)
    once, more = (
        LabelCompleter().fit(X[i], seen[i]) for i in (TWICE[:80], rows)
    )
    assert_allclose(more.scores_, once.scores_[rows], atol=1e-6)
    assert more.self_check_ == once.self_check_


@pytest.mark.parametrize("edited", [0, 1])
def test_copies_do_not_flatter_the_self_checks(edited):
    rows = np.r_[:300, :150]
    places = np.random.default_rng(0).random((300, 30)).argsort(axis=1)
    tags = np.vstack([places < 3, places[:150] < 3 + edited])
    model = LabelCompleter().fit(np.array(texts(300))[rows], tags)
    assert (model.self_check_.rows, model.backlog_check_.rows) == (100, 300)
    for check in model.self_check_, model.backlog_check_:
        assert check.first_five < check.frequency_first_five + 0.08


def test_an_item_that_was_tagged_twice_gains_the_other_tags(yeast):
    rows = np.r_[:200, :200]
    seen = masks.keep_at_random(yeast.Y[rows], 0.6, 0)
    scores = LabelCompleter(0.6).fit(yeast.X[rows], seen).scores_
    elsewhere = (seen == 0) & (np.roll(seen, 200, axis=0) == 1)
    assert scores[elsewhere].mean() > 0.8


@pytest.mark.parametrize("rows", [np.r_[:80], TWICE])
def test_labels_that_differ_in_one_row_tie_when_it_is_left_out(rows):
    labels = np.column_stack([Y[:, 0], Y[:, 0]])
    labels[0] = 0, 1
    path = RidgePath.of_kernel(X[rows] @ X[rows].T, labels[rows])
    fitted, leverage = path.fit(1.0)
    first, second = leave_one_out(fitted, path.Y, leverage, rows)[0]
    assert abs(first - second) < 1e-8  # single precision gives 1e-5
