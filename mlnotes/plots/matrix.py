"""A matrix as a picture."""

from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.image import AxesImage
from matplotlib.ticker import MaxNLocator
from scipy import sparse

from mlnotes._typing import Array, MatrixLike
from mlnotes.plots.style import axes_or_new


def heatmap(
    A: MatrixLike,
    *,
    rows: Sequence[str] | None = None,
    columns: Sequence[str] | None = None,
    xlabel: str = "column",
    ylabel: str = "row",
    title: str = "",
    digits: int | None = None,
    limit: float | None = None,
    colorbar: bool | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw a matrix: white is 0, blue positive, red negative, grey NaN.

    Parameters
    ----------
    A : array of shape (m, n)
        The matrix, such as labels or label correlations.
    rows, columns : list of str, optional
        Names in place of the indices.
    xlabel, ylabel, title : str
        The axes' labels and the title.
    digits : int, optional
        Write each value in its entry, with this many decimals.
    limit : float, optional
        The magnitude with the darkest colour; by default the largest.
        Give panels the same one to make them comparable.
    colorbar : bool, optional
        By default there is one, unless ``A`` is 0/1 or ``digits`` is set.
    ax : Axes, optional
        Where to draw.

    Examples
    --------
    >>> ax = heatmap([[1, 0.5]], columns=["fish", "ocean"], digits=1)
    >>> [text.get_text() for text in ax.texts]
    ['1.0', '0.5']
    """
    A = as_matrix(A, "A")
    known = A[np.isfinite(A)]
    limit = limit or float(np.abs(known).max(initial=0)) or 1.0
    ax = axes_or_new(ax, height=3.8)
    image = ax.imshow(
        A,
        cmap=colormaps["RdBu"].with_extremes(bad="0.6"),
        vmin=-limit,
        vmax=limit,
        aspect="equal" if A.shape[0] == A.shape[1] else "auto",
        interpolation="nearest" if max(A.shape) <= 400 else "antialiased",
    )
    ax.set(xlabel=xlabel, ylabel=ylabel, title=title)
    ax.spines[:].set(visible=True, color="0.6")
    _name_ticks(ax.yaxis, rows, A.shape[0], "rows")
    _name_ticks(ax.xaxis, columns, A.shape[1], "columns")
    if columns is not None and sum(len(str(c)) + 1 for c in columns) > 22:
        ax.tick_params(axis="x", labelrotation=90)
    if digits is not None:
        _write_values(ax, A, digits, limit)
    if colorbar is None:
        colorbar = digits is None and not np.isin(known, (0, 1)).all()
    if colorbar:
        _add_colorbar(ax, image, signed=bool((known < -1e-3 * limit).any()))
    return ax


def as_matrix(A: MatrixLike, name: str) -> Array:
    """Return a dense matrix of floats that has something to draw."""
    A = np.asarray(A.toarray() if sparse.issparse(A) else A, dtype=float)
    if A.ndim != 2 or A.size == 0:
        raise ValueError(
            f"{name} must be a non-empty matrix, got shape {A.shape}."
        )
    return A


def _name_ticks(
    axis: Axis, names: Sequence[str] | None, size: int, what: str
) -> None:
    if names is None:
        axis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    elif len(names) == size:
        axis.set_ticks(range(size), names, fontsize=11 if size <= 10 else 9)
    else:
        raise ValueError(f"Got {len(names)} names for {size} {what}.")


def _write_values(ax: Axes, A: Array, digits: int, limit: float) -> None:
    for (i, j), value in np.ndenumerate(A):
        text = "?" if np.isnan(value) else f"{value:z.{digits}f}"
        ax.text(
            j,
            i,
            text.replace("-", "\N{MINUS SIGN}"),
            color="white" if abs(value) > 0.6 * limit else "black",
            fontsize=11 if A.shape[1] <= 6 else 9,
            ha="center",
            va="center",
            in_layout=False,
        )


def _add_colorbar(ax: Axes, image: AxesImage, signed: bool) -> None:
    bar = ax.figure.colorbar(image, cax=ax.inset_axes((1.04, 0, 0.05, 1)))
    if not signed:
        bar.ax.set_ylim(bottom=0)
