"""All that exists only so that earlier releases' pickles open.

A pickle names each class by its module. When Python finds no such module,
the finder here supplies one that hands out the names from their new homes.
"""

import sys
from functools import partial
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

# Under "mlnotes.": each old module, and its new name or that of each class.
MOVED: dict[str, str | dict[str, str]] = {
    # Release 0.1.0
    "completion.bases": {
        "KernelBasis": "_legacy.kernel_basis.UnorderedKernelBasis",
        "WordBasis": "completion.ranking.design_matrix.WordBasis",
    },
    "completion.chance": "_legacy.completer",
    "completion.clues": "_legacy.completer",
    "completion.counts": "_legacy.completer",
    "completion.recipe": "_legacy.completer",
    "completion.scaling": {"Scaling": "_legacy.scalers.CompleterScaler"},
    "lrc.scaling": {"Scaler": "_legacy.scalers.TunedScaler"},
    "lrc.statistics": "regression.statistics",
    "datasets.table": {},
    "datasets.table.features": "features.table",
    "datasets.table.text": "features.text",
    "experiments.output": "experiments.papers.reproduction",
    # Release 0.2.0
    "completion.cooccurrence": "completion.ranking.cooccurrence",
    "completion.decisions": "completion.calibration",
    "completion.design_matrix": "completion.ranking.design_matrix",
    "completion.from_features": "completion.ranking.features",
    "completion.how_many": {
        "IndependentLoss": "completion.hidden_counts.IndependentCounts",
        "Quota": "completion.hidden_counts.QuotaCounts",
    },
    "completion.items": "completion.ranking.items",
    "completion.untagged": {"Untagged": "completion.empty_rows.Backlog"},
    "experiments.comparison": "experiments.results",
    "experiments.leaderboard_controls": "experiments.controls",
    "experiments.result_files": "experiments.papers.reproduction",
}


class _MovedModules:
    @staticmethod
    def find_spec(name: str, *_: Any) -> ModuleSpec | None:
        package, _dot, module = name.partition(".")
        if package != "mlnotes" or module not in MOVED:
            return None
        loader: Any = _MovedModules
        return ModuleSpec(name, loader, is_package=True)

    @staticmethod
    def create_module(spec: ModuleSpec) -> None:
        return None

    @staticmethod
    def exec_module(module: ModuleType) -> None:
        moved = MOVED[module.__name__.partition(".")[2]]
        if isinstance(moved, str):
            new = import_module(f"mlnotes.{moved}")
            vars(module)["__getattr__"] = partial(getattr, new)
            return
        for name, path in moved.items():
            home, _, new_name = f"mlnotes.{path}".rpartition(".")
            setattr(module, name, getattr(import_module(home), new_name))


def install() -> None:
    """Answer for the moved modules, after every ordinary finder."""
    finder: Any = _MovedModules
    if finder not in sys.meta_path:
        sys.meta_path.append(finder)
