"""Multi-label learning when labels are missing.

The names on the book's API page are the public interface. The other modules
hold the solvers that the chapters teach, and follow the book as it changes.
"""

from mlnotes import baselines, datasets, masks, metrics
from mlnotes.completion import LabelCompleter
from mlnotes.lrc import MLLRC, MLLRCCV
from mlnotes.well import WELL

__version__ = "0.1.0"

__all__ = [
    "MLLRC",
    "MLLRCCV",
    "WELL",
    "LabelCompleter",
    "baselines",
    "datasets",
    "masks",
    "metrics",
]
