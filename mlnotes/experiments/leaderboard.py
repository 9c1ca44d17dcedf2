"""The book's methods on six tracks, each of which asks one question."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer

from mlnotes import datasets, metrics
from mlnotes._checks import check_choice
from mlnotes._typing import Array
from mlnotes.datasets import Dataset
from mlnotes.experiments import entrants
from mlnotes.experiments.bench import compare
from mlnotes.experiments.results import Comparison
from mlnotes.experiments.sources import commonest_labels, subset
from mlnotes.features import ScalerCV
from mlnotes.masks import MASKS

DATA = (
    *("scene", "medical", "emoji", "emotions"),
    *("tmc2007_500", "enron", "yeast", "cal500"),
)
ROWS, LABELS = 500, 20
ROWS_WITH_MANY_LABELS = 1500


def _among_unobserved(metric: Callable[..., float]) -> metrics.Measure:
    function = partial(_without_observed, metric)
    return metrics.Measure(function, needs=("scores", "observed"))


def _without_observed(
    metric: Any, Y: Array, scores: Array, seen: Array
) -> Any:
    return metric(np.where(seen == 1, np.nan, Y), scores)


# Each task has a ranking of each row's labels, and one of each label's rows.
MEASURES: dict[str, Any] = {
    "predict": [
        *("average_precision", "mean_average_precision"),
        *("ranking_loss", "micro_f1"),
    ],
    "complete": {
        "hidden_average_precision": "hidden_average_precision",
        "hidden_by_row": _among_unobserved(metrics.average_precision),
        "hidden_by_label": _among_unobserved(metrics.mean_average_precision),
        "micro_f1": "micro_f1",
    },
}


def load(name: str, rows: int = ROWS, labels: int | None = LABELS) -> Dataset:
    """At most so many random rows of a data set, and its commonest labels."""
    data = datasets.load(name, progress=False)
    kept = np.random.default_rng(0).permutation(len(data.Y))[:rows]
    data = subset(data, np.sort(kept))
    return data if labels is None else commonest_labels(data, labels)


def _planted(name: str) -> Dataset:
    rank = int(name.removeprefix("rank "))
    data, _ = datasets.make_low_rank_labels(rank=rank, random_state=rank)
    return replace(data, name=name)


@dataclass(frozen=True)
class Track:
    """Data, masks and methods, and the rules that differ from `compare`'s."""

    data: Sequence[str]
    masks: Sequence[str]
    load: Callable[[str], Dataset] = datasets.load
    methods: Callable[[str], dict[str, Any]] = entrants.self_tuning
    tasks: Sequence[str] = ("predict", "complete")
    rules: Mapping[str, Any] = field(default_factory=dict)


TRACKS = {
    "small": Track(
        *(DATA, list(MASKS), load, entrants.on_equal_budgets),
        rules={
            # Rows of length 1, so that the same candidates suit all the data.
            "preprocess": make_pipeline(ScalerCV(), Normalizer()),
            "cut": "count",
            "tell_keep_rate": True,
        },
    ),
    "many-labels": Track(
        ["bibtex", "cal500", "corel5k", "delicious"],
        ["independent"],
        partial(load, rows=ROWS_WITH_MANY_LABELS, labels=None),
        entrants.for_many_labels,
    ),
    "pictures": Track(
        ["clipart"], ["independent", "long-tail", "single-positive", "unknown"]
    ),
    "histories": Track(
        [
            f"{name}-history"
            for name in ("emoji", "lucide", "mdi", "fontawesome")
        ],
        ["real"],
        methods=entrants.for_many_labels,
        tasks=["complete"],
    ),
    "planted": Track(
        ["rank 3", "rank 10", "rank 30"], ["independent", "unknown"], _planted
    ),
    "no-oracle": Track(
        *(DATA, ["none", *(m for m in MASKS if m != "unknown")], load),
        methods=entrants.deciding_alone,
        tasks=["complete"],
        rules={"cut": "own", "measures": ["micro_f1", "hamming_loss"]},
    ),
}


def methods(task: str, track: str = "small") -> dict[str, Any]:
    """A track's estimators for a task, by name."""
    check_choice(track, "track", TRACKS)
    check_choice(task, f"task, on the track {track},", TRACKS[track].tasks)
    return TRACKS[track].methods(task)


def run(
    task: str,
    estimators: Mapping[str, Any] | None = None,
    data: Sequence[str] | None = None,
    *,
    track: str = "small",
    **options: Any,
) -> Comparison:
    """`compare` under the rules of one of the leaderboard's tracks.

    The runs have the rows, splits and masks of those in the book.

    Parameters
    ----------
    task : {"predict", "complete"}
        The tracks ``"histories"`` and ``"no-oracle"`` only complete.
    estimators : dict of str to estimator, optional
        By default the track's own, which `methods` returns.
    data : list of str, optional
        By default all the track's data sets.
    track : str
        ``"small"``, ``"many-labels"``, ``"pictures"``, ``"histories"``,
        ``"planted"`` or ``"no-oracle"``.
    **options
        For `compare`. They overrule the track's.

    Examples
    --------
    >>> from mlnotes.baselines import Ridge
    >>> data = ["emoji-history"]
    >>> result = run("complete", [Ridge()], data, track="histories")
    >>> list(result.cells["mask"].unique())
    ['real']
    """
    own, rules = methods(task, track), TRACKS[track]
    prefix = "leaderboard" if track == "small" else f"leaderboard-{track}"
    usual = {
        "masks": rules.masks,
        "measures": MEASURES[task],
        "name": f"{prefix}-{task}",
    }
    return compare(
        own if estimators is None else estimators,
        [rules.load(name) for name in (rules.data if data is None else data)],
        task=task,
        **{**usual, **rules.rules, **options},
    )
