import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import mlnotes
from mlnotes.cli import info

ARFF = """@relation t
@attribute x numeric
@attribute a {0,1}
@attribute b {0,1}
@data
?,1,?
2,1,1
"""


def test_version_and_help(command):
    assert command("--version").out == f"mlnotes {mlnotes.__version__}\n"
    assert "--keep-rate" in command("complete --help").out


@pytest.mark.parametrize(
    "line",
    [
        "nope",
        "info",
        "complete",
        "complete a.csv --demo",
        "complete --demo --top 0",
        "complete --demo --threshold 50",
        "complete --demo --min-count 0",
        "complete --demo --keep-rate nan",
        "complete --demo --keep-rate 0.5 --tags-per-item 3",
    ],
)
def test_misuse_is_one_line(command, line):
    assert "--help" in command(line, status=2).err


@pytest.mark.parametrize(
    "error, status, message",
    [
        (KeyboardInterrupt(), 130, "interrupted"),
        (MemoryError(), 1, "out of memory"),
        (ValueError("two\nlines"), 1, "error: two lines"),
        (KeyError("k"), 1, "MLNOTES_DEBUG"),
    ],
)
def test_any_failure_is_one_line(command, monkeypatch, error, status, message):
    def fail(args):
        raise error

    monkeypatch.setattr(info, "run", fail)
    assert message in command("info a.csv", status).err


def test_a_closed_pipe_ends_quietly(tmp_path):
    (tmp_path / "t.csv").write_text("tags\n寿司\n", "utf-8")
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        [sys.executable, "-m", "mlnotes", "info", tmp_path / "t.csv"],
        stdout=writer,
        stderr=subprocess.PIPE,
        env=os.environ | {"PYTHONIOENCODING": "ascii"},
    )
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def figures(out):
    lines = (line.split(":", 1) for line in out.splitlines() if ":" in line)
    return {name.strip(): value.strip() for name, value in lines}


def test_info_counts_a_table(command):
    rows = "".join(f"{k},{k}.5,1,0\n" for k in range(5))
    Path("t.csv").write_text(f"id,x,sea,sky\n{rows}9,,,1\n")
    found = figures(command("info t.csv").out)
    assert (found["rows"], found["features"], found["labels"]) == tuple("612")
    assert found["cardinality"].startswith("1.000")
    assert found["rare labels"] == "1 on fewer than 5 rows: sky (1)"
    assert found["unknown cells"] == found["feature gaps"] == "1"
    assert (found["id"], found["label"]) == ("id", "sea, sky")


@pytest.mark.parametrize("labels", ["-2", "a,b", "a --labels b"])
def test_other_formats_speak_of_flags_too(command, labels):
    Path("t.arff").write_text(ARFF)
    assert "--xml with" in command("info t.arff", status=1).err
    found = figures(command(f"info t.arff --labels {labels}").out)
    assert (found["label"], found["unknown cells"]) == ("a, b", "1")


def test_any_encoding_but_utf8_is_named(command):
    Path("t.arff").write_text(ARFF, "utf-16")
    assert "encoding is utf-16" in command("info t.arff --labels a,b").out
    Path("a.csv").write_text("text,tags\nred cat,a\nblue dog,b\n")
    Path("b.csv").write_text("text\nred dog\n", "utf-16")
    assert "encoding is utf-16" in command("complete a.csv --new b.csv").out


def test_quotes_may_be_plain_text(command):
    Path("t.csv").write_text('text,tags\n"red cat,a\nblue dog",b\n')
    assert figures(command("info t.csv --quoting none").out)["rows"] == "2"


def test_a_missing_file_is_named(command):
    assert "nope.csv" in command("info nope.csv", status=1).err


@pytest.mark.parametrize(
    "content, options, said",
    [
        ("0.5,1,0\n0.7,0,1\n", "", "with --header-row, or --header-row 0 if"),
        (
            "x,tags\n1,a\n",
            "--tags text=",
            "--tags: there is no column 'text='",
        ),
        ("id,tags\ntags=1,a\ntags=1,b\n", "", "'tags=1' is also on"),
        (
            "id,tags\n1,a\n1,b\n",
            "",
            "--id-column, or number the rows with --i",
        ),
    ],
)
def test_keywords_become_flags_but_not_the_users_text(
    command, content, options, said
):
    Path("tags=1.csv").write_text(content)
    err = command(f"info tags=1.csv {options}", status=1).err
    assert "error: tags=1.csv" in err and said in err


def test_notes_and_the_report_name_flags_too(command):
    text = "tags,old tags\ncafé;b,p;q\nb;c,p;r\n"
    Path("t.csv").write_text(text, "cp1252")
    done = command("complete t.csv --report t.html")
    for said in (done.out, Path("t.html").read_text("utf-8")):
        assert said.count("cp1252") == 1 and "--encoding" in said
        assert "instead, use --tags." in said and "--keep-rate or" in said


@pytest.mark.parametrize(
    "part",
    ["_atomic.py", "datasets/**/*.py", "suggestions/*.py"],
)
def test_only_the_command_knows_flags(part):
    for path in Path(mlnotes.__file__).parent.glob(part):
        assert not re.search(r"--[a-z]", path.read_text("utf-8")), path
