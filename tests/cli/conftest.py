from types import SimpleNamespace

import pytest

from mlnotes.cli import main


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    """Run the command in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("MLNOTES_DEBUG", raising=False)

    def run(line, status=0):
        code = main(line.split())
        out, err = capsys.readouterr()
        assert code == status, err
        if status:
            assert err.startswith("mlnotes: ") and err.count("\n") == 1
        return SimpleNamespace(out=out, err=err)

    return run
