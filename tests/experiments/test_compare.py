"""The bench, as a researcher uses it."""

import os
import shutil
import subprocess
import sys
from dataclasses import replace
from functools import partial

import joblib
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression
from sklearn.metrics import label_ranking_loss
from sklearn.model_selection import KFold, ParameterGrid, ShuffleSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from mlnotes import WELL, baselines, datasets, masks, metrics
from mlnotes.experiments import Comparison, Tuned, compare, entrants
from mlnotes.experiments._runner import worker
from mlnotes.experiments._runner.store import Store
from mlnotes.experiments.papers.mllrc import protocol as mllrc
from mlnotes.experiments.papers.protocol import scaler_for, unit_rows
from mlnotes.experiments.papers.well import protocol as well
from mlnotes.experiments.trial import Trial
from mlnotes.experiments.tuned import for_run

pytestmark = pytest.mark.slow

compare = partial(compare, progress=False, seeds=[0])
RIDGE = {"ridge": baselines.Ridge()}
AS_THEY_COME = {"preprocess": None, "cut": "own"}

# What a reader writes, from an estimator to a diagram and a table.
FIFTEEN_LINES = """\
from pathlib import Path
from sklearn.base import BaseEstimator
from mlnotes import MLLRCCV, WELL, datasets, experiments
class Mine(BaseEstimator):
    def fit(self, X, Y):
        self.W_ = X.T @ (Y - Y.mean(axis=0))
        return self
    def decision_function(self, X):
        return X @ self.W_
data = [datasets.make_label_groups(n, random_state=n)[0] for n in (80, 90, 99)]
result = experiments.compare(
    {"mine": Mine(), "ML-LRC": MLLRCCV(), "WELL": WELL()},
    dict(zip("abc", data)), masks=["quota"], task="complete", out="results")
result.plot_ranks().figure.savefig("ranks.png")
Path("table.tex").write_text(result.to_latex(document=True))
"""


def start(folder, script=FIFTEEN_LINES):
    folder.mkdir(exist_ok=True)
    (folder / "study.py").write_text(script)
    return subprocess.Popen(
        [sys.executable, "study.py"],
        cwd=folder,
        env=os.environ | {"MPLBACKEND": "Agg"},
        stderr=subprocess.DEVNULL,
    )


def stored(folder):
    path = folder / "results" / ".resume" / "compare.jsonl"
    return path.read_text().splitlines()[1:] if path.exists() else []


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    assert start(folder).wait() == 0
    return folder


def test_fifteen_lines_give_a_diagram_and_a_table(study):
    assert len(FIFTEEN_LINES.splitlines()) == 15
    assert (study / "ranks.png").stat().st_size > 5000
    table = (study / "table.tex").read_text()
    assert table.count(r"\textbf") >= 9 and "failed" not in table
    assert len(stored(study)) == 27


def test_the_table_compiles(study, compile_latex):
    compile_latex((study / "table.tex").read_text())


def test_interrupted_and_resumed_it_gives_the_same_table(study, tmp_path):
    before, torn = stored(study)[:5], stored(study)[5][:40]
    store = tmp_path / "results" / ".resume" / "compare.jsonl"
    store.parent.mkdir(parents=True)
    store.write_text("\n".join(["", *before, torn]))
    assert start(tmp_path).wait() == 0
    assert stored(tmp_path)[: len(before)] == before
    assert len(Store(store).records) == 27
    assert (tmp_path / "table.tex").read_text() == (
        study / "table.tex"
    ).read_text()


def test_a_changed_script_reruns_only_its_own_estimator(study, tmp_path):
    shutil.copytree(study / "results", tmp_path / "results")
    changed = "\n# moved down\n" + FIFTEEN_LINES.replace(
        "X @ self", "-X @ self"
    )
    assert start(tmp_path, changed).wait() == 0
    new = stored(tmp_path)[27:]
    assert len(new) == 9 and all('"mine"' in line for line in new)


NOTEBOOK = """
import numpy as np
SIGN = {sign}
def helper(X):
    return {factor} * X[:, :4]
class Mine:
    def fit(self, X, Y):
        pass
    def decision_function(self, X):
        return np.asarray(SIGN * helper(X))
"""


def loss_of(model, groups, folder):
    result = compare({"mine": model}, groups, out=folder)
    assert list(result.cells.status) == ["finished"]
    return result.cells.ranking_loss[0]


def test_a_notebooks_estimator_is_rerun_when_what_it_uses_changes(
    groups, tmp_path
):
    def loss(sign, factor):
        cells = {"__name__": "__main__"}
        exec(NOTEBOOK.format(sign=sign, factor=factor), cells)
        return loss_of(cells["Mine"](), groups, tmp_path / "results")

    first = loss(1, 1)
    assert loss(-1, 1) == loss(1, -1) == pytest.approx(1 - first) != first
    assert loss(1, 1) == first and len(stored(tmp_path)) == 3


