"""NaN is unknown: an estimator leaves it out of its loss, or refuses it."""

import dask.array
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import linear_model
from sklearn.base import clone

from mlnotes import (
    MLLRC,
    MLLRCCV,
    baselines,
    datasets,
    masks,
    metrics,
)
from mlnotes.lrc.reference import solve_by_cvxpy
from mlnotes.regression import known_entries as known_cells
from mlnotes.regression import ridge
from mlnotes.regression.kernels import rbf, squared_distances
from mlnotes.regression.leave_one_out import leave_one_out
from tests.estimators import COMPLETERS, KINDS, every_completer

DATA, _ = datasets.make_label_groups(500, 5, 2, 2, random_state=0)
X, Y = DATA.X[:300], DATA.Y[:300]
SEEN = masks.hide_cells(Y, [0.2, 0.4, 0.7, 0.95], 0)
LEAVE_OUT = [
    *(MLLRC(), MLLRC(kernel="rbf"), MLLRCCV(), MLLRCCV(max_exact_rows=100)),
    *(baselines.Ridge(), baselines.KernelRidge(), baselines.MAXIDE()),
    *(baselines.LEML(), baselines.GLOCAL(), baselines.SinglePositive()),
    baselines.MLkNN(),
    baselines.PUMatrixCompletion(keep_rate=1),
    baselines.PropensityWeighted(propensities=1),
]
REFUSE = [baselines.MLLS, baselines.LSG21, baselines.LSML, baselines.RankSVM]
REFUSE += [baselines.LSMLFromRidge]
REFUSE += [baselines.ReducedRankRidge]


def test_every_estimator_says_whether_it_takes_unknown_cells():
    accept = {type(model) for model in LEAVE_OUT} | set(COMPLETERS)
    assert {kind for kind in KINDS if kind.accepts_unknown} == accept
    assert set(KINDS) - accept == set(REFUSE)


@pytest.mark.parametrize("model", LEAVE_OUT, ids=repr)
def test_unknown_cells_cost_little_and_zeros_cost_much(model):
    def f1(labels):
        return clone(model).fit(X, labels).score(DATA.X[300:], DATA.Y[300:])

    assert f1(SEEN) > f1(Y) - 0.06
    assert f1(SEEN) > f1(np.nan_to_num(SEEN)) + 0.1


@pytest.mark.parametrize("model", LEAVE_OUT, ids=repr)
def test_the_container_of_unknown_cells_changes_nothing(model):
    expected = clone(model).fit(X, SEEN).decision_function(X)
    frame = pd.DataFrame(SEEN).astype("Int64")
    for labels in frame, sparse.csr_array(SEEN), 2 * SEEN - 1:
        scores = clone(model).fit(X, labels).decision_function(X)
        assert_allclose(scores, expected, atol=1e-8)


@pytest.mark.parametrize("model", LEAVE_OUT, ids=repr)
def test_a_label_or_a_row_with_no_known_cell_is_survived(model):
    labels = np.column_stack([SEEN, np.full((300, 2), np.nan)])
    labels[0], labels[1, -1] = np.nan, 1
    model = clone(model).fit(X, labels)
    assert np.isfinite(model.decision_function(X)).all()
    assert not model.predict(X)[:, 4].any()


@pytest.mark.parametrize("kind", REFUSE)
def test_a_method_that_needs_whole_rows_refuses_unknown_cells(kind):
    with pytest.raises(ValueError, match=f"{kind.__name__} cannot .* Y == 1"):
        kind().fit(X, SEEN)
    assert kind().fit(X[:60], SEEN[:60] == 1).predict(X).shape == Y.shape


