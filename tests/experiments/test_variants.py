import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from mlnotes import MLLRC, baselines, masks
from mlnotes.experiments.papers.mllrc.ablations import (
    DiagonalMLLRC,
    RootFrequencyRidge,
)
from mlnotes.experiments.papers.well import protocol as well
from mlnotes.experiments.papers.well.rivals import (
    InSampleElkanNoto,
    SelfTrainingSVM,
)


def test_the_diagonal_ablation_is_mllrc_without_its_links(groups):
    X, Y = groups.X, groups.Y
    whole = MLLRC(2, 1, 2).fit(X, Y)
    S = whole.correlation_
    assert abs(S - np.diag(S.diagonal())).max() > 0.05
    scores = X @ whole.coef_.T + whole.intercept_
    expected = scores @ np.linalg.inv(S) * S.diagonal()
    found = DiagonalMLLRC(2, 1, 2).fit(X, Y).decision_function(X)
    assert_allclose(found, expected, atol=1e-8)


def test_ridge_is_divided_by_the_root_of_each_frequency(groups):
    X, Y = groups.X, np.column_stack([groups.Y, np.zeros(60)])
    plain = baselines.Ridge(penalty=3.0).fit(X, Y).decision_function(X) + 0.5
    found = RootFrequencyRidge(3.0).fit(X, Y).decision_function(X)
    assert_allclose(found * np.sqrt(Y.mean(axis=0)), plain, atol=1e-12)
    assert_allclose(found[:, -1], 0, atol=1e-12)


@pytest.mark.parametrize(
    ("model", "name"),
    [(DiagonalMLLRC(), "lambda1"), (RootFrequencyRidge(), "penalty")],
)
def test_a_path_equals_separate_fits(groups, model, name):
    data, settings = (groups.X, groups.Y), [{name: 0.1}, {name: 30.0}]
    path = list(model.fit_path(*data, iter(settings)))
    for setting, fitted in zip(settings, path, strict=True):
        alone = clone(model).set_params(**setting).fit(*data)
        assert_allclose(fitted.coef_, alone.coef_)


def test_the_iterative_svm_goes_on_until_it_finds_no_more(yeast):
    X, Y = yeast.X[:300], masks.keep_per_row(yeast.Y[:300], 0.6, 0)
    given = Y.copy()
    model = clone(well.METHODS["iterative-svm"].estimator).fit(X, Y)
    assert_array_equal(Y, given)
    K, k = rbf_kernel(X, gamma=0.5), model.rounds_.argmax()

    def step(y):
        return np.maximum(y, SVC(kernel="precomputed").fit(K, y).predict(K))

    final = model.transduction_[:, k]
    assert Y[:, k].sum() < step(Y[:, k]).sum() < final.sum()
    assert final.all() or (step(final) == final).all()


@pytest.mark.parametrize("model", [InSampleElkanNoto(), SelfTrainingSVM()])
def test_absent_lone_and_constant_labels_are_kept(groups, model):
    Y = np.column_stack([np.zeros(60), np.eye(60)[0], np.ones(60)])
    model = clone(model).fit(groups.X, Y)
    assert np.isfinite(model.scores_).all()
    assert (model.transduction_ >= Y).all()
    assert not model.transduction_[:, 0].any()
