"""Give an unpickled estimator the attributes that its release lacked."""

import inspect
from importlib import import_module
from typing import Any

import numpy as np


def upgrade(estimator: Any) -> None:
    """A newer parameter gets its default, and a completer its new parts."""
    if type(estimator).__name__ == "GLOCAL":  # release 0.2.0's objective
        vars(estimator).setdefault("latent_weight", 1.0)
        vars(estimator).setdefault("centre", False)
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
    if hasattr(estimator, "n_blocks_"):  # WELL's scores were the relaxed f
        vars(estimator).setdefault("relaxed_", estimator.scores_)
    model: Any = getattr(estimator, "_model", None)
    if hasattr(getattr(model, "amount", None), "habit"):
        _upgrade_amount(vars(model.amount))
        _upgrade_ranking(vars(model))


def _upgrade_amount(state: dict[str, Any]) -> None:
    """Release 0.2.0 had strings for the mechanism and the empty rows."""
    mechanisms = import_module("mlnotes.completion.mechanisms").MECHANISMS
    kinds = import_module("mlnotes.completion.empty_rows").KINDS
    # Once fitted, "by-label" scores as "independent" does.
    habit, old = state.pop("habit"), state["untagged"]
    state["mechanism"] = mechanisms.get(habit, mechanisms["independent"])()
    state["untagged"] = kinds[old.kind](old.factors, old.certainty)


def _upgrade_ranking(state: dict[str, Any]) -> None:
    """Fold release 0.2.0's further table and scales into today's weights."""
    tables, weights = state["tables"], state["weights"]
    low_rank = vars(tables).pop("low_rank")
    tables.pairs = weights[3] * tables.pairs + weights[4] * low_rank
    state["weights"] = np.r_[weights[:3], 1, weights[5]].astype(np.float32)
    stack = state["stack"]
    names = stack.weights[2 + 2 * len(stack.regressions) :].reshape(-1, 3)
    names *= np.array([4, 1, 0.5], dtype=np.float32)
    state["familiarity"] = _all_familiar


def _all_familiar(items: Any) -> np.ndarray:
    return np.ones(items.views[0].shape[0])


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
