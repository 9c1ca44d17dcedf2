"""Given that a label is missing from a row, which one is it?

A softmax over the absent labels weighs the scores. It is never assumed how
many labels a row should have, so it is sound under every mechanism.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from mlnotes._typing import Array
from mlnotes.optim.newton import newton
from mlnotes.optim.result import Result

# The weight of |w - prior|^2 / 2 in each fit: about 20 examples' worth.
REGULARISATION = 5.0
# The prior weight of an input that should help, beside the main one's 1.
PRIOR_WEIGHT = 0.4
# The weights are few, so they are fitted on a sample of this many entries.
SAMPLE_ENTRIES = 600_000


def prior_weights(names: Sequence[str], main: str) -> Array:
    """The weights of these inputs before any row is seen.

    Inputs of one name share their weight, since they are correlated.

    Examples
    --------
    >>> prior_weights(["frequency", "ridge", "ridge", "vote"], main="ridge")
    array([0. , 0.5, 0.5, 0.4])
    """
    known = {main: 1.0, "constant": 0.0, "frequency": 0.0}
    weights = [known.get(name, PRIOR_WEIGHT) for name in names]
    return np.divide(weights, [names.count(name) for name in names])


def softmax(z: Array, shown: Array) -> tuple[Array, Array]:
    """The softmax of z over the labels that are not shown.

    Returns
    -------
    q : ndarray of shape (n, c)
        Each row sums to 1, or to 0 if it shows every label.
    log_total : ndarray of shape (n,)
        The log of the sum of ``exp(z)`` over the absent labels.

    Examples
    --------
    >>> softmax(np.log([[9, 3, 1]]), np.array([[True, False, False]]))[0]
    array([[0.  , 0.75, 0.25]])
    """
    z = np.where(shown, -np.inf, z.astype(float))
    top = np.where(shown.all(axis=1), 0, z.max(axis=1))
    q = np.exp(z - top[:, None])
    total = np.maximum(q.sum(axis=1), 1)  # the top label alone gives 1
    return q / total[:, None], top + np.log(total)


def fit_softmax(
    scores: Array, shown: Array, answer: Array, prior: Array
) -> Result:
    """Find the weights of the scores that make the answers most likely.

    Parameters
    ----------
    scores : ndarray of shape (k, p, c)
        k scores for each label of p examples.
    shown : ndarray of shape (p, c)
        True for the labels that cannot be the answer.
    answer : ndarray of shape (p,)
        The label that was held out.
    prior : ndarray of shape (k,)
        The weights that the regulariser pulls towards.
    """
    scores = scores.astype(float)
    entries = scores.reshape(len(prior), -1)
    right = scores[:, np.arange(len(answer)), answer].sum(axis=1)

    def loss(w: Array) -> tuple[float, Array, Array]:
        q, log_total = softmax((w @ entries).reshape(shown.shape), shown)
        weighted = q * scores
        mean = weighted.sum(axis=2)  # of each example's scores
        hessian = weighted.reshape(entries.shape) @ entries.T - mean @ mean.T
        return log_total.sum() - right @ w, mean.sum(axis=1) - right, hessian

    return newton(loss, prior, REGULARISATION)


def fit_logistic(
    inputs: Array, y: Array, prior: Array, offset: Array | float = 0.0
) -> Result:
    """Fit ``P(y = 1) = expit(offset + inputs @ w)`` by maximum likelihood."""
    inputs = inputs.astype(float)

    def loss(w: Array) -> tuple[float, Array, Array]:
        z = offset + inputs @ w
        p = expit(z)
        value = np.sum(np.logaddexp(0, z) - y * z)
        return value, (p - y) @ inputs, inputs.T * (p * (1 - p)) @ inputs

    return newton(loss, prior, REGULARISATION)
