"""The header of an ARFF file: its relation and its attributes."""

import math
import re
from dataclasses import dataclass, field

from mlnotes.datasets.formats.arff_tokens import (
    QUOTED,
    inside_braces,
    listed_values,
    parse_line,
    uncommented,
    unquote,
)
from mlnotes.datasets.formats.matrices import NUMBER
from mlnotes.datasets.input_file import InputFile
from mlnotes.datasets.limits import shown

_ATTRIBUTE = re.compile(rf"""({QUOTED}|[^\s{{'"][^\s{{]*+)\s*+(\S.*)""")
_KINDS = dict.fromkeys(["numeric", "real", "integer"], "numeric")
_KINDS |= {"string": "string", "date": "date"}


@dataclass
class Attribute:
    """A declared column. ``codes`` gives each value's position."""

    name: str
    kind: str
    codes: dict[str, int] = field(default_factory=dict)
    line: int = field(default=0, compare=False)

    def code(self, token: str) -> float:
        """Return the number that stands for a value as it is written."""
        if token == "?":
            return math.nan
        value = unquote(token)
        if self.kind == "nominal":
            if value in self.codes:
                return self.codes[value]
            expected = "one of its declared values"
        elif self.kind == "numeric":
            if NUMBER.fullmatch(value) and not math.isinf(float(value)):
                return float(value)
            expected = "a finite number"
        else:
            return self.codes.setdefault(value, len(self.codes))
        raise ValueError(
            f"{shown(self.name)} is {shown(value)}, which is not {expected}."
        )


@dataclass
class Header:
    """All that comes before the rows, which follow line ``data_line``."""

    relation: str
    relation_line: int
    attributes: list[Attribute]
    data_line: int


def read_header(source: InputFile) -> Header:
    """Parse the lines up to ``@data``."""
    header = Header("", 1, [], 0)
    for number, line in enumerate(source.lines, 1):
        words = line.split(None, 1)
        if not words or words[0].startswith("%"):
            continue
        keyword, rest = words[0].lower(), "".join(words[1:]).strip()
        try:
            if keyword.partition("%")[0] == "@relation":
                header.relation = uncommented(line.strip()[len("@relation") :])
                header.relation_line = number
            elif keyword == "@attribute":
                header.attributes.append(_attribute(rest, number))
            elif uncommented(line).lower() == "@data":
                header.data_line = number
                _check_names(header, source)
                return header
            else:
                raise SyntaxError(
                    "expected @relation, @attribute or @data, found "
                    f"{shown(line.strip())}."
                )
        except SyntaxError as error:
            raise source.error(error.msg, number) from None
    raise source.error("the file ends before @data.", len(source.lines))


def _attribute(declaration: str, line: int) -> Attribute:
    match = _ATTRIBUTE.fullmatch(declaration)
    if not match or match[2][0] == "%":
        raise SyntaxError(
            f"expected a name and a type, found {shown(declaration)}."
        )
    name = unquote(match[1])
    return parse_line(match[2], lambda tokens: _typed(name, tokens, line))


def _typed(name: str, tokens: list[str], line: int) -> Attribute:
    kind = tokens[0].lower()
    if kind == "{":
        values = [unquote(v) for v in listed_values(inside_braces(tokens))]
        codes = {value: k for k, value in enumerate(values)}
        if not values or len(codes) < len(values):
            raise SyntaxError(
                f"{shown(name)} must declare its values, each of them once."
            )
        return Attribute(name, "nominal", codes, line)
    if kind not in _KINDS:
        raise SyntaxError(
            f"{shown(name)} has the type {shown(' '.join(tokens))}; expected "
            "numeric, string, date or {values}. A name with spaces needs "
            "quotes."
        )
    # The empty string is what a sparse row omits.
    codes = {} if _KINDS[kind] == "numeric" else {"": 0}
    return Attribute(name, _KINDS[kind], codes, line)


def _check_names(header: Header, source: InputFile) -> None:
    if not header.attributes:
        raise source.error("no attribute is declared.", header.data_line)
    first: dict[str, int] = {}
    for a in header.attributes:
        if first.setdefault(a.name, a.line) != a.line:
            raise source.error(
                f"{shown(a.name)} is already declared on line "
                f"{first[a.name]}.",
                a.line,
            )