def test_any_changed_setting_reruns_and_fresh_does(
    groups, tmp_path, monkeypatch
):
    calls, real = [], worker.call_with_limit
    monkeypatch.setattr(
        worker,
        "call_with_limit",
        lambda *a: calls.append(a) or real(*a),
    )

    def ran(model=RIDGE, data=groups, ratio=0.5, **options):
        calls.clear()
        hide = {"some": partial(masks.keep_at_random, ratio=ratio)}
        compare(model, data, masks=hide, out=tmp_path, **options)
        return len(calls)

    assert [ran(), ran(), ran(fresh=True)] == [1, 0, 1]
    assert ran({"ridge": baselines.Ridge().fit(groups.X, groups.Y)}) == 0
    assert ran({"ridge": baselines.Ridge(penalty=3)}) == 1
    assert ran(data=replace(groups, X=-groups.X)) == 1
    assert ran(ratio=0.4) == ran(cut="count") == ran(tell_keep_rate=True) == 1
    assert ran(measures="coverage") == ran(preprocess=StandardScaler()) == 1
    assert ran(seeds=[0, 1]) == 1 and ran(cv=2) == 2


class Broken(BaseEstimator):
    def __init__(self, how):
        self.how = how

    def fit(self, X, Y):
        self.c_ = Y.shape[1]
        if self.how == "raises":
            raise RuntimeError("no good")
        if self.how == "crashes":
            os._exit(1)
        while self.how == "loops":
            pass
        X[:], Y[:] = 0, 0
        return self

    def decision_function(self, X):
        width = self.c_ + (self.how == "too wide")
        return np.full((len(X), width), np.nan if self.how == "NaN" else 0)


def test_a_failure_is_confined_to_its_cell(groups, caplog):
    kinds = "raises", "crashes", "loops", "NaN", "too wide", "vandal"
    unsendable = type("Locked", (), {"fit": print, "file": (x for x in [])})()
    models = {how: Broken(how) for how in kinds} | {"locked": unsendable}
    result = compare(models | RIDGE, groups, time_limit=1)
    cells = result.cells.set_index("method")
    assert cells.status.tolist() == [
        *("failed", "failed", "not finished", "failed", "failed"),
        *("finished", "failed", "finished"),
    ]
    assert cells.message["raises"] == "RuntimeError: no good"
    assert "no good" in caplog.text
    assert result.ranks.ranking_loss.tolist() == [1, 2, *[5.5] * 6]
    alone = compare(RIDGE, groups).cells
    assert cells.ranking_loss["ridge"] == alone.ranking_loss[0]


def test_it_takes_scikit_learns_estimators_and_any_container(groups):
    models = {
        "forest": RandomForestClassifier(10),
        "regressor": LinearRegression(),
        "pipeline": make_pipeline(FunctionTransformer(), baselines.Ridge()),
    }
    X, Y = groups.X, groups.Y
    frames = (pd.DataFrame(A, index=range(60, 0, -1)) for A in (X, Y))
    data = {
        "arrays": (X, Y),
        "sparse": (sparse.coo_matrix(X), sparse.csr_array(Y)),
        "frames": tuple(frames),
        "lists": (X.tolist(), Y.tolist()),
    }
    result = compare(models, data, masks=["none", "stopped"])
    assert set(result.cells.status) == {"finished"}
    whole = result.cells.query("mask == 'none' and method != 'forest'")
    assert whole.ranking_loss.max() < 0.25
    assert whole.groupby("method").ranking_loss.std().max() < 1e-6
    again = compare(models, data, masks=["none", "stopped"])
    pd.testing.assert_frame_equal(result.summary, again.summary)


def test_a_frame_of_numbers_is_scaled_alike_and_keeps_its_names(
    groups, tmp_path
):
    X = groups.X * [1e3, 1, 1e-2, 1, 1]
    frame = pd.DataFrame(X, columns=list("abcde"))
    both = compare(RIDGE, [(X, groups.Y), (frame, groups.Y)]).cells
    assert both.ranking_loss[0] == both.ranking_loss[1]
    pick = make_column_transformer(("passthrough", ["a"]))
    model = make_pipeline(pick, baselines.Ridge())
    renamed = frame.set_axis(list("edcba"), axis=1)
    first, second = (
        loss_of(model, (A, groups.Y), tmp_path) for A in (frame, renamed)
    )
    assert first != second


class Noise(BaseEstimator):
    def __init__(self, random_state=None):
        self.random_state = random_state

    def fit(self, X, Y):
        rng = np.random.default_rng(self.random_state)
        self.scores_, self.transduction_ = rng.random(Y.shape), Y
        return self


