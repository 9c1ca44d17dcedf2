"""Too much is refused quickly, and what is not used costs nothing."""

import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from mlnotes import MLLRC, MLLRCCV, WELL, LabelCompleter, baselines, datasets

LIMITED = [MLLRC, MLLRCCV, WELL, LabelCompleter, baselines.EASE]
DATA, _ = datasets.make_label_groups(41, 4, 2, 2, flip=0.1, random_state=0)


@pytest.mark.parametrize("method", LIMITED)
def test_thirty_thousand_labels_are_refused_before_any_work(method):
    n, c = 10_000, 30_000
    Y = sparse.csr_array((np.ones(c), (np.arange(c) % n, np.arange(c))))
    X = np.random.default_rng(0).normal(size=(n, 3))
    tracemalloc.start()
    with pytest.raises(MemoryError, match="30,000 labels .* at most 10,000"):
        method().fit(X, Y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2e7


@pytest.mark.parametrize("method", LIMITED)
def test_labels_that_no_row_has_change_nothing_and_are_never_given(method):
    used = [0, 3, 4, 9000]
    Y = np.zeros((41, 9001))
    Y[:, used] = DATA.Y
    wide, narrow = method().fit(DATA.X, Y), method().fit(DATA.X, DATA.Y)
    assert_allclose(
        wide.decision_function(DATA.X)[:, used],
        narrow.decision_function(DATA.X),
        atol=1e-9,
    )
    assert not np.delete(wide.predict(DATA.X), used, axis=1).any()
    if hasattr(wide, "transduction_"):
        assert (wide.transduction_[:, used] == narrow.transduction_).all()
        assert wide.transduction_.sum() == narrow.transduction_.sum()


def test_a_label_may_first_appear_in_a_later_block():
    Y = np.column_stack([np.arange(41) > 30, np.zeros(41), DATA.Y])
    Y[20:, 3] = 0
    streamed = (
        MLLRC().fit(DATA.X[:20], Y[:20]).partial_fit(DATA.X[20:], Y[20:])
    )
    assert_allclose(streamed.coef_, MLLRC().fit(DATA.X, Y).coef_, atol=1e-9)
    assert streamed.coef_[0].any()


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(
    "method", [MLLRC, MLLRCCV, WELL, LabelCompleter, baselines.Ridge]
)
def test_a_feature_too_large_to_square_is_named(method, store):
    with pytest.raises(ValueError, match=r"Column 2 of X holds .*e\+200"):
        method().fit(store(DATA.X * [1, 1, 1e200, 1]), DATA.Y)


def test_every_public_module_is_an_attribute_of_the_package():
    code = "import mlnotes; mlnotes.experiments.reproduce"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
