"""The generators."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression

from mlnotes.datasets import (
    make_digit_pictures,
    make_label_groups,
    make_low_rank_labels,
)


def groups(*args, **options):
    return make_label_groups(*args, **options)[0]


def low_rank(*args, **options):
    return make_low_rank_labels(*args, **options)[0]


@pytest.mark.parametrize("make", [groups, low_rank, make_digit_pictures])
def test_the_seed_alone_decides_the_data(make):
    first, again, other = (make(30, random_state=s) for s in (0, 0, 1))
    assert_array_equal(first.X, again.X)
    assert_array_equal(first.Y, again.Y)
    assert (first.Y != other.Y).any()
    assert first.X.shape == (30, len(first.feature_names))
    assert first.Y.shape == (30, len(first.label_names))


def test_the_planted_matrix_projects_on_the_groups():
    data, S = make_label_groups(200, 5, 4, 3, flip=0, random_state=0)
    assert np.linalg.matrix_rank(S) == np.linalg.matrix_rank(data.Y) == 4
    assert_allclose(S @ S, S)
    assert_allclose(data.Y @ S, data.Y)


@pytest.mark.parametrize("noise", [0, 0.5, 3])
def test_topics_are_on_in_three_rows_of_ten_at_any_noise(noise):
    Y = groups(10_000, noise=noise, flip=0, random_state=0).Y
    assert_allclose(Y.mean(axis=0), 0.3, atol=0.02)


def test_flip_is_the_share_of_changed_cells():
    clean, noisy = (groups(5000, flip=f, random_state=0).Y for f in (0, 0.1))
    assert (clean != noisy).mean() == pytest.approx(0.1, abs=0.01)


def test_without_noise_the_features_decide_the_labels():
    data = groups(noise=0, flip=0, random_state=0)
    model = LogisticRegression(C=1e4).fit(data.X, data.Y[:, 0])
    assert model.score(data.X, data.Y[:, 0]) == 1


@pytest.mark.parametrize("rank", [1, 4, 30])
def test_the_weights_have_the_rank_and_decide_the_labels(rank):
    data, W = make_low_rank_labels(rank=rank, frequency=0.5, random_state=0)
    assert np.linalg.matrix_rank(W) == rank
    assert_array_equal(data.Y, data.X @ W > 0)
    assert_array_equal(
        W, make_low_rank_labels(9, rank=rank, random_state=0)[1]
    )


@pytest.mark.parametrize("noise", [0, 2])
def test_each_label_has_the_frequency_at_any_noise(noise):
    Y = low_rank(10_000, frequency=0.1, noise=noise, random_state=0).Y
    assert_allclose(Y.mean(axis=0), 0.1, atol=0.015)


def test_labels_are_exactly_the_digits_drawn():
    digits = load_digits()
    digit_of = dict(zip(map(tuple, digits.data), digits.target, strict=True))
    data = make_digit_pictures(60, fill=0.5, random_state=0)
    for x, y in zip(data.X, data.Y, strict=True):
        picture = 16 * x.reshape(16, 16)
        corners = [
            picture[i : i + 8, j : j + 8] for i in (0, 8) for j in (0, 8)
        ]
        drawn = [digit_of[tuple(c.ravel())] for c in corners if c.any()]
        assert drawn == list(np.flatnonzero(y))
        assert max(drawn) - min(drawn) <= 3


@pytest.mark.parametrize(("fill", "count"), [(0, 1), (1, 4)])
def test_a_picture_has_one_to_four_digits(fill, count):
    Y = make_digit_pictures(40, fill=fill, random_state=0).Y
    assert set(Y.sum(axis=1)) == {count}


@pytest.mark.parametrize(
    ("make", "option", "value"),
    [
        (groups, "n_samples", 0),
        (groups, "group_size", 2.5),
        (groups, "noise", -1),
        (groups, "flip", 2),
        (low_rank, "rank", 31),
        (low_rank, "frequency", 0),
        (make_digit_pictures, "fill", 75),
    ],
)
def test_a_bad_argument_is_named(make, option, value):
    with pytest.raises(ValueError, match=option):
        make(**{option: value})
