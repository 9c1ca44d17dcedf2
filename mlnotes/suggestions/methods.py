"""Run a method on a collection, and check it on tags that it has not seen."""

import sys
from dataclasses import dataclass, fields, replace

import numpy as np
import pandas as pd
from scipy import sparse

from mlnotes._blocks import row_blocks
from mlnotes._checks import check_choice
from mlnotes._typing import Array, Matrix
from mlnotes.completion.estimator import LabelCompleter
from mlnotes.completion.self_check import SelfCheck, hide_one_check
from mlnotes.features import TableFeatures
from mlnotes.lrc import MLLRCCV
from mlnotes.regression.threshold import best_f1_threshold
from mlnotes.suggestions.collection import Collection
from mlnotes.suggestions.limits import advising_fewer_tags, check_tags
from mlnotes.suggestions.zeros import Zeros, read_zeros
from mlnotes.well import WELL

METHODS = {"completer": "the completer", "well": "WELL", "mllrc": "ML-LRC"}


@dataclass(frozen=True)
class Options:
    """What only the completer takes. None leaves it to the default.

    ``threshold`` is its cut: a probability, or "f1" for the cut with the best
    expected micro-F1.
    """

    keep_rate: float | None = None
    tags_per_item: float | None = None
    threshold: float | str | None = None
    missingness: str | None = None
    untagged: str | None = None
    embed: str | None = None

    def check(self, method: str, **others: object) -> None:
        """Refuse these and ``others`` for a method without probabilities."""
        check_choice(method, "method", METHODS)
        own = {field.name: getattr(self, field.name) for field in fields(self)}
        for keyword, value in (own | others).items():
            if method != "completer" and value is not None:
                raise ValueError(
                    f"{keyword}= is for method=completer: the scores of "
                    f"{METHODS[method]} are not probabilities."
                )


@dataclass(frozen=True)
class Completion:
    """What a method made of some items.

    Attributes
    ----------
    scores : ndarray of shape (n, c)
        Probabilities from the completer; from the others, only an order.
    likely : CSR array of shape (n, c)
        The open cells that the method takes to be true.
    decisions : CSR array of shape (n, all tags)
        1 where a reviewer accepted, and -1 where one rejected.
    closed : CSR array of shape (n, c)
        The cells that are present or decided, and so are never suggested.
    zeros : Zeros or None
        Which of the other cells are a no, and so are never suggested either.
    model : LabelCompleter or None
        The completer, as fitted to the tagged file.
    threshold : float
        The probability above which the completer adds a tag.
    are_new : bool
        Whether the items are those of a second file.
    """

    method: str
    scores: Array
    likely: Matrix
    decisions: Matrix
    closed: Matrix
    zeros: Zeros | None = None
    check: SelfCheck | None = None
    model: LabelCompleter | None = None
    options: Options = Options()
    threshold: float = 0.5
    are_new: bool = False

    def is_open(self, rows: slice) -> Array:
        """Mark the cells of some rows that may be suggested."""
        is_open = self.closed[rows].toarray() == 0
        return is_open & self.zeros.allows(rows) if self.zeros else is_open

    def added(self, collection: Collection) -> Matrix:
        """The likely and the accepted tags, shaped like ``all_tags``."""
        accepted = (self.decisions > 0) > (collection.all_tags > 0)
        return sparse.csr_array(collection.widen(self.likely) + accepted)


def complete(
    collection: Collection,
    method: str = "completer",
    options: Options = Options(),
    *,
    new: Collection | None = None,
    decisions: Matrix | None = None,
    zeros: str | None = None,
    self_check: bool = True,
    seed: int = 0,
    verbose: bool = False,
) -> Completion:
    """Score every absent tag of a collection, or of ``new`` items like it.

    ``decisions`` are about the items that are scored. Without ``zeros``, the
    file chooses what its 0s mean.
    """
    options.check(method, new=new)
    check_tags(collection)
    items = new or collection
    roles = collection.data.roles.values()
    if options.embed and not any(role.endswith("text") for role in roles):
        raise ValueError(
            "embed= needs a column of text, and none was found. In a table, "
            "name one with text=."
        )
    first = read_zeros(collection, zeros)
    own = read_zeros(new, zeros, first) if new else first
    if own.rule == "absent" and not own.unknown.nnz and own.is_given:
        raise ValueError(
            "zeros=absent would leave nothing to suggest: no label in "
            f"{items.data.name} is unknown. Empty the cells that nobody has "
            "looked at, or leave the option out."
        )
    if decisions is None:
        decisions = sparse.csr_array(items.all_tags.shape, dtype=np.float32)
    # A tag that is in the file stays, whatever a reviewer said.
    answers = decisions[:, items.kept]
    answers = answers + (answers < 0).multiply(items.observed)
    answers = sparse.csr_array(answers)
    answers.eliminate_zeros()

    model, cut = None, 0.0
    with advising_fewer_tags(collection):
        if method == "completer":
            model = LabelCompleter(
                _keep_rate(collection, options),
                missingness=options.missingness or "auto",
                untagged=options.untagged or "auto",
                encoder=options.embed,
                self_check=self_check,
                random_state=seed,
                verbose=verbose,
                zeros=first.rule,
            )
            Y = first.labels(collection.observed, first.rule)
            if new is None:
                X, names = _table(collection), collection.names
                model.fit(X, Y, decisions=answers, label_names=names)
                scores = model.scores_
            else:
                scores = _for_new(model, collection, Y, new, own, answers)
            check = model.self_check_
        else:
            Y = sparse.csr_array((items.observed + answers) > 0, dtype=float)
            X = _features(collection, method)
            scores, chosen, check = _rank_only(
                method, X, Y, own, self_check, seed, verbose
            )
    closed = sparse.csr_array(items.observed + abs(answers))
    done = Completion(method, scores, closed, decisions, closed, own, check)
    if model:
        is_f1 = options.threshold == "f1"
        cut = (
            best_f1_threshold(scores)
            if is_f1
            else float(options.threshold or 0.5)
        )
    blocks = [
        sparse.csr_array(
            (scores[rows] > cut if model else chosen[rows] > 0)
            & done.is_open(rows)
        )
        for rows in row_blocks(*scores.shape)
    ]
    return replace(
        done,
        likely=sparse.vstack(blocks, format="csr"),
        model=model,
        options=options,
        threshold=cut,
        are_new=new is not None,
    )


