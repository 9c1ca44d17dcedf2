"""What an estimator's tuning chose, and whether its grid was wide enough."""

from collections.abc import Iterator, Mapping
from numbers import Real
from typing import Any

from mlnotes.metrics import unwrapped

CHOSEN, AT_EDGE = "chosen", "at_edge"
# The attributes in which the package's own searches leave their choices.
_SELF_TUNED = (
    *("scaling_", "kernel_", "width_", "neighbours_", "penalty_"),
    *("lambda1_", "lambda2_", "lambda3_"),
)


def choices(model: Any) -> dict[str, str]:
    """A fitted model's choices, and those at an end of their grid, as text.

    Examples
    --------
    >>> from types import SimpleNamespace
    >>> grid = {"k": [1, 2, 4], "C": [1, 2, 4]}
    >>> choices(SimpleNamespace(grid=grid, best_params_={"k": 2, "C": 4}))
    {'chosen': 'k=2; C=4', 'at_edge': 'C=4'}
    """
    chosen: dict[str, Any] = {}
    edges = {}
    for layer in unwrapped(model):
        for name, value in getattr(layer, "best_params_", {}).items():
            chosen[name], tried = value, set(_numbers_tried(layer, name))
            if len(tried) > 1 and value in (min(tried), max(tried)):
                edges[name] = value
        for attribute in _SELF_TUNED:
            value = getattr(layer, attribute, None)
            given = getattr(layer, attribute[:-1], "auto")
            is_open = isinstance(given, str) and given == "auto"
            if is_open and isinstance(value, Real | str):
                chosen[attribute[:-1]] = value
    return {CHOSEN: _as_text(chosen), AT_EDGE: _as_text(edges)}


def _numbers_tried(search: Any, name: str) -> Iterator[Any]:
    grids: Any = getattr(search, "grid", getattr(search, "param_grid", []))
    for grid in [grids] if isinstance(grids, Mapping) else grids:
        for value in grid.get(name, ()):
            if isinstance(value, Real) and not isinstance(value, bool):
                yield value


def _as_text(settings: dict[str, Any]) -> str:
    return "; ".join(
        f"{name}={value:.6g}"
        if isinstance(value, float)
        else f"{name}={value}"
        for name, value in settings.items()
    )
