import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import metrics as reference
from sklearn.exceptions import UndefinedMetricWarning
from sklearn.model_selection import GridSearchCV

from mlnotes import MLLRC, metrics

RANKING = [metrics.ranking_loss, metrics.one_error, metrics.coverage]


@pytest.fixture
def case():
    rng = np.random.default_rng(0)
    Y = (rng.random((60, 6)) < 0.4).astype(int)
    Y = Y[(Y.sum(axis=1) > 0) & (Y.sum(axis=1) < 6)]
    return Y, (Y + rng.normal(size=Y.shape)).round(1)  # with ties


def test_equal_to_scikit_learn_where_the_definitions_match(case):
    Y, s = case
    F = (s > 0.5).astype(int)
    pairs = [
        (metrics.ranking_loss(Y, s), reference.label_ranking_loss(Y, s)),
        (metrics.coverage(Y, s), reference.coverage_error(Y, s) - 1),
        (metrics.macro_auc(Y, s), reference.roc_auc_score(Y, s)),
        (metrics.hamming_loss(Y, F), reference.hamming_loss(Y, F)),
    ] + [
        (metrics.f1(Y, F, kind), reference.f1_score(Y, F, average=kind))
        for kind in ("micro", "macro", "samples")
    ]
    for ours, theirs in pairs:
        assert 0 < ours == pytest.approx(theirs)


def test_coverage_counts_from_zero_and_skips_empty_rows():
    scores = [[0.9, 0.2, 0.1]] * 2
    assert metrics.coverage([[1, 0, 0], [0, 0, 0]], scores) == 0


@pytest.mark.parametrize("y", [[1, 0, 0], [0, 1, 0], [0, 0, 1]])
def test_ties_count_against_in_any_column_order(y):
    assert [measure([y], [[0.5] * 3]) for measure in RANKING] == [1, 1, 2]


def test_a_constant_label_is_skipped_and_reported():
    Y, scores = [[1, 0], [0, 0], [1, 0]], [[0.9, 0], [0.2, 0], [0.7, 0]]
    with pytest.warns(UndefinedMetricWarning, match="skipped 1 of 2"):
        assert metrics.macro_auc(Y, scores) == 1


def test_unknown_cells_are_skipped():
    Y, F = [[1, np.nan], [0, 1]], [[1, 1], [1, 1]]
    assert metrics.hamming_loss(Y, F) == pytest.approx(1 / 3)
    assert metrics.f1(Y, F) == pytest.approx(0.8)


@pytest.mark.parametrize("measure", RANKING)
def test_an_unknown_column_is_as_good_as_no_column(case, measure):
    Y, scores = case
    unknown = np.column_stack([np.full(len(Y), np.nan), Y])
    high = np.column_stack([np.full(len(Y), 9.0), scores])
    assert measure(unknown, high) == measure(Y, scores)


def test_f1_leaves_out_what_is_neither_true_nor_predicted():
    Y = [[1, 0], [0, 0]]
    assert metrics.f1(Y, Y, "samples") == metrics.f1(Y, Y, "macro") == 1


def test_nothing_to_measure_gives_nan_and_a_warning():
    with pytest.warns(UndefinedMetricWarning, match="no row has a label"):
        assert np.isnan(metrics.one_error([[0, 0]], [[1, 2]]))


@pytest.mark.parametrize("measure", [*RANKING, metrics.macro_auc])
def test_frames_sparse_matrices_and_signs_equal_arrays(case, measure):
    Y, scores = case
    index = np.arange(len(Y))[::-1]
    for same in pd.DataFrame(Y, index), sparse.csr_matrix(Y), 2 * Y - 1, Y > 0:
        assert measure(same, pd.DataFrame(scores)) == measure(Y, scores)


def test_bad_scores_are_named():
    with pytest.raises(ValueError, match=r"scores has shape \(1, 3\)"):
        metrics.ranking_loss([[1, 0]], [[1, 2, 3]])
    with pytest.raises(ValueError, match=r"scores\[0, 1\] is NaN"):
        metrics.ranking_loss([[1, 0]], [[1, np.nan]])
    with pytest.raises(ValueError, match=r"F\[0, 0\] is 0.7"):
        metrics.hamming_loss([[1, 0]], [[0.7, 0]])


