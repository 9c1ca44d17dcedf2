"""One self-contained page of suggestions, with no script in it."""

from collections.abc import Iterable
from html import escape
from importlib.resources import files
from string import Template

import numpy as np

from mlnotes._typing import Array
from mlnotes.suggestions import explanations, graph
from mlnotes.suggestions.collection import Collection
from mlnotes.suggestions.methods import METHODS, Completion
from mlnotes.suggestions.ranking import Suggestions
from mlnotes.tables.cells import quoted

# A browser labours over much more, and nobody reads it.
MOST_ITEMS = 1000
MOST_TAGS = 1000
_MOST_PER_ITEM = 20
_MOST_UNDER_TAGS = 5000


def render_report(
    collection: Collection, completion: Completion, suggestions: Suggestions
) -> str:
    """Return the page. Whatever came from the user's file is escaped."""
    folder = files("mlnotes.suggestions")
    n, c = collection.observed.shape
    page = _Page(collection, completion, suggestions)
    columns = [
        [_text(role), _text(quoted(names, 12), 1000)]
        for role, names in collection.columns_by_role().items()
    ]
    header, *shares = explanations.check_table(completion)
    return Template((folder / "report.html").read_text("utf-8")).substitute(
        style=(folder / "report.css").read_text("utf-8"),
        name=escape(collection.data.name),
        items=f"{n:,}",
        tags=f"{c:,}",
        present=f"{collection.observed.nnz:,}",
        added=f"{completion.added.nnz:,}",
        method=METHODS[completion.method],
        verdict=explanations.verdict(completion.check),
        checked=f"{completion.check.rows:,}",
        check=_table(header, shares) if completion.check.rows else "",
        meaning=explanations.meaning_of_scores(completion),
        columns=_table(["taken as", "columns"], columns),
        notes=escape(" ".join(collection.notes)),
        by_item=page.by_item(),
        by_tag=page.by_tag(),
        graph=graph.graph_svg(collection),
        graph_tags=min(c, graph.MOST_TAGS),
    )


class _Page:
    """The two lists of suggestions."""

    def __init__(
        self,
        collection: Collection,
        completion: Completion,
        suggestions: Suggestions,
    ) -> None:
        self.collection, self.found = collection, suggestions
        self.names = collection.data.label_names
        self.added = completion.added

    def by_item(self) -> str:
        groups = _groups(self.found.rows)
        rows = [
            [
                self._item(i),
                " ".join(map(_chip, self.collection.tags_of(i)[:50])),
                " ".join(
                    _chip(
                        self.names[self.found.tags[s]],
                        self._score(s),
                        self._strength(s),
                    )
                    for s in group[:_MOST_PER_ITEM]
                ),
            ]
            for i, group in groups[:MOST_ITEMS]
        ]
        table = _table(["item", "has", "suggested"], rows, "items")
        return _cut_short(len(rows), len(groups), "items") + table

    def by_tag(self) -> str:
        groups = _groups(self.found.tags)
        likely = self.added.sum(axis=0)
        groups.sort(key=lambda group: -likely[group[0]])
        shown = groups[:MOST_TAGS]
        most = min(50, _MOST_UNDER_TAGS // max(len(shown), 1))
        parts = [_cut_short(len(shown), len(groups), "tags")]
        for place, (k, group) in enumerate(shown):
            # The leading tags show their likely items even on a full page.
            count = max(most, min(50, int(likely[k])) if place < 100 else 0)
            rows = [
                [
                    self._item(self.found.rows[s]),
                    _chip("", self._score(s), self._strength(s)),
                ]
                for s in group[:count]
            ]
            parts.append(
                f"<details><summary><b>{_text(self.names[k])}</b> <small>on "
                f"{self.collection.counts[k]:,} now, {likely[k]:,} more "
                f"likely</small></summary>{_table(['item', 'score'], rows)}"
                f"{_cut_short(len(rows), len(group), 'items')}</details>"
            )
        return "\n".join(parts)

    def _item(self, i: int) -> str:
        name, text = self.collection.items[i], self.collection.text_of(i)
        return f"<b>{_text(name)}</b> {_text(text)}"

    def _score(self, s: int) -> str:
        return f"{self.found.scores[s]:z.2f}"

    def _strength(self, s: int) -> str:
        is_added = self.added[self.found.rows[s], self.found.tags[s]]
        return "likely" if is_added else "possible"


def _groups(keys: Array) -> list[tuple[int, Array]]:
    """Group positions by key, in the order of each key's first position."""
    order = np.argsort(keys, kind="stable")
    parts = np.split(order, np.flatnonzero(np.diff(keys[order])) + 1)
    parts = sorted((part for part in parts if part.size), key=lambda p: p[0])
    return [(int(keys[part[0]]), part) for part in parts]


def _text(text: str, most: int = 160) -> str:
    cut = text if len(text) <= most else text[: most - 1] + "…"
    # <bdi> keeps right-to-left text from reordering its neighbours.
    return escape(cut) if text.isascii() else f"<bdi>{escape(cut)}</bdi>"


def _chip(tag: str, score: str = "", kind: str = "present") -> str:
    number = f" <small>{score}</small>" if score else ""
    return f'<span class="{kind}">{_text(tag)}{number}</span>'


def _table(
    header: list[str], rows: Iterable[list[str]], kind: str = ""
) -> str:
    head = "".join(f"<th>{cell}</th>" for cell in header)
    body = "\n".join(
        "<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>"
        for row in rows
    )
    return (
        f'<table class="{kind}"><thead><tr>{head}</tr></thead>'
        f"<tbody>{body}</tbody></table>"
    )


def _cut_short(shown: int, total: int, what: str) -> str:
    if not total:
        return "<p>Every item has every tag.</p>"
    if shown == total:
        return ""
    return (
        f'<p class="aside">The first {shown:,} of {total:,} {what} are shown. '
        "The table that <code>-o</code> writes has them all.</p>"
    )
