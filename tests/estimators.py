"""Every public estimator, for the tests of what holds for them all."""

import pytest

from mlnotes import MLLRC, MLLRCCV, WELL, WELLCV, LabelCompleter, baselines

KINDS = [MLLRC, MLLRCCV, WELL, WELLCV, LabelCompleter]
KINDS += [getattr(baselines, name) for name in baselines.__all__]
COMPLETERS = [WELL, WELLCV, LabelCompleter] + [
    getattr(baselines, name)
    for name in (
        *("BiasedSVM", "DoNothing", "EASE", "ElkanNoto", "IterativeSVM"),
        *("LabelFrequency", "PUMatrixCompletion", "WELLMinus"),
    )
]
FEATURELESS = [baselines.DoNothing, baselines.EASE, baselines.LabelFrequency]


def make(kind):
    """With its defaults, but for GLOCAL, whose search is slow."""
    return kind(penalty=1, tol=1e-3) if kind is baselines.GLOCAL else kind()


every_estimator = pytest.mark.parametrize("kind", KINDS)
every_completer = pytest.mark.parametrize("kind", COMPLETERS)