SCORERS = """ranking_loss one_error coverage macro_auc average_precision
mean_average_precision hamming_loss micro_f1 macro_f1 samples_f1 ndcg_at_2"""


@pytest.mark.parametrize("name", SCORERS.split())
def test_scorers_lead_a_grid_search_away_from_a_useless_model(name):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(90, 3))
    search = GridSearchCV(
        MLLRC(),
        {"lambda3": [0, 20]},
        scoring=pickle.loads(pickle.dumps(metrics.scorer(name))),
        cv=3,
        error_score="raise",
    )
    assert search.fit(X, X > 0.3).best_params_ == {"lambda3": 20}


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("levels", [2, 4, 1000])
def test_later_measures_equal_scikit_learns_also_with_ties(seed, levels):
    rng = np.random.default_rng(seed)
    Y = np.vstack([rng.random((30, 6)) < 0.3, np.ones(6)])
    scores = rng.integers(levels, size=Y.shape)
    labelled = Y[Y.any(axis=1)], scores[Y.any(axis=1)]
    assert metrics.average_precision(Y, scores) == pytest.approx(
        reference.label_ranking_average_precision_score(*labelled)
    )
    assert metrics.mean_average_precision(Y, scores) == pytest.approx(
        reference.average_precision_score(Y, scores)
    )
    for k in 1, 3, 9:
        assert metrics.ndcg_at_k(Y, scores, k) == pytest.approx(
            reference.ndcg_score(*labelled, k=k)
        )
    at_one = metrics.precision_at_k(Y, scores, 1)
    assert at_one == pytest.approx(1 - metrics.one_error(Y, scores))


@pytest.mark.parametrize(
    "measure",
    [
        metrics.average_precision,
        lambda Y, s: metrics.mean_average_precision(Y.T, s.T),
        lambda Y, s: metrics.precision_at_k(Y, s, 2),
        lambda Y, s: metrics.ndcg_at_k(Y, s, 2),
        lambda Y, s: metrics.propensity_precision_at_k(
            Y, s, [0.5] * Y.shape[1], 2
        ),
    ],
)
def test_later_measures_leave_unknown_cells_out(measure):
    Y = np.array([[np.nan, 0, 1, np.nan, 1]])
    scores = np.array([[9, 5, 4, 4, -np.inf]])
    value = measure(Y, scores)
    assert 0 < value < 1
    assert value == pytest.approx(
        measure(Y[:, [1, 2, 4]], scores[:, [1, 2, 4]])
    )


def test_precision_at_k_by_hand():
    Y, scores = [[1, 0, 1], [0, 0, 0], [0, 1, 0]], [[3, 2, 1]] * 2 + [[1] * 3]
    assert (
        metrics.precision_at_k(Y, scores, 2) == 0.25
    )  # the tie earns nothing
    assert metrics.precision_at_k(Y, scores, 7) == 0.5
    p = [0.5, 0.25, 0.1]
    assert metrics.propensity_precision_at_k(Y, scores, p, 2) == 2 / 16
    with pytest.raises(ValueError, match="k must be"):
        metrics.ndcg_at_k(Y, scores, 0)
    with pytest.raises(ValueError, match="propensities"):
        metrics.propensity_precision_at_k(Y, scores, [0.5, 0, 1], 2)


def test_propensity_precision_estimates_the_precision_on_the_true_labels():
    rng, p = np.random.default_rng(0), np.array([0.2, 0.5, 0.9])
    scores = rng.random((20_000, 3))
    Y = rng.random(scores.shape) < scores
    seen = Y & (rng.random(Y.shape) < p)
    found = metrics.propensity_precision_at_k(
        seen, scores, p, 1, normalise=False
    )
    assert found == pytest.approx(0.75, abs=0.02)  # the mean of the best of 3
