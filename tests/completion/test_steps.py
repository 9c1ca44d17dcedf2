"""Each step against a slower or more direct calculation."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, sparse
from scipy.special import expit, logit, logsumexp
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression, Ridge

from mlnotes import datasets
from mlnotes.completion import probabilities
from mlnotes.completion.ranking import (
    cooccurrence,
    design_matrix,
)
from mlnotes.completion.ranking import features as from_features
from mlnotes.completion.ranking.cooccurrence import SCORES, Cooccurrence, Sums
from mlnotes.completion.ranking.cross_fitting import make_examples
from mlnotes.completion.ranking.features import Stack
from mlnotes.completion.ranking.items import Items
from mlnotes.completion.ranking.softmax import (
    REGULARISATION,
    fit_logistic,
    fit_softmax,
)
from mlnotes.regression import keep_rate
from mlnotes.regression.kernels import rbf, squared_distances
from mlnotes.regression.leave_one_out import leave_one_out
from mlnotes.regression.threshold import best_f1_threshold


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


def test_leave_one_out_on_words_equals_refitting_ridge(data, monkeypatch):
    monkeypatch.setattr(design_matrix, "MOST_LANDMARKS", 50)
    monkeypatch.setattr(design_matrix.row_blocks, "__defaults__", (1,))
    design = design_matrix.Design(csr(rng().random((120, 150)) < 0.1), rng())
    basis, Phi = design.basis, design.Phi.toarray()
    fitted = Phi @ basis.solve(Phi.T @ data.Y, basis.penalties[0])
    quick = leave_one_out(fitted, data.Y, design.leverage[:, 0])
    slow = Ridge(basis.penalties[0], fit_intercept=False)
    slow.fit(Phi[1:], data.Y[1:])
    assert_allclose(quick[:1], slow.predict(Phi[:1]), atol=1e-3)


@pytest.mark.parametrize("words", [False, True])
def test_a_rows_own_labels_do_not_reach_its_chance(data, words, monkeypatch):
    X = csr(data.X > 1) / 2 if words else data.X
    monkeypatch.setattr(design_matrix, "MOST_LANDMARKS", 50 if words else 2000)
    design, flipped = design_matrix.Design(X, rng()), data.Y.copy()
    monkeypatch.setattr(design.basis, "penalties", design.basis.penalties[:1])
    flipped[0] = 1 - flipped[0]
    given = [design], Items([X], [])
    first, second = (Stack(*given, csr(Y), rng()) for Y in (data.Y, flipped))
    second.weights = first.weights
    before = first.left_out(*given, csr(data.Y))
    after = second.left_out(*given, csr(flipped))
    assert_allclose(before[0], after[0], atol=1e-4)
    assert abs(before - after).max() > 0.01


def test_the_stack_weighs_each_of_its_inputs(data):
    """Every input is worked out afresh, so none can be lost unnoticed."""
    X, new, Y = data.X[:100], data.X[100:], data.Y[:100]
    texts, names = rng().random((120, 3)), rng().random((3, 12))
    design = design_matrix.Design(X, rng())
    stack = Stack([design], Items([X], [(texts[:100], names)]), csr(Y), rng())

    basis, floor = design.basis, from_features.FLOOR
    frequency = (Y.sum(axis=0) + 0.5) / 101
    K = rbf(squared_distances(data.X, X), basis.width) + basis.constant
    penalty = basis.penalties[stack.regressions[0].penalty_index]
    ridge = KernelRidge(penalty, kernel="precomputed").fit(K[:100], Y)
    ridge, bend = ridge.predict(K[100:]), floor * frequency + 0.01
    voters, ties = design.anchors.toarray(), basis.describe(new).anchors
    vote = ties @ (voters.T @ Y / (voters.sum(axis=0)[:, None] + floor))
    match = texts[100:] @ names
    inputs = [
        1,
        np.log(frequency),
        np.log((ridge + np.hypot(ridge, bend)) / 2),
        np.log(vote + floor * frequency),
        match,
        -match * np.log(frequency),
    ]
    inputs.append(-match * inputs[2])
    assert len(inputs) == len(stack.weights)
    assert abs(stack.weights).min() > 0.01
    expected = expit(sum(map(np.multiply, stack.weights, inputs)))
    found = stack.predict(Items([new], [(texts[100:], names)]))
    assert_allclose(found, expected, atol=2e-3)


def test_each_score_of_the_softmax_is_its_formula(data):
    Y, g = data.Y, rng().uniform(0.1, 0.5, data.Y.shape)
    (n, c), m = Y.shape, Y.sum(axis=1, keepdims=True)
    found = Cooccurrence(Sums.of(csr(Y), g)).scores(csr(Y), g)

    frequency = (Y.sum(axis=0) + 0.5) / (n + 1)
    share = g / g.sum(axis=1, keepdims=True)
    expected = Y.T @ ((m - 1) * share)
    others = 1 - np.eye(c)
    pairs = others * np.log((Y.T @ Y + 5) / ((expected + expected.T) / 2 + 5))
    by_chance = np.outer(Y.sum(axis=0), (m * share).sum(axis=0) / Y.sum())
    alike = others * np.log((Y.T @ share + 1) / (by_chance + 1))
    ridge = Ridge(cooccurrence.PSEUDO_COUNT * m.mean())
    regression = [
        ridge.fit(Y * others[j], Y[:, j]).predict(Y * others[j])
        for j in range(c)
    ]
    formulas = {
        "features": logit(g),
        "frequency": np.log(frequency) + 0 * g,
        "regression": 4 * np.transpose(regression),
        "PMI": Y @ pairs / np.sqrt(m.clip(1)),
        "expected PMI": Y @ alike / m.clip(1),
    }
    for name, scores in zip(SCORES, found, strict=True):
        assert abs(formulas[name]).max() > 0.05, name
        assert_allclose(scores, formulas[name], atol=5e-3, err_msg=name)


def test_labels_beyond_the_tables_keep_their_other_scores(data, monkeypatch):
    monkeypatch.setattr(cooccurrence, "FEWEST_LINKED", 8)
    Y, g = csr(data.Y[:8]), rng().uniform(0.1, 0.5, (8, 12))
    sums = Sums.of(Y, g)
    scores = Cooccurrence(sums).scores(Y, g)
    rare = np.setdiff1d(np.arange(12), sums.linked)
    assert sums.G.shape == (8, 8) and not scores[3:, :, rare].any()
    assert sums.totals[rare].max() <= sums.totals[sums.linked].min()
    assert_allclose(scores[0], logit(g), atol=1e-5)


def test_sums_of_rows_can_be_subtracted(data):
    Y, g = csr(data.Y), rng().random(data.Y.shape)
    rest, direct = (
        Sums.of(Y, g).without(Y[:20], g[:20]),
        Sums.of(Y[20:], g[20:]),
    )
    for name in ("n", "totals", "G", "shares", "expected"):
        assert_allclose(getattr(rest, name), getattr(direct, name))


def test_the_softmax_weights_are_those_of_a_general_optimiser(data):
    Y, g = csr(data.Y), rng().uniform(0.1, 0.5, data.Y.shape)
    examples = make_examples(Y, g, Sums.of(Y, g), np.arange(len(g)), rng())
    asked, prior = examples.held_out, np.linspace(1, 0, len(SCORES))
    assert (asked.sum(), (~asked).sum()) == (Y.nnz, 120)
    scores, shown = examples.scores[:, asked], examples.shown[asked]
    answer = examples.answer[asked]

    def loss(w):
        z = np.where(shown, -np.inf, np.tensordot(w, scores, 1))
        penalty = REGULARISATION / 2 * np.sum((w - prior) ** 2)
        right = z[np.arange(len(z)), answer]
        return np.sum(logsumexp(z, axis=1) - right) + penalty

    ours = fit_softmax(scores, shown, answer, prior)
    best = optimize.minimize(loss, prior)
    assert loss(ours.solution) == pytest.approx(best.fun, abs=1e-3)
    assert best.fun < loss(prior) - 10


def test_logistic_weights_are_those_of_scikit_learn(data):
    ours = fit_logistic(data.X, data.Y[:, 0], np.zeros(20)).solution
    theirs = LogisticRegression(C=1 / REGULARISATION, fit_intercept=False)
    theirs.fit(data.X, data.Y[:, 0])
    np.testing.assert_allclose(ours, theirs.coef_[0], atol=0.01)


@pytest.mark.parametrize("rate", [0.2, 0.6])
@pytest.mark.parametrize("are_certain", [True, False])
def test_the_bound_is_trusted_only_below_a_ceiling(rate, are_certain):
    place = np.arange(40_000)
    chance = 1.0 * (place < 8000) if are_certain else 200 / (place + 300)
    observed = rng().random(len(place)) < rate * chance
    bound = keep_rate.lower_bound(-place[observed], -place[~observed])
    assert (bound.share == pytest.approx(rate, abs=0.04)) == are_certain
    assert bound.certainty > 0.9 if are_certain else bound.certainty < 0.6


def test_label_factors_bring_the_totals_to_their_targets():
    expected, targets = rng().random((500, 3)) / 5, np.array([20, 50, 90])
    factors = probabilities.label_factors(expected, targets, np.zeros(3))
    totals = probabilities.as_probability(expected * factors).sum(axis=0)
    assert_allclose(totals, targets, rtol=0.01)


def test_the_threshold_has_the_best_expected_f1():
    p = np.r_[1, 1, rng().random(8)]
    choices = np.array([*product([0, 1], repeat=10)])
    best = choices[np.argmax(choices @ p / (choices.sum(axis=1) + p.sum()))]
    assert np.array_equal(best, p > best_f1_threshold(p))
