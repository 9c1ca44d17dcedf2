"""The arrays of a NumPy archive. Nothing in it is ever unpickled."""

import io
import math
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from mlnotes.datasets.input_file import InputFile
from mlnotes.datasets.limits import check_bytes

_HEADERS = {
    (1, 0): np.lib.format.read_array_header_1_0,
    (2, 0): np.lib.format.read_array_header_2_0,
}
_KINDS = {"O": "object", "U": "char", "S": "char", "V": "struct"}


def is_npz(source: InputFile) -> bool:
    """Whether it is a zip archive that starts with an array."""
    size = int.from_bytes(source.raw[26:28], "little")
    name = source.raw[30 : 30 + size]
    return source.raw.startswith(b"PK\3\4") and name.endswith(b".npy")


def list_arrays(source: InputFile) -> dict[str, tuple[tuple[int, ...], str]]:
    """Each array's shape and kind, from its header alone."""
    found, size = {}, 0
    with (
        _damage_named(source),
        zipfile.ZipFile(io.BytesIO(source.raw)) as file,
    ):
        for name in file.namelist():
            if name.endswith(".npy"):
                with file.open(name) as member:
                    read_header = _HEADERS[np.lib.format.read_magic(member)]
                    shape, _, dtype = read_header(member)
                size += math.prod(shape) * dtype.itemsize
                found[name[:-4]] = shape, _KINDS.get(dtype.kind, "numeric")
    check_bytes(size, source.path)
    if {"format", "shape", "data"} <= set(found):
        raise source.error(
            "this is one sparse matrix, from scipy.sparse.save_npz. Save the "
            "features and the labels together, with scipy.io.savemat."
        )
    return found


def load_arrays(source: InputFile, names: list[str]) -> dict[str, Any]:
    """Those of the named arrays that the file has."""
    listed = list_arrays(source)
    for name in names:
        if name in listed and listed[name][1] == "object":
            raise source.error(
                f"{name} holds Python objects, which are not safe to open. "
                f"Save it as {name}.astype(str)."
            )
    with _damage_named(source), np.load(io.BytesIO(source.raw)) as file:
        return {name: file[name] for name in names if name in listed}


@contextmanager
def _damage_named(source: InputFile) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:  # zipfile and NumPy report damage in many ways
        raise source.error(
            f"this is no whole NumPy archive ({error}); write it again with "
            "numpy.savez(file, X=X, Y=Y)."
        ) from None
