"""What earlier releases stored still opens, and scores as it did."""

import gzip
import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_equal
from scipy import sparse
from sklearn.base import clone

from mlnotes.experiments import reproduce
from mlnotes.experiments._runner.store import Store
from tests.stored.release import RUNS, call

HERE = Path(__file__).parent
RELEASES = sorted(path.parent.name for path in HERE.glob("*/results.zip"))
pytestmark = pytest.mark.filterwarnings(
    "ignore::sklearn.exceptions.InconsistentVersionWarning"
)


def unpack(path):
    return pickle.loads(gzip.decompress(path.read_bytes()))


CASES = {
    f"{release}: {name}": case
    for release in RELEASES
    for name, case in unpack(HERE / release / "objects.pickle.gz").items()
}


def assert_same(found, expected):
    if isinstance(expected, pd.DataFrame):
        pd.testing.assert_frame_equal(found, expected)
    elif sparse.issparse(expected):
        assert_same(found.toarray(), expected.toarray())
    elif isinstance(expected, np.ndarray) and expected.dtype.kind == "f":
        assert_allclose(found, expected, atol=1e-4)
    else:
        assert_equal(found, expected)


def test_the_first_release_s_default_models_score_as_they_did():
    stored = unpack(HERE / "0.1.0.pickle.gz")
    assert len(stored) > 15
    for model, X, scores in stored:
        assert_allclose(model.decision_function(X), scores, atol=1e-4)


@pytest.mark.parametrize("pickled_again", [False, True])
@pytest.mark.parametrize("name", CASES)
def test_a_stored_object_answers_as_it_did(name, pickled_again):
    case = CASES[name]
    thing = pickle.loads(case["pickle"])
    if pickled_again:
        thing = pickle.loads(pickle.dumps(thing))
    assert case["values"] or case["calls"]
    for attribute, value in case["values"].items():
        assert_same(getattr(thing, attribute), value)
    for method, arguments, expected in case["calls"]:
        assert_same(call(thing, method, arguments), expected)
    if hasattr(thing, "get_params"):  # it has every parameter of today
        assert repr(clone(thing)) == repr(thing)


@pytest.mark.filterwarnings("ignore:.* holds cells of this run from another")
@pytest.mark.parametrize("paper", RUNS)
@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.slow
def test_a_stored_run_is_read_and_loses_no_cell(release, paper, tmp_path):
    shutil.unpack_archive(HERE / release / "results.zip", tmp_path)
    path = tmp_path / ".resume" / f"{paper}-quick.jsonl"
    before = Store(path).records
    # Only the line that the interruption tore may be missing.
    assert len(before) >= path.read_text().count('"key"') - 1 > 5
    files = {p.name: p.read_text("utf-8") for p in tmp_path.glob(f"{paper}*")}

    result = reproduce(paper, out=tmp_path, **RUNS[paper])

    assert (result.cells.status == "finished").all()
    assert before.items() <= Store(path).records.items()
    for name, old in files.items():
        new = (tmp_path / name).read_text("utf-8")
        if name.endswith(".csv"):
            header = [set(t.splitlines()[0].split(",")) for t in (old, new)]
            assert header[0] <= header[1], name
        elif name.endswith(".json"):
            assert json.loads(old).keys() <= json.loads(new).keys()
