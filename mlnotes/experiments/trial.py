"""One estimator on one split and one mask: the step of every comparison."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import _safe_indexing

from mlnotes import metrics
from mlnotes._base import MultiLabelClassifier
from mlnotes._duplicates import groups_of_equal_rows
from mlnotes._labels import as_labels
from mlnotes._typing import Array
from mlnotes.features.scaling_cv import ScalerCV
from mlnotes.features.table import TableFeatures, is_numeric
from mlnotes.metrics import unwrapped
from mlnotes.splits import StratifiedLabelKFold

Mask = Callable[..., Any]
# The column that marks a method which was given 0 in place of NaN.
AS_ZERO = "unknown_as_zero"


def independent_seed(seed: int | None) -> int:
    """Derive a seed. Draws from the mask's own would reveal the mask."""
    return int(np.random.default_rng(seed).integers(2**31))


def shared_features(X: Any) -> Any:
    """The transformer that gives every estimator the same numbers."""
    if not is_numeric(X):
        return TableFeatures()
    if sparse.issparse(X):
        return ScalerCV()
    if not isinstance(X, pd.DataFrame):  # an estimator may take only arrays
        return make_pipeline(ScalerCV(), FunctionTransformer(_dense))
    # An estimator may choose its columns by name.
    named = FunctionTransformer(_as_frame, kw_args={"columns": list(X)})
    return make_pipeline(ScalerCV(), named)


def _as_frame(X: Any, columns: list) -> pd.DataFrame:
    return pd.DataFrame(_dense(X), columns=columns)


@dataclass(frozen=True)
class Fold:
    """One of the folds of a scikit-learn splitter."""

    splitter: Any
    number: int = 0

    def __call__(self, X: Any, Y: Array) -> tuple[Array, Array]:
        return next(islice(self.splitter.split(X, Y), self.number, None))


class EqualRowsTogether(StratifiedLabelKFold):
    """Stratified folds that never test a row on its own copy."""

    def split(
        self, X: Any, y: Any = None, groups: Any = None
    ) -> Iterator[tuple[Array, Array]]:
        """Yield the row numbers (train, test) of each fold."""
        return super().split(X, y, groups_of_equal_rows(X))


@dataclass(frozen=True, kw_only=True)
class Trial:
    """What to fit, and on what.

    Attributes
    ----------
    estimator : object
        It is copied, and any ``random_state`` of None gets a seed.
    split : callable or None
        ``split(X, Y)`` gives the training rows and the rows to predict. With
        None, the task is to complete all the rows.
    mask : callable, ndarray or None
        Hides labels of the training rows; or the observed labels of all rows.
    preprocess : transformer or None
        A copy is fitted on the training rows and their observed labels.
    tell_keep_rate : bool
        Whether every parameter ``keep_rate`` gets the mask's true one.
    unknown_as_zero : bool
        Whether an estimator that cannot leave NaN out is given 0 instead. One
        that does not say is offered the NaN first.
    label_names : list or None
        With these, an estimator of mlnotes gets its labels as a data frame.
    """

    estimator: Any
    seed: int = 0
    split: Callable[[Any, Array], tuple[Array, Array]] | None = None
    mask: Mask | Array | None = None
    preprocess: Any = None
    tell_keep_rate: bool = False
    unknown_as_zero: bool = True
    label_names: list | None = None

    def run(self, X: Any, Y: Array) -> "Outcome":
        """Fit. The estimator sees no test row and no hidden label."""
        seen, new, complete, truth = X, X, Y, Y
        train: Any = slice(None)
        if self.split is not None:
            train, test = self.split(X, Y)
            seen, new = _safe_indexing(X, train), _safe_indexing(X, test)
            complete, truth = Y[train], Y[test]
        observed = self._observed(seen, complete, train)
        if self.preprocess is not None:
            transformer = clone(self.preprocess, safe=False)
            seen = transformer.fit_transform(seen, observed.copy())
            new = seen if self.split is None else transformer.transform(new)
        model, as_zero = self._fit_or_fill(seen, complete, observed)
        completes = self.split is None
        return Outcome(
            model, new, truth, complete, observed, completes, as_zero, seen
        )

    def _fit_or_fill(
        self, X: Any, complete: Array, observed: Array
    ) -> tuple[Any, bool]:
        """The fitted model, and whether it got 0 for NaN."""
        accepts = accepts_unknown(self.estimator, observed)
        if accepts or not self.unknown_as_zero:
            model = self._fit(X, complete, observed)
        else:
            if accepts is None:
                try:
                    return self._fit(X, complete, observed), False
                except ValueError as error:
                    if "NaN" not in str(error):
                        raise
            return self._fit(X, complete, np.nan_to_num(observed)), True
        marks = (
            getattr(m, "unknown_as_zero_", False) for m in unwrapped(model)
        )
        return model, any(marks)

    def _fit(self, X: Any, complete: Array, observed: Array) -> Any:
        model = clone(self.estimator, safe=False)
        for part in _with_parameter(model, "random_state"):
            if part.random_state is None:
                part.set_params(random_state=independent_seed(self.seed))
        if np.any((observed == 0) & (complete == 1)):
            # The mask wrote 0s, so a 0 beside the data's own NaN is no "no".
            for part in _with_parameter(model, "zeros"):
                if part.zeros == "auto":
                    part.set_params(zeros="unobserved")
        if self.tell_keep_rate:
            _tell_keep_rate(model, complete, observed)
        # Copies, in case the estimator writes into what it is given.
        labels = observed if np.isnan(observed).any() else observed.astype(int)
        is_ours = isinstance([*unwrapped(model)][-1], MultiLabelClassifier)
        if self.label_names is not None and is_ours:
            labels = pd.DataFrame(labels, columns=self.label_names)
        model.fit(deepcopy(X), labels.copy())
        return model

    def _observed(self, X: Any, Y: Array, rows: Any) -> Array:
        if not callable(self.mask):
            return as_labels(Y if self.mask is None else self.mask[rows])
        features = {}
        if "X" in inspect.signature(self.mask).parameters:
            if self.preprocess is not None:  # no label is observed yet
                X = clone(self.preprocess, safe=False).fit_transform(X)
            features["X"] = X
        hidden = self.mask(Y.copy(), random_state=self.seed, **features)
        observed = as_labels(hidden, "The mask's result")
        if observed.shape != Y.shape:
            raise ValueError(
                f"The mask turned labels of shape {Y.shape} into "
                f"{observed.shape}."
            )
        return observed


