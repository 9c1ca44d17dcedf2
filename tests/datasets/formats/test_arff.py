"""Mulan and MEKA ARFF."""

import gzip

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from mlnotes import datasets
from mlnotes.datasets.formats import arff as reader

NAN = np.nan
THREE = ["a {0,1}", "b {0,1}", "c {0,1}"]


@pytest.fixture
def arff(write):
    """Write a file whose first row is on line len(attributes) + 3."""

    def run(attributes, rows, relation="'t: -C -1'", name="a.arff"):
        declared = [f"@attribute {attribute}" for attribute in attributes]
        lines = [f"@relation {relation}", *declared, "@data", *rows]
        return write(name, "\n".join(lines))

    return run


def xml(*names):
    labels = "".join(f'<label name="{name}"/>\n' for name in names)
    return f"<labels>\n{labels}</labels>"


def test_omitted_entries_are_zero_or_the_first_declared_value(arff):
    path = arff(["f numeric", "g {1,0}", "a {0,1}"], ["{}", "{2 ?}", "{1 0}"])
    data = datasets.read(path)
    assert data.X.toarray().tolist() == [[0, 1], [0, 1], [0, 0]]
    assert_array_equal(data.Y, [[0], [NAN], [0]])
    kept = datasets.read(path, sparse_labels=True).Y
    assert_array_equal(kept.toarray(), data.Y)


def test_quoted_names_and_values_are_read_in_both_kinds_of_row(arff):
    data = datasets.read(arff(["'sea, sky' {'0','1'}"], ["'1'", "{0 '1'}"]))
    assert data.label_names == ["sea, sky"] and data.Y.tolist() == [[1], [1]]


@pytest.mark.parametrize(("count", "names"), [(2, "ab"), (-2, "bc")])
def test_meka_counts_labels_from_either_end(arff, count, names):
    path = arff(THREE, ["1,0,1"], f"'t: -C {count} -split-number 5'")
    assert datasets.read(path).label_names == list(names)
    assert datasets.read(path, labels=-count).label_names != list(names)


def test_the_xml_wins_over_the_count_and_keeps_attribute_order(arff, write):
    write("a.xml", xml("c", "a"))
    data = datasets.read(arff(THREE, ["1,1,0"], "'t: -C 1'"))
    assert data.label_names == ["a", "c"] and data.Y.tolist() == [[1, 0]]


@pytest.mark.parametrize(
    "name",
    ["Set.arff", "set-train.arff", "set_test.arff.gz", "set-test-sparse.arff"],
)
def test_the_xml_is_found_beside_each_part(arff, write, name):
    write("SET.XML.gz", gzip.compress(xml("b").encode()))
    write("other.xml", xml("a"))
    path = arff(THREE, ["1,1,0"], "t", name)
    assert datasets.read(path).label_names == ["b"]


def test_nested_labels_all_count(arff, write):
    listing = write(
        "other.xml",
        '\n<?xml version="1.0"?><labels xmlns="urn:labels">'
        '<label name="a"><label name="r&amp;b"/></label></labels>',
    )
    path = arff([*THREE, "r&b {0,1}"], ["1,0,0,1"], "t")
    assert datasets.read(path, xml=listing).label_names == ["a", "r&b"]


@pytest.mark.parametrize(
    ("listing", "cause"),
    [
        (xml("a", "z"), "line 3: the label 'z' is no attribute"),
        (xml("a")[:-3], "line 3: the XML is damaged"),
        ("<labels><label/></labels>", "line 1: a <label> has no name"),
        ("<labels/>", "there is no <label"),
        ('<!DOCTYPE l [\n<!ENTITY e "a">]>' + xml("&e;"), "line 2: XML enti"),
    ],
)
def test_a_bad_xml_file_is_refused(arff, write, refusal, listing, cause):
    write("a.xml", listing)
    message = refusal(arff(THREE, ["1,0,1"]))
    assert "a.xml" in message and cause in message


