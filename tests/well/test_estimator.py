import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from mlnotes import WELL, masks, metrics
from mlnotes.well.alignment import PAPER_GAMMAS
from mlnotes.well.blocks import split_rows
from mlnotes.well.similarity import rbf_similarity


@pytest.fixture(scope="module")
def few(yeast):
    return yeast.X[:150], masks.keep_per_row(yeast.Y[:150, :4], 0.3, 0)


@pytest.mark.parametrize(
    ("ratio", "published"),
    [(0.2, (0.197, 0.523, 0.517)), (0.6, (0.074, 0.877, 0.861))],
)
def test_the_default_is_as_good_as_the_papers_table(yeast, ratio, published):
    X, Y = yeast.X[:1500], yeast.Y[:1500]
    F = WELL().fit(X, masks.keep_per_row(Y, ratio, 0)).transduction_
    assert metrics.hamming_loss(Y, F) <= published[0] + 0.002
    assert metrics.f1(Y, F, "samples") >= published[1] - 0.002
    assert metrics.f1(Y, F, "micro") >= published[2] - 0.002


@pytest.mark.parametrize(
    "solver",
    [
        {"alignment_solver": "smo"},
        {"alignment_solver": "cvxpy"},
        {"qp_solver": "cvxpy"},
    ],
)
def test_the_solver_does_not_matter(few, solver):
    model = WELL(gamma=100, **solver).fit(*few)
    expected = WELL(gamma=100).fit(*few)
    assert_allclose(model.scores_, expected.scores_, atol=1e-3)
    assert_array_equal(model.transduction_, expected.transduction_)
    assert model.transduction_.sum() > few[1].sum()


def test_a_large_gamma_tends_to_wellminus(few):
    minus = WELL(gamma=np.inf).fit(*few).scores_
    assert_allclose(WELL(gamma=1e10).fit(*few).scores_, minus, atol=1e-5)
    assert abs(WELL(gamma=1).fit(*few).scores_ - minus).max() > 0.1


def test_cross_validation_takes_the_best_aligned_gamma(few):
    model = WELL(gamma="cv").fit(*few)
    assert tuple(model.gamma_scores_) == PAPER_GAMMAS
    best = max(model.gamma_scores_.values())
    assert 0 < best == model.gamma_scores_[model.gamma_] <= 1
    fixed = WELL(gamma=model.gamma_).fit(*few)
    assert_array_equal(model.scores_, fixed.scores_)


@pytest.mark.parametrize("alpha", [0, 1, 1e4])
@pytest.mark.parametrize("beta", [0, 0.5, 10])
@pytest.mark.parametrize("gamma", [1, np.inf])
def test_a_lone_tag_among_identical_rows_survives(alpha, beta, gamma):
    Y = np.eye(10, 1)
    assert WELL(alpha, beta, gamma).fit(np.ones((10, 2)), Y).transduction_[0]


@pytest.mark.parametrize("store", [np.array, sparse.csr_array])
def test_a_precomputed_similarity_equals_the_rbf(few, store):
    X, Y = few
    K = store(rbf_similarity(X, 0.3))
    given = WELL(similarity="precomputed").fit(K, Y)
    expected = WELL(width=0.3).fit(X, Y)
    assert_allclose(given.scores_, expected.scores_, atol=1e-6)
    assert_allclose(given.decision_function(K), expected.decision_function(X))


def test_a_graph_without_self_loops_is_a_valid_similarity():
    path = np.eye(4, k=1) + np.eye(4, k=-1)
    model = WELL(similarity="precomputed").fit(path, np.eye(4, 1))
    assert model.transduction_.all()


@pytest.mark.parametrize(
    ("K", "cause"),
    [
        ([[1, 0.5], [0.2, 1]], r"symmetric.*\(0, 1\) is 0.5"),
        ([[1, -0.5], [-0.5, 1]], "negative weight"),
        ([[1, 0, 0], [0, 1, 0]], "square"),
    ],
)
def test_a_bad_similarity_is_named(K, cause):
    with pytest.raises(ValueError, match=cause):
        WELL(similarity="precomputed").fit(K, [[1], [0]])


@pytest.mark.parametrize("gamma", [10, np.inf])
def test_blocks_are_exact_for_the_block_diagonal_similarity(few, gamma):
    X, Y = few
    K = np.zeros((150, 150))
    for rows in split_rows(X, 40):
        K[np.ix_(rows, rows)] = rbf_similarity(X[rows], 0.3)
    split = WELL(gamma=gamma, width=0.3, block_size=40).fit(X, Y)
    whole = WELL(gamma=gamma, similarity="precomputed").fit(K, Y)
    assert (split.n_blocks_, whole.n_blocks_) == (4, 1)
    assert_allclose(split.scores_, whole.scores_, atol=1e-5)
    assert_array_equal(split.transduction_, whole.transduction_)


@pytest.mark.parametrize("store", [np.array, sparse.csr_array])
def test_blocks_follow_clusters(store):
    rng = np.random.default_rng(0)
    cluster = rng.permutation(np.arange(90) // 30)
    X = rng.normal(size=(90, 5)) + 20 * cluster[:, None] + 100
    blocks = split_rows(store(X), 30)
    assert sorted(np.concatenate(blocks)) == list(range(90))
    assert [len(set(cluster[rows])) for rows in blocks] == [1, 1, 1]


def test_new_rows_take_the_labels_of_their_neighbours():
    model = WELL(width=1).fit([[0], [0.1], [9], [9.1]], np.eye(4)[:, [0, 2]])
    expected = [[1, 0], [0, 1], [0, 0]]
    assert model.predict([[0.2], [8.8], [50]]).tolist() == expected
