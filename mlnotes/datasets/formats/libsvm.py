"""LIBSVM's multi-label text: rows such as ``0,2 1:0.5 7:3``.

The Extreme Classification format is such rows after a line ``n d c``.
"""

import math
import re
from array import array
from collections.abc import Iterable

import numpy as np
from scipy import sparse

from mlnotes._typing import Matrix
from mlnotes.datasets.dataset import Dataset
from mlnotes.datasets.formats.matrices import NUMBER, stack_rows
from mlnotes.datasets.input_file import InputFile
from mlnotes.datasets.limits import shown

_HEADER = re.compile(r"\s*+(\d{1,30})\s++(\d{1,30})\s++(\d{1,30})\s*+")
_INDEX = r"\d{1,18}+"
_PAIR = rf"{_INDEX}:{NUMBER.pattern}"
_ROW = re.compile(
    rf"\s*+(?>(\+?{_INDEX}(?>(?:\s*+,\s*+{_INDEX})*)(?!\S))?)"
    rf"((?>(?:\s*+{_PAIR}(?!\S))*))\s*+"
)


def looks_like_libsvm(lines: list[str]) -> bool:
    """Tell by a start without a header and a row with a feature."""
    rows = [row for line in lines[:100] if (row := _uncommented(line).strip())]
    return (
        bool(rows)
        and re.fullmatch(r"[-+\d,\s]*((\d|qid):.*)?", rows[0]) is not None
        and any(re.search(rf"(^|\s){_PAIR}(?!\S)", row) for row in rows)
    )


def read_libsvm(parts: list[InputFile]) -> Dataset:
    """Read a LIBSVM file, or a training file and a test file.

    Features are counted from 1 unless some row uses 0, and so are labels.
    Their names are the numbers as written.
    """
    parsed = []
    for part in parts:
        # A lone space is how a row with no label and no feature is written.
        rows = [
            (number, line)
            for number, line in enumerate(part.lines, 1)
            if line == " " or _uncommented(line).strip()
        ]
        if not rows:
            raise part.error("there are no rows.")
        parsed.append(parse_rows(part, rows))
    X, feature_names = _joined([X for X, _ in parsed])
    Y, label_names = _joined([Y for _, Y in parsed])
    if not label_names:
        raise parts[0].error("no row has a label.")
    return Dataset(
        X=X,
        Y=Y,
        label_names=label_names,
        feature_names=feature_names,
        n_train=parsed[0][0].shape[0] if parts[1:] else 0,
    )


def parse_rows(
    source: InputFile,
    rows: Iterable[tuple[int, str]],
    widths: tuple[int, int] | None = None,
) -> tuple[Matrix, Matrix]:
    """Return X and Y as CSR, with number k in column k.

    ``rows`` holds line numbers and lines; ``widths``, the numbers of
    features and labels, if the file declares them.
    """
    X = _Builder(source, "feature", widths and widths[0])
    Y = _Builder(source, "label", widths and widths[1])
    for number, line in rows:
        line = _uncommented(line)
        match = _ROW.fullmatch(line)
        if not match:
            raise source.error(_cause(line), number)
        words = match[2].replace(":", " ").split()
        values = list(map(float, words[1::2]))
        if any(map(math.isinf, values)):
            raise source.error("a value is too large for a float.", number)
        X.add(list(map(int, words[::2])), values, number)
        labels = list(set(map(int, match[1].split(",")))) if match[1] else []
        Y.add(labels, [1.0] * len(labels), number)
    return X.matrix(), Y.matrix()


