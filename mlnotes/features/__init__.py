"""From raw columns to features: scaling, tables and text."""

from mlnotes.features.table import TableFeatures

__all__ = ["TableFeatures"]
