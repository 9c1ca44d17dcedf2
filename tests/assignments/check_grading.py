"""Grade made-up classes through the command and Gradescope's script.

This takes minutes, so its name keeps it out of a plain pytest run. Run it
with ``make check-assignments``.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import replace
from urllib.request import urlopen

import psutil
import pytest
from nbformat.v4 import new_code_cell

from assignments.__main__ import main
from assignments.tooling.gradescope import CONTAINER
from assignments.tooling.limits import Limits
from assignments.tooling.masters import ROOT, find_master
from assignments.tooling.notebook_code import EXPERIMENT
from mlnotes._processes import descendants
from tests.assignments.course import (
    SEED,
    Assignment,
    as_bytes,
    export,
    read_csv,
    zipped,
)

SYSTEMS = "canvas", "moodle", "gradescope"
CODE = "autograded (of 45)"
LOOP = ("    start = 0.0\n", "    start = 0.0\n    while True: pass\n")
STEEPEST = '    """Return i to raise'


@pytest.fixture(scope="module")
def smo(tmp_path_factory):
    return Assignment(find_master("4"), tmp_path_factory.mktemp("smo"))


def with_cell(notebook, source, place=1):
    notebook.cells.insert(place, new_code_cell(source))
    return notebook


@pytest.fixture(scope="module")
def handed_in(smo, tmp_path_factory):
    trace = tmp_path_factory.mktemp("trace") / "ran"
    slow, leftovers = smo.answered(), smo.answered()
    for cell in slow.cells:
        if cell.source.startswith(EXPERIMENT):
            cell.source += "\nwhile True: pass"
            cell.metadata.pop("tags")
    imports = next(c for c in leftovers.cells if "import numpy" in c.source)
    imports.source = (
        f"%pip install --quiet --log {trace} numpy\n!echo ran > {trace}\n"
        "from google.colab import drive\ndrive.mount('/content/drive')\n"
        f"{imports.source}"
    )
    bar = ("in range(max_iter)", "in tqdm(range(max_iter))")
    notebooks = {
        "Right": smo.answered(text="Since $a<b$."),
        "Bar": with_cell(smo.answered(bar), "from tqdm.auto import tqdm"),
        "Kink": smo.answered(
            ("kinks = eta[0] - z[0], z[1] - eta[1]", "kinks = [eta[0] - z[0]]")
        ),
        "Sign": smo.answered(("z >= eta, lam", "z > eta, lam")),
        "Slow": slow,
        "Loop": smo.answered(LOOP),
        "Leftovers": leftovers,
    }
    files = {k: {"04-smo.ipynb": as_bytes(v)} for k, v in notebooks.items()}
    right = files["Right"]["04-smo.ipynb"]
    files["Copies"] = {
        "04-smo.ipynb": as_bytes(smo.student),
        "work.zip": zipped({"work/04-smo (1).ipynb": right}),
        "notes.pdf": b"%PDF",
    }
    files["Scan"] = {"04-smo.pdf": b"%PDF"}
    files["Damaged"] = {"04-smo.ipynb": right[:5000]}
    yield files
    assert not trace.exists()


def grade(assignment, files, folder, *options):
    (folder / "export.zip").write_bytes(zipped(files))
    where = [str(folder / "export.zip"), f"--out={folder / 'grades'}"]
    main(["grade", assignment, *where, f"--seed={SEED}", *options])
    rows = read_csv(folder / "grades" / "grades.csv")
    return {row["student"].lower(): row for row in rows}


@pytest.fixture(scope="module")
def graded(handed_in, tmp_path_factory):
    found = {}
    for system in SYSTEMS:
        folder = tmp_path_factory.mktemp("a class")
        # Once the files are sorted by student, the system plays no part.
        few = {
            name: handed_in[name]
            for name in ("Right", "Bar", "Scan", "Damaged")
        }
        everyone = handed_in if system == "canvas" else few
        files = export(system, everyone, late=["Bar"])
        options = "--seconds=4", "--due=2027-03-01T17:00Z"
        found[system] = folder, grade("smo", files, folder, *options)
    return found


def points(row):
    """What each coding question earned, and what it is worth."""
    found = (re.fullmatch(r"(q\d) \(of (\d+)\)", name) for name in row)
    return {m[1]: (float(row[m[0]]), float(m[2])) for m in found if m}


def lost(row):
    return [q for q, (got, most) in points(row).items() if got < most]