class _Builder:
    """Collects the rows of a CSR matrix and checks their indices."""

    def __init__(
        self, source: InputFile, what: str, width: int | None
    ) -> None:
        self.source, self.what = source, what
        self.declared, self.width = width is not None, width or 0
        self.values, self.columns = array("d"), array("i")
        self.ends = array("i", [0])

    def add(self, columns: list[int], values: list[float], line: int) -> None:
        last = max(columns, default=-1)
        if last >= self.width:
            if self.declared:
                raise self.source.error(
                    f"{self.what} {last} is out of range: the header declares "
                    f"{self.width}, counted from 0.",
                    line,
                )
            self.source.check_size(columns=last, line=line)
            self.width = last + 1
        if len(set(columns)) < len(columns):
            ordered = np.sort(columns)
            twice = ordered[np.diff(ordered).argmin()]
            raise self.source.error(
                f"{self.what} {twice} is given twice.", line
            )
        self.columns.fromlist(columns)
        self.values.fromlist(values)
        self.ends.append(len(self.values))

    def matrix(self) -> Matrix:
        shape = len(self.ends) - 1, self.width
        matrix = sparse.csr_array(
            (self.values, self.columns, self.ends), shape=shape
        )
        matrix.sort_indices()
        return matrix


def _joined(parts: list[Matrix]) -> tuple[Matrix, list[str]]:
    width = max(part.shape[1] for part in parts)
    first = 0 if any(0 in part.indices for part in parts) else 1
    for part in parts:
        part.resize(part.shape[0], width)
    matrix = sparse.vstack(parts, format="csr")[:, first:]
    matrix.eliminate_zeros()
    return matrix, [str(k) for k in range(first, width)]


def _uncommented(line: str) -> str:
    return line.partition("#")[0]


def _cause(line: str) -> str:
    words = re.sub(r",\s+", ",", line).split()
    if ":" not in words[0] and not _ROW.fullmatch(labels := words.pop(0)):
        return (
            f"{shown(labels)} is not a list of labels: whole numbers from 0 "
            "or 1, divided by commas."
        )
    word = next((w for w in words if not re.fullmatch(_PAIR, w)), line)
    return f"{shown(word)} is not a feature written as index:number."


def looks_like_extreme(lines: list[str]) -> bool:
    """Tell by three counts, which a table of three numbers would repeat."""
    rows = [line for line in lines[:100] if line.strip()]
    headers = [bool(_HEADER.fullmatch(row)) for row in rows[:2]]
    return headers in ([True], [True, False])


def read_extreme(parts: list[InputFile]) -> Dataset:
    """Read such a file, or a training file and a test file."""
    features, labels = [], []
    widths = None
    for part in parts:
        start, n, d, c = _header(part)
        if widths not in (None, (d, c)):
            raise part.error(
                f"{d} features and {c} labels are declared, but the training "
                f"file has {widths}.",
                start,
            )
        widths = d, c
        X, Y = parse_rows(part, _rows(part, start, n), widths)
        X.eliminate_zeros()
        features.append(X)
        labels.append(Y)
    return Dataset(
        X=stack_rows(features),
        Y=stack_rows(labels),
        label_names=[str(k) for k in range(c)],
        feature_names=[str(k) for k in range(d)],
        n_train=features[0].shape[0] if parts[1:] else 0,
    )


def _header(source: InputFile) -> tuple[int, int, int, int]:
    """Return the header's line and its three counts."""
    start = next(
        (k for k, line in enumerate(source.lines, 1) if line.strip()), 1
    )
    match = _HEADER.fullmatch(source.lines[start - 1])
    if not match:
        raise source.error(
            "expected the numbers of rows, features and labels.", start
        )
    n, d, c = map(int, match.groups())
    source.check_size(rows=n, columns=max(d, c), line=start)
    if n == 0 or c == 0:
        raise source.error("the header declares no rows or no labels.", start)
    return start, n, d, c


def _rows(source: InputFile, start: int, n: int) -> list[tuple[int, str]]:
    """Return the n rows. Blank lines are rows if the count needs them all."""
    lines = list(enumerate(source.lines[start:], start + 1))
    filled = [row for row in lines if row[1].strip()]
    if len(filled) == n:
        return filled
    spaced = [row for row in lines if row[1]]
    for rows in (spaced, lines):
        if len(rows) == n:
            return rows
    raise source.error(
        f"the header declares {n:,} rows, but {len(filled):,} follow; the "
        "file is cut short or damaged.",
        start,
    )
