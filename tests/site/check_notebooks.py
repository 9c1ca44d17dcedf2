"""Every reader's notebook, alone in a folder, with only the wheel and Jupyter.

`make check-notebooks` runs this. It installs packages, and takes minutes.
"""

import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import nbformat
import pytest

from book._ext.bundle import WHEEL, ZIP
from tests.book.chapters import BOOK, ROOT, read, run_module, write

NAMES = sorted(path.name for path in BOOK.glob("*.ipynb"))
SEED = re.compile(r"(default_rng\(|random_state=|\bseed ?= ?)(\d+)")
SOLUTION = re.compile(r"<details>.*?</details>", re.DOTALL)
CODE = re.compile(r"^```python\n(.*?)\n```$", re.DOTALL | re.MULTILINE)


def with_solutions_and_other_seeds(notebook):
    """Run each solution too, but let no other cell see what it defines."""

    def reseed(source):
        return SEED.sub(lambda seed: f"{seed[1]}{int(seed[2]) + 1}", source)

    cells = []
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cells.append(reseed(cell.source))
            continue
        for solution in SOLUTION.findall(cell.source):
            code = reseed("\n".join(CODE.findall(solution)))
            cells.append(f"exec({code!r}, dict(globals()))")
    notebook.cells = list(map(nbformat.v4.new_code_cell, cells))
    return notebook


@pytest.fixture(scope="module")
def unzipped(tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("MLNOTES_REPOSITORY", raising=False)
        run = run_module(ROOT, "book._ext.draft", site)
    assert run.returncode == 0, run.stdout
    shutil.unpack_archive(site / "notebooks" / ZIP, site)
    return site / ZIP.removesuffix(".zip")


@pytest.fixture(scope="module")
def jupyter(tmp_path_factory):
    """Return a function that runs a notebook in a new environment."""
    folder = tmp_path_factory.mktemp("jupyter")
    pins = (ROOT / "requirements.txt").read_text().removeprefix("-e .\n")
    (folder / "pins.txt").write_text(pins)
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("MLNOTES", "PYTHON", "JUPYTER"))
    }
    environment.update(
        PATH=f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}",
        PIP_CONSTRAINT=str(folder / "pins.txt"),
        PIP_COMPILE="0",  # most modules are never imported
        # An empty folder, where the book must not download anything.
        MLNOTES_DATA=str(folder / "data"),
    )
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    install = ["install", "--quiet", "nbclient", "ipykernel"]
    subprocess.run([folder / "bin/pip", *install], env=environment, check=True)

    def execute(path):
        run = subprocess.run(
            [folder / "bin/jupyter-execute", "--inplace", path.name],
            cwd=path.parent,
            env=environment,
            capture_output=True,
            text=True,
            timeout=1200,
        )
        assert not (folder / "data").exists()
        return run

    return execute


@pytest.fixture(scope="module")
def first_runs(jupyter, unzipped, tmp_path_factory):
    """The first cell without the wheel, and then beside it."""
    path = tmp_path_factory.mktemp("first") / "first.ipynb"
    first_cell = read(unzipped / "index.ipynb").cells[1].source
    write(path, first_cell, "import mlnotes.book")
    without = jupyter(path)
    shutil.copy(unzipped / WHEEL, path.parent)
    return without, jupyter(path), path.read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def runs(jupyter, unzipped, first_runs, tmp_path_factory):
    paths = {}
    for name in NAMES:
        paths[name] = tmp_path_factory.mktemp("alone") / name
        notebook = with_solutions_and_other_seeds(read(unzipped / name))
        nbformat.write(notebook, paths[name])
    with ThreadPoolExecutor(2) as pool:
        return dict(zip(paths, pool.map(jupyter, paths.values()), strict=True))


def test_the_first_cell_asks_for_the_wheel_and_then_installs_it(first_runs):
    without, beside, printed = first_runs
    assert without.returncode != 0
    assert f"Put {WHEEL} beside this notebook" in without.stderr
    assert beside.returncode == 0, beside.stderr
    # Colab reads this line of pip's, to offer a restart if one is needed.
    assert "Successfully installed" in printed


@pytest.mark.parametrize("name", NAMES)
def test_the_notebook_runs_alone(runs, name):
    assert runs[name].returncode == 0, runs[name].stderr[-3000:]


@pytest.mark.parametrize("name", NAMES)
def test_its_markdown_is_plain_and_its_links_lead_somewhere(unzipped, name):
    for cell in read(unzipped / name).cells:
        assert "tags" not in cell.metadata
        if cell.cell_type == "markdown":
            prose = CODE.sub("", cell.source)
            assert not re.search(r":::|\}`|\)=\n|\$\$ \(|%s", prose), prose
            assert prose.count("<details>") == prose.count("</details>")
            for target in re.findall(r"\]\(([\w-]+\.\w+)\)", prose):
                assert (unzipped / target).exists()
