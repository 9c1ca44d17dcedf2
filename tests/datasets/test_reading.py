"""The choice of a reader, and what holds for all of them."""

import bz2
import gzip
import io
import json

import numpy as np
import pytest
from scipy import sparse
from scipy.io import savemat

from mlnotes import datasets

X = [[0.5, 0], [0, -2], [3, 4], [0, 1]]
Y = [[1, 0, 1], [0, 1, 0], [0, 0, 0], [0, 0, 1]]
HEADER = (
    "@relation 't: -C -3'\n@attribute f real\n@attribute g real\n"
    "@attribute a {0,1}\n@attribute b {0,1}\n@attribute c {0,1}\n@data\n"
)
TEXTS = {
    "dense.arff": HEADER + ".5,0,1,0,1\n0,-2,0,1,0\n3,4,0,0,0\n0,1,0,0,1\n",
    "sparse.arff": HEADER
    + "{0 .5,2 1,4 1}\n{1 -2,3 1}\n{0 3,1 4}\n{1 1,4 1}\n",
    "a.svm": "0,2 1:0.5\n1 2:-2\n 1:3 2:4\n2 2:1\n",
    "xc.txt": "4 2 3\n0,2 0:0.5\n1 1:-2\n 0:3 1:4\n2 1:1\n",
}
SAMPLES = [
    "emotions-test.arff",
    "hierarchical-train.arff",
    "medical-test.arff",
    "flags.arff",
    "genbase-test.arff",
    "Music.arff",
    "Music_missing_classes.arff",
    "emotions_meka.arff",
    "yeast_test_head600.svm",
    "svmlight_multilabel.txt",
    "delicious_test_xc.txt",
    "genbase_lamda.mat",
    "flags_data_target.mat",
]


def dense(A):
    return A.toarray() if sparse.issparse(A) else A


def content(name):
    if name in TEXTS:
        return TEXTS[name].encode()
    stream = io.BytesIO()
    savemat(stream, {"X": X, "Y": Y})
    return stream.getvalue()


def assert_read(path):
    data = datasets.read(path)
    assert dense(data.X).tolist() == X and data.Y.tolist() == Y
    assert data.X.dtype == float and data.Y.dtype == int


@pytest.mark.parametrize("name", [*TEXTS, "a.mat"])
def test_packing_and_naming_do_not_matter(write, name):
    raw = content(name)
    assert_read(write(name, raw))
    assert_read(str(write(name.upper() + ".GZ", gzip.compress(raw))))
    assert_read(write(name + ".bz2", bz2.compress(raw)))
    assert_read(write("no suffix", raw))


@pytest.mark.parametrize("name", TEXTS)
@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("utf-16-be"),
        lambda text: text.replace("\n", " \t\n"),
        lambda text: text.replace(" ", "\t"),
        lambda text: text.replace(" ", "\xa0"),
        lambda text: text.replace(",", ", "),
        lambda text: "\n" + text.replace("\n", "\n\n"),
        lambda text: text + "\x1a",
        str.rstrip,
    ],
)
def test_the_way_text_is_saved_does_not_matter(write, name, save):
    assert_read(write(name, save(TEXTS[name])))


@pytest.mark.parametrize("name", [*TEXTS, "a.mat"])
def test_a_test_file_follows_the_training_rows(write, name):
    path = write(name, content(name))
    data = datasets.read(path, test=path, sparse_labels=True)
    assert isinstance(data.Y, sparse.csr_array) and data.Y.nnz == 8
    assert dense(data.X).tolist() == X + X
    assert dense(data.Y).tolist() == Y + Y and data.n_train == 4


@pytest.mark.parametrize("name", TEXTS)
def test_random_damage_is_read_or_refused_but_never_crashes(write, name):
    rng = np.random.default_rng(0)
    refused = 0
    for _ in range(150):
        text = list(TEXTS[name])
        text[rng.integers(len(text))] = rng.choice([*"{}',:?%#-e 9\n", ""])
        path = write(name.replace(".txt", ".svm"), "".join(text))
        try:
            data = datasets.read(path)
        except ValueError as error:
            refused += 1
            assert str(error).startswith(f"{path}, line ")
        else:
            assert data.X.shape == (len(data.Y), len(data.feature_names))
    assert refused > 50


@pytest.mark.parametrize("name", ["a.csv", "a.txt", "a.dat"])
def test_tables_go_to_the_table_reader_with_their_options(write, name):
    path = write(name, "time,y,z\n10:30,1,0\n11:30,0,1\n12:00,1,1\n")
    data = datasets.read(path, labels=["y"], ignore=["time"], xml=None)
    assert data.label_names == ["y"] and data.feature_names == ["z"]
    assert sparse.issparse(datasets.read(path, sparse_labels=True).Y)


@pytest.mark.parametrize(
    ("name", "option"),
    [
        ("dense.arff", "sheet"),
        ("a.svm", "labels"),
        ("a.mat", "xml"),
        ("a.csv", "test"),
        ("a.csv", "lables"),
    ],
)
def test_an_option_of_another_format_is_refused(write, refusal, name, option):
    message = refusal(write(name, content(name)), **{option: "a"})
    assert f"{option}= does not apply" in message


@pytest.mark.parametrize("name", SAMPLES)
def test_real_files_agree_with_an_independent_reader(formats, name):
    expected = json.loads((formats / "expected.json").read_text())[name]
    data = datasets.read(formats / name)
    assert data.Y.shape == (expected["rows"], expected["labels"])
    assert np.nansum(data.Y) == expected["label_positives_total"]
    assert np.isnan(data.Y).sum() == expected.get("missing_label_values", 0)
    assert expected["first_label_names"] in (None, data.label_names[:3])
    assert data.n_train == expected.get("n_train", 0)
    X = dense(data.X)
    assert X.shape[1] + (data.ids is not None) == expected["features"]
    assert np.isnan(X).sum() == expected.get("missing_feature_values", 0)
    total = expected.get("sum_X_nominal_as_written_numbers")
    if total is not None or not expected.get("nominal_features"):
        assert X.sum() == pytest.approx(total or expected["sum_X"], abs=1e-5)


def test_genbase_is_the_same_as_arff_and_as_matlab(formats, canonical):
    arff = datasets.read(formats / "genbase-test.arff")
    matlab = datasets.read(formats / "genbase_lamda.mat")
    expected = np.load(canonical / "genbase.npz")
    assert np.array_equal(arff.X, matlab.X[463:])
    assert np.array_equal(arff.Y, matlab.Y[463:])
    assert np.array_equal(matlab.Y, expected["Y"])
    assert arff.feature_names == list(expected["feature_names"])
    assert len(set(arff.ids)) == 199


@pytest.mark.parametrize("name", TEXTS)
def test_the_encoding_of_any_text_can_be_given(write, name):
    path = write(name, TEXTS[name].encode("cp500"))
    data = datasets.read(path, test=path, encoding="cp500")
    assert data.Y.tolist() == Y + Y
