"""Completing labels with probabilities, one step per file.

1. `from_features`: the chance g that a cell is observed, by stacking ridge
   regression on the `design_matrix`, a vote of neighbours and frequency.
2. `cooccurrence`: what the other labels of a row say about a cell.
3. `which_label`: a softmax for the label that is missing, trained on labels
   that `cross_fitting` holds out.
4. `how_many`: the number of labels that each row hides.
5. `keep_rate`: the share of the true labels that is observed.

`probabilities` combines the answers, `model` runs the steps in order,
`self_check` judges them and `estimator` wraps it all.
"""

from mlnotes.completion.estimator import LabelCompleter

__all__ = ["LabelCompleter"]
