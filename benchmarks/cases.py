"""The data sets and masks on which the completer is measured."""

import os
import warnings
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np

from mlnotes import datasets
from mlnotes._typing import Array, Matrix
from mlnotes.masks import MASKS

ROWS = 1200
SEEDS = (0, 1, 2)
DEVELOPMENT = ["yeast", "enron", "emotions", "tmc2007_500", "cal500"]
# No constant was chosen by looking at these.
HELD_OUT = ["medical", "scene", "image", "flags", "corel5k"]
HISTORIES = ["emoji-history", "lucide-history", "mdi-history"]
HELD_OUT_HISTORY = "fontawesome-history"


def _with_features(name: str) -> Callable[[Matrix, Array, int], Array]:
    if name == "stopped":
        return lambda X, Y, seed: MASKS[name](Y, random_state=seed, X=X)
    return lambda X, Y, seed: MASKS[name](Y, random_state=seed)


HABITS = {name: _with_features(name) for name in MASKS if name != "unknown"}


def available(names: list[str]) -> list[str]:
    """Leave out flags, with a warning, unless its file can be found."""
    if "flags" in names and not _flags().exists():
        warnings.warn(
            "flags is left out: put Mulan's flags.arff and flags.xml in the "
            "folder that MLNOTES_FORMATS names.",
            stacklevel=2,
        )
        return [name for name in names if name != "flags"]
    return names


@cache
def load(name: str) -> tuple[Matrix, Array]:
    """The first `ROWS` rows, with the labels that occur in them."""
    if name == "flags":
        data = datasets.read(_flags())
    else:
        data = datasets.load(name, progress=False)
    X, Y = data.X[:ROWS], data.Y[:ROWS]
    if hasattr(X, "isna"):
        X = datasets.TableFeatures().fit_transform(X)
    return X, Y[:, Y.any(axis=0)]


@cache
def history(name: str) -> tuple[Matrix, Array, Array]:
    """The features, the old tags, and those with the later ones added."""
    data = datasets.load(name)
    return data.X, data.Y, np.maximum(data.Y, data.Y_later)


def _flags() -> Path:
    return Path(os.environ.get("MLNOTES_FORMATS", "."), "flags.arff")
