"""The steps, put together."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from mlnotes._blocks import row_blocks
from mlnotes._typing import Array, Matrix
from mlnotes.completion.amount import Amount, fit_amount
from mlnotes.completion.arguments import Assumptions
from mlnotes.completion.copies import share_labels
from mlnotes.completion.evidence import Evidence
from mlnotes.completion.familiarity import Familiarity
from mlnotes.completion.ranking.cooccurrence import SCORES, Cooccurrence, Sums
from mlnotes.completion.ranking.cross_fitting import make_examples
from mlnotes.completion.ranking.design_matrix import Design
from mlnotes.completion.ranking.features import Stack
from mlnotes.completion.ranking.items import Items
from mlnotes.completion.ranking.softmax import (
    fit_softmax,
    prior_weights,
    softmax,
)


class Training:
    """All the items, and the design matrices of those that are ``tagged``.

    Only they are learnt from: a row that nobody looked at would teach that
    rows like it have no labels. No design sees which labels a row has, so
    several fits can share them.
    """

    def __init__(
        self, items: Items, tagged: Array, rng: np.random.Generator
    ) -> None:
        self.items, self.tagged = items, tagged
        self.learnt = items if tagged.all() else items[tagged]
        self.designs = [Design(view, rng) for view in self.learnt.views]
        self.familiarity = Familiarity(self.learnt, self.designs)
        self.familiar = np.ones(len(tagged))
        self.familiar[~tagged] = self.familiarity(items[~tagged])

    @property
    def groups(self) -> Array:
        """Number the groups of equal rows; an untagged row stands alone."""
        groups = np.arange(len(self.tagged)) + len(self.tagged)
        groups[self.tagged] = self.designs[0].groups
        return groups

    def fit_features(
        self, Y: Matrix, rng: np.random.Generator
    ) -> tuple[Stack, Array]:
        """Fit the stack, and return it with g for every row."""
        shown = Y[self.tagged]
        stack = Stack(self.designs, self.learnt, shown, rng)
        g = np.empty(Y.shape, dtype=np.float32)
        g[self.tagged] = stack.left_out(self.designs, self.learnt, shown)
        others = np.flatnonzero(~self.tagged)
        for rows in row_blocks(len(others), Y.shape[1]):
            g[others[rows]] = stack.predict(self.items[others[rows]])
        return stack, g


@dataclass(frozen=True)
class Model:
    """What `fit` learnt: enough to score any row."""

    stack: Stack
    tables: Cooccurrence
    weights: Array
    amount: Amount
    familiarity: Callable[[Items], Array]

    def predict(self, items: Items, Y: Matrix | None) -> Array:
        """Probabilities for new rows, whose labels Y may be partly known."""
        g = self.stack.predict(items)
        if Y is None:
            P, is_empty = self.amount.unseen.probabilities(g), np.ones(len(g))
        else:
            P, is_empty = self.probabilities(g, Y), np.diff(Y.indptr) == 0
        if Y is None or self.amount.untagged.kind != "checked":
            rows = np.flatnonzero(is_empty)
            P[rows] *= self.familiarity(items[rows])[:, None]
        return P

    def probabilities(
        self, g: Array, Y: Matrix, entered: Array | None = None
    ) -> Array:
        """The probability of every entry, if all the rows are familiar.

        ``entered`` counts each row's labels without the accepted ones.
        """
        choice = which_label(self.tables, self.weights, Y, g)
        entered = np.diff(Y.indptr) if entered is None else entered
        return self.amount.probabilities(g, Y, *choice, entered)


def fit(
    training: Training,
    Y: Matrix,
    assumed: Assumptions,
    rng: np.random.Generator,
) -> tuple[Model, Array, Array]:
    """Return the model, g, and the probabilities.

    Y is a float32 CSR array of the observed labels.
    """
    # The probability of being observed, from the features.
    stack, g = training.fit_features(Y, rng)

    # Which label would be the missing one.
    tagged = training.tagged
    shown, g_tagged = (Y, g) if tagged.all() else (Y[tagged], g[tagged])
    sums = Sums.of(shown, g_tagged)
    groups = training.designs[0].groups
    examples = make_examples(shown, g_tagged, sums, groups, rng)
    # With no label left on show, an example says nothing of the weights.
    asked = examples.held_out & examples.shown.any(axis=1)
    weights = fit_softmax(
        examples.scores[:, asked],
        examples.shown[asked],
        examples.answer[asked],
        prior_weights(SCORES, main="features"),
    ).solution.astype(np.float32)
    tables = Cooccurrence(sums)
    q, log_total = which_label(tables, weights, Y, g)

    # How many are missing, from each row and in all.
    evidence = Evidence(
        Y=Y,
        g=g,
        tagged=tagged,
        familiar=training.familiar,
        q=q[tagged],
        log_total=log_total[tagged],
        examples=examples,
        z=np.tensordot(weights, examples.scores, 1),
        least=int(assumed.untagged != "checked"),
        rate=assumed.rate,
        rng=rng,
    )
    amount = fit_amount(evidence, assumed)
    model = Model(stack, tables, weights, amount, training.familiarity)
    P = amount.probabilities(g, Y, q, log_total, np.diff(Y.indptr))
    P *= training.familiar[:, None]
    share_labels(P, Y, training.groups)
    return model, g, P


def learn_more(
    model: Model, training: Training, Y: Matrix, rng: np.random.Generator
) -> tuple[Model, Array]:
    """Refit the ranking's tables to more labels, and return the model and g.

    Accepted labels are not a random sample, so they do not change the amount.
    """
    stack, g = training.fit_features(Y, rng)
    sums = Sums.of(Y[training.tagged], g[training.tagged])
    tables, familiarity = Cooccurrence(sums), training.familiarity
    return replace(
        model, stack=stack, tables=tables, familiarity=familiarity
    ), g


def which_label(
    tables: Cooccurrence, weights: Array, Y: Matrix, g: Array
) -> tuple[Array, Array]:
    """Return the `softmax` of each row of Y, and its ``log_total``."""
    q, log_total = np.empty_like(g), np.empty(len(g))
    for rows in row_blocks(*g.shape):
        z = np.tensordot(weights, tables.scores(Y[rows], g[rows]), 1)
        q[rows], log_total[rows] = softmax(z, Y[rows].toarray() > 0)
    return q, log_total
