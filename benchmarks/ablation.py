"""Take each part and constant out of the completer, and measure what is lost.

A constant is set to the value at which it does nothing, or else to 1. It
rewrites ``book/results/ablation.csv``.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, nullcontext
from functools import partial
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from benchmarks import cases
from benchmarks.completion import answers, judge
from benchmarks.harness import Row, write_results
from mlnotes import LabelCompleter, datasets, masks
from mlnotes._typing import Array
from mlnotes.completion import (
    amount,
    calibration,
    empty_rows,
    evidence,
    familiarity,
    hidden_counts,
    mechanisms,
    model,
)
from mlnotes.completion.ranking import (
    cooccurrence,
    cross_fitting,
    design_matrix,
    features,
    softmax,
)
from mlnotes.regression import keep_rate

Change = AbstractContextManager[Any]
# On these, an incautious guess does harm.
FRAGILE = ["emoji", "cooking", "birds"]
MASKS = cases.HABITS | {
    "large quota": lambda X, Y, seed: masks.keep_per_row(Y, 0.5, seed)
}
# Each constant's value without its effect, and the modules that hold it.
CONSTANTS: dict[str, tuple[Any, ...]] = {
    "RANK_OFFSET": (0, design_matrix),
    "NEIGHBOURS": (1, design_matrix),
    "FLOOR": (1e-6, features),
    "BEND": (0.0, features),
    "PRIOR_WEIGHT": (0.0, softmax),
    "REGULARISATION": (1e-3, softmax, calibration),
    "PSEUDO_COUNT": (1.0, cooccurrence, amount),
    "FOLDS": (2, cross_fitting),
    "BEST": (0.0, keep_rate),
    "FEWEST": (2, keep_rate, evidence, calibration),
    "PRECISION": (0.999, keep_rate),
    "STEADY": (1e-9, keep_rate),
    "LEAST_CERTAINTY": (1.0, keep_rate),
    "QUOTA_MARGIN": (1.0, evidence),
    "BACKLOG_MARGIN": (1.0, empty_rows, amount),
    "SKILL": (-np.inf, evidence),
    "FEW_LABELS": (0, evidence),
    "HIDDEN_IN_SINGLES": (np.inf, evidence),
    "UNUSUAL": (0.0, familiarity),
    "OVERLOOKED": (0.0, amount),
    "SPREAD": (1e3, calibration),
    "OFFSET_SPREAD": (calibration.SPREAD, calibration),
    "DEPTH": (0, calibration),
}


class Case(NamedTuple):
    """Labels to complete, with the arguments of the completer and of `fit`."""

    habit: str
    X: Any
    Y: Array
    truth: Array
    missingness: str = "auto"
    label_names: list[str] | None = None


def without_constant(name: str) -> Change:
    """Give a constant its value in `CONSTANTS`."""
    (value, *modules), stack = CONSTANTS[name], ExitStack()
    for module in modules:
        stack.enter_context(patch.object(module, name, value))
    return stack


def without_input(name: str) -> Change:
    """Zero one input of the stack."""
    whole = features._inputs

    def inputs(*arguments: Any) -> features.Inputs:
        return [(k, (k != name) * values) for k, values in whole(*arguments)]

    return patch.object(features, "_inputs", inputs)


def without_score(name: str) -> Change:
    """Zero one score of the softmax."""
    whole = cooccurrence.Cooccurrence.scores

    def scores(*arguments: Any) -> np.ndarray:
        found = whole(*arguments)
        found[cooccurrence.SCORES.index(name)] = 0
        return found

    return patch.object(cooccurrence.Cooccurrence, "scores", scores)


def replaced(owner: Any, name: str, value: Any) -> Callable[[], Change]:
    """A change of one attribute."""
    return partial(patch.object, owner, name, value)


INPUTS = "frequency", "ridge", "vote", "name", "rare name", "unexpected name"
CHANGES: dict[str, Callable[[], Change]] = {
    "nothing": nullcontext,
    **{f"stack: {name}": partial(without_input, name) for name in INPUTS},
    **{
        f"softmax: {name}": partial(without_score, name)
        for name in cooccurrence.SCORES
    },
    "label totals": replaced(amount, "label_factors", lambda *_: 1.0),
    "quota": replaced(evidence.Evidence, "suggests_a_quota", lambda _: False),
    "quota's excess": replaced(
        hidden_counts.QuotaCounts,
        "__call__",
        lambda _, shown, z: shown.clip(1) * 1.0,
    ),
    "lost rows": replaced(amount, "loss_explains", lambda *_: False),
    "backlog": replaced(amount, "loss_explains", lambda *_: True),
    "backlog's share": replaced(
        evidence.Evidence, "backlog_share", lambda _: 1.0
    ),
    "familiarity": replaced(
        familiarity.Familiarity,
        "__call__",
        lambda _, items: np.ones(items.views[0].shape[0]),
    ),
    "Auto.tail_odds": replaced(mechanisms.Auto, "tail_odds", 1.0),
    "LongTail.tail_odds": replaced(mechanisms.LongTail, "tail_odds", 1.0),
    **{name: partial(without_constant, name) for name in CONSTANTS},
}


def cases_of(name: str) -> Iterator[Case]:
    """A history as it is; other data under each mask, and complete."""
    if name in cases.HISTORIES:
        yield Case("real", *cases.history(name))
        return
    X, truth = cases.load(name)
    masked = {habit: mask(X, truth, 0) for habit, mask in MASKS.items()}
    yield from (Case(habit, X, Y, truth) for habit, Y in masked.items())
    yield Case("long-tail, told", X, masked["long-tail"], truth, "long-tail")
    yield Case("one label a row", X, masks.keep_per_row(truth, 0, 0), truth)
    yield Case("100 answers", X, masked["never-last"], truth)
    yield Case("complete", X, truth, truth)
    yield Case("complete, no features", None, truth, truth)
    yield Case("quota, no features", None, masked["quota"], truth)
    shuffled = X[np.random.default_rng(0).permutation(len(truth))]
    yield Case("quota, shuffled features", shuffled, masked["quota"], truth)
    if name == "cooking":
        yield from _text_cases()


def _text_cases() -> Iterator[Case]:
    """Tags that texts name; and a backlog among items of another kind."""
    data = datasets.load("cooking", progress=False)
    texts, truth = data.X[:1000], data.Y[:1000]
    Y = masks.keep_per_row(truth, 0.5, 0)
    yield Case("names", texts, Y, truth, label_names=data.label_names)
    icons = datasets.load("lucide-history").ids[::3]
    texts = [*texts.iloc[:, 0], *(name.replace("-", " ") for name in icons)]
    truth = np.pad(truth, [(0, len(icons)), (0, 0)])
    Y = truth * (np.arange(len(truth)) < 700)[:, None]
    yield Case("items of another kind", texts, Y, truth)


def outcome(case: Case) -> dict[str, float]:
    """Hidden average precision, and the change in the wrong entries.

    That change is a share of the hidden labels; if none is, of all labels.
    """
    habit, X, Y, truth, missingness, names = case
    done = LabelCompleter(self_check=False, missingness=missingness)
    done, D = done.fit(X, Y, label_names=names), None
    if habit.startswith("complete"):
        return {"wrong": done.transduction_.sum() / Y.sum() - 1}
    if habit == "100 answers":
        D = answers(done.questions(100), truth)
        done.fit(X, Y, decisions=D)
    found = judge(done.scores_, truth, Y, D)
    return {
        "average_precision": found["average_precision"],
        "wrong": found["wrong"] / found["hidden"] - 1,
    }


def run(name: str) -> list[dict[str, Any]]:
    """One record for each case and change, on one data set."""
    records = []
    for case in cases_of(name):
        same_design = _one_design()
        for removed, change in CHANGES.items():
            if _can_matter(removed, case):
                is_new = design_matrix in CONSTANTS.get(removed, ())
                with change(), _one_design() if is_new else same_design:
                    found = outcome(case)
                key = {"removed": removed, "dataset": name}
                records.append(key | {"habit": case.habit} | found)
    return records


def _can_matter(removed: str, case: Case) -> bool:
    if "name" in removed.lower():
        return case.label_names is not None
    only = {
        "SPREAD": "100 answers",
        "OFFSET_SPREAD": "100 answers",
        "DEPTH": "100 answers",
        "LongTail.tail_odds": "long-tail, told",
        "HIDDEN_IN_SINGLES": "one label a row",
    }
    if removed in only:
        return case.habit == only[removed]
    return removed == "nothing" or case.habit not in only.values()


def _one_design() -> Change:
    """Compute the design matrix of the same rows only once."""
    made, make = {}, model.Design

    def design(X: Any, _: np.random.Generator) -> Any:
        if X.shape not in made:  # with its own seed: every fit draws alike
            made[X.shape] = make(X, np.random.default_rng(0))
        return made[X.shape]

    return patch.object(model, "Design", design)


def measure() -> Iterator[Row]:
    """What each removal costs, under the masks and on the histories."""
    names = FRAGILE + cases.DEVELOPMENT + cases.HISTORIES
    runs = Parallel(-1)(delayed(run)(name) for name in names)
    table = pd.DataFrame([record for part in runs for record in part])
    write_results("ablation", table.round(4).to_dict("records"))
    table = table.set_index(["removed", "dataset", "habit"])
    for removed in list(CHANGES)[1:]:
        cost = (table.loc[removed] - table.loc["nothing"]).dropna(how="all")
        lost = -cost["average_precision"]
        is_real = lost.index.get_level_values("habit") == "real"
        for data, value in (
            ("mean of masks", lost[~is_real].mean()),
            ("mean of histories", lost[is_real].mean()),
            ("most", lost.max()),
        ):
            if not np.isnan(value):
                yield Row(f"Without {removed}: AP lost", data, value)
        more = cost["wrong"][~is_real].max()
        if not np.isnan(more):
            yield Row(f"Without {removed}: more wrong", "most", more)
