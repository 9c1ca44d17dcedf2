"""Completing labels with probabilities.

`ranking` orders the absent labels of each row. `amount` turns that order into
`probabilities`. For that, one of the `mechanisms` fits the `hidden_counts` of
the rows and a bound on the keep rate, and `empty_rows` says what a row without
labels is. All of them read the `evidence`. A row without labels counts by its
`familiarity`, `copies` of a row add to each other's labels, and `calibration`
corrects the result by a reviewer's answers.

`model` runs these steps, and `self_check` tests them. `estimator` wraps it
all, has its `arguments` checked, and fits in one `row_order`.
"""
