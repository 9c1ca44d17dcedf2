"""Score the absent tags of a collection, by the completer or by a ranker."""

import sys
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import _safe_indexing

from mlnotes._checks import check_choice
from mlnotes._labels import keep_rate_for
from mlnotes._typing import Array, Matrix
from mlnotes.completion.estimator import LabelCompleter
from mlnotes.completion.self_check import SelfCheck, hide_one_check
from mlnotes.features import TableFeatures
from mlnotes.lrc import MLLRCCV
from mlnotes.regression.threshold import best_f1_threshold
from mlnotes.suggestions.collection import Collection
from mlnotes.suggestions.limits import advising_fewer_tags
from mlnotes.suggestions.zeros import Zeros, read_zeros
from mlnotes.well import WELLCV

METHODS = {"completer": "the completer", "well": "WELL", "mllrc": "ML-LRC"}
_NEED_PROBABILITIES = (
    *("keep_rate", "tags_per_item", "threshold", "missingness", "untagged"),
    *("embed", "new", "ask"),
)


@dataclass(frozen=True, kw_only=True)
class Options:
    """How to score; see ``docs/command-line.md``. None is the default.

    ``threshold`` is a probability, or "f1" for the best expected micro-F1.
    """

    method: str = "completer"
    keep_rate: float | None = None
    tags_per_item: float | None = None
    threshold: float | str | None = None
    missingness: str | None = None
    untagged: str | None = None
    embed: str | None = None
    new: str | None = None
    ask: int | None = None
    zeros: str | None = None
    no_self_check: bool = False
    seed: int = 0
    verbose: bool = False

    def __post_init__(self) -> None:
        check_choice(self.method, "method", METHODS)
        for name in _NEED_PROBABILITIES:
            if self.method == "well" and name == "keep_rate":
                continue
            if self.method != "completer" and getattr(self, name) is not None:
                raise ValueError(
                    f"{name}= is for method=completer: the scores of "
                    f"{METHODS[self.method]} are not probabilities."
                )


@dataclass(frozen=True)
class Task:
    """A collection to learn from, and the ``items`` to score: it, or new ones.

    ``decisions`` is a CSR array over all the tags of those items, with 1 where
    a reviewer accepted and -1 where one rejected.
    """

    collection: Collection
    items: Collection
    decisions: Matrix
    options: Options

    @property
    def are_new(self) -> bool:
        """Whether the items are those of a second file."""
        return self.items is not self.collection

    @cached_property
    def training_zeros(self) -> Zeros:
        """How the 0s of the collection are read."""
        return read_zeros(self.collection, self.options.zeros)

    @cached_property
    def zeros(self) -> Zeros:
        """How those of the items are."""
        first, rule = self.training_zeros, self.options.zeros
        return read_zeros(self.items, rule, first) if self.are_new else first

    @cached_property
    def answers(self) -> Matrix:
        """The decisions on the kept tags. One that is in the file stays."""
        answers = self.decisions[:, self.items.kept]
        rejected = (answers < 0).multiply(self.items.observed)
        return sparse.csr_array(answers + rejected)

    @cached_property
    def closed(self) -> Matrix:
        """The entries that are present or decided."""
        return sparse.csr_array(self.items.observed + abs(self.answers))

    @cached_property
    def is_open(self) -> Array:
        """Mark the entries that may be suggested: not closed, and not a no."""
        return ~(self.closed != 0).toarray() & self.zeros.is_open


@dataclass(frozen=True)
class Completion:
    """What a method made of a task.

    Attributes
    ----------
    scores : ndarray of shape (n, c)
        Probabilities from the completer; from the others, only an order.
    chosen : ndarray of shape (n, c)
        True for the entries that the method takes to be true.
    model, threshold
        The fitted completer, and the probability above which it adds a tag.
    """

    task: Task
    scores: Array
    chosen: Array
    check: SelfCheck | None
    model: LabelCompleter | None = None
    threshold: float = 0.0

    @cached_property
    def likely(self) -> Matrix:
        """The chosen entries that are open, as a CSR array."""
        return sparse.csr_array(self.chosen & self.task.is_open)

    @cached_property
    def added(self) -> Matrix:
        """The likely and the accepted tags, shaped like ``all_tags``."""
        items = self.task.items
        accepted = (self.task.decisions > 0) > (items.all_tags > 0)
        return sparse.csr_array(items.widen(self.likely) + accepted)


def complete(task: Task) -> Completion:
    """Score every absent tag of the task's items."""
    zeros, options = task.zeros, task.options
    if zeros.rule == "absent" and not zeros.unknown.nnz and zeros.is_given:
        raise ValueError(
            "zeros=absent would leave nothing to suggest: no label in "
            f"{task.items.data.name} is unknown. Empty the cells that nobody "
            "has looked at, or leave the option out."
        )
    score = _probabilities if options.method == "completer" else _ranking
    with advising_fewer_tags(task.collection):
        return score(task)


