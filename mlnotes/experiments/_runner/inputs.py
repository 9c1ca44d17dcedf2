"""What only running a job reveals: its files, and the modules it imports.

A job's record lists them, and is reused while they are unchanged.
"""

import hashlib
import os
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial
from importlib.util import source_from_cache
from typing import Any

from mlnotes.experiments._runner import by_value
from mlnotes.experiments._runner.by_value import is_installed
from mlnotes.experiments._runner.fingerprint import fingerprint
from mlnotes.experiments._runner.store import Record


class Inputs:
    """The user's files and modules, as one run finds them."""

    def __init__(self) -> None:
        own = self._own = by_value.own_modules()
        self._file = cache(file_digest)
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
        """The modules that a method's jobs have been seen to import."""
        return sorted(self._imports[method])

    def find_imports(
        self, method: str, files: Iterable[str], sent: list[str]
    ) -> bool:
        """Whether a job imported from disk what should have been sent."""
        lacking = self._modules_among(files) - set(sent)
        self._imports[method] |= lacking
        return bool(lacking)

    def record(
        self, named: Iterable[str], used: Mapping[str, str], sent: list[str]
    ) -> Record:
        """The hashes to store with a job.

        A file that is only ``named`` counts too, since compiled libraries open
        files unseen. One that the job wrote is no input.
        """
        files = {path: self._file(path) for path in self._named(named, sent)}
        files |= used
        return {
            "files": {
                path: digest
                for path, digest in files.items()
                if digest != WRITTEN
            },
            "modules": {name: self._module(name).digest for name in sent},
        }

    def are_unchanged(self, record: Record) -> bool:
        """Whether a stored job would read what it read then."""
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


WRITTEN = "written"
_SYSTEM = ("/dev/", "/proc/", "/sys/")


def file_digest(path: str) -> str:
    """A hash of a file, or of the names in a folder; empty if it is absent."""
    try:
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()[:24]
        names = sorted(set(os.listdir(path)) - {"__pycache__"})
    except (OSError, ValueError):
        return ""
    return hashlib.sha256(ascii(names).encode()).hexdigest()[:24]


def watch_files(report: Callable[[str, str], None]) -> None:
    """From now on, report the first use that Python makes of each path.

    ``report`` gets the path and its `file_digest`, or `WRITTEN` if this
    process made it. The files of libraries and of the system are left out.
    """
    seen = set()

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event not in ("open", "os.listdir", "os.scandir", "os.mkdir"):
            return
        path = _path(arguments[0])
        if path is None or path in seen:
            return
        seen.add(path)  # first, since `file_digest` comes here again
        whole = os.path.abspath(path)
        if whole in sys.path or whole.startswith(_SYSTEM):
            return
        writes = os.O_CREAT | os.O_WRONLY
        if event == "os.mkdir":
            if not os.path.exists(path) and not is_installed(whole):
                report(path, WRITTEN)
            else:
                seen.discard(path)
        elif not is_installed(whole):
            made = event == "open" and arguments[2] & writes
            report(path, WRITTEN if made else file_digest(path))

    sys.addaudithook(hook)


def _path(given: Any) -> str | None:
    """As it was given, but compiled Python stands for its source."""
    if isinstance(given, int):
        return None
    path = os.path.normpath(os.fsdecode(given or "."))
    if "__pycache__" not in path:
        return path
    try:
        return source_from_cache(path)
    except ValueError:
        return None
