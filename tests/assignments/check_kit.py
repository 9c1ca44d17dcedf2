"""What is handed out, in new environments outside the checkout.

It installs packages, and takes minutes. ``make check-assignments`` runs it.
"""

import os
import re
import shutil
import subprocess
import sys
import zipfile

import nbformat
import otter
import pytest
from nbformat.v4 import new_code_cell

from assignments.tooling.build import build
from assignments.tooling.kit import KIT
from assignments.tooling.masters import ROOT, all_masters
from assignments.tooling.notebook_code import EXPERIMENT
from book._ext.bundle import WHEEL
from tests.assignments.course import SEED, fill_in

# Otter knows Colab by the shell's name, and the first cell by its module.
COLAB = """\
import shutil, sys, types
colab = sys.modules["google.colab"] = types.ModuleType("google.colab")
colab.files = types.SimpleNamespace(upload=lambda: shutil.copy({kit!r}, "."))
sys.modules.setdefault("google", types.ModuleType("google"))
type(get_ipython()).__repr__ = lambda self: "<google.colab._shell.Shell>"
"""


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    build(SEED, folder)
    return folder


def test_the_kit_has_all_it_needs_and_no_solution(dist):
    with zipfile.ZipFile(dist / f"{KIT}.zip") as kit:
        names = [name.removeprefix(f"{KIT}/") for name in kit.namelist()]
        packed = zipfile.ZipFile(kit.open(f"{KIT}/{WHEEL}")).namelist()
        texts = [kit.read(f"{KIT}/{n}").decode() for n in names if n != WHEEL]
    others = {name for name in names if not name.startswith("tests/")}
    notebooks = [master.name for master in all_masters()]
    assert others == {"README.md", "requirements.txt", WHEEL, *notebooks}
    assert all(name.startswith("mlnotes") for name in packed)
    secrets = rf"{SEED}|SOLUTION|Rubric|hidden=True|{re.escape(str(ROOT))}"
    assert not re.search(secrets, "\n".join(texts))


@pytest.mark.parametrize("master", all_masters(), ids=lambda m: m.stem)
def test_an_archive_stands_alone(master, dist):
    with zipfile.ZipFile(dist / "autograder" / f"{master.stem}.zip") as files:
        names = files.namelist()
        (wheel,) = (name for name in names if name.endswith(".whl"))
        text = {n: files.read(n).decode() for n in names if n != wheel}
        packed = zipfile.ZipFile(files.open(wheel)).namelist()
    assert {"setup.sh", "run_autograder"} <= set(names)
    assert "mlnotes/datasets/data/yeast.csv.gz" in packed
    mentions = re.findall(r"\S*mlnotes\S*", text["environment.yml"])
    assert mentions == [f"/autograder/source/{wheel}"]
    assert not any(str(ROOT) in t or str(dist) in t for t in text.values())
    assert all(SEED in text[n] for n in names if n.startswith("tests/"))


@pytest.mark.parametrize("master", all_masters(), ids=lambda m: m.stem)
def test_otter_accepts_a_notebook_that_is_alone_in_its_folder(
    master, dist, tmp_path, monkeypatch
):
    shutil.copy(dist / "student" / master.name, tmp_path)
    monkeypatch.chdir(tmp_path)
    grader = otter.Notebook(
        tests_dir=str(dist / "student/tests" / master.stem)
    )
    assert "not defined" in repr(grader.check("q0", {}))


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Run a program of a new environment, which has only Jupyter."""
    folder = tmp_path_factory.mktemp("environment")
    pins = (ROOT / "requirements.txt").read_text().removeprefix("-e .\n")
    (folder / "pins.txt").write_text(pins)
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("MLNOTES", "PYTHON", "JUPYTER"))
    }
    environment["PATH"] = f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}"
    environment["PIP_CONSTRAINT"] = str(folder / "pins.txt")
    environment["PIP_COMPILE"] = "false"  # most modules are never imported

    def run(program, *arguments, cwd=folder, check=True):
        done = subprocess.run(
            [folder / "bin" / program, *arguments],
            cwd=cwd,
            env=environment,
            capture_output=True,
            text=True,
        )
        assert not (check and done.returncode), done.stderr[-3000:]
        return done

    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    run("pip", "install", "--quiet", "nbclient", "ipykernel")
    return run


@pytest.fixture(scope="module")
def notebook(dist):
    """The kit's assignment 4, with one slip and without its experiment."""
    made, solutions = (
        nbformat.read(dist / folder / "04-smo.ipynb", 4)
        for folder in ("student", "solutions")
    )
    fill_in(made, solutions, ("z >= eta, lam", "z > eta, lam"))
    made.cells = [c for c in made.cells if EXPERIMENT not in c.source]
    return made


def check_results(run, path):
    run("jupyter-execute", "--inplace", path.name, cwd=path.parent)
    checks = {
        cell.source: cell.outputs[-1].data["text/plain"]
        for cell in nbformat.read(path, 4).cells
        if cell.source.startswith("grader.check")
    }
    assert "All test cases passed" in checks['grader.check("q0")']
    assert "All test cases passed" in checks['grader.check("q4")']
    assert "Leaving a kink" in checks['grader.check("q2")']


def test_alone_a_notebook_asks_for_the_kit(run, notebook, tmp_path):
    nbformat.write(notebook, tmp_path / "a.ipynb")
    done = run("jupyter-execute", "a.ipynb", cwd=tmp_path, check=False)
    assert f"Put {KIT}.zip beside this notebook" in done.stderr


def test_under_another_name_it_installs_runs_and_checks(
    run, notebook, dist, tmp_path
):
    assert run("python", "-c", "import mlnotes", check=False).returncode
    shutil.unpack_archive(dist / f"{KIT}.zip", tmp_path / "my course")
    path = tmp_path / "my course" / KIT / "04-smo (1).ipynb"
    nbformat.write(notebook, path)
    check_results(run, path)
    needs = "install", "--dry-run", "--no-deps", "-r", "requirements.txt"
    run("pip", *needs, cwd=path.parent)


def test_alone_beside_the_kits_zip_it_runs(run, notebook, dist, tmp_path):
    shutil.copy(dist / f"{KIT}.zip", tmp_path)
    nbformat.write(notebook, tmp_path / "04-smo.ipynb")
    check_results(run, tmp_path / "04-smo.ipynb")


def test_on_colab_it_asks_for_the_kit_and_does_the_same(
    run, notebook, dist, tmp_path
):
    run("pip", "uninstall", "--yes", "mlnotes", "otter-grader")
    mock = new_code_cell(COLAB.format(kit=str(dist / f"{KIT}.zip")))
    seen = new_code_cell('assert grader.interpreter.name == "COLAB"')
    cells = [mock, *notebook.cells, seen]
    path = tmp_path / "Copy of 04-smo.ipynb"
    nbformat.write(
        nbformat.v4.new_notebook(cells=cells, metadata=notebook.metadata), path
    )
    check_results(run, path)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_readmes_example_runs_from(run, dist, tmp_path, source):
    if source == "git" and not (ROOT / ".git").exists():
        pytest.skip("this is no clone")
    places = {"wheel": dist / "student" / WHEEL, "git": f"git+{ROOT.as_uri()}"}
    run("pip", "uninstall", "--yes", "mlnotes")
    run("pip", "install", "--quiet", places[source])
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    example = re.search(r"(?s)```python\n(.*?)```", readme)[1]
    printed = run("python", "-c", example, cwd=tmp_path).stdout
    before, after, loss = map(float, printed.split())
    assert before + 0.2 < after and loss < 0.2
