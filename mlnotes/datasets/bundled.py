"""The data that ships with the package."""

import gzip

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer

from mlnotes._typing import Matrix
from mlnotes.datasets.clipart import load_clipart
from mlnotes.datasets.data_folder import FOLDER, text_table
from mlnotes.datasets.dataset import Dataset


def load_yeast() -> Dataset:
    """Return 2,417 genes with 103 features and 14 functional classes."""
    source = FOLDER / "yeast.csv.gz"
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


def emoji_table() -> pd.DataFrame:
    """Return the emoji as text: name, group, subgroup, keywords and tags."""
    return text_table("emoji.csv")


def emoji_tags(table: pd.DataFrame) -> pd.DataFrame:
    """Return a 0/1 column for each tag, in alphabetical order."""
    return table["tags"].str.get_dummies("|")


def emoji_text(table: pd.DataFrame) -> pd.Series:
    """Return all that Unicode says of each emoji."""
    return table[["name", "group", "subgroup", "keywords"]].agg(
        " ".join, axis=1
    )


def word_weights(
    texts: pd.Series, *, every_word: bool = False
) -> tuple[Matrix, list[str]]:
    """Return sparse tf-idf weights, and the word of each column."""
    # A word of one item alone links it to no other.
    words = TfidfVectorizer(min_df=2, binary=True)
    if every_word:
        words.set_params(min_df=1, token_pattern=r"\w+")
    return words.fit_transform(texts), list(words.get_feature_names_out())


def load_emoji() -> Dataset:
    """Return emoji, with Unicode's words as features and people's tags."""
    table = emoji_table()
    X, words = word_weights(emoji_text(table))
    tags = emoji_tags(table)
    return Dataset(
        X=X.toarray(),
        Y=tags.to_numpy(dtype=int),
        label_names=list(tags.columns),
        feature_names=words,
        ids=list(table["emoji"]),
        name="emoji",
        citation=(
            "Tags: Mu-An Chiou and the contributors to emojilib 4.0.3. "
            "Names, groups and keywords: Unicode and its CLDR project, as "
            "Miles Johnson packaged them in emojibase-data 17.0.0."
        ),
        licence="Both packages are under the MIT licence, and Unicode's "
        "data is under the Unicode License v3.",
    )


BUNDLED = {"clipart": load_clipart, "emoji": load_emoji, "yeast": load_yeast}
