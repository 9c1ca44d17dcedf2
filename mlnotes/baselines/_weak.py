"""What the baselines that complete their training labels share."""

import numpy as np

from mlnotes._base import MultiLabelClassifier
from mlnotes._typing import Array


class WeakLabelClassifier(MultiLabelClassifier):
    """A classifier whose ``fit`` sets ``scores_`` and ``transduction_``."""

    def _complete(self, Y: Array, scores: Array, added: Array) -> None:
        """Record the scores, and add labels without removing any."""
        self.scores_ = scores
        self.transduction_ = np.logical_or(Y, added).astype(int)
