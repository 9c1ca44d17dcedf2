"""WELL: weak label learning (Sun, Zhang and Zhou, 2010)."""

from mlnotes.well.estimator import WELL

__all__ = ["WELL"]
