"""Methods of other packages, which the extra ``rivals`` installs."""

import warnings
from importlib.util import find_spec
from tempfile import TemporaryDirectory
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.base import BaseEstimator, clone
from sklearn.model_selection import KFold

from mlnotes._typing import Array, Matrix
from mlnotes.baselines import SinglePositive
from mlnotes.experiments import Tuned


def narrow(A: Matrix) -> Matrix:
    """A CSR matrix in 32 bits, as napkinXC and LIBSVM want it."""
    A = sparse.csr_matrix(A, dtype=np.float32)
    A.indices, A.indptr = A.indices.astype("i4"), A.indptr.astype("i4")
    return A


class NapkinXC(BaseEstimator):
    """Its probabilistic label tree, whose nodes are logistic regressions."""

    accepts_unknown = False

    def __init__(self, cost: float = 10.0) -> None:
        self.cost = cost

    def fit(self, X: Matrix, Y: Array) -> Self:
        from napkinxc.models import PLT

        self._labels = Y.shape[1]
        with TemporaryDirectory() as folder:
            self._tree = PLT(
                folder,
                liblinear_c=self.cost,
                weights_threshold=0,  # pruning only saves memory
                threads=1,
                seed=0,
            )
            self._tree.fit(narrow(X), [np.flatnonzero(y).tolist() for y in Y])
            self._tree.load()
        return self

    def predict_proba(self, X: Matrix) -> Array:
        P = np.zeros((X.shape[0], self._labels))
        found = self._tree.predict_proba(narrow(X), top_k=self._labels)
        for i, pairs in enumerate(found):
            for j, p in pairs:
                P[i, j] = p
        return P


class Cleanlab(BaseEstimator):
    """Confident learning, on a tuned logistic regression's held-out scores.

    Of the entries that it flags, only the 0s are changed.
    """

    accepts_unknown = False

    def fit(self, X: Matrix, Y: Array) -> Self:
        from cleanlab.multilabel_classification.filter import (
            find_multilabel_issues_per_class,
        )

        model = SinglePositive(loss="assume_negative", tol=1e-4)
        model.set_params(penalty=clone(model).fit(X, Y).penalty_)
        self.scores_ = np.empty(Y.shape)
        for seen, held in KFold(5, shuffle=True, random_state=0).split(Y):
            scores = model.fit(X[seen], Y[seen]).decision_function(X[held])
            self.scores_[held] = expit(scores + model.threshold_)
        labels = [np.flatnonzero(y).tolist() for y in Y]
        flagged = find_multilabel_issues_per_class(
            labels, self.scores_, n_jobs=1
        )
        self.transduction_ = np.maximum(Y, flagged)
        return self


def installed(task: str) -> dict[str, Any]:
    """The rival for a task, or none, with a warning."""
    name, rival = {
        "predict": (
            "napkinXC",
            Tuned(NapkinXC(), {"cost": [0.3, 1, 3, 10, 30, 100]}),
        ),
        "complete": ("cleanlab", Cleanlab()),
    }[task]
    if find_spec(name.lower()):
        return {name: rival}
    warnings.warn(f"{name} is not installed, and is left out.", stacklevel=2)
    return {}
