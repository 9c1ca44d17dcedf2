"""Files of a later format are neither misread nor replaced."""

import json
import shutil
from functools import partial

import pytest

from mlnotes import baselines
from mlnotes.experiments import Comparison, compare, reproduce

pytestmark = pytest.mark.slow


@pytest.fixture
def runs(groups, tmp_path):
    models, own = [baselines.LabelFrequency()], {"mine": groups}
    return {
        "compare": partial(
            compare, models, own, seeds=[0], out=tmp_path, progress=False
        ),
        "well-quick": partial(
            reproduce,
            "well",
            own=own,
            methods="nothing",
            quick=True,
            out=tmp_path,
        ),
    }


def contents(folder):
    return {p: p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@pytest.mark.parametrize("name", ["compare", "well-quick"])
@pytest.mark.parametrize("file", ["{}-run.json", ".resume/{}.jsonl"])
def test_a_run_refuses_a_later_format(runs, tmp_path, name, file):
    runs[name]()
    (tmp_path / file.format(name)).write_text('{"format": 2}')
    before = contents(tmp_path)
    with pytest.raises(ValueError, match="has format 2.*Upgrade"):
        runs[name](fresh=True)
    assert contents(tmp_path) == before


def test_reading_refuses_a_later_format_and_other_files(runs, tmp_path):
    path = runs["compare"]().paths[-1]
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format": 2}))
    with pytest.raises(ValueError, match="has format 2.*Upgrade"):
        Comparison.read(tmp_path / "compare")
    runs["well-quick"]()
    with pytest.raises(ValueError, match="not written by compare"):
        Comparison.read(tmp_path / "well-quick")


@pytest.mark.filterwarnings("ignore:This run will replace")
@pytest.mark.parametrize("name", ["compare", "well-quick"])
def test_results_that_only_the_files_hold_are_copied(runs, tmp_path, name):
    runs[name]()
    paths = runs[name](seeds=[5]).paths
    assert not list(tmp_path.glob("earlier*"))
    before = {path.name: path.read_bytes() for path in paths}
    shutil.rmtree(tmp_path / ".resume")
    runs[name](seeds=[6])
    kept = contents(tmp_path / "earlier-1")
    assert {path.name: kept[path] for path in kept} == before
