"""Extreme Classification text: a line ``n d c``, then LIBSVM rows."""

import re

from mlnotes.datasets.dataset import Dataset
from mlnotes.datasets.formats.libsvm import parse_rows
from mlnotes.datasets.formats.matrices import stack_rows
from mlnotes.datasets.input_file import InputFile

_HEADER = re.compile(r"\s*+(\d{1,30})\s++(\d{1,30})\s++(\d{1,30})\s*+")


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
