"""The spellings of text, of yes and no, and of dates."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from mlnotes.datasets.limits import shown

# Spreadsheets take a cell that starts with one of these for a formula.
_FORMULA_STARTS = "=+-@\t\r＝＋－＠"

GAPS = frozenset(
    {"", "?", "-", "–", "—", ".", "na", "n/a", "n.a.", "nan", "null", "none"}
    | {"<na>", "\\n", "#n/a", "#nv", "unknown", "missing"}
)
_YES = "yes y true t x ✓ ✔ ✅ ☑ ja wahr oui vrai sí si sim verdadero vero waar"
_NO = "no n false f ✗ ✘ ❌ ☐ nein falsch non faux não falso nee onwaar"
_FLAGS = {
    **dict.fromkeys([*_YES.split(), "да", "истина", "是", "はい"], 1),
    **dict.fromkeys([*_NO.split(), "нет", "ложь", "否", "いいえ"], 0),
}
_DIGIT_FLAG = re.compile(r"\+?([01]|-1)([.,]0*)?(e[+-]?0+)?")
_DATE = re.compile(
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d{4}|\d\d)"
    r"|\d\d?[ -][^\W\d]{3,9}\.?[ -]\d{4}|[^\W\d]{3,9}\.? \d\d?, \d{4})"
    r"([ T]\d\d?:\d\d.{0,20})?"
)
_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\u200b\u2060\ufeff\u00ad]")
_SIGNED_NUMBER = re.compile(r"[-+](\d[\d.,]*|[.,]\d+)?([eE][-+]?\d+)?%?")
_MATES = dict(zip("([{<", ")]}>", strict=True))
_QUOTES = "\"'`“”‘’«»"
STRAY_MARKS = "()[]{}<>" + _QUOTES + "\\"
FORMULA_GUARD = re.compile(f"^'(?=\\s*[{re.escape(_FORMULA_STARTS)}])")


def clean(cells: Sequence[str]) -> list[str]:
    """Drop stray spaces and invisible marks, and compose accents.

    The apostrophe that keeps a cell from being a formula goes too.
    """
    joined = "".join(cells)
    if not joined.isascii() or "\x1b" in joined:
        cells = [
            unicodedata.normalize("NFC", _INVISIBLE.sub("", cell)).replace(
                "\u00a0", " "
            )
            for cell in cells
        ]
    if "'" in joined:
        cells = [FORMULA_GUARD.sub("", cell) for cell in cells]
    return [cell.strip() for cell in cells]


def guard(cell: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run.

    >>> [guard(cell) for cell in ("=1+1", "c++", "007", "-1.5")]
    ["'=1+1", 'c++', '007', '-1.5']
    """
    if not isinstance(cell, str) or not (text := cell.lstrip()):
        return cell
    is_formula = text[0] in _FORMULA_STARTS or cell[0] in _FORMULA_STARTS
    is_number = _SIGNED_NUMBER.fullmatch(cell.strip(" "))
    return f"'{cell}" if is_formula and not is_number else cell


def fold(text: str) -> str:
    """Return what is left when case, width and spacing are set aside."""
    lower = unicodedata.normalize("NFKC", text).lower()
    return " ".join(lower.replace("i\u0307", "i").split())  # from İ


def usual_spellings(values: Iterable[str]) -> dict[str, str]:
    """Map each value to the commonest of those that fold like it.

    >>> usual_spellings(["Sea", "sea", "sea"])
    {'sea': 'sea', 'Sea': 'sea'}
    """
    common = (value for value, _ in Counter(values).most_common())
    keys = {v: fold(v) for v in sorted(common, key=has_stray_marks)}
    known, usual = set(keys.values()), dict[str, str]()
    for value in keys:
        # Capitals with a second lower case, which counts only if it is used.
        for capital, small in (("I", "ı"), ("SS", "ß")):
            other = value.replace(capital, small)
            if other != value and fold(other) in known:
                keys[value] = fold(other)
        # So does the full stop that ends a list.
        if (bare := keys[value].removesuffix(".")) and bare in known:
            keys[value] = bare
        # And a quote or bracket that was left over.
        bare = keys[value].strip(STRAY_MARKS)
        if bare != keys[value] and bare in known and has_stray_marks(value):
            keys[value] = bare
    return {
        value: usual.setdefault(key, " ".join(value.split()))
        for value, key in keys.items()
    }


def flag(cell: str) -> float | None:
    """Return 1, 0, -1 or NaN for a cell of a label column, else None."""
    word = fold(cell).replace("−", "-").removesuffix("\ufe0f")
    if word in GAPS:
        return float("nan")
    if digit := _DIGIT_FLAG.fullmatch(word):
        return float(digit[1])
    return _FLAGS.get(word.removesuffix("."))


def is_date(cell: str) -> bool:
    """Say whether a cell is a date, in any common spelling."""
    return _DATE.fullmatch(cell) is not None


def has_stray_marks(tag: str) -> bool:
    """Say whether a tag ends in a quote, two brackets or one without a mate.

    >>> [has_stray_marks(t) for t in ("[a", "'a'", "Go (game)", "[a]", ":)")]
    [True, True, False, False, False]
    """
    first, last = tag[:1], tag[-1:]
    if first not in STRAY_MARKS and last not in STRAY_MARKS:
        return False
    if not re.search(r"\w", tag) or re.fullmatch(r"'\d\w+|.*\d[\"']", tag):
        return False
    if first in _MATES:
        return tag[1] in STRAY_MARKS or _MATES[first] not in tag
    if openings := [a for a, b in _MATES.items() if b == last]:
        return openings[0] not in tag
    return first in _QUOTES or last in _QUOTES + "\\"


def quoted(values: Sequence[str], most: int = 6) -> str:
    """List values for a message, cutting long ones and long lists short."""
    more = f" and {len(values) - most:,} more" if len(values) > most else ""
    return ", ".join(map(shown, values[:most])) + more
