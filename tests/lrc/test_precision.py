"""Whatever the features' units: a true certificate, or a warning and none."""

import warnings

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

from mlnotes import MLLRC
from mlnotes.lrc.certificate import ReducedProblem
from mlnotes.lrc.objective import objective
from mlnotes.lrc.reduced import solve_reduced

UNIX_TIME = 1.7e9
stores = pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])


def labels_of(X, rng, c=4):
    signal = X @ rng.normal(size=(X.shape[1], c))
    return 1.0 * (signal > np.quantile(signal, 0.6, axis=0))


def optimum(model, X, Y):
    """From below, by a QR factor of centred columns of length 1."""
    X, target = X.astype(np.longdouble), Y
    if model.fit_intercept:
        X, target = X - X[0], Y - Y.mean(axis=0)
        X -= X.mean(axis=0)
    A = np.vstack([X.astype(float), model.lambda1**0.5 * np.eye(X.shape[1])])
    A = A[:, A.any(axis=0)]
    Q = np.linalg.qr(A / np.linalg.norm(A, axis=0)).Q[: len(Y)]
    M = target.T @ target - target.T @ Q @ Q.T @ target
    problem = ReducedProblem(M, Y.T @ Y)
    best = solve_reduced(problem, model.lambda2, model.lambda3, tol=1e-9)
    return best.objective / (1 + best.gap)


def reached(model, X, Y):
    weights = model.lambda1, model.lambda2, model.lambda3
    W, S = model.coef_.T, model.correlation_
    return objective(X, Y, W, S, *weights, model.intercept_)


def assert_certified(model, X, Y):
    value = reached(model, X, Y)
    assert model.objective_ == pytest.approx(value, rel=1e-6)
    assert value / optimum(model, X, Y) - 1 <= model.dual_gap_ + 2e-9
    assert model.dual_gap_ <= 1.5e-6


def is_certified(fit, X, Y):
    """Hold one fit to the rule, and say which half of it applied."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model = fit()
    assert {each.category for each in caught} <= {ConvergenceWarning}
    assert bool(caught) == np.isnan(model.dual_gap_)
    if not caught:
        assert_certified(model, X, Y)
    return not caught


def random_problem(seed):
    rng = np.random.default_rng(seed)
    n, d = [(80, 6), (60, 40), (30, 60), (40, 520)][seed % 4]
    X = rng.normal(size=(n, d)) * (rng.random((n, d)) < rng.choice([0.2, 1]))
    Y = labels_of(X, rng)
    odd = rng.random(d) < rng.choice([2 / d, 0.5, 1])
    X += odd * rng.choice([0, 1]) * 10 ** rng.uniform(0, rng.uniform(0, 11), d)
    if rng.random() < 0.3:  # a column that nearly repeats another
        X[:, 1] = X[:, 0] + 10 ** rng.uniform(-9, -2) * X[:, 1]
    scales = 10 ** rng.uniform(-8, 12, size=rng.choice([1, d]))
    settings = {
        "lambda1": rng.choice([0, 1e-6, 1, 1]),
        "fit_intercept": rng.random() < 0.7,
    }
    return X * np.where(odd, scales, 1), Y, MLLRC(**settings)


@stores
def test_a_certificate_is_true_at_every_scale_and_offset(store):
    certified = 0
    for X, Y, model in map(random_problem, range(120)):
        certified += is_certified(lambda: model.fit(store(X), Y), X, Y)  # noqa: B023
    assert certified >= 100  # a warning must not be the easy way out


@stores
def test_a_stream_keeps_the_same_rule(store):
    def stream(model, X, Y):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            model.partial_fit(store(X[:25]), Y[:25])
        return model.partial_fit(store(X[25:]), Y[25:])

    certified = 0
    for seed in (seed for seed in range(120) if seed % 4 < 2):
        X, Y, model = random_problem(seed)
        certified += is_certified(lambda: stream(model, X, Y), X, Y)  # noqa: B023
    assert certified >= 35


@stores
def test_words_beside_unix_times_reach_the_optimum(store):
    rng = np.random.default_rng(0)
    words = 1.0 * (rng.random((300, 800)) < 0.02)
    Y = labels_of(words, rng)
    X = np.column_stack([words, UNIX_TIME + 3e7 * rng.random(300)])
    model = MLLRC().fit(store(X), Y)
    assert_certified(model, X, Y)
    assert model.score(X, Y) > 0.95


@stores
@pytest.mark.parametrize("case", ["seconds", "offset", "milliseconds"])
def test_no_penalty_beside_large_columns_reaches_the_optimum(case, store):
    rng = np.random.default_rng(0)
    normal, start = (
        rng.normal(size=(300, 6)),
        UNIX_TIME + 3e7 * rng.random(300),
    )
    Y = labels_of(normal, rng)
    end = (1000 * start + 1000 * normal[:, 0]).round()
    X = {
        "seconds": np.column_stack([normal, start]),
        "offset": normal + 1e8,
        "milliseconds": np.column_stack([normal[:, 1:], 1000 * start, end]),
    }[case]
    model = MLLRC(lambda1=0)
    certified = is_certified(lambda: model.fit(store(X), Y), X, Y)
    # A score that is the difference of two such times keeps few digits.
    assert certified == (case != "milliseconds")
    assert reached(model, X, Y) <= optimum(model, X, Y) * (1 + 2e-6)
    assert model.score(X, Y) > 0.9


def test_the_warning_names_the_column_whose_digits_are_lost():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(100, 3)), columns=["a", "serial", "c"])
    Y = labels_of(X.to_numpy(), rng)
    with pytest.warns(ConvergenceWarning, match=r"Column 1 \('serial'\)"):
        model = MLLRC().fit(X + [0, 1e14, 0], Y)
    assert np.isnan(model.dual_gap_)


def test_much_text_beside_unix_times_gets_a_good_model_or_a_warning():
    rng = np.random.default_rng(0)
    words = sparse.random_array((2100, 4000), density=2e-3, rng=0).tocsr()
    Y = labels_of(words, rng)
    times = UNIX_TIME + 3e7 * rng.random((2100, 1))
    X = sparse.hstack([words, times], format="csr")
    with pytest.warns(ConvergenceWarning, match="Column 4000 "):
        model = MLLRC().fit(X, Y)
    assert np.isnan(model.dual_gap_)
    assert model.objective_ == pytest.approx(reached(model, X, Y))
    assert model.objective_ <= MLLRC().fit(words, Y).objective_ * (1 + 1e-5)


def test_a_kernel_that_drowns_its_penalty_gets_no_certificate():
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.normal(size=(50, 3)), UNIX_TIME + np.arange(50)])
    with pytest.warns(ConvergenceWarning, match="kernel"):
        model = MLLRC(kernel="precomputed").fit(X @ X.T, X[:, :3] > 0)
    assert np.isnan(model.dual_gap_)
