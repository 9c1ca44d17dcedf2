"""How a cell holds tags: an opening, entries with a separator, a closing.

An entry is a tag as it is written: bare, in quotes, or as the name of an
object. `learning` finds a column's style.
"""

import ast
import json
import re
import warnings
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Any

from mlnotes.datasets.tables.cells import clean

# The usual separators with their other forms, the rarest inside a tag first.
USUAL = {"|": "|｜", ";": ";；؛", "\n": "\n", ",": ",，、،"}
DOUBLE_QUOTED = r'"(?>(?:[^"\\]|\\.|"")*)"'
QUOTED = rf"u?(?:{DOUBLE_QUOTED}|'(?>(?:[^'\\]|\\.|'')*)')"
OBJECT = rf"\{{\s*{QUOTED}\s*:(?>(?:{QUOTED}|[^{{}}\"']|\{{[^{{}}]*\}})*)\}}"
NULLS = ("null", "NULL", "None", "nan", "NaN", "NA")
_NAME_KEYS = ("name", "tag", "title", "value")
# Other spaces may be half a letter, if the encoding was guessed wrongly.
_BLANKS = " \t\r\n"


@dataclass(frozen=True)
class TagStyle:
    """The way in which a column writes its tags.

    Attributes
    ----------
    opening, closing : str
        What stands before the first entry and after the last.
    separators : tuple of str
        Any of these stands between entries. With none, a cell has one tag.
    quote : str
        How entries usually begin: with a quote, with ``{``, or "" if bare.
    bare : TagStyle or None
        In a column of lists, the style of the cells that are no list.
    inner : TagStyle or None
        The style of each entry, if entries hold several tags.
    whole : tuple of str
        Patterns of entries that hold a separator, and are not split at it.
    nothing : frozenset of str
        The cells that stand for no tags.
    strip : str
        Marks to drop from the ends of a tag.
    """

    opening: str = ""
    separators: tuple[str, ...] = ()
    closing: str = ""
    quote: str = ""
    bare: "TagStyle | None" = None
    inner: "TagStyle | None" = None
    whole: tuple[str, ...] = ()
    nothing: frozenset[str] = frozenset()
    strip: str = ""

    def __str__(self) -> str:
        if self.opening or self.closing:
            a, b = (self.quote + x + self.quote for x in "ab")
            if self.quote == "{":
                return "written as lists of objects"
            body = a + "".join(mark + b for mark in self.separators[:1])
            return f"written like {self.opening + body + self.closing!r}"
        if not self.separators:
            return "one to a cell"
        return f"split by {' or '.join(map(repr, self.separators))}"

    def split(self, cell: str) -> list[str]:
        """Return the tags of a cell."""
        style = self.style_of(cell)
        spans = () if cell in self.nothing else style.spans(cell)
        tags = [style.name(cell[start:stop]) for start, stop in spans]
        if self.inner:
            tags = [tag for each in tags for tag in self.inner.split(each)]
        if self.strip:
            tags = [tag.strip(self.strip).strip() for tag in tags]
        return list(filter(None, tags))

    def style_of(self, cell: str) -> "TagStyle":
        """Return this style, or `bare` for a cell that is no list."""
        if self.bare is None or all(self._frame(cell)):
            return self
        return self.bare

    def spans(self, cell: str) -> list[tuple[int, int]]:
        """Return where each entry of a cell starts and stops."""
        opening, closing = self._frame(cell)
        start = opening.end() if opening else 0
        stop = closing.start() if closing else len(cell)
        return [
            (found.start(), found.start() + len(found[1].rstrip(_BLANKS)))
            for found in self._scanner.finditer(cell, start, stop)
            if found[1]
        ]

    def name(self, entry: str) -> str:
        """Return the tag that an entry stands for."""
        return _name(entry, self.quote, self._quoted, self._between)

    def reproduces(self, cell: str) -> bool:
        """Say whether writing a cell's entries gives it back, but for spacing.

        Separators may also be doubled, or follow the last entry.
        """
        entries = [cell[start:stop] for start, stop in self.spans(cell)]
        if self.quote:  # what lies between quoted entries is not one
            entries = list(filter(self._entry.fullmatch, entries))
        written = self.opening + "".join(entries) + self.closing
        spacing = rf"{_DTYPE}|{self._between}|[\s\[\]]"
        return re.sub(spacing, "", cell) == re.sub(spacing, "", written)

    def _frame(self, cell: str) -> tuple[Any, Any]:
        """Match the opening and the closing."""
        if not self.opening and not self.closing:
            return None, None
        opening = _loosely(self.opening).match(cell)
        start = opening.end() if opening else 0
        return opening, _loosely(self.closing, r"\Z").search(cell, start)

    @cached_property
    def _between(self) -> str:
        marks = "|".join(map(separator_pattern, self.separators)) or "(?!)"
        if self.quote and self.opening.endswith("[["):  # a list of lists
            return rf"\]?(?:{marks})(?:\s*\[)?"
        return f"(?:{marks})"

    @cached_property
    def _quoted(self) -> str:
        # Outside a list, an apostrophe more often begins a tag: '80s.
        if self.quote == "{":
            return f"{OBJECT}|{QUOTED}"
        if self.quote or self.bare:
            return QUOTED
        return rf"{DOUBLE_QUOTED}|\[\[[^\[\]]+\]\]"  # a wiki's [[two words]]

    @cached_property
    def _entry(self) -> re.Pattern[str]:
        return re.compile(rf"\s*(?:{self._quoted}|[^\"'\[\]{{}}]+)", re.DOTALL)

    @cached_property
    def _scanner(self) -> re.Pattern[str]:
        between = self._between
        complete = [*self.whole, self._quoted]
        if self.separators == (" ",):
            complete.append(r"#\S*?\w(?=#\w)")
        parts = [rf"(?!{between})."]
        if set(self.separators) & set(USUAL):
            parts.insert(0, rf"\\{between}")
        if self.separators == (",",):
            parts.insert(0, r"\([^()]*\)")
        end = rf"(?=\s*(?:{between}|\Z)|(?<=\w)#)"
        entry = rf"(?:{'|'.join(complete)}){end}|(?:{'|'.join(parts)})+"
        return re.compile(rf"{between}|\s|({entry})", re.DOTALL)


