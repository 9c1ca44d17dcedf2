"""The options of ``mlnotes complete``."""

import argparse
from collections.abc import Callable
from typing import Any

from mlnotes.cli import reading
from mlnotes.completion.mechanisms import MECHANISMS


def add_complete(subparsers: Any) -> argparse.ArgumentParser:
    """Add the subcommand with all its options, and return its parser."""
    parser = subparsers.add_parser(
        "complete",
        help="find the tags that are missing from a file",
        usage="%(prog)s (FILE | --demo) [-o OUT.csv] [options]",
        description="Rank the tags that each item lacks, and check how often "
        "a hidden tag is found again.",
    )
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument(
        "file", nargs="?", metavar="FILE", help=reading.FILE_HELP
    )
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
        "'f1' for the cut with the best expected F1, which adds more",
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
        choices=MECHANISMS,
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
    reading.add_reading_options(parser)
    return parser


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
