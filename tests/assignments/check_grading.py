"""Build all the assignments and grade real submissions, end to end.

This takes minutes, so its name keeps it out of a plain pytest run. Run it
with ``make check-assignments``.
"""

import csv
import json
import re
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat
import psutil
import pytest
from nbformat.v4 import new_code_cell

from assignments.__main__ import main
from assignments.tooling.build import build
from assignments.tooling.grade import grade_one
from assignments.tooling.limits import Limits
from assignments.tooling.masters import (
    FOLDER,
    ROOT,
    all_masters,
    read_questions,
    read_references,
)

SEED = "a seed for this check"
ANSWERS = Path(__file__).with_name("answers")
each_master = pytest.mark.parametrize(
    "master", all_masters(), ids=lambda master: master.stem
)


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    build(SEED, folder)
    return folder


@pytest.fixture(scope="module")
def outcomes(dist, tmp_path_factory):
    """Grade each master and each untouched version by its real archive."""
    folder, jobs = tmp_path_factory.mktemp("masters"), {}
    with ThreadPoolExecutor(2) as pool:
        for master in all_masters():
            notebook = nbformat.read(master, 4)
            find_tooling = f"import sys; sys.path.append({str(FOLDER)!r})"
            notebook.cells.insert(0, new_code_cell(find_tooling))
            nbformat.write(notebook, folder / master.name)
            archive = dist / "autograder" / f"{master.stem}.zip"
            for kind, source in (
                ("master", folder),
                ("untouched", dist / "student"),
            ):
                jobs[kind, master] = pool.submit(
                    grade_one, source / master.name, archive, Limits()
                )
    return {key: job.result() for key, job in jobs.items()}


@each_master
def test_student_version_gives_nothing_away(master, dist):
    student = nbformat.read(dist / "student" / master.name, 4)
    text = "\n".join(
        [cell.source for cell in student.cells]
        + list(student.metadata.otter.tests.values())
    )
    secrets = [SEED, "SOLUTION", "Rubric", "hidden=True", "IGNORE", str(ROOT)]
    secrets += re.findall(r"def \w+\(", read_references(master))
    in_solution = False
    for cell in nbformat.read(master, 4).cells:
        if cell.cell_type == "raw":
            in_solution = cell.source == "# BEGIN SOLUTION"
        elif "hidden: true" in cell.source:
            secrets += re.findall(r"def \w+\(", cell.source)
        elif in_solution:
            lines = cell.source.split("# BEGIN SOLUTION")[-1].splitlines()
            secrets += [line.strip() for line in lines if len(line) > 60]
    assert [secret for secret in secrets if secret in text] == []


@each_master
def test_archive_stands_alone(master, dist):
    with zipfile.ZipFile(dist / "autograder" / f"{master.stem}.zip") as files:
        names = files.namelist()
        (wheel,) = (name for name in names if name.endswith(".whl"))
        text = {n: files.read(n).decode() for n in names if n != wheel}
        packed = zipfile.ZipFile(files.open(wheel)).namelist()
    assert {"setup.sh", "run_autograder"} <= set(names)
    assert "mlnotes/datasets/data/yeast.csv.gz" in packed
    mentions = re.findall(r"\S*mlnotes\S*", text["environment.yml"])
    assert mentions == [f"/autograder/source/{wheel}"]
    assert not any(str(ROOT) in t or str(dist) in t for t in text.values())
    assert all(SEED in text[n] for n in names if n.startswith("tests/"))
    assert not json.loads(text["otter_config.json"]).get("show_hidden")


def test_public_tests_run_from_the_notebook_alone(dist, monkeypatch):
    import otter

    monkeypatch.chdir(dist / "student")
    grader = otter.Notebook("02-proximal.ipynb")
    wrong = {}
    exec((ANSWERS / "wrong.py").read_text(), wrong)
    assert "rise by `down`" in grader.check("q2", wrong).summary()


@each_master
def test_master_scores_full_marks(master, outcomes):
    outcome = outcomes["master", master]
    full = {q.name: q.points for q in read_questions(master) if not q.written}
    assert (outcome.status, outcome.note) == ("graded", "")
    assert not any(outcome.messages.values())
    assert outcome.points == full


@each_master
def test_untouched_version_scores_zero(master, outcomes):
    outcome = outcomes["untouched", master]
    assert outcome.status == "graded"
    assert set(outcome.points.values()) == {0}


def fill_in(student, code):
    """Put the code in the first answer cell, and drop the other two."""
    notebook = nbformat.read(student, 4)
    first, *others = (
        cell
        for cell in notebook.cells
        if cell.cell_type == "code" and cell.source.endswith("...")
    )
    first.source = code
    slow = [cell for cell in notebook.cells if "wrong_cells" in cell.source]
    notebook.cells = [c for c in notebook.cells if c not in others + slow]
    return nbformat.writes(notebook)


@pytest.fixture(scope="module")
def graded(dist, tmp_path_factory):
    """Grade one class, through the command line."""
    folder, out = map(tmp_path_factory.mktemp, ("a class", "grades"))
    student = dist / "student" / "02-proximal.ipynb"
    answers = {file.stem: file.read_text() for file in ANSWERS.glob("*.py")}
    answers["=right one"] = answers.pop("right")
    answers["a loop"] = (
        "import pathlib, subprocess, sys\n"
        f"child = subprocess.Popen([{sys.executable!r}, '-c', "
        "'import time; time.sleep(900)'], start_new_session=True)\n"
        f"pathlib.Path({str(out / 'pid')!r}).write_text(str(child.pid))\n"
        "while True: pass"
    )
    answers["crash"] = "import os; os._exit(1)"
    answers["hog"] = "heap = [np.ones(10**7) for _ in range(40)]"
    for name, code in answers.items():
        (folder / f"{name}.ipynb").write_text(fill_in(student, code), "utf-8")
    (folder / "damaged.ipynb").write_bytes(student.read_bytes()[:5000])
    limits = ["--seconds=40", "--megabytes=1200"]
    main(["grade", "2", str(folder), f"--out={out}", "--seed=1", *limits])
    with open(out / "grades.csv", encoding="utf-8-sig", newline="") as file:
        return out, {row["student"]: row for row in csv.DictReader(file)}


@pytest.mark.parametrize(
    ("student", "status", "total", "note"),
    [
        ("'=right one", "graded", "45", ""),
        ("wrong", "graded", "0", ""),
        ("package", "graded", "0", ""),
        ("solver", "graded", "0", ""),
        ("a loop", "time limit", "0", "endless loop"),
        ("crash", "crashed", "0", "ended its Python process"),
        ("hog", "memory limit", "0", "1200 MB"),
        ("damaged", "unreadable", "0", "damaged"),
    ],
)
def test_each_row_says_what_happened(graded, student, status, total, note):
    row = graded[1][student]
    assert (row["status"], row["autograded (of 45)"]) == (status, total)
    assert note in row["note"]
    assert row["q1 (written, of 10)"] == ""


@pytest.mark.parametrize(
    ("student", "reason"),
    [
        ("package", "calls mlnotes"),
        ("solver", "calls cvxpy"),
        ("wrong", "CVXPY finds a lower objective"),
    ],
)
def test_feedback_gives_reasons_and_no_code(graded, student, reason):
    text = (graded[0] / "feedback" / f"{student}.txt").read_text("utf-8")
    assert text.count(reason) >= 3
    assert not re.search(r"by_hand|optimal\(|_problem|course_rng", text)


def test_no_process_outlives_its_submission(graded):
    pid = int((graded[0] / "pid").read_text())
    gone = not psutil.pid_exists(pid)
    assert gone or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
