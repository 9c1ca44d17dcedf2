"""From a file to grids of text: which kind of table, in which encoding."""

import codecs
import re

from mlnotes import _files as files
from mlnotes._files import PathLike, fault
from mlnotes.tables.cells import quoted
from mlnotes.tables.delimited import read_delimited
from mlnotes.tables.grid import Grid
from mlnotes.tables.json_lines import read_records
from mlnotes.tables.workbook import read_workbook

_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_OTHER_SCRIPTS = "cp1251 or --encoding gbk"


def read_grids(
    path: PathLike,
    delimiter: str | None,
    encoding: str | None,
    sheet: str | int | None,
) -> list[Grid]:
    """Return the cells of a text file, or of each sheet of a workbook."""
    raw, suffix = files.read_bytes(path), files.inner_suffix(path)
    if raw.startswith(_OLD_OFFICE):
        raise fault(
            path,
            "this is an old .xls workbook or has a password; save it as xlsx "
            "without one, or as CSV.",
        )
    if raw.startswith(b"PK\x03\x04"):
        return read_workbook(raw, path, sheet)
    if sheet is not None:
        raise fault(path, "--sheet is for xlsx workbooks, and this is text.")
    content = _decode(raw, path, encoding)
    if re.match(r"\s*<(!doctype html|html|\?xml)", content, re.IGNORECASE):
        raise fault(
            path,
            "this is a web page or XML, not a table; export the data as CSV, "
            "xlsx or JSON Lines.",
        )
    is_json = suffix in (".jsonl", ".ndjson", ".json")
    if is_json or re.match(r'\s*\{\s*"', content[:1000]):
        return [read_records(content, path)]
    grid = read_delimited(content, path, delimiter)
    grid.for_excel = raw != content.encode(errors="replace")
    return [grid]


def _decode(raw: bytes, path: PathLike, encoding: str | None) -> str:
    if encoding:
        try:
            return raw.decode(encoding).lstrip("\ufeff")
        except (LookupError, UnicodeError) as error:
            raise fault(path, f"--encoding {encoding}: {error}.") from None
    advice = "or give its encoding, as in --encoding"
    try:
        content = files.decode(raw, path)
    except files.WrongEncoding as error:
        message = str(error).removesuffix(".")
        raise ValueError(f"{message}, {advice} {_OTHER_SCRIPTS}.") from None
    one_byte_each = len(raw) == len(content) and not raw.startswith(codecs.BOM)
    if one_byte_each and not content.isascii():
        words, likely = _garbled(content[:1_000_000])
        if words:
            raise fault(
                path,
                f"not UTF-8, and as Windows-1252 it has {quoted(words[:1])}; "
                f"save it as UTF-8, {advice} {likely}.",
            )
    return content


def _garbled(text: str) -> tuple[list[str], str]:
    """Return signs that text is not Windows-1252, and what it may be.

    Nearly any bytes pass for it, but its languages do not look like these.
    """
    runs = re.findall(r"[^\x00-\x7f\xa0]+", text)
    long_runs = [run for run in runs if len(run) > 3 and len(set(run)) > 2]
    if 10 * len(long_runs) > len(runs):
        return long_runs, _OTHER_SCRIPTS
    # Polish letters turn into signs, and Turkish ones into Icelandic.
    polish = re.findall(r"[A-Za-z]{1,9}[³¹¿][a-z]+", text)
    if 10 * len(polish) > len(runs):
        return polish, "cp1250"
    turkish = re.findall(r"\w{0,9}[ýþð]\w*", text)
    if len(turkish) > 10 * len(re.findall("[áéíóú]", text)) + 2:
        return turkish, "cp1254"
    return [], ""
