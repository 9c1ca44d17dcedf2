"""The student kit: notebooks, public tests and the wheel, with no solution."""

import copy
import shutil
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import nbformat
from nbformat import NotebookNode

from book._ext.bundle import WHEEL
from mlnotes import __version__

KIT = "mlnotes-assignments"
OTTER = f"otter-grader=={version('otter-grader')}"
FIRST_CELL = f'''\
# It finds the public tests, and installs what is missing.
import importlib.metadata
import importlib.util
import shutil
import sys
from pathlib import Path

tests = "tests/{{name}}"
kit = Path("." if Path(tests).is_dir() else "{KIT}")
if not (kit / tests).is_dir():
    if "google.colab" in sys.modules and not list(Path().glob("{KIT}*.zip")):
        from google.colab import files

        print("Choose the kit, {KIT}.zip")
        files.upload()
    for archive in sorted(Path().glob("{KIT}*.zip"))[:1]:
        shutil.unpack_archive(archive)
if not (kit / tests).is_dir():
    raise FileNotFoundError(
        "Put {KIT}.zip beside this notebook, or move the "
        "notebook into the kit's folder. Then run this cell again."
    )

have = [(d.name, d.version) for d in importlib.metadata.distributions()]
if ("mlnotes", "{__version__}") not in have:
    %pip install ./{{kit}}/{WHEEL}
if not importlib.util.find_spec("otter"):
    %pip install {OTTER}

import otter

grader = otter.Notebook(tests_dir=str(kit.resolve() / tests))'''
README = f"""\
# The assignments

Each notebook is one assignment. Keep the folder `tests` and the `.whl` file
with them.

**On your computer**, with Python 3.11 or newer, in this folder:

```sh
python -m venv .venv
.venv/bin/python -m pip install -r requirements.txt
.venv/bin/jupyter-lab
```

On Windows, write `.venv\\Scripts\\` for `.venv/bin/`. In any other Jupyter,
or in VS Code, just open a notebook from this folder: its first cell
installs what is missing.

**On Colab**, upload a notebook and run its first cell. When it asks, choose
`{KIT}.zip`. If Colab offers to restart, accept, and run the cell again.

**To work**, replace each `...` with code, and each "Type your answer here"
with text. A `grader.check` cell runs the public tests. They give hints; the
points come from hidden tests and from a person who reads your answers.

**To hand in**, restart the kernel, run all cells, save, and upload the
`.ipynb` file. Its name does not matter.

The package named mlnotes on the public index is unrelated. Use the wheel.
"""


def handed_out(notebook: NotebookNode) -> NotebookNode:
    """A copy without its tests, and without the format that they have.

    Otter reads the metadata of a notebook that is alone in its folder, and
    refuses one of the two without the other.
    """
    notebook = copy.deepcopy(notebook)
    del notebook.metadata.otter["tests"], notebook.metadata.otter["OK_FORMAT"]
    return notebook


def write_kit(
    notebooks: Mapping[str, NotebookNode], wheel: Path, dist: Path
) -> None:
    """Write ``student/`` and its zip."""
    folder = dist / "student"
    folder.mkdir(parents=True, exist_ok=True)
    texts = {
        "README.md": README,
        "requirements.txt": f"./{WHEEL}\n{OTTER}\njupyterlab\n",
    }
    for name, notebook in notebooks.items():
        for question, source in notebook.metadata.otter.tests.items():
            texts[f"tests/{name}/{question}.py"] = source
        texts[f"{name}.ipynb"] = nbformat.writes(handed_out(notebook)) + "\n"
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    shutil.copy(wheel, folder)
    # By name, so that nothing else that lies in the folder is handed out.
    with ZipFile(dist / f"{KIT}.zip", "w", ZIP_DEFLATED) as kit:
        for name in [*texts, wheel.name]:
            kit.write(folder / name, f"{KIT}/{name}")
