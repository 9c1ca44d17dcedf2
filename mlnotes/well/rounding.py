"""From a fractional f to labels: the threshold that is best by (1)."""

import numpy as np

from mlnotes._typing import Array


def entry_costs(
    f: Array, y: Array, K: Array, alpha: float, beta: float
) -> Array:
    """The change in (1) as each row joins the label, in order of f.

    A row that joins pays 1, stops paying beta if it is
    observed, mends its edges to the rows that are in already and
    cuts those to the rows that are still out.
    """
    place = np.argsort(np.argsort(-f, kind="stable"))
    earlier = place[None, :] < place[:, None]
    uncut = np.einsum("ij,ij->i", K, earlier)
    cut = K.sum(axis=1) - K.diagonal() - uncut
    return 1 - beta * y + 2 * alpha * (cut - uncut)


def best_threshold(f: Array, costs: Array) -> float:
    """The threshold at which ``f >= threshold`` has the lowest (1).

    It is infinite if no set beats the empty one.
    """
    order = np.argsort(-f, kind="stable")
    ranked, total = f[order], costs[order].cumsum()
    # Rows with equal f join together: compare only after the last of them.
    last = np.append(ranked[1:] < ranked[:-1], True)
    thresholds = np.append(np.inf, ranked[last])
    return float(thresholds[np.append(0.0, total[last]).argmin()])


def round_by_threshold(
    f: Array, y: Array, K: Array, alpha: float, beta: float
) -> Array:
    """The best 0/1 vector among all the thresholds of f."""
    costs = entry_costs(f, y, K, alpha, beta)
    return (f >= best_threshold(f, costs)).astype(float)
