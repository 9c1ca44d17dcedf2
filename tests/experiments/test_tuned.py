"""`Tuned` and the bench's other searches, on awkward labels and rows."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsRegressor

from mlnotes import WELL, baselines, datasets, masks, metrics
from mlnotes.experiments import Tuned, compare
from mlnotes.experiments.controls import Control
from mlnotes.experiments.papers.mllrc.methods import METHODS, tune

PENALTIES = {"penalty": [1e9, 3]}


def tuned_ridge(**options):
    return Tuned(baselines.Ridge(), PENALTIES, random_state=0, **options)


@pytest.fixture(scope="module")
def twice():
    """Noisy rows, each of them twice."""
    data, _ = datasets.make_label_groups(
        120, 8, 2, 3, flip=0.2, random_state=0
    )
    return np.tile(data.X, (2, 1)), np.tile(data.Y, (2, 1))


def test_named_labels_are_matched_in_any_order(groups):
    Y = pd.DataFrame(groups.Y, columns=list("abcd"))
    model, turned = tuned_ridge().fit(groups.X, Y), Y[list("dcba")]
    for each in model, model.best_estimator_:
        assert each.score(groups.X, turned) == each.score(groups.X, Y)
    scorer = metrics.scorer("average_precision")
    assert scorer(model, groups.X, turned) == scorer(model, groups.X, Y)
    with pytest.raises(ValueError, match="names"):
        model.score(groups.X, Y.rename(columns={"a": "z"}))


@pytest.mark.parametrize("column", [0, [0]], ids=["vector", "column"])
def test_one_label_is_tuned_and_scored_the_right_way_up(groups, column):
    X, y = groups.X, groups.Y[:, column]
    model = Tuned(
        KNeighborsRegressor(), {"n_neighbors": [25, 5]}, random_state=0
    )
    first, second = model.fit(X, y).criteria_
    assert first != second
    one = tuned_ridge().set_params(grid={"penalty": [3]})
    for scoring in "roc_auc", "average_precision":
        found, plain = (
            cross_val_score(each, X, y, scoring=scoring, cv=3)
            for each in (one, baselines.Ridge(penalty=3))
        )
        assert found.tolist() == plain.tolist() and found.mean() > 0.5


def test_a_repeated_row_does_not_reward_memory(twice):
    model = Tuned(
        KNeighborsRegressor(), {"n_neighbors": [1, 20]}, random_state=0
    )
    assert model.fit(*twice).best_params_ == {"n_neighbors": 20}


def test_a_label_is_hidden_in_every_copy_of_its_row(twice):
    model = Tuned(
        KNeighborsRegressor(),
        {"n_neighbors": [2, 30]},
        task="complete",
        random_state=0,
    )
    assert model.fit(*twice).best_params_ == {"n_neighbors": 30}


def test_the_papers_search_is_not_misled_by_repeated_rows():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 100))
    Y = 1 * (X[:, :4] + rng.normal(size=(60, 4)) > 0)
    X, Y = np.tile(X, (3, 1)), np.tile(Y, (3, 1))
    assert tune(METHODS["mlknn"], X, Y, 0)["k"] > 6


@pytest.mark.parametrize("cv", [None, 3])
@pytest.mark.slow
def test_compare_never_tests_a_row_on_its_own_copy(twice, cv):
    X, Y = (
        twice[0],
        np.tile(np.random.default_rng(0).random((120, 6)) < 0.5, (2, 1)),
    )
    result = compare(
        [KNeighborsRegressor(1)],
        (X, Y),
        cv=cv,
        cut="own",
        seeds=[0],
        progress=False,
    )
    assert result.cells.micro_f1.mean() < 0.6


@pytest.mark.parametrize("name", ["tuned ridge", "tuned kernel ridge"])
def test_a_control_leaves_a_row_out_with_its_copies(twice, name):
    X, Y = twice
    seen = masks.keep_at_random(Y[:120], 0.6, 0)
    found = [
        metrics.hidden_average_precision(
            Y[:120],
            Control(name).fit(X[:n], np.resize(seen, (n, 6))).scores_[:120],
            seen,
        )
        for n in (120, 240)
    ]
    assert found[1] == pytest.approx(found[0], abs=0.01)


@pytest.mark.parametrize("task", ["predict", "complete"])
def test_rows_of_only_nan_change_nothing(groups, task):
    X = np.vstack([groups.X[:9] + 1, groups.X])
    Y = np.vstack([np.full((9, 4), np.nan), groups.Y])
    plain = tuned_ridge(task=task).fit(groups.X, groups.Y)
    assert tuned_ridge(task=task).fit(X, Y).criteria_ == plain.criteria_


def test_it_refuses_the_nan_that_its_estimator_refuses(groups):
    ones = np.where(groups.Y == 1, 1, np.nan)
    with pytest.raises(ValueError, match="NaN.*no 0"):
        tuned_ridge().fit(groups.X, ones)
    completer = Tuned(
        WELL(), {"pull": [1e-3, 8]}, task="complete", random_state=0
    )
    assert len(set(completer.fit(groups.X, ones).criteria_)) == 2
    model = Tuned(baselines.MLLS(), {"alpha": [0.1]}, random_state=0)
    gaps = masks.hide_cells(groups.Y, 0.7, 0)
    assert model.accepts_unknown is False
    with pytest.raises(ValueError, match="cannot leave unknown"):
        model.fit(groups.X, gaps)
    assert (
        model.set_params(unknown_as_zero=True)
        .fit(groups.X, gaps)
        .unknown_as_zero_
    )
