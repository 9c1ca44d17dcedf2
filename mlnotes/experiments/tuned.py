"""One way of tuning for every estimator, so that budgets can be equal."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.model_selection import ParameterGrid
from sklearn.utils import _safe_indexing
from sklearn.utils.validation import check_is_fitted

from mlnotes import metrics
from mlnotes._base import MultiLabelClassifier
from mlnotes._checks import check_choice, check_same_rows
from mlnotes._duplicates import groups_of_equal_rows
from mlnotes._labels import as_labels, column_names
from mlnotes._typing import Array, MatrixLike
from mlnotes.experiments.scoring import as_measures, evaluate
from mlnotes.experiments.trial import (
    EqualRowsTogether,
    Fold,
    Trial,
    independent_seed,
    predictions_of,
)

_CRITERIA = {
    "predict": "average_precision",
    "complete": "hidden_average_precision",
}


class Tuned(MultiLabelClassifier):
    """Try each candidate once on the observed labels, and refit the best.

    To predict, a stratified quarter of the rows is held out, and the criterion
    is their average precision. To complete, a quarter of the observed labels
    is hidden, or of the known entries if some are unknown, and the criterion
    is hidden average precision. Repeated rows are held out or hidden together.
    With one label, the rows are ranked. A tie goes to the earlier candidate.

    Parameters
    ----------
    estimator : estimator
        Any that `compare` takes, with ``set_params``.
    grid : dict of str to list, or a list of those
        The candidates, as for scikit-learn's ``GridSearchCV``.
    task : {"predict", "complete"}, optional
        What it is tuned for: by default `compare`'s task, or else to predict.
    random_state : int or None
        Seeds what is held out. `compare` turns None into its seed.
    criterion : str, function or `metrics.Measure`, optional
        Another measure to choose by, in any form that `compare` takes.
    unknown_as_zero : bool
        Give 0 for NaN to a candidate that cannot leave NaN out, where it would
        refuse. The criterion still leaves them out. `compare` turns it on.

    Attributes
    ----------
    best_params_ : dict
        The chosen candidate.
    best_estimator_ : estimator
        It, fitted on all the labels.
    criteria_ : list of float
        The criterion of each candidate.
    unknown_as_zero_ : bool
        Whether the best estimator was given 0 for NaN.

    Examples
    --------
    >>> from mlnotes import baselines, datasets
    >>> emoji = datasets.load("emoji")
    >>> tuned = Tuned(baselines.Ridge(), {"penalty": [1000, 1]})
    >>> tuned.fit(emoji.X, emoji.Y).best_params_
    {'penalty': 1}
    """

    def __init__(
        self,
        estimator: Any,
        grid: Mapping[str, Any] | Sequence[Mapping[str, Any]],
        *,
        task: str | None = None,
        random_state: int | None = None,
        unknown_as_zero: bool = False,
        criterion: Any = None,
    ) -> None:
        self.estimator = estimator
        self.grid = grid
        self.task = task
        self.criterion = criterion
        self.random_state = random_state
        self.unknown_as_zero = unknown_as_zero

    @property
    def accepts_unknown(self) -> bool | None:  # type: ignore[override]
        """Whether it takes NaN; None if its estimator does not say."""
        inner = getattr(self.estimator, "accepts_unknown", None)
        return self.unknown_as_zero or inner

    def fit(self, X: MatrixLike, y: MatrixLike) -> Self:
        """Choose a candidate and fit it, to features X and labels ``y``."""
        task = "predict" if self.task is None else self.task
        check_choice(task, "task", _CRITERIA)
        Y, candidates = as_labels(y), list(ParameterGrid(self.grid))
        X = X.tocsr() if sparse.issparse(X) else X
        X = X if hasattr(X, "shape") else _as_array(X)
        check_same_rows(X, Y)
        seed = independent_seed(self.random_state)
        trial = partial(Trial, seed=seed, unknown_as_zero=self.unknown_as_zero)
        rows, labels = _informative(X, Y)
        held_out: dict[str, Any]
        if task == "predict":
            held_out = {"split": Fold(EqualRowsTogether(4, seed))}
        else:
            groups = groups_of_equal_rows(rows)
            held_out = {"mask": partial(_hide_a_quarter, groups=groups)}
        criterion = _CRITERIA[task]
        if task == "predict" and Y.shape[1] == 1:
            criterion = "mean_average_precision"
        measures = as_measures({"": self.criterion or criterion}, task)
        sign = 1 if measures[""].greater_is_better else -1
        self.criteria_: list[float] = []
        for parameters in candidates:
            model = clone(self.estimator).set_params(**parameters)
            outcome = trial(estimator=model, **held_out).run(rows, labels)
            self.criteria_ += evaluate(outcome, measures, "estimated").values()
        best = np.argmax(
            np.nan_to_num(sign * np.array(self.criteria_), nan=-np.inf)
        )
        self.best_params_ = candidates[best]
        model = clone(self.estimator).set_params(**self.best_params_)
        outcome = trial(estimator=model, label_names=column_names(y)).run(X, Y)
        self.best_estimator_ = outcome.model
        self.unknown_as_zero_ = outcome.unknown_as_zero
        self._remember_labels(y, Y.shape[1])
        return self

    def decision_function(self, X: MatrixLike) -> Array:
        """Return the scores of the best estimator, in its own units."""
        check_is_fitted(self)
        return metrics.scores_of(self.best_estimator_, X)

    def predict(self, X: MatrixLike) -> Array:
        """Return the 0/1 decisions of the best estimator."""
        check_is_fitted(self)
        return predictions_of(self.best_estimator_, X)


def for_run(model: Any, task: str, seed: int) -> Any:
    """Give each `Tuned` in a model the task and the seed that it lacks."""
    if not hasattr(model, "get_params"):
        return model
    model = clone(model)
    for part in model, *model.get_params().values():
        if isinstance(part, Tuned):
            part.task, part.unknown_as_zero = part.task or task, True
            if part.random_state is None:
                part.random_state = seed
    return model


def _as_array(X: Any) -> Array:
    """Of nested lists, or of a list of texts."""
    return np.array(X, dtype=object if isinstance(X[0], str) else None)


def _informative(X: Any, Y: Array) -> tuple[Any, Array]:
    """The rows and labels to tune on, as the estimators read NaN."""
    known = ~np.isnan(Y).all(axis=1)
    if not np.any(Y == 0):  # NaN is then how "not observed" was written
        Y = np.nan_to_num(Y)
        known |= Y[known].all()
    if known.all():
        return X, Y
    return _safe_indexing(X, np.flatnonzero(known)), Y[known]


def _hide_a_quarter(Y: Array, random_state: int, groups: Array) -> Array:
    hidden = np.random.default_rng(random_state).random(Y.shape)[groups] < 0.25
    return np.where(hidden, np.nan if np.isnan(Y).any() else 0, Y)
