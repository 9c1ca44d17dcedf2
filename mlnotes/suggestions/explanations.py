"""What the self-check, the scores and the cut mean, in words."""

import math

from mlnotes.completion.self_check import SelfCheck
from mlnotes.suggestions.collection import Collection
from mlnotes.suggestions.methods import METHODS, Completion

_ENOUGH_ROWS = 30


def check_table(completion: Completion) -> list[list[str]]:
    """Return the self-check as rows of text, under a header."""
    check = completion.check
    shares = {
        METHODS[completion.method]: (check.first, check.first_five),
        "tag frequency": (check.frequency_first, check.frequency_first_five),
    }
    return [["found by", "first", "in the first five"]] + [
        [name, f"{first:.0%}", f"{five:.0%}"]
        for name, (first, five) in shares.items()
    ]


def verdict(check: SelfCheck) -> str:
    """Say whether the method beats tag frequency by more than chance.

    >>> verdict(SelfCheck(400, 0.5, 0.9, 0.2, 0.6))
    'The suggestions are clearly better than the commonest tags.'
    """
    if check.rows < _ENOUGH_ROWS:
        return "Too few items have tags for the self-check to be reliable."
    for ours, theirs in (
        (check.first, check.frequency_first),
        (check.first_five, check.frequency_first_five),
    ):
        variance = (ours * (1 - ours) + theirs * (1 - theirs)) / check.rows
        if ours - theirs > 2 * math.sqrt(variance):
            return (
                "The suggestions are clearly better than the commonest tags."
            )
    return (
        "The suggestions are not clearly better than the commonest tags: "
        "do not rely on them."
    )


def meaning_of_scores(completion: Completion) -> str:
    """Say what a score is, and what it rests on."""
    if completion.keep_rate is None:
        name = METHODS[completion.method]
        return f"The scores of {name} only rank: they are not probabilities."
    source = (
        "as given"
        if completion.rate_was_given
        else "a guess; keep_rate= or tags_per_item= sets it"
    )
    return (
        f"A score is a probability, if {completion.keep_rate:.0%} of the true "
        f"tags are already there ({source})."
    )


def cut(completion: Completion) -> str:
    """Say which tags count as likely, and so are added."""
    if completion.method == "well":
        return "A tag is added if WELL's rounding adds it."
    if completion.method == "mllrc":
        return "A tag is added if its score is above 0."
    source = (
        "the cut with the best expected F1"
        if completion.threshold_is_f1
        else "threshold= sets the cut"
    )
    return (
        f"A tag is added if its score is above {completion.threshold:g} "
        f"({source})."
    )


def left_out(collection: Collection) -> str:
    """Say how many tags were too rare for the model, if any were."""
    rare = collection.n_tags - len(collection.names)
    return (
        f"Tags on fewer than {collection.min_count:,} items ({rare:,} of "
        f"{collection.n_tags:,}) are kept, but not learnt from or suggested."
    ) * bool(rare)
