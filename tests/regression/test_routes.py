"""Every route to a ridge regression agrees with scikit-learn's."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.linear_model import Ridge

from mlnotes import datasets
from mlnotes.regression import ridge
from mlnotes.regression.kernels import rbf, squared_distances
from mlnotes.regression.leave_one_out import (
    CholeskyPath,
    RidgePath,
    left_out_scores,
)
from mlnotes.regression.neighbours import nearest_rows
from mlnotes.regression.nystroem import Nystroem
from mlnotes.regression.statistics import Statistics


def groups(n, d):
    data, _ = datasets.make_label_groups(n, d, random_state=0)
    return data.X, data.Y * 1.0


@pytest.mark.parametrize("intercept", [False, True])
@pytest.mark.parametrize("penalty", [0.5, 0])
def test_every_route_gives_the_same_fit(intercept, penalty):
    wide = sparse.random_array((30, 600), density=0.1, rng=0, format="csr")
    Y, settings = groups(30, 4)[1], (penalty, intercept)
    peer = Ridge(penalty or 1e-9, fit_intercept=intercept, solver="svd")
    expected = peer.fit(wide.toarray(), Y).predict(wide.toarray())
    M = (Y - intercept * Y.mean(axis=0)).T @ (Y - expected)
    fits = [ridge.from_statistics(Statistics.of(wide, Y), *settings)] + [
        route(X, Y, *settings)
        for route in (
            ridge.by_linear_kernel,
            ridge.by_svd,
            ridge.by_conjugate_gradients,
        )
        for X in (wide, wide.toarray())
    ]
    for fit in fits:
        assert_allclose(wide @ fit.P + fit.offset, expected, atol=1e-6)
        assert_allclose(fit.M, M, atol=1e-6)
        assert_allclose(
            fit.fitted.xx, Statistics.of(expected, Y).xx, atol=1e-6
        )


@pytest.mark.parametrize("d", [4, 30])
def test_left_out_scores_equal_refitting_without_the_row(d):
    X, Y = groups(20, d)
    refits = [
        Ridge(3.0).fit(X[rest], Y[rest]).predict(X[~rest])[0]
        for rest in ~np.eye(20, dtype=bool)
    ]
    for path in RidgePath.of_features(X, Y), CholeskyPath(X @ X.T, Y):
        assert_allclose(left_out_scores(path, 3.0), refits, atol=1e-4)


def test_distances_between_sparse_rows_survive_an_offset():
    words = sparse.random_array((40, 500), density=0.005, rng=0).toarray()
    X = np.column_stack([words, np.arange(40.0)])
    moved = sparse.csr_array(X + np.eye(501)[-1] * 1e9)
    assert_allclose(squared_distances(moved), squared_distances(X), atol=1e-9)


@pytest.mark.parametrize("unit", [1e-30, 1, 1e30])
def test_neighbours_are_those_of_a_stable_sort(unit):
    X = np.random.default_rng(0).integers(3, size=(60, 3)).astype(float)
    squared = ((X[:, None] - X) ** 2).sum(axis=2) + np.diag([np.inf] * 60)
    expected = squared.argsort(axis=1, kind="stable")[:, :9]
    found = nearest_rows(X * unit, X * unit, 9, leave_out=True)
    assert_allclose(
        np.take_along_axis(squared, found, 1), np.sort(squared)[:, :9]
    )
    assert unit != 1 or (found == expected).all()


def test_nystroem_features_give_the_kernel_to_their_landmarks():
    X, _ = groups(50, 6)
    features = Nystroem(X[:20], width=2.0)
    features.decorrelate(X)
    Phi = features.transform(X)
    K = rbf(squared_distances(X, X[:20]), 2.0)
    assert_allclose(Phi @ Phi[:20].T, K, atol=1e-8)
    assert_allclose(Phi.T @ Phi, np.diag(features.squares), atol=1e-8)
