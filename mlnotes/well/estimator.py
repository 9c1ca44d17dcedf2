"""WELL as a scikit-learn estimator."""

from collections.abc import Iterable, Iterator
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.utils import Tags
from tqdm import tqdm

from mlnotes._base import Completer
from mlnotes._checks import (
    check_choice,
    check_count,
    check_weight,
)
from mlnotes._duplicates import groups_of_equal_rows
from mlnotes._labels import with_unused_labels
from mlnotes._typing import Array, Matrix, MatrixLike
from mlnotes.optim import solve_box_qp
from mlnotes.regression.kernels import rbf_times, squared_distances
from mlnotes.well import alignment, solver
from mlnotes.well.blocks import DENSE_LIMIT, blocks_of
from mlnotes.well.similarity import (
    DEFAULT_PULL,
    check_similarity,
    rbf_similarity,
    width_for_pull,
)


class WELL(Completer):
    """Complete a label matrix in which a 0 only means "not observed".

    For each observed column y it minimises, over f in ``{0, 1}^n``, ::

        sum(f) + alpha sum_ij K_ij (f_i - f_j)^2
               + beta sum_i y_i (1 - f_i)^2

    by relaxing f to ``[0, 1]^n`` and rounding at the best threshold. K is a
    similarity between rows, first aligned to y. At most 10,000 labels may be
    in use. The settings are fixed, as in the paper; `WELLCV` chooses them.

    Parameters
    ----------
    alpha : float, default=100
        The cost of giving similar rows different labels.
    beta : float, default=10
        The weight on dropping an observed label.
    gamma : float or "cv", default=1e4
        How closely each label's similarity stays to the base one.
        ``np.inf`` turns alignment off, which is the paper's WELLMINUS.
        ``"cv"`` is the paper's choice from 1, 10, ..., 1e4 by five-fold
        alignment; that criterion is nearly flat, and small values add far
        too many labels.
    width : float or "auto", default="auto"
        The h of the similarity ``exp(-distance^2 / (2 h^2))``. ``"auto"``
        picks it to give a median scaled degree of ``pull``.
    pull : float, default=0.25
        ``2 alpha`` times a row's degree. A larger value adds more labels. The
        default was picked on the yeast data.
    similarity : {"rbf", "precomputed"}, default="rbf"
        With ``"precomputed"``, X is the symmetric, non-negative n x n
        similarity, and new rows are their similarities to the n rows.
    block_size : int, None or "auto", default="auto"
        Split the rows into blocks of at most this many neighbours, and set
        the similarity between blocks to zero. That approximation makes time
        and memory linear in n. None never splits. ``"auto"`` makes blocks
        of 1,500 when there are more than 3,000 rows.
    alignment_solver : {"auto", "smo", "projection", "cvxpy"}, default="auto"
        All give the same answer. ``"auto"`` is the projection.
    qp_solver : {"auto", "active_set", "cvxpy"}, default="auto"
        Both give the same answer. ``"auto"`` is the active set.
    verbose : bool, default=False
        Show a progress bar.
    zeros : {"auto", "absent", "unobserved"}, default="auto"
        Which 0s are a known "no", where f is held at 0; see `LabelCompleter`.

    Attributes
    ----------
    transduction_ : ndarray of shape (n, c)
        The completed 0/1 matrix. It holds every observed label.
    relaxed_ : ndarray of shape (n, c)
        The relaxed f, between 0 and 1. Most of it is exactly 0.
    scores_ : ndarray of shape (n, c)
        f where it is positive, and elsewhere minus the KKT multiplier of
        ``f >= 0``, which is -1 for a row that nothing pulls up. It ranks the
        entries; it is no probability.
    width_ : float or None
        The width used; None for a precomputed similarity.
    gamma_ : float
        The gamma used.
    gamma_scores_ : dict
        With ``gamma="cv"``, the held-out alignment of each candidate.
    n_blocks_ : int
        1 if nothing was approximated.

    Examples
    --------
    >>> X = [[0.0], [0.1], [5.0], [5.1]]
    >>> WELL(width=1).fit(X, [[1], [0], [0], [0]]).transduction_.ravel()
    array([1, 1, 0, 0])
    """

    # The training entries' weighted signs, if not ``2 * transduction_ - 1``.
    _votes: Array | None = None

    def __init__(
        self,
        alpha: float = 100.0,
        beta: float = 10.0,
        gamma: float | str = 1e4,
        *,
        width: float | str = "auto",
        pull: float = DEFAULT_PULL,
        similarity: str = "rbf",
        block_size: int | str | None = "auto",
        alignment_solver: str = "auto",
        qp_solver: str = "auto",
        verbose: bool = False,
        zeros: str = "auto",
    ) -> None:
        self.alpha = alpha
        self.beta = beta
        self.gamma = gamma
        self.width = width
        self.pull = pull
        self.similarity = similarity
        self.block_size = block_size
        self.alignment_solver = alignment_solver
        self.qp_solver = qp_solver
        self.verbose = verbose
        self.zeros = zeros

    def fit(self, X: MatrixLike, y: MatrixLike) -> Self:
        """Complete the observed labels ``y``, of shape (n, c)."""
        self._check_parameters()
        given = X
        X, Y, used = self._training_data_in_use(X, y)
        absent = self._known_absent(y, used)
        if self.similarity == "precomputed":
            check_similarity(X)
        blocks = blocks_of(X, self.block_size)
        self.n_blocks_ = len(blocks)
        self.width_ = self._choose_width(X, blocks)
        self._rows = X.copy() if self.similarity == "rbf" else None

        c = self._n_labels
        self.relaxed_ = with_unused_labels(np.zeros(Y.shape), used, c)
        self.scores_ = self.relaxed_ - 1
        self.transduction_ = np.zeros(self.scores_.shape, dtype=int)
        solve = self._box_solver()
        for_each_label = tqdm(
            self._label_similarities(X, Y, blocks),
            desc="WELL",
            total=Y.shape[1],
            unit="label",
            disable=not self.verbose,
        )
        for K, k, column, no in zip(
            for_each_label, used, Y.T, absent.T, strict=True
        ):
            (
                self.relaxed_[:, k],
                self.scores_[:, k],
                self.transduction_[:, k],
            ) = solver.complete_label(
                column, K, blocks, self.alpha, self.beta, solve, no
            )
        self._votes = None
        if absent.any() or self._kept is not None:
            self._votes = 2.0 * self.transduction_ - 1
            self._votes[:, used] *= _vote_weights(Y, absent)
        self.relaxed_ = self._finish(given, y).scores_.clip(0)
        return self

    def decision_function(self, X: MatrixLike) -> Array:
        """Score new rows: how much giving each label lowers the objective.

        The paper has no such rule. This one joins a new row to the
        completed rows by the base similarity, and leaves those fixed.
        """
        X, votes = self._new_rows(X), self._votes
        votes = 2.0 * self.transduction_ - 1 if votes is None else votes
        return 2 * self.alpha * self._similarity_times(X, votes) - 1

    def _scores_of_new_rows(self, X: MatrixLike) -> Array:
        """The scores of each new row's best f, with the others held fixed."""
        f = np.column_stack([self.relaxed_, np.ones(len(self.relaxed_))])
        sums = 4 * self.alpha * self._similarity_times(self._new_rows(X), f)
        slope = sums[:, :-1] - 1
        return np.where(slope > 0, slope / sums[:, -1:].clip(1), slope)

    def _similarity_times(self, X: Matrix, weights: Array) -> Array:
        if self.width_ is None:
            check_similarity(X, training=False)
            return X @ weights
        return rbf_times(X, self._rows, self.width_, weights)

    def _check_parameters(self) -> None:
        check_weight(self.alpha, "alpha")
        check_weight(self.beta, "beta")
        check_weight(self.pull, "pull", positive=True)
        if self.gamma not in ("cv", np.inf):
            check_weight(self.gamma, 'gamma, unless "cv",', positive=True)
        if self.width != "auto":
            check_weight(self.width, 'width, unless "auto",', positive=True)
        if self.block_size not in ("auto", None):
            check_count(self.block_size, "block_size", least=2)
        check_choice(self.similarity, "similarity", ["rbf", "precomputed"])
        check_choice(
            self.alignment_solver,
            "alignment_solver",
            ["auto", "smo", "projection", "cvxpy"],
        )
        check_choice(
            self.qp_solver, "qp_solver", ["auto", "active_set", "cvxpy"]
        )

    def _choose_width(self, X: Matrix, blocks: list[Array]) -> float | None:
        if self.similarity == "precomputed":
            return None
        if self.width != "auto":
            return float(self.width)
        step = -(-X.shape[0] // DENSE_LIMIT)
        size = max(map(len, blocks))
        # Padding is at distance zero, so the scaled degree omits it.
        sample = [
            np.pad(
                squared_distances(X[rows[::step]], X[rows]),
                [(0, 0), (0, size - len(rows))],
            )
            for rows in blocks
        ]
        return width_for_pull(np.vstack(sample), self.alpha, self.pull)

    def _base_similarity(self, X: Matrix, rows: Array) -> Array:
        if self.width_ is not None:
            return rbf_similarity(X[rows], self.width_)
        K = X[np.ix_(rows, rows)]
        K = K.toarray() if sparse.issparse(K) else K
        return (K + K.T) / 2

    def _label_similarities(
        self, X: Matrix, Y: Array, blocks: list[Array]
    ) -> Iterator[Iterable[solver.Similarity]]:
        """Settle gamma, and return the blocks of each label's similarity."""
        bases = (self._base_similarity(X, rows) for rows in blocks)
        if self.gamma == np.inf:
            self.gamma_ = np.inf
            shared = [K.__getitem__ for K in bases]
            return (shared for _ in Y.T)
        spectra = [alignment.spectrum(K) for K in bases]
        if self.gamma == "cv":
            groups = groups_of_equal_rows(X)
            scores = alignment.cross_validate_gamma(spectra, blocks, Y, groups)
            self.gamma_scores_ = scores
            self.gamma_ = max(scores, key=scores.__getitem__)
        else:
            self.gamma_ = float(self.gamma)
        return (
            solver.similarities_for_label(
                y, spectra, blocks, self.gamma_, self._aligner()
            )
            for y in Y.T
        )

    def _aligner(self) -> solver.Aligner:
        if self.alignment_solver == "cvxpy":
            from mlnotes.well.reference import align_by_cvxpy

            return align_by_cvxpy
        if self.alignment_solver == "smo":
            return alignment.align_by_smo
        return alignment.align_by_projection

    def _box_solver(self) -> solver.BoxSolver:
        if self.qp_solver == "cvxpy":
            from mlnotes.well.reference import box_qp_by_cvxpy

            return box_qp_by_cvxpy
        return solve_box_qp

    def __sklearn_tags__(self) -> Tags:
        tags: Any = super().__sklearn_tags__()
        precomputed = self.similarity == "precomputed"
        tags.input_tags.pairwise = precomputed
        tags.input_tags.positive_only = precomputed
        return tags


def _vote_weights(Y: Array, absent: Array) -> Array:
    """Weights of 0 for unknown entries in a row with a "no", of mean 1."""
    known = (Y == 1) | absent | ~absent.any(axis=1, keepdims=True)
    return known * len(Y) / known.sum(axis=0).clip(1)
