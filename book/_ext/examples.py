"""Begin each example of the API page with the imports that it needs.

A doctest may use its module's names. A reader who copies it has none.
"""

import ast
import doctest
import inspect
import sys
from collections.abc import Iterator
from typing import Any

from sphinx.application import Sphinx


def free_names(source: str) -> set[str]:
    """Return the names that the code reads and never binds."""
    read, bound = set(), set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Name):
            (read if isinstance(node.ctx, ast.Load) else bound).add(node.id)
        elif isinstance(node, ast.alias):
            bound.add(node.asname or node.name)
    return read - bound


def imports(names: set[str], home: dict[str, Any], path: str) -> Iterator[str]:
    """Import the names that ``home`` has, by the public path if possible."""
    while path not in sys.modules:
        path = path.rpartition(".")[0]
    for name in sorted(names & set(home)):
        value = home[name]
        if inspect.ismodule(value):
            alias = "" if value.__name__ == name else f" as {name}"
            yield f"import {value.__name__}{alias}"
        elif getattr(sys.modules[path], name, None) is value:
            yield f"from {path} import {name}"
        else:
            module = getattr(value, "__module__", home["__name__"])
            yield f"from {module} import {name}"


def add_imports(
    app: Sphinx,
    what: str,
    path: str,
    item: Any,
    options: Any,
    lines: list[str],
) -> None:
    examples = doctest.DocTestParser().get_examples("\n".join(lines))
    if examples:
        names = free_names("".join(example.source for example in examples))
        needed = imports(names, vars(inspect.getmodule(item)), path)
        first = examples[0]
        lines[first.lineno : first.lineno] = [
            f"{' ' * first.indent}>>> {line}"
            for line in sorted(needed, key=lambda line: line[0] == "f")
        ]


def setup(app: Sphinx) -> dict[str, bool]:
    app.setup_extension("sphinx.ext.autodoc")
    app.connect("autodoc-process-docstring", add_imports)
    return {"parallel_read_safe": True}
