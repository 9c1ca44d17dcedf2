"""The files that a run of `compare` or of `reproduce` leaves behind."""

import json
import math
import shutil
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

import pandas as pd

from mlnotes._atomic import all_or_none
from mlnotes.datasets.tables.writing import write_rows
from mlnotes.experiments._runner.store import (
    FORMAT,
    Record,
    Store,
    check_format,
)


class RunFiles:
    """The files ``<stem>-<name>``, and ``<stem>-run.json`` with the settings.

    ``earlier`` holds the settings that an earlier run left there, if they can
    be read. Files of a later format are refused, so that they stay.
    """

    def __init__(self, stem: Path, *names: str) -> None:
        self.folder = stem.parent
        self.paths = {n: Path(f"{stem}-{n}") for n in (*names, "run.json")}
        stored = None
        with suppress(OSError, ValueError):
            stored = json.loads(self.paths["run.json"].read_bytes())
        check_format(stored, self.paths["run.json"])
        self.earlier = stored if isinstance(stored, dict) else {}

    def store(self, name: str) -> Store:
        """Open the store that belongs to the files."""
        return Store(self.folder / ".resume" / f"{name}.jsonl")

    def existing(self) -> list[Path]:
        """The files that a run would replace."""
        return [path for path in self.paths.values() if path.exists()]

    def keep_copy(self) -> Path:
        """Copy the existing files to a new folder ``earlier-N``."""
        copies = (self.folder / f"earlier-{number}" for number in count(1))
        copy = next(each for each in copies if not each.exists())
        copy.mkdir()
        for path in self.existing():
            shutil.copy2(path, copy)
        return copy

    def write(
        self, contents: list[Any], settings: Record, rows: list[Record]
    ) -> list[Path]:
        """Write all the files or none, from a text or a data frame for each.

        ``rows`` are the runner's, whose totals are added to the settings.
        """
        jobs = pd.DataFrame(rows).drop_duplicates("cell")
        about = {
            "format": FORMAT,
            **settings,
            "cells": jobs.status.value_counts().to_dict(),
            "cpu_seconds": round(jobs.cpu_seconds.sum()),
            "versions": sorted(set(jobs.versions)),
        }
        paths = list(self.paths.values())
        contents = [*contents, json.dumps(about, indent=2) + "\n"]
        with all_or_none() as drafts:
            for path, content in zip(paths, contents, strict=True):
                with drafts.open(path) as file:
                    if isinstance(content, str):
                        file.write(content.encode())
                    else:
                        write_rows(file, "csv", _rows(content))
        return paths


def _rows(frame: pd.DataFrame) -> Iterator[list[Any]]:
    """The header and the rows, with gaps empty and numbers to 8 digits."""

    def written(value: Any) -> Any:
        if pd.isna(value):
            return ""
        # As text, "-inf" would be taken for a formula.
        rounded = isinstance(value, float) and math.isfinite(value)
        return f"{value:.8g}" if rounded else value

    yield list(frame.columns)
    for row in frame.itertuples(index=False, name=None):
        yield [written(value) for value in row]
