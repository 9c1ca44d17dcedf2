"""The files that a call reads, so that its result can be tied to them."""

import hashlib
import os
import sys
from collections.abc import Callable
from importlib.util import source_from_cache
from typing import Any

from mlnotes.experiments.by_value import is_installed

WRITTEN = "written"
_SYSTEM = ("/dev/", "/proc/", "/sys/")


def digest(path: str) -> str:
    """A hash of a file, or of the names in a folder; empty if it is absent."""
    try:
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()[:24]
        names = sorted(set(os.listdir(path)) - {"__pycache__"})
    except (OSError, ValueError):
        return ""
    return hashlib.sha256(ascii(names).encode()).hexdigest()[:24]


def watch(report: Callable[[str, str], None]) -> None:
    """From now on, report the first use that Python makes of each path.

    ``report`` gets the path and its `digest`, or `WRITTEN` if this process
    made it. The files of libraries and of the system are left out.
    """
    seen = set()

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event not in ("open", "os.listdir", "os.scandir", "os.mkdir"):
            return
        path = _path(arguments[0])
        if path is None or path in seen:
            return
        seen.add(path)  # first, since `digest` comes here again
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
            report(path, WRITTEN if made else digest(path))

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
