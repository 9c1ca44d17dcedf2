"""The strict build and the browser check, on a small book full of faults."""

import re
import shutil
import socket

import pytest

from book._ext.browser import find_chromium
from book._ext.check_pages import check_pages
from mlnotes.plots.notebook import slider_tag
from tests.book.chapters import BOOK, ROOT, run_module, write

pytestmark = pytest.mark.slow


def picture(width, alt="A bar"):
    svg = f"<svg xmlns='http://www.w3.org/2000/svg' width='{width}'/>"
    return f'<img alt="{alt}" src="data:image/svg+xml,{svg}">'


def slider(*widths):
    return slider_tag([picture(w) for w in widths], ["1", "2"], "width", 0)


SOUND = f"$x^2$ and\n\n$$\n\\|A\\|_*\n$$ (eq-a)\n\n{slider(10, 20)}"
WIDE_TABLE = (
    '<div style="overflow-x:auto"><table style="width:2000px">'
    "<tr><th>fish</th><td>1</td></tr></table></div>"
)
# The markup of each fault, and what the check must say about it.
FAULTS = {
    "unknown macro": (r"$\nomacro{x}$", "bad LaTeX: unknown macro"),
    "open brace": (r"$\frac{1}{2$", "formula not rendered"),
    "double subscript": ("$x_1_2$", "bad LaTeX: Double subscripts"),
    "open dollar": ("Take $x and go.", "raw markup: Take"),
    "foreign request": (
        '<img alt="Far" src="http://127.0.0.1:{port}/a.png">',
        "request leaves the site",
    ),
    "dead link": ('<a href="gone.zip">Get</a>', "broken link: gone.zip"),
    "dead anchor": ('<a href="index.html#no">Go</a>', "broken anchor"),
    "no alt": (picture(10, alt=""), "image without alternative text"),
    "stuck slider": (slider(10, 10), "does not change the picture"),
    "too wide": (
        '<div style="width:900px">Wide</div>',
        "scrolls sideways",
    ),
    "broken word": (
        '<p style="width:2em;overflow-wrap:anywhere"><b>max_iter</b></p>',
        "breaks in mid-word: max_iter",
    ),
    "clipped formula": (
        '<div><span class="math" style="width:2em;overflow:hidden">'
        "\\(a+b+c+d\\)</span></div>",
        "formula is cut off",
    ),
    "no cue": (WIDE_TABLE, "no cue to scroll: fish"),
    "lost name": (WIDE_TABLE, "a row's name scrolls away: fish"),
    "dead menu": (
        "<style>.bd-sidebar-primary {display: none !important}</style>",
        "the menu does not open",
    ),
}
REPOSITORY = "https://github.com/owner/book"
CONTENTS = """\
format: jb-book
root: book/index
chapters: [{file: book/faults}, {file: book/cell}, {file: book/reference}]
"""


def build(folder):
    """Run the very command of ``make book``."""
    makefile = (ROOT / "Makefile").read_text(encoding="utf-8")
    arguments = re.search(r"/jupyter-book (.*)", makefile)[1].split()
    return run_module(folder, "jupyter_book_command", *arguments)


@pytest.fixture(scope="module")
def other_site():
    """A second site on this machine, which a page must not contact."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        yield server


@pytest.fixture(scope="module")
def first_build(tmp_path_factory, other_site):
    folder = tmp_path_factory.mktemp("book")
    book = folder / "book"
    shutil.copytree(BOOK / "_static", book / "_static")
    shutil.copy(BOOK / "refs.bib", book)
    shutil.copy(ROOT / "_config.yml", folder)
    faults = "\n\n".join(markup for markup, _ in FAULTS.values())
    port = str(other_site.getsockname()[1])
    files = {
        "_toc.yml": CONTENTS,
        "solver.py": "answer = 1",
        "jupyter_book_command.py": (
            f"import sys\nsys.path.append({str(ROOT)!r})\n"
            "from jupyter_book.cli.main import main\nmain()"
        ),
        "book/index.md": f"# Sound\n\n{SOUND}",
        "book/faults.md": f"# Faults\n\n{faults.replace('{port}', port)}",
        "book/reference.md": "# Reference\n\nSee {eq}`eq-absent`.",
    }
    for name, content in files.items():
        (folder / name).write_text(content + "\n", encoding="utf-8")
    write(book / "cell.ipynb", "import solver\nassert solver.answer == 1")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MLNOTES_REPOSITORY", f"{REPOSITORY}/")
        run = build(folder)
    shutil.copytree(folder / "_build" / "html", folder / "_build" / "first")
    return folder, run


@pytest.fixture(scope="module")
def second_build(first_build):
    folder, _ = first_build
    (folder / "solver.py").write_text("answer = -1\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("MLNOTES_REPOSITORY", raising=False)
        return build(folder)


@pytest.fixture(scope="module")
def found(first_build):
    if not find_chromium():
        pytest.skip("Chromium is not installed")
    site = first_build[0] / "_build" / "first"
    # The sound page comes second, and must not inherit a fault.
    return dict(check_pages(site, ["book/faults.html", "book/index.html"]))


def test_a_sound_page_has_no_faults(found):
    assert found["book/index.html"] == []


@pytest.mark.parametrize("fault", FAULTS)
def test_the_browser_check_finds(found, fault):
    assert FAULTS[fault][1] in "\n".join(found["book/faults.html"])


def test_a_foreign_request_is_blocked(found, other_site):
    with pytest.raises(BlockingIOError):
        other_site.accept()


def test_a_failed_build_fails_again(first_build, second_build):
    for run in (first_build[1], second_build):
        assert run.returncode == 1
        assert "eq-absent" in run.stdout


def test_the_build_notices_a_changed_package(first_build, second_build):
    assert "AssertionError" not in first_build[1].stdout
    assert "AssertionError" in second_build.stdout


@pytest.mark.usefixtures("second_build")
@pytest.mark.parametrize(("site", "known"), [("first", True), ("html", False)])
def test_buttons_and_wheel_follow_the_repository(first_build, site, known):
    site = first_build[0] / "_build" / site
    page = (site / "book" / "cell.html").read_text(encoding="utf-8")
    notebook = (site / "notebooks" / "cell.ipynb").read_text(encoding="utf-8")
    colab = "google.com/github/owner/book/blob/notebooks/cell.ipynb"
    assert (f'href="{REPOSITORY}"' in page) == known
    assert (colab in page) == ("colab" in page) == known
    assert (f"{REPOSITORY}/raw/notebooks/" in notebook) == known
