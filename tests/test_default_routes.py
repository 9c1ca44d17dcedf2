"""What the estimators decide from the data: its scaling, and their route."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mlnotes import MLLRCCV, baselines, datasets, masks, metrics
from mlnotes.baselines import kernel_ridge
from mlnotes.features.scaling import Scaler
from mlnotes.regression import tuning


@pytest.mark.parametrize("kind", [MLLRCCV, baselines.MAXIDE])
def test_embeddings_keep_their_relative_sizes(kind):
    data = datasets.load("clipart")
    rows = np.random.default_rng(0).permutation(len(data.Y))
    train, test = rows[:300], rows[300:]
    Y = masks.keep_at_random(data.Y[train], 0.5, 0)
    as_given, standardised = (
        metrics.ranking_loss(
            data.Y[test], kind().fit(X[train], Y).decision_function(X[test])
        )
        for X in (data.X, Scaler().fit_transform(data.X))
    )
    assert as_given < 0.9 * standardised


def test_measurements_in_any_units_are_standardised():
    data = datasets.load("yeast")
    X = data.X[:300] * np.logspace(-2, 2, data.X.shape[1])
    assert MLLRCCV().fit(X, data.Y[:300]).scaling_ == "standard"


@pytest.mark.parametrize("known", [1, 0.7])
def test_kernel_ridge_through_landmarks_is_nearly_exact(monkeypatch, known):
    X = np.random.default_rng(0).uniform(-3, 3, size=(500, 2))
    Y = masks.hide_cells(np.sin(X) > 0, known, 0)[:400]
    exact = baselines.KernelRidge().fit(X[:400], Y)
    monkeypatch.setattr(kernel_ridge, "MOST_EXACT_ROWS", 300)
    monkeypatch.setattr(kernel_ridge, "MOST_LANDMARKS", 300)
    rough = baselines.KernelRidge().fit(X[:400], Y)
    assert rough.dual_coef_.shape == (300, 2)
    first, second = (m.decision_function(X[400:]) for m in (exact, rough))
    assert abs(first - second).mean() < 0.03


def test_a_kernel_chosen_on_some_labels_serves_them_all(monkeypatch):
    data, _ = datasets.make_low_rank_labels(700, rank=3, random_state=0)
    X, Y = data.X[:200], masks.hide_cells(data.Y[:200], 0.5, 0)

    def loss():
        scores = MLLRCCV().fit(X, Y).decision_function(data.X[200:])
        return metrics.ranking_loss(data.Y[200:], scores)

    assert len(tuning.search_labels(Y)) == 20 < Y.shape[1]
    on_some = loss()
    monkeypatch.setattr(tuning, "SEARCH_LABELS", Y.shape[1])
    assert_allclose(on_some, loss(), rtol=0.1)


def test_rare_labels_with_unknown_entries_count_for_the_penalty():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(150, 3))
    common, noise = X @ rng.normal(size=(3, 20)) > 0, rng.random((150, 80))
    Y = masks.hide_cells(np.hstack([common, noise < 0.2]), 0.7, 0)
    model = baselines.KernelRidge(criterion="squared_error")
    few = model.fit(X, Y[:, :20]).penalty_
    assert model.fit(X, Y).penalty_ > 3 * few
