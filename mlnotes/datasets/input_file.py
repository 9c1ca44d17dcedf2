"""A file that is read once: unpacked, decoded, and kept for splicing."""

import bz2
import codecs
import gzip
import io
import math
import os
import re
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import charset_normalizer

from mlnotes._typing import PathLike
from mlnotes.datasets import limits
from mlnotes.datasets.limits import check_bytes, check_limit, file_error, shown

PACKED_SUFFIXES = (".gz", ".bz2")
# The encodings that are guessed. Of two that fit alike, the earlier is taken.
_ENCODINGS = """ascii utf_8 utf_32 utf_16 utf_16_le utf_16_be cp1252 cp1251
cp1250 gb18030 cp932 cp949 cp950 cp1253 cp1254 cp1255 cp1256 cp874""".split()  # noqa: SIM905
_ADVICE = "save the file as UTF-8, or name its encoding with encoding=."


@dataclass
class InputFile:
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
            raise self.error(f"encoding={self.encoding!r}: {error}.") from None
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
            raise self.error(
                f"byte 0x{self.raw[error.start]:02x} is not {self.codec} "
                f"text; {_ADVICE}",
                before.count("\n") + 1,
            ) from None
        except (LookupError, UnicodeError) as error:
            raise self.error(f"encoding={self.encoding!r}: {error}.") from None
        if "\0" in text and not self.encoding:
            raise self.error(
                f"a zero byte: this is damaged, or is not {self.codec} text; "
                f"{_ADVICE}",
                text.count("\n", 0, text.index("\0")) + 1,
            )
        if not text or text.isspace():
            raise self.error("the file is empty.")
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

    def error(self, cause: str, line: int | None = None) -> ValueError:
        return file_error(self.path, cause, line)

    def check_size(
        self, *, rows: int = 0, columns: int = 0, line: int | None = None
    ) -> None:
        """Refuse dimensions past the limits, before anything is allocated."""
        check_limit(self.path, rows, limits.MAX_ROWS, "rows", line)
        check_limit(
            self.path, columns, limits.MAX_COLUMNS, "features or labels", line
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
        raise file_error(path, "this is a folder; name a file in it.")
    try:
        with source.open("rb") as stream:
            check_bytes(os.fstat(stream.fileno()).st_size, path)
            raw = _drain(stream, path)
    except FileNotFoundError:
        raise FileNotFoundError(f"{path}: there is no such file.") from None
    except OSError as error:
        raise file_error(path, f"cannot be read ({error.strerror}).") from None
    try:
        if raw.startswith(b"\x1f\x8b"):
            raw = _unpack(gzip.GzipFile(fileobj=io.BytesIO(raw)), raw, path)
        elif re.match(rb"BZh[1-9](1AY&SY|\x17rE8P)", raw):
            raw = _unpack(bz2.BZ2File(io.BytesIO(raw)), raw, path)
    except (OSError, EOFError, zlib.error) as error:
        raise file_error(
            path,
            f"the packed file is damaged or cut short ({error}); "
            "get a new copy.",
        ) from None
    if not raw or raw.isspace():
        raise file_error(path, "the file is empty.")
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
    head = stream.read(min(50 * len(packed), limits.MAX_BYTES))
    size = stream.seek(limits.MAX_BYTES + 1)
    check_bytes(size, path)
    if size == len(head):
        return head
    stream.seek(0)
    return stream.read(size)