def test_an_estimators_seed_does_not_reveal_the_mask():
    Y = np.random.default_rng(5).random((2000, 5)) < 0.5
    cells = compare([Noise()], (np.eye(2000, 2), Y), task="complete").cells
    assert cells.hidden_average_precision[0] == pytest.approx(1 / 3, abs=0.03)


def test_tuning_follows_the_task_of_the_comparison():
    inner = Tuned(baselines.Ridge(), {"penalty": [1]})
    ready = for_run(make_pipeline(StandardScaler(), inner), "complete", 7)
    assert (ready[-1].task, ready[-1].random_state) == ("complete", 7)
    assert inner.task is None


def test_texts_become_features(groups):
    texts = [" ".join(f"w{j}x" for j in np.flatnonzero(y)) for y in groups.Y]
    result = compare(RIDGE, [(texts, groups.Y)])
    assert result.cells.ranking_loss[0] == 0


def test_completers_are_found_inside_wrappers(groups):
    models = {
        "plain": WELL(),
        "pipeline": make_pipeline(FunctionTransformer(), WELL()),
        "tuned": Tuned(WELL(), {"alpha": [100]}),
    }
    cells = compare(models, groups, task="complete", **AS_THEY_COME).cells
    seen = masks.keep_at_random(groups.Y, 0.5, 0)
    model = WELL().fit(groups.X, seen)
    found = metrics.hidden_average_precision(groups.Y, model.scores_, seen)
    assert cells.hidden_average_precision.tolist() == [found] * 3
    assert set(cells.micro_f1) == {metrics.f1(groups.Y, model.transduction_)}


@pytest.mark.parametrize("mask", ["independent", "unknown"])
def test_one_cut_adds_as_many_labels_as_were_hidden(groups, mask):
    surplus = metrics.Measure(
        lambda Y, F: F.sum() - Y.sum(), False, ("predictions",)
    )
    models = RIDGE | {"nothing": baselines.DoNothing()}
    cells = compare(
        models,
        groups,
        masks=[mask],
        task="complete",
        cut="count",
        measures={"surplus": surplus, "ap": "hidden_average_precision"},
    ).cells
    assert cells.surplus[0] == 0 != cells.surplus[1]
    if mask == "unknown":  # the known 0s are no candidates
        unknown = np.isnan(masks.hide_cells(groups.Y, 0.3, 0))
        assert cells.ap[1] == pytest.approx(groups.Y[unknown].mean())


def test_the_keep_rate_is_told_only_on_request():
    groups, _ = datasets.make_label_groups(400, 5, 2, 2, random_state=0)
    few = {"few": partial(masks.keep_at_random, ratio=0.3)}
    model = {"tuned": Tuned(baselines.Ridge(), {"penalty": [10]})}
    plain, told = (
        compare(
            model, groups, masks=few, tell_keep_rate=tell, cut="own"
        ).cells.micro_f1[0]
        for tell in (False, True)
    )
    assert plain < 0.3 < 0.6 < told


def test_an_unknown_cell_is_lost_only_to_those_that_read_it_as_zero(groups):
    def told(model):
        trial = Trial(
            estimator=model, mask=masks.hide_cells, tell_keep_rate=True
        )
        return trial.run(groups.X, groups.Y).model.keep_rate

    assert told(baselines.Ridge()) == 1
    seen = masks.hide_cells(groups.Y, random_state=0)
    tagged = ~np.isnan(seen).all(axis=1)  # a completer learns from these only
    rate = np.nansum(seen) / groups.Y[tagged].sum()
    assert told(baselines.EASE()) == rate < 0.5


def test_the_packages_functions_keep_their_direction(groups):
    measures = {
        "loss": metrics.ranking_loss,
        "f1": partial(metrics.f1, average="macro"),
        "top": partial(metrics.precision_at_k, k=1),
        "mine": lambda Y, scores: -metrics.coverage(Y, scores),
        "psp": "propensity_precision_at_1",
    }
    models = RIDGE | {"frequency": baselines.LabelFrequency()}
    ranks = compare(models, groups, measures=measures).ranks
    assert ranks.loc["ridge"].tolist() == [1] * 5


def test_every_estimator_gets_the_same_folds(groups):
    twins = {"a": baselines.Ridge(), "b": baselines.Ridge()}
    for cv in (
        3,
        KFold(3),
        KFold(3, shuffle=True),
        ShuffleSplit(3),
        KFold(3).split(groups.X),
    ):
        losses = (
            compare(twins, groups, cv=cv).cells.groupby("fold").ranking_loss
        )
        assert len(losses) == 3 and (losses.std() == 0).all()
    split = compare(
        RIDGE, replace(groups, n_train=40), cv="published", **AS_THEY_COME
    )
    model = baselines.Ridge().fit(groups.X[:40], groups.Y[:40])
    assert split.cells.micro_f1[0] == model.score(groups.X[40:], groups.Y[40:])


