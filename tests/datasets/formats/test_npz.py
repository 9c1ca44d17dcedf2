"""NumPy's archives."""

import io
import zipfile

import numpy as np
import pytest
from scipy import sparse

from mlnotes import datasets

X, Y = np.arange(12.0).reshape(4, 3), np.array([[1, 0], [0, 1]] * 2)


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
@pytest.mark.parametrize("labels", [Y, Y == 1, 2 * Y - 1, Y.T])
@pytest.mark.parametrize("name", ["a.npz", "download"])
def test_arrays_are_found_by_their_names(tmp_path, save, labels, name):
    with open(tmp_path / name, "wb") as file:
        save(file, X=X.astype("f4"), y=labels, label_names=["été", "b"])
    data = datasets.read(tmp_path / name)
    assert np.array_equal(data.X, X) and np.array_equal(data.Y, Y)
    assert data.label_names == ["été", "b"]


def test_parts_unknown_entries_and_other_names(tmp_path):
    path, unknown = tmp_path / "a.npz", np.where(Y, 1, [0, np.nan])
    np.savez(path, X_train=X, Y_train=unknown, X_test=X, Y_test=Y)
    data = datasets.read(path)
    assert data.n_train == 4 and np.isnan(data.Y).sum() == 2
    np.savez(path, X, Y)
    with pytest.raises(ValueError, match="arr_0, arr_1. Pass variables="):
        datasets.read(path)
    assert datasets.read(path, variables=["arr_0", "arr_1"]).Y.shape == (4, 2)


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"X": sparse.csr_array(X)}, "X is a object array"),
        ({"Y": Y + 1}, r"Y\[0, 0\]"),
        ({"Y": Y[:1]}, "do not fit"),
        ({"Y": Y[:, 0]}, r"shape \(4,\)"),
        ({"label_names": np.array(["a", "b"], object)}, "not safe to open"),
    ],
)
def test_what_is_no_data_set_is_named(tmp_path, arrays, cause):
    np.savez(tmp_path / "a.npz", **{"X": X, "Y": Y} | arrays)
    with pytest.raises(ValueError, match=cause):
        datasets.read(tmp_path / "a.npz")


def test_damage_one_sparse_matrix_and_a_huge_array(tmp_path):
    path = tmp_path / "a.npz"
    np.savez(path, X=X, Y=Y)
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(ValueError, match="no whole NumPy archive"):
        datasets.read(path)
    sparse.save_npz(path, sparse.csr_array(X))
    with pytest.raises(ValueError, match="one sparse matrix"):
        datasets.read(path)
    header = {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)}
    np.lib.format.write_array_header_1_0(content := io.BytesIO(), header)
    with zipfile.ZipFile(path, "w") as file:
        file.writestr("X.npy", content.getvalue())
    with pytest.raises(ValueError, match="larger than the limit"):
        datasets.read(path)
