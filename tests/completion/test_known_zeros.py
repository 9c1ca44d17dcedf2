"""A 0 beside NaN is a "no", in everything that the completer returns."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from mlnotes import LabelCompleter, datasets, masks

DATA, _ = datasets.make_label_groups(400, random_state=0)
X, Y = DATA.X, DATA.Y
SEEN = masks.hide_cells(Y, 0.6, 0)
UNKNOWN = np.isnan(SEEN)
NO = (SEEN == 0) & UNKNOWN.any(axis=1, keepdims=True)


@pytest.fixture(scope="module")
def model():
    return LabelCompleter(0.6, self_check=False).fit(X, SEEN)


def test_unknown_cells_get_the_labels_that_the_zeros_cannot_hide(model):
    blind = LabelCompleter(0.6, self_check=False, zeros="unobserved")
    found, other = model.scores_[UNKNOWN], blind.fit(X, SEEN).scores_[UNKNOWN]
    truth = Y[UNKNOWN]
    assert found.mean() == pytest.approx(truth.mean(), abs=0.03)
    assert np.mean((found - truth) ** 2) < np.mean((other - truth) ** 2)


def test_a_no_is_never_asked_about(model):
    assert not NO[model.questions(10_000)].any()


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
def test_a_new_row_keeps_its_no_and_a_row_of_nan_is_unseen(model, store):
    known = SEEN.copy()
    known[0] = np.nan
    found = model.predict_proba(X, store(known))
    assert not found[1:][NO[1:]].any() and found[UNKNOWN].all()
    assert_allclose(found[:1], model.predict_proba(X[:1]), rtol=1e-4)


def test_an_answer_overrules_a_no_and_the_others_stay():
    labels = np.vstack([SEEN[:-20], np.full((20, 12), np.nan)])
    answers = np.where(np.arange(400)[:, None] % 20, np.nan, Y)
    i, j = np.argwhere(NO)[0]
    answers[i, j] = 1
    done = LabelCompleter(self_check=False).fit(X, labels, decisions=answers)
    answered = ~np.isnan(answers)
    assert_array_equal(done.scores_[answered], answers[answered])
    assert not done.scores_[:-20][(NO & ~answered)[:-20]].any()
    assert done.amount_ == "calibrated" and done.transduction_[-19:].any()
