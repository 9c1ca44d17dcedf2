"""RankSVM: a margin between each present and each absent label of a row.

Elisseeff and Weston, "A kernel method for multi-labelled classification",
NIPS 2001. Their intercepts are free, which puts c equalities in the dual.
Here 1 is added to the kernel instead: that penalises the intercepts like
any other weight and leaves a dual with a box and nothing else.
"""

from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.linalg import LinAlgError, cho_factor, cho_solve

from mlnotes._checks import check_count, check_weight, require_memory
from mlnotes._typing import Array, MatrixLike
from mlnotes.baselines._svm import KernelClassifier
from mlnotes.optim.result import Result, finish

# The iterations at which the step lengths may change.
_RETUNE = (10, 20, 40, 80, 160, 320, 640, 1280)


def label_pairs(Y: Array) -> tuple[sparse.csr_array, Array]:
    """List the (present, absent) pairs of labels of every row.

    Returns D, for which ``D @ scores.ravel()`` is each pair's present
    score minus its absent one, and the pairs' weights, which sum to 1 in
    every row that has a pair.
    """
    n, c = Y.shape
    counts = (Y.sum(axis=1) * (c - Y.sum(axis=1))).astype(int)
    require_memory(120 * counts.sum(), f"RankSVM on {counts.sum():,} pairs")
    row, present = np.nonzero(Y)
    entry, absent = np.nonzero((Y == 0)[row])
    row, present = row[entry], present[entry]
    entries = sparse.eye_array(n * c, format="csr")
    return entries[row * c + present] - entries[row * c + absent], 1 / counts[
        row
    ]


def rank_svm_objective(K: Array, Y: Array, coef: Array, C: float) -> float:
    """The primal objective, for the scores ``K @ coef``.

    It is ``tr(coef' K coef) / 2`` plus C times the sum over rows of the
    mean of ``max(0, 1 - present score + absent score)`` over their pairs.
    """
    D, weights = label_pairs(Y)
    return _primal(coef, K @ coef, D, C * weights)


def _primal(coef: Array, F: Array, D: sparse.csr_array, cost: Array) -> float:
    hinge = np.maximum(0, 1 - D @ F.ravel())
    return float(np.sum(coef * F) / 2 + cost @ hinge)


def solve_rank_svm(
    K: Array,
    Y: Array,
    C: float,
    *,
    tol: float = 1e-3,
    max_iter: int = 10_000,
) -> Result:
    """Minimise `rank_svm_objective` by primal-dual proximal steps.

    With D and the weights of `label_pairs`, and ``coef = D'z``, the dual
    maximises ``sum(z) - tr(coef' K coef) / 2`` on ``0 <= z <= C weights``.
    Each iteration moves the scores F by one kernel ridge regression, then
    raises z on the pairs that lack their margin (Chambolle and Pock's
    method).

    Parameters
    ----------
    K : ndarray of shape (n, n)
        Positive semi-definite, and used as given: add 1 for intercepts.
    Y : ndarray of shape (n, c)
        The 0/1 labels.
    C : float
        The cost of a row's mean hinge loss.
    tol : float
        Stop when the relative duality gap is below this.
    max_iter : int
        The limit on iterations. Reaching it warns.

    Returns
    -------
    Result
        ``solution`` is coef, of shape (n, c), and ``dual`` is z.
        ``history`` holds the objective at every tenth iteration and
        at the last.
    """
    check_weight(C, "C", positive=True)
    check_weight(tol, "tol")
    check_count(max_iter, "max_iter")
    D, weights = label_pairs(Y)
    cost, c = C * weights, Y.shape[1]
    F, z = np.zeros(Y.shape), np.zeros(len(cost))
    # t is the step in F. As |D|^2 <= c, the step in z may be 1 / (t c).
    t = 1 / C
    ridge = _factorise(K, t)
    history = []
    for n_iter in range(1, max_iter + 1):
        target = F + t * (z @ D).reshape(Y.shape)
        coef = cho_solve(ridge, target, check_finite=False)
        new_F = target - t * coef  # which is K @ coef
        lack = 1 - D @ (2 * new_F - F).ravel()
        new_z = np.clip(z + lack / (t * c), 0, cost)
        F += 1.8 * (new_F - F)  # over-relaxation
        z += 1.8 * (new_z - z)

        if n_iter % 10 == 0 or n_iter == max_iter:
            history.append(_primal(coef, new_F, D, cost))
            pull = (new_z @ D).reshape(Y.shape)
            bound = new_z.sum() - np.sum(pull * (K @ pull)) / 2
            gap = max(0.0, history[-1] - bound) / (history[-1] or 1)
            if gap <= tol:
                break
            # Now and then, match the steps to the sizes of F and z.
            if n_iter in _RETUNE and new_z.any():
                best = float(np.sqrt(np.sum(new_F**2) / (new_z @ new_z) / c))
                if best > 0 and not t / 2 < best < 2 * t:
                    t, ridge = best, _factorise(K, best)
    return finish(
        "RankSVM", coef, history, n_iter, gap <= tol, dual=new_z, gap=gap
    )


