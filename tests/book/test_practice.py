"""The verdict on a reader's function."""

import json

import numpy as np
import pytest

from mlnotes.book import Practice, emoji_rows, tag_table
from mlnotes.book.verdict import check_json, check_source


def soft(x, tau):
    return np.sign(x) * np.maximum(abs(x) - tau, 0)


def no_sign(x, tau):
    """Put the sign
    back."""
    return np.maximum(abs(x) - tau, 0)


def practice(*slips):
    cases = [([2.0, 0.5], 1.0), ([-3.0, 1.0], 0.5)]
    return Practice("my_soft", soft, cases=cases, slips=slips)


def verdict(body):
    source = f"def my_soft(x, tau):\n    {body}"
    return check_source(source, practice(no_sign).exercise)


@pytest.mark.parametrize(
    "body",
    [
        "return x - x.clip(-tau, tau)",
        "return [v - min(max(v, -tau), tau) for v in x]",
        "x -= x.clip(-tau, tau); return x",
    ],
)
def test_any_right_answer_passes(body):
    assert verdict(body) == (True, "Right: it matches CVXPY on all 2 cases.")


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("return (abs(x) - tau).clip(0)", "Hint: Put the sign back."),
        ("return (abs(x) - tau).clip(0)", "CVXPY = [-2.5  0.5]"),
        ("return (x - x.clip(-tau, tau))[None]", "2 of 2 cases differ"),
        ("return x * np.nan", "2 of 2 cases differ"),
        ("return x, x", "2 of 2 cases differ"),
        ("pass", "must return numbers"),
        ("return x * ...", "Replace each ..."),
        ("return x +", "SyntaxError"),
        ("return y", "in line 2"),
        ("return my_soft(x, tau)", "RecursionError"),
        ("raise SystemExit", "stopped with an error"),
        ("import cvxpy_is_not_here", "ModuleNotFoundError"),
        ("print('seen'); return x", "Your code printed:\nseen"),
    ],
)
def test_a_wrong_answer_is_told_why(body, said):
    passed, message = verdict(body)
    assert not passed and said in message
    assert ("Hint" in message) == ("abs(x)" in body)


def test_the_page_and_the_notebook_give_one_verdict(capsys):
    exercise = practice(no_sign)
    exercise.check(no_sign)
    source = "my_soft = lambda x, tau: (abs(x) - tau).clip(0)"
    reply = json.loads(check_json(source, json.dumps(exercise.exercise)))
    assert capsys.readouterr().out == reply["message"] + "\n"
    assert "define a function" in check_source("", exercise.exercise)[1]


def test_a_slip_that_gives_nan_gets_its_hint_in_the_page():
    def undefined(x, tau):
        """Avoid 0 / 0."""
        return x * np.nan

    exercise = json.dumps(practice(undefined).exercise)
    reply = check_json("my_soft = lambda x, tau: x * np.nan", exercise)
    assert "Hint: Avoid 0 / 0." in json.loads(reply)["message"]


def test_a_slip_needs_a_hint_and_a_case_that_shows_it():
    def harmless(x, tau):
        """This is right."""
        return soft(x, tau)

    with pytest.raises(ValueError, match="no hint"):
        practice(soft)
    with pytest.raises(ValueError, match="No case tells the slip harmless"):
        practice(harmless).publish()


def test_emoji_tables_refuse_unknown_names_and_partial_matrices():
    with pytest.raises(ValueError, match="fsh"):
        emoji_rows("fsh")
    with pytest.raises(ValueError, match="'tags' has shape"):
        tag_table([0], {"tags": np.ones((1, 41))})


def test_an_emoji_without_tags_is_shown_as_a_missing_value():
    table = tag_table([0], {"tags": np.zeros((476, 41))})
    assert "<td>none</td>" in table.to_html(na_rep="none")
