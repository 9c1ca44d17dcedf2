"""How like the tagged items is an item that shows no label?

What was learnt from them says nothing about an item of another kind, or about
an empty one. Its probabilities are multiplied by its familiarity.
"""

import numpy as np
from scipy import sparse

from mlnotes._blocks import row_blocks
from mlnotes._typing import Array, Matrix
from mlnotes.completion.mechanisms import EPSILON
from mlnotes.completion.ranking.design_matrix import Design, KernelBasis
from mlnotes.completion.ranking.items import Items
from mlnotes.regression.kernels import rbf, squared_distances

# An item is familiar unless it is less like the tagged items than all but
# this share of them are like the rest.
UNUSUAL = 0.05


class SharedWords:
    """The share of a sparse row's squared length that other tagged rows use.

    Only the ``whole`` columns count: most texts share pieces of words.
    """

    def __init__(self, X: Matrix, whole: Array | bool) -> None:
        users = (X != 0).sum(axis=0)
        self.whole, self.is_used = whole & np.full(len(users), True), users > 0
        self.usual = np.quantile(self._share(X, users > 1), UNUSUAL)

    def __call__(self, X: Matrix) -> Array:
        if self.usual == 0:  # even tagged rows often share no word
            return np.sign(X.power(2) @ self.is_used)
        return self._share(X, self.is_used) / self.usual

    def _share(self, X: Matrix, is_used: Array) -> Array:
        squares = X.power(2)
        length = (squares @ self.whole).clip(EPSILON)
        return squares @ (self.whole & is_used) / length


class NearestLandmark:
    """A dense row's kernel similarity to the nearest tagged landmark."""

    def __init__(self, landmarks: Array, width: float) -> None:
        self.landmarks, self.width = landmarks, width
        K = rbf(squared_distances(landmarks), width)
        np.fill_diagonal(K, 0)
        self.usual = np.quantile(K.max(axis=1), UNUSUAL)

    def __call__(self, X: Array) -> Array:
        if len(self.landmarks) == 1:  # there are no features
            return np.zeros(len(X))
        nearest = [
            squared_distances(X[rows], self.landmarks).min(axis=1)
            for rows in row_blocks(len(X), len(self.landmarks))
        ]
        similarity = rbf(np.concatenate(nearest), self.width)
        return similarity / max(self.usual, EPSILON)


class Familiarity:
    """Between 0 and 1 for each item, by the view in which it is highest."""

    def __init__(self, tagged: Items, designs: list[Design]) -> None:
        self.measures: list[SharedWords | NearestLandmark] = []
        for X, design in zip(tagged.views, designs, strict=True):
            basis = design.basis
            if sparse.issparse(X):
                distinct = np.unique(design.groups, return_index=True)[1]
                self.measures.append(SharedWords(X[distinct], tagged.whole))
            elif isinstance(basis, KernelBasis):
                near = NearestLandmark(basis.landmarks, basis.width)
                self.measures.append(near)

    def __call__(self, items: Items) -> Array:
        if not items.views[0].shape[0]:
            return np.ones(0)
        pairs = zip(self.measures, items.views, strict=True)
        return np.max([each(X) for each, X in pairs], axis=0).clip(EPSILON, 1)
