"""`compare` runs the estimator that it is given, and reuses only its cells."""

import importlib
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from mlnotes import baselines
from mlnotes.experiments import compare
from mlnotes.experiments._runner import jobs, worker

pytestmark = pytest.mark.slow

compare = partial(compare, progress=False, seeds=[0], preprocess=None)

METHOD = """
import numpy as np
SIGN = 1
{top}
class Mine:
    SIGN = 1
    def fit(self, X, Y):
        {fit}
    def decision_function(self, X):
        return self.sign * X[:, :4]
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A folder of the user's. It writes modules, and imports the first."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")

    def write(fit, top="", others=()):
        files = {"my_method.py": METHOD.format(fit=fit, top=top)}
        for name, text in (files | dict(others)).items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text)
        importlib.invalidate_caches()
        return importlib.import_module("my_method")

    yield write
    for name in [name for name in sys.modules if name.startswith("my_")]:
        del sys.modules[name]


@pytest.fixture
def in_project(tmp_path, monkeypatch):
    """Start the worker in that folder, and with it on its path."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(jobs, "stop_idle_workers", worker.stop_idle_workers)
    worker.stop_idle_workers()


@pytest.fixture
def run(groups, tmp_path):
    """The sign that the estimator ran with, and how many cells were reused."""

    def sign(Y, scores):
        return np.sign(np.sum(scores))

    data = np.abs(groups.X), groups.Y

    def run(model, **options):
        result = compare(
            {"mine": model},
            data,
            measures=[sign],
            out=tmp_path / "out",
            **options,
        )
        assert set(result.cells.status) == {"finished"}, result.cells.message[
            0
        ]
        (found,) = set(result.cells["sign"])
        return found, result.reused

    return run


HELPER = "def sign():\n    return SIGN\n"
UNSENDABLE = "SIGNS = (s for s in [1])"
SETTINGS = {"my_settings.py": f"SIGN = 1\n{UNSENDABLE}\n{HELPER}"}
CHANGES = {
    "a global": ("self.sign = SIGN", "", "my_method.SIGN = -1"),
    "a class attribute": (
        "self.sign = self.SIGN",
        "",
        "my_method.Mine.SIGN = -1",
    ),
    "an entry": (
        "self.sign = A['a']",
        "A = {'a': 1}",
        "my_method.A['a'] = -1",
    ),
    "a function": (
        "self.sign = sign()",
        HELPER,
        "my_method.sign = lambda: -1",
    ),
    "another module": (
        "self.sign = my_settings.sign()",
        "import my_settings",
        "my_settings.SIGN = -1",
    ),
    "behind a cache and a lock": (
        "with LOCK: self.sign = sign()",
        "import functools, threading\nLOCK = threading.Lock()\n"
        f"@functools.cache\n{HELPER}",
        "my_method.SIGN = -1",
    ),
    "modules that import each other": (
        "self.sign = my_package.part.sign()",
        "import my_package.part",
        "my_package.SIGN = -1",
    ),
}
PACKAGE = {
    "my_package/__init__.py": "SIGN = 1",
    "my_package/part.py": "import my_package\nsign = lambda: my_package.SIGN",
}


@pytest.mark.parametrize("case", CHANGES)
def test_state_that_is_set_at_run_time_counts(project, run, case):
    fit, top, change = CHANGES[case]
    model = project(fit, top, SETTINGS | PACKAGE).Mine()
    assert run(model) == (1, 0)
    assert run(model) == (1, 1)
    exec(change, dict(sys.modules))
    assert run(model) == (-1, 0)


def test_a_global_that_fit_sets_reaches_its_module_and_no_other_cell(
    project, run
):
    fit = "my_settings.SIGN *= -1; self.sign = my_settings.sign()"
    model = project(fit, "import my_settings", SETTINGS).Mine()
    assert run(model, seeds=[0, 1]) == (-1, 0)


def test_an_edited_module_counts_once_it_is_reloaded(project, run):
    module = project("self.sign = 1")
    assert run(module.Mine()) == (1, 0)
    project("self.sign = -1")
    assert run(module.Mine()) == (1, 1)
    assert run(module.Mine(), fresh=True) == (1, 0)
    assert run(importlib.reload(module).Mine()) == (-1, 0)


def test_a_module_that_fit_imports_counts_as_it_is(project, run, in_project):
    fit = "self.sign = __import__('my_' + 'settings').sign()"
    model = project(fit, others=SETTINGS).Mine()
    assert [run(model), run(model)] == [(1, 0), (1, 1)]
    importlib.import_module("my_settings").SIGN = -1
    assert [run(model, seeds=[0, 1]), run(model)] == [(-1, 0), (-1, 1)]
    del sys.modules["my_settings"]
    Path("my_settings.py").write_text(f"SIGN = +1\n{HELPER}")
    assert run(model) == (1, 0)


def test_a_changed_file_reruns_only_the_method_that_reads_it(
    project, groups, tmp_path, in_project
):
    fit = "open('log', 'a').write('.'); self.sign = np.loadtxt(f'sign{1}')"
    models = {"mine": project(fit).Mine(), "ridge": baselines.Ridge()}
    results = []
    for sign in "1", "1", "-1":
        Path("sign1").write_text(sign)
        results.append(compare(models, groups, seeds=[0, 1], out="out"))
    assert [result.reused for result in results] == [0, 4, 2]
    first, _, last = (r.cells.query("method == 'mine'") for r in results)
    np.testing.assert_allclose(last.ranking_loss, 1 - first.ranking_loss)


def test_a_named_file_counts_even_if_python_does_not_open_it(
    project, run, tmp_path
):
    module = project(
        "self.sign = 1 if os.stat(PATH).st_size else -1", "import os"
    )
    module.PATH = tmp_path / "weights"
    module.PATH.write_text("some")
    assert [run(module.Mine()), run(module.Mine())] == [(1, 0), (1, 1)]
    module.PATH.write_text("")
    assert run(module.Mine()) == (-1, 0)


def test_what_cannot_be_sent_is_refused_with_the_cause(project, groups):
    model = project("next(SIGNS)", UNSENDABLE).Mine()
    (cell,) = compare([model], groups).cells.itertuples()
    assert cell.status == "failed"
    assert "generator" in cell.message and "inside fit" in cell.message


def test_it_says_how_many_cells_it_reused(groups, tmp_path, capsys):
    models = [baselines.Ridge()]
    compare(models, groups, out=tmp_path, progress=True)
    assert "Reused" not in capsys.readouterr().err
    result = compare(models, groups, seeds=[0, 1], out=tmp_path, progress=True)
    assert "Reused 1 of 2 cells" in capsys.readouterr().err
    assert "2 finished; 1 reused" in repr(result)


def test_an_edit_of_mlnotes_itself_reruns_and_keeps_the_cells(
    groups, tmp_path, monkeypatch
):
    monkeypatch.setattr(worker, "expect_code", lambda code: None)
    compare([baselines.Ridge()], groups, out=tmp_path)
    monkeypatch.setattr(jobs, "mlnotes_digest", lambda: "edited")
    assert compare([baselines.Ridge()], groups, out=tmp_path).reused == 0
    assert (tmp_path / ".resume/compare.jsonl").read_text().count('"key"') == 2
