"""Compare any estimators on any data, under any masks."""

import logging
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from copy import copy
from dataclasses import replace
from functools import partial
from itertools import product
from numbers import Integral
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from mlnotes._checks import by_name, check_choice, check_count
from mlnotes._labels import as_labels
from mlnotes._sweeps import point_names
from mlnotes._typing import Array, PathLike
from mlnotes.experiments._runner.by_value import own_modules
from mlnotes.experiments._runner.fingerprint import fingerprint
from mlnotes.experiments._runner.jobs import (
    TIME_LIMIT,
    Job,
    Runner,
    check_limits,
)
from mlnotes.experiments._runner.source import Source
from mlnotes.experiments._runner.worker import FINISHED
from mlnotes.experiments.choices import AT_EDGE, CHOSEN
from mlnotes.experiments.cut import CUTS
from mlnotes.experiments.results import Comparison
from mlnotes.experiments.run_files import RunFiles
from mlnotes.experiments.scoring import as_measures, run_trial
from mlnotes.experiments.sources import as_sources
from mlnotes.experiments.trial import (
    AS_ZERO,
    EqualRowsTogether,
    Fold,
    Mask,
    Trial,
    shared_features,
)
from mlnotes.experiments.tuned import for_run
from mlnotes.masks import MASKS, single_positive

_FILES = ["cells.csv", "summary.csv", "ranks.csv", "tables.tex"]
_FIRST = ["dataset", "mask", "method", "seed", "fold", "status"]
_LAST = [AS_ZERO, CHOSEN, AT_EDGE, "cpu_seconds", "message"]
_RESERVED = {*_FIRST, *_LAST, "part", "versions", "cell", "measure", "value"}


