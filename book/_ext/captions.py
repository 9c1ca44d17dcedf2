"""Give the figure that a cell draws a number and a caption.

The caption stands in the Markdown after the cell, so it can hold maths
and reads as text in a notebook:

    :::{figure-caption} fig-prox-soft
    The soft threshold, for $\\tau = 1$.
    :::
"""

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.transforms import SphinxTransform
from sphinx.util import logging
from sphinx.util.docutils import SphinxDirective


class FigureCaption(SphinxDirective):
    required_arguments = 1
    has_content = True

    def run(self) -> list[nodes.Node]:
        self.assert_has_content()
        text, *others = self.parse_content_to_nodes()
        if others:
            raise self.error("A caption is one paragraph.")
        caption = nodes.caption(text.rawsource, "", *text.children)
        figure = nodes.figure("", caption, classes=["cell-figure"])
        self.set_source_info(figure)
        self.options["name"] = self.arguments[0]
        self.add_name(figure)
        return [figure]


class WrapOutputs(SphinxTransform):
    """Make the last output of the cell before a caption its figure."""

    default_priority = 400

    def apply(self) -> None:
        for figure in list(self.document.findall(nodes.figure)):
            if "cell-figure" not in figure["classes"]:
                continue
            cell = figure.previous_sibling()
            if cell is None or cell.get("nb_element") != "cell_code":
                logging.getLogger(__name__).warning(
                    "A caption must follow a code cell.",
                    location=figure,
                )
            # A book that is built without execution has no outputs, and
            # a cell whose code is hidden too is then empty.
            elif (
                len(cell) and cell[-1].get("nb_element") == "cell_code_output"
            ):
                figure.parent.remove(figure)
                figure.insert(0, cell[-1].pop())
                cell[-1].append(figure)


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_directive("figure-caption", FigureCaption)
    app.add_transform(WrapOutputs)
    return {"parallel_read_safe": True}
