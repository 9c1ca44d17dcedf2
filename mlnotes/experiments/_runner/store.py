"""The outcomes of a run's jobs, a line of JSON each, for resuming it."""

import json
import os
from collections.abc import Container
from pathlib import Path
from typing import Any

from mlnotes._atomic import atomic

# The version of this file, and of the results beside it.
FORMAT = 1
Record = dict[str, Any]


class Store:
    """Records by key. Each is on disk before `add` returns."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.records: dict[str, Record] = {}
        path.parent.mkdir(parents=True, exist_ok=True)
        path.with_name(".gitignore").write_text("*\n")
        path.touch()
        for line in path.read_bytes().splitlines():
            try:
                record = json.loads(line)
            except ValueError:
                continue  # torn by an interruption: that job runs again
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

    def forget(self, data: Container[str], methods: Container[str]) -> None:
        """Drop the records of these methods on these data sets."""
        self.records = {
            key: record
            for key, record in self.records.items()
            if record["dataset"] not in data
            or record["settings"]["method"] not in methods
        }
        lines = map(json.dumps, self.records.values())
        with atomic(self.path) as file:
            file.write("\n".join(lines).encode())


def check_format(stored: Any, path: Path) -> None:
    """Refuse JSON from ``path`` that states a format other than `FORMAT`."""
    if isinstance(stored, dict) and stored.get("format", FORMAT) != FORMAT:
        raise ValueError(
            f"{path} has format {stored['format']!r}, and this version of "
            f"mlnotes reads format {FORMAT}. Upgrade mlnotes, or use another "
            "folder."
        )
