"""From raw columns to features: scaling, tables and text."""

from mlnotes.features.scaling_cv import ScalerCV
from mlnotes.features.table import TableFeatures

__all__ = ["ScalerCV", "TableFeatures"]
