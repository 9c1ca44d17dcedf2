"""Choose ML-LRC's kernel and weights by leave-one-out."""

import warnings
from functools import partial
from typing import NamedTuple

import numpy as np
from sklearn.exceptions import UndefinedMetricWarning

from mlnotes import metrics
from mlnotes._duplicates import usual_copies
from mlnotes._typing import Array, Matrix
from mlnotes.lrc.certificate import ReducedProblem
from mlnotes.lrc.reduced import solve_path
from mlnotes.regression.kernels import rbf, squared_distances
from mlnotes.regression.known_entries import known_mean
from mlnotes.regression.leave_one_out import (
    CholeskyPath,
    leave_one_out,
)
from mlnotes.regression.tuning import (
    Candidate,
    best_penalty,
    best_rbf,
    kernel_path,
    linear_path,
    squared_error,
)


class Setting(NamedTuple):
    """All that a fit needs."""

    width: float | None
    lambda1: float
    lambda2: float
    lambda3: float


def loss(Y: Array, scores: Array, copies: int = 1) -> tuple[float, float]:
    """The criterion of the search, which is lower for better scores.

    The product of ranking loss and one-error weighs a relative change in
    either alike. Squared error settles ties, and is all there is to go by
    with a single label. Each row occurs about ``copies`` times.
    """
    scores = scores.round(7)  # equal but for rounding: a tie on any machine
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UndefinedMetricWarning)
        errors = metrics.ranking_loss(Y, scores), metrics.one_error(Y, scores)
    product = np.prod(np.nan_to_num(errors) + copies / len(Y))
    return float(product), squared_error(Y, scores)


def best_linear(X: Matrix, Y: Array, groups: Array) -> Candidate:
    """Find the best ridge penalty for the linear kernel."""
    criterion = partial(loss, copies=usual_copies(groups))
    return best_penalty(linear_path(X, Y), groups, criterion)


def best_gaussian(X: Matrix, Y: Array, groups: Array) -> Candidate:
    """Find the best width and ridge penalty for the RBF kernel."""
    return best_rbf(X, Y, groups, partial(loss, copies=usual_copies(groups)))


def on_more_rows(
    candidate: Candidate, X: Matrix, Y: Array, groups: Array
) -> Candidate:
    """Carry a kernel that was chosen on a sample over to all the rows."""
    if candidate.width is None:
        return best_linear(X, Y, groups)
    K = rbf(squared_distances(X), candidate.width)
    # Any smaller penalty is lost in single precision's rounding.
    penalty = max(candidate.penalty, 1e-6 * len(Y))
    path = CholeskyPath(K, Y)
    return candidate._replace(penalty=penalty, path=path, groups=groups)


def on_all_labels(candidate: Candidate, X: Matrix, Y: Array) -> Candidate:
    """Carry a kernel that was chosen on some labels over to them all.

    It keeps its loss, by which the kernels are compared.
    """
    if candidate.path.Y.shape == Y.shape:
        return candidate
    if candidate.width is None:
        return candidate._replace(path=linear_path(X, Y))
    K = rbf(squared_distances(X), candidate.width)
    return candidate._replace(path=kernel_path(K, Y))


def choose_weights(candidate: Candidate, n: int) -> Setting:
    """Choose all three weights together, for one kernel and a fit to n rows.

    S smooths the scores too, so a smaller ridge penalty may now be best.
    S itself is fitted on all the rows. The criterion sees only known entries.
    """
    Y, groups = candidate.path.Y, candidate.groups
    copies = usual_copies(groups)
    scale = np.sqrt(len(Y) * known_mean(Y).mean()) or 1.0
    weights = [(copies, scale * share) for share in (4, 1, 0.6, 0.3, 0.15)]
    weights += [(5 * copies, scale * share) for share in (0.3, 0.6, 1)]
    tried = []
    penalties = [candidate.penalty * share for share in (1, 0.55, 0.3)]
    for lambda1, (fitted, leverage) in zip(
        penalties, candidate.path.fits(penalties), strict=True
    ):
        # Times S, these are ML-LRC's left-out scores for that S.
        scores = leave_one_out(fitted, Y, leverage, groups)
        filled = np.where(np.isnan(Y), fitted, Y)
        M = (filled - filled.mean(axis=0)).T @ (filled - fitted)
        G = filled.T @ filled
        results = solve_path(ReducedProblem(M, G), weights, tol=1e-3)
        for pair, result in zip(weights, results, strict=True):
            setting = Setting(candidate.width, *map(float, (lambda1, *pair)))
            tried.append((loss(Y, scores @ result.solution, copies), setting))
    best = min(tried)[1]
    # tr(S'MS) grows as n and the column norms as its square root.
    return best._replace(lambda3=float(best.lambda3 * np.sqrt(n / len(Y))))
