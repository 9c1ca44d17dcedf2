"""The commands and their options. It loads no numerical library."""

import argparse
from collections.abc import Callable
from typing import Any

from mlnotes.cli.flags import flag_of
from mlnotes.completion.mechanisms import MECHANISMS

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
READING_OPTIONS = [name for group in _GROUPS.values() for name in group]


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


def add_info(subparsers: Any) -> None:
    """Add ``mlnotes info``."""
    parser = subparsers.add_parser(
        "info",
        help="say what is in a data file",
        usage="%(prog)s FILE [options]",
        description="Count a file's rows, features and labels, and say what "
        "each column is taken to be.",
    )
    parser.add_argument("file", metavar="FILE", help=FILE_HELP)
    add_reading_options(parser)


def add_reproduce(subparsers: Any) -> None:
    """Add ``mlnotes reproduce``."""
    parser = subparsers.add_parser(
        "reproduce",
        help="rerun the experiments of a paper",
        usage="%(prog)s {mllrc,well} [options]",
        description="Rerun a paper's tables and figures, and set the results "
        "beside the published ones. Repeat a command to resume it.",
    )
    add = parser.add_argument
    add("paper", choices=["mllrc", "well"], help="the paper")
    add(
        "--data",
        nargs="+",
        metavar="NAME",
        help="data sets, each a name, a FILE or NAME=FILE; the paper's name "
        "for the data, as in pascal06=mine.mat, adds its published figures",
    )
    add("--methods", nargs="+", metavar="NAME", help="the methods to run")
    add(
        "--seeds",
        nargs="+",
        type=int,
        metavar="N",
        help="seeds of the folds and masks (mllrc: 0; well: 0 1 2 3 4)",
    )
    add(
        "--out",
        default="results",
        metavar="FOLDER",
        help="where to write (default: %(default)s)",
    )
    add("--quick", action="store_true", help="a few rows of yeast, in seconds")
    add("--fresh", action="store_true", help="run stored cells again")
    add(
        "--time-limit",
        type=float,
        metavar="SECONDS",
        help="CPU time after which a cell is stopped (default: 600)",
    )
    add(
        "--jobs",
        type=int,
        metavar="N",
        help="cells to run at once; -1 for all cores (default: 1)",
    )
    add("--scheduler", metavar="ADDRESS", help="a Dask scheduler to use")
    add("--quiet", action="store_true", help="show no progress bar")
    add_reading_options(parser)


def add_complete(subparsers: Any) -> None:
    """Add ``mlnotes complete``."""
    parser = subparsers.add_parser(
        "complete",
        help="find the tags that are missing from a file",
        usage="%(prog)s (FILE | --demo) [-o OUT.csv] [options]",
        description="Rank the tags that each item lacks, and check how often "
        "a hidden tag is found again.",
    )
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("file", nargs="?", metavar="FILE", help=FILE_HELP)
    source.add_argument(
        "--demo", action="store_true", help="use 600 made-up recipes"
    )
    parser.add_argument(
        "--new",
        metavar="FILE",
        help="learn from the first file, and tag the items of this one",
    )
    add = parser.add_argument_group("output").add_argument
    add(
        "-o",
        "--output",
        metavar="OUT.csv",
        help="write item,tag,score, best first; '-' is standard output",
    )
    add(
        "--top",
        type=_whole_number_from(1),
        metavar="N",
        help="the N best for each item (default: 5, and any more that the "
        "method would add)",
    )
    add(
        "--ask",
        type=_whole_number_from(1),
        metavar="N",
        help="instead, the N whose answers best show how many tags are "
        "missing, with a column for your decisions; 100 is enough",
    )
    add("--completed", metavar="OUT", help="write the table with tags added")
    add(
        "--threshold",
        type=_threshold,
        metavar="P|f1",
        help="the probability above which a tag is added (default: 0.5), or "
        "'f1' for the threshold with the best expected F1, which adds more",
    )
    add(
        "--report",
        metavar="OUT.html",
        help="write a page on which to review them",
    )
    add("-q", "--quiet", action="store_true", help="show no progress")
    method = parser.add_argument_group("method")
    method.add_argument(
        "--method",
        choices=["completer", "well", "mllrc"],
        type=lambda name: name.lower().replace("-", ""),
        default="completer",
        help="only the completer, the default, gives probabilities",
    )
    method.add_argument(
        "--embed",
        metavar="MODEL",
        help="also use sentence embeddings: the name or folder of an ONNX "
        "model, such as Xenova/all-MiniLM-L6-v2",
    )
    method.add_argument(
        "--exclude-tags",
        action="append",
        metavar="A,B,...",
        help="neither learn from nor suggest these tags; * is a wildcard",
    )
    method.add_argument(
        "--min-count",
        type=_whole_number_from(1),
        default=1,
        metavar="N",
        help="neither learn from nor suggest tags on fewer than N items",
    )
    method.add_argument(
        "--seed",
        type=_whole_number_from(0),
        default=0,
        help="of the random choices (default: 0)",
    )
    method.add_argument(
        "--no-self-check", action="store_true", help="skip it, to save time"
    )
    missing = parser.add_argument_group("what is missing")
    missing.add_argument(
        "--decisions",
        action="append",
        metavar="FILE",
        help="your answers, as item,tag,decision; may be given again",
    )
    rate = missing.add_mutually_exclusive_group()
    rate.add_argument(
        "--keep-rate",
        type=_number(float, lambda r: 0 < r <= 1, "above 0 and at most 1"),
        metavar="R",
        help="the share of the true tags that are already there (default: "
        "a cautious guess)",
    )
    rate.add_argument(
        "--tags-per-item",
        type=_number(float, lambda k: 0 < k < float("inf"), "above 0"),
        metavar="K",
        help="or the mean number of tags that a fully tagged item has",
    )
    missing.add_argument(
        "--missingness",
        choices=list(MECHANISMS),
        metavar="HOW",
        help=f"how tags were left out: {', '.join(MECHANISMS)}",
    )
    missing.add_argument(
        "--untagged",
        choices=["backlog", "checked"],
        help="whether items without a tag await tagging, or truly have none",
    )
    zeros = missing.add_mutually_exclusive_group()
    zeros.add_argument(
        "--zeros",
        choices=["auto", "absent", "unobserved"],
        help="which 0s of 0/1 columns mean no: those in a row with an unknown "
        "cell, all, or none (default: all if a tenth of the rows have both, "
        "and else auto)",
    )
    zeros.add_argument(
        "--zeros-mean-no",
        action="store_true",
        help="the same as --zeros absent",
    )
    add_reading_options(parser)


def _number(
    kind: type, is_valid: Callable[[Any], bool], wanted: str
) -> Callable[[str], Any]:
    def parse(text: str) -> Any:
        try:
            if is_valid(kind(text)):
                return kind(text)
        except ValueError:
            pass
        raise argparse.ArgumentTypeError(f"must be {wanted}, not {text!r}")

    return parse


def _whole_number_from(least: int) -> Callable[[str], float]:
    return _number(int, lambda n: n >= least, f"a whole number from {least}")


def _threshold(text: str) -> float | str:
    wanted = "between 0 and 1, or 'f1'"
    parse = _number(float, lambda p: 0 < p < 1, wanted)
    return "f1" if text.lower() == "f1" else parse(text)
