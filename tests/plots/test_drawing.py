import itertools

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from mlnotes import plots


def test_successive_lines_differ_in_colour_and_in_dashes():
    with plt.rc_context():
        plots.use_style()
        cycle = plt.rcParams["axes.prop_cycle"].by_key()
    assert len(set(cycle["color"])) == len(set(cycle["linestyle"])) == 7


def test_three_panels_abreast_are_refused():
    with pytest.raises(ValueError, match="At most 2"):
        plots.panels(3)


@pytest.mark.parametrize(
    ("history", "optimum", "errors"),
    [
        ([-1, -2.2, -2], -2, [0.5, 0.1, 1e-10]),
        ([3, 0.5], 0, [3, 0.5]),
    ],
)
def test_convergence_draws_positive_errors(history, optimum, errors):
    ax = plots.convergence({"solver": history}, optimum)
    assert_allclose(ax.lines[0].get_ydata(), errors)
    assert ax.get_yscale() == "log"


def test_path_keeps_a_zero_weight_and_checks_shapes():
    labels = {"xlabel": "x", "ylabel": "y"}
    ax = plots.path([0, 1, 2], [5, 4, 3], names=["only"], **labels)
    assert ax.get_xscale() == "linear"
    assert ax.lines[0].get_label() == "only"
    with pytest.raises(ValueError, match="each of the 3 weights"):
        plots.path([1, 2, 3], np.ones((2, 3)), **labels)


@pytest.mark.parametrize("wrap", [np.array, pd.DataFrame, sparse.csr_array])
def test_heatmap_centres_its_colours_on_zero(wrap):
    A = np.array([[0.0, -1.0], [4.0, 2.0]])
    image = plots.heatmap(wrap(A)).images[0]
    assert_array_equal(image.get_array(), A)
    assert image.get_clim() == (-4, 4)


def test_heatmap_marks_unknown_cells_and_writes_no_minus_zero():
    ax = plots.heatmap([[np.nan, -1e-9]], digits=1)
    assert [text.get_text() for text in ax.texts] == ["?", "0.0"]


def test_heatmap_checks_its_input():
    with pytest.raises(ValueError, match="1 names for 2 rows"):
        plots.heatmap(np.eye(2), rows=["a"])
    with pytest.raises(ValueError, match="non-empty matrix"):
        plots.heatmap([1, 2])


def places(ax):
    return {text.get_text(): text.get_position() for text in ax.texts}


def test_graph_keeps_the_strongest_symmetrised_positive_links():
    S = np.eye(6) * 9
    S[0, 1], S[3, 2], S[4, 5], S[5, 4] = 0.2, 0.6, 0.9, -1.0
    assert set(places(plots.label_graph(S, "abcdef"))) == set("abcd")
    assert set(places(plots.label_graph(S, "abcdef", edges=1))) == set("cd")


def test_graph_without_links_says_so():
    ax = plots.label_graph(np.eye(2), ["a", "b"])
    assert list(places(ax)) == ["No two labels are linked."]


@pytest.mark.parametrize("seed", range(3))
def test_graph_is_repeatable_and_no_name_hides_another(seed):
    S = np.random.default_rng(seed).random((30, 30))
    names = [f"label {i}" for i in range(30)]
    ax = plots.label_graph(S, names)
    assert places(ax) == places(plots.label_graph(S, names))
    ax.figure.draw_without_rendering()
    boxes = [text.get_window_extent() for text in ax.texts]
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))


def test_graph_does_not_read_names_as_maths():
    ax = plots.label_graph(np.ones((2, 2)), [r"$\oops$", "c++"])
    ax.figure.draw_without_rendering()
    assert set(places(ax)) == {r"$\oops$", "c++"}
