"""Mulan and MEKA ARFF: from attributes to features, labels and ids."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mlnotes._typing import Array, Matrix, PathLike
from mlnotes.datasets.dataset import Dataset
from mlnotes.datasets.formats.arff_header import Attribute, read_header
from mlnotes.datasets.formats.arff_labels import label_columns, named_columns
from mlnotes.datasets.formats.arff_rows import read_rows
from mlnotes.datasets.formats.matrices import NUMBER, binary_labels, stack_rows
from mlnotes.datasets.input_file import InputFile
from mlnotes.datasets.limits import MAX_DENSE_CELLS, shown

_YES_NO = [("no", "yes"), ("false", "true"), ("n", "y"), ("f", "t")]
_ID_NAME = re.compile(r"(?i:(.*[-_ .])?(id|identifier))|.*[a-z]I[Dd]")
# In fewer rows an ordinary category may well never repeat.
_ROWS_TO_TELL_AN_ID = 20


def read_arff(
    parts: list[InputFile],
    *,
    xml: PathLike | None = None,
    labels: int | str | Sequence[str] | None = None,
    id_column: str | None = None,
    ignore: str | Sequence[str] = (),
) -> Dataset:
    """Read an ARFF file, or a training file and a test file."""
    source = parts[0]
    header = read_header(source)
    starts = [header.data_line]
    starts += [_matching_header(p, header.attributes) for p in parts[1:]]
    targets = label_columns(source, header, xml, labels)
    if not targets:
        raise source.error("labels= is empty.")
    taken = {*targets, *named_columns(ignore, "ignore", source, header)}
    features = [j for j in range(len(header.attributes)) if j not in taken]
    blocks, lines = zip(
        *(
            read_rows(part, start, header.attributes)
            for part, start in zip(parts, starts, strict=True)
        ),
        strict=True,
    )
    cells = stack_rows(list(blocks))
    table = _Table(
        source,
        header.attributes,
        cells.tocsc() if sparse.issparse(cells) else cells,
    )

    def blame(row: int, column: int, cause: str) -> ValueError:
        part = source if row < len(lines[0]) else parts[1]
        name = shown(header.attributes[targets[column]].name)
        return part.error(f"the label {name} {cause}", sum(lines, [])[row])

    if id_column is None:
        key = next((j for j in features if table.is_identifier(j)), None)
    else:
        key = named_columns(id_column, "id_column", source, header)[0]
    for j in targets:
        _check_label(header.attributes[j], source)
    Y, label_names = table.numbers(targets)
    X, feature_names = table.numbers([j for j in features if j != key])
    return Dataset(
        X=X,
        Y=binary_labels(Y, blame),
        label_names=label_names,
        feature_names=feature_names,
        ids=None if key is None else table.strings(key),
        n_train=len(lines[0]) if parts[1:] else 0,
    )


@dataclass
class _Table:
    """The rows, dense or CSC, with each nominal value as its position."""

    source: InputFile
    attributes: list[Attribute]
    cells: Matrix

    def codes(self, j: int) -> Array:
        column = self.cells[:, [j]]
        return (column.toarray() if sparse.issparse(column) else column)[:, 0]

    def strings(self, j: int) -> list[str]:
        values = list(self.attributes[j].codes)
        return [
            ""
            if np.isnan(code)
            else values[int(code)]
            if values
            else np.format_float_positional(code, trim="-")
            for code in self.codes(j)
        ]

    def is_identifier(self, j: int) -> bool:
        """Tell whether the attribute names each row and nothing more."""
        attribute, n = self.attributes[j], self.cells.shape[0]
        named = _ID_NAME.fullmatch(attribute.name) is not None
        if attribute.kind == "string":
            plausible = named or all(" " not in v for v in attribute.codes)
        elif attribute.kind == "nominal":
            plausible = len(attribute.codes) >= n and (
                named
                or (n >= _ROWS_TO_TELL_AN_ID and _meaning(attribute) is None)
            )
        else:
            plausible = named and attribute.kind == "numeric"
        if not plausible:
            return False
        codes = self.codes(j)
        return bool((codes % 1 == 0).all()) and len(np.unique(codes)) == n

    def numbers(self, columns: list[int]) -> tuple[Matrix, list[str]]:
        """Return these attributes as numbers, and the columns' names."""
        is_sparse = sparse.issparse(self.cells)
        plain, blocks, origins, names = [], [], [], []
        filled = 0
        for j in columns:
            attribute = self.attributes[j]
            self._check_numeric(attribute)
            meaning = _meaning(attribute)
            if meaning == list(range(len(attribute.codes))):
                plain.append(j)
                names.append(attribute.name)
                continue
            width = len(attribute.codes) if meaning is None else 1
            filled += width * self.cells.shape[0]
            self._check_filled(attribute, filled)
            if meaning is None:
                names += [f"{attribute.name}={v}" for v in attribute.codes]
            else:
                names.append(attribute.name)
            block = _recode(self.codes(j), meaning, width)
            blocks.append(sparse.csc_array(block) if is_sparse else block)
            origins += [j] * width
        matrix = self.cells[:, plain]
        if blocks:
            stack = sparse.hstack if is_sparse else np.hstack
            order = np.argsort(plain + origins, kind="stable")
            matrix = stack([matrix, *blocks])[:, order]
        if not is_sparse:
            return np.ascontiguousarray(matrix), names
        matrix = sparse.csr_array(matrix)
        matrix.eliminate_zeros()
        return matrix, names

    def _check_numeric(self, attribute: Attribute) -> None:
        if attribute.kind in ("string", "date"):
            raise self.source.error(
                f"the {attribute.kind} attribute {shown(attribute.name)} "
                "cannot be a feature. Name it in id_column= or ignore=, or "
                "save the data as a CSV table.",
                attribute.line,
            )

    def _check_filled(self, attribute: Attribute, cells: int) -> None:
        if cells > MAX_DENSE_CELLS:
            raise self.source.error(
                f"expanding {shown(attribute.name)} passes the limit of "
                f"{MAX_DENSE_CELLS:,} dense cells. Name it in id_column= or "
                "ignore=.",
                attribute.line,
            )


