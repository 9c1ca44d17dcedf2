"""What is known about items apart from their tags: features, texts, names."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from mlnotes._typing import Array, Matrix
from mlnotes.features.embeddings import Encoder, embed
from mlnotes.features.scaling import Scaler, typical_length
from mlnotes.features.table import TableFeatures
from mlnotes.features.text import NameMatch


@dataclass(frozen=True)
class Items:
    """Some items, as the stack sees them.

    Attributes
    ----------
    views : list of matrices
        The scaled features, and then any embeddings of the texts.
    matches : list of pairs of matrices
        The product of a pair, of shape (n, c), says how well each item's
        text matches each label's name.
    whole : ndarray or True
        False for the columns of the first view that are pieces of words.
    """

    views: list[Matrix]
    matches: list[tuple[Matrix, Matrix]]
    whole: Array | bool = True

    def __getitem__(self, rows: Array | slice) -> "Items":
        return Items(
            [view[rows] for view in self.views],
            [(texts[rows], names) for texts, names in self.matches],
            self.whole,
        )


class Describer:
    """Turn a matrix or a table into `Items`.

    Only a table has texts, so only there can ``names`` and ``encoder`` help.
    """

    whole: Array | bool = True

    def __init__(
        self,
        names: Sequence[str] | None,
        encoder: Encoder | None,
        verbose: bool,
    ) -> None:
        self.names, self.encoder, self.verbose = names, encoder, verbose

    def fit_transform(self, X: Matrix | pd.DataFrame) -> Items:
        """Learn the scales and the vocabulary from X, and describe it."""
        features, self.table, self.match, self.meanings = X, None, None, None
        if isinstance(X, pd.DataFrame):
            self.table = TableFeatures()
            features = _with_a_column(self.table.fit_transform(X))
        texts = self._texts(X)
        if self.encoder is not None and texts is None:
            raise ValueError(
                "The encoder has nothing to read: X must be a list of texts, "
                "or a data frame with a column of text."
            )
        if self.names is not None and texts is not None:
            self.match = NameMatch(self.names)
            if self.encoder is not None:
                words = [self.match.spoken(name) for name in self.names]
                self.meanings = embed(words, self.encoder)
        # A table's words are already weighted. Scaling them again would make
        # a measurement of any word that every text has.
        is_weighted = texts is not None and sparse.issparse(features)
        self.scaler = None if is_weighted else Scaler().fit(features)
        if is_weighted and self.table:
            self.length = typical_length(features)
            columns = self.table.get_feature_names_out()
            self.whole = np.array([name[:6] != "piece=" for name in columns])
        return self._items(features, texts)

    def transform(self, X: Matrix | pd.DataFrame) -> Items:
        """Describe new rows."""
        features = _with_a_column(self.table.transform(X)) if self.table else X
        return self._items(features, self._texts(X))

    def _texts(self, X: Matrix | pd.DataFrame) -> list[str] | None:
        return self.table._whole_texts(X) if self.table else None

    def _items(self, features: Matrix, texts: list[str] | None) -> Items:
        if self.scaler:
            items = Items([self.scaler.transform(features)], [])
        else:
            items = Items([features / self.length], [], self.whole)
        if texts is None:
            return items
        if self.match:
            items.matches.append((self.match.pieces(texts), self.match.shares))
        if self.encoder is not None:
            vectors = embed(texts, self.encoder, self.verbose)
            items.views.append(vectors.astype(float))
            if self.meanings is not None:
                items.matches.append((vectors, self.meanings.T))
        return items


def has_texts(X: Matrix | pd.DataFrame) -> bool:
    """Whether X has a column that holds neither numbers nor categories."""
    plain = ["number", "bool", "category"]
    return (
        isinstance(X, pd.DataFrame)
        and not X.select_dtypes(exclude=plain).empty
    )


def _with_a_column(X: Matrix) -> Matrix:
    return X if X.shape[1] else np.zeros((X.shape[0], 1))
