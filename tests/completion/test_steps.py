"""Each step of the recipe against a slower or more direct calculation."""

from itertools import product

import numpy as np
import pytest
from scipy import optimize, sparse
from scipy.special import logsumexp
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression

from mlnotes import datasets, masks
from mlnotes.completion import (
    design_matrix,
    how_many,
    keep_rate,
    probabilities,
)
from mlnotes.completion.cooccurrence import PRIOR, Sums
from mlnotes.completion.cross_fitting import make_puzzles
from mlnotes.completion.from_features import Chance
from mlnotes.completion.which_label import fit_choice
from mlnotes.optim import newton
from mlnotes.regression.kernels import rbf, squared_distances
from mlnotes.regression.leave_one_out import leave_one_out


def rng():
    return np.random.default_rng(0)


def csr(Y):
    return sparse.csr_array(Y, dtype=np.float32)


@pytest.fixture(scope="module")
def data():
    return datasets.make_label_groups(120, random_state=0)[0]


def test_leave_one_out_equals_refitting_kernel_ridge(data):
    design = design_matrix.Design(data.X, rng())
    basis, Phi = design.basis, design.Phi
    fitted = Phi @ basis.solve(Phi.T @ data.Y, basis.penalties[2])
    quick = leave_one_out(fitted, data.Y, design.leverage[:, 2])
    K = rbf(squared_distances(data.X), basis.width) + design_matrix.CONSTANT**2
    slow = KernelRidge(basis.penalties[2], kernel="precomputed")
    slow.fit(K[1:, 1:], data.Y[1:])
    np.testing.assert_allclose(quick[:1], slow.predict(K[:1, 1:]), atol=1e-4)


@pytest.mark.parametrize("words", [False, True])
def test_a_rows_own_labels_do_not_reach_its_chance(data, words, monkeypatch):
    X = csr(data.X > 1) / 2 if words else data.X
    monkeypatch.setattr(design_matrix, "MOST_LANDMARKS", 50 if words else 2000)
    design, flipped = design_matrix.Design(X, rng()), data.Y.copy()
    monkeypatch.setattr(design.basis, "penalties", design.basis.penalties[:1])
    flipped[0] = 1 - flipped[0]
    first, second = (Chance(design, csr(Y), rng()) for Y in (data.Y, flipped))
    second.weights = first.weights
    before = first.left_out(design, csr(data.Y))
    after = second.left_out(design, csr(flipped))
    np.testing.assert_allclose(before[0], after[0], atol=1e-4)
    assert abs(before - after).max() > 0.01


def test_sums_of_rows_can_be_subtracted(data):
    Y, g = csr(data.Y), rng().random(data.Y.shape)
    rest = Sums.of(Y, g) - Sums.of(Y[:20], g[:20])
    direct = Sums.of(Y[20:], g[20:])
    for name in ("n", "G", "alike", "expected"):
        np.testing.assert_allclose(getattr(rest, name), getattr(direct, name))


def test_the_softmax_weights_are_those_of_a_general_optimiser(data):
    Y, g = csr(data.Y), rng().uniform(0.1, 0.5, data.Y.shape)
    puzzles = make_puzzles(Y, g, Sums.of(Y, g), rng())
    asked, prior = puzzles.covered, np.array([*PRIOR.values()])
    assert (asked.sum(), (~asked).sum()) == (Y.nnz, 120)

    def loss(w):
        z = np.where(puzzles.shown, -np.inf, puzzles.clues @ w)[asked]
        right = z[np.arange(len(z)), puzzles.answer[asked]]
        penalty = newton.STIFFNESS / 2 * np.sum((w - prior) ** 2)
        return np.sum(logsumexp(z, axis=1) - right) + penalty

    ours, best = fit_choice(puzzles, prior), optimize.minimize(loss, prior)
    assert loss(ours.solution) == pytest.approx(best.fun, abs=1e-3)
    assert best.fun < loss(prior) - 10


def test_logistic_weights_are_those_of_scikit_learn(data):
    ours = newton.fit_logistic(data.X, data.Y[:, 0], np.zeros(20)).solution
    theirs = LogisticRegression(C=1 / newton.STIFFNESS, fit_intercept=False)
    theirs.fit(data.X, data.Y[:, 0])
    np.testing.assert_allclose(ours, theirs.coef_[0], atol=0.01)


@pytest.mark.parametrize("ratio", [0.2, 0.5, 0.7])
def test_the_two_masks_are_told_apart(yeast, ratio):
    for mask in (masks.keep_per_row, masks.keep_at_random):
        shown = mask(yeast.Y, ratio, random_state=0).sum(axis=1)
        quota = how_many.keeps_a_quota(shown, shown.sum() / yeast.Y.sum())
        assert quota == (mask is masks.keep_per_row)


@pytest.mark.parametrize("rate", [0.2, 0.6])
def test_the_ceiling_is_the_rate_if_some_cells_are_certain(rate):
    chance = np.linspace(2, 0, 4000)[:, None]
    observed = rng().random(chance.shape) < rate * np.minimum(chance, 1)
    found = keep_rate.ceiling(keep_rate.observed_shares(chance, observed))
    assert found.high == pytest.approx(rate, abs=0.04)


def test_empty_rows_bound_the_rate_from_below(data):
    Y = np.eye(3)[np.arange(3000) % 3]
    shown = masks.keep_at_random(Y, 0.8, random_state=0).sum(axis=1)
    assert 0.77 <= keep_rate.rate_for_empty_rows(shown) <= 0.81


def test_the_cut_off_has_the_best_expected_f1():
    p = np.r_[1, 1, rng().random(8)]
    choices = np.array([*product([0, 1], repeat=10)])
    best = choices[np.argmax(choices @ p / (choices.sum(axis=1) + p.sum()))]
    assert np.array_equal(best, p > probabilities.best_cut_off(p))
