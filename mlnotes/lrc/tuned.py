"""ML-LRC that scales the features and tunes itself."""

from collections.abc import Iterator
from typing import Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted
from tqdm import tqdm

from mlnotes._base import MultiLabelClassifier
from mlnotes._blocks import row_blocks
from mlnotes._checks import (
    check_choice,
    check_count,
    check_share,
)
from mlnotes._duplicates import groups_of_equal_rows, rows_of
from mlnotes._labels import as_labels, as_observed_csr, has_unknown, in_order
from mlnotes._typing import Array, Matrix, MatrixLike, Seed
from mlnotes.features.scaling_cv import ScalerCV
from mlnotes.lrc import search
from mlnotes.lrc.estimator import MLLRC
from mlnotes.lrc.search import Setting
from mlnotes.regression.nystroem import (
    MOST_EXACT_ROWS,
    MOST_LANDMARKS,
    Nystroem,
)
from mlnotes.regression.tuning import Candidate, search_labels, search_rows

_VALIDATION_ROWS = 2000
_MOST_ROWS_TO_COMPARE = 50_000
# Of a block of Nystroem features. Each block solves for S again.
_BLOCK_ENTRIES = 20_000_000


class MLLRCCV(MultiLabelClassifier):
    """`MLLRC` on raw features, with every setting chosen for you.

    It scales the features, then chooses the kernel, its width and the
    three weights by closed-form leave-one-out on the training rows. The
    criterion is the product of ranking loss and one-error. Kernel and width
    are chosen on at most 2,500 rows. Copies of a row are left out with it.

    Unknown entries (NaN) are left out of the loss, as in `MLLRC`, and of the
    criterion. Each label then has its own leave-one-out, so the kernel is
    chosen on the 20 commonest, and with many labels the sample is smaller.

    Parameters
    ----------
    kernel : {"auto", "linear", "rbf"}, default="auto"
        ``"auto"`` tries both.
    max_exact_rows : int, default=6000
        With more rows than this, time and memory become linear in n: the
        weights too are chosen on the sample, the RBF kernel is replaced by
        2,000 Nystroem features, and a validation split decides between
        those and the linear model.
    random_state : int, Generator or None, default=0
        Seeds the sample, the split and the Nystroem features.
    verbose : bool, default=False
        Show a progress bar.
    keep_rate : float, default=1
        The share of the true labels that Y shows, if the others were written
        as 0. It lowers the threshold of `predict`, and changes no ranking.

    Attributes
    ----------
    kernel_ : {"linear", "rbf"}
        The chosen kernel.
    width_ : float or None
        Its width, on the scaled features.
    lambda1_, lambda2_, lambda3_ : float
        The chosen weights.
    scaling_ : {"standard", "common", "tf-idf", "max-abs"}
        How the features were scaled. Dense columns are standardised, or
        given one common scale if that predicts left-out labels better, as it
        does for embeddings; both cut off at five deviations. If three
        quarters of X are zeros, each column goes by what it holds: counts and
        dummies get tf-idf weights, other sparse values are divided by their
        largest, and a measurement such as a price is standardised. This then
        names the commoner of the first two.
    correlation_ : ndarray of shape (c, c)
        The matrix S.
    model_ : MLLRC
        The final model. Its input is the scaled or Nystroem features.

    Examples
    --------
    >>> X = np.linspace(-3, 3, 60)[:, None]
    >>> Y = np.hstack([abs(X) < 1, abs(X) >= 1])
    >>> model = MLLRCCV().fit(X, Y)
    >>> model.kernel_, model.predict([[0.0], [2.5]]).tolist()
    ('rbf', [[1, 0], [0, 1]])
    """

    _nystroem: Nystroem | None
    accepts_unknown = True

    def __init__(
        self,
        *,
        kernel: str = "auto",
        max_exact_rows: int = MOST_EXACT_ROWS,
        random_state: Seed = 0,
        verbose: bool = False,
        keep_rate: float = 1.0,
    ) -> None:
        self.kernel = kernel
        self.max_exact_rows = max_exact_rows
        self.random_state = random_state
        self.verbose = verbose
        self.keep_rate = keep_rate

    def fit(self, X: MatrixLike, y: MatrixLike) -> Self:
        """Tune and fit on features X and the (n, c) label matrix ``y``."""
        check_choice(self.kernel, "kernel", ["auto", "linear", "rbf"])
        check_count(self.max_exact_rows, "max_exact_rows", least=10)
        check_share(self.keep_rate, "keep_rate")
        X, Y, _ = self._training_data_in_use(X, y)
        every_label = as_labels(y) if has_unknown(Y) else as_observed_csr(y)
        if self._kept is not None:
            every_label = every_label[self._kept]
        if len(Y) < 2:
            raise ValueError("Tuning needs at least 2 rows, got 1 sample.")
        self._scaler, groups = ScalerCV(), groups_of_equal_rows(X)
        X = self._scaler.fit_transform(X, Y)
        rng = np.random.default_rng(self.random_state)
        shuffled = rng.permutation(len(Y))
        sample = np.sort(shuffled[: min(search_rows(Y), self.max_exact_rows)])

        with tqdm(desc="ML-LRC", total=3, disable=not self.verbose) as bar:
            candidates = list(
                self._kernels(X[sample], Y[sample], groups[sample])
            )
            bar.update()
            if len(Y) <= self.max_exact_rows:
                best = min(candidates, key=lambda candidate: candidate.loss)
                if len(sample) < len(Y) and not has_unknown(Y):
                    best = search.on_more_rows(best, X, Y, groups)
                setting = search.choose_weights(best, len(Y))
                del candidates, best  # their eigenvectors are large
                bar.update()
                self._fit_exactly(X, every_label, setting)
            else:
                order = rows_of(groups, pd.unique(groups[shuffled]))
                setting = self._validate(X, Y, candidates, order, groups)
                bar.update()
                self._fit_at_scale(
                    X, every_label, setting, rng.permutation(sample)
                )
            bar.update()

        self.width_, self.lambda1_, self.lambda2_, self.lambda3_ = setting
        self.kernel_ = "linear" if setting.width is None else "rbf"
        self.scaling_ = self._scaler.kind_
        self.correlation_ = self.model_.correlation_
        return self

    def decision_function(self, X: MatrixLike) -> Array:
        """Return the scores of raw rows; positive predicts the label."""
        X = self._new_rows(X)
        return self._score_scaled(self._scaler.transform(X))

    def supplement(self, Y: MatrixLike) -> Array:
        """Return ``Y @ S``, the paper's supplemented labels; NaN adds 0."""
        check_is_fitted(self)
        return self.model_.supplement(in_order(Y, self._label_names))

    def _kernels(
        self, X: Matrix, Y: Array, groups: Array
    ) -> Iterator[Candidate]:
        some = Y[:, search_labels(Y)]
        if self.kernel != "rbf":
            yield search.on_all_labels(
                search.best_linear(X, some, groups), X, Y
            )
        if self.kernel != "linear":
            yield search.on_all_labels(
                search.best_gaussian(X, some, groups), X, Y
            )

    def _validate(
        self,
        X: Matrix,
        Y: Array,
        candidates: list[Candidate],
        order: Array,
        groups: Array,
    ) -> Setting:
        """Compare the kernels as they will be used: on many rows."""
        settings = [search.choose_weights(each, len(Y)) for each in candidates]
        if len(settings) == 1:
            return settings[0]
        last = order[-min(_VALIDATION_ROWS, len(Y) // 5) :]
        held = np.isin(groups[order], groups[last])
        train, test = order[~held][:_MOST_ROWS_TO_COMPARE], order[held]

        def held_out_loss(setting: Setting) -> tuple[float, float]:
            self._fit_at_scale(
                X[train], Y[train], setting, np.arange(len(train))
            )
            return search.loss(Y[test], self._score_scaled(X[test]))

        return min(settings, key=held_out_loss)

    def _fit_exactly(self, X: Matrix, Y: Matrix, setting: Setting) -> None:
        width, *weights = setting
        self._nystroem, self.model_ = None, self._model(weights)
        if width is not None:
            self.model_.set_params(kernel="rbf", width=width)
        self.model_.fit(X, Y)

    def _fit_at_scale(
        self, X: Matrix, Y: Matrix, setting: Setting, landmarks: Array
    ) -> None:
        width, *weights = setting
        if width is None:
            return self._fit_exactly(X, Y, setting)
        size = min(MOST_LANDMARKS, self.max_exact_rows)
        nystroem = Nystroem(X[landmarks[:size]], width)
        self._nystroem, self.model_ = nystroem, self._model(weights)
        blocks = row_blocks(X.shape[0], MOST_LANDMARKS, _BLOCK_ENTRIES)
        if has_unknown(Y):  # running sums cannot leave them out
            self.model_.fit(nystroem.transform_all(X), Y)
            return
        for rows in blocks:
            self.model_.partial_fit(nystroem.transform(X[rows]), Y[rows])

    def _model(self, weights: list[float]) -> MLLRC:
        return MLLRC(*weights, keep_rate=self.keep_rate)

    def _score_scaled(self, X: Matrix) -> Array:
        if self._nystroem is None:
            return self.model_.decision_function(X)
        return np.vstack(
            [
                self.model_.decision_function(self._nystroem.transform(X[i]))
                for i in row_blocks(X.shape[0], MOST_LANDMARKS, _BLOCK_ENTRIES)
            ]
        )
