"""The lecture slides in Chromium. `make check-pages` runs these checks."""

import io
from pathlib import Path

import pytest
from playwright.sync_api import Browser, Page, expect
from pypdf import PdfReader

from book._ext import ROOT
from book._ext.browser import load
from book._ext.check_pages import CONTENT_FAULTS
from book._ext.slides import NOT_RUN, write_slides

Served = tuple[Browser, dict[str, str]]
DECKS = sorted(
    path.stem for path in (ROOT / "book/slides").glob("lecture-*.md")
)
LAYOUT_FAULTS = """() => {
    const faults = [];
    const parts = "p, li, table, pre, img, figcaption, mjx-math, .not-run";
    for (const slide of document.querySelectorAll("section.slide")) {
        const report = (text) => faults.push(`slide ${slide.id}: ${text}`);
        const body = slide.querySelector(".body");
        for (const part of body.querySelectorAll(parts)) {
            if (part.hidden) continue;
            const room = part.closest(".tall .picture") ? slide : body;
            const frame = room.getBoundingClientRect();
            const box = part.getBoundingClientRect();
            const beyond = Math.max(
                frame.left - box.left, box.right - frame.right,
                frame.top - box.top, box.bottom - frame.bottom,
                part.clientWidth && part.scrollWidth - part.clientWidth);
            if (beyond > 2) report(`a ${part.localName} overflows`);
            if (part.matches(".not-run")) report("an output is absent");
        }
        for (const part of body.querySelectorAll("p, li, td, pre")) {
            const size = parseFloat(getComputedStyle(part).fontSize);
            if (size < 18 && !part.closest("figcaption"))
                report(`a ${part.localName} has text of ${size} pixels`);
        }
        if (slide.scrollHeight > slide.clientHeight) report("it is too tall");
    }
    return [...new Set(faults)];
}"""
CHAPTER = """<article><section id="start">
<div class="cell"><div class="cell_input"><pre>def solve(x):
    return x
print(solve(1))</pre></div></div>
<figure id="fig-one"><figcaption>One.</figcaption></figure>
</section></article>"""


def open_deck(served: Served, scheme: str, deck: str, faults: list) -> Page:
    browser, origins = served
    return load(browser, origins[scheme], f"slides/{deck}.html", faults)


def expect_slide(page: Page, number: int) -> None:
    expect(page.locator("section.slide:visible")).to_have_id(str(number))
    page.wait_for_function(f"(location.hash.slice(2) || 1) == {number}")


@pytest.mark.parametrize("deck", DECKS)
def test_every_slide_is_whole(served: Served, deck: str) -> None:
    faults: list[str] = []
    page = open_deck(served, "http", deck, faults)
    assert page.locator("section.slide").count() > 1
    faults += page.evaluate(CONTENT_FAULTS) + page.evaluate(LAYOUT_FAULTS)
    page.close()
    assert faults == []


def test_a_deck_is_presented_from_a_file(served: Served) -> None:
    faults: list[str] = []
    page = open_deck(served, "file", "lecture-3", faults)
    faults += page.evaluate(CONTENT_FAULTS)
    total = page.locator("section.slide").count()
    for key, number in [
        ("ArrowLeft", 1),
        ("ArrowRight", 2),
        ("Space", 3),
        ("PageUp", 2),
        ("End", total),
        ("PageDown", total),
        ("Home", 1),
    ]:
        page.keyboard.press(key)
        expect_slide(page, number)
    for x, number in [(1000, 2), (20, 1)]:
        page.mouse.click(x, 450)
        expect_slide(page, number)

    def go_to(selector: str) -> int:
        slide = page.locator(f"section.slide:has({selector})").first
        number = int(slide.get_attribute("id"))
        page.keyboard.press("m")
        page.click(f"#menu a[href='#{number}']")
        expect_slide(page, number)
        return number

    number = go_to("blockquote")
    expect(page.locator("blockquote:visible")).to_have_count(0)
    page.keyboard.press("Space")
    expect(page.locator("blockquote:visible")).to_have_count(1)
    expect_slide(page, number)

    number = go_to("input")
    before = page.locator("img:visible").get_attribute("src")
    page.locator("input:visible").press("ArrowRight")
    assert page.locator("img:visible").get_attribute("src") != before
    page.reload()
    expect_slide(page, number)

    page.evaluate("MathJax.startup.promise")
    page.set_viewport_size({"width": 640, "height": 600})
    page.wait_for_function(
        "document.querySelector('.present').getBoundingClientRect().width"
        " == 640"
    )
    pages = PdfReader(io.BytesIO(page.pdf(prefer_css_page_size=True))).pages
    assert len(pages) == total
    box = pages[0].mediabox
    assert box.width / box.height == pytest.approx(16 / 9, rel=0.01)
    page.close()
    assert faults == []


def test_the_list_leads_to_every_deck(served: Served) -> None:
    page = open_deck(served, "file", "index", [])
    links = page.locator("article li a").all()
    found = sorted(link.get_attribute("href") for link in links)
    page.close()
    assert found == sorted(f"{deck}.html" for deck in DECKS)


def build(folder: Path, line: str, executed: bool) -> list[str]:
    (folder / "book").mkdir()
    (folder / "book" / "one.html").write_text(CHAPTER)
    (folder / "lecture-1.md").write_text(f"# A\n@chapter one\n## B\n{line}\n")
    return write_slides(folder, folder, executed)


@pytest.mark.parametrize("executed", [True, False])
@pytest.mark.parametrize(
    "line",
    ["@fig-two", "@eq-one", "@code other", "@table other", "@chapter two"],
)
def test_an_unknown_name_is_reported(
    tmp_path: Path, line: str, executed: bool
) -> None:
    (fault,) = build(tmp_path, line, executed)
    assert fault.startswith(f"slides/lecture-1.md, slide 2: {line}: ")


@pytest.mark.parametrize("executed", [True, False])
@pytest.mark.parametrize("line", ["@fig-one", "@print solve(1)"])
def test_only_a_draft_may_lack_an_output(
    tmp_path: Path, line: str, executed: bool
) -> None:
    assert bool(build(tmp_path, line, executed)) == executed
    deck = (tmp_path / "slides" / "lecture-1.html").read_text("utf-8")
    assert (NOT_RUN in deck) != executed
