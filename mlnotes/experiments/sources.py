"""The data of an experiment, from whatever the user gives."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import _safe_indexing

from mlnotes._checks import check_same_rows
from mlnotes._labels import as_labels
from mlnotes._typing import Array
from mlnotes.datasets import Dataset, load
from mlnotes.experiments._runner.source import Source

_FEWEST_ROWS = 10


def usable(name: str, data: Dataset) -> Dataset:
    """A data set with dense labels, if it is large enough to experiment on."""
    data = replace(data, Y=as_labels(data.Y))
    check_same_rows(data.X, data.Y)
    (n, d), c = data.X.shape, data.Y.shape[1]
    if n < _FEWEST_ROWS or d < 1 or c < 2:
        raise ValueError(
            f"{name} has {n} rows, {d} features and {c} labels. Experiments "
            f"need at least {_FEWEST_ROWS} rows, a feature and two labels."
        )
    return data


def as_sources(given: Any, progress: bool) -> list[Source]:
    """From names, data sets or pairs (X, Y): one, a list or a dictionary."""
    is_pair = isinstance(given, tuple) and any(
        hasattr(a, "shape") for a in given
    )
    if is_pair or isinstance(given, str | Dataset):
        given = [given]
    named = isinstance(given, Mapping)
    sources: dict[str, Source] = {}
    for key, each in given.items() if named else enumerate(given, 1):
        data = _as_dataset(each, progress)
        name = str(key) if named else data.name or f"data {key}"
        if name in sources:
            raise ValueError(
                f"Two data sets are called {name!r}. Give the data as a "
                "dictionary by name."
            )
        sources[name] = Source(name, usable(name, data))
    if not sources:
        raise ValueError("data is empty.")
    return list(sources.values())


def _as_dataset(given: Any, progress: bool) -> Dataset:
    if isinstance(given, str):
        return load(given, progress=progress)
    if isinstance(given, tuple | list) and len(given) == 2:
        given = Dataset(
            X=given[0], Y=given[1], label_names=[], feature_names=[]
        )
    if not isinstance(given, Dataset):
        raise ValueError(
            "Each data set must be a name, a Dataset or a pair (X, Y), got a "
            f"{type(given).__name__}."
        )
    X = given.X
    if sparse.issparse(X):
        X = X.tocsr()
    elif not isinstance(X, pd.DataFrame):
        X = np.asarray(X)
        if X.ndim != 2 or X.dtype.kind not in "biuf":  # texts, say
            X = pd.DataFrame(X).infer_objects().rename(columns=str)
    return replace(given, X=X)


def subset(data: Dataset, rows: Array) -> Dataset:
    """Some rows of a data set."""
    X, Y = _safe_indexing(data.X, rows), data.Y[rows]
    later = None if data.Y_later is None else data.Y_later[rows]
    return replace(data, X=X, Y=Y, Y_later=later, ids=None, n_train=0)


def first_rows(data: Dataset, n: int) -> Dataset:
    """At most the first n rows of a data set."""
    return subset(data, np.arange(min(n, data.Y.shape[0])))


def commonest_labels(data: Dataset, c: int) -> Dataset:
    """A data set with only its c commonest labels."""
    kept = np.argsort(-np.nansum(data.Y, axis=0), kind="stable")[:c]
    names = [data.label_names[k] for k in kept]
    later = None if data.Y_later is None else data.Y_later[:, kept]
    return replace(data, Y=data.Y[:, kept], Y_later=later, label_names=names)
