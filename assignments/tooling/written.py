"""The written questions: their text and rubric, and a student's answers."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import nbformat
import yaml
from nbformat import NotebookNode

from assignments.tooling.submissions import PLACEHOLDER

_BEGIN, _END = "<!-- BEGIN QUESTION -->", "<!-- END QUESTION -->"
_HEADING = re.compile(r"(?m)^#+ *Question (\d\d?)\b")
_MARKER = re.compile(rf"{_BEGIN}|{_END}|^_Points:_ [\d.]+", re.M)
_PICTURES = "image/png", "image/jpeg"
_MOST_OUTPUT = 3000


@dataclass
class Answer:
    """What a student wrote, and any pictures as ``data:`` addresses.

    ``parts`` has the text again, by cell and output, each with its kind:
    "markdown" or "plain".
    """

    text: str = ""
    pictures: list[str] = field(default_factory=list)
    parts: list[tuple[str, str]] = field(default_factory=list)


def read_written(master: Path) -> dict[str, tuple[str, str]]:
    """Each written question's text, and its model answer with the rubric."""
    found: dict[str, tuple[list[str], list[str]]] = {}
    target: list[str] = []
    parts = None
    for cell in nbformat.read(master, 4).cells:
        if cell.cell_type != "raw":
            target.append(cell.source)
        elif cell.source.startswith("# BEGIN QUESTION"):
            about, parts = yaml.safe_load(cell.source), ([], [])
            target = parts[0]
            if about.get("manual"):
                found[about["name"]] = parts
        else:
            begins = parts and cell.source == "# BEGIN SOLUTION"
            target = parts[1] if begins else []
    return {q: ("\n\n".join(a), "\n\n".join(b)) for q, (a, b) in found.items()}


def find_answers(
    notebook: NotebookNode, questions: dict[str, tuple[str, str]]
) -> dict[str, Answer]:
    """All that stands between a question's heading and its end.

    Students add cells, type into the question's own, and write headings. What
    follows the end of the last question is part of its answer. A question
    whose heading is gone has no entry.
    """
    pieces = [
        (text, cell)
        for cell in notebook.cells
        for text in re.split(f"({_END})", cell.source)
    ]
    landmarks = [
        k for k, p in enumerate(pieces) if _BEGIN in p[0] or p[0] == _END
    ]
    answers: dict[str, Answer] = {}
    name = None
    for k, (text, cell) in enumerate(pieces):
        ahead = [pieces[place][0] for place in landmarks if place >= k]
        heading = cell.cell_type != "code" and _HEADING.search(text)
        if text == _END:
            is_last = len(ahead) == 1 and name == list(questions)[-1]
            name = name if is_last else None
        elif heading:
            named = f"q{heading[1]}"
            asked = questions.get(named, ("", ""))[0]
            is_given = asked and asked.split("\n")[0] in text.splitlines()
            # Any other heading before a question's end is the student's own.
            if is_given or not name or ahead[:1] != [_END]:
                name = named if asked else None
                for paragraph in asked.split("\n\n"):
                    text = text.replace(paragraph.strip(), "", 1)
        if name:
            _add(answers.setdefault(name, Answer()), text, cell)
    return answers


def find_strays(
    notebook: NotebookNode, master: Path, answers: dict[str, Answer]
) -> Answer:
    """The prose and pictures that are in no answer, nor in the master."""
    known = [cell.source for cell in nbformat.read(master, 4).cells]
    known = "\n".join(known + [answer.text for answer in answers.values()])
    strays = Answer()
    for cell in notebook.cells:
        if cell.cell_type != "code":
            _add(whole := Answer(), cell.source, cell)
            own = [
                p for p in whole.text.split("\n\n") if p.strip() not in known
            ]
            _add(strays, "\n\n".join(own), cell)
            strays.pictures += whole.pictures
    shown = [each for answer in answers.values() for each in answer.pictures]
    strays.pictures = [
        p for p in dict.fromkeys(strays.pictures) if p not in shown
    ]
    return strays


def _add(answer: Answer, source: str, cell: NotebookNode) -> None:
    outputs = _mappings(cell.get("outputs"))
    bundles = _mappings([o.get("data") for o in outputs])
    attached = cell.get("attachments")
    bundles += _mappings(
        list(attached.values()) if isinstance(attached, dict) else []
    )
    pasted = r"data:image/(?:png|jpeg);base64,[A-Za-z0-9+/=]+"  # as Colab does
    found = re.findall(pasted, source)
    typed = re.sub(pasted, "picture", _MARKER.sub("", source))
    parts = [("plain" if cell.cell_type == "code" else "markdown", typed)]
    parts += [
        ("plain", str(o.get("text", ""))[:_MOST_OUTPUT]) for o in outputs
    ]
    for bundle in bundles:
        if kind := next((k for k in _PICTURES if k in bundle), None):
            data = "".join("".join(map(str, bundle[kind])).split())
            found += re.findall(pasted, f"data:{kind};base64,{data}")
        elif rich := bundle.get("text/markdown") or bundle.get("text/latex"):
            parts.append(("markdown", str(rich)))
        else:
            plain = str(bundle.get("text/plain", ""))
            parts.append(("plain", plain[:_MOST_OUTPUT]))
    answer.pictures += [each for each in found if each not in answer.pictures]
    for kind, text in parts:
        if text := text.replace(PLACEHOLDER, "").strip():
            answer.parts.append((kind, text))
    answer.text = "\n\n".join(text for _, text in answer.parts)


def _mappings(items: object) -> list[dict]:
    items = items if isinstance(items, list) else []
    return [item for item in items if isinstance(item, dict)]
