"""The ``mlnotes`` command: argument parsing and printing only.

Each subcommand is a module whose ``add_parser(subparsers)`` sets ``run``, a
function of the parsed arguments. It imports the numerical libraries inside
``run``, so that ``--help`` answers at once.

``entry`` dispatches and reports failures, ``reading`` has the options for
input files, and ``flags`` turns the library's keywords into flags. No other
package knows a flag.
"""

from mlnotes.cli.entry import main

__all__ = ["main"]
