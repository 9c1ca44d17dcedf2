import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from mlnotes import MLLRC
from mlnotes._words import split_words
from mlnotes.features import TableFeatures

FRAME = pd.DataFrame(
    {
        "title": ["baked bread", "rye bread", None, "baking soda"],
        "body": ["a loaf", "a dark loaf", "soup", None],
        "price": [1.0, np.nan, 3.0, 2.0],
        "kind": pd.Categorical(["a", "b", None, "a"]),
    },
    index=[30, 10, 20, 40],
)


@parametrize_with_checks(
    [TableFeatures()],
    expected_failed_checks=lambda _: {
        "check_estimators_empty_data_messages": "a table may have no features"
    },
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_a_row_has_the_same_features_alone_as_in_the_fit():
    features = TableFeatures()
    together = features.fit_transform(FRAME).toarray()
    features = pickle.loads(pickle.dumps(features))
    assert together.shape[1] == len(features.get_feature_names_out())
    for i in range(4):
        alone = features.transform(FRAME.iloc[[i]]).toarray()
        assert_allclose(alone[0], together[i])


def test_unseen_words_and_categories_are_zero():
    new = FRAME.iloc[:1].assign(title="xyz", body="", price=2.0, kind="new")
    assert_allclose(TableFeatures().fit(FRAME).transform(new).toarray(), 0)


@pytest.mark.parametrize(
    "texts",
    [
        ["baked cakes", "I bake a cake", "fried fish"],
        ["我喜欢吃苹果", "苹果很甜", "明天下雨"],
        ["ฉันชอบกินข้าว", "ข้าวอร่อย", "ฝน"],
        ["ржаной ХЛЕБ", "хлеба нет", "суп"],
        ["मुझे किताब पसंद", "नई किताब", "बारिश"],
        ["about c++", "C++ again", "on c#"],
    ],
)
def test_related_texts_are_close_in_any_script(texts):
    X = TableFeatures().fit_transform(pd.DataFrame({"t": texts})).toarray()
    assert X[0] @ X[1] > 0.3 + X[0] @ X[2]


def test_vowel_signs_stay_in_their_word():
    assert split_words("नई किताब।") == ["नई", "किताब"]


def test_numbers_are_scaled_and_gaps_marked():
    X = [[1e300, 5, 1], [3e300, 5, 0], [np.nan, 5, 1]]
    expected = [[-1, 0, 1, 0], [1, 0, 0, 0], [0, 0, 1, 1]]
    assert_allclose(TableFeatures().fit_transform(X), expected)


@pytest.mark.parametrize("n", [3, 300])
def test_many_categories_stay_sparse(n):
    X = TableFeatures().fit_transform(
        pd.DataFrame({"k": pd.Categorical(range(n))})
    )
    assert sparse.issparse(X) == (n > 200)
    assert_array_equal(sparse.csr_array(X).toarray(), np.eye(n))


def test_a_sparse_matrix_only_loses_its_gaps():
    X = sparse.csr_array([[np.nan, 2], [0, 3]])
    assert_array_equal(
        TableFeatures().fit_transform(X).toarray(), [[0, 2], [0, 3]]
    )
    assert np.isnan(X[0, 0])


@pytest.mark.parametrize(
    "X",
    [
        np.empty((2, 0)),
        pd.DataFrame({"t": ["", None]}),
        pd.DataFrame({"t": ["p", "q"]}),
    ],
)
def test_nothing_to_learn_gives_no_features(X):
    assert TableFeatures().fit_transform(X).shape == (2, 0)


def test_it_leads_a_pipeline():
    Y = np.array([[1, 0], [1, 0], [0, 1], [0, 1]])
    model = make_pipeline(TableFeatures(), MLLRC(0.01, 0.01)).fit(FRAME, Y)
    assert_array_equal(model.predict(FRAME), Y)
