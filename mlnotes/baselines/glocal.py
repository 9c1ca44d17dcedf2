"""GLOCAL: latent labels, with global and local label correlations.

Zhu, Kwok and Zhou, "Multi-label learning with global and local label
correlation", IEEE TKDE, 2018. The paper could not be consulted: the objective
is the one whose gradients a third party's copy of the code has, with items as
rows. There is no published table that this was checked against.
"""

import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.extmath import randomized_svd, row_norms, safe_sparse_dot

from mlnotes._checks import check_count, check_weight, require_memory
from mlnotes._typing import Array, Matrix, Seed
from mlnotes.baselines._self_tuning import SelfTuningClassifier
from mlnotes.optim.conjugate_gradients import conjugate_gradients
from mlnotes.optim.result import Result, finish, has_settled
from mlnotes.regression.known_entries import known_mean
from mlnotes.regression.one_vs_all import with_ones
from mlnotes.regression.ridge import solve_ridge
from mlnotes.regression.threshold import known_entries_threshold


class Factors(NamedTuple):
    """``Y ~ VU'`` and ``V ~ XW``; group g has the Laplacian ``Z[g] Z[g]'``."""

    U: Array  # (c, k)
    V: Array  # (n, k)
    W: Array  # (d, k)
    Z: Array  # (groups, c, k), with rows of length 1


class Problem:
    """The objective of `GLOCAL`, and its gradient in U, V and W.

    Y may hold NaN, and ``groups`` numbers each row's group from 0. ``weights``
    is ``(penalty, coupling, global_weight, local_weight, latent_penalty)``.
    """

    def __init__(
        self,
        X: Matrix,
        Y: Array,
        groups: Array,
        weights: tuple[float, float, float, float, float],
    ) -> None:
        self.X, self.J, self.Y = X, 1.0 * ~np.isnan(Y), np.nan_to_num(Y)
        self.penalty, self.coupling, overall, local, self.on_V = weights
        member = groups == np.arange(groups.max() + 1)[:, None]
        self.members = [np.flatnonzero(rows) for rows in member]
        self.overall, self.local = overall * member.mean(axis=1), local
        self.precondition = _ridge_inverse(X, self.penalty / self.coupling)

    def objective(self, factors: Factors) -> float:
        """The value at these factors."""
        U, V, W, Z = factors
        latent = self.X @ W
        laplacians = U.T @ Z @ (Z.mT @ U)
        return float(
            np.sum((self.J * (V @ U.T - self.Y)) ** 2)
            + self.coupling * np.sum((V - latent) ** 2)
            + self.penalty * (np.sum(U**2) + np.sum(W**2))
            + self.on_V * np.sum(V**2)
            + np.vdot(self.moments(latent), laplacians)
        )

    def moments(self, latent: Array) -> Array:
        """For each group, the weighted second moments of the rows of XW."""
        own = np.array([latent[i].T @ latent[i] for i in self.members])
        return self.overall[:, None, None] * own.sum(axis=0) + self.local * own

    def system(
        self, name: str, factors: Factors
    ) -> tuple[Callable[[Array], Array], Array]:
        """Half the gradient in the named factor is ``times(A) - target``."""
        (U, V, W, Z), X, J = factors, self.X, self.J
        penalty, coupling = self.penalty, self.coupling
        if name == "V":
            return (
                lambda V: (J * (V @ U.T)) @ U + (coupling + self.on_V) * V,
                self.Y @ U + coupling * (X @ W),
            )
        if name == "U":
            moments = self.moments(X @ W)
            return (
                lambda U: (
                    (J * (V @ U.T)).T @ V
                    + np.sum(Z @ (Z.mT @ U @ moments), axis=0)
                    + penalty * U
                ),
                self.Y.T @ V,
            )
        laplacians = U.T @ Z @ (Z.mT @ U)
        shared = np.tensordot(self.overall, laplacians, 1)
        shared += coupling * np.eye(len(shared))

        def times(W: Array) -> Array:
            latent = X @ W
            for rows, own in zip(self.members, laplacians, strict=True):
                latent[rows] = latent[rows] @ (shared + self.local * own)
            return X.T @ latent + penalty * W

        return times, coupling * (X.T @ V)


def update_factor(
    problem: Problem, name: str, factors: Factors, tol: float = 0.1
) -> Factors:
    """Move U, V or W towards its best value, by conjugate gradients."""
    (times, target), A = problem.system(name, factors), getattr(factors, name)
    step, _ = conjugate_gradients(
        times,
        target - times(A),
        precondition=problem.precondition if name == "W" else np.copy,
        tol=tol,
        max_iter=200,
        axis=None,
    )
    return factors._replace(**{name: A + step})


