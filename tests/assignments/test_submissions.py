"""From an export to each student's notebook and written answers."""

import json
from datetime import UTC, datetime

import pytest
from nbformat import v4

from assignments.tooling import submissions
from assignments.tooling.exports import find_submissions
from assignments.tooling.masters import UsageError, find_master
from assignments.tooling.submissions import (
    PLACEHOLDER,
    Unreadable,
    choose_notebook,
    code_cells,
)
from assignments.tooling.written import find_answers, find_strays, read_written
from tests.assignments.course import as_bytes, export, zipped

DUE = datetime(2027, 3, 1, 17, tzinfo=UTC)


def notebook(code="x = 1", **metadata):
    cells = [v4.new_markdown_cell("text"), v4.new_code_cell(code)]
    made = v4.new_notebook(cells=cells)
    made.metadata.update(metadata)
    return as_bytes(made)


@pytest.fixture(params=["folder", "zip", "wrapped", "zip in a folder"])
def find(request, tmp_path):
    def run(files, **options):
        target = tmp_path / "export"
        if request.param == "wrapped":
            files = {f"Week 4/{n}": data for n, data in files.items()}
            files["__MACOSX/Week 4/._a"] = b""
        if request.param == "zip in a folder":
            files = {"submissions.zip": zipped(files)}
        if request.param in ("zip", "wrapped"):
            target.write_bytes(zipped(files))
        else:
            for name, data in files.items():
                (target / name).parent.mkdir(parents=True, exist_ok=True)
                (target / name).write_bytes(data)
        return find_submissions(target, **options)

    return run


@pytest.fixture
def choose(tmp_path):
    def run(files):
        path = tmp_path / "export.zip"
        path.write_bytes(zipped(export("moodle", {"A": files})))
        ((_, theirs),) = find_submissions(path)
        chosen, note = choose_notebook(theirs, "04-smo")
        return code_cells(chosen), note

    return run


@pytest.mark.parametrize("system", ["canvas", "moodle", "gradescope"])
def test_each_student_has_one_row_with_all_their_files(find, system):
    handed_in = {
        "Élève 1": {"04-smo.ipynb": notebook(), "notes_1_2_.pdf": b"%PDF"},
        "Student 2": {"04-smo-1.ipynb": notebook()},
    }
    found = find(export(system, handed_in, late=["Student 2"]), due=DUE)
    rows = {s.id: (s.name, s.late, s.system) for s, _ in found}
    names = ["élève1", "student2"] if system == "canvas" else list(handed_in)
    late = ["", ""] if system == "moodle" else ["no", "yes"]
    assert rows == {
        str(101 + k): (names[k], late[k], system) for k in range(2)
    }
    for _, files in found:
        assert code_cells(choose_notebook(files, "04-smo")[0]) == {2: "x = 1"}


@pytest.mark.parametrize(
    ("entry", "name", "id", "late"),
    [
        (
            "surnamename_LATE_102_9002_04-smo-1.ipynb",
            "surnamename",
            "102",
            "yes",
        ),
        ("de_la_b_7_8_1_2_a.ipynb", "de_la_b", "7", "no"),
        ("LATE_anon_aB3x9_8_a.ipynb", "anon_aB3x9", "anon_aB3x9", "yes"),
        ("name_7_text.html", "name", "7", "no"),
        ("A B_31_assignsubmission_file_/a.ipynb", "A B", "31", ""),
        ("A B_31_assignsubmission_file_1_2_a.ipynb", "A B", "31", ""),
        ("one student/a.ipynb", "one student", "", ""),
    ],
)
def test_the_forms_of_a_name(tmp_path, entry, name, id, late):
    (tmp_path / "a.zip").write_bytes(zipped({entry: notebook()}))
    ((student, _),) = find_submissions(tmp_path / "a.zip")
    assert (student.name, student.id, student.late) == (name, id, late)


