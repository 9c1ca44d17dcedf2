"""WELLCV ranks well on raw features, and adds only what helps."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from mlnotes import WELL, WELLCV, datasets, masks, metrics


@pytest.fixture(scope="module", params=["yeast", "emoji", "clipart"])
def data(request):
    data = datasets.load(request.param)
    rows = np.random.default_rng(0).permutation(len(data.Y))[:400]
    return data.X[rows], data.Y[rows]


def gain(model, X, truth, rate):
    Y = masks.keep_at_random(truth, rate, 0)
    F = model.fit(X, Y).transduction_
    assert np.all(F >= Y)
    return metrics.f1(truth, F) - metrics.f1(truth, Y)


def test_it_ranks_better_than_the_fixed_settings(data):
    X, truth = data
    Y = masks.keep_at_random(truth, 0.5, 0)
    tuned, fixed = (
        metrics.hidden_average_precision(truth, model.fit(X, Y).scores_, Y)
        for model in (WELLCV(), WELL())
    )
    assert tuned > fixed


def test_a_given_rate_raises_f1(data):
    assert gain(WELLCV(keep_rate=0.5), *data, 0.5) > 0.04


@pytest.mark.parametrize("rate, least", [(1, 0), (0.7, -0.01), (0.3, 0)])
def test_unaided_it_does_no_harm(data, rate, least):
    assert gain(WELLCV(), *data, rate) >= least


def test_unaided_it_adds_where_much_is_plainly_missing():
    data = datasets.load("emoji")
    assert gain(WELLCV(), data.X, data.Y, 0.3) > 0.1


def test_a_keep_rate_of_one_adds_nothing(data):
    assert gain(WELLCV(keep_rate=1), *data, 0.5) == 0


def test_the_units_of_measurements_do_not_matter():
    data = datasets.load("yeast")
    X, Y = data.X[:300], masks.keep_at_random(data.Y[:300], 0.5, 0)
    units = np.logspace(-3, 4, X.shape[1])
    first, second = (WELLCV(0.5).fit(rows, Y) for rows in (X, X * units))
    assert first.scaling_ == second.scaling_ == "standard"
    assert_allclose(first.scores_, second.scores_, atol=1e-4)
    assert_array_equal(first.relaxed_, first.scores_.clip(0))
