"""``mlnotes complete``: the tags that are missing from a file."""

import argparse
import sys
import textwrap
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any

from mlnotes.cli import reading
from mlnotes.cli.flags import with_flags
from mlnotes.cli.reading import printable

if TYPE_CHECKING:
    from mlnotes.suggestions.collection import Collection
    from mlnotes.suggestions.methods import Completion
    from mlnotes.suggestions.ranking import Suggestions

_PREVIEW = 10
_LONG_WORK = 20_000  # cells of the label matrix from which progress is shown


def add_parser(subparsers: Any) -> None:
    """Register the subcommand."""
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
    add = parser.add_argument_group("output").add_argument
    add(
        "-o",
        "--output",
        metavar="OUT.csv",
        help="write item,tag,score, best first; '-' is standard output",
    )
    add(
        "--top",
        type=_number(int, lambda n: n >= 1, "a whole number from 1"),
        metavar="N",
        help="the N best for each item (default: 5, and any more that the "
        "method would add)",
    )
    add("--completed", metavar="OUT", help="write the table with tags added")
    add(
        "--threshold",
        type=_threshold,
        metavar="P|f1",
        help="the probability above which a tag is added (default: 0.5), or "
        "'f1' for the cut with the best expected F1, which adds more",
    )
    add("--report", metavar="OUT.html", help="write a self-contained page")
    add("-q", "--quiet", action="store_true", help="show no progress")
    method = parser.add_argument_group("method")
    choice: dict[str, Any] = {
        "dest": "method",
        "choices": ["completer", "well", "mllrc"],
        "type": lambda name: name.lower().replace("-", ""),
        "default": "completer",
    }
    method.add_argument(
        "--method",
        help="only the completer, the default, gives probabilities",
        **choice,
    )
    # Scripts abbreviate it so, which --min-count would make ambiguous.
    method.add_argument("--m", help=argparse.SUPPRESS, **choice)
    method.add_argument(
        "--min-count",
        type=_number(int, lambda n: n >= 1, "a whole number from 1"),
        default=1,
        metavar="N",
        help="neither learn from nor suggest tags on fewer than N items",
    )
    rate = method.add_mutually_exclusive_group()
    rate.add_argument(
        "--keep-rate",
        type=_number(float, lambda r: 0 < r <= 1, "above 0 and at most 1"),
        metavar="R",
        help="the share of the true tags that are already there (default: "
        "estimated)",
    )
    rate.add_argument(
        "--tags-per-item",
        type=_number(float, lambda k: 0 < k < float("inf"), "above 0"),
        metavar="K",
        help="or the mean number of tags that a fully tagged item has",
    )
    method.add_argument(
        "--seed",
        type=_number(int, lambda n: n >= 0, "a whole number from 0"),
        default=0,
        help="of the random choices (default: 0)",
    )
    reading.add_reading_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    """Read, complete, write, and say what was done."""
    from mlnotes.suggestions import explanations, methods
    from mlnotes.suggestions.demo import demo_file
    from mlnotes.suggestions.outputs import Outputs
    from mlnotes.suggestions.ranking import rank

    options = {
        name: getattr(args, name)
        for name in ("keep_rate", "tags_per_item", "threshold")
    }
    methods.check_options(args.method, **options)
    spell = partial(with_flags, args=args)
    paths = args.output, args.completed, args.report
    is_piped = "-" in paths or "/dev/stdout" in paths
    say = partial(
        print,
        sep="\n",
        file=sys.stderr if is_piped else sys.stdout,
        flush=True,
    )
    outputs = Outputs(*paths)
    outputs.check_names(list(filter(None, (args.file, args.test, args.xml))))
    if args.demo:
        with demo_file() as path:
            collection = reading.read_collection(path, args)
    else:
        collection = reading.read_collection(args.file, args)
    collection = replace(collection, min_count=args.min_count)
    methods.check_tags(collection)
    outputs.check_sizes(collection, args.top)
    n, c = collection.observed.shape
    say(
        f"{printable(args.file or 'Made-up recipes')}: {n:,} items, "
        f"{collection.n_tags:,} different tags, "
        f"{collection.all_tags.nnz / n:.2f} on an item",
        *reading.describe_columns(collection, args),
        *textwrap.wrap(explanations.left_out(collection)),
    )
    completion = methods.complete(
        collection,
        args.method,
        **options,
        seed=args.seed,
        verbose=not args.quiet and n * max(c, 20) > _LONG_WORK,
    )
    found = rank(
        completion.scores, collection.observed, completion.added, args.top
    )
    outputs.write(collection, completion, found, spell)
    say("", *_self_check(completion, spell), "")
    if len(found) and not args.output:
        say(*_preview(collection, found), "")
    say(*_written(args, completion, found))
    return 0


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


def _threshold(text: str) -> float | str:
    wanted = "between 0 and 1, or 'f1'"
    parse = _number(float, lambda p: 0 < p < 1, wanted)
    return "f1" if text.lower() == "f1" else parse(text)


def _self_check(
    completion: "Completion", spell: Callable[[str], str]
) -> list[str]:
    from mlnotes.suggestions import explanations

    rows = completion.check.rows
    lines = [f"Self-check: one known tag hidden from each of {rows:,} items"]
    if rows:
        table = explanations.check_table(completion)
        lines += [f"  {a:<14}{b:>6}{c:>19}" for a, b, c in table]
    for sentence in (
        explanations.verdict(completion.check),
        explanations.meaning_of_scores(completion),
        explanations.cut(completion),
    ):
        lines += textwrap.wrap(spell(sentence), 79, break_on_hyphens=False)
    return lines


def _preview(collection: "Collection", found: "Suggestions") -> list[str]:
    rows = [("item", "tag", "score", "")]
    best = islice(found.named(collection), _PREVIEW)
    for i, (item, tag, score) in zip(found.rows, best, strict=False):
        text = printable(collection.text_of(i), 45)
        rows.append(
            (printable(item, 20), printable(tag, 30), f"{score:.2f}", text)
        )
    a, b = (max(len(row[k]) for row in rows) for k in (0, 1))
    return [
        f"  {item:<{a}}  {tag:<{b}}  {score:>5}  {text}".rstrip()
        for item, tag, score, text in rows
    ]


def _written(
    args: argparse.Namespace, completion: "Completion", found: "Suggestions"
) -> list[str]:
    lines = [
        f"Wrote {len(found):,} suggestions to {args.output}."
        if args.output
        else f"-o OUT.csv writes all {len(found):,} suggestions."
    ]
    if args.completed:
        added = completion.added.nnz
        lines.append(f"Wrote {args.completed}, with {added:,} tags added.")
    if args.report:
        lines.append(f"Wrote the report to {args.report}.")
    return lines
