"""The experiments of Sun, Zhang and Zhou, AAAI 2010."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.preprocessing import FunctionTransformer

from mlnotes import datasets, masks, metrics
from mlnotes._labels import as_observed
from mlnotes._typing import Array
from mlnotes.experiments._runner.jobs import Job, Runner
from mlnotes.experiments._runner.worker import FINISHED
from mlnotes.experiments.papers.protocol import (
    PaperData,
    Parameters,
    Protocol,
    unit_rows,
)
from mlnotes.experiments.papers.well.methods import BORROW_KEEP_RATE, METHODS
from mlnotes.experiments.sources import commonest_labels, first_rows, subset
from mlnotes.experiments.trial import Trial

MEASURES = {
    "hamming_loss": metrics.named_metric("hamming_loss"),
    "row_f1": metrics.named_metric("samples_f1"),
    "label_f1": metrics.named_metric("macro_f1"),
    "micro_f1": metrics.named_metric("micro_f1"),
    "hidden_ap": metrics.named_metric("hidden_average_precision"),
}
RATIOS = (0.2, 0.3, 0.4, 0.5, 0.6)

# The one ratio of the examples and of the sensitivity study.
_STUDY_RATIO = 0.3
_EXAMPLE_ROWS = 20
# Width is in multiples of the automatic one, which the others leave fixed.
_SENSITIVITY = {
    "alpha": (10, 50, 100, 200, 1000),
    "beta": (1, 5, 10, 20, 100),
    "gamma": (1, 10, 100, 1000, 10_000),
    "width": (0.8, 0.9, 1, 1.1, 1.25),
}
# Rows by their number of labels, to match the paper's 3.57 +- 0.73.
_TMC_ROWS = {3: 560, 4: 330, 5: 90, 6: 20}


class Case(NamedTuple):
    """A method on one mask of one data set."""

    source: PaperData
    method: str
    ratio: float
    seed: int

    def job(self, parameters: Parameters, **more: Any) -> Job:
        """The job that runs it with these parameters."""
        mask = {"method": self.method, "ratio": self.ratio, "seed": self.seed}
        settings = mask | {"parameters": parameters} | more
        return Job.of(complete_mask, self.source, **settings)


def load(name: str, *, progress: bool = False) -> PaperData:
    """A named data set, cut to the size that the paper used."""
    if name == "digits":
        return PaperData(name, datasets.make_digit_pictures(random_state=0))
    data = datasets.load(name, progress=progress)
    if name == "yeast":
        return PaperData(name, first_rows(data, 1500), "yeast")
    if name not in ("tmc2007_500", "corel5k"):
        return PaperData(name, data)
    data = commonest_labels(data, 15)
    counts, rng = data.Y.sum(axis=1), np.random.default_rng(0)
    if name == "corel5k":  # the mask hides nothing from a lone label
        paper, groups = "msra", [(counts >= 2, 1000)]
    else:
        paper, groups = "tmc", [(counts == k, n) for k, n in _TMC_ROWS.items()]
    rows = [rng.permutation(np.flatnonzero(fit))[:n] for fit, n in groups]
    data = subset(data, np.sort(np.concatenate(rows)))
    return PaperData(name, data, paper, stand_in=True)


def run(
    runner: Runner,
    sources: Sequence[PaperData],
    methods: Sequence[str],
    seeds: Sequence[int],
    quick: bool,
) -> None:
    """Tables 1 to 3, the examples of Figure 2, and the sensitivity study."""
    pictures = [s for s in sources if s.name == "digits" and not s.own]
    tabled = [s for s in sources if s.name != "digits" or s.own]
    ratios = RATIOS[::4] if quick else RATIOS
    tables = [
        Case(source, method, ratio, seed)
        for seed, source, ratio, method in product(
            seeds, tabled, ratios, methods
        )
    ]
    examples = [
        Case(source, method, _STUDY_RATIO, seeds[0])
        for source, method in product(pictures, methods)
    ]
    chosen = _tune(runner, tables + examples, seeds[0], quick)
    for part, cases, more in (
        ("tables", tables, {}),
        ("examples", examples, {"examples": _EXAMPLE_ROWS}),
    ):
        plain = [case for case in cases if case.method not in BORROW_KEEP_RATE]
        runner(part, [case.job(chosen[_id(case)], **more) for case in plain])
        borrowers = [case for case in cases if case.method in BORROW_KEEP_RATE]
        runner(part, _with_keep_rates(runner, borrowers, more))
    if "well" in methods and tabled:
        case = Case(tabled[0], "well", _STUDY_RATIO, seeds[0])
        _study_sensitivity(runner, case, quick)


def _id(case: Case) -> tuple[str, str, float]:
    return case.source.name, case.method, case.ratio


def _tune(
    runner: Runner, cases: list[Case], seed: int, quick: bool
) -> dict[tuple[str, str, float], Parameters]:
    """Choose from each pool by the true Hamming loss, on the first mask."""
    trials = [
        (case, parameters)
        for case in cases
        for parameters in METHODS[case.method].tuning[:: 4 if quick else 1]
        if case.seed == seed
    ]
    rows = runner("tuning", [case.job(each) for case, each in trials])
    # If no trial finished, the first is used, and its runs say why not.
    losses = [row.get("hamming_loss", np.inf) for row in rows]
    chosen: dict[tuple[str, str, float], Parameters] = defaultdict(dict)
    for k in np.argsort(losses, kind="stable")[::-1]:
        case, parameters = trials[k]
        chosen[_id(case)] = parameters
    return chosen


def _with_keep_rates(
    runner: Runner, cases: list[Case], more: dict[str, Any]
) -> list[Job]:
    """Jobs with the completer's keep rate. Without one they will fail."""
    lenders = [case._replace(method="completer") for case in cases]
    rows = runner("keep rates", [case.job({}, **more) for case in lenders])
    lacking = "none, as the completer did not finish"
    return [
        case.job({"keep_rate": row.get("keep_rate", lacking)}, **more)
        for case, row in zip(cases, rows, strict=True)
    ]