def test_running_sums_skip_rows_of_nan_and_refuse_other_nan():
    labels = np.where(np.arange(300)[:, None] < 120, np.nan, Y)
    blocks = dask.array.from_array(X, 100)
    streamed, spread = MLLRC(), MLLRC().fit(blocks, labels)
    for rows in np.split(np.arange(300), 3):
        streamed.partial_fit(X[rows], labels[rows])
    with pytest.raises(ValueError, match="partial_fit cannot .* Y == 1"):
        streamed.partial_fit(X, SEEN)
    with pytest.raises(ValueError, match="Dask array cannot .* Y == 1"):
        spread.fit(blocks, SEEN)
    plain = MLLRC().fit(X[120:], Y[120:])
    assert_allclose(streamed.coef_, plain.coef_, atol=1e-6)
    assert_allclose(spread.coef_, plain.coef_, atol=1e-6)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("c", [1, 4])
def test_only_a_completer_takes_labels_of_only_1_and_nan(kind, c):
    rows = np.flatnonzero(Y.any(axis=1))[:60]
    labels = np.where(Y[rows, :c], 1, np.nan)
    if kind in COMPLETERS:
        model, plain = (kind().fit(X[rows], y) for y in (labels, labels == 1))
        assert_array_equal(model.scores_, plain.scores_)
        assert_array_equal(model.predict(X), plain.predict(X))
        return
    for y in labels, sparse.csr_array(labels):
        with pytest.raises(ValueError, match="NaN.*Y == 1"):
            kind().fit(X[rows], y)


def test_running_sums_refuse_one_label_of_only_1_and_nan():
    y = np.where(Y[:, 0], 1, np.nan)
    with pytest.raises(ValueError, match="no 0"):
        MLLRC().partial_fit(X, y)
    with pytest.raises(ValueError, match="no 0"):
        MLLRC().fit(dask.array.from_array(X, 100), y)


def eager(kind, **options):
    """A completer that is set to add many labels."""
    model = kind(**options)
    eagerly = {"keep_rate": 0.2, "pull": 5, "positive_weight": 9, "penalty": 1}
    shared = eagerly.keys() & model.get_params().keys()
    return model.set_params(**{name: eagerly[name] for name in shared})


@every_completer
@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
def test_a_zero_beside_nan_is_a_no_unless_the_caller_says(kind, store):
    labels = masks.hide_cells(Y[:80], 0.7, 0)
    has_gaps = np.isnan(labels).any(axis=1, keepdims=True)
    models = {
        zeros: eager(kind, zeros=zeros).fit(X[:80], store(labels))
        for zeros in ("auto", "absent", "unobserved")
    }
    for zeros, rows in ("auto", has_gaps), ("absent", True):
        model, no = models[zeros], (labels == 0) & rows
        assert not model.transduction_[no].any()
        assert np.all(model.scores_[no] == model.scores_.min(initial=0))
        assert model.transduction_[labels == 1].all()
    if kind is not baselines.DoNothing:
        zero = labels == 0
        assert models["unobserved"].transduction_[zero & has_gaps].any()
        assert models["auto"].transduction_[zero & ~has_gaps].any()
        assert models["absent"].transduction_[np.isnan(labels)].any()


@every_completer
def test_zeros_can_be_absent_without_any_nan(kind):
    model = eager(kind, zeros="absent").fit(X[:60], Y[:60])
    assert_array_equal(model.transduction_, Y[:60])
    with pytest.raises(ValueError, match="zeros must be"):
        kind(zeros="no").fit(X[:60], Y[:60])


def test_each_label_has_its_neighbours_among_its_known_rows():
    found = baselines.MLkNN().fit(X, SEEN).predict_proba(DATA.X[300:])
    for j, known in enumerate(~np.isnan(SEEN.T)):
        alone = baselines.MLkNN().fit(X[known], SEEN[known, j])
        assert_allclose(found[:, [j]], alone.predict_proba(DATA.X[300:]))


def test_label_frequency_counts_the_known_cells():
    model = baselines.LabelFrequency().fit(X, SEEN)
    assert_allclose(model.frequency_, np.nanmean(SEEN, axis=0))
    assert not model.transduction_[SEEN == 0].any()


