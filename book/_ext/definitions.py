"""Lead the glossary's links, and search results, to a term's definition.

A chapter defines a term where it first sets it in bold.
"""

import json
import re
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import urlsplit

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.util import logging


def singular(term: str) -> str:
    """Spell a term one way, whatever its case, number and maths."""
    plain = re.sub(r"[${}_]", "", term.replace(r"\ell", "ℓ"))
    return " ".join(plain.lower().split()).removesuffix("s")


def is_term(bold: str) -> bool:
    """Tell a term from a heading that runs into its paragraph."""
    return not bold.endswith((".", ":", "?")) and not bold.startswith("You ")


def mark_definitions(app: Sphinx, doctree: nodes.document) -> None:
    """Give a chapter's terms anchors, and note those and its headings'."""
    if not doctree["source"].endswith(".ipynb"):
        return
    terms: dict[str, str] = {}
    for bold in doctree.findall(nodes.strong):
        term = singular(bold.astext())
        if is_term(bold.astext()) and term not in terms:
            terms[term] = nodes.make_id(f"term-{bold.astext()}")
            bold["ids"].append(terms[term])
    headings = [
        (section[0].astext(), section["ids"][0])
        for section in doctree.findall(nodes.section)
        if isinstance(section.parent, nodes.section)
        and isinstance(section[0], nodes.title)
    ]
    app.env.metadata[app.env.docname].update(terms=terms, headings=headings)


def find_anchor(entry: nodes.Element, chapter: dict[str, Any]) -> str | None:
    """Look for the entry's term, a heading with it, or a term within it."""
    name, terms = entry[0].astext(), chapter["terms"]
    # WELL is not "well".
    case = re.NOFLAG if name.isupper() else re.IGNORECASE
    in_heading = re.compile(rf"\b{re.escape(name)}s?\b", case)
    italics = entry.findall(nodes.emphasis)
    anchors = [
        terms.get(singular(name)),
        *(at for text, at in chapter["headings"] if in_heading.search(text)),
        *(terms.get(singular(italic.astext())) for italic in italics),
    ]
    return next(filter(None, anchors), None)


def link_glossary(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    for glossary in doctree.findall(addnodes.glossary):
        for entry in glossary.findall(nodes.definition_list_item):
            for link in entry.findall(nodes.reference):
                page = urlsplit(link.get("refuri", "")).path
                if not page:
                    continue
                name = PurePosixPath(docname).with_name(page).with_suffix("")
                anchor = find_anchor(entry, app.env.metadata[str(name)])
                if anchor is None:
                    logging.getLogger(__name__).warning(
                        f"{name} has {entry[0].astext()!r} neither in bold "
                        "nor in a heading.",
                        location=link,
                    )
                link["refuri"] = f"{page}#{anchor}"


def add_search_script(
    app: Sphinx, page: str, template: str, context: dict[str, Any], *_: Any
) -> None:
    if page != "search":
        return
    terms = {
        name: dict(facts.get("terms", {}))
        for name, facts in app.env.metadata.items()
    }
    for term, _, kind, name, anchor, _ in app.env.domains["std"].get_objects():
        if kind == "term":
            terms[name][singular(term)] = anchor
    app.add_js_file(
        None,
        body=json.dumps(terms).replace("<", "\\u003c"),
        type="application/json",
        id="defined-terms",
    )
    app.add_js_file("search-results.js", loading_method="defer")


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("doctree-read", mark_definitions)
    app.connect("doctree-resolved", link_glossary)
    app.connect("html-page-context", add_search_script)
    app.add_js_file("landing.js", loading_method="defer")
    return {"parallel_read_safe": True}
