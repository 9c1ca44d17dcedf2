import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from mlnotes import MLLRCCV, baselines, metrics


def rings(n, seed):
    X = np.random.default_rng(seed).normal(size=(n, 2))
    radius = np.linalg.norm(X, axis=1, keepdims=True)
    return X, np.hstack([radius < 1, radius > 0.8, X[:, :1] * X[:, 1:] > 0])


@pytest.mark.parametrize("max_exact_rows", [6000, 150])
def test_a_curved_boundary_gets_a_kernel(max_exact_rows):
    model = MLLRCCV(max_exact_rows=max_exact_rows).fit(*rings(400, 0))
    assert model.kernel_ == "rbf"
    assert model.score(*rings(500, 1)) > 0.93
    approximated = hasattr(model.model_, "coef_")
    assert approximated == (max_exact_rows < 400)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_a_kernel_chosen_on_a_sample_serves_all_rows(kernel, monkeypatch):
    X, Y = rings(400, 0)
    expected = MLLRCCV(kernel=kernel).fit(X, Y).score(*rings(500, 1))
    monkeypatch.setattr("mlnotes.regression.tuning.SEARCH_ROWS", 150)
    found = MLLRCCV(kernel=kernel).fit(X, Y).score(*rings(500, 1))
    assert found == pytest.approx(expected, abs=0.03)


def test_the_kernel_can_be_fixed():
    model = MLLRCCV(kernel="linear", max_exact_rows=50).fit(*rings(100, 0))
    assert (model.kernel_, model.width_) == ("linear", None)


def test_the_units_of_the_features_do_not_matter():
    X, Y = rings(100, 0)
    other = X * [1e5, 1e-3] + 7
    assert_allclose(
        MLLRCCV().fit(other, Y).decision_function(other),
        MLLRCCV().fit(X, Y).decision_function(X),
        atol=1e-5,
    )


@pytest.mark.parametrize(
    ("unit", "kind"),
    [
        (1, "tf-idf"),
        (0.3, "tf-idf"),
        (np.random.default_rng(1).uniform(0.1, 1, (80, 30)), "max-abs"),
    ],
)
def test_mostly_zero_features_are_scaled_alike_however_stored(unit, kind):
    counts = np.random.default_rng(0).poisson(0.15, size=(80, 30)) * unit
    Y = counts[:, :3] > 0
    dense = MLLRCCV().fit(counts, Y)
    stored = MLLRCCV().fit(sparse.csr_array(counts), Y)
    assert dense.scaling_ == stored.scaling_ == kind
    assert_allclose(
        dense.decision_function(counts), stored.decision_function(counts)
    )


def test_it_ranks_unseen_yeast_better_than_tuned_ridge(yeast):
    tuned, ridge = (
        metrics.ranking_loss(
            yeast.Y[1500:],
            model.fit(yeast.X[:700], yeast.Y[:700]).decision_function(
                yeast.X[1500:]
            ),
        )
        for model in (MLLRCCV(), baselines.Ridge())
    )
    assert tuned < ridge
