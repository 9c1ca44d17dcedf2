"""Write each chapter to ``notebooks/``, and point the page's buttons there.

``MLNOTES_REPOSITORY`` is the repository's address on GitHub, and
``MLNOTES_SITE`` the published book's. Either may be unset.
"""

import os
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import nbformat
from book._ext import references
from book._ext.bundle import WHEEL, ZIP, write_bundle
from book._ext.plain_markdown import Translator
from book._ext.reader_cells import package_cell, reader_cells
from docutils import nodes
from nbformat.v4 import new_markdown_cell, new_notebook
from sphinx.application import Sphinx
from sphinx.util import logging

#: The branch to which the Pages workflow publishes the notebooks.
BRANCH = "notebooks"


def address_of(variable: str) -> str:
    return os.environ.get(f"MLNOTES_{variable}", "").rstrip("/")


def write_notebook(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    source = Path(app.env.doc2path(docname))
    if source.suffix != ".ipynb":
        return
    site, repository = address_of("SITE"), address_of("REPOSITORY")

    def locate(address: str) -> str:
        if site and address:
            return f"{site}/book/{address}"
        sibling = Path(urlsplit(address).path).stem + ".ipynb"
        return sibling if source.with_name(sibling).exists() else ""

    chapter = nbformat.read(source, as_version=4)
    translate = Translator(
        references.links(doctree), references.numbers(app.env, docname), locate
    )
    try:
        cells = list(reader_cells(chapter.cells, translate))
    except ValueError as error:
        logging.getLogger(__name__).warning(str(error), location=docname)
        return
    wheels = f"{repository}/raw/{BRANCH}" if repository else ""
    cells.insert(1, package_cell(WHEEL, wheels))
    if cited := references.bibliography(app.env, docname):
        entries = "".join(f"\n- {entry}" for entry in cited)
        cells.append(new_markdown_cell(f"## References\n{entries}"))
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
    folder = Path(app.outdir, "notebooks")
    folder.mkdir(exist_ok=True)
    notebook = new_notebook(cells=cells, metadata=chapter.metadata)
    nbformat.write(notebook, folder / source.name)


def add_buttons(
    app: Sphinx, page: str, template: str, context: dict[str, Any], *_: Any
) -> None:
    def button(label: str, url: str, icon: str, **more: str) -> dict[str, str]:
        return dict(type="link", label=label, url=url, icon=icon, **more)

    def download(name: str, icon: str, text: str) -> dict[str, str]:
        url = context["pathto"](f"notebooks/{name}", 1)
        return button("download-notebook-button", url, icon, text=text)

    buttons, repository = [], address_of("REPOSITORY")
    downloads = [
        download(WHEEL, "fas fa-box", "The package (.whl)"),
        download(ZIP, "fas fa-file-zipper", "All notebooks (.zip)"),
    ]
    if repository:
        tooltip = "Source repository"
        buttons.append(
            button("repository", repository, "fab fa-github", tooltip=tooltip)
        )
    if context.get("page_source_suffix") == ".ipynb":
        name = f"{Path(page).name}.ipynb"
        downloads.insert(0, download(name, "fas fa-code", "This notebook"))
        if repository:
            url = (
                "https://colab.research.google.com/github"
                f"{urlsplit(repository).path}/blob/{BRANCH}/{name}"
            )
            buttons.append(
                button("colab", url, "fas fa-rocket", tooltip="Open in Colab")
            )
    for group in context["header_buttons"]:
        if group["label"] == "download-buttons":
            *_, print_page = group["buttons"]
            group["buttons"] = [*downloads, {**print_page, "text": "Print"}]
    context["header_buttons"][:0] = buttons


def add_bundle(app: Sphinx, error: Exception | None) -> None:
    if not error:
        write_bundle(Path(app.outdir, "notebooks"))


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_transform(references.MarkReferences)
    app.connect("doctree-resolved", write_notebook, priority=800)
    app.connect("html-page-context", add_buttons, priority=800)
    app.connect("build-finished", add_bundle)
    return {"parallel_read_safe": True}
