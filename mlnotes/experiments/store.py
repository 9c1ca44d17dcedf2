"""The finished cells of a run, a line of JSON each, for resuming it."""

import json
import os
from collections.abc import Callable, Container
from pathlib import Path
from typing import Any

from mlnotes._files import atomic
from mlnotes.experiments.formats import FORMAT, check_format

Record = dict[str, Any]


class Store:
    """Records by key. Each is on disk before `add` returns."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.records: dict[str, Record] = {}
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        for line in path.read_bytes().splitlines():
            try:
                record = json.loads(line)
            except ValueError:
                continue  # torn by an interruption: that cell runs again
            check_format(record, path)
            if isinstance(record, dict) and "key" in record:
                self.records[record["key"]] = record

    def add(self, key: str, record: Record) -> None:
        """Keep a record, in place of any with the same key."""
        line = json.dumps({"format": FORMAT, "key": key, **record})
        with self.path.open("ab") as file:
            # Starting with the newline parts this line from a torn one.
            file.write(f"\n{line}".encode())
            file.flush()
            os.fsync(file.fileno())
        self.records[key] = json.loads(line)

    def forget(self, unwanted: Callable[[Record], bool]) -> None:
        """Drop some records, so that their cells run again."""
        self.records = {
            key: record
            for key, record in self.records.items()
            if not unwanted(record)
        }
        lines = map(json.dumps, self.records.values())
        with atomic(self.path) as file:
            file.write("\n".join(lines).encode())


def open_store(
    folder: Path,
    name: str,
    discard: tuple[Container[str], Container[str]] | None = None,
) -> Store:
    """A folder's store, less the cells of some (data sets, methods)."""
    store = Store(folder / ".resume" / f"{name}.jsonl")
    (folder / ".resume" / ".gitignore").write_text("*\n")
    if discard is not None:
        data, methods = discard
        store.forget(
            lambda record: (
                record["dataset"] in data
                and record["settings"]["method"] in methods
            )
        )
    return store
