import cvxpy as cp
import numpy as np
import pytest
from numpy.testing import assert_allclose

from mlnotes.optim import project_simplex, prox, shrink_columns, svt

MAPS = {
    "svt": (svt, cp.normNuc),
    "columns": (shrink_columns, lambda Z: cp.sum(cp.norm(Z, axis=0))),
    "entries": (prox.soft_threshold, lambda Z: cp.sum(cp.abs(Z))),
}


@pytest.mark.parametrize("name", MAPS)
@pytest.mark.parametrize("shape", [(6, 4), (3, 7), (1, 1)])
def test_map_solves_its_problem(name, shape):
    by_hand, norm = MAPS[name]
    A = 3 + 2 * np.random.default_rng(0).normal(size=shape)
    Z = cp.Variable(shape)
    cost = 1.5 * norm(Z) + cp.sum_squares(Z - A) / 2
    cp.Problem(cp.Minimize(cost)).solve(solver="CLARABEL")
    assert_allclose(by_hand(A, 1.5), Z.value, atol=1e-3)
    assert 0.1 < np.linalg.norm(Z.value) < np.linalg.norm(A) - 0.1


@pytest.mark.parametrize("name", MAPS)
def test_zero_threshold_changes_nothing_and_zero_stays_zero(name):
    by_hand, _ = MAPS[name]
    A = np.array([[1.0, 0.0], [-2.0, 0.0]])
    assert_allclose(by_hand(A, 0), A, atol=1e-14)
    assert not by_hand(0 * A, 1).any()
    with pytest.raises(ValueError, match="tau"):
        by_hand(A, -1)


@pytest.mark.parametrize("tau", [0, 1e-7, 1e-2, 0.5, 10])
def test_gram_route_equals_the_svd_on_a_wide_spectrum(tau):
    rng = np.random.default_rng(0)
    U, _, Vt = np.linalg.svd(rng.normal(size=(9, 12)), full_matrices=False)
    A = (U * np.logspace(0, -8, 9)) @ Vt
    Z, nuclear = prox.svt_by_gram(A, tau)
    assert_allclose(Z, svt(A, tau), atol=1e-12)
    assert nuclear == pytest.approx(prox.nuclear_norm(Z), abs=1e-12)


@pytest.mark.parametrize("seed", range(10))
def test_projection_is_feasible_and_no_corner_is_nearer(seed):
    rng = np.random.default_rng(seed)
    v, total = rng.normal(size=12).round(1), rng.uniform(0.1, 5)
    x = project_simplex(v, total)
    assert x.min() >= 0 and x.sum() == pytest.approx(total)
    assert ((total * np.eye(12) - x) @ (v - x)).max() < 1e-12
    assert_allclose(project_simplex(x, total), x, atol=1e-12)
    assert_allclose(project_simplex(v + 1e6, total), x, atol=1e-9)


def test_projection_on_a_point_and_of_bad_input():
    assert not project_simplex([3.0, 1.0], 0).any()
    with pytest.raises(ValueError, match="finite"):
        project_simplex([np.nan])
