"""Check the arguments of `LabelCompleter`, and read them as assumptions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mlnotes._checks import (
    check_choice,
    check_rates,
    check_share,
)
from mlnotes._labels import keep_rate_for
from mlnotes._typing import Array, Matrix, MatrixLike
from mlnotes.completion.mechanisms import MECHANISMS, ByLabel, Mechanism


@dataclass(frozen=True)
class Assumptions:
    """What the user says about the missing labels.

    ``rate`` is the share of all true labels that is observed, if it is given.
    ``untagged`` is "auto", "backlog" or "checked".
    """

    mechanism: Mechanism
    rate: float | None
    untagged: str

    @property
    def fixes_amount(self) -> bool:
        """Whether no keep rate is left to guess."""
        return self.mechanism.fixes_amount or self.rate is not None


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

    ``absent`` marks the entries of those labels that are a known "no".
    """
    missingness, untagged = params["missingness"], params["untagged"]
    check_choice(untagged, "untagged", ["auto", "backlog", "checked"])
    if untagged == "auto" and len(used) == 1 and Y.nnz:
        untagged = "checked"  # an empty row is the only way to say no
    has_no = absent.any(axis=1)
    looked_at = has_no | (np.diff(Y.indptr) > 0)
    if untagged == "auto" and has_no.any() and looked_at.all():
        untagged = "checked"  # a row with a "no" was looked at
    rate = _given_rate(params["keep_rate"], params["labels_per_row"], Y)
    if isinstance(missingness, str):
        check_choice(missingness, "missingness", MECHANISMS)
        if (missingness, params["untagged"]) == ("stopped", "checked"):
            raise ValueError(
                "With missingness=stopped, only the items without a tag lack "
                "any, so untagged=checked leaves nothing to find."
            )
        return Assumptions(MECHANISMS[missingness](), rate, untagged)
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
    return Assumptions(ByLabel(rates[used]), None, untagged)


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
    return keep_rate_for(per_row, Y, "labels_per_row") or None
