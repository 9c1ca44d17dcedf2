"""ML-LRC as a scikit-learn estimator."""

import warnings
from dataclasses import replace
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from mlnotes._base import MultiLabelClassifier
from mlnotes._checks import (
    check_choice,
    check_count,
    check_symmetric,
    check_weight,
)
from mlnotes._kernels import median_width, rbf, rbf_times, squared_distances
from mlnotes._labels import as_observed
from mlnotes._typing import Array, Matrix, MatrixLike
from mlnotes.lrc import distributed, elimination
from mlnotes.lrc.certificate import ReducedProblem
from mlnotes.lrc.elimination import Elimination
from mlnotes.lrc.ialm import solve_ialm
from mlnotes.lrc.reduced import solve_reduced
from mlnotes.lrc.statistics import Statistics
from mlnotes.lrc.threshold import prediction_threshold
from mlnotes.optim import Result


def _works_on_sums(model: "MLLRC") -> bool:
    if model.kernel != "linear" or model.solver in ("ialm", "cvxpy"):
        raise AttributeError(
            'partial_fit and Dask arrays need kernel="linear" and the '
            "reduced solver; the others need all the rows at once."
        )
    return True


class MLLRC(MultiLabelClassifier):
    """Learn label correlations S together with a linear model W.

    It minimises ::

        |XW + b - YS|^2 + lambda1 |W|^2 + lambda2 |S|_*
                        + lambda3 |Y - YS|_21

    where the last norm sums the lengths of the columns. X is taken as
    given: `MLLRCCV` scales it and chooses the weights.

    Parameters
    ----------
    lambda1 : float, default=1
        The ridge penalty.
    lambda2 : float, default=1
        Pushes S towards low rank.
    lambda3 : float, default=5
        Holds YS near Y. A large value gives S = I, which is ridge
        regression, and too small a one gives S = 0. A useful scale is 0.6
        times the square root of the mean count of a label.
    fit_intercept : bool, default=True
        Whether to fit b, which is not penalised. The paper has none.
    solver : {"auto", "reduced", "ialm", "cvxpy"}, default="auto"
        ``"auto"`` is ``"reduced"``, which eliminates W and costs about as
        much as ridge regression. ``"ialm"`` is the paper's algorithm, and
        ``"cvxpy"`` the slow reference.
    tol : float, default=1e-6
        The relative duality gap at which the reduced solver stops, or the
        relative fall of the objective at which IALM does.
    max_iter : int, optional
        By default 20,000 iterations of the reduced solver, or 1,000 rounds
        of IALM. Reaching it warns.
    kernel : {"linear", "rbf", "precomputed"}, default="linear"
        With ``"precomputed"``, X is the positive semi-definite kernel
        between its rows and the training rows.
    width : float or "auto", default="auto"
        The h of the RBF kernel ``exp(-distance^2 / (2 h^2))``. ``"auto"``
        gives the median pair of rows the value ``1 / e``.
    warm_start : bool, default=False
        Start the reduced solver from the previous ``fit`` or
        ``partial_fit``. The answer is then the same only within ``tol``.

    Attributes
    ----------
    coef_ : ndarray of shape (c, d)
        W transposed. Linear kernel only.
    dual_coef_ : ndarray of shape (c, n)
        The weight of each training row. Other kernels only.
    intercept_ : ndarray of shape (c,)
        The intercept b.
    correlation_ : ndarray of shape (c, c)
        The matrix S. Entry (j, k) is what label j adds to label k.
    rank_ : int
        The rank of S.
    threshold_ : float
        The score at which the least-squares line from training scores to
        labels crosses 0.5, or 0 if that is negative.
    objective_ : float
        The objective that was reached.
    dual_gap_ : float
        A proven bound on how far ``objective_`` is above the optimum,
        relatively. NaN when ``lambda2=0`` leaves no bound.
    n_iter_ : int
        The iterations of the solver.
    width_ : float
        The width used. RBF kernel only.

    Examples
    --------
    >>> from mlnotes import datasets
    >>> yeast = datasets.load("yeast")
    >>> model = MLLRC(1, 30, 20, fit_intercept=False)
    >>> model = model.fit(yeast.X[:300], yeast.Y[:300])
    >>> round(model.objective_, 1), model.rank_
    (1309.8, 12)
    """

    def __init__(
        self,
        lambda1: float = 1.0,
        lambda2: float = 1.0,
        lambda3: float = 5.0,
        *,
        fit_intercept: bool = True,
        solver: str = "auto",
        tol: float = 1e-6,
        max_iter: int | None = None,
        kernel: str = "linear",
        width: float | str = "auto",
        warm_start: bool = False,
    ) -> None:
        self.lambda1 = lambda1
        self.lambda2 = lambda2
        self.lambda3 = lambda3
        self.fit_intercept = fit_intercept
        self.solver = solver
        self.tol = tol
        self.max_iter = max_iter
        self.kernel = kernel
        self.width = width
        self.warm_start = warm_start

    def fit(self, X: MatrixLike, y: MatrixLike) -> Self:
        """Fit to features X and the (n, c) label matrix ``y``.

        X may be sparse, which is never densified, or a Dask array, which
        is read once, block by block.
        """
        self._check_parameters()
        if distributed.is_dask(X):
            return self._fit_dask(X, y)
        X, Y = self._training_data(X, y)
        self._forget()
        if self.kernel != "linear":
            K = self._training_kernel(X)
            ridge = elimination.from_kernel(K, Y, *self._ridge_settings())
            X = None if self._is_reduced() else _features_of_kernel(K)
        elif elimination.prefers_statistics(X):
            self._sums = Statistics.of(X, Y)
            ridge = self._ridge_from(self._sums)
        else:
            ridge = elimination.eliminate(X, Y, *self._ridge_settings())
        result = self._solve_reduced(ridge)
        if not self._is_reduced():
            result = self._solve_in_full(X, Y, certified=result)
        return self._adopt(ridge, result)

    @available_if(_works_on_sums)
    def partial_fit(
        self, X: MatrixLike, y: MatrixLike, classes: Any = None
    ) -> Self:
        """Add a block of rows; the model equals a fit to all rows so far.

        Memory does not grow with the rows. A block that is refused leaves
        the model as it was. ``classes`` is ignored.
        """
        self._check_parameters()
        first = not hasattr(self, "correlation_")
        if not first and not hasattr(self, "_sums"):
            raise ValueError(
                "partial_fit cannot continue this fit, which had too many "
                "features to keep X'X. Use partial_fit from the first block."
            )
        X, Y = self._training_data(X, y, reset=first)
        self._check_label_count(Y)
        block = Statistics.of(X, Y)
        self._sums = block if first else self._sums + block
        ridge = self._ridge_from(self._sums)
        return self._adopt(ridge, self._solve_reduced(ridge))

    def decision_function(self, X: MatrixLike) -> Array:
        """Return the scores ``XW + b``, minus ``threshold_``.

        A Dask array gives a Dask array.
        """
        check_is_fitted(self)
        if distributed.is_dask(X):
            X, c = distributed.in_row_blocks(X), len(self.classes_)
            return X.map_blocks(
                self.decision_function,
                chunks=(X.chunks[0], (c,)),
                meta=np.empty((0, c)),
            )
        X = self._new_rows(X)
        if hasattr(self, "_rows"):
            scores = rbf_times(X, self._rows, self.width_, self.dual_coef_.T)
        else:
            linear = hasattr(self, "coef_")
            scores = X @ (self.coef_ if linear else self.dual_coef_).T
        return scores + (self.intercept_ - self.threshold_)

    def supplement(self, Y: MatrixLike) -> Array:
        """Return ``Y @ S``, the paper's supplemented label matrix."""
        check_is_fitted(self)
        Y = as_observed(Y)
        self._check_label_count(Y)
        return Y @ self.correlation_

    @property
    def rank_(self) -> int:
        return int(np.linalg.matrix_rank(self.correlation_, tol=1e-5))

    def _check_parameters(self) -> None:
        for name in ("lambda1", "lambda2", "lambda3", "tol"):
            check_weight(getattr(self, name), name)
        if self.max_iter is not None:
            check_count(self.max_iter, "max_iter")
        if self.width != "auto":
            check_weight(self.width, 'width, unless "auto",', positive=True)
        solvers = ["auto", "reduced", "ialm", "cvxpy"]
        check_choice(self.solver, "solver", solvers)
        check_choice(self.kernel, "kernel", ["linear", "rbf", "precomputed"])

    def _forget(self) -> None:
        """Drop what only some kinds of fit set."""
        for name in ("coef_", "dual_coef_", "width_", "_rows", "_sums"):
            self.__dict__.pop(name, None)

    def _is_reduced(self) -> bool:
        return self.solver in ("auto", "reduced")

    def _ridge_settings(self) -> tuple[float, bool]:
        return self.lambda1, bool(self.fit_intercept)

    def _ridge_from(self, sums: Statistics) -> Elimination:
        return elimination.from_statistics(sums, *self._ridge_settings())

    def _stopping_rule(self) -> dict[str, Any]:
        limit = {} if self.max_iter is None else {"max_iter": self.max_iter}
        return {"tol": self.tol, **limit}

    def _fit_dask(self, X: Any, y: MatrixLike) -> Self:
        try:
            _works_on_sums(self)
        except AttributeError as error:
            raise ValueError(str(error)) from None
        sums = distributed.summed_statistics(X, y)
        self._forget()
        self._sums = sums
        self.n_features_in_, c = self._sums.xy.shape
        self.classes_ = np.arange(c)
        self.__dict__.pop("feature_names_in_", None)
        ridge = self._ridge_from(self._sums)
        return self._adopt(ridge, self._solve_reduced(ridge))

    def _training_kernel(self, X: Matrix) -> Array:
        elimination.require_kernel_memory(X.shape[0])
        if self.kernel == "precomputed":
            check_symmetric(X, "A precomputed kernel")
            return X.toarray() if sparse.issparse(X) else X
        squared = squared_distances(X)
        automatic = self.width == "auto"
        self.width_ = median_width(squared) if automatic else float(self.width)
        self._rows = X.copy()
        return rbf(squared, self.width_)

    def _solve_reduced(self, ridge: Elimination) -> Result:
        start = getattr(self, "_start", None) if self.warm_start else None
        if start is not None and start[0].shape != ridge.M.shape:
            start = None
        result = solve_reduced(
            ReducedProblem(ridge.M, ridge.fitted.G),
            self.lambda2,
            self.lambda3,
            start=start,
            **(self._stopping_rule() if self._is_reduced() else {}),
        )
        self._start = result.solution, result.dual[1]
        return result

    def _solve_in_full(self, X: Matrix, Y: Array, certified: Result) -> Result:
        """Run IALM or CVXPY, and judge it by the reduced solver's bound."""
        problem = X, Y, self.lambda1, self.lambda2, self.lambda3
        options: dict[str, Any] = {"fit_intercept": self.fit_intercept}
        if self.solver == "cvxpy":
            from mlnotes.lrc.reference import solve_by_cvxpy

            full = solve_by_cvxpy(*problem, **options)
        else:
            full = solve_ialm(*problem, **(options | self._stopping_rule()))
        bound = certified.objective / (1 + np.nan_to_num(certified.gap))
        gap = max(full.objective - bound, 0.0) / max(bound, 1e-3)
        if full.converged and gap > 1e-3:
            warnings.warn(
                f"The {self.solver} solver met its stopping rule {gap:.1%} "
                'above the optimum. Use solver="reduced".',
                ConvergenceWarning,
                stacklevel=3,
            )
        gap = np.nan if np.isnan(certified.gap) else gap
        return replace(full, solution=full.solution[2], gap=gap)

    def _adopt(self, ridge: Elimination, result: Result) -> Self:
        # Rounding noise must not rank labels, or predict one never seen.
        occurs = ridge.fitted.G.diagonal() > 0
        S = result.solution * np.outer(occurs, occurs)
        S[abs(S) < 1e-11] = 0
        if self.kernel == "linear":
            self.coef_ = (ridge.P @ S).T
        else:
            self.dual_coef_ = (ridge.P @ S).T
        self.intercept_ = ridge.offset @ S
        self.correlation_ = S
        self.threshold_ = prediction_threshold(ridge.fitted.mapped(S))
        self.objective_ = result.objective
        self.dual_gap_ = result.gap
        self.n_iter_ = result.n_iter
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "coef_") or hasattr(self, "dual_coef_")

    def __sklearn_tags__(self) -> Tags:
        tags: Any = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        return tags


def _features_of_kernel(K: Array) -> Array:
    """Rows whose inner products are K, for the solvers that need an X."""
    values, vectors = np.linalg.eigh(K)
    kept = values >= 1e-12 * values[-1]
    return vectors[:, kept] * np.sqrt(values[kept])
