"""Reduced-rank ridge reaches its minimum, and gains where the rank is low."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize

from mlnotes import metrics
from mlnotes.baselines import ReducedRankRidge, Ridge
from mlnotes.baselines.reduced_rank_ridge import _Fold
from mlnotes.datasets import make_low_rank_labels


def problem(n, d):
    data, _ = make_low_rank_labels(n, d, 5, frequency=0.4, random_state=0)
    return data.X + 3, data.Y


@pytest.mark.parametrize(("n", "d"), [(40, 6), (12, 20)])
def test_it_is_the_best_of_a_general_optimiser(n, d):
    X, Y = problem(n, d)

    def objective(W, b):
        return np.sum((X @ W + b - Y) ** 2) + 2 * np.sum(W**2)

    def of_factors(z):
        W = z[: 2 * d].reshape(d, 2) @ z[2 * d :].reshape(2, 5)
        return objective(W, (Y - X @ W).mean(axis=0))

    starts = np.random.default_rng(0).normal(size=(3, 2 * d + 10))
    best = min(minimize(of_factors, z).fun for z in starts)
    model = ReducedRankRidge(rank=2, penalty=2).fit(X, Y)
    assert np.linalg.matrix_rank(model.coef_) == model.rank_ == 2
    assert objective(model.coef_.T, model.intercept_) == pytest.approx(best)


@pytest.mark.parametrize(("n", "d"), [(40, 6), (12, 20), (40, 3)])
def test_at_full_rank_it_is_ridge(n, d):
    X, Y = problem(n, d)
    model = ReducedRankRidge(rank=99, penalty=2).fit(X, Y)
    assert_allclose(model.coef_, Ridge(penalty=2).fit(X, Y).coef_, atol=1e-12)
    assert model.rank_ == np.linalg.matrix_rank(Y.T @ (X - X.mean(axis=0)))


def test_the_errors_of_all_ranks_are_those_of_separate_fits():
    X, Y = problem(50, 3)
    errors = _Fold(X, Y, np.arange(40), np.arange(40, 50)).squared_errors(2)
    for rank, error in enumerate(errors, start=1):
        model = ReducedRankRidge(rank=rank, penalty=2).fit(X[:40], Y[:40])
        scores = model.decision_function(X[40:]) + 0.5
        assert error == pytest.approx(np.sum((scores - Y[40:]) ** 2))


@pytest.mark.parametrize(
    ("rank", "n", "most"),
    [(3, 600, 0.5), (3, 150, 0.7), (10, 600, 0.9)]
    + [(10, 150, 1.05), (30, 150, 1.05), (30, 600, 1.05)],
)
def test_its_ranking_loss_over_tuned_ridge(rank, n, most):
    losses = np.zeros(2)
    for seed in range(3):
        data, _ = make_low_rank_labels(n + 1000, rank=rank, random_state=seed)
        kept = np.random.default_rng([seed, 1]).random((n, 40)) < 0.3
        models = ReducedRankRidge(), Ridge(criterion="ranking_loss")
        for i, model in enumerate(models):
            model.fit(data.X[:n], data.Y[:n] * kept)
            scores = model.decision_function(data.X[n:])
            losses[i] += metrics.ranking_loss(data.Y[n:], scores)
    assert losses[0] <= most * losses[1]


@pytest.mark.parametrize(
    "bad", [{"rank": 0}, {"rank": 1.5}, {"penalty": -1}, {"criterion": "f1"}]
)
def test_a_bad_parameter_is_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        ReducedRankRidge(**bad).fit(*problem(20, 3))
