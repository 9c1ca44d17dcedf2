"""Which 0s of label columns mean "no"."""

import numpy as np
import pandas as pd
import pytest

LABELS = list("abcd")
COMPLETE = "complete in.csv --labels a:d --no-self-check --completed all.csv"


def survey(path, doubtful, seed=0):
    """Save yes, no and "?". Some true labels are a no, as if they were hidden.

    The first rows are ``doubtful``: each has one unknown cell.
    """
    rng = np.random.default_rng(seed)
    kind = np.arange(120) % 2
    true = np.array([[1, 1, 0, 0], [0, 0, 1, 1]])[kind] > 0
    cells = np.where(true & (rng.random(true.shape) < 0.85), "yes", "no")
    cells[np.arange(doubtful), rng.integers(4, size=doubtful)] = "?"
    table = pd.DataFrame(cells, columns=LABELS)
    table.insert(0, "x", (kind + rng.normal(0, 0.1, 120)).round(3))
    table.to_csv(path, index=False)
    return cells, true


def gained(cells):
    return (pd.read_csv("all.csv")[LABELS].to_numpy() == "yes") & (
        cells != "yes"
    )


def said(done):
    return " ".join(done.out.split())


@pytest.mark.parametrize("method", ["completer", "well", "mllrc"])
def test_a_file_that_marks_its_unknowns_keeps_every_no(command, method):
    cells, true = survey("in.csv", doubtful=60)
    done = command(f"{COMPLETE} --method {method} -o out.csv")
    added = gained(cells)
    assert not added[cells == "no"].any() and not added[~true].any()
    # WELL's rounding adds few tags, whatever the 0s mean.
    assert added.any() and (
        method == "well" or added[true & (cells == "?")].all()
    )
    assert len(pd.read_csv("out.csv")) == 60
    assert "Every 0 is a no" in said(done) and not done.err


@pytest.mark.parametrize("method", ["completer", "well", "mllrc"])
@pytest.mark.parametrize(
    "doubtful, option, first, rest, sentence",
    [
        (11, "", False, True, "only in a row that has an unknown cell too, s"),
        (12, "", False, False, "since 12 of 120 rows have both"),
        (60, "--zeros auto", False, True, "unknown cell too (as given)"),
        (11, "--zeros-mean-no", False, False, "are suggested (as given)"),
        (60, "--zeros unobserved", True, True, "any may become 1"),
    ],
)
def test_the_rule_says_which_may_be_suggested(
    command, method, doubtful, option, first, rest, sentence
):
    cells, _ = survey("in.csv", doubtful)
    done = command(f"{COMPLETE} --method {method} -o out.csv {option}")
    found = pd.read_csv("out.csv")
    rows = found["item"].to_numpy() - 1
    noes = rows[cells[rows, found.tag.map(LABELS.index)] == "no"]
    assert (any(noes < doubtful), any(noes >= doubtful)) == (first, rest)
    assert sentence in said(done)


def test_rows_of_only_unknown_change_no_rule_and_are_tagged(command):
    cells, true = survey("in.csv", doubtful=0)
    table = pd.read_csv("in.csv")
    table.loc[80:, LABELS] = cells[80:] = "?"
    table.to_csv("in.csv", index=False)
    out = said(command(f"{COMPLETE} --tags-per-item 1.9"))
    added = gained(cells)
    assert added[cells == "no"].any() and (added == true)[80:].all()
    assert "(40) are tagged afresh" in out and "is a no" not in out


@pytest.mark.parametrize("option", ["", "--zeros absent"])
def test_new_items_keep_their_noes_and_need_no_labels(command, option):
    survey("in.csv", doubtful=60)
    cells, true = survey("new.csv", doubtful=8, seed=1)
    command(f"{COMPLETE} --new new.csv {option}")
    assert gained(cells).any() and not gained(cells)[cells == "no"].any()

    pd.read_csv("new.csv")[["x"]].to_csv("new.csv", index=False)
    answers = {"item": [1, 2], "tag": "a", "decision": ["yes", "no"]}
    pd.DataFrame(answers).to_csv("d.csv", index=False)
    command(f"{COMPLETE} --new new.csv --decisions d.csv {option}")
    assert np.array_equal(pd.read_csv("all.csv")[LABELS].notna(), true)
