"""The version of the files that a run leaves, and the check of it."""

import json
from pathlib import Path
from typing import Any

FORMAT = 1


def read_settings(path: Path) -> dict[str, Any]:
    """A ``run.json``; empty if there is none that can be read."""
    try:
        stored = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    check_format(stored, path)
    return stored if isinstance(stored, dict) else {}


def check_format(stored: Any, path: Path) -> None:
    """Refuse JSON from ``path`` that states a format other than `FORMAT`."""
    if isinstance(stored, dict) and stored.get("format", FORMAT) != FORMAT:
        raise ValueError(
            f"{path} has format {stored['format']!r}, and this version of "
            f"mlnotes reads format {FORMAT}. Upgrade mlnotes, or use another "
            "folder."
        )
