"""The browser that prints the PDF is found where its installer puts it."""

import os
from pathlib import Path

import pytest

from book._ext.browser import find_chromium


@pytest.mark.skipif(os.name != "posix", reason="needs file modes")
@pytest.mark.parametrize(
    ("variable", "program"),
    [
        ("PATH", "google-chrome-stable"),
        ("PATH", "microsoft-edge"),
        (
            "HOME",
            "Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
        ),
        ("HOME", "Applications/Chromium.app/Contents/MacOS/Chromium"),
        ("LOCALAPPDATA", "Google/Chrome/Application/chrome.exe"),
        ("PROGRAMFILES", "Google/Chrome/Application/chrome.exe"),
        ("PROGRAMFILES(X86)", "Microsoft/Edge/Application/msedge.exe"),
    ],
)
def test_it_is_found_in_its_usual_place(
    tmp_path, monkeypatch, variable, program
):
    monkeypatch.setenv("PATH", str(tmp_path / "empty"))
    if find_chromium():
        pytest.skip("this machine has a browser outside PATH")
    monkeypatch.setenv(variable, str(tmp_path))
    path = tmp_path / program
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(0o755)
    assert Path(find_chromium()) == path
