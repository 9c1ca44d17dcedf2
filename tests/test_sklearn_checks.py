"""scikit-learn's checks of an estimator, one by one."""

import numpy as np
import pytest
from sklearn.utils import estimator_checks

from mlnotes import MLLRC
from tests.estimators import KINDS, make
from tests.sklearn_checks import CLASSES, expected_failures

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore")]

ESTIMATORS = [make(kind) for kind in KINDS]
ESTIMATORS += [MLLRC(kernel="rbf"), MLLRC(kernel="precomputed")]


@estimator_checks.parametrize_with_checks(
    ESTIMATORS, expected_failed_checks=expected_failures
)
def test_scikit_learns_check(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
def test_the_checks_that_give_classes_pass_on_a_label(estimator, monkeypatch):
    def as_label(_, y):
        return y if np.ndim(y) == 2 else (y == y[:1]).astype(int)

    monkeypatch.setattr(
        estimator_checks, "_enforce_estimator_tags_y", as_label
    )
    failures = expected_failures(estimator)
    for each, check in estimator_checks.estimator_checks_generator(estimator):
        if failures.get(getattr(check, "func", check).__name__) == CLASSES:
            check(each)
