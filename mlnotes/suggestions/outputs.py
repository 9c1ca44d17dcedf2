"""The files that one run writes."""

import sys
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain
from typing import BinaryIO

from mlnotes._files import PathLike, atomic, check_outputs, inner_suffix
from mlnotes.suggestions.collection import Collection
from mlnotes.suggestions.methods import Completion
from mlnotes.suggestions.ranking import DEFAULT_TOP, Suggestions
from mlnotes.suggestions.report import render_report
from mlnotes.tables import writing
from mlnotes.tables.completed import check_completed, write_completed

STANDARD_OUTPUT = "-"


@dataclass(frozen=True)
class Outputs:
    """Where the suggestions, the completed table and the report go."""

    output: str | None = None
    completed: str | None = None
    report: str | None = None

    def check_names(self, inputs: list[PathLike]) -> None:
        """Refuse names that are unsafe or cannot be written."""
        named = {
            "-o": self.output,
            "--completed": self.completed,
            "--report": self.report,
        }
        if list(named.values()).count(STANDARD_OUTPUT) > 1:
            raise ValueError("only one output can be '-', standard output.")
        paths = {
            option: path
            for option, path in named.items()
            if path is not None and path != STANDARD_OUTPUT
        }
        check_outputs(paths, inputs)
        for path in filter(None, (self.output, self.completed)):
            writing.table_format(path)
        # This also keeps it off the XML file that an ARFF file needs.
        if self.report and inner_suffix(self.report) in (".xml", ".xlsx"):
            raise ValueError(f"--report {self.report}: end the name in .html.")

    def check_sizes(self, collection: Collection, top: int | None) -> None:
        """Refuse tables that their format cannot hold."""
        n, c = collection.observed.shape
        if self.output:
            writing.check_fits(self.output, n * min(top or DEFAULT_TOP, c), 3)
        if self.completed:
            check_completed(
                self.completed, collection.data, collection.reading
            )

    def write(
        self,
        collection: Collection,
        completion: Completion,
        suggestions: Suggestions,
    ) -> None:
        """Write the files. None takes its name until all are complete."""
        with ExitStack() as stack:
            if self.output:
                writing.check_fits(self.output, len(suggestions) + 1, 3)
                header = [("item", "tag", "score")]
                writing.write_rows(
                    _open(stack, self.output),
                    writing.table_format(self.output),
                    chain(header, suggestions.named(collection)),
                )
            if self.completed:
                write_completed(
                    _open(stack, self.completed),
                    writing.table_format(self.completed),
                    collection.data,
                    collection.reading,
                    completion.added,
                )
            if self.report:
                page = render_report(collection, completion, suggestions)
                _open(stack, self.report).write(page.encode(errors="replace"))


def _open(stack: ExitStack, path: str) -> BinaryIO:
    if path == STANDARD_OUTPUT:
        return sys.stdout.buffer
    stream = stack.enter_context(atomic(path))
    return stack.enter_context(writing.packed(stream, path))
