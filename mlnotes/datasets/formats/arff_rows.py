"""The rows of an ARFF file, dense or sparse, as numbers.

A nominal or string value is stored as its position among the attribute's
values, so what a sparse row omits is 0 for every attribute, as in Weka.
"""

import math
import re
from array import array
from collections.abc import Callable
from operator import call

import numpy as np
from scipy import sparse

from mlnotes._typing import Matrix
from mlnotes.datasets.formats.arff_header import Attribute
from mlnotes.datasets.formats.arff_tokens import (
    comma_groups,
    inside_braces,
    listed_values,
    parse_line,
)
from mlnotes.datasets.input_file import InputFile
from mlnotes.datasets.limits import shown

_PLAIN_SPARSE = re.compile(r"\{(?>(?:\d++ [^\s,{}]++(?:, ?|(?=\})))*)\}")


def read_rows(
    source: InputFile, start: int, attributes: list[Attribute]
) -> tuple[Matrix, list[int]]:
    """Return the rows after line ``start``, and the line of each.

    The matrix is CSR if any row is written sparsely.
    """
    rows = [
        (number, text)
        for number, line in enumerate(source.lines[start:], start + 1)
        if (text := line.strip()) and text[0] != "%"
    ]
    if not rows:
        raise source.error("there are no rows after @data.", start)
    is_sparse = any(text[0] == "{" for _, text in rows)
    parser = _RowParser(attributes)
    values, columns, ends = array("d"), array("i"), array("i", [0])
    for number, text in rows:
        try:
            row_columns, row_values = parser.parse(text)
        except (SyntaxError, ValueError) as error:
            raise source.error(error.args[0], number) from None
        values.fromlist(row_values)
        if is_sparse:
            columns.fromlist(row_columns)
            ends.append(len(values))
    shape, lines = (len(rows), len(attributes)), [row[0] for row in rows]
    if not is_sparse:
        return np.frombuffer(values).reshape(shape), lines
    return sparse.csr_array((values, columns, ends), shape=shape), lines


class _RowParser:
    """Splits plain rows quickly, and hands all others to the full grammar."""

    def __init__(self, attributes: list[Attribute]) -> None:
        self.attributes = attributes
        self.columns = list(range(len(attributes)))
        self.converters = [_converter(a) for a in attributes]
        self.percents = any("%" in v for a in attributes for v in a.codes)

    def parse(self, text: str) -> tuple[list[int], list[float]]:
        # float() would take 1_000 for a number.
        if not any(mark in text for mark in "'\"%_"):
            try:
                return self._plain(text)
            except (ValueError, LookupError):
                pass
        return parse_line(text, self._full, self.percents)

    def _full(self, tokens: list[str]) -> tuple[list[int], list[float]]:
        if tokens[-3:-2] == ["{"] and len(tokens) > 3:
            raise SyntaxError("rows with weights are not supported.")
        entries = (
            self._sparse(tokens) if tokens[0] == "{" else self._dense(tokens)
        )
        values = [self.attributes[j].code(v) for j, v in entries.items()]
        return list(entries), values

    def _plain(self, text: str) -> tuple[list[int], list[float]]:
        if _PLAIN_SPARSE.fullmatch(text):
            words = text[1:-1].replace(",", " ").split()
            columns, tokens = list(map(int, words[::2])), words[1::2]
            converters = list(map(self.converters.__getitem__, columns))
            sound = len(set(columns)) == len(columns)
        else:
            columns, tokens = self.columns, text.split(",")
            converters = self.converters
            sound = len(tokens) == len(columns) and "{" not in text
        if not sound:
            raise ValueError
        values = list(map(call, converters, tokens))
        if not math.isfinite(sum(values)):
            raise ValueError
        return columns, values

    def _dense(self, tokens: list[str]) -> dict[int, str]:
        values = listed_values(tokens)
        if len(values) != len(self.columns):
            raise SyntaxError(
                f"the row has {len(values)} values, but "
                f"{len(self.columns)} attributes are declared."
            )
        return dict(enumerate(values))

    def _sparse(self, tokens: list[str]) -> dict[int, str]:
        entries: dict[int, str] = {}
        for group in comma_groups(inside_braces(tokens)):
            if len(group) != 2 or not re.fullmatch(r"\d{1,18}", group[0]):
                raise SyntaxError(
                    "expected an index and a value, found "
                    f"{shown(' '.join(group))}."
                )
            index = int(group[0])
            if index in entries:
                raise SyntaxError(f"index {index} is given twice.")
            if index >= len(self.columns):
                raise SyntaxError(
                    f"index {index} is past the last attribute, "
                    f"{len(self.columns) - 1}."
                )
            entries[index] = group[1]
        return entries


def _converter(attribute: Attribute) -> Callable[[str], float]:
    """Return the quickest reading of a plain value, which may fail."""
    if attribute.kind == "numeric":
        return float
    if attribute.kind == "nominal" and "?" not in attribute.codes:
        return attribute.codes.__getitem__
    return lambda token: attribute.code(token.strip())
