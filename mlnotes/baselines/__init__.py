"""The methods that both papers compare with, and a few plainer ones.

Each is a scikit-learn estimator with ``fit``, ``decision_function`` and
``predict``. Those meant for completing labels also set ``scores_`` and
``transduction_`` in ``fit``: `DoNothing`, `LabelFrequency`, `EASE`,
`ElkanNoto`, `BiasedSVM`, `IterativeSVM` and `WELLMinus`.
"""

from mlnotes.baselines.biased_svm import BiasedSVM
from mlnotes.baselines.do_nothing import DoNothing
from mlnotes.baselines.ease import EASE
from mlnotes.baselines.elkan_noto import ElkanNoto
from mlnotes.baselines.iterative_svm import IterativeSVM
from mlnotes.baselines.kernel_ridge import KernelRidge
from mlnotes.baselines.label_frequency import LabelFrequency
from mlnotes.baselines.lsg21 import LSG21
from mlnotes.baselines.mlknn import MLkNN
from mlnotes.baselines.mlls import MLLS
from mlnotes.baselines.rank_svm import RankSVM
from mlnotes.baselines.ridge import Ridge
from mlnotes.baselines.well_minus import WELLMinus

__all__ = [
    "EASE",
    "LSG21",
    "MLLS",
    "BiasedSVM",
    "DoNothing",
    "ElkanNoto",
    "IterativeSVM",
    "KernelRidge",
    "LabelFrequency",
    "MLkNN",
    "RankSVM",
    "Ridge",
    "WELLMinus",
]
