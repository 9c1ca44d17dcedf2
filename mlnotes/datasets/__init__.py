"""Data sets: bundled, generated, downloaded or read from a file.

``catalogue`` gives the named ones, from ``bundled``, ``clipart`` and
``histories`` or through ``download`` and ``loaders``. ``generators`` makes
others. ``reading`` tells a file's format and hands it to ``formats`` or to
``tables``, as an ``input_file`` within the ``limits``. All return a
``dataset``.
"""

from mlnotes.datasets.catalogue import load
from mlnotes.datasets.clipart import clipart_thumbnails
from mlnotes.datasets.dataset import Dataset
from mlnotes.datasets.generators import (
    make_digit_pictures,
    make_label_groups,
    make_low_rank_labels,
)
from mlnotes.datasets.reading import read
from mlnotes.features import TableFeatures

__all__ = [
    "Dataset",
    "TableFeatures",
    "clipart_thumbnails",
    "load",
    "make_digit_pictures",
    "make_label_groups",
    "make_low_rank_labels",
    "read",
]
