"""The stratified splitter."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.model_selection import GridSearchCV, KFold

from mlnotes import baselines, datasets, masks
from mlnotes.splits import StratifiedLabelKFold

EMOJI = datasets.load("emoji")


def folds(Y, k=5, seed=0):
    return [test for _, test in StratifiedLabelKFold(k, seed).split(None, Y)]


def check_no_fold_lacks_a_label(Y, seed):
    counts = np.array([Y[test].sum(axis=0) for test in folds(Y, 5, seed)])
    assert counts[:, Y.sum(axis=0) >= 5].min() > 0


@pytest.mark.parametrize("seed", range(20))
def test_no_fold_of_enron_lacks_a_label_with_five_rows(mirror, seed):
    check_no_fold_lacks_a_label(datasets.load("enron").Y, seed)


@pytest.mark.parametrize("seed", range(20))
def test_random_labels_are_shared_out(seed):
    rng = np.random.default_rng(seed)
    Y = rng.random((200, 40)) < np.geomspace(0.02, 0.4, 40)
    check_no_fold_lacks_a_label(Y, seed)
    sizes = [len(test) for test in folds(Y, 5, seed)]
    assert sorted(np.concatenate(folds(Y, 5, seed))) == list(range(200))
    assert min(sizes) >= 30


def test_labels_are_spread_more_evenly_than_at_random():
    def spread(tests):
        return np.std([EMOJI.Y[test].sum(axis=0) for test in tests], 0).mean()

    shuffled = KFold(5, shuffle=True, random_state=0).split(EMOJI.Y)
    assert spread(folds(EMOJI.Y)) < spread([t for _, t in shuffled]) / 2


def test_only_the_seed_and_the_observed_labels_matter():
    Y = EMOJI.Y
    expected = np.concatenate(folds(Y))
    frame = pd.DataFrame(Y, index=np.arange(len(Y))[::-1])
    for same in sparse.csc_array(Y), frame, np.where(Y, 1, np.nan), 2 * Y - 1:
        assert (np.concatenate(folds(same)) == expected).all()
    assert (np.concatenate(folds(Y, seed=1)) != expected).any()


@pytest.mark.parametrize("Y", [np.zeros((5, 2)), np.eye(5), np.ones((5, 1))])
def test_no_fold_is_empty(Y):
    assert [len(test) for test in folds(Y)] == [1] * 5


def test_a_grid_search_takes_it_with_unknown_cells():
    search = GridSearchCV(
        baselines.Ridge(),
        {"penalty": [0.3, 300]},
        cv=StratifiedLabelKFold(3),
        error_score="raise",
    ).fit(EMOJI.X, masks.hide_cells(EMOJI.Y, 0.6, 0))
    assert search.best_params_ == {"penalty": 0.3}


def test_bad_input_is_named():
    with pytest.raises(ValueError, match="n_splits"):
        StratifiedLabelKFold(1)
    with pytest.raises(ValueError, match="5 folds need as many rows"):
        folds(np.eye(3))
    with pytest.raises(ValueError, match="requires y"):
        folds(None)
    with pytest.raises(ValueError, match="inconsistent numbers"):
        next(StratifiedLabelKFold(2).split(np.eye(3), np.eye(4)))


def test_rows_of_one_group_share_a_fold():
    Y = np.random.default_rng(0).random((90, 4)) < 0.3
    groups = np.array([f"item {k % 30}" for k in range(90)])
    folds = list(StratifiedLabelKFold(3).split(None, Y, groups))
    assert sorted(np.concatenate([test for _, test in folds])) == [*range(90)]
    for train, test in folds:
        assert len(test) > 20 and not set(groups[train]) & set(groups[test])
