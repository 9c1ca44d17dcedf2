"""Give an unpickled estimator the attributes that its release lacked."""

import inspect
from typing import Any

import numpy as np


def upgrade(estimator: Any) -> None:
    """A newer parameter gets its default, which is the old behaviour."""
    parameters = inspect.signature(type(estimator)).parameters
    for name, parameter in parameters.items():
        if parameter.default is not parameter.empty:
            vars(estimator).setdefault(name, parameter.default)
    # Release 0.1.0 kept a column for every label, also an unused one.
    needs_it = hasattr(estimator, "_sums") or hasattr(estimator, "_recipe")
    if needs_it and not hasattr(estimator, "_used"):
        estimator._used = np.arange(len(estimator.classes_))
