"""``mlnotes complete``: the tags that are missing from a file."""

import argparse
import sys
import textwrap
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import fields, replace
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any

from mlnotes.cli import reading
from mlnotes.cli.complete_options import add_complete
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
    add_complete(subparsers).set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    """Read, complete, write, and say what was done."""
    from mlnotes.suggestions import limits, methods, ranking
    from mlnotes.suggestions.decisions import read_decisions
    from mlnotes.suggestions.outputs import Outputs

    options = methods.Options(
        *(getattr(args, field.name) for field in fields(methods.Options))
    )
    options.check(args.method, new=args.new, ask=args.ask)
    spell = partial(with_flags, args=args)
    paths = args.output, args.completed, args.report
    is_piped = "-" in paths or "/dev/stdout" in paths
    say = partial(
        print,
        sep="\n",
        file=sys.stderr if is_piped else sys.stdout,
        flush=True,
    )
    inputs = args.file, args.test, args.xml, args.new, *(args.decisions or [])
    outputs = Outputs(*paths, inputs=list(filter(None, inputs)))
    outputs.check_names()
    collection, new = _read(args)
    items = new or collection
    limits.check_tags(collection)
    outputs.check_sizes(items, args.top)
    decisions = read_decisions(args.decisions or [], items)
    say(*_describe(collection, new, args))

    n, c = collection.observed.shape
    is_long = args.embed or n * max(c, 20) > _LONG_WORK
    completion = methods.complete(
        collection,
        args.method,
        options,
        new=new,
        decisions=decisions.matrix,
        zeros="absent" if args.zeros_mean_no else args.zeros,
        self_check=not args.no_self_check,
        seed=args.seed,
        verbose=bool(is_long and not args.quiet),
    )
    if args.ask:
        found = ranking.to_ask(completion, args.ask)
    else:
        found = ranking.rank(completion, args.top)
    outputs.write(
        items,
        completion,
        found,
        spell,
        asking=bool(args.ask),
        decisions=decisions,
    )
    say("", *_findings(completion, spell), "")
    if len(found) and not args.output:
        say(*_preview(items, found), "")
    notes = (printable(note, 1000) for note in decisions.notes)
    say(*_written(args, items, completion, found), *notes)
    return 0


def _read(
    args: argparse.Namespace,
) -> tuple["Collection", "Collection | None"]:
    """Return the tagged file's items, and those of --new."""
    from mlnotes._files import Source
    from mlnotes.suggestions.collection import open_collection, open_new_items
    from mlnotes.suggestions.demo import demo_file

    if args.new and args.test:
        raise ValueError("give new= or test=, not both.")
    with demo_file() if args.demo else nullcontext(args.file) as path:
        source = Source(path, args.encoding)
        options = reading.reading_options(source, args)
        collection = open_collection(source, **options)
    collection = replace(collection, min_count=args.min_count)
    collection = collection.excluding(args.exclude_tags or [])
    if not args.new:
        return collection, None
    new = Source(args.new, args.encoding)
    return collection, open_new_items(new, source, collection, **options)


def _describe(
    collection: "Collection",
    new: "Collection | None",
    args: argparse.Namespace,
) -> list[str]:
    from mlnotes.suggestions import explanations
    from mlnotes.suggestions.duplicates import near_duplicates

    n, names = len(collection.items), collection.data.label_names
    lines = [
        f"{printable(args.file or 'Made-up recipes')}: {n:,} items, "
        f"{collection.n_tags:,} different tags, "
        f"{collection.all_tags.nnz / n:.2f} on an item",
        *reading.describe_columns(collection, args),
        *textwrap.wrap(printable(explanations.left_out(collection), 1000)),
    ]
    if groups := near_duplicates(names):
        alike = [" / ".join(names[k] for k in group) for group in groups]
        lines += textwrap.wrap(
            f"Maybe the same tag: {reading.listing(alike, 4)}"
        )
    if new:
        lines.append(f"{printable(args.new)}: {len(new.items):,} items to tag")
        lines += reading.describe_notes(new, args)
    return lines


def _findings(
    completion: "Completion", spell: Callable[[str], str]
) -> list[str]:
    from mlnotes.suggestions import explanations

    def wrapped(sentence: str) -> list[str]:
        return textwrap.wrap(spell(sentence), 79, break_on_hyphens=False)

    lines = []
    for check in explanations.checks(completion):
        lines.append(f"Self-check: {check.title}")
        lines += [f"  {a:<14}{b:>15}{c:>20}" for a, b, c in check.table]
        lines += [*wrapped(check.verdict), ""]
    for sentence in (
        *explanations.assumptions(completion),
        explanations.meaning_of_scores(completion),
        explanations.cut(completion),
    ):
        lines += wrapped(sentence)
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
    args: argparse.Namespace,
    items: "Collection",
    completion: "Completion",
    found: "Suggestions",
) -> list[str]:
    lines = [
        f"Wrote {len(found):,} suggestions to {args.output}."
        if args.output
        else f"-o OUT.csv writes all {len(found):,} suggestions."
    ]
    if args.completed:
        added = completion.added(items).nnz
        accepted = added - completion.likely.nnz
        yours = f", {accepted:,} of them accepted by you" * bool(accepted)
        lines.append(
            f"Wrote {args.completed}, with {added:,} tags added{yours}."
        )
    if args.report:
        lines.append(f"Wrote the report to {args.report}.")
    return lines