def _probabilities(task: Task) -> Completion:
    collection, options = task.collection, task.options
    roles = collection.data.roles.values()
    if options.embed and not any(role.endswith("text") for role in roles):
        raise ValueError(
            "embed= needs a column of text, and none was found. In a table, "
            "name one with text=."
        )
    rate = options.keep_rate
    if per_item := options.tags_per_item:  # rare tags count, as for the user
        rate = keep_rate_for(per_item, collection.all_tags, "tags_per_item")
    model = LabelCompleter(
        rate or "auto",
        missingness=options.missingness or "auto",
        untagged=options.untagged or "auto",
        encoder=options.embed,
        self_check=not options.no_self_check,
        random_state=options.seed,
        verbose=options.verbose,
        zeros=task.training_zeros.rule,
    )
    Y = task.training_zeros.labels(collection.observed, model.zeros)
    if task.are_new:
        P = _of_new_items(model, Y, task)
    else:
        X, names = _table(collection), collection.names
        P = model.fit(X, Y, decisions=task.answers, label_names=names).scores_
    given = options.threshold or 0.5
    threshold = best_f1_threshold(P) if given == "f1" else float(given)
    return Completion(
        task, P, threshold < P, model.self_check_, model, threshold
    )


def _of_new_items(model: LabelCompleter, Y: Matrix, task: Task) -> Array:
    """Fit the completer, and return the probabilities of the new items."""
    collection, new, answers = task.collection, task.items, task.answers
    if not collection.data.X.shape[1]:
        raise ValueError(
            "new= needs features, and the tagged file has only tags. To go by "
            "the tags that the new items have, add them to that file."
        )
    # The new items that were reviewed are learnt from too, as a backlog.
    reviewed = np.flatnonzero(np.diff(answers.indptr))
    if len(reviewed) and model.untagged == "auto" and model.zeros != "absent":
        model.set_params(untagged="backlog")
    X, n = _table(collection, new), Y.shape[0]
    known = task.zeros.labels(new.observed, model.zeros)
    decisions = sparse.vstack([sparse.csr_array(Y.shape), answers[reviewed]])
    model.fit(
        _safe_indexing(X, np.r_[:n, n + reviewed]),
        sparse.vstack([Y, known[reviewed]]),
        decisions=decisions,
        label_names=collection.names,
    )
    P = np.empty(answers.shape)
    is_seen = (np.diff(new.observed.indptr) > 0) | task.zeros.strict
    for rows in filter(len, map(np.flatnonzero, (is_seen, ~is_seen))):
        labels = known[rows] if is_seen[rows[0]] else None
        P[rows] = model.predict_proba(_safe_indexing(X, n + rows), labels)
    P[reviewed] = model.scores_[n:]
    return P


def _ranking(task: Task) -> Completion:
    items, options, zeros = task.items, task.options, task.zeros
    X, is_well = items.data.X, options.method == "well"
    # Both scale plain numbers in their own way.
    if hasattr(X, "isna") or items.feature_gaps():
        X = TableFeatures().fit_transform(X)

    def run(ones: Matrix, rule: str, step: str) -> tuple[Array, Array]:
        if options.verbose:
            print(f"{METHODS[options.method]}: {step}", file=sys.stderr)
        # With no features, items are alike if their tags are.
        rows = X if X.shape[1] else ones
        labels = ones if rule == "unobserved" else zeros.labels(ones, rule)
        if is_well:
            well = WELLCV(
                options.keep_rate, verbose=options.verbose, zeros=rule
            )
            well.fit(rows, labels)
            return well.scores_, well.transduction_ > 0
        # It leaves unknown entries out, so it needs a 0 to learn from.
        has_zero = labels.nnz < np.prod(labels.shape)
        model = MLLRCCV().fit(rows, labels if has_zero else ones)
        scores = model.decision_function(rows)
        return scores, scores > 0

    Y = sparse.csr_array((items.observed + task.answers) > 0, dtype=float)
    check = None
    if not options.no_self_check:  # a tag that it hides is 0, but not a no
        rerun = partial(run, rule="unobserved", step="the self-check")
        check = hide_one_check(lambda rest: rerun(rest)[0], Y, options.seed)
    return Completion(task, *run(Y, zeros.rule, "all the tags"), check)


def _table(*collections: Collection) -> Matrix | None:
    """The features of the collections, one below another, for the completer.

    It scales plain numbers itself, and reads a data frame's texts and gaps.
    """
    parts = [each.data.X for each in collections]
    if not parts[0].shape[1]:
        return None
    if sparse.issparse(parts[0]):
        return TableFeatures().fit_transform(
            sparse.vstack(parts, format="csr")
        )
    if isinstance(parts[0], pd.DataFrame):
        categories = parts[0].select_dtypes("category").columns
        X = pd.concat(parts, ignore_index=True)
        return X.astype(dict.fromkeys(categories, "category"))
    X = np.vstack(parts)
    return TableFeatures().fit_transform(X) if np.isnan(X).any() else X
