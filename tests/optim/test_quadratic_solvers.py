import cvxpy as cp
import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.exceptions import ConvergenceWarning

from mlnotes.optim import solve_box_qp, solve_smo
from mlnotes.optim.quadratic import quadratic


def random_problem(seed):
    """Often singular, sometimes with fixed or unbounded variables."""
    rng = np.random.default_rng(seed)
    n = rng.integers(2, 25)
    root = rng.normal(size=(rng.choice([1, n // 2, n, 2 * n]), n))
    lower = rng.normal(size=n)
    upper = lower + rng.uniform(0, 3, n) * (rng.random(n) > 0.1)
    inside = rng.uniform(lower, upper)
    if len(root) > n:
        lower[::3], upper[1::3] = -np.inf, np.inf
    a = rng.choice([-1, 1], n) * rng.uniform(0.3, 3, n)
    return root, 5 * rng.normal(size=n), lower, upper, a, a @ inside


def optimum(root, p, lower, upper, a=None, b=None):
    x = cp.Variable(len(p), bounds=[lower, upper])
    cost = cp.sum_squares(root @ x) / 2 + p @ x
    equality = [] if a is None else [a @ x == b]
    return cp.Problem(cp.Minimize(cost), equality).solve(solver="CLARABEL")


def assert_stationary(x, slope, lower, upper):
    assert (lower <= x).all() and (x <= upper).all()
    assert (slope[x < upper - 1e-12] > -1e-5).all()
    assert (slope[x > lower + 1e-12] < 1e-5).all()


@pytest.mark.parametrize("seed", range(40))
def test_smo_matches_cvxpy_and_is_optimal(seed):
    root, p, lower, upper, a, b = random_problem(seed)
    Q = root.T @ root
    result = solve_smo(Q, p, a, b, lower, upper)
    x, best = result.solution, optimum(root, p, lower, upper, a, b)
    assert quadratic(Q, p, x) == pytest.approx(best, rel=1e-6)
    assert result.objective == pytest.approx(best, rel=1e-6)
    assert a @ x == pytest.approx(b, abs=1e-9)
    assert_stationary(x, Q @ x + p + result.dual * a, lower, upper)
    assert (np.diff(result.history) <= 0).all()


@pytest.mark.parametrize("seed", range(60))
def test_box_qp_matches_cvxpy_and_is_optimal(seed):
    root, p, lower, upper, _, _ = random_problem(seed)
    Q = root.T @ root
    x = solve_box_qp(Q, p, lower, upper).solution
    best = optimum(root, p, lower, upper)
    assert quadratic(Q, p, x) == pytest.approx(best, rel=1e-6)
    assert_stationary(x, Q @ x + p, lower, upper)


@pytest.mark.parametrize("scale", [1e-9, 1e9])
def test_rescaling_the_objective_changes_nothing(scale):
    root, p, lower, upper, a, b = random_problem(3)
    Q = root.T @ root + np.eye(len(p))
    for solve, rest in (solve_smo, (a, b)), (solve_box_qp, ()):
        assert_allclose(
            solve(scale * Q, scale * p, *rest, lower, upper).solution,
            solve(Q, p, *rest, lower, upper).solution,
            atol=1e-6,
        )


def test_a_vector_is_a_diagonal_matrix():
    q, p = np.array([1.0, 2.0, 4.0]), -np.ones(3)
    assert_allclose(solve_box_qp(q, p).solution, 1 / q)
    assert_allclose(solve_smo(q, p, 1, 1.75).solution, 1 / q, atol=1e-6)


def test_linear_programmes_end_in_a_corner():
    Q, p = np.zeros((3, 3)), [1.0, -2.0, -1.0]
    assert solve_box_qp(Q, p).solution.tolist() == [0, 1, 1]
    assert solve_smo(Q, p, 1, 1).solution.tolist() == [0, 1, 0]


def test_stopping_early_warns():
    root, p, lower, upper, a, b = random_problem(0)
    for solve, rest in (solve_smo, (a, b)), (solve_box_qp, ()):
        with pytest.warns(ConvergenceWarning, match="max_iter"):
            result = solve(root.T @ root, p, *rest, lower, upper, max_iter=1)
        assert not result.converged and result.n_iter == 1


@pytest.mark.parametrize(
    ("Q", "p", "box", "cause"),
    [
        (np.eye(2), [1, 2, 3], (0, 1), "shape"),
        (np.eye(2), [1, np.nan], (0, 1), "NaN"),
        ([[1, 1], [0, 1]], [1, 1], (0, 1), "symmetric"),
        (-np.eye(2), [1, 1], (0, 1), "not convex"),
        ([[1, 3], [3, 1]], [-9, -5], (-1, 1), "not convex"),
        (np.eye(2), [1, 1], (1, 0), "empty"),
        (np.zeros((2, 2)), [1, -1], (-np.inf, np.inf), "unbounded"),
    ],
)
def test_bad_problems_are_named(Q, p, box, cause):
    with pytest.raises(ValueError, match=cause):
        solve_box_qp(Q, p, *box)
    with pytest.raises(ValueError, match=cause):
        solve_smo(Q, p, 1, 0, *box)


def test_an_equality_out_of_reach_is_infeasible():
    with pytest.raises(ValueError, match="infeasible"):
        solve_smo(np.eye(2), [0, 0], 1, 3, 0, 1)
