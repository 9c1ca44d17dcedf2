"""Which of a row's absent labels are the likeliest to be missing?

1. `features`: the probability g that a tagged row shows a label, by stacking
   ridge regression on the `design_matrix` of the `items`, a vote of
   neighbours, frequency and the labels' names.
2. `cooccurrence`: what the other labels of a row say about an entry.
3. `softmax`: the weights of those scores, fitted on labels that
   `cross_fitting` holds out.
"""
