"""Write the autograder archive, which Gradescope and ``grade`` both run."""

import json
import shutil
import subprocess
import sys
import tempfile
import tomllib
from contextlib import chdir
from importlib.metadata import version
from pathlib import Path

from nbformat import NotebookNode
from packaging.requirements import Requirement

from assignments.tooling.masters import ROOT
from assignments.tooling.versions import tests_of

# Where Gradescope unpacks the files of an archive.
ON_GRADESCOPE = "/autograder/source/files"


def build_wheel(folder: Path) -> Path:
    """Build mlnotes into ``folder``, from a copy and with no network."""
    source = folder / "source"
    shutil.copytree(ROOT / "mlnotes", source / "mlnotes")
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    code = "from setuptools import build_meta as b; b.build_wheel('..')"
    command = [sys.executable, "-c", code]
    done = subprocess.run(command, cwd=source, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"The wheel did not build:\n{done.stderr}")
    return next(folder.glob("mlnotes-*.whl"))


def requirements(wheel: Path) -> list[str]:
    """The wheel, by path, and the versions of what it runs on here."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    needs = project["project"]["dependencies"]
    names = [Requirement(need).name for need in needs]
    pins = [f"{name}=={version(name)}" for name in [*names, "clarabel"]]
    return [*pins, "ipykernel", f"{ON_GRADESCOPE}/{wheel.name}"]


def write_archive(
    solutions: NotebookNode, seed: str, path: Path, wheel: Path | None = None
) -> None:
    """Pack the tests. Without the wheel, the archive runs only here."""
    from otter.generate import main as generate  # slow to import

    path = path.resolve()
    config = {"assignment_name": solutions.metadata.otter.assignment_name}
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        Path("tests").mkdir()
        for name, source in tests_of(solutions).items():
            seeded = f"{source}\nCOURSE_SEED = {seed!a}\n"
            Path("tests", f"{name}.py").write_text(seeded, encoding="utf-8")
        Path("otter_config.json").write_text(json.dumps(config))
        if wheel:
            shutil.copy(wheel, ".")
            Path("requirements.txt").write_text("\n".join(requirements(wheel)))
        generate(
            output_path=str(path),
            files=[wheel.name] if wheel else [],
            python_version="{}.{}".format(*sys.version_info),
        )