def _for_new(
    model: LabelCompleter,
    collection: Collection,
    Y: Matrix,
    new: Collection,
    zeros: Zeros,
    answers: Matrix,
) -> Array:
    """Fit the completer, and return the probabilities of the new items."""
    if not collection.data.X.shape[1]:
        raise ValueError(
            "new= needs features, and the tagged file has only tags. To go by "
            "the tags that the new items have, add them to that file."
        )
    # The new items that were reviewed are learnt from too, as a backlog.
    reviewed = np.flatnonzero(np.diff(answers.indptr))
    both = _table(collection, new)
    known = zeros.labels(new.observed, model.zeros)
    if len(reviewed) and model.untagged == "auto" and model.zeros != "absent":
        model.set_params(untagged="backlog")
    n = Y.shape[0]
    model.fit(
        _take(both, np.r_[:n, n + reviewed]),
        sparse.vstack([Y, known[reviewed]]),
        decisions=sparse.vstack(
            [sparse.csr_array(Y.shape), answers[reviewed]]
        ),
        label_names=collection.names,
    )
    scores = np.empty(answers.shape)
    is_seen = (np.diff(new.observed.indptr) > 0) | zeros.strict
    for rows in map(np.flatnonzero, (is_seen, ~is_seen)):
        if len(rows):
            labels = known[rows] if is_seen[rows[0]] else None
            scores[rows] = model.predict_proba(_take(both, n + rows), labels)
    scores[reviewed] = model.scores_[n:]
    return scores


def _rank_only(
    method: str,
    X: Matrix | None,
    Y: Matrix,
    zeros: Zeros,
    self_check: bool,
    seed: int,
    verbose: bool,
) -> tuple[Array, Array, SelfCheck | None]:
    def run(ones: Matrix, rule: str, step: str) -> tuple[Array, Array]:
        if verbose:
            print(f"{METHODS[method]}: {step}", file=sys.stderr)
        # With no features, items are alike if their tags are.
        rows = ones if X is None else X
        labels = ones if rule == "unobserved" else zeros.labels(ones, rule)
        if method == "well":
            well = WELL(verbose=verbose, zeros=rule).fit(rows, labels)
            return well.scores_, well.transduction_
        # It leaves unknown cells out, so it needs a 0 to learn from.
        has_zero = labels.nnz < np.prod(labels.shape)
        model = MLLRCCV().fit(rows, labels if has_zero else ones)
        scores = model.decision_function(rows)
        return scores, scores > 0

    check = None
    if self_check:  # a tag that it hides becomes a 0, which is not a no
        check = hide_one_check(
            lambda rest: run(rest, "unobserved", "the self-check")[0], Y, seed
        )
    return *run(Y, zeros.rule, "all the tags"), check


def _keep_rate(collection: Collection, options: Options) -> float | str:
    """Return the keep rate; rare tags count, as the user counts them."""
    tags_per_item = options.tags_per_item
    if tags_per_item is None:
        return options.keep_rate or "auto"
    n, c = collection.all_tags.shape
    mean = collection.all_tags.nnz / n
    if not mean - 0.005 <= tags_per_item <= c:  # it is printed to two decimals
        raise ValueError(
            "tags_per_item= counts the tags that are there too, so it must be "
            f"from {mean:.2f}, the mean now, to {c:,}, the number of tags; "
            f"got {tags_per_item:g}."
        )
    return min(mean / tags_per_item, 1.0)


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


def _take(X: Matrix, rows: Array) -> Matrix:
    return X.iloc[rows] if isinstance(X, pd.DataFrame) else X[rows]


def _features(collection: Collection, method: str) -> Matrix | None:
    X = collection.data.X
    # ML-LRC scales plain numbers in its own way.
    if method == "well" or hasattr(X, "isna") or collection.feature_gaps():
        X = TableFeatures().fit_transform(X)
    return X if X.shape[1] else None
