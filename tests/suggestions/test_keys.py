"""An answer finds its item in a changed file, and never another item."""

import numpy as np
import pandas as pd
import pytest
from scipy import io, sparse

from mlnotes.suggestions.answer_files import Line
from mlnotes.suggestions.collection import Collection
from mlnotes.suggestions.decisions import _rows
from mlnotes.suggestions.keys import read_key
from tests.suggestions.changes import (
    ANSWERED,
    CHANGES,
    HARMLESS,
    KINDS,
    TELLING,
    make,
    misplaced,
    opened,
    renumbered,
    shuffled,
)


def followed(old, new, answered=ANSWERED):
    """Map the answered rows of one collection to rows of the other."""
    lines = [
        Line(0, old.items[i], "a", 1, read_key(str(old.keys[i])), "", "")
        for i in answered
    ]
    rows = zip(answered, _rows(lines, new), strict=True)
    return {i: j for i, j in rows if j is not None}


@pytest.fixture
def follow(tmp_path):
    def run(old, new, answered=ANSWERED, suffix=".csv"):
        return followed(
            opened(old, tmp_path / "old.csv"),
            opened(new, tmp_path / f"new{suffix}"),
            answered,
        )

    return run


@pytest.mark.parametrize("kind", KINDS)
def test_answers_follow_their_items(tmp_path, kind):
    old = make(kind)
    before = opened(old, tmp_path / "old.csv")
    for name, change in CHANGES.items():
        new = change(old)
        after = opened(new, tmp_path / "new.csv")
        found = followed(before, after)
        assert not misplaced(old, new, found.items()), name
        if kind in TELLING or name in HARMLESS:
            left = [i for i in ANSWERED if old.index[i] in new.index]
            assert list(found) == left, name
        for i in ANSWERED[::6]:
            alone = followed(before, after, [i])
            assert not misplaced(old, new, alone.items()), (name, i)


@pytest.mark.parametrize("kind", KINDS)
def test_no_answer_reaches_another_collection(follow, kind):
    assert follow(make(kind), make(kind, seed=1)) == {}


@pytest.mark.parametrize("suffix", [".xlsx", ".jsonl"])
@pytest.mark.parametrize("kind", ["texts", "measurements"])
def test_another_format_keeps_the_keys(follow, kind, suffix):
    old = make(kind)
    new = shuffled(old)
    found = follow(old, new, suffix=suffix)
    assert len(found) == 60 and not misplaced(old, new, found.items())


def test_stored_keys_stay_valid(write):
    path = write(
        "in.csv",
        "id,title,price,sold,day,tags\n"
        "1,Crème pie,1.25,yes,2020-03-01,a;b\n2,Plain pie,7,no,2020-04-01,b\n",
    )
    key = Collection.read(path).keys[0]
    assert str(key) == (
        "kcffvdi6-xjltajoo-vrkhnyza-2eavdxpu-fbqhagfq-4tqgwsdg-"
        "hevkorj3-00100015"
    )


def test_a_spreadsheet_may_respell_every_cell(write):
    old = write(
        "old.csv",
        "title,code,price,sold,day,tags\n"
        "=Crème  pie,007,1.50,true,2020-03-01,a;b\n"
        "Plain pie,012,0.333333333333333,false,2020-04-01,b\n",
    )
    new = write(
        "new.csv",
        "Title;Code;Price;Sold;Day;Tags\n"
        "Plain pie ;12;0,333333333;FALSCH;01.04.2020;B\n"
        "'=Cre\u0300me pie;7;1,5;WAHR;01.03.2020;B, A\n",
    )
    old, new = (Collection.read(path) for path in (old, new))
    assert [old.keys[i].exact for i in (0, 1)] == [
        new.keys[i].exact for i in (1, 0)
    ]


@pytest.mark.parametrize("kind", ["numbered texts", "named texts", "texts"])
def test_an_edited_item_is_known_by_its_id_alone(follow, kind):
    old = make(kind)
    new, edited = old.copy(), [0, 3, 6, ANSWERED[-1]]
    new.loc[edited, "title"] += " (improved)"
    kept = [i for i in ANSWERED if kind != "texts" or i not in edited]
    assert follow(old, shuffled(new)) == {
        i: shuffled(new).index.get_loc(i) for i in kept
    }


def test_the_heir_of_a_deleted_items_number_gets_no_answer(follow):
    old, last = make("numbered texts"), ANSWERED[-1]
    old.loc[last + 1, ["minutes", "tags"]] = old.loc[last, ["minutes", "tags"]]
    found = follow(old, renumbered(old.drop(last)))
    assert list(found) == list(ANSWERED[:-1])


def test_most_of_the_items_may_go(follow):
    old = make("texts")
    assert follow(old, old[150:]) == {i: i - 150 for i in ANSWERED if i >= 150}


def test_identical_rows_keep_their_own_answers(follow):
    old = pd.DataFrame(
        {
            "title": ["Daily note"] * 4 + ["Weekly plan"] * 2,
            "day": [f"2020-01-0{k}" for k in (1, 2, 3, 3, 4, 4)],
            "tags": ["a"] * 4 + ["a;b", "b"],
        }
    )
    every = range(6)
    assert follow(old, old.iloc[[5, 4, 1, 0, 2, 3]], every) == dict(
        enumerate([3, 2, 4, 5, 1, 0])
    )
    done = old.assign(tags=["a", "a", "a;b", "a", "a;b", "b"])
    assert follow(old, done, every) == dict(enumerate(every))
    # Nobody can say which of two copies went.
    assert follow(old, old.drop(2), every) == {0: 0, 1: 1, 4: 3, 5: 4}


@pytest.mark.parametrize("suffix", ["arff", "svm", "mat"])
def test_the_fields_formats_have_keys_too(tmp_path, suffix):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 4)).round(3) * (rng.random((200, 4)) < 0.9)
    Y = np.eye(3, dtype=int)[rng.integers(3, size=200)]

    def saved(rows):
        path = tmp_path / f"data.{suffix}"
        if suffix == "mat":
            io.savemat(path, {"X": sparse.csc_array(X[rows]), "Y": Y[rows]})
        elif suffix == "svm":
            cells = (
                f"{Y[i].argmax()} "
                + " ".join(f"{j}:{x}" for j, x in enumerate(X[i], 1) if x)
                for i in rows
            )
            path.write_text("\n".join(cells))
        else:
            head = ["@relation 't: -C 3'"]
            head += [f"@attribute y{k} {{0,1}}" for k in range(3)]
            head += [f"@attribute x{j} real" for j in range(4)]
            cells = (",".join(map(str, [*Y[i], *X[i]])) for i in rows)
            path.write_text("\n".join([*head, "@data", *cells]))
        return Collection.read(path)

    found = followed(saved(range(200)), saved(range(199, 0, -1)))
    assert found == {i: 199 - i for i in ANSWERED[1:]}
