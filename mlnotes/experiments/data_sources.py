"""The data of an experiment: a named set, a stand-in or a user's file."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from mlnotes._typing import Array
from mlnotes.datasets import Dataset


@dataclass(frozen=True)
class Source:
    """A data set, and the published rows to set beside its results.

    ``published`` is the paper's name for those rows, or empty.
    ``stand_in`` says that the paper's own data was different.
    """

    name: str
    data: Dataset
    published: str = ""
    stand_in: bool = False
    own: bool = False

    @cached_property
    def digest(self) -> str:
        """A hash of the features and the labels."""
        digest = hashlib.sha256()
        for matrix in (self.data.X, self.data.Y):
            digest.update(repr(matrix.shape).encode())
            for part in _contents(matrix):
                digest.update(part.tobytes())
        return digest.hexdigest()


def _contents(matrix: Any) -> list[Array]:
    if isinstance(matrix, pd.DataFrame):
        kinds = np.array([str(kind) for kind in matrix.dtypes])
        rows = pd.util.hash_pandas_object(matrix, index=False)
        return [kinds, rows.to_numpy()]
    if sparse.issparse(matrix):
        cells = sparse.csr_array(matrix).sorted_indices().tocoo()
        return [a.astype(float) for a in (cells.row, cells.col, cells.data)]
    return [np.asarray(matrix, dtype=float)]


def take_rows(X: Any, rows: Array) -> Any:
    """Some rows of an array, a sparse matrix or a data frame."""
    return X.iloc[rows] if isinstance(X, pd.DataFrame) else X[rows]


def subset(data: Dataset, rows: Array) -> Dataset:
    """Some rows of a data set."""
    X, Y = take_rows(data.X, rows), data.Y[rows]
    return replace(data, X=X, Y=Y, ids=None, n_train=0)


def first_rows(data: Dataset, n: int) -> Dataset:
    """At most the first n rows of a data set."""
    return subset(data, np.arange(min(n, data.Y.shape[0])))


def commonest_labels(data: Dataset, c: int) -> Dataset:
    """A data set with only its c commonest labels."""
    kept = np.argsort(-np.nansum(data.Y, axis=0), kind="stable")[:c]
    names = [data.label_names[k] for k in kept]
    return replace(data, Y=data.Y[:, kept], label_names=names)
