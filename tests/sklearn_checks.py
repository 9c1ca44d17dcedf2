"""scikit-learn's estimator checks, for multi-label estimators.

Most checks make up a vector of classes such as 1 and 2, which is no label
matrix. They run here with that vector recoded as two 0/1 labels.
"""

import warnings
from contextlib import suppress
from functools import partial
from unittest import SkipTest, mock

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
    "check_complex_data": "wants its own wording",
    "check_supervised_y_no_nan": "NaN is an unknown label",
}


def _as_label_matrix(n_labels, estimator, y):
    y = np.asarray(y)
    if y.ndim == 2:
        return y
    first = y == y[0] if y.size else y.astype(bool)
    return np.column_stack([first, ~first][:n_labels]).astype(int)


def run(estimator, **also_not_applicable):
    """Run every applicable check; keywords name further ones, with why."""
    skipped = NOT_APPLICABLE | also_not_applicable
    passed = 0
    for instance, check in estimator_checks.estimator_checks_generator(
        estimator
    ):
        name = getattr(check, "func", check).__name__
        if name in skipped:
            continue
        # The checks of sparse input expect a single predicted column.
        n_labels = 1 if name.startswith("check_estimator_sparse") else 2
        if n_labels == 1 and hasattr(estimator, "predict_proba"):
            continue  # and then two columns of probabilities
        recode = mock.patch.object(
            estimator_checks,
            "_enforce_estimator_tags_y",
            partial(_as_label_matrix, n_labels),
        )
        with recode, warnings.catch_warnings(), suppress(SkipTest):
            warnings.simplefilter("ignore")
            check(instance)
            passed += 1
    assert passed >= 30
