"""The losses that tie entries together, and the hidden layer."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.optimize import approx_fprime
from scipy.special import expit

from mlnotes import masks, metrics
from mlnotes.baselines import SinglePositive
from mlnotes.baselines._reference import single_positive_by_cvxpy
from mlnotes.baselines._single_positive_losses import (
    LOSSES,
    single_positive_loss,
    without_largest_losses,
)
from mlnotes.regression.network import Network, gradient

rng = np.random.default_rng(0)
X = rng.normal(size=(40, 5))
TRUE = 1.0 * (X @ rng.normal(size=(5, 4)) > 0.3)
Y = 1.0 * masks.keep_per_row(TRUE, 0, 0)


def test_expected_positives_end_where_their_definition_has_no_slope():
    model = SinglePositive(
        penalty=0.5, loss="expected_positives", keep_rate=0.5, scale=False
    )
    model.set_params(tol=1e-12).fit(X, Y)

    def objective(flat):
        W, b = np.split(flat.reshape(6, 4), [5])
        p = expit(X @ W + b)
        count = 40 * (p.sum(axis=1).mean() - Y.sum() / 40 / 0.5) ** 2 / 4
        sizes = 0.5 * np.sum(W**2) + 0.1 * np.sum(b**2)
        return -np.log(p[Y == 1]).sum() + count + sizes / 2

    found = np.vstack([model.coef_.T, model.intercept_]).ravel()
    assert model.objective_ == pytest.approx(objective(found))
    assert abs(approx_fprime(found, objective)).max() < 1e-4


def test_rejection_ends_at_cvxpys_fit_without_the_largest_losses():
    model = SinglePositive(
        penalty=0.5, loss="large_loss_rejection", rejected=0.05, scale=False
    ).fit(X, Y)
    kept = without_largest_losses(Y, model.decision_function(X), 0.05)
    assert np.isnan(kept).sum() == 8 and TRUE[np.isnan(kept)].mean() > 0.7
    exact = single_positive_by_cvxpy(X, kept, 0.5, "assume_negative")
    assert model.objective_ == pytest.approx(exact.objective, rel=1e-5)
    plain = SinglePositive(penalty=0.5, loss="assume_negative", scale=False)
    assert model.set_params(rejected=0).fit(X, Y).objective_ == pytest.approx(
        plain.fit(X, Y).objective_, rel=1e-5
    )


@pytest.mark.parametrize("name", LOSSES)
def test_the_networks_gradient_is_the_numerical_one(name):
    shapes = [(5, 3), (3,), (3, 4), (4,)]
    loss = single_positive_loss(masks.hide_cells(Y, 0.8, 0), name, 0.2, 1.5)

    def network(flat):
        parts = np.split(flat, [15, 18, 30])
        return Network(*map(np.reshape, parts, shapes))

    def objective(flat):
        A, _, W, _ = net = network(flat)
        sizes = np.sum(A**2) + np.sum(W**2)
        return loss(net.scores(X))[0].sum() + 0.3 * sizes / 2

    flat = np.random.default_rng(1).normal(size=34)
    found = gradient(network(flat), X, lambda F: loss(F)[1], 0.3)
    numerical = approx_fprime(flat, objective)
    assert_allclose(np.concatenate(found, None), numerical, atol=1e-3)


@pytest.mark.parametrize("loss", LOSSES)
def test_a_hidden_layer_learns_what_no_line_can(loss):
    X = np.random.default_rng(0).normal(size=(1500, 3))
    truth = X * np.roll(X, 1, axis=1) > 0
    seen = masks.keep_per_row(truth, 0, 0)[:1000]
    model = SinglePositive(
        loss=loss, alpha=1, keep_rate=2 / 3, learning_rate=0.01
    )
    linear, network = (
        metrics.ranking_loss(
            truth[1000:],
            model.set_params(hidden_units=units)
            .fit(X[:1000], seen)
            .decision_function(X[1000:]),
        )
        for units in (0, 32)
    )
    assert network < 0.2 and linear > 0.4


def test_a_network_is_seeded_and_takes_sparse_rows_and_unknown_entries():
    seen = masks.hide_cells(TRUE, 0.7, 0)
    model = SinglePositive(hidden_units=8, max_iter=5)
    scores = model.fit(X, seen).decision_function(X)
    again = pickle.loads(pickle.dumps(model.fit(sparse.csr_array(X), seen)))
    assert_allclose(again.decision_function(X), scores, atol=1e-5)
    assert model.set_params(hidden_units=0, max_iter=99).fit(
        X, seen
    ).coef_.shape == (4, 5)


def test_a_misspelt_loss_is_refused():
    with pytest.raises(ValueError, match="loss"):
        single_positive_loss(np.eye(2), "entrpy")
