"""Multi-label learning when labels are missing.

The names on the book's API page are the public interface. The other modules
hold the solvers that the chapters teach, and follow the book as it changes.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mlnotes import _legacy

if TYPE_CHECKING:
    from mlnotes import (
        baselines,
        datasets,
        experiments,
        features,
        masks,
        metrics,
        optim,
        splits,
    )
    from mlnotes.completion.estimator import LabelCompleter
    from mlnotes.lrc import MLLRC, MLLRCCV
    from mlnotes.well import WELL, WELLCV

__version__ = "0.3.0"

__all__ = [
    "MLLRC",
    "MLLRCCV",
    "WELL",
    "WELLCV",
    "LabelCompleter",
    "baselines",
    "datasets",
    "experiments",
    "features",
    "masks",
    "metrics",
    "optim",
    "splits",
]

_HOMES = {
    "MLLRC": "lrc",
    "MLLRCCV": "lrc",
    "WELL": "well",
    "WELLCV": "well",
    "LabelCompleter": "completion.estimator",
}

_legacy.install()


def __getattr__(name: str) -> Any:
    # Loading on first use lets the command start without scikit-learn.
    if name not in __all__:
        raise AttributeError(f"module 'mlnotes' has no attribute {name!r}")
    module = import_module(f"mlnotes.{_HOMES.get(name, name)}")
    return getattr(module, name) if name in _HOMES else module


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
