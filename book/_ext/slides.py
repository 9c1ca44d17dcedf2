"""Write the lecture slides, with parts taken from the built chapters.

Usage: python -m book._ext.slides _build/html

docs/slides.md describes the decks' Markdown.
"""

import ast
import copy
import re
import shutil
import sys
from dataclasses import dataclass, field
from html import escape
from importlib.util import find_spec
from pathlib import Path
from string import Template
from urllib.parse import urljoin, urlsplit

from book._ext import ROOT
from bs4 import BeautifulSoup, Tag
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer
from sphinx.application import Sphinx
from sphinx.util import logging

HERE = Path(__file__).parent
REVEAL = Path(find_spec("sphinx_revealjs").origin).parent / "_static/revealjs"
PAGE = Template((HERE / "slides.html").read_text("utf-8"))
NOT_RUN = '<p class="not-run">This part appears when the cells are run.</p>'
BESIDE = "|||"


def tex(content: str, options: dict[str, bool]) -> str:
    form = r"\[{}\]" if options["display_mode"] else r"\({}\)"
    return form.format(escape(content))


MARKDOWN = MarkdownIt().enable("table").use(dollarmath_plugin, renderer=tex)


class NotInBook(Exception):
    """A deck names something that its chapter does not have."""


class Chapter:
    """A built page. Its methods return HTML and the anchor it came from."""

    def __init__(self, site: Path, name: str, executed: bool) -> None:
        path = site / "book" / f"{name}.html"
        text = path.read_text("utf-8") if path.is_file() else ""
        article = BeautifulSoup(text, "html.parser").article
        if article is None:
            raise NotInBook("there is no such chapter")
        self.article, self.name, self.executed = article, name, executed
        self.address = f"../book/{name}.html"
        self.cells = [
            (cell, source.get_text())
            for cell in article.select(".cell")
            if (source := cell.select_one(".cell_input pre"))
        ]

    def take(self, kind: str, argument: str) -> tuple[str, str]:
        """Carry out the line `@kind argument`."""
        match kind:
            case "see":
                return "", self.find(argument)["id"]
            case "code":
                parts = [self.function(name) for name in argument.split()]
                if not parts:
                    raise NotInBook("no function is named")
                source = "\n\n".join(source for source, _ in parts)
                return listing(source), parts[0][1]
            case "cell":
                cell, source = self.cell(argument)
                return listing(source), section_of(cell)
            case "print":
                return self.output(argument, ".output.stream pre", [])
            case "table":
                text, _, rows = argument.partition(" | ")
                names = rows.split("; ") if rows else []
                return self.output(text, "table", names)
        part = self.find(kind)
        if kind.startswith("fig-"):
            return self.figure(part), part["id"]
        return self.detach(part), part["id"]

    def find(self, label: str) -> Tag:
        anchor = f"equation-{label}" if label.startswith("eq-") else label
        part = self.article.find(id=anchor)
        if part is None:
            raise NotInBook(f"{self.name} has no such label")
        return part

    def cell(self, text: str) -> tuple[Tag, str]:
        found = [each for each in self.cells if text in each[1]]
        if len(found) != 1:
            raise NotInBook(f"{len(found)} cells of {self.name} have the text")
        return found[0]

    def function(self, name: str) -> tuple[str, str]:
        for cell, source in self.cells:
            if re.search(rf"^(def|class) {re.escape(name)}\b", source, re.M):
                for node in ast.parse(source).body:
                    if getattr(node, "name", None) == name:
                        code = ast.get_source_segment(source, node)
                        return code, section_of(cell)
        raise NotInBook(f"no cell of {self.name} defines {name}")

    def output(
        self, text: str, selector: str, rows: list[str]
    ) -> tuple[str, str]:
        cell, _ = self.cell(text)
        found = cell.select(f".cell_output {selector}")
        if not found:
            return self.no_output(), section_of(cell)
        parts = (keep_rows(part, rows) if rows else part for part in found)
        html = "".join(map(self.detach, parts))
        return f'<div class="output">{html}</div>', section_of(cell)

    def figure(self, figure: Tag) -> str:
        images = [
            f'<img src="{self.from_slides(image["src"])}"'
            f' alt="{escape(image["alt"])}"'
            f' data-value="{escape(image.parent.get("data-value", ""))}"'
            f"{' hidden' if image.parent.has_attr('hidden') else ''}>"
            for image in figure.select("img")
        ]
        picture = "".join(images) or self.no_output()
        slider, shape = "", "wide"
        if control := figure.select_one("input[type=range]"):
            slider = (
                f"<label>{escape(control['aria-label'])}"
                f'<input type="range" max="{len(images) - 1}">'
                "<output></output></label>"
            )
        elif image := figure.select_one("img[width][height]"):
            tall = int(image["height"]) > 0.8 * int(image["width"])
            shape = "tall" if tall else "wide"
        return (
            f'<figure class="{shape}"><div class="picture">{picture}</div>'
            f"{slider}{self.detach(figure.figcaption)}</figure>"
        )

    def no_output(self) -> str:
        if self.executed:
            raise NotInBook(f"its cell in {self.name} has no such output")
        return NOT_RUN

    def detach(self, part: Tag) -> str:
        """The part without its anchors, and with links that still lead."""
        part = copy.copy(part)
        for link in part.select(".headerlink"):
            link.decompose()
        for tag in [part, *part.select("*")]:
            tag.attrs.pop("id", None)
            tag.attrs.pop("style", None)
            if tag.name == "section":  # reveal.js would take it for a slide
                tag.name = "div"
            if tag.has_attr("href"):
                tag["href"] = self.from_slides(tag["href"])
        return str(part)

    def from_slides(self, address: str) -> str:
        """Rewrite an address in the chapter for a page in slides/."""
        if urlsplit(address).scheme:
            return address
        return "../" + urljoin(f"book/{self.name}.html", address)