def compare(
    estimators: Mapping[str, Any] | Sequence[Any],
    data: Any,
    *,
    masks: Mapping[str, Mask | str | None] | Sequence[str] | None = None,
    task: str = "predict",
    measures: Any = None,
    seeds: Iterable[int] = (0, 1, 2),
    cv: Any = None,
    preprocess: Any = "auto",
    cut: str = "estimated",
    tell_keep_rate: bool = False,
    out: PathLike | None = None,
    name: str = "compare",
    fresh: bool = False,
    time_limit: float = TIME_LIMIT,
    jobs: int = 1,
    progress: bool = True,
) -> Comparison:
    """Fit every estimator under the same masks and splits, and rank them.

    A cell is one estimator on one data set, mask, seed and fold. It runs in a
    process of its own, so an error, a crash or the time limit costs only that
    cell. Runs go through joblib, so inside ``joblib.parallel_config("dask")``
    a Dask cluster takes them.

    Parameters
    ----------
    estimators : dict of str to estimator, or list
        Each has ``fit(X, Y)``, and ``decision_function``, ``predict_proba`` or
        ``predict``. To complete, one may set ``scores_`` and ``transduction_``
        instead. A ``random_state`` of None is derived from the seed. One that
        cannot leave NaN labels out is given 0 for them, and is marked.
    data : list or dict
        Names for `datasets.load`, `Dataset` objects or pairs ``(X, Y)``. A
        dictionary gives them names. Their labels are the truth.
    masks : dict of str to callable, or list of str
        Each is called as ``mask(Y, random_state=seed)`` on the training
        labels, with ``X=`` too if it has that parameter. These names stand
        for masks: ``"independent"``, ``"quota"``, ``"never-last"``,
        ``"one-forgotten"``, ``"long-tail"``, ``"stopped"``, ``"unknown"``,
        ``"single-positive"`` and ``"none"``. Under ``"real"`` a history shows
        its old labels, and the truth adds its ``Y_later``. `masks.sweep`
        gives a mask at several rates. The default is ``"none"``; to complete,
        ``"independent"``.
    task : {"predict", "complete"}
        Score the labels of held-out rows, or the completed labels of all rows.
    measures : list or dict
        The names that `metrics.scorer` takes, ``"hidden_average_precision"``,
        ``"propensity_precision_at_3"`` with any number, functions ``f(Y,
        scores)`` that are better when greater, or `metrics.Measure` objects.
        The default is ranking loss, average precision and micro-F1; or, to
        complete, hidden average precision, micro-F1 and Hamming loss.
    seeds : list of int
        Of the masks, the splits and the estimators.
    cv : int, splitter, list or "published", optional
        The rows to predict. By default each seed holds out a stratified
        fifth, and a number runs that many stratified folds for each seed;
        both keep repeated rows together. A scikit-learn splitter runs its own
        folds, and ``"published"`` a data set's own split. For other groups,
        give a list of row numbers (train, test).
    preprocess : "auto", transformer or None
        A copy is fitted on the training rows and their observed labels.
        ``"auto"`` is `features.ScalerCV` for numbers, and `TableFeatures` for
        features with text, categories or gaps. None leaves them as they are.
    cut : {"estimated", "count", "own"}
        How scores become labels. The first two pass equally many of each
        estimator's best-scored entries. ``"estimated"`` finds that number
        from the observed labels. ``"count"`` is told it: as many as were
        hidden, or as the training rows' true density implies. ``"own"`` takes
        each estimator's own decision.
    tell_keep_rate : bool
        Set every parameter called ``keep_rate`` to the mask's true rate.
        Unknown cells lower it only for the methods that read them as 0.
    out : str or path, optional
        A folder for the results. Each cell is stored there as it ends, and is
        reused until its data, its settings, the code that it reaches or a
        file that it reads change.
    name : str
        How the files' names start.
    fresh : bool
        Discard the stored cells of these data sets and methods first.
    time_limit : float
        The CPU seconds after which a cell is stopped.
    jobs : int
        How many cells run at once; -1 is one for each core.
    progress : bool
        Whether to show a progress bar.

    Returns
    -------
    Comparison
        The cells, their means and ranks, tests, tables and figures.

    Examples
    --------
    >>> from mlnotes import baselines, masks
    >>> result = compare(
    ...     {"ridge": baselines.Ridge(), "floor": baselines.LabelFrequency()},
    ...     ["emoji", "yeast"],
    ...     masks=masks.sweep("independent", [0.2, 0.8]),
    ...     progress=False,
    ... )
    >>> result.versus("ridge", "average_precision").wins.to_dict()
    {'floor': 2}
    >>> table = result.to_latex("average_precision")
    """
    check_choice(task, "task", ["predict", "complete"])
    check_choice(cut, "cut", CUTS)
    if isinstance(preprocess, str):
        check_choice(preprocess, "preprocess, unless a transformer,", ["auto"])
    if not re.fullmatch(r"\w[\w .-]*", name) or name in ("mllrc", "well"):
        raise ValueError(
            "name starts the files' names, so it must be a plain word, and "
            f"not that of a paper; got {name!r}."
        )
    seeds = check_limits(seeds, time_limit, jobs)
    estimators, masks = _as_estimators(estimators), _as_masks(masks, task)
    measures = as_measures(measures, task)
    if _RESERVED & set(measures):
        raise ValueError(
            f"No metric may be called {', '.join(sorted(_RESERVED))}."
        )
    sources = as_sources(data, progress)
    if isinstance(cv, Iterable) and not isinstance(cv, str):
        cv = list(cv)

    hashed = partial(fingerprint, own=own_modules())
    shared = hashed([measures, cv, preprocess, cut, tell_keep_rate, task])
    of_estimator = {k: hashed(v) for k, v in estimators.items()}
    batch = []
    for source in sources:
        X, transformer = source.data.X, preprocess
        if isinstance(preprocess, str):
            transformer = shared_features(X)
        # What the data's own hash leaves out.
        of_data = hashed(
            [source.data.n_train, list(getattr(X, "columns", []))]
        )
        cases = {k: _case(source, each) for k, each in masks.items()}
        of_mask = {k: hashed(each) for k, (_, each) in cases.items()}
        for mask, seed in product(masks, seeds):
            truth, hide = cases[mask]
            splits = enumerate(_splits(truth, task, cv, seed))
            for (fold, split), method in product(splits, estimators):
                trial = Trial(
                    estimator=for_run(estimators[method], task, seed),
                    seed=seed,
                    split=split,
                    mask=hide,
                    preprocess=transformer,
                    tell_keep_rate=tell_keep_rate,
                )
                place = dict(mask=mask, method=method, seed=seed, fold=fold)
                code = shared | of_estimator[method] | of_mask[mask] | of_data
                run = partial(run_trial, trial, measures, cut)
                batch.append(Job(run, truth, place, code))

    with TemporaryDirectory() if out is None else nullcontext(out) as folder:
        files = RunFiles(Path(folder, name).expanduser(), *_FILES)
        store = files.store(name)
        if files.paths["cells.csv"].exists() and not store.records:
            files.keep_copy()  # they are all that is left of their run
        if fresh:
            store.forget([source.name for source in sources], estimators)
        with Runner(store, time_limit, jobs, progress) as runner:
            rows = runner(name, batch)
    cells = pd.DataFrame(rows).reindex(columns=[*_FIRST, *measures, *_LAST])
    cells[AS_ZERO] = cells[AS_ZERO].eq(True)
    directions = {k: bool(v.greater_is_better) for k, v in measures.items()}
    result = Comparison(cells, directions)
    result.reused = runner.reused
    _report_failures(cells)
    if out is not None:
        settings = {"task": task, "cut": cut, "tell_keep_rate": tell_keep_rate}
        settings |= {"cv": repr(cv)[:200], "time_limit": time_limit}
        settings["greater_is_better"] = directions
        settings["data"] = {source.name: source.digest for source in sources}
        frames = [cells, result.summary, result.ranks.reset_index()]
        contents = [*frames, result.to_latex(document=True)]
        result.paths = files.write(contents, settings, rows)
    return result


