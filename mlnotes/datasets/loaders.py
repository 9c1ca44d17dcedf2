"""From each download's verified files to a data set."""

import tarfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from mlnotes.datasets.dataset import Dataset
from mlnotes.datasets.formats.arff import read_arff
from mlnotes.datasets.formats.matlab_file import load_variables
from mlnotes.datasets.formats.named_arrays import read_named_arrays
from mlnotes.datasets.input_file import InputFile

_SCENERY = ("desert", "mountains", "sea", "sunset", "trees")


def from_mulan(paths: list[Path]) -> Dataset:
    """Read one or two ARFF files and the XML file that follows them."""
    return read_arff([InputFile(path) for path in paths[:-1]], xml=paths[-1])


def from_image600(paths: list[Path]) -> Dataset:
    """Read the sample of the Image data, whose file has no names."""
    data = read_named_arrays([InputFile(paths[0])])
    return replace(data, label_names=list(_SCENERY))


def from_image_bags(paths: list[Path]) -> Dataset:
    """Flatten each image's 9 regions of 15 values into one row."""
    found = load_variables(InputFile(paths[0]), ["bags", "targets"])
    bags = np.stack(found["bags"].ravel()).astype(float)
    n, regions, values = bags.shape
    return Dataset(
        X=bags.reshape(n, -1),
        Y=found["targets"].T == 1,
        label_names=list(_SCENERY),
        feature_names=[
            f"inst{i + 1}_f{j + 1}"
            for i in range(regions)
            for j in range(values)
        ],
    )


def from_cooking(paths: list[Path]) -> Dataset:
    """Read lines of the form ``__label__a __label__b A title?``."""
    import pandas as pd
    from sklearn.preprocessing import MultiLabelBinarizer

    with tarfile.open(paths[0]) as archive:
        lines = {
            Path(member.name).suffix: stream.read().decode().split("\n")[:-1]
            for member in archive
            if member.name.startswith("cooking")
            and (stream := archive.extractfile(member))
        }
    titles, tags = [], []
    for line in lines[".txt"]:
        *others, last = line.split("__label__")[1:]
        tag, _, title = last.partition(" ")
        titles.append(title.strip())
        tags.append([*map(str.strip, others), tag])
    binariser = MultiLabelBinarizer(sparse_output=True)
    return Dataset(
        X=pd.DataFrame({"text": titles}),
        Y=binariser.fit_transform(tags),
        label_names=list(binariser.classes_),
        feature_names=["text"],
        ids=lines[".id"],
        roles={"id": "id", "text": "text", "tags": "tags"},
    )
