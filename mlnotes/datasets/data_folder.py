"""The folder of data that ships with the package."""

from importlib.resources import as_file, files

import pandas as pd

FOLDER = files("mlnotes.datasets") / "data"


def text_table(name: str) -> pd.DataFrame:
    """Read one of its CSV files, with every cell as text."""
    with as_file(FOLDER / name) as path:
        return pd.read_csv(path, dtype=str, keep_default_na=False)
