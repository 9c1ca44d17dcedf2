"""The built book in Chromium. `make check-pages` runs these checks."""

import pytest

from book._ext import ROOT
from book._ext.browser import DESKTOP, PHONE, open_site
from book._ext.practice import NPM, PYODIDE

SITE = ROOT / "_build" / "html"
COPIES = ROOT / "_build" / "pyodide"
DEVICES = {
    "desktop": {"viewport": DESKTOP},
    "phone": {"viewport": PHONE, "is_mobile": True, "has_touch": True},
}


class Reader:
    """A browser whose only way out is to a local copy of the CDN."""

    def __init__(self, browser, origin, device):
        self.origin, self.online = origin, True
        self.fetched, self.errors = [], []
        self.context = browser.new_context(reduced_motion="reduce", **device)
        self.context.set_default_timeout(120_000)
        self.context.route(lambda url: not url.startswith(origin), self.answer)
        self.page = self.context.new_page()
        self.page.on("pageerror", lambda e: self.errors.append(e.message))

    def answer(self, route):
        url = route.request.url
        self.fetched.append(url)
        if self.online and url.startswith((PYODIDE, NPM)):
            route.fulfill(
                path=COPIES / url.removeprefix(PYODIDE).removeprefix(NPM),
                headers={"Access-Control-Allow-Origin": "*"},
            )
        else:
            route.abort()

    def open(self, name):
        self.page.goto(self.origin + name)
        self.page.evaluate("window.MathJax?.startup?.promise")
        return self.page


@pytest.fixture(scope="module")
def served():
    assert SITE.is_dir(), "Build the book first."
    with open_site(SITE) as (browser, origin):
        yield browser, {"http": origin, "file": f"{SITE.as_uri()}/"}


@pytest.fixture
def scheme():
    return "http"


@pytest.fixture
def device():
    return "desktop"


@pytest.fixture
def reader(served, scheme, device):
    browser, origins = served
    reader = Reader(browser, origins[scheme], DEVICES[device])
    yield reader
    reader.context.close()
    assert reader.errors == []
