import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from mlnotes.masks import keep_at_random, keep_per_row

both = pytest.mark.parametrize("mask", [keep_per_row, keep_at_random])


@both
def test_a_mask_only_hides_and_leaves_its_input_alone(mask, yeast):
    Y = yeast.Y.astype(float)
    observed = mask(Y, 0.3, random_state=0)
    assert_array_equal(Y, yeast.Y)
    assert (observed <= Y).all() and 0 < observed.sum() < Y.sum()
    assert_array_equal(mask(Y, 1.0), Y)


@both
def test_the_seed_alone_decides(mask, yeast):
    Y = yeast.Y[:4]
    for same in pd.DataFrame(Y, [30, 10, 20, 40]), sparse.csr_array(Y):
        assert_array_equal(mask(same, 0.3, 0), mask(Y, 0.3, 0))
    assert (mask(Y, 0.3, 1) != mask(Y, 0.3, 0)).any()


@both
def test_unknown_cells_stay_unknown(mask):
    assert_array_equal(mask([[np.nan, 1, 0]], 1.0), [[np.nan, 1, 0]])


@both
@pytest.mark.parametrize("ratio", [-0.1, 20, np.nan, "half"])
def test_a_ratio_is_a_share(mask, ratio):
    with pytest.raises(ValueError, match="ratio"):
        mask([[1]], ratio)


@pytest.mark.parametrize("percent", [0, 20, 29, 30, 57, 60])
def test_the_quota_is_exact_despite_rounding(percent):
    k = np.arange(101)
    kept = keep_per_row(np.tri(101, k=-1), percent / 100, 0).sum(axis=1)
    assert_array_equal(kept, np.minimum(k, percent * k // 100 + 1))


def test_every_label_has_the_same_chance():
    Y = np.ones((5000, 5))
    assert abs(keep_per_row(Y, 0.2, 0).mean(axis=0) - 0.4).max() < 0.03
    assert abs(keep_at_random(Y, 0.2, 0).mean(axis=0) - 0.2).max() < 0.03
