"""Before a run replaces the files of another, see that nothing is lost."""

import csv
import shutil
import warnings
from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import Any

from mlnotes.experiments.data_sources import Source
from mlnotes.experiments.store import Store

_COMPARED = ("data", "methods", "seeds")


def keep_copy(paths: Iterable[Path], folder: Path) -> Path:
    """Copy those that exist to a new ``earlier-N`` in the folder."""
    copies = (folder / f"earlier-{number}" for number in count(1))
    copy = next(each for each in copies if not each.exists())
    copy.mkdir()
    for path in filter(Path.exists, paths):
        shutil.copy2(path, copy)
    return copy


def warn_of_replacement(
    paths: Mapping[str, Path],
    earlier: Mapping[str, Any],
    settings: Mapping[str, Any],
    sources: Sequence[Source],
    store: Store,
) -> None:
    """Warn if ``paths`` hold results for other data, methods or seeds.

    ``earlier`` has their settings. Unless all their cells are still stored,
    they are copied.
    """
    names = [path.name for path in paths.values() if path.exists()]
    if not names:
        return
    folder, is_stored = paths["run.json"].parent, False
    try:
        held = {name: list(map(str, earlier[name])) for name in _COMPARED}
        digests = _column(paths["datasets.csv"], "sha256")
        cells = _column(paths["cells.csv"], "cell")
    except (OSError, ValueError, KeyError, TypeError, csv.Error):
        about = "The settings of the run that wrote them cannot be read."
    else:
        same_data = digests == {source.digest for source in sources}
        changed = [
            name
            for name in _COMPARED
            if set(held[name]) != set(map(str, settings[name]))
        ]
        if same_data and not changed:
            return
        listed = "; ".join(f"{k} {', '.join(v)}" for k, v in held.items())
        content = "" if changed else ", from data with other content"
        about = f"They hold {listed}{content}. {_still_stored(cells, store)}"
        is_stored = cells <= store.records.keys()
    advice = "To keep both sets of files, write to another folder."
    if not is_stored:
        advice = f"A copy is in {keep_copy(paths.values(), folder)}."
    warnings.warn(
        f"This run will replace {', '.join(names)} in {folder}. {about} "
        + advice,
        stacklevel=3,
    )


def _column(path: Path, name: str) -> set[str]:
    with path.open(encoding="utf-8", newline="") as file:
        return {row[name] for row in csv.DictReader(file) if row[name]}


def _still_stored(cells: set[str], store: Store) -> str:
    kept = len(cells & store.records.keys())
    if not kept:
        return "None of their cells is stored."
    share = "All" if kept == len(cells) else f"{kept:,} of"
    return (
        f"{share} their {len(cells):,} cells are still stored in {store.path}."
    )
