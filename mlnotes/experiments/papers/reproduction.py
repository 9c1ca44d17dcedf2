"""Rerun a paper: choose the data, run its protocol, write the results."""

import json
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from mlnotes._checks import check_choice
from mlnotes._typing import PathLike
from mlnotes.datasets import Dataset, catalogue
from mlnotes.experiments import report
from mlnotes.experiments._runner.jobs import TIME_LIMIT, Runner, check_limits
from mlnotes.experiments._runner.store import Record, Store
from mlnotes.experiments.papers import tables
from mlnotes.experiments.papers.mllrc import protocol as mllrc
from mlnotes.experiments.papers.protocol import PaperData, Protocol
from mlnotes.experiments.papers.published import (
    beside_published,
    describe,
    published,
)
from mlnotes.experiments.papers.well import protocol as well
from mlnotes.experiments.run_files import RunFiles
from mlnotes.experiments.sources import first_rows, usable

PROTOCOLS = {each.name: each for each in (mllrc.PROTOCOL, well.PROTOCOL)}


_FIRST = ["part", "dataset", "method", "ratio", "seed", "fold", "status"]


_LAST = ["parameters", "cpu_seconds", "message", "versions", "cell"]


class Reproduction(NamedTuple):
    """What `reproduce` measured, and where it wrote that."""

    cells: pd.DataFrame
    summary: pd.DataFrame
    datasets: pd.DataFrame
    paths: list[Path]


def reproduce(
    paper: str,
    *,
    data: Sequence[str] | None = None,
    own: Mapping[str, Dataset] | None = None,
    methods: Sequence[str] | None = None,
    seeds: Sequence[int] | None = None,
    out: PathLike = "results",
    quick: bool = False,
    fresh: bool = False,
    time_limit: float = TIME_LIMIT,
    jobs: int = 1,
    progress: bool = False,
) -> Reproduction:
    """Rerun the experiments of a paper, going on from any earlier run.

    Runs go through joblib, so inside ``joblib.parallel_config("dask")``
    a Dask cluster takes them.

    Parameters
    ----------
    paper : {"mllrc", "well"}
        The protocol.
    data : list of str, optional
        Named data sets. The default is all of the protocol's, or none if
        ``own`` is given.
    own : dict of str to Dataset, optional
        Your data sets. One that has a paper's name for its data, such as
        ``"pascal06"``, is set beside those published figures.
    methods, seeds : list, optional
        The methods' names, and the seeds of the folds and the masks.
    out : str or path
        The folder for the results. The files of a full run start with the
        paper's name; any other run adds ``-quick`` or ``-partial`` to it.
    quick : bool
        Use a few rows, ratios and masks, and by default only yeast.
    fresh : bool
        Discard the stored cells of these data sets and methods first.
    time_limit : float
        The CPU seconds after which a cell is stopped.
    jobs : int
        How many cells run at once; -1 is one for each core.
    progress : bool
        Whether to show progress bars.

    Returns
    -------
    Reproduction
        ``cells`` has a row for each measurement, ``summary`` the means
        beside the published figures, ``datasets`` the sizes of the data,
        and ``paths`` the files written.

    Warns
    -----
    UserWarning
        If the files of a run with other data, methods or seeds are about to
        be replaced, or if cells stored by another version must run again.
    """
    check_choice(paper, "paper", PROTOCOLS)
    protocol = PROTOCOLS[paper]
    methods = _distinct(methods, protocol.methods, "methods")
    for method in methods:
        check_choice(method, "each method", protocol.methods)
    default_seeds = protocol.quick_seeds if quick else protocol.seeds
    seeds = default_seeds if seeds is None else seeds
    seeds = check_limits(seeds, time_limit, jobs)
    sources = _sources(protocol, data, own or {}, quick, progress)
    names = [source.name for source in sources]

    full = (
        not own
        and (names, methods) == (list(protocol.data), list(protocol.methods))
        and seeds == list(protocol.seeds)
        and time_limit >= TIME_LIMIT
    )
    stem = paper + ("-quick" if quick else "" if full else "-partial")
    frames = "cells", "summary", "datasets", protocol.details
    kinds = *(f"{name}.csv" for name in frames), "tables.md", "tables.tex"
    files = RunFiles(Path(out, stem).expanduser(), *kinds)
    store = files.store(stem.removesuffix("-partial"))
    if fresh:
        store.forget(names, methods)
    settings = {
        "paper": paper,
        "data": names,
        "methods": methods,
        "seeds": seeds,
        "quick": quick,
        "time_limit": time_limit,
    }
    if files.existing():
        _warn_of_replacement(files, settings, sources, store)
    with Runner(store, time_limit, jobs, progress) as runner:
        protocol.run(runner, sources, methods, seeds, quick)
    if not runner.rows:
        raise ValueError(
            f"The {paper} protocol runs none of these methods on "
            f"{', '.join(names)}."
        )
    cells = _cells(protocol, runner.rows)
    summary = beside_published(protocol, cells, sources)
    sizes = describe(paper, sources)
    laid_out = list(tables.all_tables(protocol, summary, sizes))
    contents = [
        cells,
        summary,
        sizes,
        _details(protocol, runner.rows, sources),
    ]
    contents += [report.to_markdown(laid_out, tables.LEGEND)]
    contents += [report.to_latex(laid_out, tables.LEGEND)]
    paths = files.write(contents, settings, runner.rows)
    return Reproduction(cells, summary, sizes, paths)


