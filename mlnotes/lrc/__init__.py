"""ML-LRC: low-rank label correlations (Xu et al., 2014)."""

from mlnotes.lrc.estimator import MLLRC
from mlnotes.lrc.tuned import MLLRCCV

__all__ = ["MLLRC", "MLLRCCV"]
