"""The completed table is the user's table with tags added, and no more."""

import io
import json
import re
import zipfile

import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from mlnotes import datasets
from mlnotes.datasets.input_file import InputFile
from mlnotes.datasets.reading import read_file
from mlnotes.datasets.tables.completed import completed_format, write_completed


@pytest.fixture
def completed(tmp_path):
    def write(content, added, name="t.csv", kind="csv", **options):
        raw = content if isinstance(content, bytes) else content.encode()
        (tmp_path / name).write_bytes(raw)
        data, reading = read_file(
            InputFile(tmp_path / name, options.pop("encoding", None)),
            **options,
        )
        stream = io.BytesIO()
        kind = completed_format(f"out.{kind}", reading)
        write_completed(stream, kind, data, reading, sparse.csr_array(added))
        return stream.getvalue()

    return write


def test_all_but_the_new_tags_stays_as_written(completed):
    text = (
        "Café list\r\nid;note;price;day;tags\r\n"
        '007;"a;\nb";-1,50;01.02.2024;c++, NA\r\n008;NA;2;;C++\r\n'
    )
    out = completed(text.encode("cp1252"), [[0, 0], [1, 0]], ignore="note")
    assert out == text.replace(";C++", ";C++, NA").encode("cp1252")


def test_spread_tags_fill_empty_cells_before_the_last(completed):
    out = completed(
        "id,tag1,tag2\n1,a,b\n2,c,\n3,,\n", [[0, 0, 1], [1, 0, 0], [1, 1, 0]]
    )
    assert out == b"id,tag1,tag2\n1,a,b;c\n2,c,a\n3,a,b\n"


def test_a_word_for_nothing_gives_way_to_the_new_tags(completed):
    out = completed("id,tags\n1,a;b\n2,\\N\n", [[0, 0], [1, 0]])
    assert out == b"id,tags\n1,a;b\n2,a\n"


def test_a_survey_is_ticked_with_each_columns_name(completed):
    out = completed("id,Car,Bike\n1,Car,\n2,,Bike\n", [[0, 1], [0, 0]])
    assert out == b"id,Car,Bike\n1,Car,Bike\n2,,Bike\n"


def test_label_columns_keep_their_words_and_gaps(completed):
    out = completed("x,a,b\n2,Yes,\n3,no,?\n4,,no\n", [[0, 1], [1, 0], [0, 0]])
    assert out == b"x,a,b\n2,Yes,Yes\n3,Yes,?\n4,,no\n"


def test_a_splice_guards_only_a_formula_that_it_would_make(completed):
    text = "id,@text,tags\n1,+44 20 7946 0000,a;=b\n2,- first,\n"
    assert completed(text, [[0, 0], [1, 0]]) == f"{text[:-1]}'=b\n".encode()
    text = "id,tags\n1,@a;@b\n2,\n"
    assert completed(text, [[0, 0], [1, 0]]) == f"{text[:-1]}@a\n".encode()


def test_no_cell_of_another_format_is_a_formula(completed):
    text = "id,@text,tags\n-1,=A1,+a\n2,-2+3,\n"
    out = completed(text, [[0], [1]], kind="tsv").replace(b"\t", b",")
    assert out == b"id,'@text,tags\n-1,'=A1,'+a\n2,'-2+3,'+a\n"
    book = openpyxl.load_workbook(
        io.BytesIO(completed(text, [[0], [1]], kind="xlsx"))
    )
    assert {cell.data_type for row in book.active for cell in row} == {"s"}
    assert book.active["B2"].value == "=A1"


def test_json_keeps_its_types_and_other_keys(completed):
    records = [
        {"id": 1, "meta": {"x": [1, None]}, "tags": ["a"]},
        {"id": 2, "tags": ["b"]},
        {"id": 3},
    ]
    text = "\n".join(map(json.dumps, records))
    out = completed(text, [[0, 1], [0, 0], [1, 0]], "t.jsonl", "jsonl")
    records[0]["tags"], records[2]["tags"] = ["a", "b"], ["a"]
    assert list(map(json.loads, out.splitlines())) == records
    text = '{"a": true, "b": 0}\n{"a": false, "b": 1}\n'
    out = completed(text, [[0, 1], [1, 0]], "t.jsonl", "jsonl")
    assert out == b'{"a": true, "b": 1}\n' * 2


