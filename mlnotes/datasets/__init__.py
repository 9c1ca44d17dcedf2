"""Data sets: bundled, generated, downloaded or read from a file."""

from mlnotes.datasets.catalogue import load
from mlnotes.datasets.dataset import Dataset
from mlnotes.datasets.generators import make_digit_pictures, make_label_groups
from mlnotes.datasets.reading import read
from mlnotes.features import TableFeatures

__all__ = [
    "Dataset",
    "TableFeatures",
    "load",
    "make_digit_pictures",
    "make_label_groups",
    "read",
]
