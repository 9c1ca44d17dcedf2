"""Text in any script to tf-idf weights of words and pieces of words."""

import re
from collections.abc import Callable, Sequence

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.preprocessing import normalize

from mlnotes._typing import Matrix
from mlnotes._words import split_words

_PIECE = 4
_WORD_WEIGHT = 0.5
_LONG_TEXT = 150  # words; longer texts do without pieces
_MAX_TERMS = 100_000


def split_pieces(word: str) -> list[str]:
    """Return the runs of four characters, which join "bake" to "baked".

    >>> split_pieces("bake")
    [' bak', 'bake', 'ake ']
    """
    word = f" {word[:40]} "
    return [
        word[k : k + _PIECE] for k in range(max(1, len(word) - _PIECE + 1))
    ]


class TextWeights:
    """The vocabulary and the weights, learned from some texts."""

    def fit_transform(self, texts: Sequence[str]) -> Matrix:
        """Learn from the texts, and return a row of length 1 for each."""
        words, counts = _count(texts)
        is_long = counts.sum() > _LONG_TEXT * len(texts)
        self.vocabularies, self.weights = [], []
        for split in [_whole] if is_long else [_whole, split_pieces]:
            terms, inside = _count(words, split)
            table = counts @ inside
            # A term of one text alone links it to no other.
            n_texts = np.bincount(table.indices, minlength=len(terms))
            common = np.argsort(-n_texts, kind="stable")[:_MAX_TERMS]
            kept = np.sort(common[n_texts[common] > 1])
            if kept.size:
                vocabulary = [terms[k] for k in kept]
                self.vocabularies.append((split, vocabulary))
                weights = TfidfTransformer(sublinear_tf=True)
                self.weights.append(weights.fit(table[:, kept]))
        return self._weigh(words, counts)

    def transform(self, texts: Sequence[str]) -> Matrix:
        """Return a row of length 1 for each text, or 0 if it is all new."""
        return self._weigh(*_count(texts))

    @property
    def names(self) -> list[str]:
        """The name of each column."""
        return [
            f"{'word' if split is _whole else 'piece'}={term}"
            for split, vocabulary in self.vocabularies
            for term in vocabulary
        ]

    def _weigh(self, words: list[str], counts: Matrix) -> Matrix:
        if not words or not self.weights:
            return sparse.csr_array((counts.shape[0], len(self.names)))
        blocks = []
        for (split, terms), weights in zip(
            self.vocabularies, self.weights, strict=True
        ):
            inside = CountVectorizer(analyzer=split, vocabulary=terms)
            block = weights.transform(counts @ inside.transform(words))
            blocks.append(block * (_WORD_WEIGHT if split is _whole else 1))
        return sparse.csr_array(normalize(sparse.hstack(blocks, format="csr")))


class NameMatch:
    """The match of texts and names: ``pieces(texts) @ shares``.

    That is the share of the name's runs of four characters which occur in
    the text, so "baked" goes some way towards "baking".

    Examples
    --------
    >>> match = NameMatch(["baking", "rye-bread"])
    >>> (match.pieces(["Baked rye bread"]) @ match.shares).toarray()
    array([[0.2, 1. ]], dtype=float32)
    """

    def __init__(self, names: Sequence[str]) -> None:
        self.terms, counts = _count(list(map(self.spoken, names)), _all_pieces)
        present = (counts > 0).astype(np.float32)
        self.shares = sparse.csr_array(
            present.T / np.float32(present.sum(axis=1).clip(1))
        )

    @staticmethod
    def spoken(name: str) -> str:
        """Put spaces where a tag has other marks between its words."""
        return re.sub(r"[-_:/]+|(?<=[a-z])(?=[A-Z])", " ", name)

    def pieces(self, texts: Sequence[str]) -> Matrix:
        """Mark, for each text, the runs of the names that it holds."""
        words, counts = _count(texts)
        if not words or not self.terms:
            return sparse.csr_array((len(texts), len(self.terms)), dtype="f4")
        inside = CountVectorizer(analyzer=split_pieces, vocabulary=self.terms)
        found = sparse.csr_array(counts @ inside.transform(words))
        return (found > 0).astype(np.float32)


def _all_pieces(text: str) -> list[str]:
    return [p for word in split_words(text) for p in split_pieces(word)]


def _whole(word: str) -> list[str]:
    return [word]


def _count(
    texts: Sequence[str], split: Callable[[str], list[str]] = split_words
) -> tuple[list[str], Matrix]:
    """Return the terms, and how often each text holds each."""
    if not any(map(split, texts)):
        return [], sparse.csr_array((len(texts), 0))
    counter = CountVectorizer(analyzer=split, dtype=np.float64)
    counts = sparse.csr_array(counter.fit_transform(texts))
    return list(counter.get_feature_names_out()), counts
