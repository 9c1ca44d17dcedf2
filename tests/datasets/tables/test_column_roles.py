"""What each column is taken to be, and what is refused as ambiguous."""

import csv
import io

import numpy as np
import pytest
from numpy.testing import assert_array_equal

nan = np.nan


def columns(**cells):
    text = io.StringIO()
    csv.writer(text).writerows([cells, *zip(*cells.values(), strict=True)])
    return text.getvalue()


def with_tags(cells, name="tags"):
    return columns(id=range(len(cells)), **{name: cells})


@pytest.mark.parametrize(
    "cell",
    [
        "c++;NA",
        "c++, NA",
        "c++|NA|",
        "c++\nNA",
        "c++，NA",
        "c++、NA",
        '["c++", "NA"]',
        '["c++", null, "NA"]',
        "['c++', 'NA']",
        "['c++' 'NA']",
        "[c++, NA]",
        "{c++,NA}",
        "('c++', 'NA')",
        'c("c++", "NA")',
        "<c++><NA>",
    ],
)
def test_every_way_to_write_tags_is_read(table, tags_of, cell):
    assert tags_of(table(with_tags([cell, ""]))) == [{"c++", "NA"}, set()]


@pytest.mark.parametrize(
    "cells, names",
    [
        (["Food, drink;Art", "Art;Sea"], ["Art", "Food, drink", "Sea"]),
        (["a,b", "a,tl;dr", "b"], ["a", "b", "tl;dr"]),
        (["Nuts (a, b), Sea", "Sea"], ["Nuts (a, b)", "Sea"]),
        (['["a, b", "c;d"]', "[]"], ["a, b", "c;d"]),
        (["[wip];[bug]", "[wip]"], ["bug", "wip"]),
        (["[wip];bug", "bug", "a"], ["[wip]", "a", "bug"]),
        (["science fiction", "art"], ["art", "science fiction"]),
        (["#a #b", "#c"], ["#a", "#b", "#c"]),
        (["x", "y"], ["x", "y"]),
        (["1,2", "2", "007"], ["007", "1", "2"]),
        (["null", "NA", "nan", "None"], ["NA", "None", "nan", "null"]),
        (["c;c#", "C++;c++", "c++"], ["c", "c#", "c++"]),
        (["Еда;寿司", "еда;हिन्दी", "еда"], ["еда", "हिन्दी", "寿司"]),
        (["'=1+1;b", "=1+1"], ["=1+1", "b"]),
    ],
)
def test_tags_survive(table, cells, names):
    assert table(with_tags(cells)).label_names == names


@pytest.mark.parametrize(
    "cells, separator, count",
    [
        (["a;b", "a,c", "b", "c"], ";,", 3),
        (["a;b", "c,d"], ";", 3),
        (["a b", "b c", "a c"], "space", 3),
        (["a b", "b c", "a"], "none", 3),
        (["a/b", "b/c", "a"], "/", 3),
    ],
)
def test_an_unclear_separator_needs_its_flag(table, cells, separator, count):
    with pytest.raises(ValueError, match=r"line \d.*tag_separator="):
        table(with_tags(cells))
    assert table(with_tags(cells), tag_separator=separator).Y.shape[1] == count


@pytest.mark.parametrize(
    "yes, no",
    [
        ("1", "0"),
        ("1.0", "0.0"),
        ("+1", "-1"),
        ("Yes", "no"),
        ("TRUE", "FALSE"),
        ("WAHR", "FALSCH"),
        ("x", ""),
        ("1", ""),
    ],
)
def test_every_way_to_say_yes_is_read(table, yes, no):
    data = table(columns(x=[2.5, 3, 4], a=[yes, no, no], b=[no, yes, yes]))
    assert_array_equal(data.Y, [[1, 0], [0, 1], [0, 1]])
    assert_array_equal(data.X, [[2.5], [3], [4]])


def test_gaps_among_labels_are_unknown(table):
    text = columns(x=[2, 3, 4], a=[1, "", 0], b=["?", 0, "NA"])
    expected = [[1, nan], [nan, 0], [0, nan]]
    assert_array_equal(table(text).Y, expected)
    assert_array_equal(table(text, sparse_labels=True).Y.toarray(), expected)


TITLES = ["a red cat", "one blue dog", "the big ox", "an old ant"]
SETS = ["a;b", "a;c", "b;c", "a"]
BITS = [1, 0, 1, 0]


