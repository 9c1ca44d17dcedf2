"""A hash of what the worker is sent, the same in every process.

It hashes the pickle, less what differs between processes and cannot change a
result: the order of sets, which equal values are one object, line numbers.
"""

import hashlib
import os
import re
import uuid
from collections.abc import Mapping
from functools import cache
from importlib import metadata
from pathlib import PurePath
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any, NamedTuple, TypeVar

from mlnotes.experiments._runner import by_value

_BOOKKEEPING = {"__doc__", "__firstlineno__", "__slotnames__"}
_BOOKKEEPING |= {"_cloudpickle_submodules"}
_distributions = cache(metadata.packages_distributions)


class Fingerprint(NamedTuple):
    """The hash, and the existing files whose paths the thing holds."""

    digest: str
    files: frozenset[str] = frozenset()

    def __or__(self, other: "Fingerprint") -> "Fingerprint":
        return Fingerprint(
            self.digest + other.digest, self.files | other.files
        )


def fingerprint(
    thing: Any, own: Mapping[str, ModuleType] | None = None
) -> Fingerprint:
    """Hash its state, and the code, classes and globals that it reaches.

    The installed libraries and the environment variables that it names count
    too. What cannot be pickled equals nothing.

    Examples
    --------
    >>> from mlnotes import MLLRC
    >>> fingerprint(MLLRC(lambda1=1)) == fingerprint(MLLRC(lambda1=2))
    False
    """
    hasher = _Hasher(by_value.own_modules() if own is None else own)
    try:
        hasher.dump(thing)
    except Exception:  # its jobs report the cause, when they are sent
        return Fingerprint(uuid.uuid4().hex)
    texts = sorted(hasher.texts)
    packages = {text.partition(".")[0] for text in texts} - {"mlnotes"}
    outside = [
        [_release(name) for name in sorted(packages & set(_distributions()))],
        [(t, os.environ[t]) for t in texts if t.isupper() and t in os.environ],
    ]
    hasher.digest.update(ascii(outside).encode())
    files = [t for t in texts if not t.endswith(".py") and os.path.isfile(t)]
    return Fingerprint(hasher.digest.hexdigest(), frozenset(files))


def mlnotes_digest() -> str:
    """A hash of the package's own source, which a clone lets one edit."""
    files = sorted(by_value.MLNOTES.rglob("*.py"))
    return hashlib.sha256(b"".join(f.read_bytes() for f in files)).hexdigest()


class _Hasher(by_value.Pickler):
    def __init__(self, own: Mapping[str, ModuleType]) -> None:
        self.digest = hashlib.sha256()
        self.texts: set[str] = set()
        file: Any = SimpleNamespace(write=self.digest.update)
        super().__init__(file, own)

    def persistent_id(self, thing: Any) -> Any:
        """A new object for each value, which pickle then writes in full."""
        kind = type(thing)
        if kind is str:
            self.texts.add(thing)
            return bytearray(b"s" + thing.encode(errors="surrogatepass"))
        if kind is bytes:
            return bytearray(b"b" + thing)
        if kind is tuple:
            return list(thing)
        if kind in (set, frozenset):
            return [kind, *sorted(thing, key=repr)]
        if kind is CodeType:
            bare = thing.replace(co_firstlineno=1, co_linetable=b"")
            return [
                kind,
                *self.dispatch_table[kind](bare.replace(co_filename=""))[1],
            ]
        if kind is TypeVar:
            return [kind, thing.__name__]
        if issubclass(kind, PurePath):
            self.texts.add(str(thing))
        return None

    def reducer_override(self, thing: Any) -> Any:
        reduced = super().reducer_override(thing)
        is_code = issubclass(type(thing), type | FunctionType)
        if is_code and reduced is not NotImplemented and len(reduced) > 2:
            for state in reduced[2]:
                for name in _BOOKKEEPING:
                    state.pop(name, None)
        return reduced

    def _globals(self, function: FunctionType) -> Any:
        return [function.__globals__.get("__name__")]

    def _empty_copy(self, module: ModuleType) -> Any:
        return module.__name__


def _release(package: str) -> list[str]:
    """Its version and its files' hashes: a reinstall may keep the version."""
    found = []
    for name in sorted(set(_distributions()[package])):
        release = metadata.distribution(name)
        record = release.read_text("RECORD") or ""
        hashed = rf"(?m)^{re.escape(package)}[/.].*,sha256=.*"
        found += [release.version, *sorted(re.findall(hashed, record))]
    return found
