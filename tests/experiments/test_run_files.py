import csv
import shutil
from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd
import pytest

from mlnotes import __version__
from mlnotes.experiments import reproduce, run_files
from mlnotes.experiments._runner.store import Store
from tests.stored.release import RUNS

STORED = Path(__file__).parents[1] / "stored" / "0.1.0" / "results.zip"


@pytest.fixture
def run(tmp_path, groups):
    options = {"own": {"mine": groups}, "methods": ["nothing"], "quick": True}
    return partial(reproduce, "well", out=tmp_path, **options)


@pytest.mark.parametrize("name", ["=1+1", "@SUM(A1)", "-a", "+b,\r=c"])
def test_no_name_becomes_a_formula_in_any_table(tmp_path, groups, name):
    own = {name: replace(groups, label_names=[name, "b", "c", "d"])}
    options = {"methods": "mllrc", "quick": True, "out": tmp_path}
    paths = reproduce("mllrc", own=own, **options).paths
    tables = [path for path in paths if path.suffix == ".csv"]
    assert len(tables) == 4
    for path in tables:
        with path.open(encoding="utf-8", newline="") as file:
            cells = {cell for row in csv.reader(file) for cell in row}
        assert f"'{name}" in cells and name not in cells
    assert f"'{name}" in set(pd.read_csv(tables[-1])["first"])


def test_numbers_are_written_to_eight_digits_with_their_sign(run, monkeypatch):
    numbers = [-1 / 3, -1.5e-9, float("-inf"), None]
    remaining = iter(numbers)

    def measure(*request):
        result = {"hamming_loss": 0.5, "signed": next(remaining)}
        about = {"cpu_seconds": 1.0, "message": "", "versions": "any"}
        return {"status": "finished", "result": result} | about

    target = "mlnotes.experiments._runner.worker.call_with_limit"
    monkeypatch.setattr(target, measure)
    result = run()
    written = pd.read_csv(result.paths[0], dtype=str, keep_default_na=False)
    assert written.signed.tolist() == ["-0.33333333", "-1.5e-09", "-inf", ""]
    for frame, path in zip(result[:3], result.paths, strict=False):
        plain = frame.to_csv(index=False, float_format="%.8g")
        assert path.read_text("utf-8").splitlines() == plain.splitlines()


@pytest.mark.parametrize(
    "change", [{"methods": ["ridge"]}, {"seeds": [5]}, {"data": ["yeast"]}]
)
def test_replacing_another_runs_files_says_what_they_held(run, change):
    paths = run().paths
    with pytest.warns(UserWarning, match="will replace") as caught:
        run(**change)
    (message,) = (str(warning.message) for warning in caught)
    assert all(path.name in message for path in paths)
    assert "data mine; methods nothing; seeds 0, 1." in message
    assert "4 of their 4 cells are still stored" in message


def test_other_data_under_the_same_name_is_another_run(run, groups):
    run()
    with pytest.warns(UserWarning, match="data with other content"):
        run(own={"mine": replace(groups, Y=groups.Y[::-1])})


def test_repeating_a_run_says_nothing(run, recwarn):
    run(methods=["nothing", "ridge"])
    run(methods=["ridge", "nothing"], time_limit=50, fresh=True)
    assert not recwarn


def test_cells_that_are_gone_are_not_said_to_be_stored(run, tmp_path):
    run(methods=["nothing", "ridge"])
    with pytest.warns(UserWarning, match="4 of their 8 cells are still"):
        run(fresh=True)
    shutil.rmtree(tmp_path / ".resume")
    with pytest.warns(UserWarning, match="0 of their 4 cells are still"):
        run(methods=["ridge"])


@pytest.mark.parametrize("damage", [b"", b"[]", b"{}", b"\xff"])
def test_files_of_an_unreadable_run_are_named_too(run, damage):
    run().paths[-1].write_bytes(damage)
    with pytest.warns(UserWarning, match="well-quick-cells.csv.*cannot be"):
        run()


def test_another_versions_cells_are_kept_and_mentioned_once(tmp_path, recwarn):
    shutil.unpack_archive(STORED, tmp_path)
    path = tmp_path / ".resume" / "mllrc-quick.jsonl"
    before = Store(path).records
    for _ in range(2):
        cells = reproduce("mllrc", out=tmp_path, **RUNS["mllrc"]).cells
    (message,) = (str(warning.message) for warning in recwarn)
    assert (
        "another version of mlnotes. They are kept, but not reused" in message
    )
    assert before.items() <= Store(path).records.items()
    assert cells.versions.str.contains(f"mlnotes {__version__};").all()


@pytest.mark.filterwarnings("ignore:This run will replace")
def test_a_full_disk_leaves_the_earlier_run_whole(
    tmp_path, groups, monkeypatch
):
    options = {"own": {"mine": groups}, "methods": "nothing", "out": tmp_path}
    paths = reproduce("well", seeds=[0], **options).paths
    before = [path.read_bytes() for path in paths]
    room = iter([True, True])

    def write_until_full(file, kind, rows):
        if not next(room, False):
            raise OSError(28, "No space left on device")
        file.write(b"new")

    monkeypatch.setattr(run_files, "write_rows", write_until_full)
    with pytest.raises(OSError, match="No space"):
        reproduce("well", seeds=[1], **options)
    assert [path.read_bytes() for path in paths] == before
    assert not list(tmp_path.glob("*.tmp"))
