"""The book's figures, in one style, and ways to show them in a notebook.

A function that draws takes an optional ``ax`` and returns the axes, so
the result can be changed with Matplotlib before :func:`show` displays it.
"""

from mlnotes.plots.curves import convergence, path
from mlnotes.plots.graph import label_graph
from mlnotes.plots.matrix import heatmap
from mlnotes.plots.notebook import show, show_source, show_table, slider
from mlnotes.plots.style import panels, use_style

__all__ = [
    "convergence",
    "heatmap",
    "label_graph",
    "panels",
    "path",
    "show",
    "show_source",
    "show_table",
    "slider",
    "use_style",
]
