import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from mlnotes import MLLRC, datasets
from mlnotes.regression.statistics import Statistics

DATA, _ = datasets.make_label_groups(300, 6, 2, 2, random_state=0)
X, Y = DATA.X, DATA.Y


def assert_same(model, expected):
    for name in "coef_", "correlation_", "threshold_", "objective_":
        assert_allclose(
            getattr(model, name), getattr(expected, name), atol=1e-8
        )


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("store", [np.array, sparse.csr_matrix])
def test_blocks_of_any_size_equal_one_fit(intercept, store):
    model = MLLRC(fit_intercept=intercept)
    for rows in np.split(np.arange(300), [1, 3, 100]):
        model.partial_fit(store(X[rows]), Y[rows])
    assert_same(model, MLLRC(**model.get_params()).fit(X, Y))


@pytest.mark.parametrize("store", [np.array, sparse.csr_array])
@pytest.mark.parametrize("density", [0.01, 0.3])
def test_the_statistics_are_the_plain_products(store, density):
    labels = (np.random.default_rng(0).random((300, 9)) < density) * 1.0
    xx, xy, yy = Statistics.of(store(X), labels).products(centred=False)
    assert_allclose(xx, X.T @ X)
    assert_allclose(xy, X.T @ labels, atol=1e-12)
    assert_allclose(yy, labels.T @ labels)


def test_partial_fit_continues_a_fit_despite_a_huge_offset():
    model = MLLRC().fit(X[:100] + 1e8, Y[:100])
    model.partial_fit(X[100:] + 1e8, Y[100:])
    assert_same(model, MLLRC().fit(X, Y))


def test_a_refused_block_loses_nothing():
    model = MLLRC().partial_fit(X[:100], Y[:100])
    for X_bad, Y_bad in (X, Y[:, :2]), (X[:, :2], Y), (X * np.nan, Y):
        with pytest.raises(ValueError, match="labels|features|NaN"):
            model.partial_fit(X_bad, Y_bad)
    model.partial_fit(X[100:], Y[100:])
    assert_same(model, MLLRC().fit(X, Y))


def test_only_the_linear_reduced_model_streams():
    assert not hasattr(MLLRC(kernel="rbf"), "partial_fit")
    assert not hasattr(MLLRC(solver="ialm"), "partial_fit")


@pytest.mark.slow
def test_dask_on_two_worker_processes_equals_one_fit():
    da = pytest.importorskip("dask.array")
    distributed = pytest.importorskip("distributed")
    cluster = distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        dashboard_address=None,
    )
    X_lazy = da.from_array(X, chunks=(70, 4))
    with cluster, distributed.Client(cluster):
        model = MLLRC().fit(X_lazy, da.from_array(Y, chunks=(110, 1)))
        predicted = model.predict(X_lazy).compute()
    expected = MLLRC().fit(X, Y)
    assert_same(model, expected)
    assert (predicted == expected.predict(X)).all()


def test_dask_blocks_of_unknown_size_and_bad_blocks():
    da = pytest.importorskip("dask.array")
    X_lazy = da.from_array(X, chunks=(50, 6))
    kept = np.arange(300) >= 60  # leaves the first block empty
    model = MLLRC().fit(X_lazy[da.from_array(kept, 50)], Y[kept])
    assert_same(model, MLLRC().fit(X[kept], Y[kept]))
    with pytest.raises(ValueError, match="NaN"):
        MLLRC().fit(X_lazy * np.nan, Y)
    with pytest.raises(ValueError, match="linear"):
        MLLRC(kernel="rbf").fit(X_lazy, Y)
