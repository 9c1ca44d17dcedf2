"""Files: their size limits, reading each once, and writing all or none."""

import bz2
import codecs
import gzip
import io
import math
import os
import re
import secrets
import signal
import socket
import tempfile
import threading
import time
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

import charset_normalizer
import psutil

PathLike: TypeAlias = str | os.PathLike[str]

MAX_BYTES = 2**30
MAX_ROWS = 20_000_000
MAX_COLUMNS = 5_000_000
MAX_DENSE_CELLS = 250_000_000
# A table is held as strings, which take many times the room of numbers.
MAX_TABLE_ROWS = 2_000_000
MAX_TABLE_COLUMNS = 100_000
MAX_TABLE_CELLS = 100_000_000
MAX_TAGS = 50_000

PACKED_SUFFIXES = (".gz", ".bz2")
# The encodings that are guessed. Of two that fit alike, the earlier is taken.
_ENCODINGS = """ascii utf_8 utf_32 utf_16 utf_16_le utf_16_be cp1252 cp1251
cp1250 gb18030 cp932 cp949 cp950 cp1253 cp1254 cp1255 cp1256 cp874""".split()  # noqa: SIM905
_ADVICE = "save the file as UTF-8, or name its encoding with encoding=."


@dataclass
class Source:
    """An input. It is read only once, so it may be a pipe, or change later."""

    path: PathLike
    encoding: str | None = None

    @cached_property
    def raw(self) -> bytes:
        return read_bytes(self.path)

    @cached_property
    def codec(self) -> str:
        """The encoding, as given or guessed, with its byte order."""
        try:
            name = codecs.lookup(self.encoding or _guess(self.raw)).name
        except LookupError as error:
            raise self.fault(f"encoding={self.encoding!r}: {error}.") from None
        if name in ("utf-16", "utf-32"):
            is_big = self.raw.startswith("\ufeff".encode(f"{name}-be"))
            return f"{name}-{'be' if is_big else 'le'}"
        return name.removesuffix("-sig")

    @cached_property
    def text(self) -> str:
        """The text, with its line ends but no byte-order mark."""
        try:
            text = self.raw.decode(self.codec).lstrip("\ufeff")
        except UnicodeDecodeError as error:
            before = self.raw[: error.start].decode(self.codec, "replace")
            raise self.fault(
                f"byte 0x{self.raw[error.start]:02x} is not {self.codec} "
                f"text; {_ADVICE}",
                before.count("\n") + 1,
            ) from None
        except (LookupError, UnicodeError) as error:
            raise self.fault(f"encoding={self.encoding!r}: {error}.") from None
        if "\0" in text and not self.encoding:
            raise self.fault(
                f"a zero byte: this is damaged, or is not {self.codec} text; "
                f"{_ADVICE}",
                text.count("\n", 0, text.index("\0")) + 1,
            )
        if not text or text.isspace():
            raise self.fault("the file is empty.")
        return text

    @property
    def note(self) -> str:
        """Name any encoding but UTF-8 in which the file has been read."""
        if "text" not in vars(self) or self.codec in ("ascii", "utf-8"):
            return ""
        if self.encoding or self.codec.startswith("utf"):
            return f"The encoding is {self.codec}."
        word = re.search(r"\w{0,10}[^\0-~][^\s,;]{0,10}|$", self.text)
        return (
            f"The encoding is taken to be {self.codec}, which gives "
            f"{shown(word[0] if word else '')}; if that is wrong, use "
            "encoding=."
        )

    def splice(self, edits: Iterable[tuple[int, int, str]]) -> bytes:
        """Return the file with ``text[start:stop]`` replaced, for each edit.

        All other bytes are copied, so a wrong `codec` cannot change them.
        """

        def size(start: int, stop: int | None) -> int:
            return len(self.text[start:stop].encode(self.codec))

        pieces, copied, done = [], 0, 0
        at = len(self.raw) - size(0, None)  # past the byte-order mark
        for start, stop, new in sorted(edits):
            at += size(done, start)
            pieces += [self.raw[copied:at], new.encode(self.codec)]
            copied = at = at + size(start, stop)
            done = stop
        return b"".join([*pieces, self.raw[copied:]])

    @cached_property
    def lines(self) -> list[str]:
        # Not splitlines, which also breaks at characters inside names.
        text = self.text.rstrip("\x1a")
        text = text.replace("\r\n", "\n").replace("\r", "\n")
        self.check_size(rows=text.count("\n"))
        return text.removesuffix("\n").split("\n")

    def fault(self, cause: str, line: int | None = None) -> ValueError:
        return fault(self.path, cause, line)

    def check_size(
        self, *, rows: int = 0, columns: int = 0, line: int | None = None
    ) -> None:
        """Refuse dimensions past the limits, before anything is allocated."""
        check_limit(self.path, rows, MAX_ROWS, "rows", line)
        check_limit(
            self.path, columns, MAX_COLUMNS, "features or labels", line
        )


