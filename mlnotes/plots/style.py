"""One look for every figure."""

from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mlnotes._checks import check_count

STYLE = Path(__file__).with_name("book.mplstyle")


def use_style() -> None:
    """Give every later Matplotlib figure the book's style.

    The colours ``"C0"`` to ``"C6"`` are safe for colour-blind readers,
    and successive lines also differ in their dashes.
    """
    plt.style.use(STYLE)


def panels(
    columns: int = 1, rows: int = 1, *, height: float = 3.2, **options: Any
) -> tuple[Figure, Any]:
    """Make a figure that is still legible on a phone.

    Parameters
    ----------
    columns, rows : int
        The grid of panels. At most two fit side by side.
    height : float
        The height of one row, in inches.
    **options
        Passed to ``matplotlib.pyplot.subplots``, such as ``sharey``.

    Returns
    -------
    figure, axes
        As from ``matplotlib.pyplot.subplots``.

    Examples
    --------
    >>> figure, (left, right) = panels(2)
    >>> plt.close(figure)
    """
    check_count(columns, "columns")
    if columns > 2:
        raise ValueError(
            f"At most 2 panels fit side by side, got {columns}: use rows."
        )
    width = 5.4 if columns == 1 else 6.8
    return plt.subplots(
        rows, columns, figsize=(width, height * rows), **options
    )


def axes_or_new(ax: Axes | None, height: float = 3.4) -> Axes:
    """Return ``ax``, or the axes of a new figure if it is None."""
    return panels(height=height)[1] if ax is None else ax
