"""Fixtures for the readers' tests."""

import pytest

from mlnotes import datasets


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


@pytest.fixture
def refusal():
    """Return why a file is refused, on one line that names a file there."""

    def run(path, **options):
        with pytest.raises(ValueError) as caught:
            datasets.read(path, **options)
        message = str(caught.value)
        assert "\n" not in message and message.startswith(str(path.parent))
        return message

    return run
