"""Dispatch to a subcommand, and turn every failure into one line."""

import argparse
import io
import os
import sys
import warnings
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from importlib.metadata import version
from typing import Any, NoReturn

from mlnotes.cli import options
from mlnotes.cli.flags import with_flags

FAILED, MISUSED, INTERRUPTED, PIPE_CLOSED = 1, 2, 130, 141


def main(argv: Sequence[str] | None = None) -> int:
    """Run the ``mlnotes`` command and return its exit status.

    Set the environment variable ``MLNOTES_DEBUG`` to see tracebacks.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    args = argparse.Namespace()
    try:
        status = _dispatch(argv, args)
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        _say("interrupted")
        return INTERRUPTED
    except BrokenPipeError:
        # Otherwise Python complains when it flushes on the way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    except Exception as error:
        if os.environ.get("MLNOTES_DEBUG"):
            raise
        _say(f"error: {with_flags(_describe(error), args)}")
        return FAILED


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        _say(f"error: {message} (see '{self.prog} --help')")
        raise SystemExit(MISUSED)


def _dispatch(argv: Sequence[str] | None, args: argparse.Namespace) -> int:
    parser = _Parser(
        prog="mlnotes",
        description="Multi-label learning with missing labels.",
    )
    parser.add_argument(
        "--version", action="version", version=f"mlnotes {version('mlnotes')}"
    )
    commands = parser.add_subparsers(
        title="commands", metavar="COMMAND", dest="command"
    )
    options.add_complete(commands)
    options.add_info(commands)
    options.add_reproduce(commands)
    try:
        parser.parse_args(argv, args)
        if not args.command:
            parser.print_help()
            return MISUSED
        with warnings.catch_warnings():
            warnings.showwarning = partial(_show_warning, args)
            return import_module(f"mlnotes.cli.{args.command}").run(args)
    except SystemExit as stop:
        return int(stop.code or 0)


def _describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename and error.strerror:
        return f"{error.filename}: {error.strerror}"
    if isinstance(error, MemoryError):
        return str(error) or "out of memory"
    if isinstance(error, ValueError | OSError | ImportError):
        return str(error)
    return (
        f"unexpected {type(error).__name__}: {error} "
        "(set MLNOTES_DEBUG=1 for a traceback)"
    )


def _show_warning(
    args: argparse.Namespace, message: Any, *details: Any, **more: Any
) -> None:
    _say(f"warning: {with_flags(str(message), args)}")


def _say(message: str) -> None:
    print("mlnotes:", " ".join(message.splitlines()), file=sys.stderr)