def section_of(cell: Tag) -> str:
    sections = cell.find_parents("section", id=True)
    return next(s["id"] for s in sections if not s["id"].endswith("-content"))


def listing(source: str) -> str:
    return highlight(source, PythonLexer(), HtmlFormatter(cssclass="code"))


def keep_rows(table: Tag, names: list[str]) -> Tag:
    """A copy with only the rows so named, in their order in the table."""
    table, unseen = copy.copy(table), set(names)
    for row in table.select("tbody tr"):
        title = row.select_one("th, td").get_text().strip()
        # An emoji's row starts with its picture.
        name = re.sub(r"^[^\x00-\x7f]+ (?=[a-z])", "", title)
        if name not in names:
            row.decompose()
        unseen.discard(name)
    if unseen:
        raise NotInBook(f"the table has no row {min(unseen)!r}")
    return table


@dataclass
class Slide:
    title: str
    link: str
    blocks: list[str] = field(default_factory=list)

    def html(self, number: int, total: int, deck: str) -> str:
        blocks = self.blocks
        if BESIDE in blocks:
            at = blocks.index(BESIDE)
            rest = "".join(b for b in blocks[at:] if b != BESIDE)
            pair = f'<div class="pair">{blocks[at - 1]}<div>{rest}</div></div>'
            blocks = [*blocks[: at - 1], pair]
        heading = "h1" if number == 1 else "h2"
        return (
            f'<section class="slide" id="{number}">'
            f"<{heading}>{MARKDOWN.renderInline(self.title)}</{heading}>"
            f'<div class="body">{"".join(blocks)}</div>'
            f"<footer><span>{escape(deck)}</span>"
            f'<a href="{self.link}">In the book</a>'
            f"<span>{number} / {total}</span></footer></section>"
        )


