"""ML-LRC: low-rank label correlations (Xu et al., 2014)."""

from mlnotes.lrc.estimator import MLLRC

__all__ = ["MLLRC"]
