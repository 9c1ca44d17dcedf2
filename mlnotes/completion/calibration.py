"""A reviewer's answers settle the amount, which the labels alone cannot.

A logistic regression on the answered entries corrects their log-odds: this is
Platt scaling, with a few more inputs for what a mechanism can get wrong.
"""

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from mlnotes._blocks import row_blocks, sample_rows
from mlnotes._labels import as_labels
from mlnotes._typing import Array, Matrix, MatrixLike
from mlnotes.completion.ranking.softmax import (
    REGULARISATION,
    SAMPLE_ENTRIES,
    fit_logistic,
)
from mlnotes.regression.keep_rate import FEWEST

# The standard deviation of each correction to the log-odds, before any answer.
# The offsets stand for the amount, which is far less known than the order.
SPREAD, OFFSET_SPREAD = 0.4, 1.5
# Questions come from the best entries: so many for each observed label.
DEPTH = 3
_MOST_LABELS = 500
_DRAWS = 200


def as_decisions(D: MatrixLike, shape: tuple[int, int]) -> Matrix:
    """Return a CSR array with 1 for accepted entries and -1 for rejected ones.

    D is dense, with 1, 0 and NaN, or else sparse, with 1 and -1.
    """
    if sparse.issparse(D):
        answers = sparse.csr_array(D, dtype=np.float32, copy=True)
        answers.sum_duplicates()
        if not np.isin(answers.data, (1, -1)).all():
            raise ValueError(
                "Sparse decisions hold 1 for accepted and -1 for rejected, "
                "and nothing for an entry that was not asked about."
            )
    else:
        signs = np.nan_to_num(2 * as_labels(D, "decisions") - 1)
        answers = sparse.csr_array(signs, dtype=np.float32)
    if answers.shape != shape:
        raise ValueError(
            f"decisions has shape {answers.shape} and the labels have {shape}."
            " It holds 1 for accepted, 0 for rejected and NaN for not asked."
        )
    return answers


