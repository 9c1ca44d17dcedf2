"""WELL that scales the features, chooses its graph and its additions."""

from typing import Self

import numpy as np
from sklearn.isotonic import IsotonicRegression
from tqdm import tqdm

from mlnotes import metrics
from mlnotes._base import Completer
from mlnotes._checks import check_share
from mlnotes._duplicates import groups_of_equal_rows
from mlnotes._labels import with_unused_labels
from mlnotes._typing import Array, Matrix, MatrixLike
from mlnotes._unknown import condition_on_absences
from mlnotes.features.scaling_cv import ScalerCV
from mlnotes.optim import solve_box_qp
from mlnotes.regression import keep_rate
from mlnotes.regression.kernels import squared_distances
from mlnotes.regression.neighbours import distance_blocks
from mlnotes.regression.threshold import (
    best_f1_threshold,
    known_entries_threshold,
)
from mlnotes.well.blocks import blocks_of
from mlnotes.well.graph import equal_degrees, neighbour_ranks, rank_weights
from mlnotes.well.solver import relax

NEIGHBOURS = (2, 4, 8, 16, 32, 64)
# With degrees of 1, a row leaves 0 once half its neighbours have the label.
ALPHA, BETA = 0.5, 10.0
# At most this share of the best entries is taken to be true. It is below
# `keep_rate.PRECISION`, since neighbours alone are less sure of any entry.
PRECISION = 0.8


