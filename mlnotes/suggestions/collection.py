"""A user's tagged items, from any file that `datasets.read` takes."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from mlnotes._files import Source
from mlnotes._labels import as_observed_csr
from mlnotes._typing import Array, Matrix
from mlnotes.datasets import Dataset
from mlnotes.datasets.reading import read_source
from mlnotes.tables.reader import Reading

RARE = 5  # a label on fewer rows is too rare to learn


@dataclass(frozen=True)
class Collection:
    """A data set with sparse labels, and its cells if it was a table.

    Tags on fewer than ``min_count`` items are left out of ``observed``,
    ``names`` and ``counts``, and so of the model. ``data`` has them all.
    """

    data: Dataset
    reading: Reading | None = None
    min_count: int = 0

    @cached_property
    def all_tags(self) -> Matrix:
        """The 0/1 CSR array of the tags that are there, rare ones too."""
        return as_observed_csr(self.data.Y)

    @cached_property
    def _kept(self) -> Array:
        return np.flatnonzero(self.all_tags.sum(axis=0) >= self.min_count)

    @cached_property
    def observed(self) -> Matrix:
        """The columns of `all_tags` that are not too rare."""
        return self.all_tags[:, self._kept]

    @cached_property
    def names(self) -> list[str]:
        """The tag of each column of `observed`."""
        return [self.data.label_names[k] for k in self._kept]

    @cached_property
    def n_tags(self) -> int:
        """The number of tags that any item has."""
        return len(np.unique(self.all_tags.indices))

    def widen(self, Y: Matrix) -> Matrix:
        """Turn a CSR array shaped like `observed` to the shape of all tags."""
        parts = Y.data, self._kept[Y.indices], Y.indptr
        return sparse.csr_array(parts, shape=self.all_tags.shape)

    @cached_property
    def items(self) -> list[str]:
        """The name of each row: its id, or else its number from 1."""
        numbers = range(1, self.data.Y.shape[0] + 1)
        return self.data.ids or list(map(str, numbers))

    @cached_property
    def counts(self) -> Array:
        """The number of items that have each tag."""
        return self.observed.sum(axis=0).astype(int)

    @property
    def notes(self) -> list[str]:
        """What the reader decided on the way."""
        return self.reading.table.notes if self.reading else []

    def columns_by_role(self) -> dict[str, list[str]]:
        """Return the names of the columns under what they were taken for."""
        if not self.data.roles:
            roles = {
                "feature": self.data.feature_names,
                "label": self.data.label_names,
            }
            return {role: names for role, names in roles.items() if names}
        roles = {}
        for name, role in self.data.roles.items():
            roles.setdefault(role, []).append(name)
        return roles

    def tags_of(self, row: int) -> list[str]:
        """Return the tags that a row has."""
        start, stop = self.all_tags.indptr[row : row + 2]
        tags = self.all_tags.indices[start:stop]
        return [self.data.label_names[k] for k in tags]

    def text_of(self, row: int) -> str:
        """Return a row's first text, by which a person knows it."""
        return next((cells[row] for cells in self._texts if cells[row]), "")

    @cached_property
    def _texts(self) -> list[list[str]]:
        if not self.reading:
            return []
        table = self.reading.table
        names = self.columns_by_role().get("text", [])
        return [table.columns[table.names.index(name)] for name in names]

    def unknown_cells(self) -> int:
        """Count the labels that the file marks as unknown."""
        return int(np.isnan(self.data.Y.data).sum())

    def feature_gaps(self) -> int:
        """Count the missing values among the features."""
        X = self.data.X
        if hasattr(X, "isna"):
            return int(X.isna().sum().sum())
        return int(np.isnan(X if isinstance(X, np.ndarray) else X.data).sum())


def open_collection(source: Source, **options: Any) -> Collection:
    """Read a file, with the options of `datasets.read`."""
    return Collection(*read_source(source, sparse_labels=True, **options))
