import json
import pickle
from dataclasses import replace

import joblib
import numpy as np
import pandas as pd
import pytest

from mlnotes.experiments import reproduce
from mlnotes.experiments._runner import worker
from mlnotes.experiments.papers.mllrc import protocol as mllrc
from mlnotes.experiments.papers.reproduction import PROTOCOLS
from mlnotes.experiments.papers.well import protocol as well

pytestmark = pytest.mark.slow

CHEAP = {"methods": ["nothing", "mlknn"], "seeds": [0, 1]}


@pytest.fixture
def calls(monkeypatch):
    """The cells that really ran; set ``calls.before`` to interfere."""

    class Calls(list):
        before = staticmethod(lambda call: None)

    def spy(pickled, limit, owner):
        call = pickle.loads(pickled).args[1]
        outcome = made.before(call) or real(pickled, limit, owner)
        made.append(call.keywords)
        return outcome

    made, real = Calls(), worker.call_with_limit
    monkeypatch.setattr(worker, "call_with_limit", spy)
    return made


def test_an_interrupted_run_loses_no_finished_cell(tmp_path, groups, calls):
    def interrupt(call):
        if len(calls) == 7:
            raise KeyboardInterrupt

    options = {"own": {"mine": groups}, **CHEAP}
    calls.before = interrupt
    with pytest.raises(KeyboardInterrupt):
        reproduce("well", out=tmp_path, **options)
    calls.before = lambda call: None
    resumed = reproduce("well", out=tmp_path, **options)
    assert len(calls) == len(resumed.cells) == 20
    unbroken = reproduce("well", out=tmp_path / "other", jobs=1, **options)
    pd.testing.assert_frame_equal(resumed.summary, unbroken.summary)


@pytest.mark.filterwarnings("ignore:This run will replace")
def test_only_new_data_new_settings_or_fresh_rerun_a_cell(
    tmp_path, groups, calls
):
    def ran(data, **changes):
        calls.clear()
        reproduce("well", own={"mine": data}, out=tmp_path, **CHEAP | changes)
        return len(calls)

    assert ran(groups) == 20
    assert ran(replace(groups, X=groups.X.copy())) == 0
    assert ran(groups, seeds=[1, 2]) == 10
    assert ran(groups, methods=["mlknn"], fresh=True) == 10
    assert ran(groups) == 0
    assert ran(replace(groups, Y=groups.Y[::-1])) == 20


@pytest.mark.parametrize("status", ["failed", "not finished"])
def test_a_bad_cell_is_recorded_and_gives_no_mean(
    tmp_path, groups, calls, status
):
    def spoil(call):
        if (call.keywords["method"], call.keywords["seed"]) == ("mlknn", 1):
            return worker._outcome(status, 1.0, "why")
        return None

    options = {"own": {"mine": groups}, "out": tmp_path, **CHEAP}
    calls.before = spoil
    result = reproduce("well", time_limit=50, **options)
    counts = result.cells.status.value_counts().to_dict()
    assert counts == {"finished": 15, status: 5}
    mlknn = result.summary.query("method == 'mlknn' and dataset == 'mine'")
    assert mlknn["mean"].isna().all() and (mlknn.status == status).all()
    assert status in (tmp_path / "well-partial-tables.md").read_text("utf-8")

    calls.before = lambda call: None
    calls.clear()
    reproduce("well", time_limit=50, **options)
    assert len(calls) == (5 if status == "failed" else 0)
    longer = reproduce("well", time_limit=60, **options)
    assert (longer.cells.status == "finished").all()


def test_a_method_that_lacks_its_keep_rate_says_so(tmp_path, groups, calls):
    def stop_the_completer(call):
        if call.keywords["method"] == "completer":
            return worker._outcome("not finished", 1.0, "slow")
        return None

    calls.before = stop_the_completer
    own = {"mine": groups}
    cells = reproduce("well", own=own, methods="ease", out=tmp_path).cells
    assert set(cells.status) == {"failed"}
    assert cells.message.str.contains("completer did not finish").all()


