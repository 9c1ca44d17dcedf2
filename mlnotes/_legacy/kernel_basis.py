"""The kernel inside release 0.1.0's completers."""

import numpy as np

from mlnotes._typing import Array
from mlnotes.completion.ranking.design_matrix import KernelBasis


class UnorderedKernelBasis(KernelBasis):
    """It takes landmarks that are equally far in no stated order."""

    @staticmethod
    def _nearest(squared: Array, k: int) -> Array:
        near = np.argpartition(squared, k - 1, axis=1)[:, :k]
        order = np.take_along_axis(squared, near, axis=1).argsort(axis=1)
        return np.take_along_axis(near, order, axis=1)
