"""Curves: a solver's progress, and a solution along a range of weights."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from mlnotes.plots.style import axes_or_new


def convergence(
    histories: Mapping[str, ArrayLike],
    optimum: float,
    *,
    floor: float = 1e-10,
    ax: Axes | None = None,
) -> Axes:
    """Plot ``|objective - optimum| / |optimum|`` on a log scale.

    Parameters
    ----------
    histories : dict of str to array
        For each solver, its objective at each iteration.
    optimum : float
        The reference value, usually CVXPY's. If it is 0, the error is
        absolute.
    floor : float
        Smaller errors are drawn at this level: the reference is not
        exact either.
    ax : Axes, optional
        Where to draw.

    Examples
    --------
    >>> ax = convergence({"IALM": [4.0, 2.2, 2.02]}, optimum=2.0)
    >>> ax.lines[0].get_ydata().round(2)
    array([1.  , 0.1 , 0.01])
    """
    if not np.isfinite(optimum):
        raise ValueError(f"optimum must be finite, got {optimum!r}.")
    ax = axes_or_new(ax)
    for name, history in histories.items():
        error = np.abs(np.asarray(history) - optimum) / (abs(optimum) or 1)
        marker = "o" if len(error) <= 25 else ""
        ax.semilogy(np.maximum(error, floor), marker=marker, label=name)
    kind = "relative" if optimum else "absolute"
    ax.set(xlabel="iteration", ylabel=f"{kind} error of objective")
    ax.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    ax.grid(axis="y")
    ax.legend()
    return ax


def path(
    weights: ArrayLike,
    values: ArrayLike,
    *,
    xlabel: str,
    ylabel: str,
    names: Sequence[str] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot a regularisation path: quantities against a penalty weight.

    Parameters
    ----------
    weights : array of shape (m,)
        The weights. Their axis is logarithmic if all are positive.
    values : array of shape (m,) or (m, k)
        A row for each weight, such as the singular values of S.
    xlabel, ylabel : str
        The axes' labels.
    names : list of k str, optional
        Names for a legend. Without them, all curves look alike.
    ax : Axes, optional
        Where to draw.

    Examples
    --------
    >>> ax = path([1, 10], [[3, 2], [1, 0]], xlabel="weight", ylabel="size")
    >>> len(ax.lines), ax.get_xscale()
    (2, 'log')
    """
    weights = np.asarray(weights, dtype=float)
    curves = np.atleast_2d(np.asarray(values, dtype=float).T)
    if curves.shape[1] != len(weights):
        raise ValueError(
            f"values needs a row for each of the {len(weights)} weights, "
            f"got {curves.shape[1]}."
        )
    if names is not None and len(names) != len(curves):
        raise ValueError(f"Got {len(names)} names for {len(curves)} curves.")
    ax = axes_or_new(ax)
    if names is None:
        ax.plot(weights, curves.T, "-", color="C0", linewidth=1.4)
    else:
        ax.plot(weights, curves.T, label=list(names))
        ax.legend()
    scale = "log" if (weights > 0).all() else "linear"
    ax.set(xlabel=xlabel, ylabel=ylabel, xscale=scale)
    return ax
