"""A style of cell is recognised, read, and written so as to be read back."""

import csv
import io
import random
import re

import pytest

from mlnotes.datasets.input_file import InputFile
from mlnotes.datasets.reading import read_file
from mlnotes.datasets.tables.styles.writer import TagWriter

# A cell with the tags a and b, one with a alone, and that with b and c added.
STYLES = [
    ("a;b", "a", "a;b;c"),
    ("a, b", "a", "a, b, c"),
    ("a|b|", "a|", "a|b|c|"),
    ("|a|b|", "|a|", "|a|b|c|"),
    ("a+b", "a", "a+b+c"),
    ("a;#b", "a", "a;#b;#c"),
    (";#a;#b;#", ";#a;#", ";#a;#b;#c;#"),
    ("a||b", "a", "a||b||c"),
    ("'a','b'", "'a'", "'a','b','c'"),
    ("[[a]], [[b]]", "[[a]]", "[[a]], [[b]], [[c]]"),
    ('[["a", "b"]]', '[["a"]]', '[["a", "b", "c"]]'),
    (
        "[np.str_('a'), np.str_('b')]",
        "[np.str_('a')]",
        "[np.str_('a'), np.str_('b'), np.str_('c')]",
    ),
    (
        "array(['a', 'b'], dtype=object)",
        "array(['a'], dtype=object)",
        "array(['a', 'b', 'c'], dtype=object)",
    ),
    ("a#b", "a", "a#b#c"),
    (r"a, b, d\, e", "a", "a, b, c"),
    ("<a><b>", "<a>", "<a><b><c>"),
    ("<a> <b>", "<a>", "<a> <b> <c>"),
    (
        "__label__a __label__b",
        "__label__a",
        "__label__a __label__b __label__c",
    ),
    ('["a", "b"]', '["a"]', '["a", "b", "c"]'),
    ('["a","b"]', '["a"]', '["a","b","c"]'),
    ("['a', 'b']", "['a']", "['a', 'b', 'c']"),
    ("['a' 'b']", "['a']", "['a' 'b' 'c']"),
    ("('a', 'b')", "('a',)", "('a', 'b', 'c')"),
    ('c("a", "b")', "a", 'c("a", "b", "c")'),
    ("{a,b}", "{a}", "{a,b,c}"),
    ("[a, b]", "[a]", "[a, b, c]"),
    (
        '[{"name": "a"}, {"name": "b"}]',
        '[{"name": "a"}]',
        '[{"name": "a"}, {"name": "b"}, {"name": "c"}]',
    ),
    ('{"choices": ["a", "b"]}', "a", '{"choices": ["a", "b", "c"]}'),
]
PIECES = [*"xyé寿 ,;|#/'\"\\()[]{}<>:", "NA", "null", "007"]


@pytest.fixture
def reading(tmp_path):
    def read(*cells, **options):
        text = io.StringIO()
        csv.writer(text).writerows([["id", "tags"], *enumerate(cells)])
        (tmp_path / "t.csv").write_text(text.getvalue(), "utf-8", newline="")
        source = InputFile(tmp_path / "t.csv")
        return read_file(source, **options)[1]

    return read


def writer(reading):
    return TagWriter(reading.style, reading.table.written(1), [])


@pytest.mark.parametrize("several, one, longer", STYLES)
def test_tags_are_added_in_the_columns_own_style(
    reading, several, one, longer
):
    # Some other cells, in which the tags change places.
    others = [
        re.sub(r"\b[ab]\b", lambda m, p=pair: p[m[0] == "b"], several)
        for pair in ("bc", "ca")
    ]
    read = reading(several, one, longer, *others)
    assert read.style.split(several)[:2] == ["a", "b"]
    assert writer(read).extend(one, ["b", "c"]) == longer
    assert writer(read).extend("", ["a"]) == one
    assert writer(read).extend("", ["a", "b", "c"]) == longer


@pytest.mark.parametrize("several, one, longer", STYLES)
def test_any_tags_are_read_back_or_refused(reading, several, one, longer):
    read, rng = reading(several, one, longer), random.Random(0)
    style, extend, written = read.style, writer(read).extend, 0
    for _ in range(200):
        cell = rng.choice(["", one, several])
        tags = [
            f"p{''.join(rng.choices(PIECES, k=rng.randrange(3)))}q"
            for _ in range(rng.randint(1, 3))
        ]
        try:
            extended = extend(cell, tags)
        except ValueError as error:
            assert "read back differently" in str(error)
            # A list can quote anything.
            assert not style.quote or not style.opening, (cell, tags)
            continue
        written += 1
        assert style.split(extended) == style.split(cell) + tags
    assert written > 120


def test_an_escaped_separator_is_escaped_again(reading):
    extend = writer(reading(r"a, soil\, clay", "a")).extend
    assert extend("a", ["soil, clay", "p, q"]) == r"a, soil\, clay, p\, q"


