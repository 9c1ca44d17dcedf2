"""The scikit-learn estimator."""

from typing import Self

import numpy as np
from sklearn.utils.validation import check_is_fitted
from tqdm.auto import tqdm

from mlnotes._base import MultiLabelClassifier
from mlnotes._blocks import row_blocks
from mlnotes._checks import (
    check_same_rows,
    check_share,
    check_weight,
    require_memory,
)
from mlnotes._labels import as_observed_csr, labels_in_use, with_unused_labels
from mlnotes._typing import Array, Matrix, MatrixLike, Seed
from mlnotes.completion.design_matrix import Design
from mlnotes.completion.model import STAGES, complete
from mlnotes.completion.probabilities import best_cut_off
from mlnotes.completion.self_check import hide_one_check
from mlnotes.features.scaling import Scaler


class LabelCompleter(MultiLabelClassifier):
    """Give every unobserved label a probability of being true.

    It learns from the features and from the other labels of each row, with
    no tuning and no ground truth. Labels may have been lost at random or by
    a quota for each row, and whole rows may have been skipped.

    Parameters
    ----------
    keep_rate : float or "auto"
        The share of the true labels that is observed, above 0 and at most
        1. The data cannot determine it: ``"auto"`` assumes that the
        best-scored cells are nearly all true, and adds too many labels if
        they are far from it. If nothing can be predicted, it adds almost
        none. The rate decides how many are added, and hardly their order.
    labels_per_row : float, optional
        The mean number of true labels of a row, in place of ``keep_rate``.
    random_state : int, Generator or None
        Seeds the folds, the samples of rows and the self-check.
    verbose : bool
        Whether to show a progress bar.

    Attributes
    ----------
    scores_ : ndarray of shape (n, c)
        The probability of each label; 1 where it is observed.
    transduction_ : ndarray of shape (n, c)
        The completed 0/1 labels, ``scores_ > threshold_``. It holds every
        observed one.
    threshold_ : float
        The cut-off with the best expected micro-F1, at most 1/2. For the
        fewest wrong cells, cut ``scores_`` at 1/2 instead.
    keep_rate_ : float
        The keep rate, given or estimated.
    self_check_ : SelfCheck
        How often a second fit, with one tag hidden in some ``rows``, ranked
        that tag ``first`` and in its ``first_five``; ``frequency_first``
        and ``frequency_first_five`` are the same for the commonest tags.

    Notes
    -----
    Up to 2,000 rows, the features enter through an exact RBF kernel. Beyond
    that, dense rows are compared with at most 2,000 landmarks, and text by
    linear ridge regression on its 6,000 commonest words with a vote over
    50,000. The few weights that all labels share are fitted on a sample of
    rows. Time is then linear in n, and memory about ``20 n c`` bytes. At
    most 10,000 labels may be in use; one that no row has gets probability 0.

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
        random_state: Seed = 0,
        verbose: bool = False,
    ) -> None:
        self.keep_rate = keep_rate
        self.labels_per_row = labels_per_row
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: MatrixLike, y: MatrixLike) -> Self:
        """Complete the observed labels.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n, d), or None
            Raw features: measurements, word counts or tf-idf weights.
        y : array-like or sparse matrix of shape (n, c)
            1 where a label is observed; 0 and NaN both mean that it is not.
        """
        Y = _observed(y)
        n, c = Y.shape
        rate = self._given_rate(Y)
        used = labels_in_use(Y, "LabelCompleter")
        Y = Y[:, used]
        require_memory(
            20 * n * len(used) + 120 * len(used) ** 2,
            f"Completing {n:,} rows with {len(used):,} labels",
            "Leave out the rarest labels, or split the rows.",
        )
        featureless = X is None
        X = self._features(np.zeros((n, 1)) if featureless else X, reset=True)
        check_same_rows(X, Y)

        rng = np.random.default_rng(self.random_state)
        with tqdm(
            total=1 + 2 * STAGES, desc="Completing", disable=not self.verbose
        ) as bar:
            scaling = Scaler()
            design = Design(scaling.fit_transform(X), rng)
            bar.update()
            # The design never sees a label, so sharing it leaks nothing.
            self.self_check_ = hide_one_check(
                lambda rest: complete(design, rest, rate, rng, bar.update)[0],
                Y,
                self.random_state,
            )
            bar.update(1 + STAGES - bar.n)
            scores, recipe = complete(design, Y, rate, rng, bar.update)

        self._featureless, self._scaling = featureless, scaling
        self._basis, self._recipe = design.basis, recipe
        self.classes_, self._used = np.arange(c), used
        self.scores_ = with_unused_labels(scores, used, c)
        self.keep_rate_ = recipe.rate
        self.threshold_ = best_cut_off(scores)
        self.transduction_ = (self.scores_ > self.threshold_).astype(int)
        return self

    def predict_proba(self, X: MatrixLike, Y: MatrixLike = None) -> Array:
        """Return the probability of each label of new rows.

        For the training rows use ``scores_``, which leaves each row's own
        labels out of what is learnt from its features.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (m, d)
            The features; None if the model was fitted without any.
        Y : array-like or sparse matrix of shape (m, c), optional
            The labels known so far, taken to be as incomplete as those of
            the training rows. Without it, nobody has looked at the rows.
        """
        X, Y = self._rows_to_score(X, Y)
        scores = np.zeros((X.shape[0], len(self.classes_)))
        for rows in row_blocks(*scores.shape):
            scores[rows, self._used] = self._recipe.predict(
                self._basis.describe(self._scaling.transform(X[rows])),
                None if Y is None else Y[rows][:, self._used],
            )
        if Y is not None:
            scores[Y.nonzero()] = 1  # also a label that is new to the model
        return scores

    def decision_function(self, X: MatrixLike, Y: MatrixLike = None) -> Array:
        """Return ``predict_proba(X, Y) - 1/2``."""
        return self.predict_proba(X, Y) - 0.5

    def predict(self, X: MatrixLike, Y: MatrixLike = None) -> Array:
        """Return 1 for the labels that are more likely true than not."""
        return (self.decision_function(X, Y) > 0).astype(int)

    def _rows_to_score(
        self, X: MatrixLike, Y: MatrixLike
    ) -> tuple[Matrix, Matrix | None]:
        check_is_fitted(self, "scores_")
        if Y is not None:
            Y = _observed(Y)
            self._check_label_count(Y)
        if self._featureless:
            if X is not None or Y is None:
                raise ValueError(
                    "The model was fitted without features: pass X=None and "
                    "the labels Y that the new rows are known to have."
                )
            X = np.zeros((Y.shape[0], 1))
        elif X is None:
            raise ValueError(
                "X is None, but the model was fitted with "
                f"{self.n_features_in_} features."
            )
        X = self._new_rows(X)
        if Y is not None:
            check_same_rows(X, Y)
        return X, Y

    def _given_rate(self, Y: Matrix) -> float | None:
        """Return the keep rate that the arguments fix, if they do."""
        rate, per_row = self.keep_rate, self.labels_per_row
        if isinstance(rate, str) and rate != "auto":
            raise ValueError(f"keep_rate is 'auto' or a number, got {rate!r}.")
        if not isinstance(rate, str):
            if per_row is not None:
                raise ValueError("Give keep_rate or labels_per_row, not both.")
            check_share(rate, "keep_rate")
            return float(rate)
        if per_row is None:
            return None
        check_weight(per_row, "labels_per_row", positive=True)
        shown, c = Y.nnz / Y.shape[0], Y.shape[1]
        if not shown - 0.005 <= per_row <= c:
            raise ValueError(
                f"labels_per_row is {per_row:g}, but it must lie between the "
                f"{shown:.2f} labels that a row already shows on average and "
                f"the {c} that exist."
            )
        return min(shown / per_row, 1.0) or None


def _observed(Y: MatrixLike) -> Matrix:
    return as_observed_csr(Y).astype(np.float32)
