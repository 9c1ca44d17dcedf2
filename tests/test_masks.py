import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from mlnotes import masks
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


def test_the_last_label_is_kept_on_request(yeast):
    plain = keep_at_random(yeast.Y, 0.3, 0)
    kept = keep_at_random(yeast.Y, 0.3, 0, keep_one=True)
    assert_array_equal((kept - plain).sum(axis=1), ~plain.any(axis=1))
    assert (kept <= yeast.Y).all() and not plain.any(axis=1).all()


def test_one_label_is_forgotten_in_a_share_of_the_longer_rows(yeast):
    lost = (yeast.Y - masks.forget_one(yeast.Y, 0.3, 0)).sum(axis=1)
    several = yeast.Y.sum(axis=1) > 1
    assert set(lost) == {0, 1} and not lost[~several].any()
    assert lost.sum() == round(0.3 * several.sum())


def test_each_label_is_kept_at_its_own_rate():
    kept = masks.keep_by_label(np.ones((5000, 3)), [0.1, 0.5, 1], 0)
    assert kept.mean(axis=0) == pytest.approx([0.1, 0.5, 1], abs=0.02)
    with pytest.raises(ValueError, match="one rate for each of the 3"):
        masks.keep_by_label(kept, [0.5])
    with pytest.raises(ValueError, match=r"rates\[1\]"):
        masks.keep_by_label(kept, [0.5, 2, 1])


def test_propensities_follow_jain_et_al():
    Y = np.arange(1000)[:, None] < [1, 100]
    # A label that is seen once has the propensity 1 / log n.
    odds = (np.log(1000) - 1) * (2.5 / 101.5) ** 0.55
    expected = [1 / np.log(1000), 1 / (1 + odds)]
    assert masks.propensities(sparse.csr_array(Y)) == pytest.approx(expected)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, pd.DataFrame])
def test_skipped_rows_lie_at_one_end_of_the_features(form):
    X = np.column_stack([np.arange(400.0), np.arange(400) % 3, np.ones(400)])
    Y = np.ones((400, 2))
    skipped = ~masks.skip_rows(Y, 0.25, 0, along=form(X)).any(axis=1)
    assert skipped.sum() == 100 and X[skipped, 0].mean() > 300
    at_random = ~masks.skip_rows(Y, 0.25, 0).any(axis=1)
    assert X[at_random, 0].mean() == pytest.approx(200, abs=30)


def test_hide_cells_hides_zeros_and_ones_alike_and_changes_none():
    Y = np.random.default_rng(1).random((20_000, 2)) < 0.3
    seen = masks.hide_cells(Y, [0.2, 0.7], random_state=0)
    known = ~np.isnan(seen)
    assert (seen[known] == Y[known]).all()
    for value in 0, 1:
        shares = np.sum(known & (value == Y), 0) / np.sum(value == Y, 0)
        np.testing.assert_allclose(shares, [0.2, 0.7], atol=0.02)
    assert np.isnan(masks.hide_cells(seen, 1)).sum() == np.sum(~known)
    with pytest.raises(ValueError, match="known"):
        masks.hide_cells(Y, 30)


@pytest.mark.parametrize("name", ["independent", "long-tail", "unknown"])
def test_a_sweeps_rate_is_the_share_that_is_lost(name):
    Y = np.ones((2000, 5))
    swept = masks.sweep(name, np.array([0, 0.2, 0.8, 1])).values()
    lost = [np.mean(mask(Y, random_state=0) != 1) for mask in swept]
    np.testing.assert_allclose(lost, [0, 0.2, 0.8, 1], atol=0.015)


@pytest.mark.parametrize(
    ("name", "rates"),
    [("real", [0.5]), ("quota", [20]), ("quota", []), ("quota", ["0.5"])],
)
def test_a_sweep_refuses_what_it_cannot_do(name, rates):
    with pytest.raises(ValueError, match=r"mask|rate|sweep"):
        masks.sweep(name, rates)
