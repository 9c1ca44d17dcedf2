"""Each export in ``datasets/tables/cases`` is read and written back."""

import json
import re
import sys
from pathlib import Path

import numpy as np
import pytest

from mlnotes import datasets

CASES = Path(__file__).parents[1] / "datasets/tables/cases"
EXPECTED = json.loads((CASES / "expected.json").read_text())
OPTIONS = {
    "argilla_flat.jsonl": {"tags": "labels.responses"},
    "annif.tsv": {"header_row": 0},
    "uncertain_minus_one.csv": {"minus_one": "unknown"},
}


@pytest.fixture
def complete(command):
    def run(name, more="", out=None):
        Path(name).write_bytes((CASES / name).read_bytes())
        out = out or "out" + Path(name).suffix.replace(".mat", ".csv")
        for keyword, value in OPTIONS.get(name, {}).items():
            more += f" --{keyword.replace('_', '-')} {value}"
        line = f"complete {name} --tags-per-item 3 --completed {out} {more}"
        return command(line), Path(out)

    return run


@pytest.mark.parametrize("name", EXPECTED)
def test_it_is_read_and_written_back(complete, name):
    expected, options = EXPECTED[name], OPTIONS.get(name, {})
    data = datasets.read(CASES / name, **options)
    names = [tag.removeprefix("cats.") for tag in data.label_names]
    assert sorted(names) == (expected["label_names"] or sorted(names))
    assert (len(data.Y), np.nansum(data.Y)) == (40, expected["positives"])

    done, out = complete(name)

    again = datasets.read(out, **options)
    order = [again.label_names.index(tag) for tag in data.label_names]
    gained = (again.Y[:, order] == 1).astype(int) - (data.Y == 1)
    assert gained.min() == 0 and len(order) == again.Y.shape[1]
    assert f"with {gained.sum()} tags added" in done.out
    assert gained.any() or name == "workflow_tag.csv"


@pytest.mark.parametrize("name", list(OPTIONS)[1:])
def test_a_refusal_names_the_option_that_works(command, name):
    ((keyword, value),) = OPTIONS[name].items()
    err = command(f"info {CASES / name}", status=1).err
    assert re.search(f"--{keyword.replace('_', '-')} '?{value}", err)


@pytest.mark.parametrize(
    "name, pattern",
    [
        ("multi_hot.csv", r'[\w ]+,"\[[01](, [01]){5}\]"'),
        ("multi_hot.jsonl", r'.*"label": \[[01](, [01]){5}\]\}'),
        ("sharepoint_choice.csv", r"\d+,[\w ]+,(;#[a-z]+)+;#"),
        (
            "argilla_flat.jsonl",
            r'.*responses": (null|\[\["[a-z", ]+"\]\]), .*',
        ),
        ("goodreads.csv", r'.*,"=""\d{10}""",.*'),
    ],
)
def test_every_row_keeps_its_form(complete, name, pattern):
    lines = complete(name)[1].read_text().splitlines()[name.endswith("csv") :]
    assert len(lines) == 40
    assert all(re.fullmatch(pattern, line) for line in lines)


def test_a_copy_of_the_tags_is_no_feature():
    roles = datasets.read(CASES / "goodreads.csv").roles
    assert roles["Bookshelves with positions"] == "ignored (copy of the tags)"
    assert roles["Title"] == "text"


def test_numpys_lists_gain_no_commas(complete):
    assert "'," not in complete("numpy_lists.csv")[1].read_text()


def test_label_studio_gets_a_text_for_one_choice(complete):
    _, out = complete("label_studio_min.json", out="out.jsonl")
    topics = [
        json.loads(line)["topic"] for line in out.read_text().splitlines()
    ]
    assert all(isinstance(t, str) or len(t["choices"]) > 1 for t in topics)
    assert {type(topic) for topic in topics} == {str, dict}


@pytest.mark.parametrize("flag", ["", "--zeros-mean-no"])
def test_an_explicit_zero_is_kept(complete, flag):
    before = datasets.read(CASES / "spacy_cats.jsonl").Y
    done, out = complete("spacy_cats.jsonl", f"{flag} -o s.csv")
    data = datasets.read(out)
    names = datasets.read(CASES / "spacy_cats.jsonl").label_names
    after = data.Y[:, [data.label_names.index(tag) for tag in names]]
    assert not done.err and np.all(after[before == 0] == 0)
    assert np.any(after[np.isnan(before)] == 1)
    assert len(Path("s.csv").read_text().splitlines()) == 1 + 38


def test_a_workflow_tag_stays_and_is_never_suggested(complete):
    _, out = complete("workflow_tag.csv", "--exclude-tags to-* -o s.csv")
    assert "to-read" not in Path("s.csv").read_text()
    assert out.read_text().count("to-read") == 30


def test_without_h5py_the_error_says_what_to_install(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "h5py", None)
    assert "pip install h5py" in command(f"info {CASES / 'v73.mat'}", 1).err
