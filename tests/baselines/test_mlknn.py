import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV

from mlnotes.baselines import MLkNN


def test_a_row_is_not_its_own_neighbour_and_chances_are_normalised():
    model = MLkNN(k=1, s=1).fit([[0], [1], [10], [11]], [1, 0, 1, 0])
    np.testing.assert_allclose(
        model.predict_proba([[0.1], [0.9]]), [[0.25], [0.75]]
    )
    assert model.predict([[0.1], [0.9]]).tolist() == [[0], [1]]


def test_it_equals_the_definition_even_with_duplicate_rows():
    rng = np.random.default_rng(0)
    X, Y = rng.integers(3, size=(40, 2)), rng.integers(2, size=(40, 2))
    k, s, query = 4, 0.5, np.array([1, 2])

    def count(x, skip=None):
        order = ((X - x) ** 2).sum(axis=1).argsort(kind="stable")
        return Y[[i for i in order if i != skip][:k]].sum(axis=0)

    same = np.array([count(x, i) for i, x in enumerate(X)]) == count(query)
    absent, present = (
        (s + side.sum(axis=0))
        * (s + (same & side).sum(axis=0))
        / (s * (k + 1) + side.sum(axis=0))
        for side in (Y == 0, Y == 1)
    )
    chance = MLkNN(k, s).fit(X, Y).predict_proba([query])[0]
    assert chance == pytest.approx(present / (present + absent))


def test_set_params_and_grid_search_work(yeast):
    X, Y = yeast.X[:100], yeast.Y[:100]
    reset = clone(MLkNN().fit(X, Y)).set_params(k=3).fit(X, Y)
    np.testing.assert_array_equal(
        reset.predict_proba(X), MLkNN(k=3).fit(X, Y).predict_proba(X)
    )
    search = GridSearchCV(MLkNN(), {"k": [3, 5]}, cv=2, error_score="raise")
    assert search.fit(X, Y).best_score_ > 0.4
