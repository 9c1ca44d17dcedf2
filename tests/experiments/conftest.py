import shutil
import subprocess

import pytest

from mlnotes import datasets
from mlnotes.experiments._runner import jobs, worker


@pytest.fixture(scope="session", autouse=True)
def _no_process_is_left():
    yield
    worker.stop_idle_workers()


@pytest.fixture(autouse=True)
def _one_process_serves_every_run(monkeypatch):
    monkeypatch.setattr(jobs, "stop_idle_workers", lambda: None)


@pytest.fixture
def groups():
    return datasets.make_label_groups(60, 5, 2, 2, flip=0.1, random_state=0)[0]


@pytest.fixture
def compile_latex(tmp_path):
    """Compile a document, which must fit its pages."""
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not installed")

    def run(document):
        (tmp_path / "document.tex").write_text(document, encoding="utf-8")
        command = ["pdflatex", "-interaction=nonstopmode", "document.tex"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True)
        log = done.stdout.decode(errors="replace")
        assert done.returncode == 0, log
        assert "Overfull" not in log and "too large" not in log, log

    return run
