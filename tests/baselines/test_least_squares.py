"""Ridge, MLLS, LSG21 and EASE reach the minima that they state."""

import cvxpy as cp
import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn import linear_model
from sklearn.exceptions import ConvergenceWarning

from mlnotes import datasets
from mlnotes.baselines import LSG21, MLLS, Ridge
from mlnotes.baselines._least_squares import CRITERIA
from mlnotes.baselines.lsg21 import (
    label_similarity,
    lsg21_objective,
    solve_lsg21,
)
from mlnotes.baselines.mlls import mlls_objective, solve_mlls
from mlnotes.regression.zero_diagonal import zero_diagonal_regression

tall_and_wide = pytest.mark.parametrize("n, d", [(60, 6), (12, 16)])


def problem(n, d):
    data, _ = datasets.make_label_groups(n, d, 2, 2, flip=0.1, random_state=1)
    return data.X + 1, data.Y.astype(float)


def centred(*arrays):
    return [A - A.mean(axis=0) for A in arrays]


@tall_and_wide
def test_ridge_equals_cvxpy(n, d):
    X, Y = problem(n, d)
    W, b = cp.Variable((d, 4)), cp.Variable((1, 4))
    loss = cp.sum_squares(X @ W + np.ones((n, 1)) @ b - Y)
    cp.Problem(cp.Minimize(loss + 3 * cp.sum_squares(W))).solve("CLARABEL")
    model = Ridge(penalty=3).fit(X, Y)
    np.testing.assert_allclose(model.coef_.T, W.value, atol=1e-6)
    np.testing.assert_allclose(model.intercept_, b.value[0], atol=1e-6)
    assert abs(W.value).max() > 0.1


def test_ridge_is_tuned_as_scikit_learn_tunes_it(yeast):
    X, Y = yeast.X[:400], yeast.Y[:400]
    peer = linear_model.RidgeCV(np.logspace(-2, 3, 30)).fit(X, Y)
    assert 1 / 1.6 < Ridge().fit(X, Y).penalty_ / peer.alpha_ < 1.6


@tall_and_wide
def test_mlls_is_the_best_of_a_general_optimiser(n, d):
    X, Y = centred(*problem(n, d))

    def profile(basis):
        """The objective for one subspace, with W at its best."""
        T = np.linalg.qr(basis.reshape(d, 2)).Q.T
        M = X.T @ X / n + 0.6 * np.eye(d) - 0.5 * T.T @ T
        W = np.linalg.solve(M, X.T @ Y / n)
        return mlls_objective(X, Y, W, T, 0.5, 0.1)

    starts = np.random.default_rng(0).normal(size=(2, 2 * d))
    best = min(minimize(profile, start, tol=1e-8).fun for start in starts)
    result = solve_mlls(X, Y, 0.5, 0.1, 2)
    T = result.solution[1]
    assert result.objective == pytest.approx(best, rel=1e-7)
    assert result.objective < 0.95 * profile(starts[0])
    np.testing.assert_allclose(T @ T.T, np.eye(2), atol=1e-12)


@pytest.mark.parametrize("alpha, rank", [(0, 1), (5, 4), (5, 99)])
def test_mlls_with_nothing_to_charge_is_ridge(alpha, rank):
    X, Y = problem(60, 6)
    np.testing.assert_allclose(
        MLLS(alpha=alpha, beta=0.1, rank=rank).fit(X, Y).coef_,
        Ridge(penalty=6).fit(X, Y).coef_,
    )


@tall_and_wide
@pytest.mark.parametrize("gamma", [0.05, 0.7])
def test_lsg21_equals_cvxpy(n, d, gamma):
    X, Y = problem(n, d)
    A = label_similarity(Y, 0.3)
    X, Y = centred(X, Y)
    W = cp.Variable((d, 4))
    penalty = sum(
        A[i, j] * cp.sum(cp.norm(W[:, [i, j]], axis=1))
        for i, j in np.argwhere(A)
    )
    cost = cp.sum_squares(X @ W - Y) + gamma * penalty
    best = cp.Problem(cp.Minimize(cost)).solve("CLARABEL")
    assert lsg21_objective(X, Y, W.value, A, gamma) == pytest.approx(best)
    assert abs(W.value).max() > 0.05
    exact = solve_lsg21(X, Y, A, gamma, tol=1e-8)
    assert exact.objective == pytest.approx(best, rel=1e-6)
    default = solve_lsg21(X, Y, A, gamma)
    assert default.objective == pytest.approx(best, rel=1e-3)


def test_lsg21_with_a_heavy_penalty_converges_to_zero():
    model = LSG21(gamma=1e4).fit(*problem(60, 6))
    assert abs(model.coef_).max() < 1e-6


def test_lsg21_warns_when_it_stops_early():
    with pytest.warns(ConvergenceWarning, match="LSG21"):
        LSG21(max_iter=2).fit(*problem(60, 6))


def test_lsg21_refuses_a_graph_without_loops():
    with pytest.raises(ValueError, match="diagonal"):
        solve_lsg21(*problem(60, 6), 1 - np.eye(4), 1.0)


def test_zero_diagonal_regression_equals_cvxpy():
    _, Y = problem(60, 6)
    B = cp.Variable((4, 4))
    cost = cp.sum_squares(Y - Y @ B) + 5 * cp.sum_squares(B)
    cp.Problem(cp.Minimize(cost), [cp.diag(B) == 0]).solve("CLARABEL")
    ours = zero_diagonal_regression(Y.T @ Y, 5)
    np.testing.assert_allclose(ours, B.value, atol=1e-6)
    assert not ours.diagonal().any() and ours.max() > 0.3


def test_rounding_does_not_break_a_tie_in_the_tuning():
    Y, scores = np.array([[1, 0]]), np.array([[0.3, 0.3]])
    for noise in 1e-16, -1e-16:
        assert CRITERIA["ranking_loss"](Y, scores + [noise, 0])[0] == 1
