"""A user's tagged items, from any file that `datasets.read` takes."""

import re
from dataclasses import dataclass, replace
from difflib import get_close_matches
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse

from mlnotes._labels import as_observed_csr
from mlnotes._typing import Array, Matrix, PathLike
from mlnotes.datasets import Dataset
from mlnotes.datasets.input_file import InputFile, unpacked_name
from mlnotes.datasets.reading import file_format, read_file
from mlnotes.datasets.tables.cells import fold, quoted
from mlnotes.datasets.tables.column_names import is_title
from mlnotes.datasets.tables.new_items import read_like
from mlnotes.datasets.tables.reader import Reading, TableOptions
from mlnotes.suggestions.keys import Keys

RARE = 5  # a label on fewer rows is too rare to learn


@dataclass(frozen=True)
class Collection:
    """A file that has been read: its data, and its cells if it is a table.

    Tags that are ``excluded``, or on fewer than ``min_count`` items, are left
    out of ``observed``, ``names`` and ``counts``, and so of the model.
    ``data`` has them all. New items instead keep the tags that are ``chosen``
    for the collection that is learnt from.
    """

    source: InputFile
    options: dict[str, Any]
    data: Dataset
    reading: Reading | None
    min_count: int = 0
    excluded: tuple[int, ...] = ()
    chosen: Array | None = None

    @classmethod
    def read(
        cls, path: PathLike, encoding: str | None = None, **options: Any
    ) -> Self:
        """Read a file, with `datasets.read`'s options as they are typed.

        The texts in a list may then hold commas, and ``labels`` a number.
        """
        source = InputFile(path, encoding)
        options = {k: v for k, v in options.items() if v is not None}
        # The reader of tables splits lists itself: a name may hold a comma.
        if file_format(source) != "table":
            for name, value in options.items():
                if isinstance(value, list):
                    options[name] = re.split(
                        r"\s*,\s*", ",".join(value).strip()
                    )
            if re.fullmatch(r"-?\d+", ",".join(options.get("labels", []))):
                options["labels"] = int(options["labels"][0])
        return cls(source, options, *read_file(source, **options))

    def read_new(self, path: PathLike) -> "Collection":
        """Read the items to tag from a second file, as this one was read."""
        if "test" in self.options:
            raise ValueError("give new= or test=, not both.")
        source, old = InputFile(path, self.source.encoding), self.data
        if self.reading:
            reading = read_like(
                source, self.reading, TableOptions(**self.options)
            )
            return Collection(
                source, {}, reading.data, reading, chosen=self.kept
            )
        # As a test part, they get the same columns.
        both, _ = read_file(self.source, test=path, **self.options)
        (n, d), c = old.X.shape, old.Y.shape[1]
        names = both.feature_names[:d], both.label_names[:c]
        if names != (old.feature_names, old.label_names):
            raise source.error(
                "its columns are not numbered as the tagged file's."
            )
        data = replace(
            both,
            X=both.X[n:, :d],
            Y=both.Y[n:],
            feature_names=old.feature_names,
            ids=both.ids and both.ids[n:],
            name=unpacked_name(path).stem,
        )
        return Collection(source, {}, data, None, chosen=self.kept)

    @cached_property
    def all_tags(self) -> Matrix:
        """The 0/1 CSR array of the tags that are there, rare ones too."""
        return as_observed_csr(self.data.Y)

    @cached_property
    def kept(self) -> Array:
        """The columns of `all_tags` that the model works with."""
        if self.chosen is not None:
            return self.chosen
        common = np.flatnonzero(self.all_tags.sum(axis=0) >= self.min_count)
        return np.setdiff1d(common, self.excluded)

    def excluding(self, wanted: list[str]) -> "Collection":
        """Leave out the tags given by name, in a list ``a,b`` or as ``a*``."""
        names = list(map(fold, self.data.label_names))

        def find(part: str) -> list[int]:
            if fold(part) in names:
                return [names.index(fold(part))]
            if "," in part:
                return [
                    k for p in part.split(",") if p.strip() for k in find(p)
                ]
            found = [
                k for k, n in enumerate(names) if fnmatchcase(n, fold(part))
            ]
            if not found:
                close = get_close_matches(part, self.data.label_names)
                hint = f"; did you mean {quoted(close)}?" if close else "."
                raise ValueError(f"exclude_tags=: no item has {part!r}{hint}")
            return found

        found = {k for part in wanted for k in find(part)}
        return replace(self, excluded=tuple(sorted(found)))

    @cached_property
    def observed(self) -> Matrix:
        """The columns of `all_tags` that are `kept`."""
        return self.all_tags[:, self.kept]

    @cached_property
    def names(self) -> list[str]:
        """The tag of each column of `observed`."""
        return [self.data.label_names[k] for k in self.kept]

    @cached_property
    def n_tags(self) -> int:
        """The number of tags that any item has."""
        return len(np.unique(self.all_tags.indices))

    @property
    def n_untagged(self) -> int:
        """The number of items that have none of the `kept` tags."""
        return int(np.sum(np.diff(self.observed.indptr) == 0))

    def widen(self, Y: Matrix) -> Matrix:
        """Turn a CSR array shaped like `observed` to the shape of all tags."""
        parts = Y.data, self.kept[Y.indices], Y.indptr
        return sparse.csr_array(parts, shape=self.all_tags.shape)

    @cached_property
    def items(self) -> list[str]:
        """The name of each row: its id, or else its number from 1."""
        numbers = range(1, self.data.Y.shape[0] + 1)
        return self.data.ids or list(map(str, numbers))

    @cached_property
    def keys(self) -> Keys:
        """What each item is known by when the file has changed."""
        return Keys(self.data, self.reading, self.items, self.all_tags)

    @cached_property
    def counts(self) -> Array:
        """The number of items that have each tag."""
        return self.observed.sum(axis=0).astype(int)

    @property
    def notes(self) -> list[str]:
        """What the reader decided on the way."""
        if self.reading:
            return self.reading.table.notes
        return [self.source.note] if self.source.note else []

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

    def text_of(self, row: int) -> str:
        """Return a row's first text, by which a person knows it."""
        return next(iter(self.texts_of(row)), "")

    def texts_of(self, row: int) -> list[str]:
        """Return a row's texts, a title first."""
        return [cells[row] for cells in self._texts if cells[row]]

    def columns_as(self, *roles: str) -> dict[str, list[str]]:
        """Return the cells of a table's columns that have these roles."""
        if not self.reading:
            return {}
        table = self.reading.table
        return {
            name: cells
            for name, cells in zip(table.names, table.columns, strict=True)
            if self.data.roles.get(name) in roles
        }

    @cached_property
    def _texts(self) -> list[list[str]]:
        texts = self.columns_as("text")
        return [texts[n] for n in sorted(texts, key=lambda n: not is_title(n))]

    def unknown_cells(self) -> int:
        """Count the labels that the file marks as unknown."""
        return int(np.isnan(self.data.Y.data).sum())

    def feature_gaps(self) -> int:
        """Count the missing values among the features."""
        X = self.data.X
        if hasattr(X, "isna"):
            return int(X.isna().sum().sum())
        return int(np.isnan(X if isinstance(X, np.ndarray) else X.data).sum())