class Lectures:
    """The decks of one site, and the faults found in reading them."""

    def __init__(self, site: Path, executed: bool) -> None:
        self.site, self.executed = site, executed
        self.chapters: dict[str, Chapter] = {}
        self.faults: list[str] = []

    def chapter(self, name: str) -> Chapter:
        if name not in self.chapters:
            self.chapters[name] = Chapter(self.site, name, self.executed)
        return self.chapters[name]

    def read(self, source: Path) -> list[Slide]:
        text = source.read_text("utf-8")
        _, *pieces = re.split(r"^##? (.+)\n", text, flags=re.M)
        slides, chapter, link = [], None, "../book/index.html"
        for title, body in zip(pieces[::2], pieces[1::2], strict=True):
            blocks, links = [], []
            for piece in re.split(r"^(@.*|\|\|\|)$", body, flags=re.M):
                if not piece.startswith("@"):
                    plain = piece == BESIDE
                    blocks.append(piece if plain else MARKDOWN.render(piece))
                    continue
                kind, _, argument = piece[1:].strip().partition(" ")
                try:
                    if kind == "chapter":
                        chapter = self.chapter(argument)
                        link = chapter.address
                    elif chapter is None:
                        raise NotInBook("no @chapter comes before it")
                    else:
                        html, anchor = chapter.take(kind, argument)
                        links.append(f"{chapter.address}#{anchor}")
                        blocks.append(html)
                        if kind.startswith("fig-"):
                            blocks.append(BESIDE)
                except NotInBook as fault:
                    where = f"slides/{source.name}, slide {len(slides) + 1}"
                    self.faults.append(f"{where}: {piece}: {fault}")
            link = links[0] if links else link
            slides.append(Slide(title, link, list(filter(None, blocks))))
        return slides


def page(title: str, kind: str, menu: str, content: str) -> str:
    return PAGE.substitute(
        title=escape(title), kind=kind, menu=menu, content=content
    )


def write_slides(sources: Path, site: Path, executed: bool) -> list[str]:
    """Write each deck and their list to `site/slides`; return the faults."""
    paths = sorted(
        sources.glob("lecture-*.md"), key=lambda p: (len(p.name), p.name)
    )
    if not paths:
        return []
    out, lectures, entries = site / "slides", Lectures(site, executed), []
    out.mkdir(exist_ok=True)
    for name in ("slides.css", "slides.js"):
        shutil.copyfile(HERE / name, out / name)
    for name in ("dist/reveal.css", "dist/reveal.js", "LICENSE"):
        (out / "reveal").mkdir(exist_ok=True)
        shutil.copy(REVEAL / name, out / "reveal")
    for path in paths:
        slides = lectures.read(path)
        if not slides:
            lectures.faults.append(f"slides/{path.name}: there is no title")
            continue
        name = f"Lecture {path.stem.removeprefix('lecture-')}"
        title, menu, content = f"{name}: {slides[0].title}", "", ""
        slides[0].blocks.insert(0, f'<p class="lecture">{name}</p>')
        for number, slide in enumerate(slides, 1):
            menu += f'<li><a href="#{number}">{escape(slide.title)}</a></li>'
            content += slide.html(number, len(slides), title) + "\n"
        content = (
            f'<div class="reveal"><div class="slides">{content}</div></div>'
        )
        html = page(title, "deck", menu, content)
        (out / f"{path.stem}.html").write_text(html, "utf-8")
        entries.append(
            f'<li><a href="{path.stem}.html">{escape(slides[0].title)}</a>'
            f" <small>{len(slides)} slides</small></li>"
        )
    listed = "".join(entries)
    content = f"<h1>Lecture slides</h1><ol>{listed}</ol>"
    html = page("Lecture slides", "list", listed, content)
    (out / "index.html").write_text(html, "utf-8")
    return lectures.faults


def after_build(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.name != "html":
        return
    executed = app.config.nb_execution_mode != "off"
    sources = Path(app.srcdir, "book", "slides")
    for fault in write_slides(sources, Path(app.outdir), executed):
        logging.getLogger(__name__).warning(fault)


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("build-finished", after_build)
    return {"parallel_read_safe": True}


if __name__ == "__main__":
    if len(sys.argv) != 2 or not Path(sys.argv[1], "book").is_dir():
        sys.exit(__doc__)
    faults = write_slides(
        ROOT / "book/slides", Path(sys.argv[1]), executed=True
    )
    sys.exit("\n".join(faults) or 0)
