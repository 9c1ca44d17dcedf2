"""The data that ships with the package."""

import gzip
from importlib.resources import files

import numpy as np

from mlnotes.datasets.dataset import Dataset


def load_yeast() -> Dataset:
    """Return 2,417 genes with 103 features and 14 functional classes."""
    source = files("mlnotes.datasets") / "data" / "yeast.csv.gz"
    header, *rows = gzip.decompress(source.read_bytes()).decode().splitlines()
    names = header.split(",")
    # The file has the 917 test rows first.
    table = np.roll(np.loadtxt(rows, delimiter=","), -917, axis=0)
    return Dataset(
        X=np.ascontiguousarray(table[:, :103]),
        Y=table[:, 103:].astype(int),
        label_names=names[103:],
        feature_names=names[:103],
        n_train=1500,
        name="yeast",
        citation=(
            "A. Elisseeff and J. Weston. A kernel method for multi-labelled "
            "classification. NIPS 14, 2001."
        ),
        licence="The copy in the river package, under BSD-3-Clause.",
    )
