"""The ``mlnotes`` command: argument parsing and printing only.

`entry` parses the `options`, and only then imports the command's module, so
that ``--help`` answers at once. Each of `complete`, `info` and `reproduce` has
a function ``run`` of the parsed arguments. `reading` describes an input file,
and `flags` turns the library's keywords into flags. No other package knows a
flag.
"""

from mlnotes.cli.entry import main

__all__ = ["main"]
