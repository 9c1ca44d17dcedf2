"""An order of the rows that comes from what they hold.

Folds, samples and ties then fall alike, however a file is sorted.
"""

import numpy as np
from scipy import sparse

from mlnotes._duplicates import row_hashes
from mlnotes._typing import Array, Matrix


def canonical_order(X: Matrix, *labels: Matrix) -> Array:
    """Sort the rows of the scaled features X, and of each label matrix.

    The leading keys are sums over a row, in which units and the order of the
    columns play no part. Single precision hides their rounding.

    Examples
    --------
    >>> canonical_order(np.array([[3.0, 1.0], [0.0, -2.0], [1.0, 0.0]]))
    array([2, 1, 0])
    """
    X = sparse.csr_array(X) if sparse.issparse(X) else X
    sums = [abs(X).sum(axis=1), *(Y @ abs(Y).sum(axis=0) for Y in labels[:1])]
    keys = [each.astype(np.float32) for each in sums]
    keys += [row_hashes(each) for each in (X.astype(np.float32), *labels)]
    return np.lexsort(keys[::-1])
