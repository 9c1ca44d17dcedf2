import cvxpy as cp
import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning

from mlnotes import datasets
from mlnotes.baselines import RankSVM
from mlnotes.baselines.rank_svm import (
    best_cutoffs,
    rank_svm_objective,
    solve_rank_svm,
)

DATA, _ = datasets.make_label_groups(30, 4, 2, 2, flip=0.15, random_state=0)
X, Y = DATA.X, DATA.Y


@pytest.mark.parametrize("C", [0.05, 1.0, 50.0])
def test_the_primal_equals_cvxpy_and_the_gap_is_a_bound(C):
    W, b = cp.Variable((4, 4)), cp.Variable(4)
    loss = 0
    for x, y in zip(X, Y, strict=True):
        pairs = np.argwhere(y[:, None] > y)
        if len(pairs):
            f = x @ W + b
            loss += cp.mean(cp.pos(1 - f[pairs[:, 0]] + f[pairs[:, 1]]))
    cost = (cp.sum_squares(W) + cp.sum_squares(b)) / 2 + C * loss
    best = cp.Problem(cp.Minimize(cost)).solve("CLARABEL")
    assert abs(W.value).max() > 0.1

    exact = RankSVM(C=C, kernel="linear", tol=1e-8).fit(X, Y)
    assert exact.objective_ == pytest.approx(best, rel=1e-6)
    np.testing.assert_allclose(X.T @ exact.dual_coef_, W.value, atol=1e-3)
    np.testing.assert_allclose(exact.intercept_, b.value, atol=1e-3)

    K = X @ X.T + 1
    rough = solve_rank_svm(K, Y, C, tol=0.05)
    value = rank_svm_objective(K, Y, rough.solution, C)
    assert value == pytest.approx(rough.objective)
    assert (value - best) / value <= rough.gap + 1e-8 <= 0.05


def test_cutoffs_make_the_fewest_errors():
    scores = np.random.default_rng(0).integers(4, size=Y.shape)  # with ties
    errors = ((scores > best_cutoffs(scores, Y)[:, None]) != Y).sum(axis=1)
    tried = [((scores > cut) != Y).sum(axis=1) for cut in range(-1, 4)]
    np.testing.assert_array_equal(errors, np.min(tried, axis=0))


def test_cutoffs_lie_midway_or_just_outside():
    scores = np.tile([3.0, 1.0, 0.0], (3, 1))
    Y = np.array([[1, 0, 0], [0, 0, 0], [1, 1, 1]])
    np.testing.assert_allclose(best_cutoffs(scores, Y), [2, 3.1, -0.1])


def test_stopping_early_warns():
    with pytest.warns(ConvergenceWarning, match="RankSVM"):
        RankSVM(max_iter=2).fit(X, Y)


def test_an_indefinite_kernel_is_refused():
    with pytest.raises(ValueError, match="positive semi-definite"):
        RankSVM(kernel="precomputed").fit(-X @ X.T, Y)
