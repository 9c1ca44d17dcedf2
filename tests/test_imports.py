"""The layers of the package, as ``docs/contributing.md`` states them."""

import ast
import re
import subprocess
import sys
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import mlnotes

ROOT = Path(mlnotes.__file__).parent
PLUMBING = {
    *("_atomic", "_blocks", "_checks", "_duplicates", "_labels"),
    *("_processes", "_sweeps", "_typing", "_unknown", "_words"),
}
FOR_METHODS = {"_base", "features", "metrics", "optim", "regression"}
METHODS = {"baselines", "completion", "lrc", "well"}
# What each part may import, besides itself and the plumbing.
ALLOWED = {
    **dict.fromkeys([*PLUMBING, "masks", "metrics", "plots", "splits"], set()),
    **dict.fromkeys(["datasets", "optim"], set()),
    "features": {"regression"},
    "regression": {"optim"},
    "_base": {"metrics"},
    **dict.fromkeys(METHODS, FOR_METHODS),
    "experiments": {"datasets", "masks", "splits", *FOR_METHODS, *METHODS},
    "suggestions": {"datasets", "plots", *FOR_METHODS, *METHODS},
    "cli": {"completion", "experiments", "suggestions"},
    "book": {"datasets"},
    "__main__": {"cli"},
    "_legacy.state": set(),
    "_legacy": {"completion", "features"},
}
EXCEPTIONS = {
    ("baselines.well_minus", "well"),
    ("datasets", "features"),  # it re-exports TableFeatures
    ("_base", "_legacy.state"),  # unpickling
}
# Within a part, from the bottom up. "" is whatever is not named.
LAYERS = {
    "completion": ["ranking", ""],
    "datasets": ["dataset input_file limits", "formats tables", ""],
    "experiments": ["_runner", "", "papers"],
}


def imports():
    """Each module, and the package's modules that it imports."""
    paths = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(
            ".__init__"
        ): path
        for path in ROOT.rglob("*.py")
    }
    del paths["__init__"]  # which only loads the others on first use
    graph = {}
    for name, path in paths.items():
        used = set()
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                used |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                assert node.level == 0, name
                for alias in node.names:
                    child = f"{node.module}.{alias.name}"
                    home = mlnotes._HOMES.get(alias.name)
                    if node.module == "mlnotes" and home:
                        child = f"mlnotes.{home}"
                    is_module = child.removeprefix("mlnotes.") in paths
                    used.add(child if is_module else node.module)
        ours = (each for each in used if each.startswith("mlnotes."))
        graph[name] = {each.removeprefix("mlnotes.") for each in ours}
    return graph


GRAPH = imports()


def part(module):
    """The folder or top-level module. `_legacy.state` imports nothing."""
    return module if module == "_legacy.state" else module.partition(".")[0]


def test_there_is_no_import_cycle():
    order = list(TopologicalSorter(GRAPH).static_order())
    assert order.index("optim") < order.index("lrc")


def test_imports_point_against_the_flow_of_data():
    upwards = {
        (name, part(module))
        for name, used in GRAPH.items()
        for module in used
        if part(module) not in {part(name), *PLUMBING, *ALLOWED[part(name)]}
    }
    assert upwards == EXCEPTIONS


def test_there_is_no_cycle_between_folders():
    parts = defaultdict(set)
    for name, used in GRAPH.items():
        parts[part(name)] |= set(map(part, used)) - {part(name)}
    order = list(TopologicalSorter(parts).static_order())
    assert order.index("datasets") < order.index("suggestions")


@pytest.mark.parametrize("folder", LAYERS)
def test_no_layer_of_a_folder_imports_a_higher_one(folder):
    layers = LAYERS[folder]
    level = {n: k for k, names in enumerate(layers) for n in names.split(" ")}
    inside = {
        name: level.get(name.split(".")[1], level[""])
        for name in GRAPH
        if name.startswith(f"{folder}.")
    }
    for name, own in inside.items():
        assert all(inside.get(used, 0) <= own for used in GRAPH[name]), name


def test_no_baseline_imports_another():
    for name, used in GRAPH.items():
        if name.startswith("baselines."):
            assert not [m for m in used if re.match(r"baselines(\.[^_]|$)", m)]


@pytest.mark.parametrize("layer", ["optim", "regression"])
def test_the_numerical_layers_know_nothing_of_labels(layer):
    for name, used in GRAPH.items():
        assert part(name) != layer or "_labels" not in used, name


def test_only_the_command_knows_its_flags():
    for path in ROOT.rglob("*.py"):
        if path.parent.name != "cli":
            text = path.read_text(encoding="utf-8")
            assert not re.findall(r"(?<![\w-])--[a-z][\w-]+", text), path


def test_importing_the_package_loads_no_heavy_library():
    code = "from mlnotes import *; import sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert not {"cvxpy", "matplotlib", "dask"} & set(loaded.split())


def test_no_pattern_repeats_a_group_possessively():
    """Python before 3.11.5, such as Debian 12's, matches those wrongly.

    An atomic group, ``(?>(?:...)*)``, means the same and works there.
    """
    for path in ROOT.rglob("*.py"):
        source = path.read_text(encoding="utf-8")
        assert not re.search(r"(?<!\\)\)[*+?]\+", source), path
