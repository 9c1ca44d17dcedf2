"""MATLAB files."""

import struct

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from scipy.io import savemat

from mlnotes import datasets
from mlnotes.datasets import limits

X = np.arange(20.0).reshape(5, 4)
Y = np.array([[1, 0, 0], [0, 1, 1], [0, 0, 0], [1, 1, 0], [0, 0, 1]])


@pytest.fixture
def mat(tmp_path):
    def run(compress=False, **variables):
        savemat(tmp_path / "a.mat", variables, do_compression=compress)
        return tmp_path / "a.mat"

    return run


@pytest.mark.parametrize("features", [X, X.T, sparse.csc_array(X)])
@pytest.mark.parametrize(
    "labels",
    [Y, Y.T, 2 * Y.T - 1, Y == 1, sparse.csc_array(Y.T == 1)],
)
def test_orientation_coding_and_storage_do_not_matter(mat, features, labels):
    data = datasets.read(mat(data=features, target=labels))
    assert sparse.issparse(data.X) == sparse.issparse(features)
    assert_array_equal(sparse.csr_array(data.X).toarray(), X, strict=True)
    assert_array_equal(data.Y, Y, strict=True)


@pytest.mark.parametrize(
    "names",
    [
        "train_data train_target test_data test_target",
        "X_train Y_train X_test Y_test",
        "Xtr Ytr Xte Yte",
        "X Y Xt Yt",
    ],
)
def test_the_test_part_settles_a_square_training_part(mat, names):
    parts = X[:3], Y[:3].T, X[3:], Y[3:].T
    data = datasets.read(mat(**dict(zip(names.split(), parts, strict=True))))
    assert_array_equal(data.X, X)
    assert_array_equal(data.Y, Y)
    assert data.n_train == 3


def test_a_square_label_matrix_needs_the_option(mat, refusal):
    path = mat(X=X[:3], Y=Y[:3])
    assert "transpose='labels'" in refusal(path)
    assert_array_equal(datasets.read(path, transpose="none").Y, Y[:3])
    assert_array_equal(datasets.read(path, transpose="labels").Y, Y[:3].T)


def test_unclear_variables_need_the_option(mat, refusal):
    path = mat(X=X, data=2 * X, Y=Y)
    assert "X, data, Y. Pass variables=" in refusal(path)
    assert "variables=" in refusal(path, variables=["X", "absent"])
    assert_array_equal(datasets.read(path, variables=("data", "Y")).X, 2 * X)


@pytest.mark.parametrize("kind", [object, str])
def test_names_and_unknown_labels_are_kept(mat, kind):
    names, unknown = ["sea", "forêt", "a"], np.where(Y, 1, np.nan)
    path = mat(X=X, Y=unknown, label_names=np.array(names, dtype=kind))
    data = datasets.read(path)
    assert data.label_names == names
    assert_array_equal(data.Y, unknown)


@pytest.mark.parametrize(
    ("features", "labels", "cause"),
    [
        (X, 2 * Y, "Y(1,1) is 2"),
        (X, Y - np.eye(5, 3, -2), "Y(3,1) is -1 and other entries are 0"),
        (X, Y[:2], "do not fit together: features (5, 4), labels (2, 3)"),
        (X + 1j, Y, "X does not hold real numbers"),
        (X + np.inf, Y, "X holds Inf"),
        (X.astype(object), Y, "X is a cell array"),
        (X.reshape(5, 2, 2), Y, "shape (5, 2, 2)"),
        (X[:0], Y, "X is empty"),
    ],
)
def test_wrong_content_is_named(mat, refusal, features, labels, cause):
    assert cause in refusal(mat(X=features, Y=labels))


@pytest.mark.parametrize("title", [b"MATLAB 7.3", b"MATLAB 7.0"])
def test_version_7_3_says_how_to_save_again(write, refusal, title):
    path = write("a.mat", title.ljust(124) + b"\0\2IM")
    assert "save(name, '-v7')" in refusal(path)


@pytest.mark.parametrize("compress", [False, True])
def test_a_file_cut_anywhere_is_refused(mat, write, refusal, compress):
    raw = mat(compress, X=X, Y=Y).read_bytes()
    for end in range(5, len(raw) - 8, 11):
        message = refusal(write("b.mat", raw[:end]))
        assert "damaged" in message or "variables=" in message


def test_the_size_limit_sees_through_compression(mat, refusal, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 2**20)
    path = mat(True, X=np.zeros((5, 30_000)), Y=Y)
    assert path.stat().st_size < 10_000 and "limit of 1 MiB" in refusal(path)


def test_declared_dimensions_are_refused_before_loading(mat, write, refusal):
    raw = mat(X=X, Y=Y).read_bytes()
    shapes = struct.pack("=ii", 5, 4), struct.pack("=ii", 10**6, 10**6)
    assert "dense cells" in refusal(write("b.mat", raw.replace(*shapes, 1)))


def test_a_wrong_type_tag_is_refused_before_scipy_sees_it(mat, write, refusal):
    raw = mat(X=X, Y=Y).read_bytes()
    tags = struct.pack("=II", 9, X.nbytes), struct.pack("=II", 99, X.nbytes)
    assert "wrong parts" in refusal(write("b.mat", raw.replace(*tags, 1)))


def test_other_variables_and_version_4_do_no_harm(mat):
    others = {"about": {"year": 1, "by": ["a", ""]}, "z": 1j, "e": [], "s": ""}
    path = mat(True, X=X, Y=Y, **others)
    assert_array_equal(datasets.read(path).Y, Y)
    savemat(path, {"X": X, "Y": Y.astype(float)}, format="4")
    assert_array_equal(datasets.read(path).Y, Y)
