"""Completing labels with probabilities."""

from mlnotes.completion.estimator import LabelCompleter

__all__ = ["LabelCompleter"]
