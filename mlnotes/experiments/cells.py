"""Run cells through joblib, leaving out those that are already stored."""

import hashlib
import json
import sys
import uuid
import warnings
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

from joblib import Parallel, delayed
from tqdm import tqdm

from mlnotes import __version__
from mlnotes._checks import check_count, check_weight
from mlnotes.experiments import timed_process
from mlnotes.experiments.data_sources import Source
from mlnotes.experiments.fingerprint import mlnotes_digest
from mlnotes.experiments.inputs import Inputs
from mlnotes.experiments.store import Record, Store
from mlnotes.experiments.timed_process import stop_idle_workers

TIME_LIMIT = 600.0


def check_limits(
    seeds: Iterable[int] | int, time_limit: float, jobs: int
) -> list[int]:
    """Check the settings that every run has, and return its distinct seeds."""
    check_weight(time_limit, "time_limit", positive=True)
    if jobs != -1:
        check_count(jobs, "jobs, unless -1,")
    seeds = list(seeds) if isinstance(seeds, Iterable) else [seeds]
    if not seeds:
        raise ValueError("seeds is empty. Leave it out for the default.")
    for seed in seeds:
        check_count(seed, "each seed", least=0)
    return list(dict.fromkeys(map(int, seeds)))


@dataclass(frozen=True)
class Cell:
    """One measurement: ``function(X, Y, **settings)`` on a data set.

    The settings, and the dictionary that it returns, must fit in JSON. A
    function that is not mlnotes' own is known by its ``fingerprint``. It has
    all that it needs, so its settings are only labels. ``files`` are those
    whose paths it holds.
    """

    function: Callable[..., dict[str, Any]]
    source: Source
    settings: dict[str, Any]
    fingerprint: str = ""
    files: frozenset[str] = frozenset()

    @property
    def method(self) -> str:
        """The name of the user's estimator; empty for mlnotes' own cells."""
        return self.settings["method"] if self.fingerprint else ""


@dataclass
class Runner:
    """Runs batches of cells, and keeps what it ran in ``rows``.

    Leaving its ``with`` block ends the processes that ran them, and says how
    many were ``reused``.
    """

    store: Store
    time_limit: float
    jobs: int = 1
    progress: bool = False

    def __post_init__(self) -> None:
        self.rows: list[Record] = []
        self._attempted: set[str] = set()
        self._inputs, self._mlnotes = Inputs(), mlnotes_digest()
        self._id, self._has_warned = uuid.uuid4().hex, False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        stop_idle_workers()
        if self.reused and self.progress:
            total = len({row["cell"] for row in self.rows})
            text = f"Reused {self.reused:,} of {total:,} cells"
            print(f"{text} from {self.store.path}.", file=sys.stderr)

    @property
    def reused(self) -> int:
        """How many of the cells so far came from the store."""
        return len({row["cell"] for row in self.rows} - self._attempted)

    def __call__(self, part: str, cells: list[Cell]) -> list[Record]:
        """Return a flat row for each cell, in order, marked with ``part``."""
        # Method by method, so that one which reads files keeps its process.
        keyed = {
            self._key(c): c for c in sorted(cells, key=lambda c: c.method)
        }
        due = {key: cell for key, cell in keyed.items() if self._is_due(key)}
        self._warn_of_other_versions(due.values())
        with tqdm(
            desc=part,
            total=len(cells),
            initial=len(cells) - len(due),
            unit="cell",
            disable=not (self.progress and cells),
        ) as bar:
            while due:
                self._run(due, bar)
                due = {
                    k: c for k, c in due.items() if k not in self._attempted
                }
        rows = [self._row(part, cell) for cell in cells]
        self.rows += rows
        return rows

    def _run(self, due: dict[str, Cell], bar: tqdm) -> None:
        """Store each outcome, unless its cell lacked one of the modules."""
        # Threads are enough, as each only waits for its own process.
        parallel = Parallel(
            n_jobs=self.jobs,
            prefer="threads",
            batch_size=1,
            return_as="generator_unordered",
        )
        sent: dict[str, list[str]] = {}

        def task(key: str, cell: Cell) -> Any:
            sent[key] = self._inputs.imported_by(cell.method)
            call = self._call(cell, sent[key])
            return delayed(_attempt)(key, call, self.time_limit, self._mlnotes)

        for key, outcome in parallel(task(*each) for each in due.items()):
            cell, files = due[key], outcome.get("files", {})
            if cell.fingerprint and self._inputs.find_imports(
                cell.method, files, sent[key]
            ):
                continue
            about = {
                "dataset": cell.source.name,
                "settings": cell.settings,
                "time_limit": self.time_limit,
            }
            inputs = self._inputs.record(cell.files, files, sent[key])
            self.store.add(key, about | outcome | inputs)
            self._attempted.add(key)
            bar.update()

    def _call(self, cell: Cell, modules: list[str]) -> Any:
        X, Y = cell.source.data.X, cell.source.data.Y
        if not cell.fingerprint:
            return partial(cell.function, X, Y, **cell.settings)
        call = partial(cell.function, X, Y)
        pickled = self._inputs.pickle(call, cell.files, modules)
        return timed_process.Request(
            pickled, repr([self._id, cell.method, modules])
        )

    def _key(self, cell: Cell) -> str:
        """A hash of all that is known to decide the result before it runs."""
        name = cell.fingerprint or cell.function.__name__
        parts = [self._mlnotes, name, cell.source.digest, cell.settings]
        text = json.dumps(parts, sort_keys=True)
        return hashlib.sha256(text.encode()).hexdigest()[:24]

    def _warn_of_other_versions(self, due: Collection[Cell]) -> None:
        """Say, once in a run, why cells that were stored run again."""
        places = {_place(cell.source.name, cell.settings) for cell in due}
        stored: dict[str, set[str]] = {}
        for record in () if self._has_warned else self.store.records.values():
            place = _place(record["dataset"], record["settings"])
            version = timed_process.mlnotes_version(record)
            stored.setdefault(version, set()).add(place)
        places -= stored.pop(__version__, set())
        if versions := sorted(v for v in stored if stored[v] & places):
            self._has_warned = True
            warnings.warn(
                f"{self.store.path} holds cells of this run from mlnotes "
                f"{' and '.join(versions)}. They are kept, but not reused: "
                f"version {__version__} may give other results, so it runs "
                "them again.",
                stacklevel=2,
            )

    def _is_due(self, key: str) -> bool:
        """Failures are tried again, and slow cells if they have longer."""
        record = self.store.records.get(key)
        if key in self._attempted:
            return False
        if record is None or not self._inputs.are_unchanged(record):
            return True
        if record["status"] == timed_process.NOT_FINISHED:
            return record["time_limit"] < self.time_limit
        return record["status"] == timed_process.FAILED

    def _row(self, part: str, cell: Cell) -> Record:
        record = self.store.records[self._key(cell)]
        return {
            "part": part,
            "dataset": cell.source.name,
            **cell.settings,
            "status": record["status"],
            **record["result"],
            "cpu_seconds": record["cpu_seconds"],
            "message": record["message"],
            "versions": record["versions"],
            "cell": record["key"],
        }


def _place(dataset: str, settings: dict[str, Any]) -> str:
    return json.dumps([dataset, settings], sort_keys=True)


def _attempt(
    key: str, call: Any, limit: float, code: str
) -> tuple[str, Record]:
    timed_process.expect_code(code)
    return key, timed_process.call_with_limit(call, limit)
