"""A linear model or a small network, under a loss for single positives."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, Self

import numpy as np
from scipy.optimize import minimize

from mlnotes._checks import (
    check_count,
    check_share,
    check_weight,
    require_memory,
)
from mlnotes._duplicates import group_folds, groups_of_equal_rows
from mlnotes._typing import Array, Matrix, MatrixLike, Seed
from mlnotes.baselines._self_tuning import SmoothLossClassifier
from mlnotes.baselines._single_positive_losses import (
    single_positive_loss,
    without_largest_losses,
)
from mlnotes.optim.result import Result, finish
from mlnotes.regression.known_entries import known_mean
from mlnotes.regression.network import Network, train
from mlnotes.regression.one_vs_all import (
    INTERCEPT_PENALTY,
    Loss,
    one_vs_all_objective,
    with_ones,
)
from mlnotes.regression.threshold import share_threshold

# The share of rejected entries grows for this many refits, or epochs.
_REJECTION_ROUNDS = 10
# The tolerance of all fits but the last, which only choose what to reject.
_ROUGH_ROUND = 0.1
# Training ends after this many epochs that are no better than the best.
_PATIENCE = 8


def single_positive_objective(
    X: Matrix,
    Y: Array,
    W: Array,
    b: Array,
    penalty: float,
    loss: str,
    alpha: float = 0.1,
    expected: float = 1.0,
) -> float:
    """The loss of ``XW + b``, plus the regularisers."""
    entries = single_positive_loss(Y, loss, alpha, expected)
    return one_vs_all_objective(X, entries, W, b, penalty)


def solve_together(
    X: Matrix,
    loss: Loss,
    c: int,
    penalty: float,
    *,
    start: tuple[Array, Array] | None,
    tol: float,
    max_iter: int,
) -> Result:
    """Minimise `one_vs_all_objective` by L-BFGS, if the loss ties columns."""
    A = with_ones(X)
    weights = np.append(np.full(X.shape[1], penalty), INTERCEPT_PENALTY)
    weights = weights[:, None]
    W = np.zeros((A.shape[1], c)) if start is None else np.vstack(start)

    def objective(flat: Array) -> tuple[float, Array]:
        W = flat.reshape(-1, c)
        value, slope, _ = loss(A @ W)
        total = value.sum() + np.sum(weights * W**2) / 2
        return total, np.ravel(A.T @ slope + weights * W)

    options = {"ftol": tol / 100, "gtol": 1e-9, "maxiter": max_iter}
    found = minimize(
        objective, W.ravel(), jac=True, method="L-BFGS-B", options=options
    )
    W, done = found.x.reshape(-1, c), found.status != 1
    return finish("L-BFGS", (W[:-1], W[-1]), [found.fun], found.nit, done)


class SinglePositive(SmoothLossClassifier):
    """Logistic regression, or a small network, that doubts its negatives.

    With p the sigmoid of a score, an observed label costs ``-log p``, and any
    other entry ::

        assume_negative        -log(1 - p)
        weighted               -log(1 - p) / (c - 1)
        entropy                -alpha H(p), where H is the entropy
        large_loss_rejection   -log(1 - p), but 0 where that is largest
        expected_positives     0

    The last adds ``n (mean labels predicted - mean labels expected)^2 / c``,
    where a row's prediction is the sum of its p. The regulariser is ``penalty
    |W|^2 / 2 + 0.1 |b|^2 / 2``. Only the first two losses are convex. For
    rejection, the linear model is refitted ten times, each time without more
    of its 0s. Rows may show any number of labels, and unknown entries (NaN)
    are left out.

    Most of these losses raise every score, so p is no probability. `predict`
    therefore takes the threshold at which the training rows get as many
    labels as they are thought to have.

    Parameters
    ----------
    penalty : float or "auto"
        The weight of W. ``"auto"`` takes the one with the best average
        precision on held-out training rows. A network then has none, since
        it stops early.
    loss : str
        One of the above.
    alpha : float
        The weight of the entropy. With few labels it should be larger.
    keep_rate : float
        The share of the true labels that is observed. With one label shown of
        k, it is 1/k. It sets ``threshold_`` and the labels expected.
    rejected : float
        The share of all entries that is rejected in the end.
    hidden_units : int
        With more than 0, the features pass through a layer of so many
        rectified linear units. Adam trains it on batches of 32 rows, for the
        number of epochs that is best on held-out training rows.
    learning_rate : float
        Adam's step length.
    scale : bool
        Whether to scale the features as `MLLRCCV` does, and then to rows of
        mean squared length 1. ``coef_`` and the weights refer to the result.
    tol, max_iter
        The relative bound on the gain that is left to stop at, and
        the steps after which it warns instead. A network takes at most
        ``max_iter`` epochs.
    random_state : int, Generator or None
        Seeds the held-out rows and the network.

    Attributes
    ----------
    coef_, intercept_ : ndarray of shapes (c, d) and (c,)
        The scores are ``X @ coef_.T + intercept_``, for the scaled X or
        the hidden units.
    penalty_, objective_ : float
        The regularisation weight used, and the objective that was reached.
    n_iter_ : int
        The solver's steps, or the network's epochs.
    threshold_ : float
        The score above which a label is predicted.

    Examples
    --------
    >>> X = np.linspace(0, 1, 40)[:, None]
    >>> Y = np.hstack([X < 0.5, X > 0.5])
    >>> SinglePositive().fit(X, Y).predict([[0.1]])
    array([[1, 0]])
    """

    _network: Network | None = None

    def __init__(
        self,
        *,
        penalty: Any = "auto",
        loss: str = "weighted",
        alpha: float = 0.1,
        keep_rate: float = 1.0,
        rejected: float = 0.02,
        hidden_units: int = 0,
        learning_rate: float = 1e-3,
        scale: bool = True,
        tol: float = 1e-6,
        max_iter: int = 200,
        random_state: Seed = 0,
    ) -> None:
        self.penalty = penalty
        self.loss = loss
        self.alpha = alpha
        self.keep_rate = keep_rate
        self.rejected = rejected
        self.hidden_units = hidden_units
        self.learning_rate = learning_rate
        self.scale = scale
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state

    def fit(self, X: MatrixLike, y: MatrixLike) -> Self:
        """Fit to features X of shape (n, d) and labels y of shape (n, c)."""
        check_count(self.hidden_units, "hidden_units", least=0)
        self._network = None
        if not self.hidden_units:
            return super().fit(X, y)
        X, Y = self._prepare(X, y)
        X, groups = self._scaled(X), groups_of_equal_rows(X)
        self.penalty_ = 0.0 if self.penalty == "auto" else float(self.penalty)
        self.n_iter_ = self._best_epochs(X, Y, groups)
        network = next(islice(self._epochs(X, Y), self.n_iter_ - 1, None))
        self.coef_, self.intercept_ = network.W.T, network.b
        self._network, scores = network, network.scores(X)
        self.objective_ = float(self._loss(Y)(scores)[0].sum())
        self._set_threshold(scores, Y)
        return self

    def _scaled(self, X: Matrix) -> Matrix:
        X = super()._scaled(X)
        return X if self._network is None else self._network.hidden(X)

    def _check_parameters(self, Y: Array) -> None:
        check_share(self.keep_rate, "keep_rate")
        check_share(self.rejected, "rejected", positive=False)
        check_weight(self.learning_rate, "learning_rate", positive=True)
        size = 32 * self.hidden_units * (self.n_features_in_ + sum(Y.shape))
        require_memory(size, f"A layer of {self.hidden_units:,} units")

    def _expected(self, Y: Array) -> float:
        """The mean number of true labels of a row."""
        return min(known_mean(Y).sum() / self.keep_rate, Y.shape[1])

    def _loss(self, Y: Array) -> Loss:
        expected = self._expected(Y)
        return single_positive_loss(Y, self.loss, self.alpha, expected)

    def _rejecting(self, Y: Array, scores: Array, rounds: int) -> Array:
        share = self.rejected * min(rounds / _REJECTION_ROUNDS, 1)
        return without_largest_losses(Y, scores, share)

    def _solve(
        self, X: Matrix, Y: Array, penalty: float, tol: float, start: Any
    ) -> Result:
        if self.loss == "expected_positives":
            return solve_together(
                *(X, self._loss(Y), Y.shape[1], penalty),
                start=start,
                tol=tol,
                max_iter=self.max_iter,
            )
        if self.loss == "large_loss_rejection":
            kept, rough = Y, max(tol, _ROUGH_ROUND)
            for rounds in range(1, _REJECTION_ROUNDS + 1):
                start = super()._solve(X, kept, penalty, rough, start).solution
                kept = self._rejecting(Y, X @ start[0] + start[1], rounds)
            Y = kept
        return super()._solve(X, Y, penalty, tol, start)

    def _epochs(self, X: Matrix, Y: Array) -> Iterator[Network]:
        expected = self._expected(Y)

        def slope_at(rows: Array, epoch: int, scores: Array) -> Array:
            kept = Y[rows]
            if self.loss == "large_loss_rejection":
                kept = self._rejecting(kept, scores, epoch)
            loss = single_positive_loss(kept, self.loss, self.alpha, expected)
            return loss(scores)[1]

        # From the best constant scores, or it would overfit on its way there.
        no_features = np.zeros((len(Y), 1))
        _, b = solve_together(
            *(no_features, self._loss(Y), Y.shape[1], 1),
            start=None,
            tol=1e-3,
            max_iter=1000,
        ).solution
        networks = train(
            *(X, slope_at, b, self.hidden_units),
            penalty=self.penalty_,
            step=self.learning_rate,
            rng=np.random.default_rng(self.random_state),
        )
        return islice(networks, self.max_iter)

    def _best_epochs(self, X: Matrix, Y: Array, groups: Array) -> int:
        if groups.max() + 1 < 8:
            return self.max_iter
        rng = np.random.default_rng(self.random_state)
        seen, held = group_folds(groups, 4, rng)[0]
        tried = []
        for network in self._epochs(X[seen], Y[seen]):
            tried.append(self._criterion(Y[held], network.scores(X[held])))
            best = tried.index(min(tried)) + 1
            if len(tried) - best >= _PATIENCE:
                break
        return best

    def _set_attributes(self, result: Result, scores: Array, Y: Array) -> None:
        self._set_threshold(scores, Y)

    def _set_threshold(self, scores: Array, Y: Array) -> None:
        share = known_mean(Y).mean() / self.keep_rate
        # No label that never occurs may pass, whatever the keep rate.
        unused = scores[:, ~np.any(Y == 1, axis=0)].max(initial=-np.inf)
        self.threshold_ = max(share_threshold(scores, share), float(unused))
