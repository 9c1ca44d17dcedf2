"""Read a file as the flags say, and give an account of the reading."""

import argparse
import re

from mlnotes.cli.flags import with_flags
from mlnotes.cli.options import READING_OPTIONS
from mlnotes.suggestions.collection import Collection


def read_collection(path: str, args: argparse.Namespace) -> Collection:
    """Read a file as the flags say."""
    return Collection.read(
        path, **{k: getattr(args, k) for k in READING_OPTIONS}
    )


def describe_columns(
    collection: Collection, args: argparse.Namespace
) -> list[str]:
    """Return lines that say what each column was taken to be."""
    lines = []
    for role, names in collection.columns_by_role().items():
        most = 30 if role == "label" else 12
        lines.append(f"  {role + ':':<12} {listing(names, most)}")
    return lines + describe_notes(collection, args)


def describe_notes(
    collection: Collection, args: argparse.Namespace
) -> list[str]:
    """Return lines that say what the reader decided on the way."""
    notes = (with_flags(note, args) for note in collection.notes)
    return [f"  {printable(note, 1000)}" for note in notes]


def listing(names: list[str], most: int) -> str:
    """Join names; of a long list, show the first few and the last."""
    if len(names) <= most:
        return ", ".join(map(printable, names))
    shown = [*names[: most // 2], "...", names[-1]]
    return f"{listing(shown, most + 2)} ({len(names):,} in all)"


def printable(text: str, most: int = 200) -> str:
    """Keep a user's text to one line that cannot command the terminal."""
    text = re.sub(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e]+", " ", text)
    return text if len(text) <= most else text[: most - 3] + "..."
