"""Run a method on a collection, and check it on tags that it has not seen."""

import sys
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mlnotes import _checks
from mlnotes._typing import Array, Matrix
from mlnotes.completion import LabelCompleter
from mlnotes.completion.self_check import SelfCheck, hide_one_check
from mlnotes.features import TableFeatures
from mlnotes.lrc import MLLRCCV
from mlnotes.suggestions.collection import Collection
from mlnotes.well import WELL

METHODS = {"completer": "the completer", "well": "WELL", "mllrc": "ML-LRC"}
# Every method takes this much in a few GB, so advice aims at it.
_EASY_TAGS, _EASY_CELLS = 1000, 100_000_000


@dataclass(frozen=True)
class Completion:
    """What a method made of a collection.

    Attributes
    ----------
    scores : ndarray of shape (n, c)
        Probabilities from the completer; from the others, only an order.
    added : CSR array of shape (n, c)
        The absent tags that the method takes to be true.
    keep_rate : float or None
        The share of true tags that the completer took to be present.
    threshold : float
        The probability above which the completer adds a tag.
    threshold_is_f1 : bool
        Whether it was chosen for the best expected micro-F1.
    """

    method: str
    scores: Array
    added: Matrix
    check: SelfCheck
    keep_rate: float | None = None
    rate_was_given: bool = False
    threshold: float = 0.5
    threshold_is_f1: bool = False


def check_options(method: str, **options: float | str | None) -> None:
    """Refuse the options about probabilities for a method that has none."""
    _checks.check_choice(method, "method", METHODS)
    for keyword, value in options.items():
        if method != "completer" and value is not None:
            raise ValueError(
                f"{keyword}= is for method=completer: the scores of "
                f"{METHODS[method]} are not probabilities."
            )


def complete(
    collection: Collection,
    method: str = "completer",
    *,
    keep_rate: float | None = None,
    tags_per_item: float | None = None,
    threshold: float | str | None = None,
    seed: int = 0,
    verbose: bool = False,
) -> Completion:
    """Score every absent tag of a collection.

    ``threshold`` is the completer's cut: a probability, by default 1/2, or
    "f1" for its ``threshold_``.
    """
    check_options(
        method,
        keep_rate=keep_rate,
        tags_per_item=tags_per_item,
        threshold=threshold,
    )
    check_tags(collection)
    if tags_per_item is not None:
        keep_rate = _keep_rate(collection, tags_per_item)
    X, Y = _features(collection, method), collection.observed
    try:
        if method != "completer":
            return _rank_only(method, X, Y, seed, verbose)
        model = LabelCompleter(
            keep_rate or "auto", random_state=seed, verbose=verbose
        ).fit(X, Y)
    except MemoryError as error:
        if Y.shape[1] <= _easy_tags(collection) and "label" not in str(error):
            raise
        cause = str(error).strip(" .") or "out of memory"
        raise MemoryError(f"{cause}. {_fewer_tags(collection)}") from error
    cut = float(model.threshold_ if threshold == "f1" else threshold or 0.5)
    return Completion(
        method,
        model.scores_,
        _added(model.scores_ > cut, Y),
        model.self_check_,
        float(model.keep_rate_),
        rate_was_given=keep_rate is not None,
        threshold=cut,
        threshold_is_f1=threshold == "f1",
    )


def _rank_only(
    method: str, X: Matrix | None, Y: Matrix, seed: int, verbose: bool
) -> Completion:
    def run(labels: Matrix, step: str) -> tuple[Array, Array]:
        if verbose:
            print(f"{METHODS[method]}, {step}", file=sys.stderr)
        # With no features, items are alike if their tags are.
        rows = labels if X is None else X
        if method == "well":
            well = WELL(verbose=verbose).fit(rows, labels)
            return well.scores_, well.transduction_
        scores = MLLRCCV().fit(rows, labels).decision_function(rows)
        return scores, scores > 0

    check = hide_one_check(
        lambda rest: run(rest, "fit 1 of 2: the self-check")[0], Y, seed
    )
    scores, completed = run(Y, "fit 2 of 2: all the tags")
    return Completion(method, scores, _added(completed, Y), check)


def check_tags(collection: Collection) -> None:
    """Refuse a collection with too little to learn from, or too many tags."""
    n, c = collection.observed.shape
    if not collection.n_tags:
        raise ValueError("no item has a tag yet; tag some first.")
    if n < 2:
        raise ValueError("there is only one item, and no other to learn from.")
    if not c:
        raise ValueError(
            f"min_count={collection.min_count} leaves no tag: the commonest "
            f"is on {collection.all_tags.sum(axis=0).max():,.0f} items."
        )
    if c > _checks.MAX_LABELS:
        raise _checks.TooManyLabels(
            f"{c:,} tags are in use, more than the limit of "
            f"{_checks.MAX_LABELS:,}. {_fewer_tags(collection)}"
        )


def _easy_tags(collection: Collection) -> int:
    return min(_EASY_TAGS, _EASY_CELLS // collection.observed.shape[0])


def _fewer_tags(collection: Collection) -> str:
    """Advise the lowest ``min_count`` that leaves an easy number of tags."""
    counts = np.sort(collection.counts)[::-1]
    most = min(_easy_tags(collection), len(counts) // 2)
    least = min(counts[most] + 1, counts[0])
    kept = np.sum(counts >= least)
    if kept == len(counts) or kept > _checks.MAX_LABELS:
        return (
            f"min_count= cannot help, since {kept:,} tags are equally common; "
            "check tags= and tag_separator=, or split the file."
        )
    return f"min_count={least} leaves out all but the {kept:,} commonest."


def _keep_rate(collection: Collection, tags_per_item: float) -> float:
    """Return the keep rate; rare tags count, as the user counts them."""
    n, c = collection.all_tags.shape
    mean = collection.all_tags.nnz / n
    if not mean - 0.005 <= tags_per_item <= c:  # it is printed to two decimals
        raise ValueError(
            "tags_per_item= counts the tags that are there too, so it must be "
            f"from {mean:.2f}, the mean now, to {c:,}, the number of tags; "
            f"got {tags_per_item:g}."
        )
    return min(mean / tags_per_item, 1.0)


def _features(collection: Collection, method: str) -> Matrix | None:
    X = collection.data.X
    # The other two scale plain numbers in their own way.
    if method == "well" or hasattr(X, "isna") or collection.feature_gaps():
        X = TableFeatures().fit_transform(X)
    return X if X.shape[1] else None


def _added(completed: Matrix, Y: Matrix) -> Matrix:
    return sparse.csr_array(sparse.csr_array(completed) > Y)
