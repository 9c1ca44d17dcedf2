"""The library's messages name keywords; the command's name its flags."""

import argparse
import re

_QUOTED = r"""(?<!\w)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""


def flag_of(keyword: str) -> str:
    """Return the flag that stands for a keyword."""
    return "-o" if keyword == "output" else "--" + keyword.replace("_", "-")


def with_flags(message: str, args: argparse.Namespace) -> str:
    """Spell a command's options as flags, but not in paths or quotations.

    >>> args = argparse.Namespace(header_row=None)
    >>> with_flags("Use header_row=0, not 'header_row=1'.", args)
    "Use --header-row 0, not 'header_row=1'."
    """
    keywords = "|".join(vars(args).keys() - {"file", "paper", "command"})
    typed = [v for v in vars(args).values() if isinstance(v, str) and "=" in v]
    kept = "|".join([*map(re.escape, typed), _QUOTED])
    return re.sub(
        rf"{kept}|(?<![\w/\\])({keywords})=(?=([^\s.,;:)])?)",
        lambda m: flag_of(m[1]) + " " * bool(m[2]) if m[1] else m[0],
        message,
    )
