"""The base of the methods that fit a smooth loss for each label apart."""

from typing import Any

from scipy.special import expit
from sklearn.utils.extmath import row_norms

from mlnotes._typing import Array, Matrix
from mlnotes.baselines._self_tuning import SelfTuningClassifier
from mlnotes.optim import Result
from mlnotes.regression.one_vs_all import Loss, solve_one_vs_all


class SmoothLossClassifier(SelfTuningClassifier):
    """A subclass writes ``_loss``, from the labels."""

    accepts_unknown = True
    _factor = 10**0.5  # a squared norm's weight acts more gently than a norm's

    def _loss(self, Y: Array) -> Loss:
        raise NotImplementedError

    def _largest_penalty(self, X: Matrix, Y: Array) -> float:
        return float(100 * row_norms(X, squared=True).mean())

    def _solve(
        self, X: Matrix, Y: Array, penalty: float, tol: float, start: Any
    ) -> Result:
        return solve_one_vs_all(
            *(X, self._loss(Y), Y.shape[1], penalty),
            start=start,
            tol=tol,
            max_iter=self.max_iter,
            name=type(self).__name__,
        )

    def _criterion(self, Y: Array, scores: Array) -> tuple[float, ...]:
        return super()._criterion(Y, expit(scores))
