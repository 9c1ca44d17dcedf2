"""Sphinx extensions and commands that make the site. See docs/site.md."""

from pathlib import Path

from sphinx.application import Sphinx

ROOT = Path(__file__).parents[2]
EXTENSIONS = (
    "captions",
    "definitions",
    "examples",
    "theme",
    "practice",
    "notebooks",
    "slides",
    "local_files",
)


def setup(app: Sphinx) -> dict[str, bool]:
    for name in EXTENSIONS:
        app.setup_extension(f"book._ext.{name}")
    return {"parallel_read_safe": True}
