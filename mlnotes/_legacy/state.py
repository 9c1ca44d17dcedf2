"""Give an unpickled estimator the attributes that its release lacked."""

import inspect
from importlib import import_module
from typing import Any

import numpy as np


def upgrade(estimator: Any) -> None:
    """A newer parameter gets its default, and a completer its new parts."""
    parameters = inspect.signature(type(estimator)).parameters
    for name, parameter in parameters.items():
        if parameter.default is not parameter.empty:
            vars(estimator).setdefault(name, parameter.default)
    if hasattr(estimator, "classes_") and not hasattr(estimator, "_n_labels"):
        estimator._n_labels = len(estimator.classes_)
        if estimator._n_labels == 1:
            estimator.classes_ = np.array([[0, 1]])
    # Release 0.1.0 kept a column for every label, also an unused one.
    needs_it = hasattr(estimator, "_sums") or hasattr(estimator, "_recipe")
    if needs_it and not hasattr(estimator, "_used"):
        estimator._used = np.arange(estimator._n_labels)
    if hasattr(estimator, "_recipe"):
        _upgrade_completer(vars(estimator))
    amount = getattr(getattr(estimator, "_model", None), "amount", None)
    if hasattr(amount, "habit"):
        _upgrade_amount(vars(amount))


def _upgrade_amount(state: dict[str, Any]) -> None:
    """Release 0.2.0 had strings for the mechanism and the empty rows."""
    mechanisms = import_module("mlnotes.completion.mechanisms").MECHANISMS
    kinds = import_module("mlnotes.completion.empty_rows").KINDS
    # Once fitted, "by-label" scores as "independent" does.
    habit, old = state.pop("habit"), state["untagged"]
    state["mechanism"] = mechanisms.get(habit, mechanisms["independent"])()
    state["untagged"] = kinds[old.kind](old.factors, old.certainty)


def _upgrade_completer(state: dict[str, Any]) -> None:
    """Its old parts take the places of today's, and score as they did."""
    # By name, since that module imports the estimators, which import this.
    parts = import_module("mlnotes._legacy.completer")
    recipe = state.pop("_recipe")
    recipe.basis = state.pop("_basis")
    given = state["keep_rate"] != "auto" or state["labels_per_row"] is not None
    is_quota = isinstance(recipe.count, parts.Quota)
    state.update(
        _model=recipe,
        _describer=parts.Describer(state.pop("_scaling")),
        _calibration=None,
        amount_="given" if given else "guessed",
        missing_=None,
        missingness_="quota" if is_quota else "independent",
        untagged_="checked",
        n_untagged_=int(np.sum(~np.any(state["scores_"] == 1, axis=1))),
        backlog_check_=None,
    )
