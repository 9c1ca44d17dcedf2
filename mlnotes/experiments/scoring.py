"""Score the outcome of a trial, by the same rules for every estimator."""

import warnings
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import numpy as np
from sklearn.exceptions import UndefinedMetricWarning

from mlnotes import masks, metrics
from mlnotes._checks import by_name, check_choice
from mlnotes._typing import Array
from mlnotes.experiments.choices import choices
from mlnotes.experiments.cut import given_entries, predicted_labels
from mlnotes.experiments.trial import AS_ZERO, Outcome, Trial, independent_seed
from mlnotes.metrics import Measure

DEFAULT_MEASURES = {
    "predict": ("ranking_loss", "average_precision", "micro_f1"),
    "complete": ("hidden_average_precision", "micro_f1", "hamming_loss"),
}


def as_measures(given: Any, task: str) -> dict[str, Measure]:
    """Metrics by name, from names, functions of the scores or `Measure`s."""
    given = DEFAULT_MEASURES[task] if given is None else given
    named = by_name(given, "measures", lambda m: getattr(m, "__name__", m))
    return {name: _as_measure(each, task) for name, each in named.items()}


def _as_measure(measure: Any, task: str) -> Measure:
    if isinstance(measure, Measure):
        for each in measure.needs:
            inputs = "scores", "predictions", "observed"
            check_choice(each, "each of a measure's needs", inputs)
        return measure
    if not callable(measure):
        if measure == "hidden_average_precision" and task != "complete":
            raise ValueError('hidden_average_precision needs task="complete".')
        return metrics.named_metric(measure)
    # The package's own functions know their direction and their input.
    function = getattr(measure, "func", measure)
    name = getattr(function, "__name__", "")
    if function is getattr(metrics, name, 0) and not name.endswith("_at_k"):
        known = _as_measure("micro_f1" if name == "f1" else name, task)
        return known._replace(function=measure)
    if name.endswith(("_loss", "_error")):
        raise ValueError(
            f"{name} looks like a loss, and a plain function is taken to be "
            f"better when greater. Give it as metrics.Measure({name}, "
            "greater_is_better=False)."
        )
    return Measure(measure)


def run_trial(
    trial: Trial, measures: Mapping[str, Measure], cut: str, X: Any, Y: Array
) -> dict[str, Any]:
    """Run a trial; return its metrics, and how the model was fitted."""
    np.random.seed(independent_seed(trial.seed))  # noqa: NPY002  for code without a seed
    outcome = trial.run(X, Y)
    found = evaluate(outcome, measures, cut)
    return found | choices(outcome.model) | {AS_ZERO: outcome.unknown_as_zero}


def evaluate(
    outcome: Outcome, measures: Mapping[str, Measure], cut: str = "own"
) -> dict[str, float]:
    """The metrics of an outcome."""
    inputs: dict[str, Callable[[], Array]] = {
        "scores": lambda: outcome.scores,
        "predictions": cache(lambda: predicted_labels(outcome, cut)),
        "observed": lambda: outcome.observed,
        "propensities": lambda: masks.propensities(outcome.observed),
    }
    found = {}
    for name, (function, _, needs) in measures.items():
        truth = outcome.truth
        if outcome.completes and {"observed", "propensities"} & set(needs):
            # An entry that is known to be absent is no candidate either.
            truth = np.where(
                given_entries(outcome) & (truth == 0), np.nan, truth
            )
        arguments = [inputs[each]() for each in needs]
        with warnings.catch_warnings():
            # A fold often lacks a rare label. What has no value is NaN.
            warnings.simplefilter("ignore", UndefinedMetricWarning)
            found[name] = float(function(truth, *arguments))
    return found
