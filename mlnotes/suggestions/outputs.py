"""The files that one run writes."""

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import BinaryIO

from mlnotes._atomic import Drafts, all_or_none, check_outputs
from mlnotes._typing import PathLike
from mlnotes.datasets.input_file import inner_suffix
from mlnotes.datasets.tables import writing
from mlnotes.datasets.tables.completed import (
    check_completed,
    completed_format,
    write_completed,
)
from mlnotes.suggestions.answer_files import holds_answers
from mlnotes.suggestions.collection import Collection
from mlnotes.suggestions.decisions import MOST_TEXT, Decisions
from mlnotes.suggestions.methods import Completion
from mlnotes.suggestions.ranking import DEFAULT_TOP, Suggestions
from mlnotes.suggestions.report import render_report

STANDARD_OUTPUT = "-"


@dataclass(frozen=True)
class Outputs:
    """Where the suggestions, the completed table and the report go."""

    output: str | None = None
    completed: str | None = None
    report: str | None = None
    inputs: Sequence[PathLike] = ()

    def check_names(self) -> None:
        """Refuse names that are unsafe or cannot be written."""
        named = self.output, self.completed, self.report
        if named.count(STANDARD_OUTPUT) > 1:
            raise ValueError("only one output can be '-', standard output.")
        check_outputs(self._files(), self.inputs)
        self._spare_answers()
        for path in filter(None, (self.output, self.completed)):
            writing.table_format(path)
        # This also keeps it off the XML file that an ARFF file needs.
        if self.report and inner_suffix(self.report) in (".xml", ".xlsx"):
            raise ValueError(f"report='{self.report}': end the name in .html.")

    def check_sizes(self, collection: Collection, top: int | None) -> None:
        """Refuse tables that their format or their style cannot hold."""
        n, c = collection.observed.shape
        if self.output:
            writing.check_fits(self.output, n * min(top or DEFAULT_TOP, c), 3)
        if self.completed:
            table = collection.data, collection.reading, collection.names
            check_completed(self.completed, *table)

    def write(
        self,
        completion: Completion,
        found: Suggestions,
        decisions: Decisions,
        spell: Callable[[str], str],
    ) -> None:
        """Write the files. None takes its name until all are complete.

        ``spell`` rewrites the keywords that the report mentions.
        """
        items, asking = (
            completion.task.items,
            bool(completion.task.options.ask),
        )
        with all_or_none(private_as=self.inputs) as drafts:
            if self.output:
                writing.check_fits(self.output, len(found) + 1, 3)
                kind = writing.table_format(self.output)
                with _open(drafts, self.output) as stream:
                    writing.write_rows(
                        stream, kind, _table(found, items, asking)
                    )
            if self.completed:
                kind = completed_format(self.completed, items.reading)
                table = items.data, items.reading, completion.added
                with _open(drafts, self.completed) as stream:
                    write_completed(stream, kind, *table)
            if self.report:
                page = render_report(completion, decisions, spell)
                with _open(drafts, self.report) as stream:
                    stream.write(page.encode(errors="replace"))
            # Somebody may have saved answers there during the work.
            self._spare_answers()

    def _files(self) -> dict[str, str]:
        return {
            option: path
            for option in ("output", "completed", "report")
            if (path := getattr(self, option)) not in (None, STANDARD_OUTPUT)
        }

    def _spare_answers(self) -> None:
        for option, path in self._files().items():
            if holds_answers(path):
                raise ValueError(
                    f"{option}='{path}' would overwrite a file that holds "
                    "answers; choose another name, and give that file to "
                    "decisions=."
                )


def _table(
    found: Suggestions, collection: Collection, asking: bool
) -> Iterator[tuple]:
    """Yield the header and the suggestions.

    Questions have an empty cell for the answer, the item's text and its
    present tags. They have its key too, as suggestions do if items go by what
    may be row numbers.
    """
    has_keys = asking or all(
        re.fullmatch(r"0|[1-9]\d*", item) for item in collection.items
    )
    more = ["decision", "text", "present"] * asking + ["key"] * has_keys
    yield "item", "tag", "score", *more
    for i, row in zip(found.rows, found.named(collection), strict=True):
        answer = ("", *_context(collection, i)) if asking else ()
        key = (str(collection.keys[i]),) if has_keys else ()
        yield *row, *answer, *key


def _context(collection: Collection, row: int) -> tuple[str, str]:
    names = collection.data.label_names
    tags = "; ".join(names[k] for k in collection.all_tags[[row]].indices)
    return collection.text_of(row)[:MOST_TEXT], tags[:MOST_TEXT]


@contextmanager
def _open(drafts: Drafts, path: str) -> Iterator[BinaryIO]:
    if path == STANDARD_OUTPUT:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    else:
        with drafts.open(path) as stream, writing.packed(stream, path) as out:
            yield out
