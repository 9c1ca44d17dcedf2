"""WELLMINUS: WELL with one similarity for all labels."""

import numpy as np

from mlnotes.well.estimator import WELL
from mlnotes.well.similarity import DEFAULT_PULL


class WELLMinus(WELL):
    """WELL without kernel alignment, that is ``WELL(gamma=np.inf)``.

    Its parameters and attributes are those of `mlnotes.WELL`, less the
    ones that concern alignment.

    Examples
    --------
    >>> X, y = [[0], [0], [5], [9]], [1, 0, 0, 0]
    >>> WELLMinus(width=1).fit(X, y).transduction_.ravel()
    array([1, 1, 0, 0])
    """

    def __init__(
        self,
        alpha: float = 100.0,
        beta: float = 10.0,
        *,
        width: float | str = "auto",
        pull: float = DEFAULT_PULL,
        similarity: str = "rbf",
        block_size: int | str | None = "auto",
        qp_solver: str = "auto",
        verbose: bool = False,
        zeros: str = "auto",
    ) -> None:
        super().__init__(
            alpha,
            beta,
            np.inf,
            width=width,
            pull=pull,
            similarity=similarity,
            block_size=block_size,
            qp_solver=qp_solver,
            verbose=verbose,
            zeros=zeros,
        )
