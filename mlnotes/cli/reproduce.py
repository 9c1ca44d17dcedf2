"""``mlnotes reproduce``: rerun the experiments of a paper."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from joblib import parallel_config

from mlnotes.cli import reading
from mlnotes.cli.signals import exiting_on_signals
from mlnotes.experiments._runner.jobs import TIME_LIMIT
from mlnotes.experiments.papers.reproduction import named_data, reproduce
from mlnotes.experiments.papers.tables import dataset_titles, side_by_side

# A first look at a run; the files have every measure.
_HEADLINES = {"mllrc": "ranking_loss", "well": "hamming_loss"}


def run(args: argparse.Namespace) -> int:
    """Run the protocol, and print its first measure and the files.

    The status is 1 if a cell failed, though the rest is still written.
    """
    names, own = _data(args)
    default_jobs = -1 if args.scheduler else 1
    with exiting_on_signals(), _backend(args.scheduler):
        cells, summary, sizes, paths = reproduce(
            args.paper,
            data=names or None,
            own=own,
            methods=args.methods and _split(args.methods),
            seeds=args.seeds,
            out=args.out,
            quick=args.quick,
            fresh=args.fresh,
            time_limit=_given(args.time_limit, TIME_LIMIT),
            jobs=_given(args.jobs, default_jobs),
            progress=not args.quiet,
        )
    _print_headline(summary, sizes, _HEADLINES[args.paper])
    cells = cells.drop_duplicates("cell")
    counts = [f"{n} {s}" for s, n in cells.status.value_counts().items()]
    seconds = cells.cpu_seconds.sum()
    print(f"Cells: {', '.join(counts)}, in {seconds:,.0f} CPU seconds.")
    print("Wrote", *paths, sep="\n  ")
    troubled = cells[cells.message != ""]
    for (status, method), rows in troubled.groupby(["status", "method"]):
        kind = "warned" if status == "finished" else status
        message = reading.printable(rows.message.iloc[0])
        line = f"{method} {kind} in {len(rows)} of its cells: {message}"
        print("mlnotes:", line, file=sys.stderr)
    return int((cells.status == "failed").any())


def _given(value: Any, default: Any) -> Any:
    return default if value is None else value


def _split(words: list[str]) -> list[str]:
    return [part for word in words for part in word.split(",") if part]


def _data(args: argparse.Namespace) -> tuple[list[str], dict[str, Any]]:
    """Sort ``--data`` into names and the user's files, and read those."""
    known = named_data(args.paper)
    names, own = [], {}
    for word in args.data or []:
        if (parts := _split([word])) and set(parts) <= set(known):
            names += parts
            continue
        name, path = Path(word).name, word
        if "=" in word and not Path(word).exists():
            name, path = word.split("=", 1)
        elif not Path(word).expanduser().exists():
            raise ValueError(
                f"{word!r} is neither a file nor a data set. The names are "
                f"{', '.join(known)}."
            )
        if name in own or not name:
            raise ValueError(f"Give {path} a name of its own, as NAME=FILE.")
        own[name] = reading.read_collection(path, args).data
    return names, own


@contextmanager
def _backend(scheduler: str | None) -> Iterator[None]:
    if scheduler is None:
        yield
        return
    try:
        from dask.distributed import Client
    except ImportError:
        raise ImportError(
            "--scheduler needs Dask: install dask[distributed]."
        ) from None
    with Client(scheduler), parallel_config("dask"):
        yield


def _print_headline(summary: Any, sizes: Any, measure: str) -> None:
    rows = summary[(summary.part == "tables") & (summary.measure == measure)]
    rows = rows.dropna(subset="runs")
    rows = rows.assign(
        dataset=rows.dataset.map(dataset_titles(sizes)),
        observed=rows.ratio.map("{:.0%}".format),
    )
    if rows.empty:
        return
    heading = f"{measure.replace('_', ' ')}, measured (published)"
    if (rows.ratio == 1).all():
        table = side_by_side(rows, "dataset", "method")
        print(heading, table.to_string(), "", sep="\n")
        return
    for name, group in rows.groupby("dataset", sort=False):
        table = side_by_side(group, "method", "observed")
        print(f"{name}: {heading}", table.to_string(), "", sep="\n")
