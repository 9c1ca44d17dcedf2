"""Write files whole or not at all, and never over an input."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from mlnotes.datasets.files import PathLike


def check_outputs(
    outputs: Mapping[str, PathLike], inputs: Iterable[PathLike]
) -> None:
    """Refuse, before any work, an output that is unsafe or cannot be written.

    ``outputs`` maps the option, for messages, to its path.
    """
    taken = [("an input", _resolve(path)) for path in inputs]
    for option, path in outputs.items():
        target = _resolve(path)
        if target.is_dir() or str(path).endswith(("/", os.sep)):
            raise ValueError(f"{option} {path} is a folder; name a file.")
        if _is_stream(path):
            continue
        for owner, other in taken:
            if _same_file(target, other):
                raise ValueError(
                    f"{option} {path} would overwrite {owner}; choose "
                    "another name."
                )
        taken.append((f"the file of {option}", target))
        if not target.parent.is_dir():
            raise ValueError(f"{option} {path}: there is no such folder.")
        if target.exists() and not os.access(target, os.W_OK):
            raise ValueError(f"{option} {path}: the file is read-only.")
        probe = _draft(target)
        try:
            probe.touch(exist_ok=False)
        except OSError as error:
            raise ValueError(
                f"{option} {path} cannot be written ({error.strerror})."
            ) from None
        probe.unlink()


@contextmanager
def atomic(path: PathLike) -> Iterator[BinaryIO]:
    """Open a file that takes its name only when it is complete."""
    if _is_stream(path):
        with open(path, "wb") as stream:
            yield stream
        return
    target = _resolve(path)
    draft = _draft(target)
    try:
        with draft.open("xb") as stream:
            if target.exists():
                shutil.copymode(target, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    except OSError as error:
        if isinstance(error, BrokenPipeError) or not error.strerror:
            raise  # another output's failure
        raise OSError(
            f"{path} cannot be written ({error.strerror}); is the "
            "disk full, or the file open in another program?"
        ) from None
    finally:
        draft.unlink(missing_ok=True)


def _resolve(path: PathLike) -> Path:
    return Path(os.path.realpath(Path(path).expanduser()))


def _is_stream(path: PathLike) -> bool:
    """Say whether it is a pipe or a device, which must not be replaced."""
    return Path(path).is_fifo() or Path(path).is_char_device()


def _same_file(a: Path, b: Path) -> bool:
    if a.exists() and b.exists():
        return a.samefile(b)
    # Windows and macOS would make one file of names that differ in case.
    return str(a).casefold() == str(b).casefold()


def _draft(target: Path) -> Path:
    return target.with_name(f".mlnotes-{secrets.token_hex(6)}.tmp")
