"""The working set finds the whole box QP's optimum, and its multipliers."""

import cvxpy as cp
import numpy as np
import pytest
from numpy.testing import assert_allclose

from mlnotes import WELL, datasets, masks
from mlnotes.optim import solve_box_qp
from mlnotes.well.objective import as_box_qp
from mlnotes.well.similarity import rbf_similarity
from mlnotes.well.solver import relax


@pytest.mark.parametrize("alpha", [0.02, 0.2, 2])
@pytest.mark.parametrize("seed", range(4))
def test_the_scores_are_f_less_cvxpys_multipliers(seed, alpha):
    rng = np.random.default_rng(seed)
    K = rbf_similarity(rng.normal(size=(60, 3)), 0.5)
    y = 1.0 * (rng.random(60) < 0.2)
    (Q, p), f = as_box_qp(y, K, alpha, 10), cp.Variable(60)
    box = [f >= 0, f <= 1]
    objective = cp.quad_form(f, cp.psd_wrap(Q)) / 2 + p @ f
    cp.Problem(cp.Minimize(objective), box).solve(solver=cp.CLARABEL)
    found = relax(y, K.__getitem__, alpha, 10, solve_box_qp, y < 0)
    assert_allclose(found.relaxed, f.value, atol=1e-4)
    assert_allclose(found.scores, f.value - box[0].dual_value, atol=1e-3)


def test_the_scores_break_the_ties_at_zero():
    data = datasets.load("yeast")
    Y = masks.keep_at_random(data.Y[:300], 0.5, 0)
    model = WELL().fit(data.X[:300], Y)
    tied = model.scores_[model.relaxed_ == 0]
    assert len(tied) > 0.8 * np.sum(Y == 0) and tied.max() <= 0
    assert len(np.unique(tied)) > 0.9 * len(tied)
