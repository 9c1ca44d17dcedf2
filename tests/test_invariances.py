"""What must not change an estimator's answer, tried on every public one."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.metrics import average_precision_score, get_scorer, roc_auc_score
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from mlnotes import (
    MLLRC,
    MLLRCCV,
    WELL,
    LabelCompleter,
    baselines,
    datasets,
    masks,
    metrics,
)
from tests.estimators import COMPLETERS, FEATURELESS, every_estimator, make

DATA, _ = datasets.make_label_groups(160, 5, 2, 2, random_state=0)
X, Y, NEW = DATA.X[:60], DATA.Y[:60], DATA.X[60:]
FRAME = pd.DataFrame(Y, columns=list("abcd"))
ORDER = list("cdba")


@every_estimator
def test_named_label_columns_may_come_in_any_order(kind):
    model = make(kind).fit(X, FRAME)
    assert model.score(X, FRAME[ORDER]) == model.score(X, Y)
    scorer = metrics.scorer("average_precision")
    assert scorer(model, X, FRAME[ORDER]) == scorer(model, X, Y)
    if hasattr(model, "supplement"):
        assert_allclose(model.supplement(FRAME[ORDER]), model.supplement(Y))
    with pytest.raises(ValueError, match="differ in 'a'"):
        model.score(X, FRAME.rename(columns={"a": "z"}))


def test_a_scorer_finds_the_names_inside_a_search_and_a_pipeline():
    steps = make_pipeline(StandardScaler(), MLLRC())
    search = GridSearchCV(steps, {"mllrc__lambda1": [1]}, cv=2).fit(X, FRAME)
    scorer = metrics.scorer("micro_f1")
    assert scorer(search, X, FRAME[ORDER]) == scorer(search, X, Y)


def test_a_later_block_is_matched_by_name():
    model = MLLRC().partial_fit(X[:30], FRAME[:30])
    model.partial_fit(X[30:], FRAME[30:][ORDER])
    assert_allclose(model.coef_, MLLRC().fit(X, Y).coef_, atol=1e-8)


@pytest.mark.parametrize("y", [FRAME, Y], ids=["columns", "label_names"])
def test_decisions_and_known_labels_are_matched_by_name(y):
    answers = pd.DataFrame(masks.hide_cells(Y, 0.2, 0), columns=FRAME.columns)
    named, plain = (
        LabelCompleter().fit(X, y, decisions=D, label_names=list("abcd"))
        for D in (answers[ORDER], answers.to_numpy())
    )
    assert_array_equal(named.scores_, plain.scores_)
    assert_array_equal(
        named.predict_proba(X, FRAME[ORDER]), plain.predict_proba(X, Y)
    )


@pytest.mark.parametrize(
    "measure",
    [
        *(metrics.f1, metrics.hamming_loss, metrics.ranking_loss),
        *(metrics.one_error, metrics.coverage, metrics.macro_auc),
        *(metrics.average_precision, metrics.mean_average_precision),
        lambda Y, F: metrics.precision_at_k(Y, F, 2),
        lambda Y, F: metrics.ndcg_at_k(Y, F, 2),
        lambda Y, F: metrics.hidden_average_precision(
            Y, F, F * (X[:, :1] > 0)
        ),
    ],
)
def test_a_measure_matches_columns_by_name(measure):
    expected, numbered = measure(Y, Y), pd.DataFrame(Y)
    assert measure(FRAME, FRAME[ORDER]) == expected
    assert measure(numbered, numbered[[2, 3, 1, 0]]) == expected
    assert measure(FRAME, numbered) == expected
    with pytest.raises(ValueError, match="to_numpy"):
        measure(FRAME, FRAME.add_prefix("p_"))


@pytest.mark.parametrize(
    "use",
    [
        lambda r: metrics.propensity_precision_at_k(FRAME, X[:, :4], r, 1),
        lambda r: masks.keep_by_label(FRAME, r, 0),
        lambda r: masks.hide_cells(FRAME, r, 0),
        lambda r: (
            baselines.PropensityWeighted(penalty=1, propensities=r)
            .fit(X, FRAME)
            .coef_
        ),
    ],
)
def test_a_series_of_rates_is_matched_by_name(use):
    rates = pd.Series([0.1, 0.4, 0.7, 1], FRAME.columns)
    assert_array_equal(use(rates[ORDER]), use(rates.to_numpy()))


def with_unknown_rows(labels):
    """Mix in 20 rows of only NaN; also mark where the others went."""
    old = np.random.default_rng(0).permutation(80) < 60
    rows, more = np.empty((80, 5)), np.full((80, labels.shape[1]), np.nan)
    rows[old], rows[~old], more[old] = X, NEW[:20], labels
    return rows, more, old


@every_estimator
@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
def test_rows_of_only_nan_change_nothing(kind, store):
    rows, labels, old = with_unknown_rows(Y)
    plain, more = make(kind).fit(X, Y), make(kind).fit(rows, store(labels))
    assert_allclose(
        more.decision_function(NEW), plain.decision_function(NEW), atol=1e-6
    )
    if kind in COMPLETERS:
        assert_allclose(more.scores_[old], plain.scores_, atol=1e-6)
        assert_array_equal(more.transduction_[old], plain.transduction_)
        assert more.transduction_[~old].any() or kind in FEATURELESS


@pytest.mark.parametrize(
    "model",
    [
        MLLRC(kernel="precomputed"),
        WELL(similarity="precomputed"),
        baselines.BiasedSVM(kernel="precomputed"),
    ],
    ids=repr,
)
def test_a_precomputed_kernel_may_include_rows_of_only_nan(model):
    rows, labels, _ = with_unknown_rows(Y)
    expected = model.fit(rbf_kernel(X), Y).decision_function(
        rbf_kernel(NEW, X)
    )
    model.fit(rbf_kernel(rows), labels)
    found = model.decision_function(rbf_kernel(NEW, rows))
    assert_allclose(found, expected, atol=1e-6)


@every_estimator
@pytest.mark.parametrize("column", [0, [0]], ids=["vector", "column"])
def test_scikit_learns_scorers_read_one_label_the_right_way_up(kind, column):
    model, truth = make(kind).fit(X, Y[:, column]), DATA.Y[60:, column]
    scores = model.decision_function(NEW)
    auc = get_scorer("roc_auc")(model, NEW, truth)
    assert auc == roc_auc_score(truth, scores)
    assert auc > 0.65 or kind in FEATURELESS
    precision = get_scorer("average_precision")(model, NEW, truth)
    assert precision == average_precision_score(truth, scores)


@pytest.mark.parametrize("column", [0, [0]], ids=["vector", "column"])
def test_one_label_is_cross_validated(column):
    y, method = Y[:, column], "decision_function"
    scores = cross_val_predict(MLLRCCV(), X, y, cv=2, method=method)
    assert roc_auc_score(y, scores) > 0.65
