"""Which estimators can be given labels with unknown entries (NaN)."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from mlnotes._base import MultiLabelClassifier
from mlnotes._typing import Array

# The column that marks a method which was given 0 in their place.
AS_ZERO = "unknown_as_zero"


def takes(model: Any, Y: Array) -> bool | None:
    """Whether it can leave the NaN of Y out; None if it does not say.

    A pipeline answers as its last step, and a search as all its candidates.
    """
    unknown = np.isnan(Y)
    if not unknown.any():
        return True
    if (declared := getattr(model, "accepts_unknown", None)) is not None:
        whole_rows = np.array_equal(unknown.any(axis=1), unknown.all(axis=1))
        is_ours = isinstance(model, MultiLabelClassifier)
        return bool(declared or (whole_rows and is_ours))
    if isinstance(model, Pipeline):
        return takes(model[-1], Y)
    for name in "param_grid", "param_distributions":
        if hasattr(model, name) and hasattr(model, "estimator"):
            if any(
                takes(v, Y) is False for v in _values(getattr(model, name))
            ):
                return False
            return takes(model.estimator, Y)
    return None


def _values(grids: Any) -> Iterator[Any]:
    for grid in [grids] if isinstance(grids, Mapping) else grids:
        for values in grid.values():
            yield from values if isinstance(values, list | tuple) else ()
