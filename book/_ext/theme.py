"""Mend what the theme and its extensions get wrong."""

from typing import Any

from docutils import nodes
from sphinx.application import Sphinx


def unlink_solution_titles(
    app: Sphinx, doctree: nodes.document, docname: str
) -> None:
    """Let a click on a solution's title open it, not leave for the task."""
    for box in doctree.findall(nodes.Admonition):
        if "solution" in box["classes"]:
            title = box.next_node(nodes.title)
            title[:] = [nodes.Text(title.astext())]


def drop_thebe(
    app: Sphinx, page: str, template: str, context: dict[str, Any], *_: Any
) -> None:
    """Leave out Thebe, which is unused and declares its constants twice."""

    def is_thebe(asset: Any) -> bool:
        return "thebe" in f"{asset.filename}{asset.attributes}"

    for kind in ("script_files", "css_files"):
        context[kind] = [a for a in context[kind] if not is_thebe(a)]


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("doctree-resolved", unlink_solution_titles, priority=900)
    app.connect("html-page-context", drop_thebe, priority=900)
    app.add_js_file("drawers.js", loading_method="defer")
    app.add_js_file("scroll-cues.js", loading_method="defer")
    return {"parallel_read_safe": True}
