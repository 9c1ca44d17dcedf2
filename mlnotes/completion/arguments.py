"""Check the arguments of `LabelCompleter`, and read them as assumptions."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from mlnotes._checks import (
    check_choice,
    check_rates,
    check_share,
    check_weight,
)
from mlnotes._typing import Array, Matrix, MatrixLike
from mlnotes.completion.habits import HABITS, Assumptions


def names_of(
    y: MatrixLike, label_names: Sequence[str] | None, c: int
) -> list[str] | None:
    """Return the names that are given, or else those of y's columns."""
    if label_names is None:
        if not isinstance(y, pd.DataFrame):
            return None
        return list(y) if all(isinstance(name, str) for name in y) else None
    if isinstance(label_names, str) or len(label_names) != c:
        raise ValueError(f"label_names needs one name for each of {c} labels.")
    names = list(map(str, label_names))
    is_reordered = isinstance(y, pd.DataFrame) and set(y) == set(names)
    return list(y) if is_reordered else names


def assumptions(
    params: dict[str, Any],
    Y: Matrix,
    absent: Array,
    names: list[str] | None,
    used: Array,
) -> Assumptions:
    """Read the parameters, for the labels of Y that are ``used``.

    ``absent`` marks the cells of those labels that are a known "no".
    """
    missingness, untagged = params["missingness"], params["untagged"]
    check_choice(untagged, "untagged", ["auto", "backlog", "checked"])
    if untagged == "auto" and len(used) == 1 and Y.nnz:
        untagged = "checked"  # an empty row is the only way to say no
    has_no = absent.any(axis=1)
    looked_at = has_no | (np.diff(Y.indptr) > 0)
    if untagged == "auto" and has_no.any() and looked_at.all():
        untagged = "checked"  # whoever said no has looked at the row
    rate = _given_rate(params["keep_rate"], params["labels_per_row"], Y)
    if isinstance(missingness, str):
        check_choice(missingness, "missingness", ["auto", *HABITS])
        if (missingness, params["untagged"]) == ("stopped", "checked"):
            raise ValueError(
                "With missingness=stopped, only the items without a tag lack "
                "any, so untagged=checked leaves nothing to find."
            )
        habit = None if missingness == "auto" else missingness
        return Assumptions(habit, rate, None, untagged)
    if rate is not None:
        raise ValueError(
            "A rate for each label already says how many are missing: leave "
            "out keep_rate and labels_per_row."
        )
    if isinstance(missingness, pd.Series) and names:
        missingness = missingness.to_dict()
    if isinstance(missingness, Mapping):
        missingness = _in_order(missingness, names)
    rates = check_rates(missingness, Y.shape[1], "missingness")
    return Assumptions("by-label", None, rates[used], untagged)


def _in_order(rates: Mapping[str, float], names: list[str] | None) -> list:
    if names is None:
        raise ValueError("Rates by name need label_names, to match them to.")
    if odd := set(rates) ^ set(names):
        raise ValueError(
            "missingness needs a rate for each label and for no other; they "
            f"differ in {min(odd, key=str)!r}."
        )
    return [rates[name] for name in names]


def _given_rate(rate: Any, per_row: Any, Y: Matrix) -> float | None:
    """Return the keep rate that the arguments fix, if they do."""
    if isinstance(rate, str) and rate != "auto":
        raise ValueError(f"keep_rate is 'auto' or a number, got {rate!r}.")
    if not isinstance(rate, str):
        if per_row is not None:
            raise ValueError("Give keep_rate or labels_per_row, not both.")
        check_share(rate, "keep_rate")
        return float(rate)
    if per_row is None:
        return None
    check_weight(per_row, "labels_per_row", positive=True)
    shown, c = Y.nnz / Y.shape[0], Y.shape[1]
    if not shown - 0.005 <= per_row <= c:
        raise ValueError(
            f"labels_per_row is {per_row:g}, but it must lie between the "
            f"{shown:.2f} labels that a row already shows on average and "
            f"the {c} that exist."
        )
    return min(shown / per_row, 1.0) or None
