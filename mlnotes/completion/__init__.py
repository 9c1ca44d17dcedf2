"""Completing labels with probabilities, one step per file.

The order of the suggestions:

1. `from_features`: the chance g that a tagged row shows a label, by stacking
   ridge regression on the `design_matrix` of the `items`, a vote of
   neighbours, frequency and the labels' names.
2. `cooccurrence`: what the other labels of a row say about a cell.
3. `which_label`: a softmax for the label that is missing, trained on labels
   that `cross_fitting` holds out.
4. `how_many`: the number of labels that each row hides, under the `habits`.

How many of them are true:

5. `keep_rate`: a bound on the share of the true labels that is observed.
6. `amount`: the rows without labels, the `probabilities`, and what the
   `copies` of a row add to them.
7. `decisions`: a reviewer's answers correct them.

`model` runs the steps, `self_check` judges them, and `estimator` wraps it all
and has its `arguments` checked.
"""

from mlnotes.completion.estimator import LabelCompleter

__all__ = ["LabelCompleter"]
