"""WELL: weak label learning (Sun, Zhang and Zhou, 2010)."""

from mlnotes.well.estimator import WELL
from mlnotes.well.tuned import WELLCV

__all__ = ["WELL", "WELLCV"]
