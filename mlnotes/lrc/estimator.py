"""ML-LRC as a scikit-learn estimator."""

import warnings
from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from mlnotes._base import MultiLabelClassifier
from mlnotes._checks import (
    check_choice,
    check_count,
    check_label_limit,
    check_share,
    check_weight,
)
from mlnotes._labels import (
    as_observed,
    has_unknown,
    in_order,
    labels_in_use,
    with_unused_labels,
)
from mlnotes._typing import Array, Matrix, MatrixLike
from mlnotes._unknown import (
    LabelEntries,
    only_ones_and_unknown,
    refuse_partly_known_rows,
)
from mlnotes.lrc import distributed, precision
from mlnotes.lrc.certificate import ReducedProblem, reduced_objective
from mlnotes.lrc.ialm import solve_ialm
from mlnotes.lrc.reduced import solve_reduced
from mlnotes.optim import Result
from mlnotes.regression.eigenbasis import eigenbasis
from mlnotes.regression.kernels import check_kernel, rbf_times, training_kernel
from mlnotes.regression.known_entries import fill_by_kernel, fill_unknown
from mlnotes.regression.ridge import (
    RidgeFit,
    fit_ridge,
    from_kernel,
    from_statistics,
)
from mlnotes.regression.statistics import Statistics
from mlnotes.regression.threshold import (
    known_entries_threshold,
    prediction_threshold,
)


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
    given: `MLLRCCV` scales it and chooses the weights. At most 10,000
    labels may be in use; one that no row has costs nothing.

    Unknown entries (NaN) are not absent labels. `fit` first solves ridge
    regression on the known entries alone, ``|J * (XP + p - Y)|^2 + lambda1
    |P|^2``, and puts its predictions in the unknown ones. It then minimises
    the objective above for that filled Y. The best W is ``PS``, so the first
    term is ``|(J * (XP + p - Y)) S|^2``, in which only known entries have a
    residual. The threshold too is fitted on the known entries.

    Parameters
    ----------
    lambda1 : float, default=1
        The regularisation weight of W, as in ridge regression.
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
        By default 20,000 iterations of the reduced solver, or 1,000 outer
        iterations of IALM. Reaching it warns.
    kernel : {"linear", "rbf", "precomputed"}, default="linear"
        With ``"precomputed"``, X is the kernel between its rows and the
        training rows. One that is not positive semi-definite is refused.
    width : float or "auto", default="auto"
        The h of the RBF kernel ``exp(-distance^2 / (2 h^2))``. ``"auto"``
        gives the median pair of rows the value ``1 / e``.
    warm_start : bool, default=False
        Start the reduced solver from the previous ``fit`` or
        ``partial_fit``. The answer is then the same only within ``tol``.
    keep_rate : float, default=1
        The share of the true labels that Y shows, if the others were written
        as 0. It lowers ``threshold_``, and changes nothing else.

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
        labels crosses ``keep_rate / 2``, or 0 if that is negative.
    objective_ : float
        The objective that was reached.
    dual_gap_ : float
        A proven bound on how far ``objective_`` is above the optimum,
        relatively, with rounding allowed for. NaN when ``lambda2=0`` leaves
        no bound, or when rounding does: a warning then names the cause.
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

    coef_: Array
    dual_coef_: Array
    _sums: Statistics
    _used: Array
    accepts_unknown = True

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
        keep_rate: float = 1.0,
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
        self.keep_rate = keep_rate

    def fit(self, X: MatrixLike, y: MatrixLike) -> Self:
        """Fit to features X and the (n, c) label matrix ``y``.

        X may be a Dask array, which is read once, block by block, as in
        `partial_fit`. A sparse X stays sparse, unless it is small and needs
        an SVD to keep its digits.
        """
        self._check_parameters()
        if distributed.is_dask(X):
            return self._fit_dask(X, y)
        X, given, used = self._training_data_in_use(X, y)
        self._forget()
        if self.kernel == "linear":
            Y, design = fill_unknown(X, given, *self._ridge_settings()), X
            ridge = fit_ridge(X, Y, *self._ridge_settings())
        else:
            design = K = self._training_kernel(X)
            Y = fill_by_kernel(K, given, *self._ridge_settings())
            ridge = from_kernel(K, Y, *self._ridge_settings())
            X = None if self._is_reduced() else _features_of_kernel(K)
        result = self._solve_reduced(ridge)
        if not self._is_reduced():
            result = self._solve_in_full(X, Y, ridge, certified=result)
        self._set_attributes(ridge, result, used, X)
        if np.isnan(given).any():
            S = self.correlation_[np.ix_(used, used)]
            scores = (design @ ridge.P + ridge.offset) @ S
            level = self.keep_rate / 2
            self.threshold_ = known_entries_threshold(scores, given, level)
        return self

    @available_if(_works_on_sums)
    def partial_fit(
        self, X: MatrixLike, y: MatrixLike, classes: Any = None
    ) -> Self:
        """Add a block of rows; the model equals a fit to all rows so far.

        Memory does not grow with the rows. A block that is refused leaves
        the model as it was. ``classes`` is ignored. The running sums cannot
        leave single entries out, so NaN is refused unless it fills its row.
        """
        self._check_parameters()
        first = not hasattr(self, "correlation_")
        if not first and not hasattr(self, "_sums"):
            raise ValueError(
                "partial_fit cannot continue a fit that had a kernel, or too "
                "many features to keep X'X. Use it from the first block."
            )
        y = y if first else in_order(y, self._label_names)
        X, Y, used = self._observed_in_use(X, y, reset=first)
        if has_unknown(y):
            entries = LabelEntries.of(y)
            refuse_partly_known_rows(entries, "MLLRC.partial_fit")
            if entries.all_unknown.all():
                return self
            if first and not entries.has_zero:
                raise only_ones_and_unknown()
            X, Y = X[~entries.all_unknown], Y[~entries.all_unknown]
        sums = Statistics.of(X, Y)
        if not first:
            both = np.union1d(self._used, used)
            check_label_limit(len(both), "MLLRC")
            earlier = self._sums.with_labels(self._used, both)
            sums, used = earlier + sums.with_labels(used, both), both
        return self._fit_sums(sums, used)

    def decision_function(self, X: MatrixLike) -> Array:
        """Return the scores ``XW + b``, minus ``threshold_``.

        A Dask array gives a Dask array.
        """
        check_is_fitted(self)
        if distributed.is_dask(X):
            X, c = distributed.in_row_blocks(X), self._n_labels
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
        """Return ``Y @ S``, the paper's supplemented labels; NaN adds 0."""
        check_is_fitted(self)
        Y = as_observed(in_order(Y, self._label_names))
        self._check_label_count(Y)
        return Y @ self.correlation_

    @property
    def rank_(self) -> int:
        rows = self.correlation_[self.correlation_.any(axis=1)]
        return int(np.sum(np.linalg.svdvals(rows) > 1e-5))

    def _check_parameters(self) -> None:
        for name in ("lambda1", "lambda2", "lambda3", "tol"):
            check_weight(getattr(self, name), name)
        check_share(self.keep_rate, "keep_rate")
        if self.max_iter is not None:
            check_count(self.max_iter, "max_iter")
        solvers = ["auto", "reduced", "ialm", "cvxpy"]
        check_choice(self.solver, "solver", solvers)
        check_kernel(self.kernel, self.width)

    def _forget(self) -> None:
        """Drop what only some kinds of fit set."""
        for name in (
            "coef_",
            "dual_coef_",
            "width_",
            "_rows",
            "_sums",
            "_used",
        ):
            self.__dict__.pop(name, None)

    def _is_reduced(self) -> bool:
        return self.solver in ("auto", "reduced")

    def _ridge_settings(self) -> tuple[float, bool]:
        return self.lambda1, bool(self.fit_intercept)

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
        self.n_features_in_, c = sums.xy.shape
        self._remember_labels(y, c)
        self.__dict__.pop("feature_names_in_", None)
        used = labels_in_use(sums.y_mean[None], "MLLRC")
        return self._fit_sums(sums.with_labels(np.arange(c), used), used)

    def _fit_sums(self, sums: Statistics, used: Array) -> Self:
        ridge = from_statistics(sums, *self._ridge_settings())
        return self._set_attributes(
            ridge, self._solve_reduced(ridge), used, None
        )

    def _training_kernel(self, X: Matrix) -> Array:
        advice = "MLLRCCV approximates the kernel at this size."
        K, width = training_kernel(
            X, self.kernel, self.width, "ML-LRC", advice
        )
        if width is not None:
            self.width_, self._rows = width, X.copy()
        return K

    def _solve_reduced(self, ridge: RidgeFit) -> Result:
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

    def _solve_in_full(
        self, X: Matrix, Y: Array, ridge: RidgeFit, certified: Result
    ) -> Result:
        """Run IALM or CVXPY. The gap uses the reduced solver's bound."""
        problem = X, Y, self.lambda1, self.lambda2, self.lambda3
        options: dict[str, Any] = {"fit_intercept": self.fit_intercept}
        if self.solver == "cvxpy":
            from mlnotes.lrc.reference import solve_by_cvxpy

            full = solve_by_cvxpy(*problem, **options)
        else:
            full = solve_ialm(*problem, **(options | self._stopping_rule()))
        # The model takes the best W for this S, whatever W was found.
        S = full.solution[2]
        value = reduced_objective(S, ridge.M, Y, self.lambda2, self.lambda3)
        bound = certified.objective / (1 + np.nan_to_num(certified.gap))
        gap = max(value - bound, 0.0) / max(bound, precision.NEAR_ZERO)
        if full.converged and gap > 1e-3:
            warnings.warn(
                f"The {self.solver} solver met its stopping rule {gap:.1%} "
                'above the optimum. Use solver="reduced".',
                ConvergenceWarning,
                stacklevel=3,
            )
        gap = np.nan if np.isnan(certified.gap) else gap
        return replace(full, solution=S, history=np.array([value]), gap=gap)

    def _set_attributes(
        self, ridge: RidgeFit, result: Result, used: Array, X: Matrix | None
    ) -> Self:
        """Set the attributes from an S over the labels in use."""
        # Rounding noise must not rank labels, or predict one never seen.
        occurs = ridge.fitted.G.diagonal() > 0
        S = result.solution * np.outer(occurs, occurs)
        S[abs(S) < 1e-11] = 0
        c, linear = self._n_labels, self.kernel == "linear"
        names = getattr(self, "feature_names_in_", None)
        gap = precision.certified_gap(
            result, ridge, X if linear else None, names
        )
        self.correlation_ = with_unused_labels(S, used, c, square=True)
        weights = with_unused_labels(ridge.P @ S, used, c).T
        setattr(self, "coef_" if linear else "dual_coef_", weights)
        self.intercept_ = with_unused_labels(ridge.offset @ S, used, c)
        scores = ridge.fitted.mapped(S)
        self.threshold_ = prediction_threshold(scores, self.keep_rate / 2)
        self.objective_, self.dual_gap_ = result.objective, gap
        self.n_iter_ = result.n_iter
        if ridge.sums is not None:
            self._sums, self._used = ridge.sums, used
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "coef_") or hasattr(self, "dual_coef_")

    def __sklearn_tags__(self) -> Tags:
        tags: Any = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        return tags


def _features_of_kernel(K: Array) -> Array:
    """Rows whose inner products are K, for the solvers that need an X."""
    values, V = eigenbasis(K)
    return V * np.sqrt(values) if len(values) else np.zeros((len(K), 1))
