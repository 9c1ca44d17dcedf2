"""A file as people save it reads like a clean one."""

import gzip
import io
import json
import zipfile

import numpy as np
import openpyxl
import pytest
from numpy.testing import assert_array_equal

from mlnotes import datasets
from mlnotes.datasets import limits

CLEAN = """id,title,price,tags
007,"Pointers, again",1.5,c++|NA
008,Crème brûlée at home,1234.25,null
009,How to boil an egg,-3,
010,Fish and chips,,c++|null|NA
"""
HEAD, *BODY = CLEAN.splitlines()
EUROPEAN = """id;title;price;tags
007;Pointers, again;1,5;c++|NA
008;Crème brûlée at home;1.234,25;null
009;How to boil an egg;-3;
010;Fish and chips;;c++|null|NA
"""
ROWS = [
    ["id", "title", "price", "tags"],
    ["007", "Pointers, again", 1.5, "c++|NA"],
    ["008", "Crème brûlée at home", 1234.25, "null"],
    ["009", "How to boil an egg", -3, None],
    ["010", "Fish and chips", None, "c++|null|NA"],
]
RECORDS = [
    dict(zip(ROWS[0], [*row[:3], row[3] and row[3].split("|")], strict=True))
    for row in ROWS[1:]
]
FORMS = {
    "clean": CLEAN,
    "mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 without a mark": CLEAN.encode("utf-16-le"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "gzip": gzip.compress(CLEAN.encode()),
    "semicolons": EUROPEAN,
    "tabs": EUROPEAN.replace(";", "\t"),
    "sep line": "sep=;\n" + EUROPEAN,
    "title": "My posts\n\n" + CLEAN,
    "padded title": "My posts,,,\n,,,\n" + CLEAN,
    "title that is a name": "Tags\n" + CLEAN,
    "title with commas": "Posts, all of them, March, 2024\n" + CLEAN,
    "title over semicolons": "Posts, March\n" + EUROPEAN,
    "details": "Title,My posts\nExported,2024-01-02\n\n" + CLEAN,
    "group names": "About,,Numbers,Labels\n" + CLEAN,
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n,,,\n  \n"),
    "spaces": CLEAN.replace(",", " , ").replace("s ,  a", "s, a"),
    "spaced tags": CLEAN.replace("|", " |\u00a0"),
    "trailing commas": CLEAN.replace("\n", ",,\n"),
    "letter case": CLEAN.replace("c++|null|NA", "C++|NULL|na|NA"),
    "split accents": CLEAN.replace("è", "e\u0300"),
    "header again": "\n".join([HEAD, *BODY[:2], HEAD, *BODY[2:]]),
    "saved index": "\n".join(
        [f",{HEAD}", *(f"{k},{row}" for k, row in enumerate(BODY))]
    ),
    "currency": CLEAN.replace("1234.25", '"$1,234.25"').replace("-3", "($3)"),
    "json lines": "\n".join(map(json.dumps, RECORDS)),
    "json array": json.dumps(RECORDS, indent=2),
}


def assert_is_the_clean_table(data):
    assert data.ids == ["007", "008", "009", "010"]
    assert data.label_names == ["NA", "c++", "null"]
    assert_array_equal(data.Y, [[1, 1, 0], [0, 0, 1], [0, 0, 0], [1, 1, 1]])
    assert data.feature_names == ["title", "price"]
    assert data.X["title"].tolist() == [row[1] for row in ROWS[1:]]
    assert_array_equal(data.X["price"], [1.5, 1234.25, -3, np.nan])


def workbook(**sheets):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(stream)
    return stream.getvalue()


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_like_the_clean_file(table, form):
    name = "t.jsonl" if "json" in form else "t.csv"
    assert_is_the_clean_table(table(FORMS[form], name))


@pytest.mark.parametrize(
    "text, warning",
    [
        (CLEAN.encode("cp1252"), "cp1252, which gives 'Crème'"),
        (CLEAN + "Total,,1232.75,\n", "footer"),
        (CLEAN + "\nExported on Monday\n", "footer"),
        ("\n".join([HEAD, ",,[EUR],", *BODY]), "units"),
        (CLEAN.replace("-3,", "-3"), "line 4: fewer cells"),
        (CLEAN.replace("chips,,", "chips,ask Ann,"), "'ask Ann' is read as"),
    ],
)
def test_what_is_passed_over_is_reported(table, text, warning):
    with pytest.warns(UserWarning, match=warning):
        assert_is_the_clean_table(table(text))


def test_the_table_is_found_in_a_workbook(table):
    offset = [["My posts"], [], *([None, *row] for row in ROWS)]
    raw = workbook(notes=[["Read me"], ["Made in May"]], posts=offset)
    assert_is_the_clean_table(table(raw, "t.xlsx"))


def test_two_tables_in_a_workbook_need_a_choice(table):
    raw = workbook(old=ROWS[:3], new=ROWS)
    with pytest.raises(ValueError, match="'old', 'new'.*sheet="):
        table(raw, "t.xlsx")
    assert_is_the_clean_table(table(raw, "t.xlsx", sheet="NEW"))
    with pytest.raises(ValueError, match="no sheet 'x'"):
        table(raw, "t.xlsx", sheet="x")


def test_a_number_shown_with_zeros_is_that_id(table):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for row in [["id", "x", "tags"], [7, 1.234, "a"], [8, 2.345, "b"]]:
        book.active.append(row)
    book.active["A2"].number_format = "000"
    book.save(stream)
    data = table(stream.getvalue(), "t.xlsx")
    assert data.ids == ["007", "8"]
    assert_array_equal(data.X, [[1.234], [2.345]])


def test_a_formula_without_a_value_is_neither_text_nor_a_tag(table):
    rows = [["x", "y", "tags"], [3, "=A2*2", "=a"], [5, "=A3*2", "b"]]
    data = table(workbook(a=rows), "t.xlsx")
    assert (data.feature_names, data.label_names) == (["x"], ["=a", "b"])
    rows[2][2] = "=LOWER(C2)"
    with pytest.raises(ValueError, match="line 3.*no saved value"):
        table(workbook(a=rows), "t.xlsx")


def test_quotes_are_text_in_unquoted_tsv(table):
    data = table('title\ttags\n"Big" cat\ta\n"12 inch\tb\n', "t.tsv")
    assert data.X["title"].tolist() == ['"Big" cat', '"12 inch']


def test_a_long_cell_with_line_breaks_is_one_cell(table):
    long = "word, word\n" * 20_000 + "end"
    data = table(f'text,tags\n"{long}",a\nshort,b\n')
    assert data.X["text"].tolist() == [long, "short"]


def test_nested_json_gives_columns(table):
    lines = [
        {"m": {"year": 1990}, "v": [0.5, 1], "labels": [{"name": "bug"}]},
        {"v": [0.25, 2], "labels": []},
    ]
    data = table("\n".join(map(json.dumps, lines)), "t.jsonl")
    assert data.feature_names == ["m.year", "v.0", "v.1"]
    assert data.label_names == ["bug"]
    assert_array_equal(data.X, [[1990, 0.5, 1], [np.nan, 0.25, 2]])


@pytest.mark.parametrize("encoding", ["cp1251", "gbk", "koi8-r"])
def test_another_encoding_is_warned_of_until_it_is_named(table, encoding):
    raw = "title,tags\nхлеб да соль,еда\n".encode(encoding)
    with pytest.warns(UserWarning, match="taken to be.*encoding="):
        table(raw)
    assert table(raw, encoding=encoding).label_names == ["еда"]


@pytest.mark.parametrize(
    "content, name, message",
    [
        ("id,tags\n", "t.csv", "no rows"),
        (",,\n,,\n", "t.csv", "no rows"),
        ('id,text,tags\n1,"a,b\n2,c,d\n', "t.csv", "line 2: a quote"),
        ('id,text,tags\n1,"a,b\n2,"c",d\n', "t.csv", "line 2: a quote"),
        ('id,tags\n1,a\n2,"b;', "t.csv", "line 3: a quote"),
        ("id,text,tags\n1,x,a,b\n2,y,a,c\n", "t.csv", "line 2: 4 cells"),
        ("id,tags\n1,a,b,c,d\n2,a,c,d,e\n", "t.csv", "line 2: 5 cells"),
        ("0.5,1,0\n0.7,0,1\n", "t.csv", "header_row=0"),
        (
            "red cat,a;b\nblue dog,a;c\nbig ox,b;c\nan ant,a\n",
            "t.csv",
            "header_row=",
        ),
        ('{"tags": ["a"]}\n{"tags": [', "t.jsonl", "line 2: not valid JSON"),
        ('{"tags": ["a"], "tags": []}', "t.jsonl", "twice"),
        ('["a"]\n', "t.jsonl", "one object"),
        ("id,text,tags\n1,a,b\n2,cut\nin two,c\n", "t.csv", "line 4.*break"),
        ('id,x,tags\n1,"p,a\n2,q,b\n3,5",c\n', "t.csv", "line 2.*quoting="),
        ("- title: Soup\n  tags: [a, b]\n", "t.txt", "YAML"),
        ("soup:\n  tags: [a, b]\n", "t.yml", "YAML"),
        (b"PAR1\x15\x04", "t.parquet", "Parquet"),
        ("{}\n", "t.jsonl", "no rows"),
        (b"PK\x03\x04 cut short", "t.xlsx", "not a readable xlsx"),
        (b"\xd0\xcf\x11\xe0 old", "t.xlsx", "old .xls"),
    ],
)
def test_damage_is_named(table, content, name, message):
    with pytest.raises(ValueError, match=message):
        table(content, name)


def test_the_header_can_be_named_or_absent(table):
    assert table("0.5,1,0\n0.7,0,1\n", header_row=0).Y.shape == (2, 2)
    data = table("a,b\nname,things\nx,p;q\n", header_row=2, tags="things")
    assert data.label_names == ["p", "q"]


@pytest.mark.parametrize("form", ["clean", "json lines", "xlsx"])
@pytest.mark.parametrize(
    "limit, value",
    [("MAX_TABLE_ROWS", 3), ("MAX_TAGS", 2), ("MAX_TABLE_CELLS", 10)],
)
def test_limits_are_kept(table, monkeypatch, form, limit, value):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(ValueError, match=f"limit of {value}"):
        table(FORMS.get(form) or workbook(a=ROWS))


def test_a_workbook_that_unpacks_too_far_is_refused(table, monkeypatch):
    stream = io.BytesIO(workbook(a=ROWS))
    with zipfile.ZipFile(stream, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", " " * 2**20)
    monkeypatch.setattr(limits, "MAX_BYTES", 2**20)
    with pytest.raises(ValueError, match="limit of 1 MiB unpacked"):
        table(stream.getvalue(), "t.xlsx")


@pytest.mark.parametrize("name", ["music.csv", "movies.csv"])
def test_real_files_have_their_known_figures(formats, name):
    expected = json.loads((formats / "expected.json").read_text())[name]
    data = datasets.read(formats / name)
    assert data.Y.shape == (expected["rows"], expected["labels"])
    assert data.Y.sum() == expected["label_positives_total"]
    assert data.label_names[:3] == expected["first_label_names"]
    if expected["sum_X"]:
        assert data.X.shape[1] == expected["features"]
        assert data.X.sum() == pytest.approx(expected["sum_X"])
    else:
        assert list(data.roles.values()) == ["id", "text", "tags"]