def test_a_workbook_keeps_its_sheets_and_formats(completed):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for row in [
        ["Posts"],
        [],
        ["id", "x", "tags"],
        [7, 1.5, "a"],
        [8, 2, "b"],
    ]:
        book.active.append(row)
    book.active["A4"].number_format = "000"
    book.create_sheet("notes")["A1"] = "Keep me"
    book.save(stream)
    out = completed(stream.getvalue(), [[0, 1], [0, 0]], "t.xlsx", "xlsx")
    book = openpyxl.load_workbook(io.BytesIO(out))
    assert [cell.value for cell in book.active[4]] == [7, 1.5, "a;b"]
    assert book.active["A4"].number_format == "000"
    assert book["notes"]["A1"].value == "Keep me"


@pytest.mark.parametrize("kind", ["csv", "tsv", "xlsx", "jsonl", "json"])
def test_every_format_is_read_back(completed, tmp_path, kind):
    text = 'id,text,tags\n007,"p, ""q""\rr",=a|c++\n008,s t,No\n'
    path = tmp_path / f"out.{kind}"
    path.write_bytes(completed(text, [[0, 1, 0], [1, 0, 0]], kind=kind))
    data = datasets.read(path)
    assert (data.ids, data.label_names) == (
        ["007", "008"],
        ["=a", "No", "c++"],
    )
    assert_array_equal(data.Y, [[1, 1, 1], [1, 1, 0]])
    assert data.X["text"][0].split() == ["p,", '"q"', "r"]


def test_a_table_away_from_the_corner_is_edited_in_place(completed):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for i, row in enumerate([["a", "b"], [True, 0], [False, 1]], 3):
        for j, value in enumerate(row, 2):
            book.active.cell(i, j, value)
    book.save(stream)
    out = completed(stream.getvalue(), [[0, 1], [1, 0]], "t.xlsx", "xlsx")
    sheet = openpyxl.load_workbook(io.BytesIO(out)).active
    assert sheet["B5"].value is True and sheet["C4"].value == 1


def test_other_formats_become_a_table(completed):
    out = completed("0 1:0.125\n1 2:3\n", [[0, 1], [0, 0]], "t.svm")
    assert out.splitlines()[1:] == [b"1,0.125,0,1,1", b"2,0,3,0,1"]


@pytest.mark.parametrize(
    "name, before, after",
    [
        ("t.csv", '"id","x","tags"\n1, "p","a"\n2,"","b"\n', '"b;a"\n'),
        (
            "t.csv",
            'id,x,tags\r\n1,"p ""q""\nr",a\r\n2,5" nail,b\r\n',
            "b;a\r\n",
        ),
        ("t.tsv", 'id\tx\ttags\n1\t"p" q\ta\n2\t"r\tb\n', "b;a\n"),
    ],
)
def test_untouched_cells_keep_their_quoting(completed, name, before, after):
    out = completed(before, [[0, 0], [1, 0]], name, name[2:]).decode()
    assert out == re.sub(r'"?b"?\s*$', after, before)


def test_fasttext_lines_keep_their_words_and_places(completed):
    text = "__label__a  one\ntwo __label__b\nthree\n"
    out = completed(text, [[0, 1], [1, 0], [1, 1]], "t.txt", "txt")
    assert out.decode().splitlines() == [
        "__label__a __label__b  one",
        "two __label__b __label__a",
        "__label__a __label__b three",
    ]


def test_a_cell_that_would_be_misread_is_refused(completed):
    text = 'id,tags\n1,a (b\n2,c)\n3,"d,e"\n'
    with pytest.raises(ValueError, match="line 2.*read back differently"):
        completed(text, [[0, 1, 0, 0], [0] * 4, [0] * 4])


@pytest.mark.parametrize(
    "encoding, guess",
    [("cp1251", "cp1252"), ("utf-8", "cp1252"), ("gbk", "cp1251")],
)
def test_a_wrong_encoding_damages_nothing(completed, encoding, guess):
    tag = {"cp1251": "хлеб", "utf-8": "día-déjà", "gbk": "面包"}[encoding]
    text = f"id,tags\n1,{tag};a\n2,a\n"
    out = completed(text.encode(encoding), [[0, 0], [0, 1]], encoding=guess)
    assert out == f"{text[:-1]};{tag}\n".encode(encoding)


