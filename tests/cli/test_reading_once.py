"""Each input is read once, so it may be a pipe, or change during the run."""

import io
import os
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest
from scipy.io import savemat

from mlnotes.suggestions import methods

ROWS = [["id", "tags"]] + [
    [f"r{k}", ["a;b", "c;d"][k % 2] if k > 3 else "ac"[k % 2]]
    for k in range(100)
]


def workbook(rows):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(stream)
    return stream.getvalue()


def matlab():
    stream = io.BytesIO()
    savemat(stream, {"X": [[1], [2], [3]], "Y": [[1, 0], [0, 1], [1, 1]]})
    return stream.getvalue()


ARFF = (
    b"@relation t\n@attribute x real\n@attribute a {0,1}\n"
    b"@attribute b {0,1}\n@data\n1,1,0\n2,0,1\n3,1,1\n"
)
FORMATS = {
    "csv": (b"tags\na\nb\na;b\n", ""),
    "tsv": (b"x\ttags\n5\ta\n2\tb\n3\ta,b\n", ""),
    "xlsx": (workbook([["tags"], ["a"], ["b"], ["a;b"]]), ""),
    "json lines": (b'{"tags":["a"]}\n{"tags":["b"]}\n{"tags":["a","b"]}', ""),
    "json": (b'[{"tags":["a"]},{"tags":["b"]},{"tags":["a","b"]}]', ""),
    "arff": (ARFF, "--labels a,b"),
    "counted arff": (ARFF, "--labels -2"),
    "libsvm": (b"0 1:1\n1 1:2\n0,1 1:3\n", ""),
    "extreme": (b"3 1 2\n0 0:1\n1 0:2\n0,1 0:3\n", ""),
    "matlab": (matlab(), ""),
}
posix = pytest.mark.skipif(os.name != "posix", reason="needs /dev/fd")


@posix
@pytest.mark.parametrize("name", FORMATS)
def test_every_format_is_read_from_a_pipe(command, name):
    content, options = FORMATS[name]
    reader, writer = os.pipe()
    os.write(writer, content)
    os.close(writer)
    out = command(f"info /dev/fd/{reader} {options}").out
    os.close(reader)
    assert "1.333 labels a row, 4 in all" in out


@posix
def test_a_workbook_is_completed_from_standard_input(tmp_path):
    line = "-m mlnotes complete /dev/stdin --tags-per-item 2 --completed"
    subprocess.run(
        [sys.executable, *line.split(), tmp_path / "out.xlsx"],
        input=workbook(ROWS),
        check=True,
    )
    assert_completed(tmp_path / "out.xlsx")


def assert_completed(path):
    rows = list(openpyxl.load_workbook(path).active.values)[1:]
    assert rows == [(f"r{k}", ["a;b", "c;d"][k % 2]) for k in range(100)]


@pytest.mark.parametrize("fate", ["sorted", "deleted"])
def test_a_workbook_may_change_during_the_run(command, monkeypatch, fate):
    path, complete = Path("in.xlsx"), methods.complete
    path.write_bytes(workbook(ROWS))

    def meanwhile(*args, **options):
        path.unlink()
        if fate == "sorted":
            path.write_bytes(workbook(ROWS[:1] + ROWS[:0:-1]))
        return complete(*args, **options)

    monkeypatch.setattr(methods, "complete", meanwhile)
    command("complete in.xlsx --tags-per-item 2 --completed out.xlsx")
    assert_completed("out.xlsx")