def fault(path: PathLike, cause: str, line: int | None = None) -> ValueError:
    """Return the one-line error that names a file, a line and a cause."""
    where = f"{path}" if line is None else f"{path}, line {line}"
    return ValueError(" ".join(f"{where}: {cause}".splitlines()))


def shown(value: str) -> str:
    """Quote a piece of a file for a message, shortened if it is long."""
    return repr(value if len(value) <= 40 else value[:37] + "...")


def check_limit(
    path: PathLike, count: int, limit: int, what: str, line: int | None = None
) -> None:
    """Refuse a count above its limit."""
    if count > limit:
        raise fault(
            path,
            f"the {what} are past the limit of {limit:,}; split the file or "
            "read a part.",
            line,
        )


def check_bytes(size: int, path: PathLike) -> None:
    """Refuse a file that unpacks to more than `MAX_BYTES`."""
    if size > MAX_BYTES:
        raise fault(
            path,
            f"larger than the limit of {MAX_BYTES / 2**20:,.0f} MiB unpacked; "
            "split it or read a part.",
        )


def inner_suffix(path: PathLike) -> str:
    """Return the suffix in lower case, looking past .gz and .bz2.

    >>> inner_suffix("a.CSV.gz")
    '.csv'
    """
    return unpacked_name(path).suffix.lower()


def unpacked_name(path: PathLike) -> Path:
    """Return the path without its .gz or .bz2."""
    path = Path(path)
    packed = path.suffix.lower() in PACKED_SUFFIXES
    return path.with_suffix("") if packed else path


def read_bytes(path: PathLike) -> bytes:
    """Return a file's content, unpacked if it begins like gzip or bzip2.

    Raises FileNotFoundError if there is no such file, and ValueError if it
    is a folder, unreadable, damaged, empty or larger than `MAX_BYTES`.
    """
    source = Path(path).expanduser()
    if source.is_dir():
        raise fault(path, "this is a folder; name a file in it.")
    try:
        with source.open("rb") as stream:
            check_bytes(os.fstat(stream.fileno()).st_size, path)
            raw = _drain(stream, path)
    except FileNotFoundError:
        raise FileNotFoundError(f"{path}: there is no such file.") from None
    except OSError as error:
        raise fault(path, f"cannot be read ({error.strerror}).") from None
    try:
        if raw.startswith(b"\x1f\x8b"):
            raw = _unpack(gzip.GzipFile(fileobj=io.BytesIO(raw)), raw, path)
        elif re.match(rb"BZh[1-9](1AY&SY|\x17rE8P)", raw):
            raw = _unpack(bz2.BZ2File(io.BytesIO(raw)), raw, path)
    except (OSError, EOFError, zlib.error) as error:
        raise fault(
            path,
            f"the packed file is damaged or cut short ({error}); "
            "get a new copy.",
        ) from None
    if not raw or raw.isspace():
        raise fault(path, "the file is empty.")
    return raw


def _guess(raw: bytes) -> str:
    """Return the encoding that gives the least garbled text."""
    # One at a time: given several, the library skips some and ranks the rest
    # by language, of which a table shows too little.
    garbling = {}
    for name in _ENCODINGS:
        match = charset_normalizer.from_bytes(
            raw,
            steps=8,
            chunk_size=8192,
            threshold=math.inf,
            cp_isolation=[name],
            preemptive_behaviour=False,  # a cell may only quote a charset=
        ).best()
        if match is None:
            continue
        has_zero = b"\0" in raw  # as any line of UTF-16 does
        if match.bom or (name in ("ascii", "utf_8") and not has_zero):
            return name
        if has_zero or not name.startswith("utf"):
            garbling[name] = match.chaos - 0.02 * (name == "cp1252")
    return min(garbling, key=garbling.__getitem__, default="utf_8")


def _drain(stream: io.BufferedIOBase, path: PathLike) -> bytes:
    content = io.BytesIO()
    while piece := stream.read(2**24):
        check_bytes(content.tell() + len(piece), path)
        content.write(piece)
    return content.getvalue()


def _unpack(stream: io.BufferedIOBase, packed: bytes, path: PathLike) -> bytes:
    # Whatever lies past an ordinary ratio is measured before it is kept.
    head = stream.read(min(50 * len(packed), MAX_BYTES))
    size = stream.seek(MAX_BYTES + 1)
    check_bytes(size, path)
    if size == len(head):
        return head
    stream.seek(0)
    return stream.read(size)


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
    with _exiting_on_signals():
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


@contextmanager
def _exiting_on_signals() -> Iterator[None]:
    """Make SIGTERM and SIGHUP raise SystemExit, so that cleaning up runs."""
    fatal = [
        number
        for number in signal.Signals
        if number.name in ("SIGTERM", "SIGHUP")
        and signal.getsignal(number) == signal.SIG_DFL
        and threading.current_thread() is threading.main_thread()
    ]

    def handle(handler: Any) -> None:
        for number in fatal:
            signal.signal(number, handler)

    def stop(number: int, frame: object) -> None:
        handle(signal.SIG_IGN)
        raise SystemExit(128 + number)

    handle(stop)
    try:
        yield
    finally:
        handle(signal.SIG_DFL)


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