def update_laplacians(problem: Problem, factors: Factors) -> Factors:
    """Take projected gradient steps in each Z; none raises the objective."""
    U, _, W, Z = factors
    # Group g's term is tr(Z'AZ), with A = U moments[g] U'.
    moments = problem.moments(problem.X @ W)
    largest = np.linalg.eigvals(moments @ (U.T @ U)).real.max(axis=1)
    steps = moments / (1.01 * largest.clip(1e-100))[:, None, None]
    for _ in range(5):
        moved = Z - U @ (steps @ (U.T @ Z))
        lengths = np.linalg.norm(moved, axis=2, keepdims=True)
        Z = np.divide(moved, lengths, out=Z.copy(), where=lengths > 0)
    return factors._replace(Z=Z)


def rebalance(problem: Problem, factors: Factors) -> Factors:
    """Take the best of the factors ``U inv(A)'``, ``VA`` and ``WA``.

    They give the same fit and scores, so single updates creep along them. What
    changes is ``tr(A'MA) + tr(N inv(AA'))``, which is least if ``AA'`` solves
    ``PMP = N``.
    """
    U, V, W, Z = factors
    R, penalty = V - problem.X @ W, problem.penalty
    M = problem.coupling * R.T @ R + problem.on_V * V.T @ V + penalty * W.T @ W
    N = penalty * U.T @ U
    # Where a latent label has died out, both are singular and A stays I.
    floor = 1e-6 * (np.trace(M + N) or 1) * np.eye(len(M))
    root = np.linalg.cholesky(M + floor)
    values, E = np.linalg.eigh(root.T @ (N + floor) @ root)
    left, sizes, _ = np.linalg.svd(np.linalg.solve(root.T, E * values**0.25))
    A = left * sizes @ left.T  # the symmetric one, which moves them least
    return Factors(np.linalg.solve(A, U.T).T, V @ A, W @ A, Z)


def _ridge_inverse(X: Matrix, penalty: float) -> Callable[[Array], Array]:
    """Multiply by the inverse of ``X'X + penalty I``, or of its diagonal."""
    sizes = row_norms(X.T, squared=True)
    if X.shape[1] ** 2 > 4 * X.size:  # it would cost more than X'X does
        return partial(np.multiply, 1 / (sizes + penalty)[:, None])
    xx = safe_sparse_dot(X.T, X, dense_output=True)
    return solve_ridge(xx, penalty, np.eye(len(xx)), sizes)[0].dot


def solve_glocal(
    problem: Problem,
    rank: int,
    *,
    tol: float = 1e-5,
    max_iter: int = 2000,
    random_state: Seed = 0,
) -> Result:
    """Minimise the objective by block coordinate descent.

    It starts from the SVD of Y, and stops when an iteration lowers the
    objective by less than ``tol``, relatively. ``solution`` is a `Factors`.
    """
    check_count(rank, "rank")
    (n, c), groups = problem.Y.shape, len(problem.members)
    rank = min(rank, n, c)
    left, sigma, right = randomized_svd(problem.Y, rank, random_state=0)
    Z = np.random.default_rng(random_state).normal(size=(groups, c, rank))
    factors = Factors(
        right.T * np.sqrt(sigma),
        left * np.sqrt(sigma),
        np.zeros((problem.X.shape[1], rank)),
        Z / np.linalg.norm(Z, axis=2, keepdims=True),
    )
    history: list[float] = []
    done, last, streak = False, factors, 0
    while not done and len(history) < max_iter:
        # Nesterov's momentum, restarted whenever the objective would rise.
        share = streak / (streak + 3)
        pairs = zip(factors, last, strict=True)
        U, V, W, Z = (A + share * (A - B) for A, B in pairs)
        new = Factors(U, V, W, Z / np.linalg.norm(Z, axis=2, keepdims=True))
        for name in "WVU":
            new = update_factor(problem, name, new)
        new = rebalance(problem, update_laplacians(problem, new))
        value = problem.objective(new)
        if streak and value > history[-1]:
            streak = 0
            continue
        last, factors, streak = factors, new, streak + 1
        history.append(value)
        done = has_settled(history, tol)
    return finish("GLOCAL", factors, history, len(history), done)


