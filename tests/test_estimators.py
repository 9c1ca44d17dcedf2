"""What holds for ML-LRC and WELL alike."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from mlnotes import MLLRC, MLLRCCV, WELL, datasets, metrics

ESTIMATORS = [
    MLLRC(),
    MLLRC(solver="ialm"),
    MLLRC(kernel="rbf"),
    MLLRCCV(),
    WELL(),
    WELL(gamma=np.inf),
    WELL(gamma="cv", block_size=15),
]
DATA, _ = datasets.make_label_groups(40, 5, 2, 2, random_state=0)
X, Y = DATA.X, DATA.Y


@pytest.fixture(params=ESTIMATORS, ids=repr)
def model(request):
    return clone(request.param)


def test_the_container_and_the_coding_do_not_matter(model):
    expected = clone(model).fit(X, Y).decision_function(X)
    index = np.arange(40)[::-1]
    for X_as, Y_as in [
        (pd.DataFrame(X, index), pd.DataFrame(Y, index)),
        (sparse.csc_matrix(X), sparse.csr_array(Y)),
        (X.tolist(), 2 * Y - 1),
    ]:
        scores = model.fit(X_as, Y_as).decision_function(X_as)
        assert_allclose(scores, expected, atol=1e-5)


@pytest.mark.parametrize(
    ("X", "Y"),
    [
        (X, np.column_stack([Y, Y[:, 0], np.ones(40), np.zeros(40)])),
        (X, Y[:, :1]),
        (X, 0 * Y),
        (np.repeat(X[:4], 10, axis=0), Y),
        (np.ones((40, 3)), Y),
        (np.random.default_rng(0).normal(size=(8, 600)), Y[:8]),
        (X[:4], np.array([[1, 0], [0, 0], [1, 0], [0, 0]])),
    ],
    ids=[
        "columns",
        "single",
        "empty",
        "duplicates",
        "constant",
        "wide",
        "tiny",
    ],
)
@pytest.mark.filterwarnings("ignore:The (alternation|ialm solver)")
def test_degenerate_data_works(model, X, Y):
    scores = model.fit(X, Y).decision_function(X)
    assert scores.shape == Y.shape and np.isfinite(scores).all()
    assert not model.predict(X)[:, Y.sum(axis=0) == 0].any()


@pytest.mark.parametrize(
    ("X", "Y", "cause"),
    [
        (np.where(X > 2, np.nan, X), Y, "X contains NaN"),
        (np.where(X > 2, np.inf, X), Y, "X contains infinity"),
        (X[:30], Y, "X has 30 rows but Y has 40"),
        (X, 2 * Y, r"Y\[\d+, \d+\] is 2"),
    ],
)
def test_bad_data_is_named(model, X, Y, cause):
    with pytest.raises(ValueError, match=cause):
        model.fit(X, Y)


def test_a_table_of_text_is_pointed_to_the_transformer(model):
    with pytest.raises(ValueError, match="TableFeatures"):
        model.fit(pd.DataFrame({"title": ["soup", "cake"]}), [[1], [0]])


@pytest.mark.parametrize(
    ("kind", "name", "value"),
    [(MLLRC, f"lambda{k}", -1) for k in (1, 2, 3)]
    + [(WELL, name, -1) for name in ("alpha", "beta", "gamma", "width")]
    + [
        (MLLRC, "lambda1", np.nan),
        (MLLRC, "solver", "magic"),
        (MLLRC, "max_iter", 0),
        (MLLRCCV, "kernel", "poly"),
        (WELL, "gamma", "auto"),
        (WELL, "qp_solver", "smo"),
        (WELL, "block_size", 2.5),
    ],
)
def test_bad_parameters_are_named(kind, name, value):
    with pytest.raises(ValueError, match=name):
        kind(**{name: value}).fit(X, Y)


@pytest.mark.parametrize("model", [MLLRC(kernel="rbf"), WELL(block_size=None)])
def test_a_dense_problem_too_large_is_refused_with_its_size(model):
    tall = np.zeros((1_000_000, 1))
    with pytest.raises(MemoryError, match="1,000,000 x 1,000,000.* GB"):
        model.fit(tall, tall)


@pytest.mark.parametrize(
    ("kind", "name"), [(MLLRC, "lambda1"), (WELL, "beta")]
)
def test_grid_search_in_a_pipeline_equals_a_new_model(kind, name):
    search = GridSearchCV(
        make_pipeline(StandardScaler(), kind()),
        {f"{kind.__name__.lower()}__{name}": [3, 30]},
        scoring=metrics.scorer("ranking_loss"),
        cv=2,
        error_score="raise",
    ).fit(X, Y)
    (best,) = search.best_params_.values()
    fresh = make_pipeline(StandardScaler(), kind(**{name: best})).fit(X, Y)
    assert_array_equal(
        pickle.loads(pickle.dumps(search)).decision_function(X),
        fresh.decision_function(X),
    )
