"""Versions of an assignment, and notebooks as a student would fill them in."""

import csv
import io
import re
import tomllib
import zipfile
from itertools import count

import nbformat
import yaml

from assignments.tooling.archive import write_archive
from assignments.tooling.grade import grade_code
from assignments.tooling.kit import handed_out
from assignments.tooling.limits import Limits
from assignments.tooling.masters import FOLDER, read_questions
from assignments.tooling.submissions import PLACEHOLDER, code_cells
from assignments.tooling.versions import split

SEED = "a seed for this check"


def mistakes(master):
    path = FOLDER / "mistakes" / f"{master.stem}.toml"
    return tomllib.loads(path.read_text(encoding="utf-8"))["mistake"]


def fill_in(notebook, solutions, *replacements):
    """Put the right code into the gaps, and then make some changes."""
    right, gaps = (
        [
            cell
            for cell in version.cells
            if cell.cell_type == "code"
            and tag in cell.metadata.get("tags", [])
        ]
        for version, tag in (
            (solutions, "otter_assign_solution_cell"),
            (notebook, "otter_answer_cell"),
        )
    )
    for gap, cell in zip(gaps, right, strict=True):
        gap.source = cell.source
    for old, new in replacements:
        (cell,) = (c for c in gaps if old in c.source)
        cell.source = cell.source.replace(old, new)


class Assignment:
    def __init__(self, master, folder, seed=SEED):
        self.student, self.solutions = split(master)
        self.full = {
            q.name: q.points for q in read_questions(master) if not q.written
        }
        self.archive = folder / "source"
        write_archive(self.solutions, seed, folder / "archive.zip")
        with zipfile.ZipFile(folder / "archive.zip") as archive:
            archive.extractall(self.archive)

    def answered(self, *replacements, text=PLACEHOLDER):
        """The student version with the right code, and then some changes."""
        notebook = handed_out(self.student)
        fill_in(notebook, self.solutions, *replacements)
        for cell in notebook.cells:
            cell.source = cell.source.replace(PLACEHOLDER, text)
        return notebook

    def grade(self, notebook, limits=None):
        return grade_code(
            code_cells(notebook), self.archive, limits or Limits()
        )


def as_bytes(notebook):
    return nbformat.writes(notebook).encode()


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def export(system, handed_in, late=()):
    """The files of a download. Students get the ids 101, 102 and so on."""
    files, about, numbers = {}, {}, count(9001)
    for id, (student, theirs) in enumerate(handed_in.items(), start=101):
        if system == "canvas":
            name = re.sub(r"\W", "", student.lower())
            start = f"{name}_{'LATE_' * (student in late)}{id}_"
            files |= {
                f"{start}{next(numbers)}_{n}": d for n, d in theirs.items()
            }
        elif system == "moodle":
            start = f"{student}_{id}_assignsubmission_"
            files |= {f"{start}file/{n}": d for n, d in theirs.items()}
            files[f"{start}onlinetext/onlinetext.html"] = (
                b"<p>See the file.</p>"
            )
        else:
            folder = f"assignment_7_export/submission_{id + 500}"
            files |= {f"{folder}/{n}": d for n, d in theirs.items()}
            day = 2 if student in late else 1
            about[folder.partition("/")[2]] = {
                ":submitters": [
                    {
                        ":name": student,
                        ":sid": str(id),
                        ":email": f"{id}@example.org",
                    }
                ],
                ":created_at": f"2027-03-0{day} 09:00:00.123456000 Z",
            }
    if about:
        path = "assignment_7_export/submission_metadata.yml"
        files[path] = yaml.safe_dump(about).encode()
    return files


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
