"""Leave-one-out scores for every ridge penalty, from one decomposition."""

import numpy as np
from scipy import linalg, sparse
from sklearn.utils.extmath import safe_sparse_dot

from mlnotes._typing import Array, Matrix
from mlnotes.lrc.elimination import centre_kernel


class RidgePath:
    """Ridge regression with an intercept, in the kernel's eigenbasis.

    The centred kernel is ``V diag(eta) V'``. A penalty keeps the share
    ``eta / (eta + lambda1)`` of the labels along each eigenvector.
    """

    def __init__(self, eta: Array, V: Array, Y: Array) -> None:
        self.eta, self.V, self.Y = np.maximum(eta, 0.0), V, Y
        self.centred = Y - Y.mean(axis=0)
        self.along = V.T @ self.centred

    @classmethod
    def of_kernel(cls, K: Array, Y: Array) -> "RidgePath":
        """Single precision halves the time, and is ample for a choice."""
        single = centre_kernel(K).astype(np.float32)
        eta, V = linalg.eigh(single.T, driver="evd", overwrite_a=True)
        return cls(eta.astype(float), V.astype(float), Y)

    @classmethod
    def of_features(cls, X: Matrix, Y: Array) -> "RidgePath":
        """The linear kernel, through ``X'X`` if that is smaller."""
        if X.shape[1] >= X.shape[0]:
            return cls.of_kernel(safe_sparse_dot(X, X.T, dense_output=True), Y)
        X = X.toarray() if sparse.issparse(X) else X
        X = X - X.mean(axis=0)
        eta, axes = np.linalg.eigh(X.T @ X)
        kept = eta > 1e-12 * eta[-1]
        return cls(eta[kept], X @ axes[:, kept] / np.sqrt(eta[kept]), Y)

    def penalties(self) -> Array:
        """Half-decades around the mean squared length of a row."""
        unit = self.eta.sum() / len(self.Y) or 1.0
        return unit * np.logspace(-3, 3, 13)

    def left_out(self, lambda1: float) -> tuple[Array, Array]:
        """Return each row's scores from a fit without it, and M.

        Times S, these are ML-LRC's left-out scores for that S.
        """
        kept = self.eta / (self.eta + lambda1)
        residual = self.centred - self.V @ (kept[:, None] * self.along)
        leverage = np.einsum("ij,ij,j->i", self.V, self.V, kept)
        leverage += 1 / len(self.Y)  # the intercept's
        scores = self.Y - residual / (1 - leverage)[:, None]
        return scores, self.centred.T @ residual


class KernelRidge:
    """The same ``left_out`` by one Cholesky factor for each penalty.

    For a few penalties this is several times cheaper than the eigenbasis.
    """

    def __init__(self, K: Array, Y: Array) -> None:
        self.K, self.Y = centre_kernel(K).astype(np.float32), Y

    def left_out(self, lambda1: float) -> tuple[Array, Array]:
        """Return each row's scores from a fit without it, and M."""
        n, centred = len(self.Y), self.Y - self.Y.mean(axis=0)
        shifted = self.K.copy()
        shifted[np.diag_indices(n)] += lambda1
        factor = linalg.cholesky(shifted.T, lower=True, overwrite_a=True)
        root, _ = linalg.lapack.strtri(factor, lower=1, overwrite_c=1)
        # root' root is the inverse; times lambda1, it makes residuals.
        residual = lambda1 * (root.T @ (root @ centred.astype(np.float32)))
        unexplained = lambda1 * np.einsum("ij,ij->j", root, root) - 1 / n
        return self.Y - residual / unexplained[:, None], centred.T @ residual
