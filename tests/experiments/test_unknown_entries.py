"""What the bench and its controls make of NaN in the labels."""

from dataclasses import replace
from functools import partial

import matplotlib.pyplot as plt
import numpy as np
import pytest
from sklearn import linear_model
from sklearn.base import BaseEstimator
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer

from mlnotes import WELL, baselines, masks
from mlnotes.experiments import (
    Comparison,
    Tuned,
    compare,
    entrants,
    reproduce,
)
from mlnotes.experiments.controls import CONTROLS, Control
from mlnotes.experiments.scoring import as_measures, run_trial
from mlnotes.experiments.trial import Trial

compare = partial(compare, progress=False, seeds=[0])


class Silent(BaseEstimator):
    """It takes NaN without a word."""

    def fit(self, X, Y):
        self.W_ = X.T @ np.nan_to_num(Y - 0.5)
        return self

    def decision_function(self, X):
        return X @ self.W_


class Declared(Silent):
    accepts_unknown = False


def zero_filled(Y, random_state):
    return np.nan_to_num(masks.hide_cells(Y, 0.3, random_state))


@pytest.mark.slow
def test_a_method_that_cannot_leave_nan_out_gets_zeros_and_a_mark(
    groups, tmp_path
):
    mlls, ridge, same = (
        baselines.MLLS(),
        baselines.Ridge(),
        FunctionTransformer(),
    )
    either = {"last": [ridge, mlls]}
    given_zeros = {
        "plain": mlls,
        "pipeline": make_pipeline(same, mlls),
        "tuned": make_pipeline(same, Tuned(mlls, {"alpha": [0.1]})),
        "search": GridSearchCV(mlls, {"alpha": [0.1]}, cv=2),
        "mixed search": GridSearchCV(
            Pipeline([("last", ridge)]), either, cv=2
        ),
        "scikit-learn's": linear_model.Ridge(),
        "tuned outsider": Tuned(linear_model.Ridge(), {"alpha": [1]}),
        "declared": Declared(),
    }
    others = {
        "ridge": make_pipeline(same, ridge),
        "tuned ridge": Tuned(ridge, {"penalty": [1]}),
        "silent": Silent(),
    }
    hide = {"unknown": "unknown", "zeros": zero_filled}
    compare(given_zeros | others, groups, masks=hide, out=tmp_path)
    result = Comparison.read(tmp_path / "compare")
    assert set(result.cells.status) == {"finished"}
    for table in result.cells, result.summary:
        marked = table[table.unknown_as_zero]
        assert set(marked.method) == set(given_zeros)
        assert set(marked["mask"]) == {"unknown"}
    loss = result.cells.pivot(
        index="method", columns="mask", values="ranking_loss"
    )
    assert (loss.unknown == loss.zeros)[list(given_zeros)].all()
    assert "NaN was read as 0 for plain, pipeline" in repr(result)
    tables = result.to_latex(mask="unknown")
    assert r"{plain$^\dagger$} &" in tables and "{ridge} &" in tables
    assert "dagger" not in result.to_latex(mask="zeros")


@pytest.mark.slow
def test_the_mark_is_in_the_diagram_and_compiles(groups, compile_latex):
    models = [baselines.MLLS(), baselines.Ridge()]
    result = compare(models, {"a": groups, "b": groups}, masks=["unknown"])
    ax = result.plot_ranks()
    assert ["†" in text.get_text() for text in ax.texts].count(True) == 1
    plt.close(ax.figure)
    compile_latex(result.to_latex(document=True))


def test_rows_of_only_nan_are_left_out_and_need_no_mark(groups):
    Y = groups.Y.astype(float)
    Y[:20] = np.nan
    outcome = Trial(estimator=baselines.MLLS()).run(groups.X, Y)
    alone = baselines.MLLS().fit(groups.X[20:], Y[20:])
    assert not outcome.unknown_as_zero
    np.testing.assert_allclose(
        outcome.scores, alone.decision_function(groups.X)
    )


def test_a_label_that_the_mask_hid_beside_a_nan_can_be_found(groups):
    Y = np.column_stack([groups.Y, np.r_[1, 0, np.full(58, np.nan)]])
    hide = partial(masks.keep_at_random, ratio=0.5)
    outcome = Trial(estimator=WELL(), mask=hide).run(groups.X, Y)
    hidden = (Y == 1) & (outcome.observed == 0)
    assert outcome.predictions[2:][hidden[2:]].any()


def test_the_papers_tables_mark_data_with_nan(groups, tmp_path):
    own = {
        "gaps": replace(groups, Y=masks.hide_cells(groups.Y, 0.9, 0)),
        "whole": groups,
    }
    run = reproduce(
        "well", own=own, methods="nothing", quick=True, out=tmp_path
    )
    assert run.datasets.unknown_as_zero[:2].tolist() == [True, False]
    tables = (tmp_path / "well-quick-tables.md").read_text("utf-8")
    assert "gaps (NaN read as 0)" in tables and "whole (" not in tables


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_every_method_of_the_leaderboard_runs_on_unknown_entries(groups):
    measures = as_measures(None, "complete")
    for name, (model, _) in entrants.METHODS.items():
        hide = partial(masks.hide_cells, known=0.6)
        trial = Trial(estimator=model, mask=hide, tell_keep_rate=True)
        found = run_trial(trial, measures, "own", groups.X, groups.Y)
        assert found["unknown_as_zero"] is not model.accepts_unknown, name
        assert found["hidden_average_precision"] > 0.2, name


@pytest.mark.parametrize("name", CONTROLS)
def test_a_control_keeps_each_no_and_ignores_untagged_rows(groups, name):
    Y = masks.keep_at_random(groups.Y, 0.6, 0).astype(float)
    Y[:30, 0] = np.nan
    no = (Y == 0) & np.isnan(Y).any(axis=1, keepdims=True)
    control = Control(name, 0.3).fit(groups.X, Y)
    assert not control.transduction_[no].any()
    asked = Control(name, 0.3, zeros="unobserved").fit(groups.X, Y)
    assert asked.transduction_[no].any()
    X = np.vstack([groups.X, groups.X[:20] + 1])
    more = Control(name, 0.3).fit(X, np.vstack([Y, np.full((20, 4), np.nan)]))
    np.testing.assert_allclose(
        more.probabilities_[:60], control.probabilities_
    )
    assert np.array_equal(more.transduction_[:60], control.transduction_)
