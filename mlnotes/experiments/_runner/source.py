"""A named data set, known by a hash of its content."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from mlnotes._typing import Array
from mlnotes.datasets.dataset import Dataset


@dataclass(frozen=True)
class Source:
    """The data of a job."""

    name: str
    data: Dataset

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
        jobs = sparse.csr_array(matrix).sorted_indices().tocoo()
        return [a.astype(float) for a in (jobs.row, jobs.col, jobs.data)]
    return [np.asarray(matrix, dtype=float)]