@pytest.mark.parametrize(
    "cells, roles",
    [
        (dict(tags=SETS), "tags"),
        (dict(tags=["a,b", "a", "b,c", "c"]), "tags"),
        (dict(a=BITS, b=BITS), "label label"),
        (dict(what=TITLES, stuff=SETS), "text tags"),
        (dict(text=TITLES, label="abab"), "text tags"),
        (dict(название=TITLES, теги=SETS), "text tags"),
        (dict(category="ppqq", tags=SETS), "categorical tags"),
        (dict(category="ppqq", a=BITS, b=BITS), "categorical label label"),
        (dict(authors=SETS, tags=SETS), "text tags"),
        (dict(tags=SETS, a=BITS, b="ynyn"), "tags numeric yes/no"),
        (dict(n_tags=[2, 2, 2, 1], tags=SETS), "numeric tags"),
        (
            dict(f1=BITS, f2=BITS, a=BITS, b=BITS),
            "numeric numeric label label",
        ),
        (dict(sold=BITS, tag_a=BITS, tag_b=BITS), "numeric label label"),
        (
            dict(a=BITS, unused=[""] * 4, b=BITS, x="2345"),
            "label " * 3 + "numeric",
        ),
        (dict(postId="5678", userId="1122", tags=SETS), "id categorical tags"),
        (dict(x=["A-1", "A-2", "B-1", "B-2"], tags=SETS), "id tags"),
        (dict(x=["007", "008", "010", "011"], tags=SETS), "id tags"),
        (dict(age=[31, 45, 27, 60], tags=SETS), "numeric tags"),
        (dict(zip=["01", "01", "20", "20"], tags=SETS), "categorical tags"),
        (
            dict(
                x=["東京の天気です", "大阪の天気", "雨が降る日", "晴れの予報"],
                tags=SETS,
            ),
            "text tags",
        ),
        (
            dict(text=["a, b", "a, c", "b, c", "a"], a=BITS, b=BITS),
            "text label label",
        ),
    ],
)
def test_plain_cases_need_no_flags(table, cells, roles):
    data = table(columns(**cells))
    assert " ".join(data.roles.values()) == roles
    assert data.X.shape[0] == 4


@pytest.mark.parametrize("title", ["Date:,today,By:,me\n", "A,b,c,d\n\n"])
def test_unfamiliar_names_over_numbers_are_the_header(table, title):
    data = table(title + "name,x,a,b\nfoo,2,1,0\nbar,3,0,1\n")
    assert data.label_names == ["a", "b"]


def test_a_single_column_of_tags_is_not_split_into_columns(table, tags_of):
    data = table("tags\na;b\nc;d\n")
    assert tags_of(data) == [{"a", "b"}, {"c", "d"}]
    assert data.X.shape == (2, 0)


@pytest.mark.parametrize(
    "cells, message, options",
    [
        (dict(genres=SETS, keywords=SETS), "tags=", dict(tags="GENRES")),
        (dict(topics="pqpq", a=BITS, b=BITS), "labels=", dict(tags="topics")),
        (dict(tag_a=BITS, tag_b="yn~y"), "'~'", dict(ignore="tag_b")),
        (
            dict(tag1="pqpq", tag2="qprr", a=BITS, b=BITS),
            "could be the tags",
            dict(tags="tag*"),
        ),
        (dict(p=SETS, a=BITS, b=BITS), "labels=", dict(labels="a,b")),
        (
            dict(s=BITS, x="2345", a=BITS, b=BITS),
            "together",
            dict(labels="a:b"),
        ),
        (
            dict(a=BITS, b=BITS, c=[1, 0, 2, 0]),
            "line 4.*'2'",
            dict(labels="[ab]"),
        ),
        (dict(a=BITS, b=[1, 0, "maybe", 0]), "'maybe'", dict(ignore=["b"])),
        (dict(a=BITS, b=[1, -1, 0, 0]), "-1", dict(labels="a")),
        (dict(text=TITLES, x="pqpq"), "no labels.*tags=", dict(tags="x")),
        (dict(id="1231", tags=SETS), "line 5.*line 2", dict(ignore="id")),
        (dict(id=[1, 2, "", 4], tags=SETS), "empty", dict(ignore="id")),
        (dict(x=["1,234"] * 4, tags=SETS), "decimal=", dict(decimal=",")),
        (dict(x=["1,5", "2.5"] * 2, tags=SETS), "mark", dict(categorical="x")),
    ],
)
def test_ambiguity_names_the_flag_that_settles_it(
    table, cells, message, options
):
    with pytest.raises(ValueError, match=message) as error:
        table(columns(**cells))
    assert "\n" not in str(error.value)
    assert table(columns(**cells), **options).Y.shape[0] == 4


@pytest.mark.parametrize(
    "text, values",
    [
        ("x;tags\n1,234;a\n2,345;b\n", [1.234, 2.345]),
        ("x,tags\n1.234,a\n2.345,b\n", [1.234, 2.345]),
        ("x;y;tags\n1.234;0,5;a\n2.345;1;b\n", [1234, 2345]),
        ("x;y;tags\n1.234;0.5;a\n2.345;1;b\n", [1.234, 2.345]),
        ("x;tags\n1\u202f234,5;a\n−2,5E-1;b\n", [1234.5, -0.25]),
        ("x,tags\n12 kg,a\nn/a,b\n#DIV/0!,b\n", [12, nan, nan]),
    ],
)
def test_numbers_have_their_values(table, text, values):
    assert_array_equal(table(text).X[:, 0], values)


@pytest.mark.parametrize(
    "options, message",
    [
        (dict(tags="nope"), "tags=: there is no column 'nope'.*'a', 'b'"),
        (dict(id_column="a,b"), "one column"),
        (dict(tags="tags", labels="a"), "not both"),
        (dict(labels="a", ignore="a"), "already"),
        (dict(labels="tags"), "line 2"),
        (dict(delimiter="ab"), "one character"),
        (dict(decimal="x"), "decimal= takes"),
        (dict(encoding="nope"), "encoding='nope'"),
        (dict(header_row=99), "header_row="),
        (dict(sheet="x"), "xlsx"),
    ],
)
def test_wrong_options_are_refused(table, options, message):
    with pytest.raises(ValueError, match=message):
        table(columns(a=BITS, b=BITS, tags=SETS), **options)
