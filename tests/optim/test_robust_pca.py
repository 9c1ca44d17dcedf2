import cvxpy as cp
import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.exceptions import ConvergenceWarning

from mlnotes.optim.robust_pca import (
    lower_bound,
    robust_pca_objective,
    solve_robust_pca,
)

WEIGHT = 0.3


def planted(shape, rank, share, seed=0):
    rng = np.random.default_rng(seed)
    m, n = shape
    Z = rng.normal(size=(m, rank)) @ rng.normal(size=(rank, n))
    return Z, (rng.random(shape) < share) * rng.choice([-6.0, 6.0], shape)


def cvxpy_optimum(A):
    Z = cp.Variable(A.shape)
    cost = cp.normNuc(Z) + WEIGHT * cp.sum(cp.abs(A - Z))
    return cp.Problem(cp.Minimize(cost)).solve(solver=cp.CLARABEL)


@pytest.fixture(scope="module")
def A():
    return sum(planted((12, 9), 3, 0.2))


@pytest.mark.parametrize("shape", [(12, 9), (7, 13), (10, 10)])
@pytest.mark.parametrize(
    "options",
    [{}, {"growth": 10}, {"max_sweeps": 50}, {"rho": 3.0}],
    ids=str,
)
def test_every_variant_reaches_the_cvxpy_optimum(shape, options):
    A = sum(planted(shape, 2, 0.15))
    result = solve_robust_pca(A, WEIGHT, **options)
    Z, E = result.solution
    optimum = cvxpy_optimum(A)
    assert result.converged
    assert Z.any() and E.any()
    assert_allclose(Z + E, A, atol=1e-4)
    assert result.objective == robust_pca_objective(A, Z, WEIGHT)
    assert_allclose(result.objective, optimum, rtol=1e-5)
    assert 1 - optimum / result.objective - 1e-7 <= result.gap < 1e-4


def test_a_fixed_penalty_converges_too(A):
    result = solve_robust_pca(A, WEIGHT, rho=1, growth=1)
    assert_allclose(result.objective, cvxpy_optimum(A), rtol=1e-5)


def test_a_planted_split_is_recovered():
    Z, E = planted((60, 50), 3, 0.08)
    found_Z, found_E = solve_robust_pca(Z + E, 60**-0.5).solution
    assert_allclose(found_Z, Z, atol=1e-3)
    assert_allclose(found_E, E, atol=1e-3)


def test_the_multiplier_is_a_subgradient_of_both_norms(A):
    result = solve_robust_pca(A, WEIGHT, tol=1e-8)
    (Z, E), Lambda = result.solution, result.dual
    assert np.abs(Lambda).max() <= WEIGHT + 1e-9
    assert_allclose(Lambda[E != 0], WEIGHT * np.sign(E[E != 0]))
    assert np.linalg.norm(Lambda, 2) <= 1 + 1e-6
    assert_allclose(np.sum(Lambda * Z), np.linalg.norm(Z, "nuc"), rtol=1e-6)


def test_any_multiplier_gives_a_lower_bound(A):
    optimum = cvxpy_optimum(A)
    for Lambda in (A, np.sign(A), 1e-3 * A, 100 * A):
        assert 0 < lower_bound(A, Lambda, WEIGHT) <= optimum


@pytest.mark.parametrize("unit", [2.0**-30, 2.0**30])
def test_the_unit_of_the_matrix_changes_nothing(A, unit):
    plain, scaled = (solve_robust_pca(A * u, WEIGHT) for u in (1, unit))
    assert scaled.n_iter == plain.n_iter
    assert_allclose(scaled.solution[0] / unit, plain.solution[0], atol=1e-9)


def test_exact_steps_take_more_sweeps_and_fewer_updates(A):
    inexact = solve_robust_pca(A, WEIGHT)
    exact = solve_robust_pca(A, WEIGHT, max_sweeps=100)
    assert len(inexact.history) == inexact.n_iter > exact.n_iter
    assert len(exact.history) > len(inexact.history)


def test_a_zero_matrix_splits_into_zeros():
    result = solve_robust_pca([[0, 0], [0, 0]], WEIGHT)
    assert result.converged and result.gap == 0
    assert not np.any(result.solution)


def test_a_frozen_feasible_point_is_not_called_converged(A):
    with pytest.warns(ConvergenceWarning, match="Robust PCA stopped"):
        result = solve_robust_pca(A, WEIGHT, rho=1e9, max_iter=20)
    assert_allclose(sum(result.solution), A, atol=1e-6)
    assert not result.converged
    assert result.gap >= 1 - cvxpy_optimum(A) / result.objective > 0.01


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"A": [1.0, 2.0]}, "non-empty matrix"),
        ({"A": np.empty((0, 3))}, "non-empty matrix"),
        ({"A": [[1.0, np.nan]]}, "NaN"),
        ({"weight": -1}, "weight"),
        ({"rho": 0}, "rho"),
        ({"growth": 0.5}, "growth"),
        ({"max_sweeps": 0}, "max_sweeps"),
        ({"tol": 0}, "tol"),
        ({"max_iter": 0}, "max_iter"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(ValueError, match=message):
        solve_robust_pca(**{"A": np.eye(2), "weight": 1} | change)
