"""Let downloads and search excerpts work in a book opened from a file.

Such a page may neither fetch nor save another file, but it may run a
script. So each file gets a copy as a script, which local-files.js loads.
"""

import base64
import re
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx

DOWNLOADS = ("_downloads", "notebooks")


def write_copy(site: Path, name: str, content: bytes) -> None:
    path = site / "_local" / f"{name}.js"
    path.parent.mkdir(parents=True, exist_ok=True)
    text = base64.b64encode(content).decode()
    path.write_text(f'document.currentScript.dataset.base64 = "{text}";\n')


def copy_text(
    app: Sphinx, page: str, template: str, context: dict[str, Any], *_: Any
) -> None:
    if page in app.env.found_docs:
        body = re.sub(r"<img [^>]*>", "", context["body"])
        text = f'<div role="main">{body}</div>'
        write_copy(Path(app.outdir), f"{page}.html", text.encode())


def copy_downloads(app: Sphinx, error: Exception | None) -> None:
    site = Path(app.outdir)
    for folder in DOWNLOADS:
        for path in filter(Path.is_file, (site / folder).rglob("*")):
            name = path.relative_to(site).as_posix()
            write_copy(site, name, path.read_bytes())


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("html-page-context", copy_text)
    app.connect("build-finished", copy_downloads, priority=900)
    app.add_js_file("local-files.js", loading_method="defer")
    return {"parallel_read_safe": True}
