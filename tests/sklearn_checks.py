"""scikit-learn's estimator checks, for multi-label estimators.

Most checks make up a vector of classes such as 1 and 2, which is no label
matrix. They run here with that vector recoded as two 0/1 labels.
"""

import warnings
from unittest import mock

import numpy as np
from sklearn.utils import estimator_checks

_CLASS_VECTOR = "expects a vector of classes from predict"
NOT_APPLICABLE = {
    "check_classifiers_train": _CLASS_VECTOR,
    "check_classifiers_classes": _CLASS_VECTOR,
    "check_classifiers_one_label": _CLASS_VECTOR,
    "check_decision_proba_consistency": _CLASS_VECTOR,
    "check_classifier_not_supporting_multiclass": "wants its own wording",
    "check_classifiers_regression_target": "wants its own wording",
    "check_supervised_y_no_nan": "NaN is an unknown label",
}


def _as_label_matrix(estimator, y):
    y = np.asarray(y)
    if y.ndim == 2:
        return y
    first = y == y[0] if y.size else y.astype(bool)
    return np.column_stack([first, ~first]).astype(int)


def run(estimator, **also_not_applicable):
    """Run every applicable check; keywords name further ones, with why."""
    skipped = NOT_APPLICABLE | also_not_applicable
    recode = mock.patch.object(
        estimator_checks, "_enforce_estimator_tags_y", _as_label_matrix
    )
    with recode, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        results = estimator_checks.check_estimator(
            estimator, expected_failed_checks=skipped, on_fail=None
        )
    failed = {
        result["check_name"]: repr(result["exception"])[:300]
        for result in results
        if result["status"] == "failed"
    }
    assert not failed, failed
    assert sum(result["status"] == "passed" for result in results) >= 30
