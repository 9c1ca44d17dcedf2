"""Write files whole or not at all, and never over an input."""

import os
import re
import secrets
import socket
import tempfile
import time
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

import psutil

from mlnotes._typing import PathLike


def check_outputs(
    outputs: Mapping[str, PathLike], inputs: Iterable[PathLike]
) -> None:
    """Refuse, before any work, an output that is unsafe or cannot be written.

    ``outputs`` maps the keyword, for messages, to its path.
    """
    taken = [("an input", _resolve(path)) for path in inputs]
    for keyword, path in outputs.items():
        target, given = _resolve(path), f"{keyword}='{path}'"
        if target.is_dir() or str(path).endswith(("/", os.sep)):
            raise ValueError(f"{given} is a folder; name a file.")
        if _is_stream(path):
            continue
        for owner, other in taken:
            if _same_file(target, other):
                raise ValueError(
                    f"{given} would overwrite {owner}; choose another name."
                )
        taken.append((f"the file of {keyword}=", target))
        if not target.parent.is_dir():
            raise ValueError(f"{given}: there is no such folder.")
        if target.exists() and not os.access(target, os.W_OK):
            raise ValueError(f"{given}: the file is read-only.")
        try:
            tempfile.TemporaryFile(dir=target.parent).close()
        except OSError as error:
            raise ValueError(
                f"{given} cannot be written ({error.strerror})."
            ) from None


class Drafts:
    """Files that are written under other names until all are complete.

    Nobody may read them who may not read every file of ``private_as``.
    """

    def __init__(self, private_as: Iterable[PathLike] = ()) -> None:
        self.paths: dict[Path, PathLike] = {}
        self.allowed = 0o777
        for path in filter(Path.is_file, map(_resolve, private_as)):
            mode = path.stat().st_mode
            self.allowed &= (
                0o700 | 0o070 * bool(mode & 0o040) | 0o007 * bool(mode & 0o004)
            )

    @contextmanager
    def open(self, path: PathLike) -> Iterator[BinaryIO]:
        """Open a draft, which is on the disk when the block ends."""
        with _naming_failures(path):
            if _is_stream(path):
                with open(path, "wb") as stream:
                    yield stream
                return
            target = _resolve(path)
            _remove_abandoned_drafts(target.parent)
            name = f"{_draft_prefix()}{os.getpid()}-{secrets.token_hex(4)}.tmp"
            draft = target.with_name(name)
            self.paths[draft] = path
            create = partial(os.open, mode=0o666 & self.allowed)
            with open(draft, "xb", opener=create) as stream:
                if target.exists():
                    draft.chmod(target.stat().st_mode & self.allowed)
                yield stream
                stream.flush()
                os.fsync(stream.fileno())

    def rename(self) -> None:
        """Give each draft that is still there its name."""
        for draft in filter(Path.exists, self.paths):
            with _naming_failures(self.paths[draft]):
                draft.replace(_resolve(self.paths[draft]))


def _draft_prefix() -> str:
    return f".mlnotes-{zlib.crc32(socket.gethostname().encode()):x}-"


def _remove_abandoned_drafts(folder: Path) -> None:
    """Remove the drafts of runs that were killed."""
    for draft in folder.glob(".mlnotes-*.tmp"):
        with suppress(OSError):
            if ours := re.match(rf"{_draft_prefix()}(\d+)-", draft.name):
                is_abandoned = not psutil.pid_exists(int(ours[1]))
            else:  # another machine's, whose processes cannot be seen
                is_abandoned = time.time() - draft.stat().st_mtime > 3600
            if is_abandoned:
                draft.unlink()


@contextmanager
def all_or_none(*, private_as: Iterable[PathLike] = ()) -> Iterator[Drafts]:
    """Rename the drafts when the block ends; if it fails, remove them."""
    drafts = Drafts(private_as)
    try:
        yield drafts
        try:
            drafts.rename()
        except (KeyboardInterrupt, SystemExit):
            drafts.rename()  # never some files new and the others old
            raise
    finally:
        for draft in drafts.paths:
            draft.unlink(missing_ok=True)


@contextmanager
def atomic(path: PathLike) -> Iterator[BinaryIO]:
    """Open a file that takes its name only when it is complete."""
    with all_or_none() as drafts, drafts.open(path) as stream:
        yield stream


@contextmanager
def _naming_failures(path: PathLike) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if isinstance(error, BrokenPipeError) or not error.strerror:
            raise
        raise OSError(
            f"{path} cannot be written ({error.strerror}); is the "
            "disk full, or the file open in another program?"
        ) from None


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