@pytest.mark.parametrize("word", ["NA", "None", "-", "n/a"])
def test_a_word_for_nothing_is_a_tag_only_beside_one(reading, word):
    alone = reading("a|b", word, "a")
    assert alone.data.label_names == ["a", "b"]
    assert writer(alone).extend(word, ["b"]) == "b"
    assert word in reading("a|b", word, f"a|{word}").data.label_names


def test_a_hash_within_a_tag_is_no_separator(reading):
    cells = "c#", "f#", "c", "issue #1", "issue #2"
    assert reading(*cells).data.label_names == sorted(cells)


def test_parts_that_keep_their_places_may_be_one_tag(reading):
    cells = [f"{a}#{b}" for a in ("FOOD", "BAR") for b in "PQRS"]
    with pytest.raises(ValueError, match="one tag or several"):
        reading(*cells)
    assert len(reading(*cells, tag_separator="none").data.label_names) == 8


@pytest.mark.parametrize(
    "cells, option",
    [
        (["a;b", "c", "a/c", "b/c"], {"tag_separator": ";/"}),
        (['["a|b"]', '["b|c"]', '["a", "b", "c"]'], {"tag_separator": "|"}),
        (["a];b", "b;(c", "c]"], {"drop_marks": "(]"}),
    ],
)
def test_odd_tags_are_refused_with_an_option_that_works(
    reading, cells, option
):
    ((keyword, value),) = option.items()
    with pytest.raises(ValueError, match=re.escape(f"{keyword}={value!r}")):
        reading(*cells)
    assert reading(*cells, **option).data.label_names == ["a", "b", "c"]


@pytest.mark.parametrize(
    "cells, names",
    [
        (["a;b]", "b;c"], "a,b,c"),
        (["[ 0 12]", "[3]", "[ 0  3 12]", "[]"], "0,12,3"),
        (['[["a", "b"], ["c"]]', '[["a", "c"]]', "[[]]"], "a,b,c"),
        (["[{'id': 1, 'name': 'a'}, {'id': 2, 'name': \"b's\"}]"], "a,b's"),
        (['{a,"b c"}', "{a}", '{"b c"}', "{}"], "a,b c"),
        (["x > a", "x > b", "y > a", "y > b"], "x > a,x > b,y > a,y > b"),
        (["t:a;t:b", "t:b;t:c", "t:a"], "t:a,t:b,t:c"),
        (["new;a", "new;b;c", "new;c", "new"], "a,b,c,new"),
        (["a (x)|b (y)", "b (y)|c (x)", "a (x)"], "a (x),b (y),c (x)"),
        (["a;c++", "b;c++", "c;c++", "c++"], "a,b,c,c++"),
        (["#a;#b", "#b;#c", "#c;#a", "#a"], "#a,#b,#c"),
        (["f(x);g(x)", "f(y)"], "f(x),f(y),g(x)"),
        ([":a:b-c:", ":a:", "::", ":d:"], "a,b-c,d"),
        (["1;#a;#2;#b", "2;#b", "3;#c;#1;#a"], "a,b,c"),
        (["a;[[b c]]", "[[b c]];d", "a"], "a,b c,d"),
        (["frozenset({'a', 'b'})", "frozenset()"], "a,b"),
        (["a;b", "alert('x')", "b;c"], "a,alert('x'),b,c"),
        (["10", "11", "10;11"], "10,11"),
    ],
)
def test_marks_that_belong_to_tags_stay(reading, cells, names):
    assert reading(*cells).data.label_names == names.split(",")


@pytest.mark.parametrize(
    "cells, longer",
    [
        (["[1, 0, 0]", "[0, 1, 0]"], "[1, 0, 1]"),
        (["[1. 0. 0.]", "[0. 1. 0.]"], "[1. 0. 1.]"),
        (["100", "010"], "101"),
        (["True;False;False", "False;True;False"], "True;False;True"),
    ],
)
def test_vectors_name_tags_by_their_places(reading, cells, longer):
    read = reading(*cells, "")
    assert read.data.Y.toarray().tolist() == [[1, 0, 0], [0, 1, 0], [0, 0, 0]]
    assert writer(read).extend(cells[0], ["2"]) == longer
    assert writer(read).extend("", ["0", "2"]) == longer


def test_vectors_of_two_lengths_are_refused(reading):
    with pytest.raises(ValueError, match="line 3.*from 2 to 3 entries"):
        reading("[1, 0, 0]", "[0, 1]")


def test_ordinary_marks_are_not_refused(reading):
    tags = ["Go (game)", "'80s", '12"', "R&B", "AC/DC", "c++", ":)", "[wip] x"]
    assert reading(";".join(tags), "c++").data.label_names == sorted(tags)