@pytest.mark.filterwarnings("ignore:This run will replace")
def test_only_a_full_run_writes_the_full_results(tmp_path, monkeypatch):
    methods = {"nothing": well.METHODS["nothing"]}
    small = replace(
        well.PROTOCOL, data=("yeast",), seeds=(0,), methods=methods
    )
    monkeypatch.setitem(PROTOCOLS, "well", small)
    monkeypatch.setattr(well, "RATIOS", (0.2,))
    paths = reproduce("well", out=tmp_path).paths
    assert tmp_path / "well-cells.csv" in paths
    for change in ({"quick": True}, {"seeds": [3]}, {"time_limit": 30}):
        others = reproduce("well", out=tmp_path, **change).paths
        assert not set(others) & set(paths)


@pytest.mark.parametrize("protocol", PROTOCOLS.values(), ids=PROTOCOLS)
def test_a_quick_run_finishes_every_method_and_part(tmp_path, protocol):
    cells = reproduce(protocol.name, quick=True, out=tmp_path).cells
    assert set(cells.method) == set(protocol.methods)
    assert (cells.status == "finished").all()
    last = "curves" if protocol.name == "mllrc" else "sensitivity"
    assert {"tables", last} < set(cells.part)
    about = (tmp_path / f"{protocol.name}-quick-run.json").read_text()
    assert json.loads(about)["cells"] == {"finished": cells.cell.nunique()}
    if protocol.name == "mllrc":
        graph = pd.read_csv(tmp_path / "mllrc-quick-graph.csv")
        assert graph.strength.max() == 1
        assert graph["first"].str.startswith("Class").all()
        return
    tables = cells[cells.part == "tables"]
    rates = tables.pivot(
        index=["ratio", "seed"], columns="method", values="keep_rate"
    )
    assert rates.ease.tolist() == rates.completer.tolist()
    assert rates.frequency.tolist() == rates.completer.tolist()
    tuned = cells[cells.part == "tuning"].groupby(["method", "ratio"])
    used = tables[tables.seed == 0].set_index(["method", "ratio"])
    best = tuned.hamming_loss.min()
    assert used.hamming_loss[best.index].tolist() == best.tolist()


def test_a_file_named_as_in_the_paper_meets_its_figures(tmp_path, groups):
    own = {"pascal06": groups}
    summary = reproduce("mllrc", own=own, methods="ridge", out=tmp_path)[1]
    rows = summary.query("dataset == 'pascal06' and measure == 'ranking_loss'")
    assert rows.ratio.tolist() == [1, *mllrc.RATIOS]
    assert rows.published.iloc[0] == 0.1481
    assert set(summary.query("dataset == 'scene'").status) == {"not rerun"}


def test_text_gaps_and_unknown_labels_run(tmp_path, groups):
    words = np.where(groups.Y[:, 0], "rye bread", "pea soup")
    X = pd.DataFrame({"title": words, "x": groups.X[:, 0]})
    X.loc[3, "x"], Y = np.nan, groups.Y.astype(float)
    Y[5, 1] = np.nan
    own = {"mine": replace(groups, X=X, Y=Y)}
    for paper in ("mllrc", "well"):
        options = {"methods": [paper], "quick": True, "out": tmp_path}
        cells = reproduce(paper, own=own, **options).cells
        assert (cells.status == "finished").all()


def test_a_dask_cluster_takes_the_cells(tmp_path, groups):
    distributed = pytest.importorskip("dask.distributed")
    options = {"own": {"mine": groups}, **CHEAP}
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
        far = reproduce("well", out=tmp_path / "far", jobs=-1, **options)
        done = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert sum(done.values()) == 20
    near = reproduce("well", out=tmp_path / "near", **options)
    pd.testing.assert_frame_equal(far.summary, near.summary)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"methods": ["svm"]}, "each method"),
        ({"methods": []}, "methods is empty"),
        ({"data": ["yeest"]}, "each data set"),
        ({"seeds": [-1]}, "each seed"),
        ({"jobs": 0}, "jobs"),
        ({"time_limit": 0}, "time_limit"),
    ],
)
def test_bad_options_are_named_before_any_work(tmp_path, options, cause):
    with pytest.raises(ValueError, match=cause):
        reproduce("well", out=tmp_path, **options)
    assert not list(tmp_path.iterdir())