@dataclass(frozen=True)
class Outcome:
    """A fitted model, and the rows ``X`` to test it on against ``truth``.

    ``complete`` and ``observed`` are the training labels before and after
    the mask, and ``seen`` their features. ``unknown_as_zero`` says that the
    model got 0 for their NaN.
    """

    model: Any
    X: Any
    truth: Array
    complete: Array
    observed: Array
    completes: bool
    unknown_as_zero: bool = False
    seen: Any = None

    @cached_property
    def scores(self) -> Array:
        """The ranking of the entries."""
        if self._completer is None:
            return _dense(metrics.scores_of(self.model, self.X))
        return _dense(getattr(self._completer, "scores_", self.predictions))

    @cached_property
    def predictions(self) -> Array:
        """The estimator's own 0/1 decisions."""
        if self._completer is None:
            return predictions_of(self.model, self.X)
        return _above(self._completer.transduction_, 0.5)

    @property
    def _completer(self) -> Any:
        """The estimator that completed these rows, inside any wrappers."""
        layers = unwrapped(self.model) if self.completes else ()
        return next((m for m in layers if hasattr(m, "transduction_")), None)


def predictions_of(model: Any, X: Any) -> Array:
    """The 0/1 labels that a classifier, or a regressor, gives the rows X."""
    if hasattr(model, "predict"):
        return _above(model.predict(X), 0.5)
    has_signs = hasattr(model, "decision_function")
    return _above(metrics.scores_of(model, X), 0 if has_signs else 0.5)


def _above(A: Any, threshold: float) -> Array:
    if np.isnan(A := _dense(A)).any():
        raise ValueError("The estimator's predictions hold NaN.")
    return 1 * (threshold < A)


def _with_parameter(model: Any, name: str) -> list[Any]:
    """The estimators that have it, also inside pipelines and searches."""
    if not hasattr(model, "get_params"):
        return []
    parts = model, *model.get_params().values()
    found = (part for part in parts if isinstance(part, BaseEstimator))
    return [part for part in found if name in part.get_params(deep=False)]


def _tell_keep_rate(model: Any, complete: Array, observed: Array) -> None:
    """A label in an unknown entry is lost only to one that reads NaN as 0."""
    for part in _with_parameter(model, "keep_rate"):
        left_out: Any = np.isnan(observed)
        if accepts_unknown(part, observed) is False:  # `Tuned` will give it 0s
            left_out[:] = False
        elif getattr(part, "_unknown_entries", "") == "not observed":
            left_out = left_out.all(axis=1, keepdims=True)
        true = (complete == 1) & ~left_out
        rate = max(np.sum(observed == 1), 1) / max(true.sum(), 1)
        part.set_params(keep_rate=float(min(rate, 1)))


def _dense(A: Any) -> Array:
    A = np.asarray(A.toarray() if sparse.issparse(A) else A, dtype=float)
    return A[:, None] if A.ndim == 1 else A


def accepts_unknown(model: Any, Y: Array) -> bool | None:
    """Whether a model can leave Y's NaN out; None if it does not say.

    A pipeline answers as its last step, and a search as all its candidates.
    """
    unknown = np.isnan(Y)
    if not unknown.any():
        return True
    if (declared := getattr(model, "accepts_unknown", None)) is not None:
        whole_rows = np.array_equal(unknown.any(axis=1), unknown.all(axis=1))
        is_ours = isinstance(model, MultiLabelClassifier)
        return bool(declared or (whole_rows and is_ours))
    if isinstance(model, Pipeline):
        return accepts_unknown(model[-1], Y)
    for name in "param_grid", "param_distributions":
        if hasattr(model, name) and hasattr(model, "estimator"):
            if any(
                accepts_unknown(v, Y) is False
                for v in _values(getattr(model, name))
            ):
                return False
            return accepts_unknown(model.estimator, Y)
    return None


def _values(grids: Any) -> Iterator[Any]:
    for grid in [grids] if isinstance(grids, Mapping) else grids:
        for values in grid.values():
            yield from values if isinstance(values, list | tuple) else ()
