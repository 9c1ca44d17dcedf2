"""Print the built book as one PDF, with contents and page numbers.

Usage: python -m book._ext.pdf _build/html _build/mlnotes.pdf
"""

import io
import sys
from pathlib import Path

from book._ext.browser import find_chromium, load, open_site, unfold
from playwright.sync_api import Page
from pypdf import PdfReader, PdfWriter

JOIN_PAGES = Path(__file__).with_name("join_pages.js").read_text("utf-8")
STYLE = Path(__file__).with_name("pdf.css").read_text("utf-8")
FILL_CONTENTS = """(pages) => {
    for (const link of document.querySelectorAll(".pdf-contents a"))
        link.lastChild.textContent = pages[link.getAttribute("href").slice(1)];
}"""
READ_CONTENTS = """() => [...document.querySelectorAll(".pdf-contents a")].map(
    (a) => [a.className, a.firstChild.textContent, +a.lastChild.textContent])
"""


def print_all(page: Page) -> bytes:
    return page.pdf(prefer_css_page_size=True, print_background=True)


def page_numbers(pdf: bytes) -> dict[str, int]:
    """Map the id of each link's target to its page, counted from 1."""
    reader = PdfReader(io.BytesIO(pdf))
    return {
        name.lstrip("/"): reader.get_destination_page_number(target) + 1
        for name, target in reader.named_destinations.items()
    }


def with_bookmarks(
    pdf: bytes, contents: list[tuple[str, str, int]]
) -> PdfWriter:
    """Add a bookmark for each heading, title and page of the contents.

    Chromium's own bookmarks repeat the first line of a page's title.
    """
    writer = PdfWriter(clone_from=io.BytesIO(pdf))
    add = writer.add_outline_item
    chapter = add(title="Contents", page_number=1)
    for heading, title, number in contents:
        if heading == "H1":
            chapter = add(title=title, page_number=number - 1, is_open=False)
        else:
            add(title=title, page_number=number - 1, parent=chapter)
    return writer


def write_pdf(site: Path, path: Path) -> None:
    faults: list[str] = []
    with open_site(site) as (browser, origin):
        # This page has formulas, so it has loaded MathJax.
        page = load(browser, origin, "book/notation.html", faults)
        page.add_style_tag(content=STYLE)
        page.evaluate(JOIN_PAGES, "index.html")
        unfold(page)
        # The first print finds the pages, and the second names them.
        page.evaluate(FILL_CONTENTS, page_numbers(print_all(page)))
        pdf = with_bookmarks(print_all(page), page.evaluate(READ_CONTENTS))
    if faults:
        sys.exit("\n".join(faults))
    pdf.write(path)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    if not find_chromium():
        sys.exit("Install Chromium, Chrome or Edge: one prints the PDF.")
    write_pdf(Path(sys.argv[1]), Path(sys.argv[2]))
    print(f"Wrote {sys.argv[2]}")