_DTYPE = r",\s*dtype=[^()]*"  # NumPy's array([...], dtype=object)


def separator_pattern(separator: str) -> str:
    """Return the regular expression that finds a separator.

    >>> re.split(separator_pattern("+"), "c+++go+c++")
    ['c++', 'go', 'c++']
    """
    mark = re.escape(separator)
    if separator in USUAL:
        return f"[{USUAL[separator]}]"
    if separator == " ":
        return "[ \t\r\n]+"
    if len(separator) == 1:  # the last of a run, as tags may end with it
        return rf"{mark}(?!{mark}|\Z)"
    if re.search(r"[|;,\n]|[)\]}>].*[(\[{<]", separator):
        return r"[ \t\r]*".join(map(re.escape, separator.replace(" ", "")))
    return mark


@cache
def _loosely(text: str, after: str = "") -> re.Pattern[str]:
    """Match a text however it is spaced."""
    tokens = map(re.escape, re.findall(r"\w+|\S", text))
    pattern = r"\s*".join(["", *tokens, ""]) if text else ""
    return re.compile(pattern.replace(r"\)", rf"(?:{_DTYPE})?\)") + after)


@lru_cache(2**16)
def _name(entry: str, quote: str, quoted: str, between: str) -> str:
    entry = entry.strip()
    if not re.fullmatch(quoted, entry, re.DOTALL):
        entry = "" if quote and entry in NULLS else entry
        # An escape, or the number that SharePoint gives a value.
        marks = rf"\\(?={between})|^\d+;#|;#\d+$"
        return clean([re.sub(marks, "", entry)])[0]
    if entry.startswith("[["):
        return clean([entry[2:-2]])[0]
    value = evaluate(entry)
    if isinstance(value, dict):
        key = name_key(value)
        value = entry if key is None else value[key]
    return clean([str(value).encode(errors="replace").decode()])[0]


def evaluate(literal: str) -> Any:
    """Return the value of a string or object of JSON, Python, R or SQL."""
    if "\\" in literal or literal[0] == "{":
        with suppress(ValueError, RecursionError):
            return json.loads(literal, strict=False)
        with (
            suppress(ValueError, TypeError, SyntaxError, RecursionError),
            warnings.catch_warnings(action="ignore"),  # of unknown escapes
        ):
            return ast.literal_eval(literal)
    if literal[0] == "{":
        return literal
    quote = literal[-1]
    return literal.removeprefix("u")[1:-1].replace(2 * quote, quote)


def name_key(entry: dict[str, Any]) -> str | None:
    """Return the key under which an object has its tag, if any."""
    only = list(entry) if len(entry) == 1 else []
    keys = (key for key in (*_NAME_KEYS, *only) if key in entry)
    return next((k for k in keys if type(entry[k]) in (str, int)), None)