@pytest.mark.parametrize(
    "relation",
    [
        "t",
        "'t: -C 0'",
        "'t: -C 4'",
        "'t: -C 1_u: -C 2'",
        "'t: -C 1 -weka.filters.unsupervised.attribute.Reorder-R2,3,1'",
    ],
)
def test_labels_are_never_guessed(arff, refusal, relation):
    path = arff(THREE, ["1,0,1"], relation)
    message = refusal(path)
    assert "line 1" in message and "xml=" in message and "labels=" in message
    assert datasets.read(path, labels=["b"]).Y.tolist() == [[0]]


@pytest.mark.parametrize("first", ["10,YES,'a, b',1,true", "{4 true,3 1}"])
def test_nominal_values_become_numbers(arff, first):
    attributes = ["n {10,2.5}", "y {YES,NO}", "k {'a, b',?x,'?'}", "f real"]
    rows = [first, "2.5, NO, '?', 2, false", "?,?,?,?,? % unknown"]
    data = datasets.read(arff([*attributes, "t {false,true}"], rows))
    X = data.X.toarray() if sparse.issparse(data.X) else data.X
    assert data.feature_names == ["n", "y", "k=a, b", "k=?x", "k=?", "f"]
    assert_array_equal(
        X, [[10, 1, 1, 0, 0, 1], [2.5, 0, 0, 0, 1, 2], [NAN] * 6]
    )
    assert_array_equal(data.Y, [[1], [0], [NAN]])


@pytest.mark.parametrize("kind", ["numeric", "{1,-1}"])
def test_signed_labels_mean_the_same(arff, kind):
    data = datasets.read(arff([f"a {kind}"], ["-1", "1", "?"]))
    assert_array_equal(data.Y, [[0], [1], [NAN]])


@pytest.mark.parametrize(
    ("key", "ids"),
    [
        ("name string", ["007", "x"]),
        ("ID numeric", ["7", "12345678901"]),
        ("docId {b,a}", ["a", "b"]),
        ("gene {%s}", [f"g{k}" for k in range(20)]),
    ],
)
def test_an_identifier_is_no_feature(arff, key, ids):
    attributes = [key.replace("%s", ",".join(ids)), "f real", "a {0,1}"]
    data = datasets.read(arff(attributes, [f"{i},2,1" for i in ids]))
    assert data.ids == ids and data.feature_names == ["f"]


def test_a_category_that_happens_not_to_repeat_is_a_feature(arff):
    path = arff(["grid real", "c {r,g}", "a {0,1}"], ["1,r,1", "2,g,0"])
    assert datasets.read(path).feature_names == ["grid", "c=r", "c=g"]
    assert datasets.read(path, id_column="c").ids == ["r", "g"]


def test_free_text_is_not_dropped_in_silence(arff, refusal):
    path = arff(["t string", "f real", "a {0,1}"], ["'a b',1,1", "c,2,0"])
    assert "line 2: the string attribute 't'" in refusal(path)
    assert datasets.read(path, ignore="t").X.tolist() == [[1], [2]]
    assert "ignore= names 'z'" in refusal(path, ignore=["z"])


