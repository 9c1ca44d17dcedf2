"""Run jobs through joblib, leaving out those that are already stored."""

import hashlib
import json
import sys
import uuid
import warnings
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

from joblib import Parallel, delayed
from tqdm import tqdm

from mlnotes import __version__
from mlnotes._checks import check_count, check_weight
from mlnotes._typing import Array
from mlnotes.experiments._runner import worker
from mlnotes.experiments._runner.fingerprint import Fingerprint, mlnotes_digest
from mlnotes.experiments._runner.inputs import Inputs
from mlnotes.experiments._runner.source import Source
from mlnotes.experiments._runner.store import Record, Store
from mlnotes.experiments._runner.worker import (
    FAILED,
    NOT_FINISHED,
    stop_idle_workers,
)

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
class Job:
    """One measurement: ``function(X, Y)`` on the data of ``source``.

    ``settings`` place it in the results, and include the ``"method"``. They,
    and the dictionary that the function returns, must fit in JSON.
    """

    function: Callable[[Any, Array], Record]
    source: Source
    settings: dict[str, Any]
    code: Fingerprint

    @classmethod
    def of(cls, function: Any, source: Source, **settings: Any) -> Self:
        """For a function of mlnotes' own, whose keywords are the settings."""
        code = Fingerprint(function.__name__)
        return cls(partial(function, **settings), source, settings, code)

    @property
    def method(self) -> str:
        """The name of the estimator."""
        return self.settings["method"]


@dataclass
class Runner:
    """Runs batches of jobs, and keeps what it ran in ``rows``.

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
        """How many of the jobs so far came from the store."""
        return len({row["cell"] for row in self.rows} - self._attempted)

    def __call__(self, part: str, jobs: list[Job]) -> list[Record]:
        """Return a flat row for each job, in order, marked with ``part``."""
        # Method by method, so that one which reads files keeps its process.
        keyed = {self._key(j): j for j in sorted(jobs, key=lambda j: j.method)}
        due = {key: job for key, job in keyed.items() if self._is_due(key)}
        self._warn_of_other_versions(due.values())
        with tqdm(
            desc=part,
            total=len(jobs),
            initial=len(jobs) - len(due),
            unit="cell",
            disable=not (self.progress and jobs),
        ) as bar:
            while due:
                self._run(due, bar)
                due = {k: due[k] for k in due if k not in self._attempted}
        rows = [self._row(part, job) for job in jobs]
        self.rows += rows
        return rows

    def _run(self, due: dict[str, Job], bar: tqdm) -> None:
        """Store each outcome, unless its job lacked one of the modules."""
        # Threads are enough, as each only waits for its own process.
        parallel = Parallel(
            n_jobs=self.jobs,
            prefer="threads",
            batch_size=1,
            return_as="generator_unordered",
        )
        sent: dict[str, list[str]] = {}

        def task(key: str, job: Job) -> Any:
            sent[key] = modules = self._inputs.imported_by(job.method)
            call = partial(job.function, job.source.data.X, job.source.data.Y)
            pickled = self._inputs.pickle(call, job.code.files, modules)
            owner = repr([self._id, job.method, modules])
            request = pickled, self.time_limit, owner
            return delayed(_attempt)(key, self._mlnotes, *request)

        for key, outcome in parallel(task(*each) for each in due.items()):
            job, files = due[key], outcome.get("files", {})
            if self._inputs.find_imports(job.method, files, sent[key]):
                continue
            about = {
                "version": __version__,
                "dataset": job.source.name,
                "settings": job.settings,
                "time_limit": self.time_limit,
            }
            inputs = self._inputs.record(job.code.files, files, sent[key])
            self.store.add(key, about | outcome | inputs)
            self._attempted.add(key)
            bar.update()

    def _key(self, job: Job) -> str:
        """A hash of all that is known to decide the result before it runs."""
        parts = self._mlnotes, job.code.digest, job.source.digest, job.settings
        text = json.dumps(parts, sort_keys=True)
        return hashlib.sha256(text.encode()).hexdigest()[:24]

    def _warn_of_other_versions(self, due: Collection[Job]) -> None:
        """Say, once in a run, why jobs that were stored run again."""
        is_current: dict[str, bool] = defaultdict(bool)
        for record in () if self._has_warned else self.store.records.values():
            place = _place(record["dataset"], record["settings"])
            is_current[place] |= record.get("version") == __version__
        places = (_place(job.source.name, job.settings) for job in due)
        if not all(is_current.get(place, True) for place in places):
            self._has_warned = True
            warnings.warn(
                f"{self.store.path} holds cells of this run from another "
                "version of mlnotes. They are kept, but not reused: version "
                f"{__version__} may give other results.",
                stacklevel=2,
            )

    def _is_due(self, key: str) -> bool:
        """Failures are tried again, and slow jobs if they have longer."""
        record = self.store.records.get(key)
        if key in self._attempted:
            return False
        if record is None or not self._inputs.are_unchanged(record):
            return True
        if record["status"] == NOT_FINISHED:
            return record["time_limit"] < self.time_limit
        return record["status"] == FAILED

    def _row(self, part: str, job: Job) -> Record:
        record = self.store.records[self._key(job)]
        kept = "status", "cpu_seconds", "message", "versions"
        row = {"part": part, "dataset": job.source.name, "cell": record["key"]}
        row |= job.settings | record["result"]
        return row | {name: record[name] for name in kept}


def _place(dataset: str, settings: dict[str, Any]) -> str:
    return json.dumps([dataset, settings], sort_keys=True)


def _attempt(key: str, code: str, *request: Any) -> tuple[str, Record]:
    worker.expect_code(code)
    return key, worker.call_with_limit(*request)
