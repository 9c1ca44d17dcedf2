"""Newton's method for a smooth convex loss of a few variables."""

from collections.abc import Callable

import numpy as np

from mlnotes._typing import Array
from mlnotes.optim.result import Result, finish

MAX_ITER = 100

Loss = Callable[[Array], tuple[float, Array, Array]]


def newton(loss: Loss, prior: Array, weight: float) -> Result:
    """Minimise ``loss(w) + weight / 2 |w - prior|^2``.

    ``loss`` is convex and returns its value, gradient and Hessian. The
    regulariser makes the minimum unique, even with no data at all.
    """

    def regularised(w: Array) -> tuple[float, Array, Array]:
        value, gradient, hessian = loss(w)
        return (
            value + weight / 2 * np.sum((w - prior) ** 2),
            gradient + weight * (w - prior),
            hessian + weight * np.eye(len(w)),
        )

    w, t = np.array(prior, dtype=float), 1.0
    value, gradient, hessian = regularised(w)
    history = [value]
    for n_iter in range(MAX_ITER):
        step = np.linalg.solve(hessian, gradient)
        if step @ gradient < 1e-3:  # twice what is left to gain
            return finish("Newton's method", w, history, n_iter, True)
        trial = regularised(w - t * step)
        if trial[0] < value:
            w, t, (value, gradient, hessian) = w - t * step, 1.0, trial
            history.append(value)
        else:
            t /= 2
    advice = "The probabilities may be inexact."
    return finish(
        "Newton's method", w, history, MAX_ITER, False, advice=advice
    )
