"""The checks of scikit-learn that our estimators fail, each with the cause."""

import sklearn
from sklearn.utils import get_tags

from mlnotes import baselines
from tests.estimators import COMPLETERS

CLASSES = "its y holds classes such as 1 and 2, which are no labels"
_VECTOR = "it expects a vector from predict, where we return a matrix"
_WORDING = "the input is refused, but not in the words that it expects"
_TWO_COLUMNS = "it expects two columns of probabilities for one label"

_ALWAYS = {
    "check_estimators_dtypes": CLASSES,
    "check_classifier_data_not_an_array": CLASSES,
    "check_classifiers_classes": _VECTOR,
    "check_fit2d_1feature": CLASSES,
    "check_classifiers_train": _VECTOR,
    "check_classifiers_one_label": _VECTOR,
    "check_classifier_not_supporting_multiclass": _WORDING,
    "check_classifiers_regression_target": _WORDING,
    "check_complex_data": _WORDING,
}
_WITH_PROBABILITIES = {
    "check_decision_proba_consistency": _TWO_COLUMNS,
    "check_estimator_sparse_array": _TWO_COLUMNS,
    "check_estimator_sparse_matrix": _TWO_COLUMNS,
}
# These take y from a column of X, which a kernel has no 0s in.
_Y_FROM_X = [
    *("check_dict_unchanged", "check_dont_overwrite_parameters"),
    *("check_f_contiguous_array_estimator", "check_fit2d_1sample"),
    *("check_fit2d_predict1d", "check_methods_sample_order_invariance"),
    "check_methods_subset_invariance",
]
# Release 1.6 gives these three classes, whatever the estimator's tags say.
_THREE_CLASSES = [
    *_Y_FROM_X,
    *("check_dtype_object", "check_estimator_sparse_array"),
    *("check_estimator_sparse_matrix", "check_estimators_pickle"),
    *("check_estimators_empty_data_messages", "check_fit_check_is_fitted"),
    *("check_estimators_fit_returns_self", "check_pipeline_consistency"),
    *("check_estimators_overwrite_params", "check_readonly_memmap_input"),
    "check_estimators_partial_fit_n_features",
]


def expected_failures(estimator):
    failures = dict(_ALWAYS)
    if sklearn.__version__.startswith("1.6."):
        failures |= dict.fromkeys(_THREE_CLASSES, CLASSES)
    if hasattr(estimator, "predict_proba"):
        failures |= _WITH_PROBABILITIES
    if type(estimator) in COMPLETERS:
        failures["check_supervised_y_no_nan"] = "NaN is an unknown label"
    if get_tags(estimator).input_tags.pairwise:
        failures |= dict.fromkeys(_Y_FROM_X, CLASSES)
        failures |= dict.fromkeys(
            ["check_positive_only_tag_during_fit", "check_estimators_dtypes"],
            "it shifts or truncates the kernel, which is then indefinite",
        )
    if isinstance(estimator, baselines.ElkanNoto):
        failures |= dict.fromkeys(
            [
                "check_classifier_multioutput",
                "check_classifiers_multilabel_output_format_predict_proba",
            ],
            "probabilities are capped at 1, where they tie",
        )
    return failures
