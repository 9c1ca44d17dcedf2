"""Fixtures for the readers' tests."""

import pytest

from mlnotes import datasets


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
