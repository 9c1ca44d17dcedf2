"""A notebook's test fails when it should, and only then."""

import re
import shutil

import pytest

from tests.book.chapters import BOOK, ROOT, run_nbval, write

pytestmark = pytest.mark.slow

PLOT_AND_PRINT = """\
import time
import matplotlib.pyplot as plt
plt.figure(figsize={size}).gca().plot([0, {loss}])
print("loss", flush=True)
time.sleep(0.1)
print({loss})
assert round({loss}, 3) == 0.153
"""
CELLS = {
    "plain": PLOT_AND_PRINT.format(size=(4, 3), loss=0.153),
    "resized": PLOT_AND_PRINT.format(size=(2, 2), loss=0.153),
    "changed": PLOT_AND_PRINT.format(size=(4, 3), loss=0.163),
    "overflow": "import numpy as np\nnp.exp(1000.0)",
    "stopped early": (
        "from mlnotes.optim import solve_smo\n"
        "solve_smo(np.eye(3), [0, 0, 0], 1.0, 1.0, max_iter=1)"
    ),
}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("nbval")
    (folder / "book").mkdir()
    write(folder / "book" / "cells.ipynb", *CELLS.values())
    return run_nbval(folder, "-rA").stdout


def outcome(report, name):
    number = list(CELLS).index(name)
    return re.search(rf"^([A-Z]+) \S+::Cell {number}\b", report, re.M)[1]


def test_figure_size_and_split_output_do_not_matter(report):
    assert outcome(report, "plain") == outcome(report, "resized") == "PASSED"


def test_a_changed_result_fails(report):
    assert outcome(report, "changed") == "FAILED"


def test_a_warning_fails(report):
    assert outcome(report, "overflow") == "FAILED"
    assert outcome(report, "stopped early") == "FAILED"
    assert "RuntimeWarning" in report and "ConvergenceWarning" in report


def test_the_time_is_reported(report):
    assert float(re.search(r"([\d.]+) s  total", report)[1]) >= 0.3


@pytest.mark.parametrize(
    ("chapter", "module", "right", "wrong"),
    [
        ("03-proximal-maps", "prox", "(length, tau)", "(length, 0.99 * tau)"),
        ("09-alignment-smo", "smo", "Q, p / a,", "Q, -p / a,"),
    ],
    ids=["threshold in the shrinkage", "sign in SMO"],
)
def test_a_broken_solver_fails_its_chapter(
    tmp_path, chapter, module, right, wrong
):
    shutil.copytree(ROOT / "mlnotes", tmp_path / "mlnotes")
    path = tmp_path / "mlnotes" / "optim" / f"{module}.py"
    source = path.read_text(encoding="utf-8")
    assert source.count(right) == 1, "The solver changed: update this test."
    path.write_text(source.replace(right, wrong), encoding="utf-8")
    (tmp_path / "book").mkdir()
    shutil.copy(BOOK / f"{chapter}.ipynb", tmp_path / "book")

    run = run_nbval(tmp_path, "--exitfirst")
    assert run.returncode == 1
    assert "AssertionError" in run.stdout
