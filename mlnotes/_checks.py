"""Checks of arguments and sizes, each with a message that names the cause."""

from collections.abc import Callable, Collection, Iterable, Mapping
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from mlnotes._typing import Array, Matrix

_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")

# For the methods whose cost grows faster than their labels. At this size a
# c x c matrix takes 0.8 GB, and they need many.
MAX_LABELS = 10_000
_LARGEST_FEATURE = 1e145


class TooManyLabels(MemoryError, ValueError):
    """More labels are in use than a method can take."""


def check_weight(value: Any, name: str, *, positive: bool = False) -> None:
    """Require a finite number that is non-negative, or else positive."""
    is_number = isinstance(value, Real) and np.isfinite(float(value))
    if not is_number or value < 0 or (positive and value == 0):
        kind = "positive" if positive else "non-negative"
        raise ValueError(
            f"{name} must be a finite {kind} number, got {value!r}."
        )


def check_share(value: Any, name: str, *, positive: bool = True) -> None:
    """Require a number of at most 1 that is positive, or else at least 0."""
    check_weight(value, name, positive=positive)
    if value > 1:
        raise ValueError(f"{name} is a share of at most 1, got {value!r}.")


def check_rates(
    values: Any, c: int, name: str, *, positive: bool = True
) -> Array:
    """Require a share for each of c labels, and return them as an array."""
    if np.shape(values) != (c,):
        raise ValueError(
            f"{name} needs one rate for each of the {c} labels, but has "
            f"shape {np.shape(values)}."
        )
    for j, value in enumerate(values):
        check_share(value, f"{name}[{j}]", positive=positive)
    return np.asarray(values, dtype=float)


def check_share_or_rates(
    values: Any, c: int, name: str, *, positive: bool = True
) -> Array:
    """Like `check_rates`, but one share may stand for all the labels."""
    if np.ndim(values) > 0:
        return check_rates(values, c, name, positive=positive)
    check_share(values, name, positive=positive)
    return np.full(c, float(values))


def check_count(value: Any, name: str, *, least: int = 1) -> None:
    """Require a whole number of at least ``least``."""
    if not isinstance(value, Integral) or int(value) < least:
        raise ValueError(
            f"{name} must be a whole number of at least {least}, "
            f"got {value!r}."
        )


def check_choice(value: Any, name: str, choices: Collection[str]) -> None:
    """Require one of the named options."""
    if not isinstance(value, str) or value not in choices:
        options = ", ".join(map(repr, choices))
        raise ValueError(f"{name} must be one of {options}, got {value!r}.")


def check_same_rows(X: Matrix, Y: Matrix) -> None:
    """Require a row of labels for each row of features."""
    if X.shape[0] != Y.shape[0]:
        raise ValueError(
            f"X has {X.shape[0]} rows but Y has {Y.shape[0]}: they need one "
            "row each for every sample."
        )


def check_symmetric(A: Matrix, name: str) -> None:
    """Require a square matrix that is symmetric up to rounding."""
    if A.ndim != 2 or A.shape[0] != A.shape[1]:
        raise ValueError(f"{name} must be square, got shape {A.shape}.")
    difference = abs(A - A.T)
    if difference.max() > 1e-6 * abs(A).max():
        i, j = divmod(int(difference.argmax()), A.shape[1])
        raise ValueError(
            f"{name} must be symmetric, but entry ({i}, {j}) is {A[i, j]:g} "
            f"and entry ({j}, {i}) is {A[j, i]:g}."
        )


def check_label_limit(c: int, method: str) -> None:
    """Refuse more labels in use than `MAX_LABELS`."""
    if c > MAX_LABELS:
        raise TooManyLabels(
            f"{c:,} labels are in use, and {method} takes at most "
            f"{MAX_LABELS:,}. Leave out the rarest labels."
        )


def check_magnitude(X: Matrix, names: Any = None) -> None:
    """Refuse a feature whose square, summed over the rows, would overflow."""
    if max(X.max(), -X.min()) > _LARGEST_FEATURE:
        i, j = divmod(int(abs(X).argmax()), X.shape[1])
        raise ValueError(
            f"{column_name(j, names)} of X holds {X[i, j]:g}, and numbers "
            f"beyond {_LARGEST_FEATURE:g} cannot be squared and summed. "
            "Rescale it; if that is a code for a missing value, replace it."
        )


def column_name(j: int, names: Any = None) -> str:
    """How a message begins that is about column j."""
    return f"Column {j}" if names is None else f"Column {j} ({names[j]!r})"


def require_memory(n_bytes: float, what: str, advice: str = "") -> None:
    """Raise MemoryError now, rather than be killed half-way through."""
    if n_bytes < 1e8:
        return
    available = psutil.virtual_memory().available
    if _CONTAINER_LIMIT.exists():
        limit = _CONTAINER_LIMIT.read_text().strip()
        if limit.isdigit():
            available = min(available, int(limit))
    if n_bytes > available:
        raise MemoryError(
            f"{what} needs about {n_bytes / 1e9:,.1f} GB of memory and "
            f"{available / 1e9:,.1f} GB is available. {advice}".strip()
        )


def by_name(
    given: Any, what: str, name_of: Callable[[Any], Any]
) -> dict[str, Any]:
    """Turn one thing, or a list or dictionary of them, into a dictionary.

    ``name_of`` returns a thing's own name, or anything but a text if none.
    """
    if not isinstance(given, Mapping):
        # A named tuple, such as a `Measure`, is one thing.
        is_one = isinstance(given, str) or hasattr(given, "_fields")
        is_one |= hasattr(given, "fit") or not isinstance(given, Iterable)
        things = [given] if is_one else list(given)
        given = {name_of(each): each for each in things}
        are_distinct = all(given[name_of(each)] == each for each in things)
        if not (are_distinct and all(map(_is_name, given))):
            raise ValueError(
                f"One of the {what} has no name, or two have the same. Give "
                "them as a dictionary by name."
            )
    if not given:
        raise ValueError(f"{what} is empty.")
    return {str(name): each for name, each in given.items()}


def _is_name(name: Any) -> bool:
    return isinstance(name, str) and name != "<lambda>"
