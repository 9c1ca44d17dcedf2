"""Read a file with the reader that its name or its content calls for."""

import inspect
import warnings
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from mlnotes._typing import PathLike
from mlnotes.datasets.dataset import Dataset
from mlnotes.datasets.formats.arff import read_arff
from mlnotes.datasets.formats.libsvm import (
    looks_like_extreme,
    looks_like_libsvm,
    read_extreme,
    read_libsvm,
)
from mlnotes.datasets.formats.matrices import final_labels
from mlnotes.datasets.formats.named_arrays import read_named_arrays
from mlnotes.datasets.formats.npz import is_npz
from mlnotes.datasets.input_file import InputFile, inner_suffix, unpacked_name
from mlnotes.datasets.tables.reader import Reading, TableOptions, read_table

_READERS: dict[str, Callable[..., Dataset]] = {
    "ARFF": read_arff,
    "Extreme Classification": read_extreme,
    "LIBSVM": read_libsvm,
    "MATLAB": read_named_arrays,
    "NumPy": read_named_arrays,
}
_BY_SUFFIX = {
    ".arff": "ARFF",
    ".mat": "MATLAB",
    ".npz": "NumPy",
} | dict.fromkeys(
    [".csv", ".tsv", ".tab", ".xlsx", ".jsonl", ".ndjson"], "table"
)
_LIBSVM_SUFFIXES = (".svm", ".libsvm", ".svmlight")


def read(
    path: PathLike,
    *,
    test: PathLike | None = None,
    sparse_labels: bool = False,
    **options: Any,
) -> Dataset:
    """Read a data set from a file, which may be packed by gzip or bzip2.

    The formats are Mulan and MEKA ARFF, LIBSVM multi-label, Extreme
    Classification text, MATLAB (v7.3 needs h5py), NumPy's npz, and tables:
    CSV, TSV, xlsx, JSON and fastText's lines. Plain cases need no options. An
    option that is None counts as not given.

    Parameters
    ----------
    path : str or path
        The file. Its suffix, or else its content, tells the format.
    test : str or path, optional
        A file with the test part, whose rows follow those of ``path`` and
        get the same columns. Not for tables.
    sparse_labels : bool
        Whether ``Y`` is a CSR array.
    **options
        For every text format: ``encoding``. Without it, the guess of a code
        page such as Windows-1252 is named in a warning.

        For ARFF: ``xml``, Mulan's label file, if it is not beside the data
        under the same name; ``labels``, their names, or their number as
        MEKA writes it (negative if they come last); ``id_column``;
        ``ignore``, attributes to leave out.

        For MATLAB and NumPy: ``variables``, the names of the features and the
        labels, followed by those of the test part if any; ``transpose``, which
        matrices have a column for each item: "none", "labels", "features"
        or "both".

        For tables: ``labels``, ``tags``, ``id_column``, ``text``,
        ``categorical`` and ``ignore`` name columns; ``delimiter``,
        ``tag_separator``, ``decimal``, ``header_row``, ``sheet``,
        ``drop_marks``, ``minus_one`` and ``quoting`` say how the file is
        written.

    Returns
    -------
    Dataset
        The data. Unknown labels and missing features are NaN.

    Raises
    ------
    FileNotFoundError
        If there is no such file.
    ValueError
        If the file is damaged, ambiguous or too large. The message names
        the file, the line, the cause and any option that settles it.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "tiny.svm")
    ...     _ = path.write_text("0,2 1:0.5\\n1 2:3\\n")
    ...     read(path).Y
    array([[1, 0, 1],
           [0, 1, 0]])
    """
    source = InputFile(path, options.pop("encoding", None))
    data, _ = read_file(source, test=test, **options)
    if source.note and not (source.encoding or source.codec.startswith("utf")):
        warnings.warn(str(source.error(source.note)), stacklevel=2)
    return replace(data, Y=final_labels(data.Y, path, sparse_labels))


def read_file(
    source: InputFile, **options: Any
) -> tuple[Dataset, Reading | None]:
    """`read` with sparse labels. Of a table, also return the cells."""
    options = {k: v for k, v in options.items() if v is not None}
    kind = file_format(source)
    if kind == "table":
        _check_options(source, kind, TableOptions, options)
        table = read_table(source, TableOptions(**options))
        return table.data, table
    parts = [source]
    if "test" in options:
        parts.append(InputFile(options.pop("test"), source.encoding))
    _check_options(source, kind, _READERS[kind], options)
    data = _READERS[kind](parts, **options)
    Y = final_labels(data.Y, source.path, sparse_labels=True)
    return replace(data, Y=Y, name=unpacked_name(source.path).stem), None


def file_format(source: InputFile) -> str:
    """Return "table", or the name of one of the field's formats."""
    suffix = inner_suffix(source.path)
    if suffix in _BY_SUFFIX:
        return _BY_SUFFIX[suffix]
    if suffix == ".xml":
        raise source.error(
            "an XML file only lists the labels; read the ARFF file beside it."
        )
    if source.raw.startswith(b"MATLAB ") and b"MAT-file" in source.raw[:32]:
        return "MATLAB"
    if is_npz(source):
        return "NumPy"
    fallback = "LIBSVM" if suffix in _LIBSVM_SUFFIXES else "table"
    try:
        lines = source.lines
    except ValueError:
        return fallback  # A workbook, perhaps, or text that needs encoding=.
    content = (text for line in lines if (text := line.strip()))
    first = next((text for text in content if text[0] != "%"), "")
    if first.lower().startswith(("@relation", "@attribute")):
        return "ARFF"
    if looks_like_extreme(lines):
        return "Extreme Classification"
    return "LIBSVM" if looks_like_libsvm(lines) else fallback


def _check_options(
    source: InputFile, kind: str, reader: Any, given: Iterable[str]
) -> None:
    known = [
        name
        for name in inspect.signature(reader).parameters
        if name != "parts"
    ]
    for option in given:
        if option not in known:
            raise source.error(
                f"{option}= does not apply to {kind} files, whose options "
                f"are: {', '.join(known) or 'none'}."
            )