def test_a_plain_folder_has_a_file_or_a_folder_for_each(find):
    names = "a b.ipynb", "c.ipynb", "c.pdf", "d.e/x.ipynb", "e_1_2_f.ipynb"
    found = find(dict.fromkeys([*names, ".DS_Store"], notebook()))
    sizes = {student.name: len(files) for student, files in found}
    assert sizes == {"a b": 1, "c": 2, "d.e": 1, "e_1_2_f": 1}


def test_gradescopes_groups_zeros_and_strays_each_get_a_row(find):
    about = (
        "---\nsubmission_1:\n  :submitters:\n  - :name: A\n    :sid: 007\n"
        "  - :name: B\n    :sid:\n    :email: b@example.org\n"
        "  :created_at: !ruby/object:Time 2027-03-01 12:00:00.5 -08:00\n"
        "submission_2:\n  :submitters:\n  - :name: C\n"
    )
    files = {f"submission_{k}/a.ipynb": notebook() for k in (1, 3)}
    found = find(files | {"submission_metadata.yml": about.encode()}, due=DUE)
    assert [(s.name, s.id, s.late, len(f)) for s, f in found] == [
        ("A", "007", "yes", 1),
        ("B", "", "yes", 1),
        ("C", "", "", 0),
        ("submission_3", "", "", 1),
    ]


def test_a_missing_empty_or_damaged_export_is_named(tmp_path):
    with pytest.raises(UsageError, match="no folder or zip"):
        find_submissions(tmp_path / "typo")
    with pytest.raises(UsageError, match="no submissions"):
        find_submissions(tmp_path)
    (tmp_path / "a.zip").write_bytes(zipped({"a": b"1"})[:-9])
    with pytest.raises(UsageError, match="whole zip"):
        find_submissions(tmp_path / "a.zip")
    (tmp_path / "submission_metadata.yml").write_text("- [")
    with pytest.raises(UsageError, match="yml is damaged"):
        find_submissions(tmp_path)


def test_a_zipped_notebook_beside_other_things_is_found(choose):
    inner = {
        "work/04-smo (1).ipynb": b"\xef\xbb\xbf" + notebook("mine"),
        "work/.ipynb_checkpoints/a.ipynb": notebook(),
        "../../outside.txt": b"",
    }
    assert choose({"a.zip": zipped(inner), "a.pdf": b""}) == ({2: "mine"}, "")


def test_of_several_copies_the_fullest_and_then_the_last_is_graded(choose):
    blank = notebook("def f():\n    ...")
    files = {"a.ipynb": notebook("1"), "a (2).ipynb": notebook("2")}
    cells, note = choose(files | {"a (10).ipynb": blank, "b.ipynb": b"{"})
    assert cells == {2: "2"}
    assert note.startswith("Of 3 notebooks, a (2).ipynb was graded. b.ipynb")


@pytest.mark.parametrize(
    "content",
    [
        *(b"", b"[]", b"{}", b"\xff\xfe", b'{"nbformat": 4, "cells": 1}'),
        json.dumps({"nbformat": 4, "metadata": {}, "cells": [{"source": 1}]}),
    ],
)
def test_damage_is_named(choose, content):
    with pytest.raises(Unreadable, match="a.ipynb: The notebook is damaged"):
        choose({"a.ipynb": content})


def test_what_is_no_answer_is_named(choose, monkeypatch):
    other = notebook(otter={"assignment_name": "05-well"})
    with pytest.raises(Unreadable, match="05-well, not 04-smo"):
        choose({"a.ipynb": other})
    with pytest.raises(Unreadable, match="no notebook among: a.pdf"):
        choose({"a.pdf": b""})
    with pytest.raises(Unreadable, match="a.zip is damaged"):
        choose({"a.zip": b"PK"})
    monkeypatch.setattr(submissions, "MOST_BYTES", 10)
    with pytest.raises(Unreadable, match="is over"):
        choose({"a.ipynb": notebook()})


