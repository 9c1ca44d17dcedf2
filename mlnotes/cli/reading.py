"""The options that say how to read a file, and the account of a reading."""

import argparse
import re
from typing import TYPE_CHECKING, Any

from mlnotes.cli.flags import flag_of, with_flags

if TYPE_CHECKING:
    from mlnotes._files import Source
    from mlnotes.suggestions.collection import Collection

FILE_HELP = (
    "a table (CSV, TSV, xlsx, JSON), or fastText, ARFF, LIBSVM or MATLAB"
)
_LISTS = ("labels", "text", "categorical", "ignore", "variables")
_GROUPS: dict[str, dict[str, tuple[str, str]]] = {
    "columns (by name, position from 1, first:last or pattern*)": {
        "tags": ("COLUMN", "the column of tags, or several"),
        "labels": ("A,B,...", "the 0/1 columns; for ARFF also their number"),
        "id_column": ("COLUMN", "the column that identifies the items"),
        "text": ("A,B,...", "columns to read as text"),
        "categorical": ("A,B,...", "columns to read as categories"),
        "ignore": ("A,B,...", "columns to leave out"),
    },
    "how a table is written (found from the file if not given)": {
        "delimiter": ("CHAR", "between cells, or 'tab'"),
        "quoting": ("WHICH", "csv, backslash, or none if quotes are text"),
        "tag_separator": ("TEXT", "between tags, or 'space' or 'none'"),
        "drop_marks": ("MARKS", "to drop from the ends of each tag"),
        "minus_one": ("MEANING", "of -1 beside 0 and 1: unknown or absent"),
        "decimal": ("MARK", "the decimal mark, '.' or ','"),
        "header_row": ("LINE", "the line of the column names; 0 for none"),
        "sheet": ("NAME", "the sheet of a workbook"),
    },
    "any text file": {
        "encoding": ("NAME", "if the guess is wrong"),
    },
    "other formats": {
        "test": ("FILE", "a test part, whose rows follow those of FILE"),
        "xml": ("FILE", "Mulan's list of the labels of an ARFF file"),
        "variables": ("X,Y", "MATLAB's names for the features and labels"),
        "transpose": ("WHICH", "MATLAB: none, labels, features or both"),
    },
}
_OPTIONS = [name for group in _GROUPS.values() for name in group]


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    """Add a flag for each option of `datasets.read`."""
    for title, options in _GROUPS.items():
        group = parser.add_argument_group(title)
        for name, (metavar, text) in options.items():
            group.add_argument(
                flag_of(name),
                metavar=metavar,
                help=text,
                type=int if name == "header_row" else str,
                action="append" if name in _LISTS else "store",
            )


def read_collection(path: str, args: argparse.Namespace) -> "Collection":
    """Read a file as the flags say."""
    from mlnotes._files import Source
    from mlnotes.suggestions.collection import open_collection

    source = Source(path, args.encoding)
    return open_collection(source, **reading_options(source, args))


def reading_options(
    source: "Source", args: argparse.Namespace
) -> dict[str, Any]:
    """Return the flags as the options of the reader that the file needs."""
    from mlnotes.datasets.reading import file_format

    options = {name: getattr(args, name) for name in _OPTIONS}
    del options["encoding"]  # which the source has
    # The reader of tables splits lists itself: a name may hold a comma.
    if file_format(source) != "table":
        for name in filter(options.get, _LISTS):
            options[name] = [
                v.strip() for v in ",".join(options[name]).split(",")
            ]
        if re.fullmatch(r"-?\d+", ",".join(options["labels"] or [])):
            options["labels"] = int(options["labels"][0])
    return options


def describe_columns(
    collection: "Collection", args: argparse.Namespace
) -> list[str]:
    """Return lines that say what each column was taken to be."""
    lines = []
    for role, names in collection.columns_by_role().items():
        most = 30 if role == "label" else 12
        lines.append(f"  {role + ':':<12} {listing(names, most)}")
    return lines + describe_notes(collection, args)


def describe_notes(
    collection: "Collection", args: argparse.Namespace
) -> list[str]:
    """Return lines that say what the reader decided on the way."""
    notes = (with_flags(note, args) for note in collection.notes)
    return [f"  {printable(note, 1000)}" for note in notes]


def listing(names: list[str], most: int) -> str:
    """Join names; of a long list, show the first few and the last."""
    if len(names) <= most:
        return ", ".join(map(printable, names))
    shown = [*names[: most // 2], "...", names[-1]]
    return f"{listing(shown, most + 2)} ({len(names):,} in all)"


def printable(text: str, most: int = 200) -> str:
    """Keep a user's text to one line that cannot command the terminal."""
    text = re.sub(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e]+", " ", text)
    return text if len(text) <= most else text[: most - 3] + "..."
