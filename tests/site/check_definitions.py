"""The glossary's links and search results land on the definition."""

import re
from functools import cache

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from book._ext.definitions import singular
from tests.book.chapters import ROOT


@cache
def parse(name):
    path = ROOT / "_build" / "html" / "book" / name
    return BeautifulSoup(path.read_text("utf-8"), "html.parser").article


def words_of(node):
    return singular(re.sub(r"\\[()]|#", "", node.get_text()))


def test_every_link_of_the_glossary_leads_to_its_term():
    # book._ext.check_pages follows each of them in Chromium.
    links = parse("glossary.html").select("dl.glossary dd a[href*='.html']")
    assert len(links) > 200
    for link in links:
        entry = link.find_parent("dd")
        term = entry.find_previous_sibling("dt")
        name, anchor = link["href"].split("#")
        target = parse(name).find(id=anchor)
        if target.name == "strong":
            terms = map(words_of, [term, *entry.select("em")])
            assert words_of(target) in terms
        else:
            assert words_of(term) in words_of(target.find(["h2", "h3"]))


def expect_landing(page, text):
    landed = page.locator(".landed")
    expect(landed).to_contain_text(text, ignore_case=True, timeout=60_000)
    expect(landed).to_be_in_viewport()


@pytest.mark.parametrize("device", ["desktop", "phone"])
def test_a_link_unfolds_a_definition_and_the_wheel_can_leave_it(reader):
    page = reader.open("book/glossary.html")
    page.locator("#term-Lasso + dd").get_by_text("Chapter 3").click()
    expect_landing(page, "lasso")
    page.locator(".landed").hover()
    page.mouse.wheel(0, -3000)
    expect(page.locator(".landed")).not_to_be_in_viewport()


@pytest.mark.parametrize("scheme", ["http", "file"])
def test_a_search_leads_to_the_definition(reader):
    page = reader.open("search.html")
    page.locator(".bd-search-container input").click()
    page.keyboard.type("KKT\n")
    first = page.locator("ul.search li").first
    expect(first).to_contain_text("KKT conditions", timeout=60_000)
    page.locator("ul.search a[href*='02-convex']").first.click()
    expect_landing(page, "KKT conditions")


def test_a_page_that_only_uses_the_words_opens_where_they_are(reader):
    page = reader.open("search.html?q=KKT")
    page.locator("ul.search a[href*='09-alignment']").first.click()
    expect_landing(page, "KKT")


def test_the_first_result_for_every_term_is_its_definition(reader):
    terms = parse("glossary.html").select("dl.glossary > dt")
    queries = [term.get_text().removesuffix("#") for term in terms]
    anchors = reader.open("search.html").evaluate(
        """(queries) => queries.map((q) => {
            history.replaceState({}, "", `?${new URLSearchParams({q})}`);
            const results = Search._performSearch(...Search._parseQuery(q));
            return results.pop()?.[2].toLowerCase();
        })""",
        queries,
    )
    for term, anchor in zip(terms, anchors, strict=True):
        # A chapter may set it in the plural, so its anchor can differ.
        links = term.find_next_sibling("dd").select("a[href*='.html#']")
        places = [term["id"], *(a["href"].partition("#")[2] for a in links)]
        assert anchor in [f"#{place.lower()}" for place in places]