def sweep(
    estimator: Any,
    parameter: str,
    values: Iterable[float],
    *,
    name: str | None = None,
) -> dict[str, Any]:
    """Copies of an estimator with each value of a parameter, for `compare`.

    `Comparison.plot_curves` joins them by their names, which start with
    ``name`` or that of the class. Such a curve is judged on the test rows, so
    it must not be used to choose the value.

    Examples
    --------
    >>> from mlnotes.baselines import Ridge
    >>> list(sweep(Ridge(), "penalty", [0.1, 10]))
    ['Ridge (penalty=0.1)', 'Ridge (penalty=10)']
    """
    points = point_names(name or type(estimator).__name__, parameter, values)
    return {
        point: clone(estimator).set_params(**{parameter: value})
        for point, value in points.items()
    }


def _as_estimators(given: Any) -> dict[str, Any]:
    """Unfitted copies, by name."""
    given = by_name(given, "estimators", lambda each: type(each).__name__)
    for name, each in given.items():
        if isinstance(each, type) or not hasattr(each, "fit"):
            raise ValueError(
                f"The estimator {name!r} is {each!r}. It must be an object "
                "with a method fit, such as MLLRCCV(), with its brackets."
            )
    return {
        name: clone(each) if hasattr(each, "get_params") else each
        for name, each in given.items()
    }


def _as_masks(given: Any, task: str) -> dict[str, Any]:
    if given is None:
        given = "none" if task == "predict" else "independent"
    named = {
        **MASKS,
        "single-positive": single_positive,
        "real": "real",
        "none": None,
    }
    found = {}
    for name, mask in by_name(given, "masks", lambda mask: mask).items():
        if mask is not None and not callable(mask):
            check_choice(mask, "each mask, unless a function,", named)
        found[name] = named[mask] if isinstance(mask, str) else mask
    return found


def _case(source: Source, mask: Any) -> tuple[Source, Any]:
    """The data with its true labels, and the mask or the observed labels."""
    if not isinstance(mask, str):
        return source, mask
    data = source.data
    if data.Y_later is None:
        raise ValueError(
            f'The mask "real" needs a history, such as "emoji-history", but '
            f"{source.name} has no Y_later."
        )
    # A label that was removed later stays, since no mask adds one.
    truth = np.fmax(data.Y, as_labels(data.Y_later, "Y_later"))
    return Source(source.name, replace(data, Y=truth)), data.Y


def _splits(source: Source, task: str, cv: Any, seed: int) -> list[Any]:
    """For each fold, a function from (X, Y) to its training and test rows."""
    if task == "complete":
        if cv is not None:
            raise ValueError('task="complete" holds no rows out: drop cv.')
        return [None]
    if cv is None:
        return [Fold(EqualRowsTogether(5, seed))]
    if isinstance(cv, str):
        check_choice(cv, "cv, unless a number or a splitter,", ["published"])
        if not source.data.n_train:
            raise ValueError(f"{source.name} has no published split.")
        rows = np.arange(len(source.data.Y))
        cv = [np.split(rows, [source.data.n_train])]
    if isinstance(cv, list):
        return [partial(_given_rows, *pair) for pair in cv]
    if isinstance(cv, Integral) or not hasattr(cv, "split"):
        check_count(cv, "cv, unless a splitter,", least=2)
        cv = EqualRowsTogether(int(cv), seed)
    elif getattr(cv, "random_state", 0) is None:
        cv = copy(cv)  # or each estimator would get other folds
        cv.random_state = seed if getattr(cv, "shuffle", True) else None
    count = cv.get_n_splits(source.data.X, source.data.Y)
    return [Fold(cv, number) for number in range(count)]


def _given_rows(
    train: Any, test: Any, X: Any, Y: Array
) -> tuple[Array, Array]:
    return np.asarray(train), np.asarray(test)


def _report_failures(cells: pd.DataFrame) -> None:
    """Through logging, since a warning can be an error and lose the rest."""
    failed = cells[cells.status != FINISHED]
    for method, rows in failed.groupby("method", sort=False):
        logging.getLogger("mlnotes").warning(
            "%s ranks last where it has no result (%d of %d cells). On %s: %s",
            *(method, len(rows), sum(cells.method == method)),
            *rows.iloc[0][["dataset", "message"]],
        )