def named_data(paper: str) -> list[str]:
    """The names that ``data`` may hold."""
    return sorted({*catalogue.names(), *PROTOCOLS[paper].data})


def _distinct(values: Any, default: Any, name: str) -> list[Any]:
    values = [values] if isinstance(values, str | int) else values
    values = list(dict.fromkeys(default if values is None else values))
    if default and not values:
        raise ValueError(f"{name} is empty. Leave it out for the default.")
    return values


def _sources(
    protocol: Protocol,
    data: Sequence[str] | None,
    own: Mapping[str, Dataset],
    quick: bool,
    progress: bool,
) -> list[PaperData]:
    default = () if own else ("yeast",) if quick else protocol.data
    names = _distinct(data, default, "data")
    for name in names:
        check_choice(name, "each data set", named_data(protocol.name))
        if name in own:
            raise ValueError(f"Two data sets are called {name!r}.")
    sources = [protocol.load(name, progress=progress) for name in names]
    in_paper = set(published(protocol.name).dataset)
    for name, dataset in own.items():
        beside = name if name in in_paper else ""
        sources.append(
            PaperData(name, usable(name, dataset), beside, own=True)
        )
    if not quick:
        return sources
    # A few rows are not the paper's data, even if all of them were.
    return [
        replace(
            source,
            data=first_rows(source.data, protocol.quick_rows),
            stand_in=bool(source.published),
        )
        for source in sources
    ]


def _cells(protocol: Protocol, rows: list[Record]) -> pd.DataFrame:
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


def _details(
    protocol: Protocol, rows: list[Record], sources: Sequence[PaperData]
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


def _warn_of_replacement(
    files: RunFiles, settings: Record, sources: list[PaperData], store: Store
) -> None:
    """Warn if the files hold results for other data, methods or seeds.

    Unless all their runs are still stored, they are copied.
    """
    compared, is_stored = ("data", "methods", "seeds"), False
    try:
        held = {name: list(files.earlier[name]) for name in compared}
        digests = {
            *pd.read_csv(files.paths["datasets.csv"])["sha256"].dropna()
        }
        keys = {*pd.read_csv(files.paths["cells.csv"], dtype=str)["cell"]}
    except (OSError, ValueError, KeyError, TypeError):
        about = "The settings of the run that wrote them cannot be read."
    else:
        is_same = all(set(held[k]) == set(settings[k]) for k in compared)
        if is_same and digests == {source.digest for source in sources}:
            return
        listed = (f"{k} {', '.join(map(str, v))}" for k, v in held.items())
        kept = len(keys & store.records.keys())
        about = (
            f"They hold {'; '.join(listed)}"
            f"{', from data with other content' * is_same}. {kept:,} of their "
            f"{len(keys):,} cells are still stored in {store.path}."
        )
        is_stored = kept == len(keys)
    names = ", ".join(path.name for path in files.existing())
    advice = "To keep both sets of files, write to another folder."
    if not is_stored:
        advice = f"A copy is in {files.keep_copy()}."
    warnings.warn(
        f"This run will replace {names} in {files.folder}. {about} {advice}",
        stacklevel=3,
    )
