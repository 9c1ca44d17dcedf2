"""Score the outcome of a trial, by the same rules for every estimator."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.stats import rankdata
from sklearn.exceptions import UndefinedMetricWarning

from mlnotes import masks, metrics
from mlnotes._checks import by_name, check_choice
from mlnotes._typing import Array
from mlnotes.experiments.trial import AS_ZERO, Outcome, Trial, independent_seed
from mlnotes.metrics import Measure
from mlnotes.regression.threshold import share_threshold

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
            choices = "scores", "predictions", "observed"
            check_choice(each, "each of a measure's needs", choices)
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
) -> dict[str, float]:
    """Run a trial and return its metrics, and whether NaN was read as 0."""
    np.random.seed(independent_seed(trial.seed))  # noqa: NPY002  for code without a seed
    outcome = trial.run(X, Y)
    found = evaluate(outcome, measures, cut)
    return found | {AS_ZERO: outcome.unknown_as_zero}


def evaluate(
    outcome: Outcome, measures: Mapping[str, Measure], cut: str = "own"
) -> dict[str, float]:
    """The metrics of an outcome."""
    inputs = {
        "scores": lambda: outcome.scores,
        "predictions": lambda: predicted_labels(outcome, cut),
        "observed": lambda: outcome.observed,
        "propensities": lambda: masks.propensities(outcome.observed),
    }
    found = {}
    for name, (function, _, needs) in measures.items():
        truth = outcome.truth
        if outcome.completes and {"observed", "propensities"} & set(needs):
            # An entry that is known to be absent is no candidate either.
            truth = np.where(
                _given_entries(outcome) & (truth == 0), np.nan, truth
            )
        arguments = [inputs[each]() for each in needs]
        with warnings.catch_warnings():
            # A fold often lacks a rare label. What has no value is NaN.
            warnings.simplefilter("ignore", UndefinedMetricWarning)
            found[name] = float(function(truth, *arguments))
    return found


def predicted_labels(outcome: Outcome, cut: str) -> Array:
    """The 0/1 matrix to score. Completing changes no entry that was given."""
    if not outcome.completes:
        if cut == "own":
            return outcome.predictions
        return _best(outcome.scores, float(np.nanmean(outcome.complete)))
    F, is_open = np.nan_to_num(outcome.observed), ~_given_entries(outcome)
    if cut == "own":
        F[is_open] = outcome.predictions[is_open]
    elif (is_open := is_open & ~np.isnan(outcome.truth)).any():
        share = outcome.truth[is_open].mean()
        F[is_open] = _best(outcome.scores[is_open], share)
    return F


def _given_entries(outcome: Outcome) -> Array:
    """The observed labels; and the 0s, if the mask only wrote NaN."""
    observed, truth = outcome.observed, outcome.truth
    marked = np.any(np.isnan(observed) & ~np.isnan(truth))
    if marked and not np.any((observed == 0) & (truth == 1)):
        return ~np.isnan(observed)
    return observed == 1


def _best(scores: Array, share: float) -> Array:
    if np.isnan(scores).any():
        raise ValueError("The estimator's scores hold NaN.")
    order = rankdata(scores, "dense").reshape(scores.shape)  # also of infinity
    return 1 * (order > share_threshold(order, share))
