"""The scikit-learn estimator."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import _safe_indexing
from sklearn.utils.validation import check_is_fitted, validate_data
from tqdm.auto import tqdm

from mlnotes._base import Completer
from mlnotes._blocks import row_blocks
from mlnotes._checks import (
    MAX_LABELS,
    check_count,
    check_same_rows,
    require_memory,
)
from mlnotes._labels import (
    as_observed_csr,
    column_names,
    in_order,
    labels_in_use,
    with_unused_labels,
)
from mlnotes._typing import Array, Matrix, MatrixLike, Seed
from mlnotes._unknown import LabelEntries, condition_on_absences
from mlnotes.completion import model
from mlnotes.completion.arguments import Assumptions, assumptions, names_of
from mlnotes.completion.calibration import Calibration, as_decisions, questions
from mlnotes.completion.copies import originals, share_labels
from mlnotes.completion.ranking.cooccurrence import FEWEST_LINKED
from mlnotes.completion.ranking.items import Describer, Items, has_texts
from mlnotes.completion.row_order import canonical_order
from mlnotes.completion.self_check import backlog_check, hide_one_check
from mlnotes.features.embeddings import Encoder
from mlnotes.features.table import is_numeric
from mlnotes.regression.keep_rate import LEAST_CERTAINTY
from mlnotes.regression.threshold import best_f1_threshold


class _Labels(NamedTuple):
    """What is known of the labels in use.

    ``entered`` holds the 1s of y and ``answers`` the decisions, as CSR arrays.
    ``absent`` marks each known "no", and ``kept`` the rows that are not all
    NaN. ``original`` gives each of those the row that it is a copy of.
    """

    entered: Matrix
    answers: Matrix
    absent: Array
    kept: Array
    original: Array

    @property
    def distinct(self) -> Array:
        """The rows to learn from."""
        return np.unique(self.original)

    def sorted(self, order: Array) -> "_Labels":
        """The same with the rows in another order."""
        original = np.zeros(len(order), dtype=int)
        original[self.kept] = np.argsort(order)[self.original]
        entered, answers, absent, kept = (each[order] for each in self[:4])
        return _Labels(entered, answers, absent, kept, original[order][kept])


class LabelCompleter(Completer):
    """Give every unobserved label a probability of being true.

    It learns from the features, from the other labels of each row and from
    the labels' names, with no tuning and no ground truth. The data settles
    the order of the suggestions, but not how many are true. For that, give a
    rate, or answer the `questions` and fit again with the ``decisions``.

    Parameters
    ----------
    keep_rate : float or "auto"
        The share of the true labels that is observed, above 0 and at most
        1. ``"auto"`` is a cautious guess: it adds labels only where the
        best-scored entries show that many are missing, and only if the
        model clearly beats label frequency on held-out labels.
    labels_per_row : float, optional
        The mean number of true labels of a row, in place of ``keep_rate``.
    missingness : str, array-like of shape (c,) or dict
        How labels were left out. ``"auto"`` tells a quota from the rest, and
        ranks well under each of these:

        - ``"independent"``: each label with the same probability.
        - ``"quota"``: each row kept a share of its labels, and at least one.
        - ``"never-last"``: each label at random, but never a row's last.
        - ``"one-forgotten"``: some rows lack one label.
        - ``"long-tail"``: rare labels more often than common ones.
        - ``"stopped"``: some rows have all their labels, the others none.

        Or give each label's keep rate, in order or by name.
    untagged : {"auto", "backlog", "checked"}
        What a row without a label is. Nobody has looked at a ``"backlog"``,
        so it is not learnt from, and is scored like new rows. A
        ``"checked"`` row is learnt from like any other, and may truly have
        none. ``"auto"`` assumes a backlog, unless the loss in the other rows
        explains why so many are empty. It then scales a row's probabilities
        down if the row is unlike the tagged ones, or if such rows seldom look
        as if they had a label. It assumes ``"checked"`` if each of them holds
        a known "no".
    encoder : str, path or callable, optional
        Adds sentence embeddings of the texts and of the labels' names. It is
        the name or folder of a model in ONNX format, which needs the extra
        ``embed`` and is cached; or any function from a list of texts to
        their vectors, or an object with such a method ``encode``.
    self_check : bool
        Whether to fit a second time, for ``self_check_``.
    random_state : int, Generator or None
        Seeds the folds, the samples of rows and the self-check.
    verbose : bool
        Whether to show a progress bar.
    zeros : {"auto", "absent", "unobserved"}
        Which 0s are a known "no", and stay 0. With ``"auto"``, those in a
        row that also has NaN; with ``"absent"``, all; with ``"unobserved"``,
        none. Every other 0, like NaN, may hide a label.

    Attributes
    ----------
    scores_ : ndarray of shape (n, c)
        The probability of each label; 1 where it is observed or accepted,
        and 0 where it is rejected or a known "no".
    transduction_ : ndarray of shape (n, c)
        The completed 0/1 labels, ``scores_ > threshold_``.
    threshold_ : float
        The threshold with the best expected micro-F1, at most 1/2. For the
        fewest wrong entries, use 1/2 instead. It is 1/2 if the amount is
        guessed, and nothing shows that labels are missing.
    keep_rate_ : float
        The keep rate: as given, guessed or calibrated.
    amount_ : {"guessed", "given", "calibrated"}
        What the probabilities rest on. Only the order of guessed ones can be
        trusted. Calibration takes 30 decisions, of both kinds.
    missing_ : pair of int, or None
        Once calibrated, a 90% interval for the labels that are still missing.
    missingness_ : str
        The mechanism that was named or assumed, or ``"by-label"``.
    untagged_ : {"backlog", "lost", "checked"}
        What the ``n_untagged_`` rows without a label were taken to be.
    n_untagged_ : int
        Their number.
    self_check_ : SelfCheck or None
        How often a second fit, with one tag hidden in some ``rows``, ranked
        that tag ``first`` and in its ``first_five``; ``frequency_first``
        and ``frequency_first_five`` are the same for the commonest tags.
        Tags that people really left out are harder to find than these.
    backlog_check_ : SelfCheck
        The same for rows without tags, tried on tagged ``rows`` that were
        each left out: how often the ``first`` suggestion is one of the row's
        tags, and the share of its tags in the ``first_five``.

    Notes
    -----
    Up to 2,000 tagged rows, the features enter through an exact RBF kernel.
    Beyond that, dense rows are compared with at most 2,000 landmarks, and
    text by linear ridge regression on its 6,000 commonest words with a vote
    over 50,000. The few weights that all labels share are fitted on a sample
    of rows. Time is then linear in n, and memory about ``24 n c`` bytes. At
    most 10,000 labels may be in use; one that no row has gets probability 0,
    unless its name can be looked for in texts.

    Copies of a row count once. If they were tagged differently, they are left
    out together, also in the self-check, and suggest labels to each other. No
    result depends on the order of the rows.

    Examples
    --------
    >>> Y = [[1, 1, 0, 0], [0, 0, 1, 1]] * 50 + [[1, 0, 0, 0]]
    >>> done = LabelCompleter(labels_per_row=2).fit(None, Y)
    >>> done.transduction_[-1]
    array([1, 1, 0, 0])
    """

    def __init__(
        self,
        keep_rate: float | str = "auto",
        *,
        labels_per_row: float | None = None,
        missingness: str | Sequence[float] | Mapping[str, float] = "auto",
        untagged: str = "auto",
        encoder: Encoder = None,
        self_check: bool = True,
        random_state: Seed = 0,
        verbose: bool = False,
        zeros: str = "auto",
    ) -> None:
        self.keep_rate = keep_rate
        self.labels_per_row = labels_per_row
        self.missingness = missingness
        self.untagged = untagged
        self.encoder = encoder
        self.self_check = self_check
        self.random_state = random_state
        self.verbose = verbose
        self.zeros = zeros

    def fit(
        self,
        X: MatrixLike,
        y: MatrixLike,
        *,
        decisions: MatrixLike = None,
        label_names: Sequence[str] | None = None,
    ) -> Self:
        """Complete the observed labels.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame of shape (n, d), or None
            Raw features: measurements, word counts or tf-idf weights. A data
            frame may also hold texts and categories, and a list of texts
            stands for one such column.
        y : array-like or sparse matrix of shape (n, c)
            1 where a label is observed, NaN where it is unknown, and 0 as
            ``zeros`` says. A row of only NaN is scored like a new row. It
            changes no other, and the rates do not count it.
        decisions : array-like of shape (n, c), optional
            A reviewer's answers: 1 accepted, 0 rejected, NaN not asked. A
            sparse matrix holds 1 and -1. An answer overrules ``y``.
        label_names : sequence of str, optional
            They are looked for in the texts. By default they are the columns
            of ``y``, if that is a data frame.
        """
        entries = LabelEntries.of(y)
        Y, kept = _observed(entries.ones), entries.rows_to_complete_from()
        n, c = Y.shape
        names = names_of(y, label_names, c)
        columns = column_names(y) or names
        answers = sparse.csr_array(Y.shape, dtype=np.float32)
        if decisions is not None:
            decisions = in_order(decisions, columns, "decisions")
            answers = as_decisions(decisions, Y.shape)
        # An answered entry is scored as it stood before the answer.
        entered = _observed(Y - abs(answers) > 0)
        Y = _observed(entered + (answers > 0))
        featureless = X is None
        X = self._table_or_matrix(np.zeros((n, 1)) if featureless else X)
        check_same_rows(X, Y)
        used = labels_in_use(Y, "LabelCompleter")
        if names and has_texts(X) and Y.nnz and c <= MAX_LABELS:
            used = np.arange(c)  # a text may name a label that no row has yet
        linked = min(len(used), max(n, FEWEST_LINKED))
        require_memory(
            24 * n * len(used) + 120 * linked**2,
            f"Completing {n:,} rows with {len(used):,} labels",
            "Leave out the rarest labels, or split the rows.",
        )
        absent = entries.known_absent(self.zeros, used)
        absent[answers[:, used].nonzero()] = False
        params = self.get_params(deep=False)
        assumed = assumptions(params, entered[kept], absent[kept], names, used)

        names = names and [names[j] for j in used]
        describer = Describer(names, self.encoder, self.verbose)
        original = originals(_rows(X, np.flatnonzero(kept)), entered[kept])
        original = np.flatnonzero(kept)[original]
        labels = _Labels(
            entered[:, used], answers[:, used], absent, kept, original
        )
        items = describer.fit_transform(_rows(X, labels.distinct))
        items = items if len(labels.distinct) == n else describer.transform(X)
        order = canonical_order(items.views[0], labels.entered, labels.answers)
        scores = self._complete(items[order], labels.sorted(order), assumed)
        scores[order] = scores.copy()

        self._featureless, self._describer = featureless, describer
        self._remember_labels(y, c)
        self._label_names, self._used = columns, used
        self.scores_ = with_unused_labels(scores, used, c)
        is_given = self.amount_ == "given"
        self.threshold_ = best_f1_threshold(
            scores if kept.all() else scores[kept],
            total=is_given * entered.nnz / self.keep_rate_,
        )
        is_unsure = self._model.amount.certainty <= LEAST_CERTAINTY
        if self.amount_ == "guessed" and is_unsure:
            self.threshold_ = 0.5
        self.transduction_ = (self.scores_ > self.threshold_).astype(int)
        return self

    def questions(self, n: int = 100) -> tuple[Array, Array]:
        """Choose the entries whose answers best settle how many are missing.

        They run from the best suggestion to doubtful ones, evenly in the
        logarithm of the rank, and are spread over the rows. Entries that were
        answered are left out.

        Returns
        -------
        rows, labels : ndarray of shape (n,)
            The entries, best first; fewer if fewer are open.
        """
        check_is_fitted(self, "scores_")
        check_count(n, "n")
        return questions(self.scores_, n)

    def _complete(
        self, items: Items, labels: _Labels, assumed: Assumptions
    ) -> Array:
        """Fit the model, set what it found, and return the probabilities."""
        rng = np.random.default_rng(self.random_state)
        rows, answers = labels.distinct, labels.answers
        entered = labels.entered[rows]
        is_whole = len(rows) == len(labels.kept)
        shown = np.diff(entered.indptr)
        tagged = (
            (shown > 0) | (assumed.untagged == "checked") | (not shown.any())
        )
        steps = 2 + bool(self.self_check) + bool(answers.nnz)
        with tqdm(
            total=steps, desc="Completing", disable=not self.verbose
        ) as bar:
            training = model.Training(
                items if is_whole else items[rows], tagged, rng
            )
            bar.update()
            self.self_check_ = None
            if self.self_check:
                other = np.random.default_rng(self.random_state)
                refit = partial(
                    model.fit, training, assumed=assumed, rng=other
                )
                self.self_check_ = hide_one_check(
                    lambda Y: refit(_observed(Y))[2],
                    entered,
                    self.random_state,
                    groups=training.groups,
                )
                bar.update()
            self._model, g, scores = model.fit(training, entered, assumed, rng)
            if not is_whole:
                scores = self._for_all_rows(scores, items, labels)
            condition_on_absences(scores, labels.absent)
            self.backlog_check_ = backlog_check(
                g, entered, self.random_state, groups=training.groups
            )
            bar.update()
            self._calibration: Calibration | None = None
            self.missing_: tuple[int, int] | None = None
            self.keep_rate_ = assumed.rate or float(
                labels.entered.nnz / scores.sum(axis=1)[labels.kept].sum()
                if entered.nnz
                else 1
            )
            self.amount_ = "given" if assumed.fixes_amount else "guessed"
            if answers.nnz:
                scores = self._review(training, items, labels, scores, rng)
                bar.update()
        self.missingness_ = self._model.amount.mechanism.name
        self.untagged_ = self._model.amount.untagged.kind
        self.n_untagged_ = int(np.sum(np.diff(labels.entered.indptr) == 0))
        return scores

    def _for_all_rows(self, P: Array, items: Items, labels: _Labels) -> Array:
        """Score a copy as its original, and a row of NaN as a new row."""
        scores, kept = np.empty(labels.absent.shape), labels.kept
        scores[kept] = P[np.searchsorted(labels.distinct, labels.original)]
        if not kept.all():
            scores[~kept] = self._model.predict(items[~kept], None)
        return scores

    def _review(
        self,
        training: model.Training,
        items: Items,
        labels: _Labels,
        scores: Array,
        rng: np.random.Generator,
    ) -> Array:
        """Learn from the answers, and return the new probabilities."""
        entered, answers, absent, kept, _ = labels
        self._calibration = calibration = Calibration(scores, entered, answers)
        shown, Y = np.diff(entered.indptr), _observed(entered + (answers > 0))
        if Y.nnz > entered.nnz:
            tagged = np.diff(Y.indptr) > 0
            tagged[labels.distinct] |= training.tagged
            if not np.array_equal(tagged, training.tagged):
                training = model.Training(items, tagged, rng)
            self._model, g = model.learn_more(self._model, training, Y, rng)
            asked = answers[shown > 0]
            if calibration.is_fair and asked.nnz and asked.max() <= 0:
                # The reviewer found nothing overlooked in the tagged rows.
                amount = replace(self._model.amount, overlooked=0.0)
                self._model = replace(self._model, amount=amount)
            scores = self._model.probabilities(g, Y, shown)
            scores[~kept] = self._model.amount.unseen.probabilities(g[~kept])
            scores *= training.familiar[:, None]
            scores[Y.nonzero()] = 1
            share_labels(scores, Y, training.groups)
            condition_on_absences(scores, absent)
        scores[(answers < 0).nonzero()] = 0
        if calibration.is_fair:
            low, middle, high = calibration.still_missing(scores, shown, rng)
            self.amount_, self.missing_ = "calibrated", (low, high)
            self.keep_rate_ = Y.nnz / (Y.nnz + middle)
        calibration.apply(scores, shown)
        return scores

    def predict_proba(self, X: MatrixLike, Y: MatrixLike = None) -> Array:
        """Return the probability of each label of new rows.

        For the training rows use ``scores_``, which leaves each row's own
        labels out of what is learnt from its features.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame of shape (m, d)
            The features, as in `fit`; None if it was fitted without any.
        Y : array-like or sparse matrix of shape (m, c), optional
            The labels known so far, taken to be as incomplete as those of
            the training rows, with 0s as ``zeros`` says. Nobody has looked at
            a row of only NaN, or at any row if Y is left out.
        """
        X, entries = self._rows_to_score(X, Y)
        scores = np.zeros((X.shape[0], self._n_labels))
        items = self._describer.transform(X)
        for rows in row_blocks(*scores.shape):
            known = None if entries is None else entries[rows]
            scores[rows, self._used] = self._probabilities(items[rows], known)
        if entries is not None:
            scores[entries.ones.nonzero()] = 1  # also a label new to the model
        return scores

    def _probabilities(
        self, items: Items, entries: LabelEntries | None
    ) -> Array:
        """Those of some new rows, for the labels in use."""
        if entries is None:
            P = self._model.predict(items, None)
            shown = np.zeros(len(P))
        else:
            Y, new = (
                _observed(entries.ones)[:, self._used],
                entries.all_unknown,
            )
            P, shown = self._model.predict(items, Y), Y.sum(axis=1)
            if new.any():
                P[new] = self._model.predict(items[new], None)
            condition_on_absences(
                P, entries.known_absent(self.zeros, self._used)
            )
        if self._calibration:
            self._calibration.apply(P, shown)
        return P

    def decision_function(self, X: MatrixLike, Y: MatrixLike = None) -> Array:
        """Return ``predict_proba(X, Y) - 1/2``."""
        return self.predict_proba(X, Y) - 0.5

    def predict(self, X: MatrixLike, Y: MatrixLike = None) -> Array:
        """Return 1 for the labels that are more likely true than not."""
        return (self.decision_function(X, Y) > 0).astype(int)

    def _rows_to_score(
        self, X: MatrixLike, Y: MatrixLike
    ) -> tuple[Matrix, LabelEntries | None]:
        check_is_fitted(self, "scores_")
        if Y is not None:
            Y = LabelEntries.of(in_order(Y, self._label_names))
            self._check_label_count(Y.ones)
        if self._featureless:
            if X is not None or Y is None:
                raise ValueError(
                    "The model was fitted without features: pass X=None and "
                    "the labels Y that the new rows are known to have."
                )
            X = np.zeros((Y.ones.shape[0], 1))
        elif X is None:
            raise ValueError(
                "X is None, but the model was fitted with "
                f"{self.n_features_in_} features."
            )
        X = self._table_or_matrix(X, reset=False)
        if Y is not None:
            check_same_rows(X, Y.ones)
        return X, Y

    def _table_or_matrix(self, X: MatrixLike, *, reset: bool = True) -> Any:
        """Return a data frame if X holds more than numbers."""
        is_list = isinstance(X, list | tuple | pd.Series | np.ndarray)
        if is_list and any(isinstance(entry, str) for entry in X):
            X = pd.DataFrame({"text": pd.array(list(X), dtype="string")})
        if reset:
            is_table = isinstance(X, pd.DataFrame) and not is_numeric(X)
        else:
            is_table = self._describer.table is not None
        if not is_table:
            return self._features(X, reset=reset)
        if not isinstance(X, pd.DataFrame):
            raise ValueError(
                "The model was fitted on a table: X must be a data frame "
                "with the same columns."
            )
        validate_data(self, X, reset=reset, skip_check_array=True)
        return X


def _rows(X: Any, rows: Array) -> Any:
    """Some rows of X, in order, without a copy if they are all."""
    return X if len(rows) == X.shape[0] else _safe_indexing(X, rows)


def _observed(Y: MatrixLike) -> Matrix:
    return as_observed_csr(Y).astype(np.float32)