def _factorise(K: Array, t: float) -> tuple[Array, bool]:
    shifted = K.copy().T  # in the column order that LAPACK wants
    np.fill_diagonal(shifted, K.diagonal() + t)
    try:
        return cho_factor(shifted, overwrite_a=True, check_finite=False)
    except LinAlgError:
        raise ValueError(
            "The kernel is not positive semi-definite to working precision. "
            "If it is linear, scale the features or lower C."
        ) from None


def best_cutoffs(scores: Array, Y: Array) -> Array:
    """For each row, the lowest threshold with the fewest wrong labels.

    The candidates lie midway between the row's sorted scores, and 0.1
    beyond either end.
    """
    order = scores.argsort(axis=1)
    ranked = np.take_along_axis(scores, order, axis=1)
    candidates = np.hstack(
        [
            ranked[:, :1] - 0.1,
            (ranked[:, :-1] + ranked[:, 1:]) / 2,
            ranked[:, -1:] + 0.1,
        ]
    )
    # Passing a present label adds an error; passing an absent one mends one.
    change = 2.0 * np.take_along_axis(Y, order, axis=1) - 1
    errors = np.pad(change.cumsum(axis=1), ((0, 0), (1, 0)))
    errors[:, 1:-1][ranked[:, :-1] == ranked[:, 1:]] = np.inf
    return candidates[np.arange(len(Y)), errors.argmin(axis=1)]


class RankSVM(KernelClassifier):
    """Rank each row's labels with a margin, then learn where to cut.

    The threshold of a row is a linear function of its c scores, fitted by
    least squares to the best thresholds of the training rows.
    ``decision_function`` is the scores minus that threshold. The best
    thresholds need whole rows, so unknown entries (NaN) are refused. A single
    label is ranked against its own absence, and cut at 0.

    Parameters
    ----------
    C : float
        The cost of a row's mean hinge loss.
    kernel : {"rbf", "linear", "precomputed"}
        With ``"precomputed"``, X holds the kernel against the training rows.
    width : float or "auto"
        The h of ``exp(-distance^2 / (2 h^2))``. ``"auto"`` gives the median
        pair of rows the similarity ``1 / e``.
    tol : float
        Stop when the relative duality gap is below this.
    max_iter : int
        The limit on iterations. Reaching it warns.

    Attributes
    ----------
    dual_coef_, intercept_ : ndarray of shapes (n, c) and (c,)
        The scores are ``K @ dual_coef_ + intercept_``. The intercepts are
        penalised, as the weights of a constant feature.
    cutoff_coef_, cutoff_intercept_ : ndarray of shape (c,), float
        The line that gives the threshold.
    objective_, dual_gap_, n_iter_ : float, float, int
        The objective reached, its relative gap and the iterations taken.

    Examples
    --------
    >>> X, Y = [[0], [1], [2], [3]], [[1, 0], [1, 0], [0, 1], [0, 1]]
    >>> RankSVM().fit(X, Y).predict([[0.5]])
    array([[1, 0]])
    """

    def __init__(
        self,
        *,
        C: float = 1.0,
        kernel: str = "rbf",
        width: Any = "auto",
        tol: float = 1e-3,
        max_iter: int = 10_000,
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.width = width
        self.tol = tol
        self.max_iter = max_iter

    def fit(self, X: MatrixLike, y: MatrixLike) -> Self:
        """Fit to features X of shape (n, d) and labels y of shape (n, c)."""
        K, Y = self._training_kernel(X, y)
        c = Y.shape[1]
        ranked = np.hstack([Y, 1 - Y]) if c == 1 else Y
        result = solve_rank_svm(
            K + 1, ranked, self.C, tol=self.tol, max_iter=self.max_iter
        )
        self.dual_coef_ = result.solution[:, :c]
        self.intercept_ = self.dual_coef_.sum(axis=0)
        self.objective_, self.dual_gap_ = result.objective, result.gap
        self.n_iter_ = result.n_iter
        if c == 1:
            self.cutoff_coef_, self.cutoff_intercept_ = np.zeros(1), 0.0
            return self

        scores = self._scores(K)
        cutoffs, mean = best_cutoffs(scores, Y), scores.mean(axis=0)
        # A row's scores sum to zero, so one direction is only rounding.
        self.cutoff_coef_ = np.linalg.lstsq(
            scores - mean, cutoffs - cutoffs.mean(), rcond=1e-6
        )[0]
        self.cutoff_intercept_ = cutoffs.mean() - mean @ self.cutoff_coef_
        return self

    def decision_function(self, X: MatrixLike) -> Array:
        """Return the scores minus each row's threshold, of shape (n, c)."""
        scores = super().decision_function(X)
        cutoffs = scores @ self.cutoff_coef_ + self.cutoff_intercept_
        return scores - cutoffs[:, None]