def _meaning(attribute: Attribute) -> list[float] | None:
    """Return the number that each nominal value means, if each means one."""
    values = [value.strip().lower() for value in attribute.codes]
    if all(NUMBER.fullmatch(v) and np.isfinite(float(v)) for v in values):
        return [float(value) for value in values]
    for pair in _YES_NO:
        if set(values) <= set(pair):
            return [pair.index(value) for value in values]
    return None


def _recode(codes: Array, meaning: list[float] | None, width: int) -> Array:
    """Return the column of meanings, or else the one-hot columns."""
    missing = np.isnan(codes)
    positions = np.where(missing, 0, codes).astype(int)[:, None]
    if meaning is None:
        block = (positions == np.arange(width)).astype(float)
    else:
        block = np.array(meaning, dtype=float)[positions]
    block[missing] = np.nan
    return block


def _check_label(attribute: Attribute, source: InputFile) -> None:
    if attribute.kind in ("string", "date") or _meaning(attribute) is None:
        raise source.error(
            f"{shown(attribute.name)} cannot be a label: its values are not "
            "0/1, -1/+1, yes/no or true/false. labels= names the labels.",
            attribute.line,
        )


def _matching_header(part: InputFile, attributes: list[Attribute]) -> int:
    """Require the training file's attributes; return the line of @data."""
    header = read_header(part)
    if len(header.attributes) != len(attributes):
        raise part.error(
            f"{len(header.attributes)} attributes are declared, but the "
            f"training file has {len(attributes)}.",
            header.data_line,
        )
    for ours, theirs in zip(header.attributes, attributes, strict=True):
        if ours != theirs:
            raise part.error(
                f"{shown(ours.name)} is not declared as on line "
                f"{theirs.line} of the training file.",
                ours.line,
            )
    return header.data_line