def one_by_one(X, Y, penalty, new, **options):
    models = [
        linear_model.Ridge(penalty, **options).fit(X[y == y], y[y == y])
        for y in Y.T
    ]
    return np.column_stack([model.predict(new) for model in models])


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("route", ["columns", "rows", None])
def test_every_route_fills_in_each_labels_own_ridge(
    route, intercept, monkeypatch
):
    monkeypatch.setattr(known_cells, "smaller_system", lambda X: route)
    A = X * [1, 30, 0.1, 1, 1] + 5
    expected = one_by_one(A, SEEN, 2, A, fit_intercept=intercept)
    for features in A, sparse.csr_array(A):
        filled = known_cells.fill_unknown(features, SEEN, 2, intercept)
        assert_allclose(
            filled, np.where(SEEN == SEEN, SEEN, expected), 0, 1e-6
        )


def test_ridge_is_each_labels_own_ridge():
    scores = baselines.Ridge(penalty=3).fit(X, SEEN).decision_function(DATA.X)
    assert_allclose(scores + 0.5, one_by_one(X, SEEN, 3, DATA.X), atol=1e-7)


@pytest.mark.parametrize("kernel", [False, True])
def test_leave_one_out_equals_fitting_without_the_row(kernel):
    A, labels = X[:40], SEEN[:40]
    given = {"K": A @ A.T} if kernel else {"X": A}
    ((fitted, leverage),) = known_cells.KnownEntriesPath(labels, **given).fits(
        [2]
    )
    quick = leave_one_out(fitted, labels, leverage)
    for i in range(0, 40, 7):
        rest = np.arange(40) != i
        slow = one_by_one(A[rest], labels[rest], 2, A[[i]])
        assert_allclose(quick[[i]], slow, atol=1e-4)


def test_a_kernel_fit_gives_unknown_cells_no_weight():
    K = rbf(squared_distances(X), 2.0)
    fit = ridge.from_kernel(K, known_cells.fill_by_kernel(K, SEEN, 1), 1, True)
    assert abs(fit.P[np.isnan(SEEN)]).max() < 1e-9 < abs(fit.P).max()


@pytest.mark.parametrize("solver", ["reduced", "ialm"])
def test_mllrc_solves_the_problem_that_it_states(solver):
    A, labels = X[:60], SEEN[:60]
    filled = np.where(np.isnan(labels), one_by_one(A, labels, 2, A), labels)
    exact = solve_by_cvxpy(A, filled, 2, 3, 2, fit_intercept=True)
    model = MLLRC(2, 3, 2, solver=solver).fit(A, labels)
    assert model.objective_ == pytest.approx(exact.objective, rel=1e-5)
    assert 0.1 < np.linalg.norm(model.correlation_ - np.eye(4)) < 1.9


def test_the_threshold_is_the_line_through_the_known_cells():
    model, known = MLLRC().fit(X, SEEN), ~np.isnan(SEEN)
    scores = model.decision_function(X) + model.threshold_
    slope, offset = np.polyfit(scores[known], SEEN[known], 1)
    assert model.threshold_ == pytest.approx((0.5 - offset) / slope)


@pytest.mark.parametrize("kind", [MLLRC, MLLRCCV, baselines.Ridge])
def test_keep_rate_moves_the_threshold_and_nothing_else(kind):
    kept, new = masks.keep_at_random(Y, 0.3, 0), DATA.X[300:]
    plain, told = kind().fit(X, kept), kind(keep_rate=0.3).fit(X, kept)
    shift = told.decision_function(new) - plain.decision_function(new)
    assert shift.min() > 0 and np.ptp(shift) < 1e-9
    assert metrics.f1(DATA.Y[300:], plain.predict(new)) < 0.3
    assert metrics.f1(DATA.Y[300:], told.predict(new)) > 0.7
    with pytest.raises(ValueError, match="keep_rate"):
        kind(keep_rate=0).fit(X, Y)
