"""The whole book as one PDF."""

import re

import pytest
from pypdf import PdfReader

from book._ext.pdf import write_pdf
from tests.book.chapters import BOOK, ROOT


@pytest.fixture(scope="module")
def pdf(tmp_path_factory):
    path = tmp_path_factory.mktemp("pdf") / "book.pdf"
    write_pdf(ROOT / "_build" / "html", path)
    return PdfReader(path)


def test_the_contents_give_each_chapters_printed_page(pdf):
    contents = "\n".join(page.extract_text() for page in pdf.pages[1:8])
    chapters = re.findall(r"^(\d+)\. (\w+).* (\d+)$", contents, re.MULTILINE)
    assert len(chapters) == len(list(BOOK.glob("[0-9]*.ipynb")))
    for chapter, word, number in chapters:
        lines = pdf.pages[int(number) - 1].extract_text().splitlines()
        assert any(line.startswith(f"{chapter}. {word}") for line in lines[:2])
        assert number in (lines[0].strip(), lines[-1].strip())


def test_it_has_bookmarks_down_to_the_bibliography(pdf):
    titles = [item.title for item in pdf.outline if not isinstance(item, list)]
    assert titles[0] == "Contents" and titles[-1] == "Bibliography"
    assert "4. Augmented Lagrangians, exact and inexact" in titles


def test_no_link_leads_to_the_machine_that_printed_it(pdf):
    links = [a.get_object() for p in pdf.pages for a in p.annotations or []]
    addresses = [link["/A"]["/URI"] for link in links if "/A" in link]
    assert len(links) > len(addresses)
    assert not [a for a in addresses if re.match(r"file:|http://127\.", a)]
