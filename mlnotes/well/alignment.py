"""A similarity for each label: same eigenvectors, new eigenvalues."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mlnotes._duplicates import group_folds
from mlnotes._typing import Array
from mlnotes.optim import Result, project_simplex, solve_smo

PAPER_GAMMAS = (1.0, 1e1, 1e2, 1e3, 1e4)


class Spectrum(NamedTuple):
    """``K = V diag(eta) V'``."""

    eta: Array
    V: Array


def spectrum(K: Array) -> Spectrum:
    """Decompose K, made positive semi-definite if it is not.

    Raising the diagonal does that, and leaves the Laplacian as it is.
    """
    eta, V = np.linalg.eigh(K)
    return Spectrum(eta - min(eta[0], 0.0), V)


def alignment_objective(
    mu: Array, eta: Array, u: Array, gamma: float
) -> float:
    """``gamma |mu - eta|^2 - u'mu``.

    This is the paper's (5) plus the constant ``gamma |eta|^2``,
    without which a large gamma hides every error in mu.
    """
    return float(gamma * np.sum((mu - eta) ** 2) - u @ mu)


def align_by_smo(eta: Array, u: Array, gamma: float) -> Result:
    """Solve (5) as the paper does, starting from ``mu = eta``."""
    # In the change z = mu - eta: min gamma z'z - u'z, sum(z) = 0.
    diagonal = np.full(len(eta), 2.0 * gamma)
    change = solve_smo(diagonal, -u, a=1.0, b=0.0, lower=-eta)
    mu, history = eta + change.solution, change.history - u @ eta
    return replace(change, solution=mu, history=history)


def align_by_projection(eta: Array, u: Array, gamma: float) -> Result:
    """Solve (5) in one step: it is a projection on a simplex."""
    mu = project_simplex(eta + u / (2 * gamma), total=eta.sum())
    value = alignment_objective(mu, eta, u, gamma)
    return Result(mu, np.array([value]), n_iter=1, converged=True)


def aligned_similarity(
    V: Array, mu: Array, rows: Array | slice = slice(None)
) -> Array:
    """These rows of ``V diag(mu) V'``, with negative entries clipped at 0.

    The paper does not clip, and its box QP can then be non-convex.
    """
    return np.maximum(V[rows] * mu @ V.T, 0.0)


def held_out_alignment(
    eta: Array, u_train: Array, u_test: Array, gamma: float
) -> float:
    """Align to some rows; measure the alignment with the others.

    That is ``y'Ky / (|K| y'y)`` for the held-out y, in the eigenbasis.
    """
    mu = align_by_projection(eta, u_train, gamma).solution
    scale = np.linalg.norm(mu) * u_test.sum()
    return float(u_test @ mu / scale) if scale > 0 else 0.0


def label_energy(
    spectra: list[Spectrum], blocks: list[Array], Y: Array
) -> Array:
    """``u = (V'y)^2`` for one label or many, when K is block-diagonal."""
    pairs = zip(spectra, blocks, strict=True)
    return np.concatenate([(V.T @ Y[rows]) ** 2 for (_, V), rows in pairs])


def cross_validate_gamma(
    spectra: list[Spectrum], blocks: list[Array], Y: Array, groups: Array
) -> dict[float, float]:
    """The paper's rule: five-fold alignment for each gamma of its grid.

    Each of the ``groups`` of equal rows stays in one fold.
    """
    eta = np.concatenate([part.eta for part in spectra])
    values: dict[float, list[float]] = {gamma: [] for gamma in PAPER_GAMMAS}
    k = min(5, len(np.unique(groups)))
    for train, _ in group_folds(groups, k, np.random.RandomState(0)):
        Y_test = Y.copy()
        Y_test[train] = 0
        U_train = label_energy(spectra, blocks, Y - Y_test)
        U_test = label_energy(spectra, blocks, Y_test)
        for gamma, found in values.items():
            found += [
                held_out_alignment(eta, u_train, u_test, gamma)
                for u_train, u_test in zip(U_train.T, U_test.T, strict=True)
            ]
    return {gamma: float(np.mean(found)) for gamma, found in values.items()}