def questions(
    scores: Array, n: int, is_closed: Array | bool = False
) -> tuple[Array, Array]:
    """Choose n open entries, spread evenly in the logarithm of their rank.

    The best few all get asked. Further down, a sample shows where the
    suggestions stop being right. An entry is open if its score lies between 0
    and 1, unless it ``is_closed``.

    Examples
    --------
    >>> scores = np.r_[np.ones(40), np.linspace(0.9, 0.1, 200)][None]
    >>> questions(scores, 6)[1] - 39
    array([  1,   3,   8,  20,  49, 120])
    """
    flat = scores.ravel()
    is_open = (flat > 0) & (flat < 1) & ~np.ravel(is_closed)
    # New items show no labels yet, but have at least one each.
    labels = np.sum(flat == 1) if np.any(flat == 1) else len(scores)
    depth = min(max(DEPTH * labels, n), is_open.sum())
    if depth == 0:
        return np.unravel_index(np.arange(0), scores.shape)  # type: ignore
    values = flat[is_open]
    values.partition(-depth)
    best = np.flatnonzero(is_open & (flat >= values[-depth]))
    best = best[np.argsort(-flat[best], kind="stable")]
    ranks = [1]
    for left in range(min(n, depth) - 1, 0, -1):
        step = (depth / ranks[-1]) ** (1 / left)
        rank = max(round(ranks[-1] * step), ranks[-1] + 1)
        ranks.append(min(rank, depth - left + 1))
    places = _spread(best // scores.shape[1], np.array(ranks) - 1)
    rows, labels = np.unravel_index(best[places], scores.shape)
    return rows, labels


def _spread(items: Array, places: Array) -> Array:
    """Move each place in a list to the nearest of an item asked about least.

    Examples
    --------
    >>> _spread(np.array([7, 7, 7, 3, 3, 5]), np.array([0, 1, 2, 4]))
    array([0, 3, 4, 5])
    """
    asked, chosen = np.zeros(len(items)), []
    for place in places:
        free = np.flatnonzero(asked == asked.min())
        chosen.append(free[np.argmin(abs(free - place))])
        asked[items == items[chosen[-1]]] += 1
        asked[chosen[-1]] = np.inf
    return np.sort(chosen)


class Calibration:
    """The correction that the answers call for.

    Parameters
    ----------
    P : ndarray of shape (n, c)
        The probabilities before any answer was known.
    entered : CSR array of shape (n, c)
        The labels that they came from.
    answers : CSR array of shape (n, c)
        1 for accepted, -1 for rejected.

    Attributes
    ----------
    is_fair : bool
        Whether there are enough answers, of both kinds, to speak for all
        labels. A reviewer who marks only the right suggestions, or only the
        wrong ones, says nothing about how many are right. Such answers
        correct only the labels that they are about.
    """

    def __init__(self, P: Array, entered: Matrix, answers: Matrix) -> None:
        rows, labels = answers.nonzero()
        accepted = answers.data > 0
        self.is_fair = len(rows) >= FEWEST and 0 < accepted.mean() < 1
        z, shown = _log_odds(P[rows, labels]), np.diff(entered.indptr)[rows]
        self.frequency = np.log1p(entered.sum(axis=0))
        self.frequency -= self.frequency[labels].mean()
        self.middle = np.median(z)
        self.mean_shown = np.log(shown[shown > 0]).mean() if shown.any() else 0
        asked = np.bincount(labels)
        own = np.argsort(-asked, kind="stable")[:_MOST_LABELS]
        own = own[asked[own] > 0]

        inputs = self._inputs(z, shown, labels)
        k = inputs.shape[1]
        spread = np.full(k + len(own), SPREAD)
        spread[[0, 2]] = OFFSET_SPREAD
        spread[:k] *= self.is_fair
        # In these units the penalty of `fit_logistic` is the prior.
        units = spread * np.sqrt(REGULARISATION)
        A = units * np.column_stack([inputs, labels[:, None] == own])
        w = fit_logistic(A, accepted, np.zeros(len(units)), offset=z).solution
        p = expit(z + A @ w)
        hessian = A.T * (p * (1 - p)) @ A + REGULARISATION * np.eye(len(w))

        # The last weight, always 0, is that of a label without answers.
        self.own = np.full(P.shape[1], -1)
        self.own[own] = k + np.arange(len(own))
        self.weights = np.r_[units * w, 0]
        covariance = np.outer(units, units) * np.linalg.inv(hessian)
        self.covariance = np.pad(covariance, (0, 1))

        # Below the lowest rejection, nothing shows where the suggestions stop
        # being right. That holds for rows with and without labels apart.
        self.lowest = [
            z[~accepted & ((shown > 0) == is_tagged)].min(initial=np.inf)
            for is_tagged in (False, True)
        ]

    def apply(self, P: Array, shown: Array) -> None:
        """Correct P in place, for rows that came with so many labels.

        An entry is lowered as far as the answers suggest, but raised by one
        standard deviation less: a wrong addition is worse than a missed one.
        """
        C, own = self.covariance, self.own
        for rows in row_blocks(*P.shape):
            block = P[rows]
            i, j = np.nonzero((block > 0) & (block < 1))
            z, m = _log_odds(block[i, j]), shown[rows][i]
            x = self._inputs(z, m, j)
            k = x.shape[1]
            change = x @ self.weights[:k] + self.weights[own[j]]
            variance = np.sum((x @ C[:k, :k] + 2 * C[own[j], :k]) * x, axis=1)
            deviation = np.sqrt((variance + C[own[j], own[j]]).clip(0))
            if self.is_fair:
                deviation[z < np.take(self.lowest, m > 0)] = np.inf
            change = np.minimum(change, (change - deviation).clip(0))
            # The odds of P itself, which `_log_odds` would cut off.
            odds = block[i, j] / (1 - block[i, j]) * np.exp(change.clip(-30))
            block[i, j] = (odds / (1 + odds)).clip(max=1 - 1e-12)

    def still_missing(
        self, P: Array, shown: Array, rng: np.random.Generator
    ) -> list[int]:
        """Quantiles 5%, 50% and 95% of the true labels among P's open entries.

        P is not yet corrected. The weights are drawn from the normal
        distribution that approximates their posterior, and then the labels.
        """
        rows = sample_rows(len(P), SAMPLE_ENTRIES // 10 // P.shape[1], rng)
        i, j = np.nonzero((P[rows] > 0) & (P[rows] < 1))
        p = P[rows[i], j]
        z = _log_odds(p)
        x, own = self._inputs(z, shown[rows[i]], j), self.own[j]
        scale = np.sum(P, where=P < 1) / (p.sum() or 1)
        draws = rng.multivariate_normal(
            self.weights, self.covariance, _DRAWS, method="eigh"
        )
        expected = [
            scale * expit(z + x @ w[: x.shape[1]] + w[own]).sum()
            for w in draws
        ]
        counts = rng.poisson(expected).clip(max=np.sum((P > 0) & (P < 1)))
        return [round(n) for n in np.quantile(counts, [0.05, 0.5, 0.95])]

    def _inputs(self, z: Array, shown: Array, labels: Array) -> Array:
        """The inputs that all labels share, for some entries.

        They correct the offset, the slope, the rows without labels, those with
        many, and the common labels.
        """
        return np.column_stack(
            [
                np.ones(len(z)),
                z - self.middle,
                shown == 0,
                (shown > 0) * (np.log(shown.clip(1)) - self.mean_shown),
                self.frequency[labels],
            ]
        )


def _log_odds(P: Array) -> Array:
    """Clipped, so that an answer can outweigh any score."""
    return logit(P.clip(1e-9, 1 - 1e-4))
