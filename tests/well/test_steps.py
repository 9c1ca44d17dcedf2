import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mlnotes.optim import solve_box_qp
from mlnotes.regression.kernels import squared_distances
from mlnotes.well import alignment, reference
from mlnotes.well.objective import as_box_qp, objective
from mlnotes.well.rounding import round_by_threshold
from mlnotes.well.similarity import median_pull, rbf_similarity, width_for_pull


def small_graph(seed):
    rng = np.random.default_rng(seed)
    K = rbf_similarity(rng.normal(size=(9, 2)), rng.uniform(0.2, 1))
    y = (rng.random(9) < 0.3) * 1.0
    return y, K, 10 ** rng.uniform(-1, 1), 10 ** rng.uniform(0, 1)


@pytest.fixture(scope="module")
def genes(yeast):
    return rbf_similarity(yeast.X[:300], 0.27), yeast.Y[:300, 2] * 1.0


@pytest.mark.parametrize("seed", range(5))
def test_the_box_qp_is_the_objective_less_a_constant(seed):
    y, K, alpha, beta = problem = small_graph(seed)
    Q, p = as_box_qp(*problem)
    f = np.random.default_rng(seed).random(9)
    value = f @ Q @ f / 2 + p @ f + beta * y.sum()
    assert value == pytest.approx(objective(f, *problem))


@pytest.mark.parametrize(
    "solve", [solve_box_qp, reference.box_qp_by_cvxpy], ids=["hand", "cvxpy"]
)
@pytest.mark.parametrize(("y", "f"), [([1, 0], [0.9, 0.8975]), ([0, 0], 0)])
def test_two_identical_rows(solve, y, f):
    Q, p = as_box_qp(np.array(y), np.ones((2, 2)), 100, 10)
    assert_allclose(solve(Q, p).solution, f, atol=1e-6)


def test_the_box_qp_on_yeast_matches_cvxpy_in_a_few_solves(genes):
    K, y = genes
    Q, p = as_box_qp(y, K, 100, 10)
    ours = solve_box_qp(Q, p)
    best = reference.box_qp_by_cvxpy(Q, p).objective
    assert ours.objective == pytest.approx(best, rel=1e-6)
    assert ours.n_iter < 10 and ours.solution[y == 0].max() > 0.1


@pytest.mark.parametrize("gamma", [1, 100, 1e4])
def test_three_solvers_give_one_alignment(genes, gamma):
    K, y = genes
    eta, V = alignment.spectrum(K)
    u = (V.T @ y) ** 2
    best = reference.align_by_cvxpy(eta, u, gamma)
    for align in alignment.align_by_smo, alignment.align_by_projection:
        result = align(eta, u, gamma)
        mu = result.solution
        value = alignment.alignment_objective(mu, eta, u, gamma)
        assert value == pytest.approx(best.objective, rel=1e-6)
        assert result.objective == pytest.approx(value, rel=1e-9)
        assert mu.min() >= 0 and mu.sum() == pytest.approx(eta.sum())
        slope = 2 * gamma * (mu - eta) - u
        assert slope[mu > 0].max() - slope.min() < 1e-6
        assert abs(mu - eta).max() > 1 / gamma


@pytest.mark.parametrize("seed", range(15))
def test_cut_and_threshold_against_brute_force(seed):
    problem = small_graph(seed)
    every_set = np.array(list(itertools.product([0.0, 1.0], repeat=9)))
    best = min(objective(f, *problem) for f in every_set)
    cut = reference.solve_by_minimum_cut(*problem)
    assert cut.objective == pytest.approx(best, abs=1e-7)

    f = solve_box_qp(*as_box_qp(*problem)).solution.round(1)  # with ties
    by_threshold = [objective((f >= t) * 1.0, *problem) for t in [*f, 2]]
    rounded = objective(round_by_threshold(f, *problem), *problem)
    assert rounded == pytest.approx(min(by_threshold))
    assert objective(0 * f, *problem) >= rounded >= best - 1e-9


def test_the_width_gives_the_pull_despite_duplicate_rows(yeast):
    squared = squared_distances(np.repeat(yeast.X[:50], 3, axis=0) + 1e4)
    assert np.sum(squared == 0) == 50 * 9
    width = width_for_pull(squared, alpha=100)
    assert median_pull(squared, width, 100) == pytest.approx(0.25)
