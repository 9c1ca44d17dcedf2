"""The protocols of both papers, and their tables."""

from mlnotes.experiments.reproduction import reproduce

__all__ = ["reproduce"]
