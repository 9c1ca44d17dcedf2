"""What holds for every baseline."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.metrics.pairwise import cosine_similarity, rbf_kernel
from sklearn.model_selection import GridSearchCV, ParameterGrid

from mlnotes import MLLRC, baselines, datasets, masks, metrics
from mlnotes.baselines import (
    EASE,
    GLOCAL,
    LEML,
    LSG21,
    LSML,
    MAXIDE,
    MLLS,
    BiasedSVM,
    DoNothing,
    ElkanNoto,
    IterativeSVM,
    LabelFrequency,
    LSMLFromRidge,
    MLkNN,
    PropensityWeighted,
    PUMatrixCompletion,
    RankSVM,
    Ridge,
    SinglePositive,
    WELLMinus,
)

every = pytest.mark.parametrize(
    "method", [getattr(baselines, name) for name in baselines.__all__]
)
SVMS = [BiasedSVM, ElkanNoto, IterativeSVM, RankSVM]
LATER = [
    MAXIDE,
    LEML,
    PUMatrixCompletion,
    PropensityWeighted,
    SinglePositive,
    LSML,
    LSMLFromRidge,
    GLOCAL,
]
DATA, _ = datasets.make_label_groups(200, 5, 2, 2, random_state=0)
X, Y = DATA.X[:50], DATA.Y[:50]


def fitted_scores(method, X, Y):
    return method().fit(X, Y).decision_function(X)


@pytest.mark.parametrize("method", [Ridge, MLLS, LSG21, MLkNN, *SVMS, *LATER])
def test_defaults_rank_new_rows_well(method):
    model = method().fit(DATA.X[:120], DATA.Y[:120])
    scores = model.decision_function(DATA.X[120:])
    assert metrics.macro_auc(DATA.Y[120:], scores) > 0.7


@every
def test_a_label_without_positives_is_never_predicted(method):
    X, Y = [[0.0], [1], [10], [11]], [[1, 0], [0, 0], [1, 0], [0, 0]]
    model = method().fit(X, Y)
    scores = model.decision_function(X)
    assert scores.shape == (4, 2) and np.isfinite(scores).all()
    assert not model.predict(X)[:, 1].any()


@every
def test_empty_full_rare_and_repeated_labels_are_survived(method):
    odd = np.column_stack([np.zeros(50), np.ones(50), np.eye(50)[0], Y, Y])
    scores = fitted_scores(method, X, odd)
    assert np.isfinite(scores).all()
    assert (scores[:, 0] <= 0).all()
    if method is not DoNothing:
        assert (scores[:, 1] > 0).all()


@every
@pytest.mark.parametrize(
    "X, Y",
    [
        (X, Y[:, 0]),
        (X, 0 * Y),
        (X[:1], Y[:1]),
        (np.full((50, 3), 0.1), Y),
        (np.random.default_rng(0).normal(size=(12, 40)), Y[:12]),
    ],
    ids=["one label", "no positives", "one row", "equal rows", "d > n"],
)
def test_degenerate_shapes_give_finite_scores(method, X, Y):
    scores = fitted_scores(method, X, Y)
    assert scores.shape == Y.reshape(len(X), -1).shape
    assert np.isfinite(scores).all()


@every
def test_the_container_and_coding_change_nothing(method):
    expected = fitted_scores(method, X, Y)
    index = np.random.default_rng(0).permutation(50) * 10
    for features, labels in [
        (pd.DataFrame(X, index=index), pd.DataFrame(Y, index=index)),
        (sparse.csr_matrix(X), sparse.csc_array(Y)),
        (X, 2 * Y - 1),
    ]:
        scores = fitted_scores(method, features, labels)
        np.testing.assert_allclose(scores, expected, atol=5e-3)


@pytest.mark.parametrize("method", [Ridge, MLLS, LSG21, MLkNN, *SVMS, *LATER])
def test_defaults_follow_the_scale_of_the_features(method):
    np.testing.assert_allclose(
        fitted_scores(method, 1024 * X, Y),
        fitted_scores(method, X, Y),
        atol=5e-3,
    )


@pytest.mark.parametrize(
    "model",
    [
        DoNothing(),
        LabelFrequency(),
        LabelFrequency(keep_rate=0.9),
        EASE(),
        EASE(keep_rate=0.5),
        ElkanNoto(),
        ElkanNoto(keep_rate=1),
        BiasedSVM(),
        BiasedSVM(C=1e-4, positive_weight=0.1),
        IterativeSVM(),
        IterativeSVM(C=1e-4, reliable=1),
        PUMatrixCompletion(),
        PUMatrixCompletion(inductive=False, loss="shifted"),
        WELLMinus(),
        WELLMinus(beta=1e-3),
    ],
    ids=repr,
)
def test_an_observed_label_survives_completion(model):
    Y = np.eye(10, 2)
    model.fit(np.ones((10, 2)), Y)
    assert model.scores_.shape == Y.shape
    assert set(np.unique(model.transduction_)) <= {0, 1}
    assert (model.transduction_ >= Y).all()


@pytest.mark.parametrize(
    "model",
    [BiasedSVM(), ElkanNoto(keep_rate=0.5), IterativeSVM(reliable=0.8)],
    ids=repr,
)
def test_completion_beats_doing_nothing(model):
    data, _ = datasets.make_label_groups(400, 3, 2, 1, random_state=0)
    observed = masks.keep_at_random(data.Y, 0.5, random_state=0)
    F = model.fit(data.X, observed).transduction_
    assert metrics.f1(data.Y, F) > metrics.f1(data.Y, observed) + 0.03


@pytest.mark.parametrize("method", SVMS)
@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_a_precomputed_kernel_gives_the_same_model(method, kernel):
    rows = DATA.X[:60]
    K = rbf_kernel(rows, X, gamma=1 / 8) if kernel == "rbf" else rows @ X.T
    own = method(kernel=kernel, width=2).fit(X, Y)
    given = method(kernel="precomputed").fit(K[:50], Y)
    np.testing.assert_allclose(
        given.decision_function(K), own.decision_function(rows), atol=1e-2
    )


@pytest.mark.parametrize("method", [MLLRC, *SVMS])
def test_an_indefinite_kernel_is_refused(method):
    cosines = cosine_similarity(X)
    method(kernel="precomputed").fit(cosines.astype(np.float32), Y)
    with pytest.raises(ValueError, match="not positive semi-definite.* -0"):
        method(kernel="precomputed").fit(cosines.clip(0), Y)


@pytest.mark.parametrize("method", SVMS)
def test_a_grid_search_splits_a_precomputed_kernel(method):
    search = GridSearchCV(
        method(kernel="precomputed"), {"C": [1, 3]}, cv=2, error_score="raise"
    )
    assert search.fit(rbf_kernel(X), Y).best_score_ > 0.3


@pytest.mark.parametrize(
    "model, grid",
    [
        (Ridge(), {"penalty": [1, 100]}),
        (MLLS(rank=1), {"alpha": [0, 1], "beta": [0.1]}),
        (LSG21(), {"gamma": [0.1, 3]}),
    ],
)
def test_a_path_equals_separate_fits(model, grid):
    frame, grid = pd.DataFrame(X, columns=list("abcde")), ParameterGrid(grid)
    path = list(model.fit_path(frame, Y, grid))
    for setting, fitted in zip(grid, path, strict=True):
        alone = clone(model).set_params(**setting).fit(frame, Y)
        np.testing.assert_allclose(
            fitted.decision_function(frame), alone.decision_function(frame)
        )
    assert not np.allclose(path[0].coef_, path[1].coef_)


@pytest.mark.parametrize(
    "method, name, value",
    [
        (Ridge, "penalty", -1),
        (Ridge, "penalty", "best"),
        (MLLS, "alpha", -1),
        (MLLS, "rank", 0),
        (LSG21, "gamma", 0),
        (LSG21, "cutoff", -1),
        (MLkNN, "k", 2.5),
        (MLkNN, "s", 0),
        (RankSVM, "C", 0),
        (RankSVM, "kernel", "poly"),
        (RankSVM, "kernel", "precomputed"),
        (BiasedSVM, "width", 0),
        (BiasedSVM, "positive_weight", np.nan),
        (IterativeSVM, "reliable", 0),
        (ElkanNoto, "keep_rate", 30),
        (ElkanNoto, "cv", 1),
        (LabelFrequency, "keep_rate", 0),
        (EASE, "penalty", 0),
        (Ridge, "keep_rate", 30),
        *[(method, "penalty", bad) for method in LATER for bad in (0, "best")],
        (MAXIDE, "max_iter", 0),
        (LEML, "rank", 0),
        (PUMatrixCompletion, "keep_rate", 0),
        (PUMatrixCompletion, "loss", "hinge"),
        (PropensityWeighted, "propensities", [0.5]),
        (PropensityWeighted, "propensities", "jain"),
        (PropensityWeighted, "form", "exact"),
        (SinglePositive, "loss", "role"),
        (SinglePositive, "alpha", -1),
        (LSML, "smoothness", -1),
        (GLOCAL, "n_groups", 0),
        (GLOCAL, "coupling", 0),
    ],
)
def test_a_bad_parameter_is_named(method, name, value):
    with pytest.raises(ValueError, match=name):
        method(**{name: value}).fit(X, Y)
