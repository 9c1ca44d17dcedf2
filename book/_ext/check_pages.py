"""Open the built book in Chromium and report what a reader would trip on.

Usage: python -m book._ext.check_pages _build/html [PAGE ...]

Sphinx cannot see these faults: it passes bad LaTeX, for one.
"""

import sys
from functools import cache
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

from book._ext.browser import DESKTOP, PHONE, new_tab, open_site, unfold, visit
from playwright.sync_api import TimeoutError as BrowserTimeout

CONTENT_FAULTS = Path(__file__).with_name("content_faults.js").read_text()
PHONE_FAULTS = Path(__file__).with_name("phone_faults.js").read_text()
SCROLL_FAULTS = Path(__file__).with_name("scroll_faults.js").read_text("utf-8")
SHOWS_TARGET = """async (anchor) => {
    location.hash = anchor;
    await new Promise((done) => onhashchange = done);
    const target = document.querySelector(":target");
    const words = target.querySelector("h2, h3, h4") ?? target;
    const { left, top, height } = words.getClientRects()[0];
    const seen = document.elementFromPoint(left + 2, top + height / 2);
    return words.contains(seen);
}"""


class Links(HTMLParser):
    """The link targets and the anchors of one file."""

    def __init__(self, path):
        super().__init__()
        self.targets, self.anchors = set(), {""}
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self.anchors.add(attributes.get("id"))
        if tag == "a" and attributes.get("href"):
            self.targets.add(attributes["href"])


read_links = cache(Links)


def link_faults(site, name):
    path = site / name
    for href in sorted(read_links(path).targets):
        url = urlsplit(href)
        if url.scheme or url.netloc:
            continue
        target = (path.parent / unquote(url.path)) if url.path else path
        target = target.resolve()
        if not (target.is_file() and target.is_relative_to(site.resolve())):
            yield f"broken link: {href}"
        elif target.suffix == ".html" and (
            unquote(url.fragment) not in read_links(target).anchors
        ):
            yield f"broken anchor: {href}"


def slider_faults(page):
    """Move each slider through all its positions with the keyboard."""
    for box in page.locator(".mlnotes-slider").all():
        control = box.locator("input")
        name = control.get_attribute("aria-label")
        positions = int(control.get_attribute("max")) + 1
        pictures, values = set(), set()
        for key in ["Home"] + ["ArrowRight"] * (positions - 1):
            control.press(key)
            shown = box.locator("img:visible")
            if shown.count() != 1:
                yield f"slider {name!r} shows {shown.count()} pictures"
                break
            pictures.add(shown.get_attribute("src"))
            values.add(box.locator("output").text_content())
        if len(pictures) < 2:
            yield f"slider {name!r} does not change the picture"
        if len(values) < positions:
            yield f"slider {name!r} does not show each position's value"


def phone_faults(page):
    page.set_viewport_size(PHONE)
    try:
        page.wait_for_function(
            "document.documentElement.scrollWidth <= innerWidth",
            timeout=3_000,
        )
    except BrowserTimeout:
        yield "the page scrolls sideways at phone width"
    yield from page.evaluate(PHONE_FAULTS)
    yield from page.evaluate(SCROLL_FAULTS)
    try:
        page.locator(".primary-toggle:visible").first.click(timeout=10_000)
        page.wait_for_function(
            """() => {
                const link = document.querySelector(".bd-sidebar-primary a");
                return link?.checkVisibility({visibilityProperty: true})
                    && link.getBoundingClientRect().left >= 0;
            }""",
            timeout=10_000,
        )
    except BrowserTimeout:
        yield "the menu does not open at phone width"


def landing_faults(page, site, name):
    """Follow each link that the glossary has to this page."""
    glossary = site / "book" / "glossary.html"
    links = read_links(glossary).targets if glossary.exists() else []
    for url in sorted(map(urlsplit, links)):
        here = url.fragment and f"book/{url.path}" == name
        if here and not page.evaluate(SHOWS_TARGET, url.fragment):
            yield f"a link does not show its target: #{url.fragment}"


def check_pages(site, names):
    """Yield each page's name and its faults."""
    site, faults = site.resolve(), []
    with open_site(site) as (browser, origin):
        # One for all, since a new tab costs more than most pages do.
        page = new_tab(browser, origin, faults)
        for name in names:
            faults[:] = link_faults(site, name)
            page.set_viewport_size(DESKTOP)
            visit(page, origin + name)
            faults += landing_faults(page, site, name)
            unfold(page)
            faults += page.evaluate(CONTENT_FAULTS)
            faults += page.evaluate(SCROLL_FAULTS)
            faults += slider_faults(page)
            faults += phone_faults(page)
            yield name, faults.copy()


def content_pages(site):
    """Every page but those that only redirect."""
    names = (p.relative_to(site).as_posix() for p in site.rglob("*.html"))
    return sorted(
        name
        for name in names
        if not name.startswith("_static/")
        and b'http-equiv="refresh"' not in (site / name).read_bytes().lower()
    )


def main(site, *names):
    site = Path(site)
    names = names or content_pages(site)
    if not names:
        sys.exit(f"No pages in {site}: build the book first.")
    count = 0
    for name, faults in check_pages(site, names):
        for fault in faults:
            print(f"{name}: {fault}")
            count += 1
    print(f"Checked {len(names)} pages in Chromium: {count} faults.")
    return int(count > 0)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    sys.exit(main(*sys.argv[1:]))
