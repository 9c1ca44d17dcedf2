"""The variables of a MATLAB file, through SciPy, once its frame is checked.

SciPy trusts the type and size that precede each element, and a wrong one can
bring the interpreter down.
"""

import io
import struct
import warnings
import zlib
from collections.abc import Callable, Iterator
from typing import Any

from mlnotes.datasets.formats.matlab_hdf5 import is_hdf5, list_hdf5, load_hdf5
from mlnotes.datasets.input_file import InputFile
from mlnotes.datasets.limits import check_bytes

_HEADER_BYTES = 128
# Types of element.
_MATRIX, _COMPRESSED = 14, 15
_PLAIN = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
# Classes of matrix, and a flag that is stored with the class.
_CHAR, _SPARSE, _LAST_NUMERIC, _COMPLEX = 4, 5, 15, 0x800


def list_variables(
    source: InputFile,
) -> dict[str, tuple[tuple[int, ...], str]]:
    """Check the file, and return each variable's shape and class."""
    from scipy.io import whosmat

    if is_hdf5(source):
        return list_hdf5(source)
    # A zero byte at the start marks version 4, which has no such frame.
    if 0 not in source.raw[:4]:
        try:
            _check_frame(source)
        except (SyntaxError, struct.error, zlib.error, RecursionError) as why:
            raise _damaged(source, why) from None
    listed = _parse(source, whosmat)
    return {name: (shape, kind) for name, shape, kind in listed}


def load_variables(source: InputFile, names: list[str]) -> dict[str, Any]:
    """Return those of the named variables that a checked file has."""
    from scipy.io import loadmat

    if is_hdf5(source):
        return load_hdf5(source, names)
    return _parse(source, loadmat, variable_names=names, spmatrix=False)


def _parse(
    source: InputFile, parser: Callable[..., Any], **options: Any
) -> Any:
    stream = io.BytesIO(source.raw)
    try:
        with warnings.catch_warnings(action="error", category=UserWarning):
            return parser(stream, **options)
    except Exception as error:  # SciPy reports damage in many ways.
        raise _damaged(source, error) from None


def _damaged(source: InputFile, error: Exception) -> ValueError:
    return source.error(
        f"this is not a MATLAB file, or it is damaged ({error})."
    )


def _check_frame(source: InputFile) -> None:
    order = {b"IM": "<", b"MI": ">"}.get(source.raw[126:_HEADER_BYTES])
    if order is None:
        raise SyntaxError("it has no MATLAB header")
    unpacked = 0
    for kind, body in _elements(memoryview(source.raw)[_HEADER_BYTES:], order):
        if kind == _COMPRESSED:
            tag = zlib.decompressobj().decompress(body[:1024], 8)
            kind, size = struct.unpack(f"{order}II", tag)
            unpacked += size
            check_bytes(unpacked, source.path)
            whole = zlib.decompressobj().decompress(body, 8 + size + 1)
            body = memoryview(whole)[8:]
        _check_matrix(body, order)


def _elements(
    data: memoryview, order: str
) -> Iterator[tuple[int, memoryview]]:
    """Yield the type and the bytes of each element in a row of them."""
    position = 0
    while position + 8 <= len(data):
        kind, size = struct.unpack_from(f"{order}II", data, position)
        if kind >> 16:  # A small element shares 8 bytes with its tag.
            yield kind & 0xFFFF, data[position + 4 : position + 8]
            position += 8
            continue
        position += 8
        if position + size > len(data):
            raise SyntaxError("a variable is cut short")
        yield kind, data[position : position + size]
        position += size if kind == _COMPRESSED else size + -size % 8


def _check_matrix(body: memoryview, order: str) -> None:
    elements = list(_elements(body, order))
    if not elements:
        return
    (flags,) = struct.unpack_from(f"{order}I", elements[0][1])
    kinds = [kind for kind, _ in elements]
    if _CHAR <= (matrix_class := flags & 0xFF) <= _LAST_NUMERIC:
        # Flags, shape, name and values; indices; imaginary parts.
        count = 4 + 2 * (matrix_class == _SPARSE) + bool(flags & _COMPLEX)
        sound = len(kinds) == count and set(kinds) <= _PLAIN
        sound = sound and len(elements[1][1]) >= 8  # two dimensions
    else:
        sound = set(kinds) <= _PLAIN | {_MATRIX}
    if not sound:
        raise SyntaxError("a variable has the wrong parts")
    for kind, content in elements:
        if kind == _MATRIX:
            _check_matrix(content, order)
