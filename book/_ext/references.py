"""A page's references, numbers and citations, as Sphinx resolved them."""

import posixpath
from dataclasses import dataclass

from docutils import nodes
from sphinx import addnodes
from sphinx.environment import BuildEnvironment
from sphinx.transforms import SphinxTransform


@dataclass(frozen=True)
class Link:
    text: str
    #: The page in the same folder and its anchor; empty within one page.
    address: str = ""


class MarkReferences(SphinxTransform):
    """Remember each role's source, which is lost when it is resolved."""

    default_priority = 400

    def apply(self) -> None:
        if not self.document["source"].endswith(".ipynb"):
            return
        for role in list(self.document.findall(addnodes.pending_xref)):
            mark = nodes.inline(role_source=" ".join(role.rawsource.split()))
            role.parent.replace(role, mark)
            mark.append(role)


def links(doctree: nodes.document) -> dict[str, Link]:
    """Map each role, written as ``:name:`content```, to its link."""
    found = {}
    for mark in doctree.findall(nodes.inline):
        if "role_source" in mark:
            target = mark.next_node(nodes.reference)
            address = target.get("refuri", "") if target else ""
            found[mark["role_source"]] = Link(
                mark.astext(),
                "" if address.startswith("#") else posixpath.basename(address),
            )
    return found


def numbers(env: BuildEnvironment, docname: str) -> dict[str, str]:
    """Map the page's labels to their numbers, and "" to the chapter's."""
    found = {"": env.toc_secnumbers.get(docname, {}).get("", ())}
    for of_one_kind in env.toc_fignumbers.get(docname, {}).values():
        found.update(of_one_kind)
    return {
        label.removeprefix("equation-"): ".".join(map(str, number))
        for label, number in found.items()
    }


def bibliography(env: BuildEnvironment, docname: str) -> list[str]:
    """Return the entries that the page cites, as text."""
    domain = env.get_domain("cite")
    cited = {
        target.key
        for reference in domain.citation_refs
        if reference.docname == docname
        for target in reference.targets
    }
    return [
        citation.formatted_entry.text.render_as("text")
        for citation in domain.citations
        if citation.key in cited
    ]
