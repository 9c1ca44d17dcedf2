import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from mlnotes._labels import as_labels, as_observed, as_observed_csr


def test_nested_lists_are_rows_and_a_vector_is_one_label():
    assert as_labels([[0, 1], [1, 0]]).tolist() == [[0, 1], [1, 0]]
    assert as_labels([1, -1]).tolist() == [[1], [0]]


@pytest.mark.parametrize(
    "Y",
    [
        [[1, None], [0, 1]],
        [[1, np.nan], [-1, 1]],
        pd.DataFrame({"a": [True, False], "b": [None, True]}, dtype="boolean"),
        sparse.csr_matrix([[1, np.nan], [0, 1]]),
    ],
)
def test_unknown_is_kept_or_read_as_not_observed(Y):
    assert_array_equal(as_labels(Y), [[1, np.nan], [0, 1]])
    assert_array_equal(as_observed(Y), np.eye(2))
    assert_array_equal(as_observed_csr(Y).toarray(), np.eye(2))


@pytest.mark.parametrize("read", [as_labels, as_observed_csr])
@pytest.mark.parametrize(
    ("Y", "message"),
    [
        ([[0, 2], [1]], "differ in length.*binary matrix"),
        ([[0, 1], [2, 0]], r"Y\[1, 0\] is 2.*binary matrix"),
        (sparse.csr_array([[0, 1], [2, 0]]), r"Y\[1, 0\] is 2"),
        ([[0, np.inf]], r"Y\[0, 1\] is inf"),
        ([["cat", "dog"]], r"Y\[0, 0\] is 'cat'"),
        ([[1, 0, -1]], r"Y\[0, 2\] is -1 and other entries are 0"),
        (sparse.csr_array([[1, 0, -1]]), r"Y\[0, 2\] is -1"),
        (np.zeros((3, 0)), "shape"),
    ],
)
def test_other_values_are_refused_by_cell(read, Y, message):
    with pytest.raises(ValueError, match=message):
        read(Y)