def test_wekas_freedoms_are_accepted(write):
    text = (
        "% note\n@RELATION t: -C 1\n@Attribute 'Jay\\'s'{0, 1} % note\n"
        '@attribute\t"x 1"\tINTEGER [0,9]\n@DATA\n% note\n1 2\n0,3,\n1,NaN\n'
    )
    data = datasets.read(write("a.arff", text))
    assert data.label_names == ["Jay's"] and data.feature_names == ["x 1"]
    assert_array_equal(data.X, [[2], [3], [NAN]])


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1,0", "2 values, but 3 attributes"),
        ("0,5,1,1", "4 values, but 3 attributes"),
        (",1,1", "value 1 is empty; write ?"),
        ("x,1,1", "'f' is 'x', which is not a finite number"),
        ("1_0,1,1", "'f' is '1_0'"),
        ("inf,1,1", "'f' is 'inf'"),
        ("1e999,1,1", "'f' is '1e999'"),
        ("1,2,1", "'g' is '2', which is not one of its declared values"),
        ("1,1,2", "the label 'a' is 2"),
        ("1,1,-1", "the label 'a' is -1 and other entries are 0"),
        ("1,'1,1", "a quote is never closed"),
        ("{0 1,1", "closing }"),
        ("{0 1,0 2}", "index 0 is given twice"),
        ("{3 1}", "index 3 is past the last attribute"),
        ("{-1 1}", "expected an index and a value"),
        ("{0,1 1 1}", "expected an index and a value"),
        ("1,1,1,{2}", "weights"),
        ("{0 1}, {2}", "weights"),
    ],
)
def test_a_damaged_row_is_refused_with_its_line(arff, refusal, row, cause):
    path = arff(["f real", "g {0,1}", "a real"], ["1,1,0", "", row])
    assert "a.arff, line 8: " in refusal(path) and cause in refusal(path)


@pytest.mark.parametrize(
    ("attribute", "cause"),
    [
        ("f real", "already declared on line 2"),
        ("two words real", "needs quotes"),
        ("a", "a name and a type"),
        ("a {0,1", "closing }"),
        ("a {0,0}", "each of them once"),
        ("a relational", "the type 'relational'"),
        ("a {0,b}", "cannot be a label"),
    ],
)
def test_a_bad_declaration_is_refused(arff, refusal, attribute, cause):
    message = refusal(arff(["f real", attribute], ["1,0"]))
    assert "line 3: " in message and cause in message


def test_a_file_cut_short_is_refused(arff, write, refusal):
    assert "no rows" in refusal(arff(THREE, []))
    assert "ends before @data" in refusal(write("b.arff", "@relation t\n"))


def test_the_test_file_must_declare_the_same_attributes(arff, refusal):
    train = arff(["f {a,b}", "y real"], ["a,1"])
    test = arff(["f {b,a}", "y real"], ["a,1"], name="b.arff")
    assert "b.arff, line 2: 'f' is not" in refusal(train, test=test)
    test = arff(["f {a,b}", "y real"], ["a,1", "a,3"], name="b.arff")
    assert "b.arff, line 6: the label" in refusal(train, test=test)


def test_one_hot_columns_have_a_limit(arff, refusal, monkeypatch):
    monkeypatch.setattr(reader, "MAX_DENSE_CELLS", 5)
    path = arff(["f {a,b,c}", "y real"], ["a,1", "a,0"])
    assert "line 2: expanding 'f' passes the limit" in refusal(path)


@pytest.mark.parametrize(
    "rows",
    [["2,1%x", "3,0%it's, {"], ["{0 2,1 1}%x", "{0 3}%'"], ["2 1%", "3 0%%"]],
)
def test_a_comment_may_touch_a_word(write, rows):
    header = (
        "@relation t: -C -1%was -C 2\n@attribute f numeric%in cm\n"
        "@attribute a {0,1}%it's\n@data%rows\n"
    )
    data = datasets.read(write("a.arff", header + "\n".join(rows)))
    assert_array_equal(sparse.csr_array(data.X).toarray(), [[2], [3]])
    assert data.Y.tolist() == [[1], [0]]


def test_a_comment_is_no_part_of_a_string(arff):
    rows = ["1,p%note", "0,'q%r'%note"]
    path = arff(["a {0,1}", "id string"], rows, relation="'5%: -C 1'")
    assert datasets.read(path).ids == ["p", "q%r"]


def test_unquoted_percentages_are_values_where_they_are_declared(arff):
    rows = ["1,10%", "0,10", "0,10 %note"]
    path = arff(["a {0,1}", "cut% {10%,10}"], rows, relation="'t: -C 1'")
    data = datasets.read(path)
    assert data.feature_names == ["cut%=10%", "cut%=10"]
    assert data.X.tolist() == [[1, 0], [0, 1], [0, 1]]
