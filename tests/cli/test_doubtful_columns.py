"""A column that is only guessed to be a label is not written to in doubt."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mlnotes import datasets
from mlnotes.datasets.input_file import InputFile
from mlnotes.datasets.reading import read_file

TAGS = ["sea", "sun", "sand", "rain", "snow"]


def shop(seed, feature=None, scattered=False):
    """Two tags or so on most items, and none on a quarter."""
    rng = np.random.default_rng(seed)
    kind = rng.integers(5, size=200)
    Y = np.eye(5, dtype=int)[kind] | np.eye(5, dtype=int)[(kind + 1) % 5]
    Y &= rng.random(Y.shape) < 0.85
    Y[rng.random(200) < 0.25 if scattered else slice(150, None)] = 0
    frame = pd.DataFrame(Y, columns=TAGS)
    if feature:
        frame.insert(5 * (seed % 2), feature, (rng.random(200) < 0.6) * 1)
    frame.insert(0, "price", kind + rng.random(200))
    frame.to_csv("shop.csv", index=False)
    return frame


def doubt():
    return read_file(InputFile("shop.csv"))[1].doubt


@pytest.mark.parametrize("scattered", [False, True])
def test_only_a_feature_is_doubted(command, scattered):
    for seed in range(10):
        shop(seed, None, scattered)
        assert not doubt()
        shop(seed, "stock", scattered)
        assert doubt().startswith("'stock' is set on rows")


@pytest.mark.parametrize(
    "name, values", [("new", ["yes", "no"]), ("is_new", [1, 0])]
)
def test_a_name_or_spelling_is_a_reason_too(command, name, values):
    frame = shop(0)
    frame[name] = np.where(frame.sea == 1, *values)
    frame.to_csv("shop.csv", index=False)
    assert doubt().startswith(repr(name))


def test_the_refusal_names_options_that_work(command):
    before = shop(0, "in_stock")
    line = "complete shop.csv --completed done.csv --keep-rate 0.7"
    err = command(line, status=1).err
    assert not Path("done.csv").exists()
    without, including = re.findall(r"--labels '(.*?)'", err)
    command(f"{line} --labels {without}")
    after = pd.read_csv("done.csv")
    assert after.in_stock.equals(before.in_stock)
    assert after.sea.sum() > before.sea.sum()
    command(f"{line} --labels {including}")


def test_columns_that_repeat_the_tags_are_no_features(command):
    frame = shop(0, "stock")
    frame["tags"] = frame[TAGS].dot(pd.Index(TAGS) + ";")
    frame.to_csv("shop.csv", index=False)
    assert datasets.read("shop.csv").feature_names == ["price", "stock"]
