"""Each column is scaled by what it holds, and no one value tips the rest."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer

from mlnotes import MLLRCCV, LabelCompleter, baselines, metrics
from mlnotes.features.scaling import Scaler


def shop(n_dummies, n=600):
    """Dummies, a whole-number price and a year; each decides some label."""
    rng = np.random.default_rng(0)
    kind = rng.integers(n_dummies, size=n)
    price, year = rng.integers(5, 500, n), rng.integers(1990, 2025, n)
    X = np.column_stack([np.eye(n_dummies)[kind], price, year])
    return X, np.column_stack([kind % 2, price > 250, year > 2007])


@pytest.mark.parametrize("n_dummies", [24, 120])
@pytest.mark.parametrize("method", [MLLRCCV, LabelCompleter])
def test_a_price_and_a_year_are_not_taken_for_word_counts(method, n_dummies):
    X, Y = shop(n_dummies)
    nudged = X.copy()
    nudged[0, -2] += 0.5
    f1 = [
        method().fit(rows[:400], Y[:400]).score(rows[400:], Y[400:])
        for rows in (X, nudged)
    ]
    assert f1[0] > 0.92
    assert f1[0] == pytest.approx(f1[1], abs=0.005)


def mixed(seed):
    rng = np.random.default_rng(seed)
    return np.column_stack(
        [
            rng.poisson(0.1, (200, 40)),
            (rng.random((200, 3)) < 0.2) * rng.integers(50, 900, (200, 3)),
            rng.normal(size=(200, 2)),
        ]
    )


@pytest.mark.parametrize("seed", range(10))
def test_half_a_unit_in_one_cell_moves_no_other_row(seed):
    X = mixed(seed)
    nudged = X.copy()
    rows, columns = X.nonzero()
    k = np.random.default_rng(seed).integers(len(rows))
    nudged[rows[k], columns[k]] += 0.5
    change = Scaler().fit_transform(nudged) - Scaler().fit_transform(X)
    assert abs(np.delete(change, rows[k], axis=0)).max() < 0.02


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("unit", [1e-8, 0.37, 1e12])
def test_units_of_columns_that_are_not_counts_do_not_matter(unit, store):
    X = mixed(0)
    other = X * np.r_[np.ones(40), np.full(5, unit)]
    other[:, -1] += 1e6 * unit
    scaled = Scaler().fit_transform(store(other))
    assert_allclose(scaled, Scaler().fit_transform(X), atol=1e-8)


def test_words_get_tf_idf_and_weighted_words_are_left_alone():
    X = (
        np.random.default_rng(0).random((100, 150))
        < np.linspace(0, 0.8, 150) ** 4
    )
    expected = TfidfTransformer().fit_transform(X).toarray()
    for rows in X, expected:
        assert_allclose(Scaler().fit_transform(rows).toarray(), expected)


@pytest.mark.parametrize("method", [baselines.Ridge, baselines.MLLS])
@pytest.mark.parametrize("d", [6, 400])
def test_unix_times_do_not_drown_a_linear_baselines_other_columns(method, d):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, d))
    Y, times = X[:, :4] > 0, 1.7e12 + 3e10 * rng.random((200, 1))
    losses = [
        metrics.ranking_loss(
            Y[150:],
            method().fit(rows[:150], Y[:150]).decision_function(rows[150:]),
        )
        for rows in (X, np.hstack([X, times]))
    ]
    assert losses[1] < losses[0] + 0.03


@pytest.mark.parametrize("factor", [1e-3, 0.37, 1e4])
@pytest.mark.parametrize("kind", ["counts", "weights", "values", "priced"])
def test_one_factor_and_a_second_scaling_change_nothing(kind, factor):
    rng = np.random.default_rng(0)
    X = 1.0 * rng.poisson(0.1, (200, 30))
    X[:, 0] = rng.random(200) < 0.7  # a common word
    if kind == "weights":
        X = Scaler().fit_transform(X)
    elif kind == "values":
        X *= rng.lognormal(size=X.shape)
    elif kind == "priced":
        X[:, 1] = rng.lognormal(3, size=200)
    scaled = Scaler().fit_transform(X)
    again = Scaler().fit_transform(factor * X)
    np.testing.assert_allclose(again, scaled, atol=1e-9)
    if kind in ("counts", "weights"):
        twice = Scaler().fit_transform(scaled)
        np.testing.assert_allclose(twice, scaled, atol=1e-9)
