"""``mlnotes complete``: the tags that are missing from a file."""

import argparse
import sys
import textwrap
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import fields, replace
from functools import partial
from itertools import islice

from mlnotes.cli import reading
from mlnotes.cli.flags import with_flags
from mlnotes.cli.reading import printable
from mlnotes.cli.signals import exiting_on_signals
from mlnotes.suggestions import explanations
from mlnotes.suggestions.collection import Collection
from mlnotes.suggestions.decisions import read_decisions
from mlnotes.suggestions.demo import demo_file
from mlnotes.suggestions.limits import check_tags
from mlnotes.suggestions.methods import Completion, Options, Task, complete
from mlnotes.suggestions.outputs import Outputs
from mlnotes.suggestions.ranking import Suggestions, rank, to_ask
from mlnotes.suggestions.spellings import near_duplicates

_PREVIEW = 10
_LONG_WORK = 20_000  # cells of the label matrix from which progress is shown


def run(args: argparse.Namespace) -> int:
    """Read, score, write, and say what was done."""
    names = (field.name for field in fields(Options) if field.name in args)
    options = Options(**{name: getattr(args, name) for name in names})
    paths = args.output, args.completed, args.report
    inputs = args.file, args.test, args.xml, args.new, *(args.decisions or [])
    outputs = Outputs(*paths, inputs=list(filter(None, inputs)))
    outputs.check_names()
    is_piped = "-" in paths or "/dev/stdout" in paths
    stream = sys.stderr if is_piped else sys.stdout
    say = partial(print, sep="\n", file=stream, flush=True)
    spell = partial(with_flags, args=args)

    with demo_file() if args.demo else nullcontext(args.file) as path:
        collection = reading.read_collection(path, args)
    collection = replace(collection, min_count=args.min_count)
    collection = collection.excluding(args.exclude_tags or [])
    items = collection.read_new(args.new) if args.new else collection
    check_tags(collection)
    outputs.check_sizes(items, args.top)
    decisions = read_decisions(args.decisions or [], items)
    say(*_describe(collection, items, args))

    n, c = collection.observed.shape
    is_long = bool(args.embed) or n * max(c, 20) > _LONG_WORK
    options = replace(options, verbose=is_long and not args.quiet)
    if args.zeros_mean_no:
        options = replace(options, zeros="absent")
    completion = complete(Task(collection, items, decisions.matrix, options))
    found = (
        to_ask(completion, args.ask)
        if args.ask
        else rank(completion, args.top)
    )

    with exiting_on_signals():
        outputs.write(completion, found, decisions, spell)
    say("", *_findings(completion, spell), "")
    if len(found) and not args.output:
        say(*_preview(items, found), "")
    notes = (printable(note, 1000) for note in decisions.notes)
    say(*_written(args, completion, found), *notes)
    return 0


def _describe(
    collection: Collection, new: Collection, args: argparse.Namespace
) -> list[str]:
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
    if args.new:
        lines.append(f"{printable(args.new)}: {len(new.items):,} items to tag")
        lines += reading.describe_notes(new, args)
    return lines


def _findings(
    completion: Completion, spell: Callable[[str], str]
) -> list[str]:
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
        explanations.rule_for_adding(completion),
    ):
        lines += wrapped(sentence)
    return lines


def _preview(collection: Collection, found: Suggestions) -> list[str]:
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
    args: argparse.Namespace, completion: Completion, found: Suggestions
) -> list[str]:
    lines = [
        f"Wrote {len(found):,} suggestions to {args.output}."
        if args.output
        else f"-o OUT.csv writes all {len(found):,} suggestions."
    ]
    if args.completed:
        added = completion.added.nnz
        accepted = added - completion.likely.nnz
        yours = f", {accepted:,} of them accepted by you" * bool(accepted)
        lines.append(
            f"Wrote {args.completed}, with {added:,} tags added{yours}."
        )
    if args.report:
        lines.append(f"Wrote the report to {args.report}.")
    return lines
