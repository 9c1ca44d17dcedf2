"""Assignment 2, with a plausible mistake in each function."""

import numpy as np


def tilted_threshold(A, up, down):
    return A - np.clip(A, -up, down)  # the slopes are swapped


def shrink_squared(A, tau):
    U, sigma, Vt = np.linalg.svd(A, full_matrices=False)
    return (U * np.maximum(sigma - tau, 0)) @ Vt  # the book's map


def split_tilted(A, up, down, tol=1e-5, max_iter=500):
    E = Lambda = np.zeros(A.shape)
    for _ in range(max_iter):
        Z = shrink_squared(A - E + Lambda, 1)
        E = tilted_threshold(A - Z + Lambda, up, down)
        Lambda = Lambda + A - Z - E
    return Z, E
