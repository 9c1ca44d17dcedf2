"""The files that a run leaves behind."""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from mlnotes._files import all_or_none
from mlnotes.experiments import layout, summary
from mlnotes.experiments.data_sources import Source
from mlnotes.experiments.formats import FORMAT
from mlnotes.experiments.protocol import Protocol
from mlnotes.experiments.store import Record
from mlnotes.tables.writing import write_rows

_FIRST = ["part", "dataset", "method", "ratio", "seed", "fold", "status"]
_LAST = ["parameters", "cpu_seconds", "message", "versions", "cell"]


class Reproduction(NamedTuple):
    """What `reproduce` measured, and where it wrote that."""

    cells: pd.DataFrame
    summary: pd.DataFrame
    datasets: pd.DataFrame
    paths: list[Path]


def cells_frame(protocol: Protocol, rows: list[Record]) -> pd.DataFrame:
    """A row for each cell, without the lists of details."""
    # A cell that only lent its keep rate is not a result of this run.
    frame = pd.DataFrame([row for row in rows if row["part"] != "keep rates"])
    first = [name for name in _FIRST if name in frame or name == "ratio"]
    first += protocol.measures
    apart = {*first, *_LAST, "details", "examples"}
    middle = [name for name in frame if name not in apart]
    frame = frame.reindex(columns=first + middle + _LAST)
    frame["parameters"] = [
        json.dumps(each) if isinstance(each, dict) else ""
        for each in frame.parameters
    ]
    return frame


def result_paths(stem: Path, protocol: Protocol) -> dict[str, Path]:
    """The files of a run, by what follows ``stem`` in their names."""
    tables = ("cells", "summary", "datasets", protocol.details)
    names = [f"{table}.csv" for table in tables]
    names += ["tables.md", "tables.tex", "run.json"]
    return {name: stem.with_name(f"{stem.name}-{name}") for name in names}


def write_results(
    stem: Path,
    protocol: Protocol,
    rows: list[Record],
    sources: Sequence[Source],
    settings: dict[str, Any],
) -> Reproduction:
    """Write the files whose names start as ``stem``."""
    cells = cells_frame(protocol, rows)
    means = summary.summarise(protocol, cells, sources)
    sizes = summary.describe(protocol.name, sources)
    frames = {"cells": cells, "summary": means, "datasets": sizes}
    frames[protocol.details] = _details(protocol, rows, sources)
    laid_out = list(layout.all_tables(protocol, means, sizes))
    texts = {"tables.md": layout.to_markdown(laid_out)}
    texts["tables.tex"] = layout.to_latex(laid_out)
    distinct = pd.DataFrame(rows).drop_duplicates("cell")
    about = {
        "format": FORMAT,
        "paper": protocol.name,
        **settings,
        "cells": distinct.status.value_counts().to_dict(),
        "cpu_seconds": round(distinct.cpu_seconds.sum()),
        "versions": sorted(set(distinct.versions)),
    }
    texts["run.json"] = json.dumps(about, indent=2) + "\n"

    paths = result_paths(stem, protocol)
    write_files(
        {paths[f"{name}.csv"]: frame for name, frame in frames.items()}
        | {paths[name]: text for name, text in texts.items()}
    )
    return Reproduction(cells, means, sizes, list(paths.values()))


def write_files(contents: Mapping[Path, pd.DataFrame | str]) -> None:
    """Write all the files or none; a data frame as CSV."""
    with all_or_none() as drafts:
        for path, content in contents.items():
            with drafts.open(path) as file:
                if isinstance(content, str):
                    file.write(content.encode())
                else:
                    write_rows(file, "csv", _rows(content))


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


def _details(
    protocol: Protocol, rows: list[Record], sources: Sequence[Source]
) -> pd.DataFrame:
    """The links of the label graph, or the completed examples."""
    names = {source.name: source.data.label_names for source in sources}
    found = []
    for row in rows:
        if row["part"] != protocol.details:
            continue
        for detail in row.get("details", []):
            named = {
                end: names[row["dataset"]][detail[end]]
                for end in ("first", "second")
                if end in detail
            }
            where = {key: row[key] for key in ("dataset", "method")}
            found.append(where | detail | named)
    return pd.DataFrame(found, columns=None if found else ["dataset"])