def test_an_answer_is_all_between_its_heading_and_its_end():
    asked = {
        f"q{k}": (f"### Question {k}: why\n\nSay.", "") for k in (1, 3, 4, 5)
    }
    begin, end = "<!-- BEGIN QUESTION -->\n\n", "<!-- END QUESTION -->\n\n"
    text = v4.new_markdown_cell
    shown = v4.new_output("display_data", {"image/png": "QUJD\n"})
    cells = [
        text(f"{begin}{asked['q1'][0]}\nIn the question.\n\n_Points:_ 5"),
        text("Below it.", attachments={"a": {"image/svg+xml": "<svg/>"}}),
        v4.new_code_cell("plot()", outputs=[shown]),
        text(f"{end}### Question 2: code"),
        v4.new_code_cell("def f(): pass"),
        text(begin + asked["q3"][0]),
        text(PLACEHOLDER),
        text(end + begin + asked["q4"][0]),
        text("![](data:image/png;base64,REVG)\n\n### Question 4 (b)\nMore."),
    ]
    found = find_answers(v4.new_notebook(cells=cells), asked)
    assert found["q1"].text == "In the question.\n\nBelow it.\n\nplot()"
    assert found["q1"].pictures == ["data:image/png;base64,QUJD"]
    assert found["q3"].text == "" and "q5" not in found
    assert found["q4"].pictures == ["data:image/png;base64,REVG"]
    assert found["q4"].text.endswith("More.")


@pytest.fixture
def written_in():
    """Add to assignment 4's last questions, laid out as by Otter."""
    master = find_master("4")
    asked = read_written(master)
    begin, end = "<!-- BEGIN QUESTION -->\n\n", "<!-- END QUESTION -->\n\n"
    given = [
        f"{begin}{asked['q3'][0]}\n\n_Points:_ 15",
        PLACEHOLDER,
        f"{end}### Question 4: the best step",
        f"{begin}{asked['q6'][0]}\n\n_Points:_ 20",
        PLACEHOLDER,
        end,
    ]

    def run(place, text, new_cell=v4.new_markdown_cell):
        cells = list(map(v4.new_markdown_cell, given))
        if new_cell:
            cells.insert(place, new_cell(text))
        else:
            cells[place].source += f"\n\n{text}"
        made = v4.new_notebook(cells=cells)
        found = find_answers(made, asked)
        found["elsewhere"] = find_strays(made, master, found)
        return {name: answer for name, answer in found.items() if answer.text}

    return run


@pytest.mark.parametrize(
    ("place", "text", "where"),
    [
        (6, "In a new last cell.", "q6"),
        (6, "# My answer\n\nIn a new last cell.", "q6"),
        (6, "## Question 3\n\nLeft until last.", "q3"),
        (1, "## Question 4 needs this step\n\nMine.", "q3"),
        (1, "First.\n\n### Question 6 too\n\nMine.", "q3"),
        (5, "# Question 7\n\nMiscounted.", "q6"),
        (3, "Too far down.", "elsewhere"),
        (0, "Too far up.", "elsewhere"),
    ],
)
def test_a_new_cell_is_shown_wherever_it_stands(
    written_in, place, text, where
):
    found = written_in(place, text)
    assert {name: a.text for name, a in found.items()} == {where: text}


@pytest.mark.parametrize(
    ("place", "where"), [(0, "q3"), (2, "elsewhere"), (5, "q6")]
)
def test_text_typed_into_a_given_cell_is_shown_whole(written_in, place, where):
    text = "One paragraph.\n\n$$\nx = 17\n$$\n\nAnother."
    found = written_in(place, text, new_cell=None)
    assert {name: a.text for name, a in found.items()} == {where: text}


def test_code_stays_plain_and_markdown_that_it_displays_does_not(written_in):
    data = {"text/markdown": "**So.**", "text/plain": "<Markdown object>"}
    shown = [v4.new_output("display_data", data)]
    found = written_in(
        1, "# a * b", lambda s: v4.new_code_cell(s, outputs=shown)
    )
    assert found["q3"].parts == [("plain", "# a * b"), ("markdown", "**So.**")]