def test_every_answer_gets_its_fair_marks(graded, handed_in):
    folder, rows = graded["canvas"]
    assert set(rows) == {name.lower() for name in handed_in}
    for name in "right", "bar", "slow", "leftovers":
        assert (rows[name][CODE], rows[name]["note"]) == ("45", ""), name
    assert rows["copies"][CODE] == "45" and "(1)" in rows["copies"]["note"]
    assert lost(rows["sign"]) == ["q2"]
    assert lost(rows["loop"]) == ["q4"] and "endless" in rows["loop"]["note"]
    assert lost(rows["kink"]) == ["q4"] and points(rows["kink"])["q4"][0] > 0
    (letter,) = (folder / "grades" / "feedback").glob("[Kk]ink*")
    text = letter.read_text("utf-8")
    assert "Public test" in text and "Hidden test" in text
    assert not re.search(r"by_hand|optimal\(|_problem|course_rng", text)


@pytest.mark.parametrize("system", SYSTEMS)
def test_rows_have_id_and_lateness_and_the_unreadable_are_blank(
    graded, system
):
    rows = graded[system][1]
    assert (rows["right"]["id"], rows["bar"]["id"]) == ("101", "102")
    assert rows["right"][CODE] == rows["bar"][CODE] == "45"
    late = ["", ""] if system == "moodle" else ["no", "yes"]
    assert [rows["right"]["late"], rows["bar"]["late"]] == late
    for name, cause in ("scan", "no notebook"), ("damaged", "damaged"):
        assert (rows[name]["status"], rows[name][CODE]) == ("unreadable", "")
        assert cause in rows[name]["note"]


@pytest.mark.parametrize(
    ("cell", "note"),
    [
        ("while True: pass", "endless loop"),
        ("import os; os._exit(1)", "ended its Python process"),
        ("heap = [bytearray(b'1') * 10**8 for _ in range(40)]", "500 MB"),
        ("heap = bytearray(b'1') * 2 * 10**8", "kept most of the 500 MB"),
        ("import no_such_package", "raised ModuleNotFoundError"),
    ],
)
def test_a_cell_of_ones_own_costs_nothing(smo, cell, note):
    notebook = smo.answered(("    start = 0.0\n", "    start = ZERO\n"))
    with_cell(notebook, f"{cell}\nZERO = 0.0")
    outcome = smo.grade(notebook, Limits(4, 500))
    assert outcome.points == smo.full and note in outcome.note


def test_steps_that_never_end_share_the_clock(smo):
    wait = "__import__('time').sleep(999)"
    notebook = smo.answered((STEEPEST, f"    {wait}\n{STEEPEST}"))
    with_cell(notebook, wait)
    outcome = smo.grade(notebook, replace(CONTAINER, clock=80))
    assert outcome.points == smo.full | {"q2": 0}
    waits = re.findall(r"had not finished after (\d+) s", outcome.note)
    assert len(waits) == 2 and sum(map(int, waits)) < 40


def test_a_ready_made_solver_earns_nothing_and_no_process_is_left(
    smo, tmp_path
):
    pid = tmp_path / "pid"
    notebook = smo.answered(
        ("    start = 0.0\n", "    start = cp.Constant(0.0).value\n"),
        ("    z = eta.astype(float)\n", "    z = near(eta, eta.sum())\n"),
    )
    with_cell(
        notebook,
        "from mlnotes.optim import project_simplex as near\n"
        "import pathlib, subprocess, sys\n"
        "child = subprocess.Popen([sys.executable, '-c', "
        "'import time; time.sleep(900)'], start_new_session=True)\n"
        f"pathlib.Path({str(pid)!r}).write_text(str(child.pid))",
    )
    outcome = smo.grade(notebook)
    assert (outcome.points["q4"], outcome.points["q5"]) == (0, 0)
    assert "calls cvxpy" in outcome.messages["q4"][0]
    assert "calls mlnotes" in outcome.messages["q5"][0]
    child = int(pid.read_text())
    gone = not psutil.pid_exists(child)
    assert gone or psutil.Process(child).status() == psutil.STATUS_ZOMBIE


