"""What only running a cell reveals: its files, and the modules it imports.

A cell's record lists them, and is reused while they are unchanged.
"""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial
from typing import Any

from mlnotes.experiments import by_value, opened_files
from mlnotes.experiments.fingerprint import fingerprint
from mlnotes.experiments.store import Record


class Inputs:
    """The user's files and modules, as one run finds them."""

    def __init__(self) -> None:
        own = self._own = by_value.own_modules()
        self._file = cache(opened_files.digest)
        self._module = cache(lambda name: fingerprint(own[name], own))
        self._real = cache(os.path.realpath)
        self._module_at = {
            self._real(file): name
            for name, module in own.items()
            if (file := vars(module).get("__file__"))
        }
        self._imports: dict[str, frozenset[str]] = defaultdict(frozenset)

    def pickle(
        self, call: Callable[[], Any], files: Iterable[str], modules: list[str]
    ) -> bytes:
        """The call with some whole modules; or else a call that fails."""
        for path in self._named(files, modules):
            self._file(path)  # as it is before the call
        whole = [self._own[name] for name in modules]
        try:
            return by_value.dumps(partial(_after, whole, call), self._own)
        except Exception as error:
            return by_value.dumps(partial(_refuse, str(error)), {})

    def imported_by(self, method: str) -> list[str]:
        """The modules that a method's cells have been seen to import."""
        return sorted(self._imports[method])

    def find_imports(
        self, method: str, files: Iterable[str], sent: list[str]
    ) -> bool:
        """Whether a cell imported from disk what should have been sent."""
        lacking = self._modules_among(files) - set(sent)
        self._imports[method] |= lacking
        return bool(lacking)

    def record(
        self, named: Iterable[str], used: Mapping[str, str], sent: list[str]
    ) -> Record:
        """The hashes to store with a cell.

        A file that is only ``named`` counts too, since compiled libraries open
        files unseen. One that the cell wrote is no input.
        """
        files = {path: self._file(path) for path in self._named(named, sent)}
        files |= used
        return {
            "files": {
                path: digest
                for path, digest in files.items()
                if digest != opened_files.WRITTEN
            },
            "modules": {name: self._module(name).digest for name in sent},
        }

    def are_unchanged(self, record: Record) -> bool:
        """Whether a stored cell would read what it read then."""
        files, modules = record["files"], record["modules"]
        return (
            self._modules_among(files) <= modules.keys() <= self._own.keys()
            and all(self._file(path) == files[path] for path in files)
            and all(self._module(n).digest == modules[n] for n in modules)
        )

    def _named(self, files: Iterable[str], modules: list[str]) -> set[str]:
        found = set(files).union(*(self._module(n).files for n in modules))
        return set(map(os.path.normpath, found))

    def _modules_among(self, files: Iterable[str]) -> set[str]:
        paths = self._module_at.keys() & set(map(self._real, files))
        return {self._module_at[path] for path in paths}


def _after(modules: list[Any], call: Callable[[], Any]) -> Any:
    """Unpickling ``modules`` has made them importable."""
    return call()


def _refuse(cause: str) -> None:
    raise TypeError(f"It cannot be sent to another process: {cause}")
