"""The variables of a file in MATLAB's v7.3 format, which is HDF5.

HDF5 lists the dimensions in the opposite order, so every matrix is turned.
"""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from scipy import sparse

from mlnotes.datasets.input_file import InputFile
from mlnotes.datasets.limits import check_bytes


def is_hdf5(source: InputFile) -> bool:
    """Tell by the header of a MATLAB file, or by that of HDF5."""
    is_marked = source.raw[124:128] in (b"\0\2IM", b"\2\0MI")
    return is_marked or source.raw.startswith((b"MATLAB 7.3", b"\x89HDF"))


def list_hdf5(source: InputFile) -> dict[str, tuple[tuple[int, ...], str]]:
    """Return each variable's shape and class."""
    with _opened(source) as variables:
        return {name: _describe(node) for name, node in variables.items()}


def load_hdf5(source: InputFile, names: list[str]) -> dict[str, Any]:
    """Return those of the named variables that the file has."""
    with _opened(source) as variables:
        return {
            name: _value(source, variables[name])
            for name in names
            if name in variables
        }


@contextmanager
def _opened(source: InputFile) -> Iterator[dict[str, Any]]:
    try:
        import h5py
    except ImportError:
        raise source.error(
            "MATLAB's v7.3 format needs h5py; run 'pip install h5py', or "
            "write the file again with save(name, '-v7')."
        ) from None
    try:
        with h5py.File(io.BytesIO(source.raw)) as file:
            # A link to another file is no variable.
            yield {
                name: file[name]
                for name in file
                if isinstance(file.get(name, getlink=True), h5py.HardLink)
                and not name.startswith("#")
            }
    except Exception as error:  # h5py reports damage in many ways
        if isinstance(error, MemoryError) or str(source.path) in str(error):
            raise
        raise source.error(
            f"this MATLAB v7.3 file is damaged ({error}); write it again "
            "with save(name, '-v7')."
        ) from None


def _describe(node: Any) -> tuple[tuple[int, ...], str]:
    if "MATLAB_sparse" in node.attrs:
        return (
            int(node.attrs["MATLAB_sparse"]),
            len(node["jc"]) - 1,
        ), "sparse"
    if not hasattr(node, "shape"):
        return (1, 1), "struct"
    kind = bytes(node.attrs.get("MATLAB_class", b"double")).decode()
    shape = (0, 0) if node.attrs.get("MATLAB_empty") else node.shape[::-1]
    # Unlike in older files, a logical matrix that is listed so is dense.
    return shape, "uint8" if kind == "logical" else kind


def _value(source: InputFile, node: Any) -> Any:
    def read(dataset: Any) -> np.ndarray:
        if dataset.external or dataset.is_virtual:
            raise source.error(f"{dataset.name} is stored in another file.")
        check_bytes(dataset.nbytes, source.path)
        return dataset[()]

    shape, kind = _describe(node)
    if kind == "sparse":
        if "data" not in node:  # it holds only zeros
            return sparse.csc_array(shape)
        indices = (read(node[part]).astype(np.int64) for part in ("ir", "jc"))
        return sparse.csc_array((read(node["data"]), *indices), shape=shape)
    if kind == "struct":
        return None
    values = read(node).T
    if kind == "char":
        return np.array(["".join(map(chr, row)) for row in values])
    if kind == "cell":
        cells = np.empty(values.size, dtype=object)
        for k, reference in enumerate(values.ravel()):
            entry = node.file[reference]
            is_text = _describe(entry)[1] == "char"
            cells[k] = _value(source, entry) if is_text else None
        return cells
    return values
