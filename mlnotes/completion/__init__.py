"""Completing labels with probabilities, one step of the recipe per file.

1. `chance`: the chance g that a cell is observed, from the features, which
   `scaling` and `bases` prepare.
2. `clues`: what the other labels of a row say about a cell.
3. `choice`: which label is missing, learnt from the games of `puzzles`.
4. `counts`: how many labels each row hides.
5. `keep_rate`: what share of the true labels is observed.

`spread` turns the answers into probabilities, `recipe` runs the steps in
order and `estimator` wraps them.
"""

from mlnotes.completion.estimator import LabelCompleter

__all__ = ["LabelCompleter"]
