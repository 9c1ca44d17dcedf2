"""Rerun a paper: choose the data, run its protocol, write the results."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from mlnotes._checks import check_choice
from mlnotes.datasets import Dataset, catalogue
from mlnotes.experiments import mllrc, summary, well
from mlnotes.experiments.cells import TIME_LIMIT, Runner, check_limits
from mlnotes.experiments.data_sources import Source, first_rows, usable
from mlnotes.experiments.formats import read_settings
from mlnotes.experiments.protocol import Protocol
from mlnotes.experiments.replacement import warn_of_replacement
from mlnotes.experiments.result_files import (
    Reproduction,
    result_paths,
    write_results,
)
from mlnotes.experiments.store import open_store

PROTOCOLS = {each.name: each for each in (mllrc.PROTOCOL, well.PROTOCOL)}


def reproduce(
    paper: str,
    *,
    data: Sequence[str] | None = None,
    own: Mapping[str, Dataset] | None = None,
    methods: Sequence[str] | None = None,
    seeds: Sequence[int] | None = None,
    out: str | PathLike[str] = "results",
    quick: bool = False,
    fresh: bool = False,
    time_limit: float = TIME_LIMIT,
    jobs: int = 1,
    progress: bool = False,
) -> Reproduction:
    """Rerun the experiments of a paper, going on from any earlier run.

    Cells go through joblib, so inside ``joblib.parallel_config("dask")``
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
    folder = Path(out).expanduser()
    stem = paper + ("-quick" if quick else "" if full else "-partial")
    paths = result_paths(folder / stem, protocol)
    earlier = read_settings(paths["run.json"])
    discard = (names, methods) if fresh else None
    store = open_store(folder, stem.removesuffix("-partial"), discard)
    settings = {
        "data": names,
        "methods": methods,
        "seeds": seeds,
        "quick": quick,
        "time_limit": time_limit,
    }
    warn_of_replacement(paths, earlier, settings, sources, store)
    with Runner(store, time_limit, jobs, progress) as runner:
        protocol.run(runner, sources, methods, seeds, quick)
    if not runner.rows:
        raise ValueError(
            f"The {paper} protocol runs none of these methods on "
            f"{', '.join(names)}."
        )
    return write_results(
        folder / stem, protocol, runner.rows, sources, settings
    )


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
) -> list[Source]:
    default = () if own else ("yeast",) if quick else protocol.data
    names = _distinct(data, default, "data")
    for name in names:
        check_choice(name, "each data set", named_data(protocol.name))
        if name in own:
            raise ValueError(f"Two data sets are called {name!r}.")
    sources = [protocol.load(name, progress=progress) for name in names]
    in_paper = set(summary.published(protocol.name).dataset)
    for name, dataset in own.items():
        beside = name if name in in_paper else ""
        sources.append(Source(name, usable(name, dataset), beside, own=True))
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
