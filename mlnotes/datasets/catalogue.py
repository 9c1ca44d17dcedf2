"""Data sets by name."""

from mlnotes._checks import check_choice
from mlnotes.datasets.bundled import load_yeast
from mlnotes.datasets.dataset import Dataset


def load(name: str) -> Dataset:
    """Load a data set by name.

    Examples
    --------
    >>> load("yeast")
    Dataset('yeast': 2417 rows, 103 features, 14 labels)
    """
    check_choice(name, "name", ["yeast"])
    return load_yeast()
