"""The drawings' tags, embeddings and thumbnails describe the same rows."""

from importlib.resources import files

import numpy as np
import pytest
from sklearn.model_selection import KFold

from mlnotes import baselines, datasets, metrics


@pytest.fixture(scope="module")
def data():
    return datasets.load("clipart")


def test_every_drawing_has_a_tag_and_every_tag_twelve_drawings(data):
    assert len(set(data.ids)) == len(data.X) == len(data.Y)
    assert data.Y.any(axis=1).all() and data.Y.sum(axis=0).min() >= 12
    assert data.X.dtype == float and data.citation and data.licence


def test_the_unsuitable_drawings_are_left_out(data):
    listed = files("mlnotes.datasets") / "data" / "clipart-left-out.txt"
    unsuitable = set(listed.read_text().split())
    assert unsuitable and not unsuitable & set(data.ids)


def test_the_embeddings_predict_the_tags(data):
    def loss(model):
        folds = KFold(3, shuffle=True, random_state=0)
        scores = np.empty(data.Y.shape)
        for train, test in folds.split(data.X):
            model.fit(data.X[train], data.Y[train])
            scores[test] = model.decision_function(data.X[test])
        return metrics.ranking_loss(data.Y, scores)

    assert loss(baselines.Ridge()) < loss(baselines.LabelFrequency()) / 3


def test_the_thumbnails_are_in_the_order_of_the_rows(data):
    pictures = datasets.clipart_thumbnails()
    assert pictures.shape == (len(data.Y), 64, 64, 3)
    assert pictures.min(axis=(1, 2, 3)).max() < 250  # none is blank
    for channel, colour in (1, "green"), (2, "blue"):
        (row,) = (
            i for i, name in enumerate(data.ids) if f"balloon-{colour}" in name
        )
        assert pictures[row].mean(axis=(0, 1)).argmax() == channel
