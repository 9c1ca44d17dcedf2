"""A bench for any estimators, and both papers' protocols on it."""

from mlnotes.experiments import controls, leaderboard
from mlnotes.experiments.bench import compare, sweep
from mlnotes.experiments.papers.reproduction import reproduce
from mlnotes.experiments.results import Comparison
from mlnotes.experiments.tuned import Tuned

__all__ = [
    "Comparison",
    "Tuned",
    "compare",
    "controls",
    "leaderboard",
    "reproduce",
    "sweep",
]
