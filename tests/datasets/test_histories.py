"""The histories hold two releases' tags for the same items."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from mlnotes import datasets
from mlnotes.datasets.histories import HISTORIES
from mlnotes.experiments.sources import commonest_labels, first_rows

DOC = (Path(__file__).parents[2] / "docs" / "data.md").read_text("utf-8")


@pytest.mark.parametrize("name", HISTORIES)
def test_a_history_needs_no_download_and_is_as_documented(
    name, monkeypatch, tmp_path
):
    monkeypatch.setenv("MLNOTES_DATA", str(tmp_path))
    data = datasets.load(name)
    assert not any(tmp_path.iterdir())
    Y, later = data.Y, data.Y_later
    row = re.search(rf"^\| `{name}` (.*)", DOC, re.MULTILINE)[1]
    assert list(map(int, re.findall(r"\d+", row.replace(",", "")))) == [
        len(set(data.ids)),
        np.sum(~Y.any(axis=1)),
        len(data.feature_names),
        len(data.label_names),
        np.sum(later > Y),
        np.sum(later < Y),
    ]
    assert data.X.shape == (len(Y), len(data.feature_names))
    assert data.X.sum(axis=1).all()
    assert data.name == name and data.citation and data.licence


def test_the_later_emoji_are_those_of_the_book():
    history, book = datasets.load("emoji-history"), datasets.load("emoji")
    tags = pd.DataFrame(book.Y, book.ids, book.label_names)
    same = tags.loc[history.ids, history.label_names]
    assert_array_equal(history.Y_later, same)


def test_both_releases_are_sparse_on_request():
    dense = datasets.load("lucide-history")
    data = datasets.load("lucide-history", sparse_labels=True)
    assert_array_equal(data.Y.toarray(), dense.Y, strict=True)
    assert_array_equal(data.Y_later.toarray(), dense.Y_later, strict=True)


def test_a_part_of_a_history_keeps_its_releases_aligned():
    data = datasets.load("emoji-history")
    part = commonest_labels(first_rows(data, 200), 5)
    columns = [data.label_names.index(name) for name in part.label_names]
    assert_array_equal(part.Y_later, data.Y_later[:200, columns])


def test_other_data_has_no_later_labels():
    assert datasets.load("yeast").Y_later is None
