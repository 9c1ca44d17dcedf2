"""What other programs export is read as it was meant, or refused."""

import json

import pytest
from numpy.testing import assert_array_equal

MEANT = [{"sea", "sun"}, {"sun"}, set()]


@pytest.mark.parametrize(
    "header", ["Labels,Labels,Labels", "Tag 1,Tag 2,Tag 3", "tags/0,tags/1,"]
)
def test_tags_spread_over_columns_are_joined(table, tags_of, header):
    data = table(f"title,{header}\nA b,sea,sun,\nC d,sun,,\nE f,,,\n")
    assert tags_of(data) == MEANT
    assert data.feature_names == ["title"]


def test_any_columns_can_be_named_as_tags(table, tags_of):
    data = table("id,p,q\n1,sea,sun\n2,,sun\n3,,\n", tags="p,q")
    assert tags_of(data) == MEANT


@pytest.mark.parametrize(
    "main, other",
    [("Tags", "Categories"), ("Bookshelves", "Bookshelves with positions")],
)
def test_the_main_column_of_tags_needs_no_flag(table, tags_of, main, other):
    data = table(f"id,{other},{main}\n1,a|b,sea|sun\n2,b|c,sun\n3,a,\n")
    assert tags_of(data) == MEANT


@pytest.mark.parametrize(
    "cells",
    [
        ["{'sea', 'sun'}", "{'sun'}", "set()"],
        ["['sea', 'sun']", "['sun']", "nan"],
        ["c('sea', 'sun')", "sun", "character(0)"],
        ["sea,sun", "sun", r"\N"],
    ],
)
def test_a_programs_word_for_nothing_is_no_tag(table, tags_of, cells):
    rows = [f"{i}\t{cell}\n" for i, cell in enumerate(cells)]
    assert tags_of(table("id\ttags\n" + "".join(rows), "t.tsv")) == MEANT


def test_hashtags_need_no_spaces(table, tags_of):
    data = table("id,tags\n1,#sea#sun\n2,#C# #sun\n")
    assert tags_of(data) == [{"#sea", "#sun"}, {"#C#", "#sun"}]


def test_turkish_and_german_capitals_are_the_same_tag(table):
    small, capital = "ılık;şiir;Straße", "ILIK;ŞİİR;STRASSE"
    data = table(f"id,tags\n1,{small}\n2,{capital}\n3,kır;kir\n")
    assert data.label_names == ["Straße", "kir", "kır", "ılık", "şiir"]
    assert_array_equal(data.Y[0], data.Y[1])


@pytest.mark.parametrize(
    "encoding, tags",
    [("cp1254", ["ılık", "şiir"]), ("cp1250", ["mąka", "żółty"])],
)
def test_turkish_and_polish_are_not_garbled_silently(table, encoding, tags):
    raw = f"id,tags\n1,{';'.join(tags)}\n2,{tags[0]}\n".encode(encoding)
    with pytest.warns(UserWarning, match="taken to be.*encoding="):
        table(raw)
    assert table(raw, encoding=encoding).label_names == tags


@pytest.mark.parametrize("tag", ["það þýðir á íslensku", "¿qué?", "5 m³"])
def test_windows_1252_is_not_taken_for_them(table, tag):
    raw = f"id,tags\n1,a;{tag}\n".encode("cp1252")
    with pytest.warns(UserWarning, match="cp1252"):
        assert tag in table(raw).label_names


def test_a_survey_ticks_with_the_columns_name(table, tags_of):
    assert tags_of(table("id,sea,sun\n1,sea,sun\n2,,sun\n3,,\n")) == MEANT


def test_joined_files_may_each_have_a_byte_order_mark(table):
    part = '\ufeff"id",tags\n{},sea;sun\n'
    assert table(part.format(1) + part.format(2)).ids == ["1", "2"]


def test_items_inside_one_json_object(table, tags_of):
    items = [{"tags": sorted(tags), "title": "A b"} for tags in MEANT]
    text = json.dumps({"count": 3, "items": items})
    assert tags_of(table(text, "t.json")) == MEANT


@pytest.mark.parametrize(
    "name, option", [("movieId", "categorical"), ("title", "text")]
)
def test_a_row_for_each_tag_is_not_taken_for_items(table, name, option):
    text = f"{name},tag\na,sea\na,sun\nb,sun\nb,sky\nc,sea\n"
    with pytest.raises(ValueError, match=f"each tag.*{option}='{name}'"):
        table(text)
    assert table(text, **{option: name}).Y.shape == (5, 3)


def test_a_saved_web_page_is_named(table):
    with pytest.raises(ValueError, match="web page"):
        table("<!DOCTYPE html>\n<p>Sign in, please</p>\n")


def test_a_full_stop_after_a_known_tag_makes_no_new_one(table):
    data = table("id,tags\n1,fish;etc.\n2,cod;fish.\n3,fish\n")
    assert data.label_names == ["cod", "etc.", "fish"]
    assert_array_equal(data.Y[:, 2], [1, 1, 1])


def test_an_array_may_stand_in_a_code_fence(table, tags_of):
    items = json.dumps(
        [{"id": k, "tags": sorted(t)} for k, t in enumerate(MEANT)]
    )
    assert tags_of(table(f"```json\n{items}\n```\n", "t.json")) == MEANT
