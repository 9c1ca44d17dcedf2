"""All that exists only so that earlier releases' pickles open.

A pickle names each class by its module. When Python finds no such module,
the finder here supplies one that hands out the names from their new homes.
"""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

# Under "mlnotes.": each old module, and where each of its names is now.
MOVED: dict[str, dict[str, str]] = {
    "completion.bases": {
        "KernelBasis": "_legacy.kernel_basis.UnorderedKernelBasis",
        "WordBasis": "completion.design_matrix.WordBasis",
    },
    "completion.chance": {"Chance": "_legacy.completer.Chance"},
    "completion.clues": {"Clues": "_legacy.completer.Clues"},
    "completion.counts": {
        "IndependentLoss": "_legacy.completer.IndependentLoss",
        "Quota": "_legacy.completer.Quota",
    },
    "completion.recipe": {"Recipe": "_legacy.completer.Recipe"},
    "completion.scaling": {"Scaling": "_legacy.scalers.CompleterScaler"},
    "lrc.scaling": {"Scaler": "_legacy.scalers.TunedScaler"},
    "lrc.statistics": {"Statistics": "regression.statistics.Statistics"},
    "datasets.table": {},
    "datasets.table.features": {
        "TableFeatures": "features.table.TableFeatures"
    },
    "datasets.table.text": {
        "TextWeights": "features.text.TextWeights",
        "_whole": "features.text._whole",
        "split_pieces": "features.text.split_pieces",
    },
    "experiments.output": {
        "Reproduction": "experiments.papers.reproduction.Reproduction"
    },
    "experiments.result_files": {
        "Reproduction": "experiments.papers.reproduction.Reproduction"
    },
    "experiments.comparison": {"Comparison": "experiments.results.Comparison"},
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
        for name, path in MOVED[module.__name__.partition(".")[2]].items():
            home, _, new_name = f"mlnotes.{path}".rpartition(".")
            setattr(module, name, getattr(import_module(home), new_name))


def install() -> None:
    """Answer for the moved modules, after every ordinary finder."""
    finder: Any = _MovedModules
    if finder not in sys.meta_path:
        sys.meta_path.append(finder)