class WELLCV(Completer):
    """`WELL` on raw features, with every setting chosen for you.

    It scales the features as `MLLRCCV` does, and joins each row to its
    neighbours by their rank, so that all rows have one degree. The graph's
    reach is that at which the neighbours best find a row's observed labels,
    with the row and its copies left out. WELL's relaxed problem on that graph
    ranks the entries. Alignment gains nothing on it, and is left out.

    WELL's own rounding adds what its weights dictate, however much is
    missing. Here the left-out labels show how often entries of each rank are
    right, and that decides how many are added. Beyond 3,000 rows the graph
    has blocks, as in `WELL`.

    Parameters
    ----------
    keep_rate : float, optional
        The share of the true labels that is observed. With it, labels are
        added for the best expected micro-F1. Without it, only those are added
        that are more likely true than not under a cautious guess.
    verbose : bool, default=False
        Show a progress bar.
    zeros : {"auto", "absent", "unobserved"}, default="auto"
        Which 0s are a known "no", where f is held at 0; see `LabelCompleter`.

    Attributes
    ----------
    transduction_, relaxed_, scores_ : ndarray of shape (n, c)
        As in `WELL`.
    scaling_ : str
        As in `MLLRCCV`.
    neighbours_ : int
        So many nearest rows carry half of a row's degree.
    keep_rate_ : float
        As given, or guessed.

    Examples
    --------
    >>> X = np.repeat([0.0, 5.0], 20)[:, None] + np.arange(40)[:, None] / 99
    >>> y = (np.arange(40) < 20) & (np.arange(40) % 4 > 0)
    >>> int(WELLCV(keep_rate=0.75).fit(X, y).transduction_[:20].sum())
    20
    """

    def __init__(
        self,
        keep_rate: float | None = None,
        *,
        verbose: bool = False,
        zeros: str = "auto",
    ) -> None:
        self.keep_rate = keep_rate
        self.verbose = verbose
        self.zeros = zeros

    def fit(self, X: MatrixLike, y: MatrixLike) -> Self:
        """Complete the observed labels ``y``, of shape (n, c)."""
        if self.keep_rate is not None:
            check_share(self.keep_rate, "keep_rate")
        given = X
        X, Y, used = self._training_data_in_use(X, y)
        absent, groups = self._known_absent(y, used), groups_of_equal_rows(X)
        self._scaler = ScalerCV().fit(X, Y)
        self.scaling_ = self._scaler.kind_
        self._rows = X = self._scaler.transform(X)
        blocks = blocks_of(X, "auto")

        votes = self._choose_graph(X, Y, blocks, groups)
        scores = self._relax(X, Y, blocks, absent)
        count = self._count_additions(votes, Y, absent)
        # Entries that tie are added together, or not at all.
        waiting = np.sort(scores[(Y == 0) & ~absent])[::-1]
        added = scores > np.append(waiting, -np.inf)[count]

        c = self._n_labels
        self._observed = with_unused_labels(Y, used, c)
        self._threshold = known_entries_threshold(
            votes, Y, self.keep_rate_ / 2
        )
        self.scores_ = np.full(self._observed.shape, -1.0)
        self.scores_[:, used] = scores
        self.transduction_ = with_unused_labels(
            1 * (added | (Y == 1)), used, c
        )
        self.relaxed_ = self._finish(given, y).scores_.clip(0)
        return self

    def decision_function(self, X: MatrixLike) -> Array:
        """Score new raw rows by their neighbours; positive predicts."""
        return self._votes_of(X) - self._threshold

    def _scores_of_new_rows(self, X: MatrixLike) -> Array:
        slope = 4 * ALPHA * self._votes_of(X) - 1
        return np.where(slope > 0, slope / (4 * ALPHA), slope)

    def _votes_of(self, X: MatrixLike) -> Array:
        """The share of each new row's neighbours that shows each label."""
        X, votes = self._new_rows(X), []
        X = self._scaler.transform(X)
        for _, squared in distance_blocks(X, self._rows, leave_out=False):
            K = rank_weights(neighbour_ranks(squared), self.neighbours_)
            votes.append(K @ self._observed / K.sum(axis=1, keepdims=True))
        return np.vstack(votes)

    def _choose_graph(
        self, X: Matrix, Y: Array, blocks: list[Array], groups: Array
    ) -> Array:
        """Set ``neighbours_``, and return its left-out votes."""
        votes = {k: np.zeros(Y.shape, dtype=np.float32) for k in NEIGHBOURS}
        for rows in blocks:
            ranks = _ranks(X[rows], groups[rows])
            for k, found in votes.items():
                found[rows] = equal_degrees(rank_weights(ranks, k)) @ Y[rows]

        def precision(k: int) -> float:
            return metrics.hidden_average_precision(Y, votes[k], 0 * Y)

        self.neighbours_ = max(votes, key=precision) if Y.any() else 2
        return votes[self.neighbours_].astype(float)

    def _relax(
        self, X: Matrix, Y: Array, blocks: list[Array], absent: Array
    ) -> Array:
        """Solve WELL's box QP for each block and label."""
        scores = np.full(Y.shape, -1.0)
        for rows in tqdm(blocks, "WELL", disable=not self.verbose):
            ranks = _ranks(X[rows], rows)
            K = equal_degrees(rank_weights(ranks, self.neighbours_))
            for j in np.flatnonzero(Y[rows].any(axis=0)):
                y, no = Y[rows, j], absent[rows, j]
                scores[rows, j] = relax(
                    y, K.__getitem__, ALPHA, BETA, solve_box_qp, no
                ).scores
        return scores

    def _count_additions(self, votes: Array, Y: Array, absent: Array) -> int:
        """Set ``keep_rate_``, and return how many entries are worth adding."""
        bound = keep_rate.lower_bound(votes[Y == 1], votes[Y == 0])
        bound = bound._replace(precision=PRECISION * bound.precision)
        self.keep_rate_ = self.keep_rate or 1 / (1 + bound.odds)
        if not Y.any():
            return 0
        g = IsotonicRegression().fit_transform(votes.ravel(), Y.ravel())
        P = keep_rate.hidden_posterior(g.reshape(Y.shape), self.keep_rate_)
        if self.keep_rate is None:
            P *= bound.certainty
        P = condition_on_absences(np.maximum(Y, P), absent)
        threshold = 0.5 if self.keep_rate is None else best_f1_threshold(P)
        return int(np.sum(P[Y == 0] > threshold))


def _ranks(X: Matrix, groups: Array) -> Array:
    """Each row's neighbours, without the rows of its own group."""
    squared = squared_distances(X)
    squared[groups[:, None] == groups] = np.inf
    return neighbour_ranks(squared)
