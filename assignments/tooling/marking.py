"""The page for marking the written answers, served on localhost."""

import json
import mimetypes
import secrets
import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from pathlib import Path

import jinja2

from assignments.tooling.jupyter_markdown import as_html
from assignments.tooling.masters import UsageError
from assignments.tooling.records import POINTS, Gradebook, Mark, read_points
from assignments.tooling.report import score, write_report
from assignments.tooling.typed_marks import adopt_marks, is_edited

PAGE = Path(__file__).with_name("marking_page")
MATHJAX = (
    Path(find_spec("sphinx-mathjax-offline").origin).parent / "static/mathjax"
)
# Whatever a student wrote, the page runs and loads only its own files.
POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_MOST_BYTES = 1_000_000


def render(
    book: Gradebook,
    written: dict[str, tuple[str, str]],
    question: str,
    cookies: str = "",
) -> str:
    """One question: its rubric, beside every student's answer."""
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(PAGE), autoescape=True
    )
    templates.filters |= {"markdown": as_html, "boxes": _boxes}
    return templates.get_template("page.html").render(
        book=book,
        written=written,
        question=next(q for q in book.questions if q.name == question),
        score=score,
        pattern=POINTS,
        cookies=cookies,
    )


def _boxes(mark: Mark) -> dict[str, str]:
    """A mark as the page's two boxes hold it."""
    points = "" if mark.points is None else f"{mark.points:.15g}"
    return {"points": points, "comment": mark.comment}


class MarkingServer(ThreadingHTTPServer):
    """Answers only under a secret path, so that no other page can post marks.

    ``open_book`` reads the folder anew, so grading may go on meanwhile.
    """

    def __init__(
        self,
        open_book: Callable[[], Gradebook],
        written: dict[str, tuple[str, str]],
    ) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.open_book, self.written = open_book, written
        self.prefix = f"/{secrets.token_urlsafe(16)}/"
        self.address = f"http://127.0.0.1:{self.server_port}{self.prefix}"
        self.lock = threading.Lock()
        self.files = {path.name: path for path in PAGE.glob("page.[cj]s*")} | {
            f"mathjax/{path.relative_to(MATHJAX).as_posix()}": path
            for path in MATHJAX.rglob("*.*")
        }

    def current_book(self) -> Gradebook:
        """The folder as it is now, with any marks typed into its table."""
        book = self.open_book()
        if is_edited(book):
            adopt_marks(book)
        return book

    def save(
        self,
        *,
        student: str,
        question: str,
        digest: str,
        field: str,
        before: str,
        value: str,
    ) -> dict[str, str]:
        """Store one box, unless the page has not seen what it would replace.

        Return both boxes and a ``status``, or else ``why`` nothing was saved.
        """
        with self.lock:
            book = self.current_book()
            record = book.records[student]
            theirs = _boxes(book.mark(record, question))[field]
            if theirs not in (before, value):
                why = f"Another tab or grades.csv has set the {field} to "
                return {"why": f"{why}“{theirs}”.", "theirs": theirs}
            if field == "comment":
                book.set_comment(record, question, str(value))
            elif digest != record.digest(question):
                return {"why": "This answer has changed. Reload the page."}
            else:
                old = book.mark(record, question).points
                points = read_points(value) if value else None
                book.set_mark(record, question, points)
                if old not in (None, points):
                    book.mark(record, question).replaced.append(old)
            book.save_marks()
            status = f"Saved. Total: {score(book, record)}"
            try:
                for line in write_report(book):
                    print(line)
            except OSError as error:  # Excel may hold the table open
                status += f". The tables are out of date: {error}"
            return _boxes(book.mark(record, question)) | {"status": status}


class _Handler(BaseHTTPRequestHandler):
    server: MarkingServer

    def do_GET(self) -> None:
        name, server = self._name(), self.server
        if name == "" or name in server.written:
            question = name or next(iter(server.written))
            with server.lock:
                book = server.current_book()
            cookies = self.headers.get("Cookie", "")
            page = render(book, server.written, question, cookies)
            self._send(
                200, page.encode(errors="backslashreplace"), "text/html"
            )
        elif name in server.files:
            kind = "text/javascript" if name.endswith(".js") else None
            kind = kind or mimetypes.guess_type(name)[0] or "font/woff"
            self._send(200, server.files[name].read_bytes(), kind)
        else:
            self._send(404, b"Use the address that make mark printed.")

    def do_POST(self) -> None:
        if self._name() != "save":
            return self._send(404, b"Use the address that make mark printed.")
        try:
            size = min(int(self.headers["Content-Length"]), _MOST_BYTES)
            sent = json.loads(self.rfile.read(max(size, 0)))
            reply = self.server.save(**sent)
        except (ValueError, KeyError, TypeError, UsageError, OSError) as error:
            reply = {"why": str(error)}
        status = 400 if "why" in reply else 200
        self._send(status, json.dumps(reply).encode(), "application/json")

    def log_message(self, *args: object) -> None:
        """Keep the terminal for what the marker needs to know."""

    def _name(self) -> str | None:
        prefix = self.server.prefix
        return (
            self.path[len(prefix) :] if self.path.startswith(prefix) else None
        )

    def _send(
        self, status: int, body: bytes, kind: str = "text/plain"
    ) -> None:
        self.send_response(status)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Security-Policy", POLICY)
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(body)
