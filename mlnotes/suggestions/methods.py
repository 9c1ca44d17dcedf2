"""Run a method on a collection, and check it on tags that it has not seen."""

import sys
from dataclasses import dataclass

from scipy import sparse

from mlnotes._checks import check_choice
from mlnotes._typing import Array, Matrix
from mlnotes.completion import LabelCompleter
from mlnotes.completion.self_check import SelfCheck, hide_one_check
from mlnotes.datasets import TableFeatures
from mlnotes.lrc import MLLRCCV
from mlnotes.suggestions.collection import Collection
from mlnotes.well import WELL

METHODS = {"completer": "the completer", "well": "WELL", "mllrc": "ML-LRC"}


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
    """

    method: str
    scores: Array
    added: Matrix
    check: SelfCheck
    keep_rate: float | None = None
    rate_was_given: bool = False


def complete(
    collection: Collection,
    method: str = "completer",
    *,
    keep_rate: float | None = None,
    tags_per_item: float | None = None,
    seed: int = 0,
    verbose: bool = False,
) -> Completion:
    """Score every absent tag of a collection."""
    check_choice(method, "method", METHODS)
    Y = collection.observed
    _check_tags(Y, tags_per_item)
    X = _features(collection, method)
    if method == "completer":
        model = LabelCompleter(
            keep_rate="auto" if keep_rate is None else keep_rate,
            labels_per_row=tags_per_item,
            random_state=seed,
            verbose=verbose,
        ).fit(X, Y)
        return Completion(
            method,
            model.scores_,
            _added(model.scores_ > 0.5, Y),
            model.self_check_,
            float(model.keep_rate_),
            rate_was_given=(keep_rate, tags_per_item) != (None, None),
        )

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


def _check_tags(Y: Matrix, tags_per_item: float | None) -> None:
    n, c = Y.shape
    if not Y.nnz:
        raise ValueError("no item has a tag yet; tag some first.")
    if n < 2:
        raise ValueError("there is only one item, and no other to learn from.")
    least = Y.nnz / n - 0.005  # the mean is printed to two decimals
    if tags_per_item is not None and not least <= tags_per_item <= c:
        raise ValueError(
            f"--tags-per-item counts the tags that are there too, so it must "
            f"be from {Y.nnz / n:.2f}, the mean now, to {c:,}, the number of "
            f"tags; got {tags_per_item:g}."
        )


def _features(collection: Collection, method: str) -> Matrix | None:
    X = collection.data.X
    # The other two scale plain numbers in their own way.
    if method == "well" or hasattr(X, "isna") or collection.feature_gaps():
        X = TableFeatures().fit_transform(X)
    return X if X.shape[1] else None


def _added(completed: Matrix, Y: Matrix) -> Matrix:
    return sparse.csr_array(sparse.csr_array(completed) > Y)
