"""Drawings with their artists' keywords, as embeddings and as thumbnails."""

import numpy as np

from mlnotes._typing import Array
from mlnotes.datasets.data_folder import FOLDER, text_table
from mlnotes.datasets.dataset import Dataset

# The thumbnails are stored as one picture, row after row.
THUMBNAIL_SIDE = 64
SHEET_COLUMNS = 40


def load_clipart() -> Dataset:
    """Return the drawings' embeddings, with their keywords as labels."""
    table = text_table("clipart.csv")
    tags = table["tags"].str.get_dummies("|")
    with (FOLDER / "clipart.npy").open("rb") as file:
        X = np.load(file).astype(float)
    return Dataset(
        X=X,
        Y=tags.to_numpy(dtype=int),
        label_names=list(tags.columns),
        feature_names=[f"pc{j + 1}" for j in range(X.shape[1])],
        ids=list(table["id"]),
        name="clipart",
        citation=(
            "Drawings and keywords: the artists of the Open Clip Art Library "
            "0.18. Encoder: M. Oquab et al. DINOv2: Learning robust visual "
            "features without supervision. TMLR, 2024."
        ),
        licence="The drawings and their keywords are in the public domain.",
    )


def clipart_thumbnails() -> Array:
    """Return a small picture of each row of ``load("clipart")``.

    Returns
    -------
    ndarray of shape (n, 64, 64, 3)
        Red, green and blue from 0 to 255, as matplotlib's ``imshow`` takes.

    Examples
    --------
    >>> clipart_thumbnails()[0].shape
    (64, 64, 3)
    """
    from PIL import Image

    with (FOLDER / "clipart.webp").open("rb") as file:
        sheet = np.asarray(Image.open(file))
    side = THUMBNAIL_SIDE
    tiles = sheet.reshape(-1, side, SHEET_COLUMNS, side, 3).swapaxes(1, 2)
    return tiles.reshape(-1, side, side, 3)[: len(text_table("clipart.csv"))]
