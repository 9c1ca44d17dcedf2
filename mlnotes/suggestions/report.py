"""One self-contained page on which to review the suggestions."""

import base64
import hashlib
import json
from collections.abc import Callable
from importlib.resources import files
from itertools import islice
from typing import Any

import jinja2

from mlnotes.datasets.tables.cells import quoted
from mlnotes.suggestions import explanations, graph
from mlnotes.suggestions.collection import Collection
from mlnotes.suggestions.decisions import Decisions
from mlnotes.suggestions.methods import METHODS, Completion
from mlnotes.suggestions.ranking import (
    FIRST_QUESTIONS,
    Suggestions,
    rank,
    to_ask,
)
from mlnotes.suggestions.spellings import near_duplicates

# A suggestion with a lower probability is not worth a look.
LEAST_SHOWN = 0.03
_MOST_TITLE = 200
# The texts are cut to share so many characters, but never below the second.
_ALL_TEXT, _LEAST_TEXT = 30_000_000, 300
_MOST_DETAILS = 6
# The marks of a suggestion, as bits. report.js has the same.
LIKELY, ASKED = 1, 2


def render_report(
    completion: Completion, decisions: Decisions, spell: Callable[[str], str]
) -> str:
    """Fill in ``report.html``, which escapes all that it is given.

    ``spell`` rewrites the keywords that the page mentions.
    """
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("mlnotes.suggestions", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    environment.filters.update(
        spell=spell, quoted=quoted, thousands="{:,}".format
    )
    environment.policies["json.dumps_kwargs"] = {
        "ensure_ascii": False,
        "separators": (",", ":"),
    }
    collection = completion.task.items
    script = "".join(
        files(__package__).joinpath(name).read_text("utf-8")
        for name in ("answers.js", "report.js")
    )
    digest = hashlib.sha256(script.encode()).digest()
    names = collection.data.label_names
    counts = collection.all_tags.sum(axis=0)
    return environment.get_template("report.html").render(
        collection=collection,
        completion=completion,
        explanations=explanations,
        method=METHODS[completion.task.options.method],
        review=review_data(collection, completion, decisions),
        notes=decisions.notes,
        least_shown=LEAST_SHOWN,
        duplicates=[
            [(names[k], int(counts[k])) for k in group]
            for group in near_duplicates(names)
        ],
        graph=graph.graph_svg(collection),
        graph_tags=min(len(collection.names), graph.MOST_TAGS),
        script=script,
        script_hash=base64.b64encode(digest).decode(),
    )


def review_data(
    collection: Collection, completion: Completion, decisions: Decisions
) -> dict[str, Any]:
    """Return what the page's script lists.

    An item is its id, title, text, tags, suggestions, key and other cells. A
    suggestion is its tag, score and marks. A given answer is its item, tag,
    decision and time.
    """
    keys, present = collection.keys, collection.all_tags
    suggestions = _suggestions(collection, completion)
    details = collection.columns_as("categorical", "numeric", "yes/no")
    details = dict(islice(details.items(), _MOST_DETAILS))
    most = max(_ALL_TEXT // len(suggestions), _LEAST_TEXT)
    items = []
    for i, name in enumerate(collection.items):
        title, *rest = collection.texts_of(i) or [""]
        if len(title) > _MOST_TITLE:
            title, rest = "", [title, *rest]
        text = _cut("\n".join(rest), most)
        tags = present.indices[present.indptr[i] : present.indptr[i + 1]]
        cells = [_cut(column[i], _MOST_TITLE) for column in details.values()]
        about = name, title, text, tags.tolist()
        items.append([*about, suggestions[i], str(keys[i]), cells])
    given = decisions.matrix.tocoo()
    parts = given.row.tolist(), given.col.tolist(), given.data.tolist()
    return {
        "name": collection.data.name,
        "digest": keys.digest,
        "hasOwnIds": keys.has_own_ids,
        "hasContent": keys.has_content,
        "isDistinctive": keys.is_distinctive,
        "formerStore": _former_store(collection),
        "tags": collection.data.label_names,
        "details": list(details),
        "items": items,
        "given": [
            [i, k, int(decision), 1000 * decisions.times.get((i, k), 0)]
            for i, k, decision in zip(*parts, strict=True)
        ],
        "saves": sorted(decisions.saves),
    }


def _cut(text: str, most: int) -> str:
    return text[:most] + "…" * (len(text) > most)


def _suggestions(
    collection: Collection, completion: Completion
) -> list[list[list[Any]]]:
    """Return the tag, score and marks of each item's, the best first."""

    def scores(found: Suggestions) -> dict[tuple[int, int], float]:
        cells = zip(found.rows.tolist(), found.tags.tolist(), strict=True)
        return dict(zip(cells, found.scores.tolist(), strict=True))

    has_odds = completion.model is not None
    asked = scores(to_ask(completion, FIRST_QUESTIONS)) if has_odds else {}
    rows, tags = completion.likely.nonzero()
    likely = set(zip(rows.tolist(), tags.tolist(), strict=True))
    kept = collection.kept.tolist()
    by_row: list[list[list[Any]]] = [[] for _ in collection.items]
    for (i, k), score in (scores(rank(completion)) | asked).items():
        marks = LIKELY * ((i, k) in likely) | ASKED * ((i, k) in asked)
        if marks or score >= LEAST_SHOWN or not has_odds:
            by_row[i].append([kept[k], round(score, 4), marks])
    return by_row


def _former_store(collection: Collection) -> str | None:
    """Name the store where a report of 0.2.0 kept the browser's answers.

    Without texts, other collections had the same one.
    """
    n, has_ids = len(collection.items), bool(collection.data.ids)
    rows = range(min(n, 20) if has_ids else n)
    identity = [(collection.items[i], collection.text_of(i)) for i in rows]
    if not (collection.keys.has_own_ids or any(text for _, text in identity)):
        return None
    text = json.dumps([collection.data.name, n * (not has_ids), identity])
    return "mlnotes-review:" + hashlib.sha256(text.encode()).hexdigest()[:16]
