"""Sort the files of a course export by student.

Canvas's names are those of its ``lib/content_zipper.rb``, and Moodle's those
of its ``mod/assign/classes/downloader.php``.
"""

import io
import re
import zipfile
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath

import yaml

from assignments.tooling.masters import UsageError
from assignments.tooling.moodle import apply_worksheet
from assignments.tooling.student import Student
from assignments.tooling.submissions import MOST_BYTES, File, files_in

CANVAS = re.compile(
    r"(?:(?P<name>\w*?)_)??(?P<late>LATE_)?(?P<id>\d+|anon_[A-Za-z0-9]+)"
    r"_(?:\d+_.+|text\.html|link\.html)"
)
# Moodle's "Default group" has no number.
MOODLE = re.compile(r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_.*")
GRADESCOPE = "submission_metadata.yml"

Submission = tuple[Student, list[File]]


def find_submissions(
    export: Path, due: datetime | None = None, worksheet: Path | None = None
) -> list[Submission]:
    """Each student with their files. Nothing visible is passed over."""
    entries = _by_entry(_unwrapped(_open(export)))
    if not entries:
        raise UsageError(f"{str(export)!r} holds no submissions.")
    if GRADESCOPE in entries:
        found = _gradescope(entries, due)
    else:
        is_canvas = 2 * sum(map(_is_canvas, entries)) > len(entries)
        found = [
            (_student(name, files, is_canvas), files)
            for name, files in entries.items()
        ]
    merged: dict[str, Submission] = {}
    for student, files in found:
        first, theirs = merged.setdefault(student.key, (student, []))
        theirs += files
        if first is not student:
            first.entries += student.entries
    if worksheet is not None:
        apply_worksheet(worksheet, [student for student, _ in merged.values()])
    return sorted(merged.values(), key=lambda pair: pair[0].name.casefold())


def _open(export: Path) -> list[File]:
    if export.is_dir():
        return files_in(export)
    if not export.exists():
        raise UsageError(f"There is no folder or zip {str(export)!r}.")
    try:
        return files_in(zipfile.ZipFile(export))
    except zipfile.BadZipFile:
        raise UsageError(
            f"{str(export)!r} is neither a folder nor a whole zip file."
        ) from None


def _by_entry(files: list[File]) -> dict[str, list[File]]:
    entries = defaultdict(list)
    for file in files:
        entries[file.path.parts[0]].append(file)
    return dict(entries)


def _unwrapped(files: list[File]) -> list[File]:
    """Go into a lone folder or zip, unless it is one student's."""
    entries = _by_entry(files)
    if len(entries) != 1:
        return files
    (name,) = entries
    if MOODLE.fullmatch(name) or _is_canvas(name):
        return files
    if len(files[0].path.parts) > 1:
        inside = [f._replace(path=f.path.relative_to(name)) for f in files]
    elif name.lower().endswith(".zip") and files[0].size < 20 * MOST_BYTES:
        try:
            inside = files_in(zipfile.ZipFile(io.BytesIO(files[0].read())))
        except zipfile.BadZipFile:
            return files
    else:
        return files
    inside = _unwrapped(inside)
    names = _by_entry(inside)
    is_export = any(MOODLE.fullmatch(n) or _is_canvas(n) for n in names)
    works = [n for n in names if not re.search(r"\.(?!ipynb|zip)\w{2,4}$", n)]
    return inside if is_export or GRADESCOPE in names or works[1:] else files


def _is_canvas(name: str) -> bool:
    return bool(CANVAS.fullmatch(name)) and not MOODLE.fullmatch(name)


def _student(entry: str, files: list[File], is_canvas: bool) -> Student:
    is_folder = len(files[0].path.parts) > 1
    stem = entry if is_folder else PurePosixPath(entry).stem
    if found := MOODLE.fullmatch(entry):
        name, id = found["name"], found["id"] or ""
        return Student(name, "moodle", id, entries=[stem], unmatched=True)
    if is_canvas and (found := CANVAS.fullmatch(entry)):
        name, late = (
            found["name"] or found["id"],
            "yes" if found["late"] else "no",
        )
        return Student(name, "canvas", found["id"], late=late, entries=[stem])
    return Student(stem, entries=[stem])


def _gradescope(
    entries: dict[str, list[File]], due: datetime | None
) -> list[Submission]:
    """A submission of a group gives each of its members a row."""
    (file,) = entries.pop(GRADESCOPE)
    try:
        # Ruby's tags mean nothing here, and an id must keep its leading zeros.
        about = yaml.load(file.read(), yaml.BaseLoader)
        found = []
        for entry in {**about, **entries}:
            details = about.get(entry, {})
            late = _lateness(details.get(":created_at"), due)
            for who in details.get(":submitters") or [{}]:
                name, id, email = (
                    who.get(f":{k}", "") for k in ("name", "sid", "email")
                )
                student = Student(
                    name or entry, "gradescope", id, email, late, [entry]
                )
                found.append((student, entries.get(entry, [])))
    except (yaml.YAMLError, AttributeError, TypeError, ValueError) as error:
        raise UsageError(
            f"{GRADESCOPE} is damaged ({type(error).__name__}). Export again."
        ) from error
    return found


def _lateness(submitted: str | None, due: datetime | None) -> str:
    if not (submitted and due):
        return ""
    when = datetime.fromisoformat(re.sub(r" (?=Z|[+-]\d)", "", submitted))
    return "yes" if when.replace(tzinfo=when.tzinfo or UTC) > due else "no"
