"""Open the built book in Chromium, with the rest of the web blocked."""

import os
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import (
    Browser,
    Error,
    Page,
    Response,
    Route,
    sync_playwright,
)

DESKTOP = {"width": 1280, "height": 900}
PHONE = {"width": 375, "height": 740}


def usual_places() -> Iterator[str]:
    """Yield where Chromium, Chrome and Edge are installed, on any system.

    Playwright's channels know Chrome and Edge only, and give no path.
    """
    yield from ("chromium", "chromium-browser")
    yield from ("google-chrome", "google-chrome-stable", "microsoft-edge")
    for name in ("Chromium", "Google Chrome", "Microsoft Edge"):
        for folder in ("/Applications", "~/Applications"):
            yield os.path.expanduser(
                f"{folder}/{name}.app/Contents/MacOS/{name}"
            )
    for program in (
        "Chromium/Application/chrome.exe",
        "Google/Chrome/Application/chrome.exe",
        "Microsoft/Edge/Application/msedge.exe",
    ):
        for variable in ("LOCALAPPDATA", "PROGRAMFILES", "PROGRAMFILES(X86)"):
            if variable in os.environ:
                yield str(Path(os.environ[variable], program))


def find_chromium() -> str | None:
    return next(filter(None, map(shutil.which, usual_places())), None)


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *args: object) -> None:
        pass


@contextmanager
def open_site(site: Path) -> Iterator[tuple[Browser, str]]:
    """Serve a folder on localhost; yield a browser and the address."""
    handler = partial(QuietHandler, directory=site)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(
                    executable_path=find_chromium()
                )
                yield browser, f"http://127.0.0.1:{server.server_port}/"
                browser.close()
        finally:
            server.shutdown()


def new_tab(browser: Browser, origin: str, faults: list[str]) -> Page:
    """Open a tab that cannot leave the site, and that lists its faults."""

    def block(route: Route) -> None:
        faults.append(f"request leaves the site: {route.request.url}")
        route.abort()

    def on_response(response: Response) -> None:
        if response.status >= 400 and "favicon" not in response.url:
            faults.append(f"missing file: {urlsplit(response.url).path}")

    def on_error(error: Error) -> None:
        faults.append(f"script error: {error.message}")

    page = browser.new_page(viewport=DESKTOP, reduced_motion="reduce")
    page.route(lambda url: not url.startswith(origin), block)
    page.on("response", on_response)
    page.on("pageerror", on_error)
    return page


def visit(page: Page, address: str) -> None:
    """Go to a page, and let it settle."""
    page.goto(address, timeout=120_000)
    page.evaluate(
        """async () => {
            await window.MathJax?.startup?.promise;
            await document.fonts.ready;
        }"""
    )


def load(browser: Browser, origin: str, name: str, faults: list[str]) -> Page:
    page = new_tab(browser, origin, faults)
    visit(page, origin + name)
    return page


def unfold(page: Page) -> None:
    """Open every folded solution and hidden cell."""
    page.evaluate(
        """() => {
            for (const box of document.querySelectorAll("article details"))
                box.open = true;
            for (const box of document.querySelectorAll(".toggle-hidden"))
                box.classList.remove("toggle-hidden");
        }"""
    )
