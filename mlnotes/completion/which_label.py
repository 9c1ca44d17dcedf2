"""Step 3: given that a label is missing from a row, which one is it?

A softmax over the absent labels weighs the clues. It is never told how many
labels a row should have, so it is sound whether or not rows keep a quota.
"""

import numpy as np

from mlnotes._typing import Array
from mlnotes.completion.cross_fitting import Puzzles
from mlnotes.optim.newton import newton
from mlnotes.optim.result import Result


def choose(z: Array, shown: Array) -> tuple[Array, Array]:
    """Softmax of the scores z over the labels that are not shown.

    Returns
    -------
    q : ndarray of shape (n, c)
        Each row sums to 1, or to 0 if it shows every label.
    log_total : ndarray of shape (n,)
        The log of the sum of ``exp(z)`` over the absent labels.

    Examples
    --------
    >>> choose(np.log([[9, 3, 1]]), np.array([[True, False, False]]))[0]
    array([[0.  , 0.75, 0.25]])
    """
    z = np.where(shown, -np.inf, z.astype(float))
    top = np.where(shown.all(axis=1), 0, z.max(axis=1))
    q = np.exp(z - top[:, None])
    total = np.maximum(q.sum(axis=1), 1)  # the top label alone gives 1
    return q / total[:, None], top + np.log(total)


def fit_choice(puzzles: Puzzles, prior: Array) -> Result:
    """Find the weights of the clues that make the answers most likely."""
    asked = puzzles.covered
    shown, answer = puzzles.shown[asked], puzzles.answer[asked]
    clues = puzzles.clues[asked].astype(float)
    cells = clues.reshape(-1, len(prior))
    right = clues[np.arange(len(answer)), answer].sum(axis=0)

    def loss(w: Array) -> tuple[float, Array, Array]:
        q, log_total = choose((cells @ w).reshape(shown.shape), shown)
        mean = (q[:, None, :] @ clues)[:, 0]  # of each puzzle's clues
        hessian = cells.T @ (q.reshape(-1, 1) * cells) - mean.T @ mean
        return log_total.sum() - right @ w, mean.sum(axis=0) - right, hessian

    return newton(loss, prior)
