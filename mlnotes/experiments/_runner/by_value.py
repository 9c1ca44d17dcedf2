"""Pickle the user's modules as they are in memory, for another process.

cloudpickle does that for a script or a notebook. Of a module it would send
only the name, and the other process would run the file instead: without the
globals set since the import, and with any edit made since.
"""

import sys
import sysconfig
import threading
from collections.abc import Callable, Mapping
from functools import cache, lru_cache
from importlib.util import spec_from_file_location
from io import BytesIO
from pathlib import Path
from types import FunctionType, ModuleType
from typing import IO, Any

import cloudpickle

MLNOTES = Path(__file__).resolve().parents[2]
_PYTHON = Path(sysconfig.get_path("stdlib")).resolve()
_LOCATION = ("__file__", "__path__", "__package__")
_SET_BY_PYTHON = {*_LOCATION, "__spec__", "__loader__", "__cached__"}
_SET_BY_PYTHON |= {"__builtins__", "__warningregistry__"}
_CACHED_FUNCTION = type(cache(abs))
_LOCKS: dict[type, str] = {
    type(threading.Lock()): "Lock",
    type(threading.RLock()): "RLock",
}
_registry_lock = threading.Lock()
_installed: list[str] = []


@cache
def is_installed(path: str) -> bool:
    """Whether a file is part of Python, an installed library or mlnotes."""
    folders = "site-packages", "dist-packages", ".egg-info"
    if any(part.endswith(folders) for part in Path(path).parts):
        return True
    return bool({_PYTHON, MLNOTES} & set(Path(path, "_").resolve().parents))


def own_modules() -> dict[str, ModuleType]:
    """The imported modules that are not installed, by name.

    A package with compiled parts cannot be copied, and is left out.
    """
    found, compiled = {}, set()
    for name, module in list(sys.modules.items()):
        if type(module) is not ModuleType or name in (
            "__main__",
            "__mp_main__",
        ):
            continue
        file = vars(module).get("__file__")
        places = [file] if file else list(vars(module).get("__path__") or [])
        if places and not is_installed(str(places[0])):
            found[name] = module
            if file and not str(file).endswith(".py"):
                compiled.add(name.partition(".")[0])
    return {
        name: module
        for name, module in found.items()
        if name.partition(".")[0] not in compiled and name == module.__name__
    }


def dumps(thing: Any, own: Mapping[str, ModuleType]) -> bytes:
    """Pickle a thing with all that it reaches of the modules ``own``."""
    Pickler(file := BytesIO(), own).dump(thing)
    return file.getvalue()


def forget_modules() -> None:
    """Drop the modules that unpickling has made importable."""
    while _installed:
        sys.modules.pop(_installed.pop(), None)


class Pickler(cloudpickle.Pickler):
    """cloudpickle's, with each of the modules ``own`` copied as one module.

    cloudpickle alone would part a module from its functions' globals, so that
    ``config.RATE = 2`` in ``fit`` would not reach the functions of ``config``.
    """

    def __init__(self, file: IO[bytes], own: Mapping[str, ModuleType]) -> None:
        super().__init__(file)
        self.own = own
        self._copies: dict[str, _Call] = {}

    def dump(self, thing: Any) -> None:
        """Write the pickle, and leave cloudpickle's registry as it was."""
        with _registry_lock:
            new = set(self.own) - cloudpickle.list_registry_pickle_by_value()
            try:
                for name in new:
                    cloudpickle.register_pickle_by_value(self.own[name])
                super().dump(thing)
            finally:
                for name in new & cloudpickle.list_registry_pickle_by_value():
                    cloudpickle.unregister_pickle_by_value(self.own[name])

    def reducer_override(self, thing: Any) -> Any:
        """Say how to rebuild what cloudpickle would name, or would refuse."""
        kind = type(thing)
        if kind is ModuleType and self.own.get(thing.__name__) == thing:
            state = vars(thing).copy()
            state = {k: v for k, v in state.items() if k not in _SET_BY_PYTHON}
            return _install, (self._empty_copy(thing),), state
        if kind is FunctionType:
            self.globals_ref[id(thing.__globals__)] = self._globals(thing)
        if kind is _CACHED_FUNCTION and (
            thing.__module__ in self.own or thing.__module__ == "__main__"
        ):
            return _cached, (thing.__wrapped__, thing.cache_parameters())
        if kind in _LOCKS:
            return _new_lock, (_LOCKS[kind],)
        if not issubclass(kind, type | FunctionType):
            return self._reduce_object(thing)
        reduced = super().reducer_override(thing)
        if issubclass(kind, type) and reduced is not NotImplemented:
            make, arguments, *rest = reduced
            if rest:
                # Without cloudpickle's random id the bytes are repeatable, and
                # each call gets a class that no earlier call has changed.
                return make, (*arguments[:-2], None, None), *rest
        return reduced

    def _reduce_object(self, thing: Any) -> Any:
        """A module's open file, say, is an error only if the call uses it."""
        try:
            if reduce := self.dispatch_table.get(type(thing)):
                return reduce(thing)
            return thing.__reduce_ex__(self.proto)
        except Exception:
            return Unsendable, (type(thing).__name__,)

    def _globals(self, function: FunctionType) -> Any:
        """What cloudpickle is to put the function's globals in."""
        module = self.own.get(function.__globals__.get("__name__", ""))
        if module is not None and vars(module) is function.__globals__:
            return _Call(vars, self._empty_copy(module))
        return self.globals_ref.get(id(function.__globals__), {})

    def _empty_copy(self, module: ModuleType) -> Any:
        place = {k: vars(module)[k] for k in _LOCATION if k in vars(module)}
        if "__path__" in place:
            place["__path__"] = list(place["__path__"])
        copy = _Call(_empty_module, module.__name__, place)
        return self._copies.setdefault(module.__name__, copy)


class Unsendable:
    """It stands for an object that cannot be pickled, and refuses any use."""

    def __init__(self, kind: str) -> None:
        self._kind = kind

    def _refuse(self, *arguments: Any, **keywords: Any) -> Any:
        raise TypeError(
            f"An object of type {self._kind} cannot be sent to another "
            "process. Make it inside fit, not as a global or a parameter."
        )

    __getattr__ = __getitem__ = __call__ = __bool__ = __len__ = _refuse
    __iter__ = __next__ = __enter__ = __exit__ = _refuse


class _Call:
    """It is unpickled as ``function(*arguments)``."""

    def __init__(self, function: Callable[..., Any], *arguments: Any) -> None:
        self.reduced = function, arguments

    def __reduce__(self) -> Any:
        return self.reduced


def _empty_module(name: str, place: dict[str, Any]) -> ModuleType:
    module = ModuleType(name)
    vars(module).update(place)
    if place.get("__file__"):  # importlib.resources reads the spec
        module.__spec__ = spec_from_file_location(name, place["__file__"])
    return module


def _install(module: ModuleType) -> ModuleType:
    sys.modules[module.__name__] = module
    _installed.append(module.__name__)
    return module


def _cached(function: Callable[..., Any], settings: dict[str, Any]) -> Any:
    return lru_cache(**settings)(function)


def _new_lock(kind: str) -> Any:
    return getattr(threading, kind)()
