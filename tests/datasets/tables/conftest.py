import pytest

from mlnotes import datasets


@pytest.fixture
def table(tmp_path):
    """Save text or bytes under a name, and read it."""

    def read(content, name="t.csv", **options):
        raw = content if isinstance(content, bytes) else content.encode()
        (tmp_path / name).write_bytes(raw)
        return datasets.read(tmp_path / name, **options)

    return read


@pytest.fixture
def tags_of():
    """The set of tags of each row."""
    return lambda data: [
        {name for name, y in zip(data.label_names, row, strict=True) if y == 1}
        for row in data.Y
    ]
