"""The layers of the package."""

import ast
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import mlnotes

ROOT = Path(mlnotes.__file__).parent


def imports():
    """Each module, and the package's modules that it imports."""
    paths = {
        ".".join(
            path.relative_to(ROOT.parent).with_suffix("").parts
        ).removesuffix(".__init__"): path
        for path in ROOT.rglob("*.py")
    }
    graph = {name: set() for name in paths}
    for name, path in paths.items():
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                graph[name] |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                for alias in node.names:
                    child = f"{node.module}.{alias.name}"
                    graph[name].add(child if child in paths else node.module)
    return {name: used & set(paths) for name, used in graph.items()}


def test_there_is_no_import_cycle():
    order = list(TopologicalSorter(imports()).static_order())
    assert order.index("mlnotes.optim") < order.index("mlnotes.lrc")


def test_the_optimisers_know_nothing_of_labels():
    allowed = ("mlnotes.optim", "mlnotes._checks", "mlnotes._typing")
    for name, used in imports().items():
        if name.startswith("mlnotes.optim"):
            assert all(module.startswith(allowed) for module in used), name


def test_importing_the_package_loads_no_heavy_library():
    code = "from mlnotes import *; import sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert not {"cvxpy", "matplotlib", "dask"} & set(loaded.split())
