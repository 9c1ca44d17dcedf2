"""The hide-one-tag check."""

import numpy as np
import pytest

from mlnotes import LabelCompleter
from mlnotes.completion.self_check import hide_one_check


def random_tags(n, c, per_row):
    places = np.random.default_rng(0).random((n, c)).argsort(axis=1)
    return (places < per_row).astype(int)


def test_the_method_sees_all_but_one_tag_of_the_tested_rows():
    Y, seen = random_tags(90, 10, 3), []

    def knows_the_truth(rest):
        seen.append(rest.toarray())
        return Y

    check = hide_one_check(knows_the_truth, Y)
    assert (check.rows, check.first, check.first_five) == (30, 1, 1)
    assert np.bincount((Y - seen[0]).sum(axis=1).astype(int)).tolist() == [
        60,
        30,
    ]


def test_ties_earn_what_a_guess_would():
    check = hide_one_check(
        lambda rest: np.zeros(rest.shape), random_tags(90, 22, 3)
    )
    assert (check.first, check.first_five) == pytest.approx((1 / 20, 5 / 20))


def test_frequency_is_judged_on_the_same_hidden_tags():
    Y = random_tags(90, 12, 3)
    check = hide_one_check(lambda rest: np.tile(rest.sum(axis=0), (90, 1)), Y)
    assert check.first == check.frequency_first
    assert check.first_five == check.frequency_first_five


def test_rows_with_one_tag_are_tested_if_there_are_no_others():
    Y = random_tags(60, 8, 1)
    assert hide_one_check(lambda rest: Y, Y).rows == 20


def test_no_tags_means_no_figure():
    check = hide_one_check(lambda rest: rest, np.zeros((9, 3)))
    assert check.rows == 0 and np.isnan(check.first)


def test_scores_of_the_wrong_shape_are_refused():
    with pytest.raises(ValueError, match=r"shape \(9, 4\)"):
        hide_one_check(lambda rest: np.zeros((9, 3)), random_tags(9, 4, 2))


def test_the_completer_cannot_find_tags_that_are_pure_noise():
    """Any leak of the hidden tag would show: the features identify rows."""
    X = np.random.default_rng(1).normal(size=(600, 100))
    check = LabelCompleter().fit(X, random_tags(600, 41, 2)).self_check_
    assert check.rows == 200
    assert check.first_five == pytest.approx(5 / 40, abs=0.06)