def test_utf8_with_a_stray_byte_keeps_its_accents(completed):
    raw = "id,text,tags\n1,été,voilà;a\n2,crème ".encode() + b"\xe9,a\n"
    out = completed(raw, [[0, 0], [0, 1]])
    assert out == raw[:-1] + ";voilà\n".encode()


def test_spark_escapes_its_quotes_with_a_backslash(completed):
    text = 'id,tags\n1,"[\\"a\\",\\"b\\"]"\n2,"[\\"a\\"]"\n'
    out = completed(text, [[0, 0], [0, 1]])
    assert out.splitlines()[2][1:] == out.splitlines()[1][1:]


def test_json_gains_keys_in_place(completed):
    text = (
        '{"x": 1.10, "cats": {"a": 1.0, "b": 0.0}}\n'
        '{"x": 2E1, "cats": {}}\n{"x": 3, "cats": null}\n{"x": 4}\n'
    )
    out = completed(
        text,
        [[0, 0], [1, 1], [1, 0], [0, 1]],
        "t.jsonl",
        "jsonl",
        labels="cats.*",
    )
    assert out.decode().splitlines()[1:] == [
        '{"x": 2E1, "cats": {"a": 1.0, "b": 1.0}}',
        '{"x": 3, "cats": {"a": 1.0}}',
        '{"x": 4, "cats": {"b": 1.0}}',
    ]


def test_an_array_becomes_lines_with_all_its_digits(completed):
    record = '{\n "x": 0.12345678901234567890,\n "tags": ["%s"]\n}'
    text = f"[{record % 'a'},{record % 'b'}]"
    out = completed(text, [[0, 0], [0, 0]], "t.json", "jsonl")
    assert out.startswith(b'{ "x": 0.12345678901234567890, "tags": ["a"] }\n')


def spreadsheet(rows, merged=None):
    """A workbook whose formulas have saved values, and with a drawing."""
    book, stream, saved = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    if merged:
        book.active.merge_cells(merged)
    book.save(stream)
    with zipfile.ZipFile(stream) as old, zipfile.ZipFile(saved, "w") as new:
        for name in old.namelist():
            xml = re.sub(
                rb"</f><v ?/>|</f><v></v>", b"</f><v>7</v>", old.read(name)
            )
            new.writestr(name, xml)
        new.writestr("xl/drawings/drawing1.xml", "<box>Keep me</box>")
    return saved.getvalue()


def test_a_workbook_keeps_every_other_part_and_cell(completed):
    rows = [["id", "tags", "x"], [1, "a<b;c", "=A2+6"], [2, None, "=A3+5"]]
    raw = spreadsheet(rows)
    assert completed(raw, [[0, 0], [0, 0]], "t.xlsx", "xlsx") == raw
    out = completed(raw, [[0, 0], [1, 0]], "t.xlsx", "xlsx")
    old, new = (zipfile.ZipFile(io.BytesIO(each)) for each in (raw, out))
    assert old.namelist() == new.namelist()
    for name in old.namelist():
        assert re.sub(rb'<c r="B3".*?</c>', b"", new.read(name)) == old.read(
            name
        )
    assert pd.read_excel(io.BytesIO(out)).values.tolist()[1] == [2, "a<b", 7]


def test_a_tag_is_not_hidden_in_a_merged_cell(completed):
    raw = spreadsheet([["id", "tags"], [1, "a"], [2, None]], "B2:B3")
    out = completed(raw, [[0], [1]], "t.xlsx", "xlsx")
    assert openpyxl.load_workbook(io.BytesIO(out)).active["B3"].value == "a"


def test_a_tag_does_not_replace_a_formula(completed):
    raw = spreadsheet([["id", "tags"], [1, "a"], [2, "=A3+5"]])
    with pytest.raises(ValueError, match="B3 holds a formula"):
        completed(raw, [[0, 0], [0, 1]], "t.xlsx", "xlsx")
