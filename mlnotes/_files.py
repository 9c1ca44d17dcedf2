"""Files: from a path to bytes or text, and written whole or not at all."""

import bz2
import codecs
import gzip
import io
import os
import re
import secrets
import shutil
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TypeAlias

PathLike: TypeAlias = str | os.PathLike[str]

MAX_BYTES = 2**30
PACKED_SUFFIXES = (".gz", ".bz2")

# UTF-32 LE comes first, since its mark begins with that of UTF-16 LE.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)


class WrongEncoding(ValueError):
    """The bytes are not text in any encoding that was tried."""


def fault(path: PathLike, cause: str, line: int | None = None) -> ValueError:
    """Return the one-line error that names a file, a line and a cause."""
    where = f"{path}" if line is None else f"{path}, line {line}"
    return ValueError(" ".join(f"{where}: {cause}".splitlines()))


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
            _check_size(os.fstat(stream.fileno()).st_size, path)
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


def decode(raw: bytes, path: PathLike) -> str:
    """Return the text in UTF-8, UTF-16 or Windows-1252 bytes, with no mark.

    Line ends are left as they are.
    """
    declared = _declared_encoding(raw)
    try:
        text = raw.decode(declared or "utf-8")
    except UnicodeDecodeError as error:
        if declared:
            raise _bad_byte(error, declared, path) from None
        text = _decode_windows(raw, error, path)
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise fault(
            path, "a zero byte: the file is damaged or is not text.", line
        )
    text = text.lstrip("\ufeff")
    if not text or text.isspace():
        raise fault(path, "the file is empty.")
    return text


def _drain(stream: io.BufferedIOBase, path: PathLike) -> bytes:
    content = io.BytesIO()
    while piece := stream.read(2**24):
        _check_size(content.tell() + len(piece), path)
        content.write(piece)
    return content.getvalue()


def _unpack(stream: io.BufferedIOBase, packed: bytes, path: PathLike) -> bytes:
    # Whatever lies past an ordinary ratio is measured before it is kept.
    head = stream.read(min(50 * len(packed), MAX_BYTES))
    size = stream.seek(MAX_BYTES + 1)
    _check_size(size, path)
    if size == len(head):
        return head
    stream.seek(0)
    return stream.read(size)


def _check_size(size: int, path: PathLike) -> None:
    if size > MAX_BYTES:
        raise fault(
            path,
            f"larger than the limit of {MAX_BYTES / 2**20:,.0f} MiB unpacked; "
            "split it or read a part.",
        )


def _declared_encoding(raw: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if raw.startswith(mark):
            return encoding
    # In UTF-16 every digit, comma and line end has a zero byte, always on
    # the same side. One stray zero byte is damage, not an encoding.
    head = raw[:65536]
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > max(2 * min(even, odd), len(head) / 1000, 1):
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def _decode_windows(
    raw: bytes, utf8_error: UnicodeDecodeError, path: PathLike
) -> str:
    # Windows-1252 hardly ever forms a UTF-8 sequence by chance, so if most
    # accents are sound UTF-8, falling back would garble every one of them.
    lenient = raw.decode("utf-8", "replace")
    bad = lenient.count("\ufffd")
    sound = len(lenient) - len(lenient.encode("ascii", "ignore")) - bad
    if sound > bad:
        raise _bad_byte(utf8_error, "utf-8", path) from None
    try:
        return raw.decode("cp1252")
    except UnicodeDecodeError as error:
        raise _bad_byte(error, "UTF-8 or Windows-1252", path) from None


def _bad_byte(
    error: UnicodeDecodeError, encoding: str, path: PathLike
) -> WrongEncoding:
    before = error.object[: error.start].decode(error.encoding, "replace")
    cause = (
        f"byte 0x{error.object[error.start]:02x} is not {encoding} text; "
        "if this is a text file, save it again as UTF-8."
    )
    return WrongEncoding(str(fault(path, cause, before.count("\n") + 1)))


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
