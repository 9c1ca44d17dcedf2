"""One self-contained page of suggestions, with no script in it."""

from collections.abc import Callable
from typing import NamedTuple

import jinja2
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


class _Entry(NamedTuple):
    row: int
    tag: str
    score: float
    is_likely: bool


def render_report(
    collection: Collection,
    completion: Completion,
    found: Suggestions,
    spell: Callable[[str], str] = str,
) -> str:
    """Fill in ``report.html``, which escapes all that it is given.

    ``spell`` rewrites the keywords that the page mentions.
    """

    def entries(places: Array) -> list[_Entry]:
        parts = found.rows[places], found.tags[places], found.scores[places]
        return [
            _Entry(i, collection.names[k], score, completion.added[i, k])
            for i, k, score in zip(*parts, strict=True)
        ]

    items, tags = _groups(found.rows), _groups(found.tags)
    likely = completion.added.sum(axis=0)
    tags.sort(key=lambda group: -likely[group[0]])
    most = min(50, _MOST_UNDER_TAGS // max(len(tags[:MOST_TAGS]), 1))
    by_tag = []
    for place, (k, group) in enumerate(tags[:MOST_TAGS]):
        # The leading tags show their likely items even on a full page.
        count = max(most, min(50, int(likely[k])) if place < 100 else 0)
        by_tag.append((k, likely[k], entries(group[:count]), len(group)))

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("mlnotes.suggestions", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    environment.filters.update(
        spell=spell, quoted=quoted, thousands="{:,}".format
    )
    return environment.get_template("report.html").render(
        collection=collection,
        completion=completion,
        explanations=explanations,
        method=METHODS[completion.method],
        by_item=[
            (i, entries(group[:_MOST_PER_ITEM]))
            for i, group in items[:MOST_ITEMS]
        ],
        n_items=len(items),
        by_tag=by_tag,
        n_tags=len(tags),
        graph=graph.graph_svg(collection),
        graph_tags=min(len(collection.names), graph.MOST_TAGS),
    )


def _groups(keys: Array) -> list[tuple[int, Array]]:
    """Group positions by key, in the order of each key's first position."""
    order = np.argsort(keys, kind="stable")
    parts = np.split(order, np.flatnonzero(np.diff(keys[order])) + 1)
    parts = sorted((part for part in parts if part.size), key=lambda p: p[0])
    return [(int(keys[part[0]]), part) for part in parts]
