import nbformat
import pytest
from nbformat import v4

from assignments.tooling.masters import UsageError
from assignments.tooling.submissions import (
    Unreadable,
    find_submissions,
    read_submission,
)


def write(path, **metadata):
    path.parent.mkdir(parents=True, exist_ok=True)
    cells = [v4.new_markdown_cell("text"), v4.new_code_cell("x = 1")]
    notebook = v4.new_notebook(cells=cells)
    notebook.metadata.update(metadata)
    nbformat.write(notebook, path)


def test_every_visible_entry_gets_its_own_name(tmp_path):
    for name in ("a b.ipynb", "c.ipynb", "c.pdf", "d.e/x.ipynb", ".DS_Store"):
        write(tmp_path / name)
    names = list(find_submissions(tmp_path))
    assert names == ["a b", "c.ipynb", "c.pdf", "d.e"]


def test_a_missing_or_empty_folder_is_named(tmp_path):
    with pytest.raises(UsageError, match="no folder"):
        find_submissions(tmp_path / "typo")
    with pytest.raises(UsageError, match="no submissions"):
        find_submissions(tmp_path)


def test_checkpoints_and_a_private_kernel_do_no_harm(tmp_path):
    kernel = {"name": "mine", "display_name": "Mine"}
    write(tmp_path / "work.ipynb", kernelspec=kernel)
    write(tmp_path / ".ipynb_checkpoints" / "work-checkpoint.ipynb")
    notebook = read_submission(tmp_path, "04-smo")
    assert notebook.metadata.kernelspec.name == "python3"
    assert [cell.metadata.position for cell in notebook.cells] == [2]


@pytest.mark.parametrize(
    "content", [b"", b"[]", b"{}", b"\xff\xfe", b'{"nbformat": 4, "cells": 1}']
)
def test_damage_is_named(tmp_path, content):
    (tmp_path / "a.ipynb").write_bytes(content)
    with pytest.raises(Unreadable, match="damaged"):
        read_submission(tmp_path / "a.ipynb", "04-smo")


def test_another_assignment_or_two_notebooks_are_refused(tmp_path):
    write(tmp_path / "a.ipynb", otter={"assignment_name": "05-well"})
    with pytest.raises(Unreadable, match="05-well, not 04-smo"):
        read_submission(tmp_path, "04-smo")
    write(tmp_path / "b.ipynb")
    with pytest.raises(Unreadable, match="found 2"):
        read_submission(tmp_path, "04-smo")
