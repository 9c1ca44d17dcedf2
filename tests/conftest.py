"""Fixtures for all the tests."""

import os
from pathlib import Path

import pytest

from mlnotes import datasets


@pytest.fixture(scope="session")
def yeast():
    return datasets.load("yeast")


def _folder(variable, holds):
    if not os.environ.get(variable) or not Path(os.environ[variable]).is_dir():
        pytest.skip(f"{variable} does not name a folder with {holds}")
    return Path(os.environ[variable])


@pytest.fixture(scope="session")
def mirror():
    return _folder("MLNOTES_DATA", "the downloaded data sets")


@pytest.fixture(scope="session")
def formats():
    return _folder("MLNOTES_FORMATS", "sample files and expected.json")


@pytest.fixture(scope="session")
def canonical():
    return _folder("MLNOTES_CANONICAL", "the data sets as .npz arrays")


@pytest.fixture
def write(tmp_path):
    """Write text or bytes to a new file, and return its path."""

    def run(name, content):
        path = tmp_path / name
        path.write_bytes(
            content.encode() if isinstance(content, str) else content
        )
        return path

    return run
