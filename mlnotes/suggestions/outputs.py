"""The files that one run writes."""

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import BinaryIO

from mlnotes._files import (
    Drafts,
    PathLike,
    all_or_none,
    check_outputs,
    inner_suffix,
)
from mlnotes.suggestions.answer_files import holds_answers
from mlnotes.suggestions.collection import Collection
from mlnotes.suggestions.decisions import MOST_TEXT, Decisions
from mlnotes.suggestions.methods import Completion
from mlnotes.suggestions.ranking import DEFAULT_TOP, Suggestions
from mlnotes.suggestions.report import render_report
from mlnotes.tables import writing
from mlnotes.tables.completed import (
    check_completed,
    completed_format,
    write_completed,
)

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
            check_completed(
                self.completed,
                collection.data,
                collection.reading,
                collection.names,
            )

    def write(
        self,
        collection: Collection,
        completion: Completion,
        suggestions: Suggestions,
        spell: Callable[[str], str] = str,
        *,
        asking: bool = False,
        decisions: Decisions | None = None,
    ) -> None:
        """Write the files. None takes its name until all are complete.

        ``spell`` rewrites the keywords that the report mentions. If
        ``asking``, the suggestions get an empty column for the decisions.
        """
        added = completion.added(collection)
        with all_or_none(private_as=self.inputs) as drafts:
            if self.output:
                writing.check_fits(self.output, len(suggestions) + 1, 3)
                rows = _table(suggestions, collection, asking)
                with _open(drafts, self.output) as stream:
                    writing.write_rows(
                        stream,
                        writing.table_format(self.output),
                        rows,
                    )
            if self.completed:
                with _open(drafts, self.completed) as stream:
                    write_completed(
                        stream,
                        completed_format(self.completed, collection.reading),
                        collection.data,
                        collection.reading,
                        added,
                    )
            if self.report:
                page = render_report(collection, completion, spell, decisions)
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

    Questions have an empty cell for the answer, and the item's text. They have
    its key too, as suggestions do if items go by what may be row numbers.
    """
    has_keys = asking or all(
        re.fullmatch(r"0|[1-9]\d*", item) for item in collection.items
    )
    more = ["decision", "text"] * asking + ["key"] * has_keys
    yield "item", "tag", "score", *more
    for i, row in zip(found.rows, found.named(collection), strict=True):
        answer = ("", collection.text_of(i)[:MOST_TEXT]) if asking else ()
        key = (str(collection.keys[i]),) if has_keys else ()
        yield *row, *answer, *key


@contextmanager
def _open(drafts: Drafts, path: str) -> Iterator[BinaryIO]:
    if path == STANDARD_OUTPUT:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    else:
        with drafts.open(path) as stream, writing.packed(stream, path) as out:
            yield out