def test_the_papers_protocols_are_uses_of_it(groups):
    X, Y = groups.X, groups.Y
    cells = compare(
        {"ML-LRC": mllrc.Searched("mllrc")},
        groups,
        masks={"half": partial(masks.keep_at_random, ratio=0.5)},
        cv=KFold(5, shuffle=True),
        preprocess=scaler_for(X),
        measures=["ranking_loss"],
    ).cells
    theirs = mllrc.rank_fold(X, Y, "mllrc", fold=3, ratio=0.5)
    assert cells.ranking_loss[3] == theirs["ranking_loss"]
    cells = compare(
        [WELL()],
        groups,
        masks={"30%": partial(masks.keep_per_row, ratio=0.3)},
        task="complete",
        preprocess=FunctionTransformer(unit_rows),
        cut="own",
    ).cells
    theirs = well.complete_mask(X, Y, "well", ratio=0.3)
    assert cells.hamming_loss[0] == theirs["hamming_loss"]


def test_a_dask_cluster_takes_a_notebooks_estimator(groups):
    distributed = pytest.importorskip("dask.distributed")
    cells = {"__name__": "__main__"}
    exec(NOTEBOOK.format(sign=1, factor=1), cells)
    models = RIDGE | {"mine": cells["Mine"]()}
    with (
        distributed.LocalCluster(
            n_workers=1,
            threads_per_worker=2,
            host="127.0.0.1",
            dashboard_address=None,
        ) as cluster,
        distributed.Client(cluster) as client,
        joblib.parallel_config("dask"),
    ):
        far = compare(models, groups, jobs=-1)
        done = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert sum(done.values()) == 2
    pd.testing.assert_frame_equal(far.summary, compare(models, groups).summary)


def test_the_files_hold_the_result_and_no_formula(groups, tmp_path):
    result = compare(RIDGE | {"=1+1": WELL()}, {"NA": groups}, out=tmp_path)
    assert all(path.stat().st_size for path in result.paths)
    assert ",'=1+1," in (tmp_path / "compare-cells.csv").read_text()
    again = Comparison.read(tmp_path / "compare")
    assert again.cells.dataset[0] == "NA" and again.cells.method[1] == "=1+1"
    np.testing.assert_allclose(again.summary["mean"], result.summary["mean"])


def test_tuning_sees_only_observed_labels_and_takes_the_best(groups):
    seen = masks.hide_cells(groups.Y, 0.7, 0)
    for task in "predict", "complete":
        grid = {"penalty": [1e9, 3]}
        tuned = Tuned(baselines.Ridge(), grid, task=task, random_state=0)
        assert tuned.fit(groups.X, seen).best_params_ == {"penalty": 3}
        assert tuned.criteria_[0] < tuned.criteria_[1] < 1
        alone = baselines.Ridge(penalty=3).fit(groups.X, seen)
        assert (tuned.predict(groups.X) == alone.predict(groups.X)).all()


def test_the_leaderboard_has_every_method_and_equal_budgets():
    models, grids = zip(*entrants.METHODS.values(), strict=True)
    models += (*entrants.for_many_labels("predict").values(),)
    names = {type(model).__name__ for model in models}
    assert names >= {*baselines.__all__, "MLLRC", "WELL", "LabelCompleter"}
    assert {len(ParameterGrid(grid)) for grid in grids if grid} == {6}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"estimators": {}}, "estimators is empty"),
        ({"estimators": [baselines.Ridge]}, "with its brackets"),
        ({"estimators": [WELL(), WELL()]}, "dictionary by name"),
        ({"data": ["yeest"]}, "name must be one of"),
        ({"data": ["yeast", "yeast"]}, "Two data sets"),
        ({"data": [(np.eye(3), np.eye(3))]}, "at least 10 rows"),
        ({"data": [3]}, "a pair"),
        ({"masks": ["lazy"]}, "each mask"),
        ({"masks": [masks.forget_one]}, "as a dictionary"),
        ({"task": "rank"}, "task"),
        ({"measures": ["accuracy"]}, "ranking_loss"),
        ({"measures": {"seed": "coverage"}}, "No metric may be called"),
        ({"measures": "hidden_average_precision"}, "needs task"),
        ({"measures": [label_ranking_loss]}, "looks like a loss"),
        ({"seeds": []}, "seeds is empty"),
        ({"cv": 1}, "cv"),
        ({"cv": "published"}, "no published split"),
        ({"cv": 3, "task": "complete"}, "drop cv"),
        ({"name": "../x"}, "plain word"),
    ],
)
def test_bad_options_are_named_before_any_work(
    groups, tmp_path, options, cause
):
    with pytest.raises(ValueError, match=cause):
        compare(
            **{"estimators": RIDGE, "data": groups} | options, out=tmp_path
        )
    assert not list(tmp_path.iterdir())