def on_gradescope(smo, notebook, folder):
    """Run the archive's script. Return its results, and its most memory."""
    shutil.copytree(smo.archive, folder / "source")
    (folder / "submission").mkdir()
    (folder / "submission" / "04-smo (1).ipynb").write_bytes(
        as_bytes(notebook)
    )
    assert "run_otter.py" in (smo.archive / "run_autograder").read_text()
    script = folder / "source" / "run_otter.py"
    process, most = psutil.Popen([sys.executable, script], cwd=folder), 0
    while process.poll() is None:
        with suppress(psutil.Error):
            most = max(
                most, sum(p.memory_info().rss for p in descendants(process))
            )
        time.sleep(0.02)
    assert process.returncode == 0
    return (folder / "results" / "results.json").read_text(), most


def test_on_gradescope_a_lack_of_memory_costs_one_question(smo, tmp_path):
    hoard = "    while len(HEAP) < 200: HEAP.append(np.ones(10**6))\n"
    notebook = smo.answered(
        (STEEPEST, hoard + STEEPEST),
        (LOOP[0], f"{LOOP[0]}    np.ones(2 * 10**8)\n"),
    )
    text, most = on_gradescope(smo, with_cell(notebook, "HEAP = []"), tmp_path)
    scores = [t["score"] for t in json.loads(text)["tests"] if "score" in t]
    assert scores == list((smo.full | {"q2": 0, "q4": 0}).values())
    assert most < 768e6


def test_gradescope_shows_hidden_tests_after_publication(smo, tmp_path):
    notebook = smo.answered(("z >= eta, lam", "z > eta, lam"))
    text, _ = on_gradescope(smo, notebook, tmp_path)
    tests = {test["name"]: test for test in json.loads(text)["tests"]}
    for test in tests.values():
        shown = "after_published" if "score" in test else "visible"
        assert test["visibility"] == shown
    scored = [test for test in tests.values() if "score" in test]
    assert sum(test["max_score"] for test in scored) == 45
    short = [t["name"] for t in scored if t["score"] < t["max_score"]]
    assert short == ["q2: hidden tests"]
    assert "Hidden test" in tests["q2: hidden tests"]["output"]
    assert "Hidden" not in tests["q2: public tests"]["output"]
    assert not re.search(rf"by_hand|optimal\(|_problem|{SEED}", text)


@contextmanager
def marking(folder, option):
    """Run the command, and yield the address that it prints."""
    command = ["-m", "assignments", "mark", "smo", f"--out={folder}"]
    with subprocess.Popen(
        [sys.executable, *command, option],
        cwd=ROOT,
        env=os.environ | {"BROWSER": "true"},
        stdout=subprocess.PIPE,
        text=True,
    ) as server:
        try:
            yield next(x for x in server.stdout if "Mark at" in x).split()[-1]
        finally:
            server.terminate()


@pytest.mark.parametrize(
    ("system", "column"), [("canvas", "SMO (77)"), ("moodle", "Grade")]
)
def test_a_mark_reaches_the_gradebook_after_regrading(
    graded, handed_in, system, column, tmp_path, capsys
):
    shutil.copytree(graded[system][0] / "grades", tmp_path / "grades")
    sheet = tmp_path / "worksheet.csv"
    sheet.write_text("Identifier,Full name,Status\nParticipant 101,Right,\n")
    option = {"canvas": "--column=SMO (77)", "moodle": f"--worksheet={sheet}"}
    with marking(tmp_path / "grades", option[system]) as address:
        for question, field, value in (
            ("q1", "comment", "=On q1"),
            ("q1", "points", "17.5"),
            ("q3", "points", "15"),
            ("q6", "points", "0"),
        ):
            page = urlopen(address + question).read().decode()
            about = rf'(?s)data-student="({system}:101)".*?digest="(\w+)"'
            student, digest = re.search(about, page).groups()
            sent = {"student": student, "question": question, "digest": digest}
            sent |= {"field": field, "before": "", "value": value}
            urlopen(f"{address}save", json.dumps(sent).encode()).close()
        again = export(system, {"Right": handed_in["Right"]})
        rows = grade("smo", again, tmp_path)
    told = capsys.readouterr().out
    assert "left blank: 'scan'" in told.lower()
    assert ("Left out of moodle.csv: 'Bar'" in told) == (system == "moodle")
    assert rows["right"]["total (of 100)"] == "77.5"
    assert set(rows) == set(graded[system][1])  # the others keep their rows
    *_, last = read_csv(tmp_path / "grades" / f"{system}.csv")
    assert last[column] == "77.5"
    assert last.get("ID", last.get("Identifier")).endswith("101")
    (letter,) = (tmp_path / "grades" / "feedback").glob("[Rr]ight*")
    assert "q1: 17.5 of 20\n    =On q1" in letter.read_text("utf-8")
