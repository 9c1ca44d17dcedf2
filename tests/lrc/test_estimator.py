import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge
from sklearn.metrics.pairwise import rbf_kernel

from mlnotes import MLLRC, datasets

DATA, PLANTED = datasets.make_label_groups(120, 8, 2, 3, random_state=0)
X, Y = DATA.X + 1, DATA.Y * 1.0
intercepts = pytest.mark.parametrize("intercept", [True, False])


def scores(model, X):
    return model.decision_function(X) + model.threshold_


@intercepts
def test_a_large_lambda3_gives_ridge(intercept):
    model = MLLRC(2, 1, 1e4, fit_intercept=intercept).fit(X, Y)
    ridge = Ridge(2, fit_intercept=intercept).fit(X, Y)
    assert_allclose(model.correlation_, np.eye(6), atol=1e-8)
    assert not model.supplement(Y)[Y == 0].any()
    assert_allclose(model.coef_, ridge.coef_, atol=1e-8)
    assert_allclose(scores(model, X), ridge.predict(X), atol=1e-8)


def test_a_large_lambda3_gives_kernel_ridge():
    model = MLLRC(2, 1, 1e4, fit_intercept=False, kernel="rbf", width=3)
    ridge = KernelRidge(2, kernel="rbf", gamma=1 / 18).fit(X, Y)
    assert_allclose(
        scores(model.fit(X, Y), X + 0.3), ridge.predict(X + 0.3), atol=1e-8
    )


def test_planted_groups_are_recovered():
    model = MLLRC(1, 25, 6).fit(X, Y)
    assert model.rank_ == 2
    assert np.corrcoef(model.correlation_.flat, PLANTED.flat)[0, 1] > 0.9
    assert_allclose(model.supplement(Y), Y @ model.correlation_)


@intercepts
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_the_threshold_is_where_the_line_crosses_one_half(intercept, kernel):
    model = MLLRC(fit_intercept=intercept, kernel=kernel).fit(X, Y)
    line = np.polyfit(scores(model, X).ravel(), Y.ravel(), 1)
    assert np.polyval(line, model.threshold_) == pytest.approx(0.5)


@pytest.mark.parametrize("solver", ["ialm", "cvxpy"])
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_all_solvers_give_one_model(solver, kernel):
    def fitted(solver):
        return MLLRC(1, 2, 3, solver=solver, kernel=kernel).fit(X[:40], Y[:40])

    other, reduced = fitted(solver), fitted("reduced")
    assert other.objective_ == pytest.approx(reduced.objective_, rel=1e-4)
    assert_allclose(scores(other, X), scores(reduced, X), atol=1e-2)


@intercepts
def test_precomputed_kernels_equal_the_named_ones(intercept):
    for kernel, K in ("linear", X @ X.T), ("rbf", rbf_kernel(X, gamma=0.125)):
        named = MLLRC(kernel=kernel, width=2, fit_intercept=intercept)
        given = MLLRC(kernel="precomputed", fit_intercept=intercept)
        assert_allclose(
            given.fit(K[:90, :90], Y[:90]).decision_function(K[90:, :90]),
            named.fit(X[:90], Y[:90]).decision_function(X[90:]),
            atol=1e-8,
        )


def test_a_repeated_feature_that_dwarfs_the_penalty_changes_nothing():
    once = np.column_stack([X, 1e9 * X[:, 0] ** 2])
    twice = np.column_stack([once, once[:, -1]])
    assert_allclose(
        scores(MLLRC().fit(twice, Y), twice),
        scores(MLLRC().fit(once, Y), once),
        atol=1e-6,
    )


def test_fifty_thousand_sparse_features_are_not_densified():
    wide = sparse.random_array((4000, 50_000), density=2e-4, rng=0)
    labels = np.random.default_rng(0).random((4000, 3)) < 0.3
    tracemalloc.start()
    model = MLLRC(0.1).fit(wide, labels)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 0.05 * 8 * 4000 * 50_000
    assert model.dual_gap_ <= 1e-6 and model.score(wide, labels) > 0.95


def test_a_warm_start_at_the_answer_needs_few_steps(yeast):
    model = MLLRC(1, 30, 20, warm_start=True).fit(yeast.X, yeast.Y)
    cold = model.n_iter_
    assert model.fit(yeast.X, yeast.Y).n_iter_ < cold / 3
    assert model.fit(X, Y).correlation_.shape == (6, 6)


def test_a_refit_with_another_kernel_forgets_the_first():
    model = MLLRC(kernel="rbf").fit(X, Y).set_params(kernel="linear")
    assert_allclose(scores(model.fit(X, Y), X), scores(MLLRC().fit(X, Y), X))
