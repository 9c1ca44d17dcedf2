"""What the baselines that complete their training labels share."""

from typing import Any

import numpy as np

from mlnotes._base import MultiLabelClassifier
from mlnotes._checks import check_weight
from mlnotes._typing import Array


class WeakLabelClassifier(MultiLabelClassifier):
    """A classifier whose ``fit`` sets ``scores_`` and ``transduction_``."""

    def _complete(self, Y: Array, scores: Array, added: Array) -> None:
        """Record the scores, and add labels without removing any."""
        self.scores_ = scores
        self.transduction_ = np.logical_or(Y, added).astype(int)


def check_share(value: Any, name: str) -> None:
    """Require a number above 0 and at most 1."""
    check_weight(value, name, positive=True)
    if value > 1:
        raise ValueError(f"{name} is a share of at most 1, got {value!r}.")
