"""The baselines that complete labels."""

import cvxpy as cp
import numpy as np
import pytest
from sklearn.svm import SVC

from mlnotes import masks
from mlnotes.baselines import (
    EASE,
    BiasedSVM,
    DoNothing,
    ElkanNoto,
    IterativeSVM,
    LabelFrequency,
    WELLMinus,
)
from mlnotes.baselines._svm import held_out_folds
from mlnotes.baselines.iterative_svm import grow_negatives, reliable_negatives
from mlnotes.regression.keep_rate import hidden_posterior
from mlnotes.well import WELL


def clouds(n, distance, keep_rate):
    """Features, the true label and the observed one."""
    rng = np.random.default_rng(0)
    truth = (np.arange(n) < 0.4 * n).astype(int)
    X = rng.normal(size=(n, 2)) + np.outer(truth, [distance, 0])
    return X, truth, masks.keep_at_random(truth, keep_rate, rng).ravel()


def test_the_biased_svm_equals_cvxpy():
    X, _, y = clouds(60, 3, 0.5)
    w, b = cp.Variable(2), cp.Variable()
    slack = cp.pos(1 - cp.multiply(2 * y - 1, X @ w + b))
    cost = cp.sum_squares(w) / 2 + np.where(y, 0.9, 0.3) @ slack
    cp.Problem(cp.Minimize(cost)).solve("CLARABEL")
    model = BiasedSVM(C=0.3, positive_weight=3, kernel="linear").fit(X, y)
    expected = X @ w.value + b.value
    np.testing.assert_allclose(model.scores_[:, 0], expected, atol=1e-2)
    assert np.linalg.norm(w.value) > 0.3


def test_the_biased_svm_weighs_positives_more_when_fewer_are_kept():
    weights = [
        BiasedSVM().fit(X, y).positive_weight_[0]
        for X, _, y in (clouds(300, 6, 1.0), clouds(300, 6, 0.25))
    ]
    assert weights[0] == 1 < weights[1]


def test_the_iterative_svm_with_every_row_reliable_is_a_plain_svm():
    X, _, y = clouds(60, 3, 0.7)
    model = IterativeSVM(reliable=1, width=1).fit(X, y)
    plain = SVC(gamma=0.5).fit(X, y).decision_function(X)
    np.testing.assert_allclose(model.scores_[:, 0], plain, atol=1e-2)
    assert model.n_rounds_[0] == 1


def test_the_iterative_svm_grows_into_the_true_negatives():
    X, truth, y = clouds(200, 6, 0.5)
    model = IterativeSVM(reliable=0.1).fit(X, y)
    assert model.n_rounds_[0] > 1
    assert np.mean(model.transduction_[:, 0] == truth) > 0.97


def test_the_iterative_svm_falls_back_when_it_eats_the_positives():
    X, _, y = clouds(200, 1, 0.5)
    K = X @ X.T
    models = grow_negatives(K, y, reliable_negatives(K, y, 0.5), 1.0)
    first, last = (K @ coef + b for coef, b in (models[0], models[-1]))
    assert np.mean(last[y == 1] <= 0) > 0.05 and len(models) > 1
    scores = IterativeSVM(kernel="linear").fit(X, y).scores_[:, 0]
    np.testing.assert_allclose(scores, first, atol=1e-2)


def test_elkan_noto_recovers_the_keep_rate_of_separate_clouds():
    X, truth, y = clouds(800, 8, 0.6)
    model = ElkanNoto().fit(X, y)
    assert model.keep_rate_[0] == pytest.approx(0.6, abs=0.05)
    assert np.mean(model.transduction_[:, 0] == truth) > 0.98
    assert np.mean(model.predict(X)[:, 0] == truth) > 0.98


def test_elkan_noto_never_gives_a_chance_above_one():
    X, y = np.zeros((10, 1)), np.arange(10) < 6
    model = ElkanNoto(keep_rate=0.5).fit(X, y)
    assert model.observed_proba_ == pytest.approx(0.6)
    assert (model.predict_proba(X) == 1).all() and (model.scores_ == 1).all()


def test_a_label_with_one_positive_does_not_affect_the_others():
    X, _, y = clouds(60, 4, 0.5)
    both = ElkanNoto().fit(X, np.column_stack([np.eye(60)[0], y]))
    alone = ElkanNoto().fit(X, y)
    np.testing.assert_allclose(both.scores_[:, 1], alone.scores_[:, 0])
    assert both.transduction_[:, 0].sum() == 1


def test_the_posterior_is_the_share_of_hidden_labels():
    _, truth, y = clouds(100_000, 0, 0.3)
    chance = hidden_posterior(y.mean(), 0.3)
    assert chance == pytest.approx(truth[y == 0].mean(), abs=0.005)


def test_the_posterior_at_its_edges():
    g = np.array([-0.1, 0, 1, 1.2])
    assert hidden_posterior(g, 0.5).tolist() == [0, 0, 1, 1]
    assert not hidden_posterior(g, 1).any()
    with pytest.raises(ValueError, match="keep_rate"):
        hidden_posterior(g, 0)


def test_every_fold_holds_both_kinds_of_row():
    y = np.array([1, 0, 0, 0, 1, 0, 0])
    folds = held_out_folds(y, 3, 0)
    assert (np.sum(folds, axis=0) == 1).all()
    assert [y[fold].sum() for fold in folds] == [1, 1]


@pytest.mark.parametrize("method", [DoNothing, LabelFrequency, EASE])
def test_nothing_is_added_without_a_keep_rate(method, yeast):
    F = method().fit(yeast.X, yeast.Y).transduction_
    np.testing.assert_array_equal(F, yeast.Y)


def test_well_minus_is_well_without_alignment(yeast):
    X, Y = yeast.X[:150], masks.keep_per_row(yeast.Y[:150], 0.3, 0)
    minus = WELLMinus(pull=0.5).fit(X, Y)
    same = WELL(gamma=np.inf, pull=0.5).fit(X, Y)
    np.testing.assert_array_equal(minus.scores_, same.scores_)
    assert minus.transduction_.sum() > Y.sum()


def test_well_minus_has_the_defaults_of_well():
    assert WELLMinus().get_params().items() <= WELL().get_params().items()
