"""A matrix of label correlations as a graph."""

from collections.abc import Sequence

import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from mlnotes._checks import check_count
from mlnotes._typing import Array, MatrixLike
from mlnotes.plots.matrix import as_matrix
from mlnotes.plots.style import axes_or_new


def label_graph(
    S: MatrixLike,
    names: Sequence[str],
    *,
    edges: int = 20,
    random_state: int = 0,
    ax: Axes | None = None,
) -> Axes:
    """Draw the strongest links between labels.

    The matrix is made symmetric, ``(S + S') / 2``. Its diagonal and the
    entries that are not positive are dropped, and the largest ``edges``
    of the remaining pairs are drawn, wider for larger values. Labels
    with no link are left out. Distances on the page mean nothing.

    Parameters
    ----------
    S : array of shape (c, c)
        Label correlations, or any other affinity.
    names : list of c str
        The labels' names, drawn as plain text.
    edges : int
        The most links to draw.
    random_state : int
        The seed of the layout.
    ax : Axes, optional
        Where to draw.

    Examples
    --------
    >>> S = [[1, 0.4, 0], [0.2, 1, 0], [0, 0, 1]]
    >>> ax = label_graph(S, ["fish", "ocean", "grass"])
    >>> [text.get_text() for text in ax.texts]
    ['fish', 'ocean']
    """
    S = as_matrix(S, "S")
    if S.shape != (len(names), len(names)):
        raise ValueError(
            f"S must be square with a row for each of the {len(names)} "
            f"names, got shape {S.shape}."
        )
    check_count(edges, "edges")
    graph = _strongest_links(S, edges)
    ax = axes_or_new(ax, height=4.4)
    ax.set_axis_off()
    ax.set(xlim=(-0.15, 1.15), ylim=(-0.06, 1.06))
    if not graph:
        ax.text(0.5, 0.5, "No two labels are linked.", ha="center")
        return ax

    place = _layout(graph, random_state)
    strength = np.array([s for *_, s in graph.edges(data="strength")])
    lines = LineCollection(
        [(place[i], place[j]) for i, j in graph.edges],
        linewidths=0.8 + 4 * strength / strength.max(),
        colors="C0",
        alpha=0.7,
    )
    ax.add_collection(lines, autolim=False)
    box = {"boxstyle": "round,pad=0.2", "fc": "white", "ec": "0.5"}
    for i, (x, y) in place.items():
        ax.text(
            x,
            y,
            str(names[i]),
            fontsize=10,
            ha="center",
            va="center",
            bbox=box,
            parse_math=False,
        )
    return ax


def _strongest_links(S: Array, edges: int) -> nx.Graph:
    i, j = np.triu_indices(len(S), k=1)
    strength = (S[i, j] + S[j, i]) / 2
    graph = nx.Graph()
    for k in np.argsort(-strength, kind="stable")[:edges]:
        if strength[k] > 0:
            graph.add_edge(int(i[k]), int(j[k]), strength=strength[k])
    return graph


def _layout(graph: nx.Graph, seed: int) -> dict[int, Array]:
    """Place the labels in the unit square, with room for their names."""
    # Distances along the graph, with unlinked parts just out of reach.
    hops = nx.floyd_warshall_numpy(graph, weight=None)
    hops[np.isinf(hops)] = max(hops[np.isfinite(hops)].max() * 0.7, 2.5)
    distance = {
        i: dict(zip(graph, row, strict=True))
        for i, row in zip(graph, hops, strict=True)
    }
    start = nx.spring_layout(graph, seed=seed)
    place = nx.kamada_kawai_layout(graph, dist=distance, pos=start)
    xy = np.array(list(place.values()))
    xy = (xy - xy.min(axis=0)) / np.maximum(np.ptp(xy, axis=0), 1e-9)
    return dict(zip(place, _pull_apart(xy), strict=True))


def _pull_apart(xy: Array) -> Array:
    """Move names up or down until no two lie on top of each other."""
    for _ in range(200):
        dx, dy = (xy[:, None] - xy[None]).transpose(2, 0, 1)
        clash = (np.abs(dx) < 0.24) & (np.abs(dy) < 0.075)
        np.fill_diagonal(clash, False)
        if not clash.any():
            break
        upwards = np.where(dy == 0, np.sign(dx), np.sign(dy))
        push = 0.004 * (clash * upwards).sum(axis=1)
        xy[:, 1] = np.clip(xy[:, 1] + push, 0, 1)
    return xy
