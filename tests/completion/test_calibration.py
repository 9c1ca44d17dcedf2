"""A reviewer's answers are obeyed, learnt from, and settle the amount."""

import pickle

import numpy as np
import pytest
from scipy import sparse
from scipy.special import expit

from mlnotes import LabelCompleter, masks
from mlnotes.completion.calibration import Calibration, as_decisions, questions


@pytest.fixture(scope="module")
def case(yeast):
    X, truth = yeast.X[:900], yeast.Y[:900]
    Y = masks.forget_one(truth, 0.5, 0)
    return X, truth, Y, fit(X, Y)


def fit(X, Y, D=None):
    return LabelCompleter(self_check=False).fit(X, Y, decisions=D)


def answers(cells, values, shape):
    D = np.full(shape, np.nan)
    D[cells] = values
    return D


@pytest.fixture(scope="module")
def reviewed(case):
    X, truth, Y, first = case
    asked = first.questions()
    D = answers(asked, truth[asked], Y.shape)
    return D, fit(X, Y, D)


def test_questions_run_from_the_best_to_the_doubtful(case, reviewed):
    *_, Y, first = case
    rows, labels = first.questions()
    scores, open_scores = first.scores_[rows, labels], first.scores_[Y == 0]
    assert len(set(zip(rows, labels, strict=True))) == 100
    assert not Y[rows, labels].any() and np.all(np.diff(scores) <= 0)
    assert scores[0] == open_scores.max() > 100 * scores[-1]
    D, second = reviewed
    assert np.isnan(D[second.questions()]).all()
    assert len(fit(None, np.eye(2)).questions()[0]) == 2


def test_answers_are_obeyed_and_mend_what_caution_left(case, reviewed):
    (_, truth, Y, first), (D, second) = case, reviewed
    answered = ~np.isnan(D)
    assert np.array_equal(second.scores_[answered], D[answered])
    assert np.array_equal(second.transduction_[answered], D[answered])
    hidden = np.sum((truth > Y)[~answered])
    wrong = [
        np.sum(((m.scores_ > 0.5) != truth)[~answered])
        for m in (first, second)
    ]
    assert wrong[0] == hidden and wrong[1] < 0.75 * hidden
    assert (first.missing_, second.amount_) == (None, "calibrated")


def test_the_interval_mostly_holds_the_number_still_missing():
    """The probabilities are right but for an offset, which is not told."""
    rng, inside = np.random.default_rng(0), []
    Y = sparse.csr_array(np.eye(10)[np.arange(300) % 10])
    for offset in rng.normal(0, 1, size=30):
        z = rng.normal(-3, 2, size=Y.shape)
        P = np.maximum(expit(z), Y.toarray())
        truth = (rng.random(Y.shape) < expit(z + offset)) & (P < 1)
        asked = questions(P, 100)
        D = as_decisions(answers(asked, truth[asked], Y.shape), Y.shape)
        calibration = Calibration(P, Y, D)
        P[asked] = truth[asked] = 0
        low, _, high = calibration.still_missing(P, np.ones(300), rng)
        inside.append(low <= truth.sum() <= high < 5 * low)
    assert np.mean(inside) >= 0.8


def test_complete_labels_gain_nothing_from_answers(case):
    X, truth, *_ = case
    D = answers(fit(X, truth).questions(), 0, truth.shape)
    assert np.array_equal(fit(X, truth, D).transduction_, truth)


def test_accepted_labels_may_already_be_in_y(case, reviewed):
    (X, _, Y, _), (D, second) = case, reviewed
    again = fit(X, np.fmax(Y, D), sparse.csr_array(np.nan_to_num(2 * D - 1)))
    assert np.array_equal(again.scores_, second.scores_)


def test_rejections_lower_their_own_label_only(case):
    X, _, Y, first = case
    best = np.argsort(-np.where(Y[:, 2], 0, first.scores_[:, 2]))
    second = fit(X, Y, answers((best[:40], 2), 0, Y.shape))
    ratio = second.scores_ / first.scores_
    assert ratio[best[40:80], 2].max() < 0.7 and second.amount_ == "guessed"
    np.testing.assert_allclose(np.delete(ratio, 2, axis=1), 1)


def test_an_accepted_label_is_learnt_even_if_no_row_had_it():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 2))
    Y = np.column_stack([X[:, 0] > 0, X[:, 0] < 0, np.zeros(300)])
    far = np.flatnonzero(X[:, 1] > 1)
    model = fit(X, Y, answers((far[::2], 2), 1, Y.shape))
    scores = model.scores_[:, 2]
    assert np.median(scores[far[1::2]]) > 10 * np.median(scores[X[:, 1] < 0])


def test_nothing_is_raised_below_the_lowest_rejection():
    """All the scores are near 0, and the best of them turn out true."""
    P = np.geomspace(0.02, 1e-4, 3000).reshape(300, 10)
    best = np.unravel_index(np.arange(0, 120, 2), P.shape)
    D = answers(best, np.arange(60) != 50, P.shape)
    Y, after = sparse.csr_array(P.shape), P.copy()
    Calibration(P, Y, as_decisions(D, P.shape)).apply(after, np.zeros(300))
    assert after.ravel()[:100].min() > 0.5
    np.testing.assert_allclose(after.ravel()[101:], P.ravel()[101:])


def test_new_rows_are_calibrated_too(case, reviewed):
    (X, _, Y, first), (_, second) = case, reviewed
    second = pickle.loads(pickle.dumps(second))
    assert np.array_equal(first.predict(X, Y), Y)
    assert second.predict(X, Y).sum() > Y.sum() + 50


@pytest.mark.parametrize(
    "D, message",
    [
        (np.zeros((2, 3)), "has shape"),
        ([[2, 0], [0, 0]], r"decisions\[0, 0\] is 2"),
        (sparse.csr_array([[2, 0], [0, 0]]), "-1 for rejected"),
    ],
)
def test_bad_decisions_name_the_cause(D, message):
    with pytest.raises(ValueError, match=message):
        fit(None, np.eye(2), D)
