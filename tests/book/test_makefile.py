"""The environment is made when it is needed, and only then."""

import os
import shutil
import subprocess

import pytest

from tests.book.chapters import ROOT

pytestmark = pytest.mark.skipif(
    os.name == "nt" or not shutil.which("make"), reason="needs make and sh"
)


@pytest.fixture
def make(tmp_path):
    for name in ("Makefile", "requirements.txt"):
        shutil.copy(ROOT / name, tmp_path)

    def run(*arguments):
        return subprocess.run(
            ["make", *arguments],
            cwd=tmp_path,
            env={"PATH": os.environ["PATH"]},
            capture_output=True,
            text=True,
        )

    return run


@pytest.mark.parametrize("target", ["book", "test", "lab"])
def test_each_target_installs_until_the_pins_are_met(make, tmp_path, target):
    assert "pip install" in make("--dry-run", target).stdout
    (tmp_path / ".venv").mkdir()
    (tmp_path / ".venv" / "installed").touch()
    assert "pip install" not in make("--dry-run", target).stdout
    os.utime(tmp_path / ".venv" / "installed", (1e9, 1e9))
    assert "pip install" in make("--dry-run", target).stdout


def test_an_unfit_python_is_refused_with_advice(make, tmp_path):
    run = make("book", "PYTHON=false")
    assert run.returncode != 0
    assert "Python 3.11 or newer" in run.stderr
    assert "make book PYTHON=" in run.stderr
    assert not (tmp_path / ".venv").exists()