def _study_sensitivity(runner: Runner, case: Case, quick: bool) -> None:
    """Vary one setting at a time about the default."""
    (default,) = runner("sensitivity", [case.job({})])
    if default["status"] != FINISHED:
        return
    width, jobs = default["width"], []
    for name, values in _SENSITIVITY.items():
        for value in values[:: 4 if quick else 1]:
            changed = {name: value * width if name == "width" else value}
            parameters = {"width": width} | changed
            jobs.append(case.job(parameters, varied=[name, value]))
    runner("sensitivity", jobs)


def weak_labels(Y: Array, ratio: float, random_state: int) -> Array:
    """The paper's mask. To its methods an unknown cell is not observed."""
    return as_observed(masks.keep_per_row(Y, ratio, random_state))


def complete_mask(
    X: Any,
    Y: Array,
    method: str,
    *,
    ratio: float,
    seed: int = 0,
    parameters: Parameters | None = None,
    examples: int = 0,
    varied: Sequence[Any] = (),
) -> dict[str, Any]:
    """Hide labels by the paper's mask, complete them, and score all entries.

    The completed labels of the first ``examples`` rows are listed too.
    ``varied`` is the name and value of the setting under study, if any.
    """
    estimator = clone(METHODS[method].estimator).set_params(**parameters or {})
    outcome = Trial(
        estimator=estimator,
        seed=seed,
        mask=partial(weak_labels, ratio=ratio),
        preprocess=FunctionTransformer(unit_rows),
    ).run(X, Y)
    # As in the paper, a method that drops an observed label is evaluated on
    # that.
    model, observed = outcome.model, outcome.observed
    scores, F = outcome.scores, outcome.predictions

    added = (observed == 0) & (F == 1)
    inputs = {"scores": scores, "predictions": F, "observed": observed}
    found = {
        name: metric.function(Y, *map(inputs.get, metric.needs))
        for name, metric in MEASURES.items()
    }
    found |= {
        "added": int(added.sum()),
        "added_rightly": int(np.sum(added & (Y == 1))),
        "removed": int(np.sum((observed == 1) & (F == 0))),
    }
    if hasattr(model, "threshold_"):  # F's threshold suits F1, not this
        likely = getattr(model, "probabilities_", scores) > 0.5
        found["hamming_loss_at_half"] = metrics.hamming_loss(Y, likely)
    for name in ("width", "gamma", "keep_rate", "threshold", "rounds"):
        if getattr(model, f"{name}_", None) is not None:
            found[name] = float(np.mean(getattr(model, f"{name}_")))
    if varied:
        found["varied"], found["value"] = varied
    details = [
        {"row": i, "labels": " ".join(map(str, np.flatnonzero(row)))}
        for i, row in enumerate(F[:examples])
    ]
    return found | ({"details": details} if details else {})


PROTOCOL = Protocol(
    name="well",
    methods=METHODS,
    measures=MEASURES,
    data=("yeast", "tmc2007_500", "corel5k", "digits"),
    seeds=(0, 1, 2, 3, 4),
    quick_rows=120,
    quick_seeds=(0, 1),
    details="examples",
    load=load,
    run=run,
)
