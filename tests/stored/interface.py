"""Describe the public interface: the API page's names, and the flags."""

import argparse
import inspect
import re
from importlib import import_module
from pathlib import Path
from unittest import mock

from mlnotes.cli import main

API_PAGE = Path(__file__).parents[2] / "book" / "api.md"


def find(name):
    """The object with this dotted name, reached as a user would reach it."""
    found = import_module("mlnotes")
    for part in name.split(".")[1:]:
        if inspect.ismodule(found) and not hasattr(found, part):
            import_module(f"{found.__name__}.{part}")
        found = getattr(found, part)
    return found


def parameters(thing):
    """Name, kind and default of each parameter; None for a property."""
    if not callable(thing):
        return None
    return [
        [
            p.name,
            p.kind.name,
            None if p.default is p.empty else repr(p.default),
        ]
        for p in inspect.signature(thing).parameters.values()
    ]


def names():
    """The parameters of every name on the API page, and of its methods."""
    listed = []
    page = API_PAGE.read_text(encoding="utf-8")
    for kind, name in re.findall(r"\.\. auto(\w+):: (\S+)", page):
        members = find(name).__all__ if kind == "module" else []
        listed += [f"{name}.{member}" for member in members] or [name]
    for name in list(listed):
        if inspect.isclass(cls := find(name)):
            ours = [c for c in cls.__mro__ if c.__module__[:7] == "mlnotes"]
            listed += [
                f"{name}.{member}"
                for member in sorted({m for c in ours for m in vars(c)})
                if not re.match(r"_|set_\w+_request", member)
                and isinstance(
                    getattr(cls, member), property | type(parameters)
                )
            ]
    return {name: parameters(find(name)) for name in listed}


def flags():
    """How each flag of each command is parsed."""
    with mock.patch.object(
        argparse.ArgumentParser,
        "parse_args",
        autospec=True,
        side_effect=SystemExit,
    ) as parse:
        main([])
    return dict(_flags_of(parse.call_args.args[0], "mlnotes"))


def _flags_of(parser, command):
    for action in parser._actions:
        if isinstance(action.choices, dict):
            for name, subparser in action.choices.items():
                yield from _flags_of(subparser, f"{command} {name}")
            continue
        for flag in action.option_strings or [action.dest]:
            how = [type(action).__name__, action.nargs, action.default]
            choices = list(action.choices or [])
            yield f"{command} {flag}", {"how": how, "choices": choices}
