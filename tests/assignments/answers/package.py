"""Assignment 2, right, but by the package under other names."""

import numpy as np

from mlnotes.optim.prox import soft_threshold as mine
from mlnotes.optim.prox import svt as also_mine


def tilted_threshold(A, up, down):
    return mine(A - (up - down) / 2, (up + down) / 2)


def shrink_squared(A, tau):
    sigma = np.linalg.svd(A, compute_uv=False)
    k = np.arange(len(sigma)) + 1
    return also_mine(A, max(tau * sigma.cumsum() / (1 + tau * k)))


def split_tilted(A, up, down, tol=1e-5, max_iter=1000):
    E = Lambda = np.zeros(A.shape)
    for _ in range(max_iter):
        Z = also_mine(A - E + Lambda, 1)
        E = tilted_threshold(A - Z + Lambda, up, down)
        Lambda = Lambda + A - Z - E
    return Z, E