class GLOCAL(SelfTuningClassifier):
    """Predict a few latent labels, with correlations for each group of rows.

    With Y coded -1/+1 and centred, J zero on its unknown entries (NaN) and the
    scores ``F = XWU'``, it minimises ::

        |J * (VU' - Y)|^2 + coupling |V - XW|^2
            + penalty (|U|^2 + latent_weight |V|^2 + |W|^2)
            + sum_g (global_weight (n_g / n) |F Z_g|^2
                     + local_weight |F_g Z_g|^2)

    The groups g come from k-means, and each ``Z_g`` has rows of length 1. A
    column of 1s is added to X. The problem is not convex, and the solver finds
    a stationary point. No published table was at hand to check it against.

    Parameters
    ----------
    penalty : float or "auto"
        The weight of the factors. ``"auto"`` takes the one with
        the best average precision on held-out training rows.
    rank : int
        The number of latent labels, cut to n and c.
    coupling : float
        Holds the latent labels near their prediction from the features.
    global_weight, local_weight : float
        The weights of the correlations on all rows, and within a group.
    latent_weight : float
        How much of the penalty V bears. With 1, as the method is usually
        written, V is shrunk on top of W, and rare labels die out.
    centre : bool
        Whether to subtract each label's mean, which is our addition.
    n_groups : int
        The number of groups.
    scale : bool
        Whether to scale the features as `MLLRCCV` does, and then to rows of
        mean squared length 1. ``coef_`` and the weights refer to the result.
    tol, max_iter
        The relative fall of the objective to stop at, and the iterations
        after which it warns instead.
    random_state : int, Generator or None
        Seeds the held-out rows, the groups and the first Z.

    Attributes
    ----------
    coef_, intercept_ : ndarray of shapes (c, d) and (c,)
        The scores are ``X @ coef_.T + intercept_``, for the scaled X.
    penalty_, objective_ : float
        The regularisation weight used, and the objective that was reached.
    laplacians_ : ndarray of shape (groups, c, c)
        Each ``Z_g Z_g'``.
    threshold_ : float
        The score above which a label is predicted, found as in `MLLRC`.

    Examples
    --------
    >>> X = np.linspace(0, 1, 40)[:, None]
    >>> Y = np.hstack([X < 0.5, X > 0.5])
    >>> GLOCAL().fit(X, Y).predict([[0.1]])
    array([[1, 0]])
    """

    accepts_unknown = True

    def __init__(
        self,
        *,
        penalty: Any = "auto",
        rank: int = 30,
        coupling: float = 1.0,
        global_weight: float = 0.01,
        local_weight: float = 0.01,
        latent_weight: float = 0.0,
        centre: bool = True,
        n_groups: int = 4,
        scale: bool = True,
        tol: float = 1e-5,
        max_iter: int = 2000,
        random_state: Seed = 0,
    ) -> None:
        self.penalty = penalty
        self.rank = rank
        self.coupling = coupling
        self.global_weight = global_weight
        self.local_weight = local_weight
        self.latent_weight = latent_weight
        self.centre = centre
        self.n_groups = n_groups
        self.scale = scale
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state

    def _check_parameters(self, Y: Array) -> None:
        check_weight(self.coupling, "coupling", positive=True)
        check_weight(self.global_weight, "global_weight")
        check_weight(self.local_weight, "local_weight")
        check_weight(self.latent_weight, "latent_weight")
        check_count(self.n_groups, "n_groups")
        size = 8 * self.n_groups * (Y.shape[1] ** 2 + 100 * len(Y))
        require_memory(size, f"GLOCAL with {self.n_groups:,} groups")

    def _largest_penalty(self, X: Matrix, Y: Array) -> float:
        return float(32 * self.coupling * row_norms(X, squared=True).mean())

    def _solve(
        self, X: Matrix, Y: Array, penalty: float, tol: float, start: Any
    ) -> Result:
        rng = np.random.default_rng(self.random_state)
        weights = penalty, self.coupling, self.global_weight, self.local_weight
        groups = _k_means(X, self.n_groups, int(rng.integers(2**31)))
        mean = known_mean(Y) if self.centre else np.full(Y.shape[1], 0.5)
        on_V = self.latent_weight * penalty
        result = solve_glocal(
            Problem(with_ones(X), 2 * (Y - mean), groups, (*weights, on_V)),
            self.rank,
            tol=tol,
            max_iter=self.max_iter,
            random_state=rng,
        )
        return replace(result, solution=(result.solution, mean))

    def _linear_model(self, solution: Any) -> tuple[Array, Array]:
        """From scores of -1 and +1 back to 0 and 1."""
        factors, mean = solution
        weights = factors.W @ factors.U.T / 2
        return weights[:-1], weights[-1] + mean

    def _set_attributes(self, result: Result, scores: Array, Y: Array) -> None:
        # Without a known entry a label could sit at one half.
        unseen = np.isnan(Y).all(axis=0)
        self.coef_[unseen] = self.intercept_[unseen] = 0
        Z = result.solution[0].Z
        self.laplacians_ = Z @ Z.mT
        self.threshold_ = known_entries_threshold(scores, Y)


def _k_means(X: Matrix, k: int, seed: int) -> Array:
    """Each row's group; there are fewer if too few rows differ."""
    if sparse.issparse(X):  # scikit-learn takes only 32-bit indices
        X = sparse.csr_array(X, copy=True)
        X.indices, X.indptr = sparse.safely_cast_index_arrays(X)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        found = KMeans(min(k, X.shape[0]), random_state=seed).fit_predict(X)
    return np.unique(found, return_inverse=True)[1]
