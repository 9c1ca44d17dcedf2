"""The package's wheel, and one zip of it with all the notebooks."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from book._ext import ROOT
from mlnotes import __version__

WHEEL = f"mlnotes-{__version__}-py3-none-any.whl"
ZIP = "mlnotes-notebooks.zip"
README = f"""\
# Multi-label learning with missing labels: the notebooks

Each notebook is a chapter, and runs without the others. With Python 3.11 or
newer, in this folder:

```sh
python -m venv .venv
.venv/bin/python -m pip install jupyterlab ./{WHEEL}
.venv/bin/jupyter-lab index.ipynb
```

On Windows, write `.venv\\Scripts\\` for `.venv/bin/`. In any other Jupyter, or
in VS Code, just open a notebook: its first cell installs the wheel. In Colab,
upload the wheel with the notebook. The package named mlnotes on the public
index is unrelated.

Solutions are folded. To run one, copy its code into a new cell.
"""


def write_wheel(folder: Path) -> None:
    # In a copy, since setuptools would pack what an earlier build left.
    with tempfile.TemporaryDirectory() as copy:
        for name in ("pyproject.toml", "setup.py", "README.md", "LICENSE"):
            shutil.copy(ROOT / name, copy)
        for name in ("mlnotes", "book/results"):
            shutil.copytree(ROOT / name, Path(copy, name))
        options = [
            "--quiet",
            "--no-deps",
            "--no-build-isolation",
            "--no-index",
        ]
        subprocess.run(
            [sys.executable, "-m", "pip", "wheel", *options, copy],
            cwd=folder,
            check=True,
        )


def write_bundle(folder: Path) -> None:
    """Add the wheel, a README and the zip to a folder of notebooks."""
    write_wheel(folder)
    (folder / "README.md").write_text(README, encoding="utf-8")
    notebooks = sorted(path.name for path in folder.glob("*.ipynb"))
    with ZipFile(folder / ZIP, "w", ZIP_DEFLATED) as bundle:
        for name in ["README.md", WHEEL, *notebooks]:
            bundle.write(folder / name, f"{Path(ZIP).stem}/{name}")
