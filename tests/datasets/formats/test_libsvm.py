"""LIBSVM text, and Extreme Classification text, which adds a header."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import dump_svmlight_file

from mlnotes import datasets


@pytest.mark.parametrize("zero_based", [True, False])
def test_what_scikit_learn_writes_comes_back(tmp_path, zero_based):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((40, 4)) * (rng.random((40, 4)) < 0.3)
    Y = (rng.random((40, 3)) < 0.3).astype(int)
    X[[5, -1]], Y[[5, -1]] = 0, 0
    path = str(tmp_path / "a.txt")
    dump_svmlight_file(
        X, Y, path, multilabel=True, zero_based=zero_based, comment="a note"
    )
    data = datasets.read(path)
    assert_allclose(data.X.toarray(), X)
    assert_array_equal(data.Y, Y)


def test_names_are_the_numbers_as_written(write):
    data = datasets.read(write("a.svm", "3,1,1 2:5 1:4 # note\n+1\n"))
    assert data.label_names == ["1", "2", "3"]
    assert data.feature_names == ["1", "2"]
    assert data.X.toarray().tolist() == [[4, 5], [0, 0]]
    assert data.Y.tolist() == [[1, 0, 1], [1, 0, 0]]


def test_both_parts_get_the_same_columns(write):
    test = write("b.svm", "0 3:1\n")
    data = datasets.read(write("a.svm", "1 0:2\n"), test=test)
    assert data.X.toarray().tolist() == [[2, 0, 0, 0], [0, 0, 0, 1]]
    assert data.Y.tolist() == [[0, 1], [1, 0]]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("-1 1:2", "'-1' is not a list of labels"),
        ("0.5 1:2", "'0.5' is not a list of labels"),
        ("0 1 1:2", "'1' is not a feature"),
        ("0 1:2 3:", "'3:' is not a feature"),
        ("0 1:0,5", "'1:0,5' is not a feature"),
        ("0 1:23:4", "'1:23:4' is not a feature"),
        ("0 qid:1 1:2", "'qid:1' is not a feature"),
        ("0 1:1e999", "too large"),
        ("0 2:1 1:2 2:3", "feature 2 is given twice"),
        ("0 99999999999:1", "past the limit of 5,000,000"),
        ("99999999999 1:1", "past the limit of 5,000,000"),
    ],
)
def test_a_damaged_row_is_refused_with_its_line(write, refusal, row, cause):
    message = refusal(write("a.txt", f"0 1:1\n\n{row}\n"))
    assert "line 3: " in message and cause in message


def test_a_file_without_labels_is_refused(write, refusal):
    assert "no row has a label" in refusal(write("a.svm", " 1:2\n"))


@pytest.mark.parametrize("empty", ["", " "])
def test_a_header_keeps_unused_columns_and_empty_rows(write, empty):
    data = datasets.read(write("a.txt", f"3 3 3\n1 1:2\n{empty}\n1\n"))
    assert data.X.toarray().tolist() == [[0, 2, 0], [0, 0, 0], [0, 0, 0]]
    assert data.Y.tolist() == [[0, 1, 0], [0, 0, 0], [0, 1, 0]]


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        ("3 2 2", "line 1: the header declares 3 rows, but 2 follow"),
        ("1 2 2", "line 1: the header declares 1 rows, but 2 follow"),
        ("2 1 2", "line 3: feature 1 is out of range"),
        ("2 2 1", "line 3: label 1 is out of range"),
        ("2 2 0", "line 1: the header declares no rows or no labels"),
        ("999999999999 2 2", "rows are past the limit of 20,000,000"),
        ("2 2 999999999999", "labels are past the limit of 5,000,000"),
    ],
)
def test_a_wrong_header_is_refused(write, refusal, header, cause):
    assert cause in refusal(write("a.txt", f"{header}\n0 0:1\n1 1:1\n"))


def test_labels_too_many_for_a_dense_matrix_name_the_option(write, refusal):
    path = write("a.txt", "3000 1 100000\n" + "7 0:1\n" * 3000)
    assert "sparse_labels=True" in refusal(path)
    assert datasets.read(path, sparse_labels=True).Y.shape == (3000, 100000)
