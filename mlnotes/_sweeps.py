"""The names of masks and methods that are points on a curve."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from mlnotes._checks import check_weight

_POINT = re.compile(r"(.+) \((\w+)=(-?\d+\.?\d*(?:e[-+]?\d+)?)\)", re.DOTALL)


class Point(NamedTuple):
    """One value of the parameter that is swept along a curve."""

    curve: str
    parameter: str
    value: float


def point_names(
    curve: str, parameter: str, values: Iterable[float]
) -> dict[str, float]:
    """Each value, by a name such as ``"independent (missing=0.2)"``."""
    named = {}
    for value in values if isinstance(values, Iterable) else [values]:
        if isinstance(value, str) or not hasattr(value, "__abs__"):
            raise ValueError(f"A sweep takes numbers, got {value!r}.")
        check_weight(abs(value), f"each value of {parameter}")
        named[f"{curve} ({parameter}={value:.10g})"] = value
    if not named:
        raise ValueError(f"The sweep has no value of {parameter}.")
    return named


def as_point(name: str) -> Point | None:
    """What such a name says, or None for any other.

    Examples
    --------
    >>> as_point("mine (power=1e-05)")
    Point(curve='mine', parameter='power', value=1e-05)
    """
    found = _POINT.fullmatch(name)
    return Point(found[1], found[2], float(found[3])) if found else None
