"""What every estimator of the package has in common."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, get_tags
from sklearn.utils.validation import check_is_fitted, validate_data

from mlnotes import metrics
from mlnotes._checks import check_magnitude, check_same_rows, require_memory
from mlnotes._labels import (
    as_observed,
    as_observed_csr,
    column_names,
    has_unknown,
    in_order,
    labels_in_use,
)
from mlnotes._legacy.state import upgrade
from mlnotes._typing import Array, Matrix, MatrixLike
from mlnotes._unknown import (
    LabelEntries,
    check_zeros,
    only_ones_and_unknown,
    refuse_partly_known_rows,
)


class MultiLabelClassifier(ClassifierMixin, BaseEstimator):
    """Validation, tags, ``predict`` and ``score``.

    A subclass writes ``fit``, which starts with ``_training_data``, and
    ``decision_function``, which starts with ``_new_rows`` and is positive
    where a label is predicted.

    ``fit`` never sees a row that holds only NaN. It is handed other NaN if
    the class ``accepts_unknown``; otherwise they are refused.
    """

    accepts_unknown = False
    _reads_features = True
    # Or "not observed", if `_training_data` is to write 0 for NaN.
    _unknown_entries = "left out"
    _label_names: list | None = None
    # True for the training rows that `fit` saw; None if it saw them all.
    _kept: Array | None = None

    def predict(self, X: MatrixLike) -> Array:
        """Return the 0/1 matrix of predicted labels, of shape (n, c)."""
        return (self.decision_function(X) > 0).astype(int)

    def score(self, X: MatrixLike, y: MatrixLike) -> float:
        """Return the micro-averaged F1 of ``predict(X)`` against ``y``."""
        y = in_order(y, self._label_names)
        return metrics.f1(y, self.predict(X), average="micro")

    def _features(self, X: MatrixLike, *, reset: bool) -> Matrix:
        """Return X as a finite float array, or as a CSR array."""
        try:
            X = validate_data(
                self, X, reset=reset, accept_sparse="csr", dtype=np.float64
            )
        except ValueError as error:
            if hasattr(X, "isna") and reset:
                error.add_note(
                    "mlnotes.datasets.TableFeatures turns a table with text, "
                    "categories or gaps into features."
                )
            raise
        X = sparse.csr_array(X) if sparse.issparse(X) else X
        if self._reads_features:
            check_magnitude(X, getattr(self, "feature_names_in_", None))
        return X

    def _training_data(
        self, X: MatrixLike, y: MatrixLike
    ) -> tuple[Matrix, Array]:
        """Return the features, and the labels as 1, 0 and perhaps NaN."""
        Y = as_observed(y)
        X = self._features(X, reset=True)
        check_same_rows(X, Y)
        self._remember_labels(y, Y.shape[1])
        return self._known_part(X, Y, y, slice(None))

    def _training_data_in_use(
        self, X: MatrixLike, y: MatrixLike
    ) -> tuple[Matrix, Array, Array]:
        """The same without the labels that no row has, and those kept."""
        X, Y, used = self._observed_in_use(X, y, reset=True)
        return *self._known_part(X, Y, y, used), used

    def _observed_in_use(
        self, X: MatrixLike, y: MatrixLike, *, reset: bool
    ) -> tuple[Matrix, Array, Array]:
        """The same for all the rows, with 0 for NaN."""
        Y: Matrix = (as_observed_csr if sparse.issparse(y) else as_observed)(y)
        used = labels_in_use(Y, type(self).__name__)
        X = self._features(X, reset=reset)
        check_same_rows(X, Y)
        if reset:
            self._remember_labels(y, Y.shape[1])
        self._check_label_count(Y)
        Y = Y if len(used) == Y.shape[1] else Y[:, used]
        require_memory(8 * np.prod(Y.shape), f"Y of shape {Y.shape}")
        return X, Y.toarray() if sparse.issparse(Y) else Y, used

    def _known_part(
        self, X: Matrix, Y: Array, y: MatrixLike, labels: Array | slice
    ) -> tuple[Matrix, Array]:
        """Give Y, which holds these ``labels`` of y, the NaN to leave out."""
        self._kept = None
        if not has_unknown(y):
            return X, Y
        entries = LabelEntries.of(y)
        kept = self._rows_to_learn_from(entries)
        if self._unknown_entries == "left out" and entries.has_zero:
            Y[entries.unknown[:, labels].nonzero()] = np.nan
        if kept.all():
            return X, Y
        self._kept = kept
        return self._against_kept_rows(X[kept]), Y[kept]

    def _rows_to_learn_from(self, entries: LabelEntries) -> Array:
        if not self.accepts_unknown:
            refuse_partly_known_rows(entries, type(self).__name__)
        if not entries.has_zero:
            raise only_ones_and_unknown()
        return ~entries.all_unknown

    def _against_kept_rows(self, X: Matrix) -> Matrix:
        """A precomputed kernel loses the columns of the rows left out."""
        if self._kept is None or not get_tags(self).input_tags.pairwise:
            return X
        return X[:, self._kept] if X.shape[1] == len(self._kept) else X

    def _remember_labels(self, y: MatrixLike, c: int) -> None:
        self._n_labels, self._label_names = c, column_names(y)
        self.classes_ = np.arange(c)
        if c == 1:
            # scikit-learn would take the classes [0] for a binary problem
            # about the class 0, and turn its scores upside down.
            shape = y.shape if hasattr(y, "shape") else np.asarray(y).shape
            self.classes_ = np.array([0, 1] if len(shape) == 1 else [[0, 1]])

    def _new_rows(self, X: MatrixLike) -> Matrix:
        """Return the features of rows to score with a fitted model."""
        check_is_fitted(self)
        return self._against_kept_rows(self._features(X, reset=False))

    def _check_label_count(self, Y: Matrix) -> None:
        if Y.shape[1] != self._n_labels:
            raise ValueError(
                f"Y has {Y.shape[1]} labels, but the model was fitted with "
                f"{self._n_labels}."
            )

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        upgrade(self)

    def __sklearn_tags__(self) -> Tags:
        tags: Any = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.target_tags.multi_output = True
        tags.target_tags.single_output = False
        tags.classifier_tags.multi_class = False
        tags.classifier_tags.multi_label = True
        return tags


class Completer(MultiLabelClassifier):
    """An estimator that also completes its training labels.

    Its ``fit`` sets ``scores_`` and ``transduction_`` for the rows that it
    saw, and ends with ``_finish``.
    """

    accepts_unknown = True
    _unknown_entries = "not observed"
    zeros: str
    scores_: Array
    transduction_: Array

    def _rows_to_learn_from(self, entries: LabelEntries) -> Array:
        return entries.rows_to_complete_from()

    def _remember_labels(self, y: MatrixLike, c: int) -> None:
        check_zeros(self.zeros)
        super()._remember_labels(y, c)

    def _known_absent(
        self, y: MatrixLike, labels: Array | slice = slice(None)
    ) -> Array:
        """Mark the 0s that mean "no", in the rows that `fit` sees."""
        entries = LabelEntries.of(y)
        entries = entries if self._kept is None else entries[self._kept]
        return entries.known_absent(self.zeros, labels)

    def _finish(self, X: MatrixLike, y: MatrixLike) -> Self:
        """Keep each "no", and score the rows of only NaN as new rows."""
        if self.zeros == "absent" or has_unknown(y):
            absent = self._known_absent(y)
            self.scores_[absent] = self.scores_.min(initial=0)
            self.transduction_[absent] = 0
        if self._kept is not None:
            scores, labels = self._scores_of_new_rows(X), self.predict(X)
            scores[self._kept] = self.scores_
            labels[self._kept] = self.transduction_
            self.scores_, self.transduction_ = scores, labels
        return self

    def _scores_of_new_rows(self, X: MatrixLike) -> Array:
        """On the scale of ``scores_``."""
        return self.decision_function(X)
