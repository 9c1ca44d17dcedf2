"""Decisions, a second file, and what the command says that it assumed."""

import csv
import json
import os
import sys
from pathlib import Path

import pandas as pd
import pytest

from mlnotes import datasets
from mlnotes.completion.mechanisms import MECHANISMS
from mlnotes.suggestions import methods
from mlnotes.suggestions.demo import make_recipes


@pytest.fixture
def recipes(command):
    frame = make_recipes(260).assign(tags=lambda f: f.tags.str.join(";"))
    table = frame.drop(columns="true_tags")
    table[:200].to_csv("in.csv", index=False)
    table[200:].drop(columns="tags").to_csv("new.csv", index=False)
    return frame.set_index("id")


def read(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def pairs(path):
    table = read(path)
    if "tag" in table:
        return set(zip(table["item"], table["tag"], strict=True))
    cells = zip(table["id"], table["tags"], strict=True)
    return {(i, tag) for i, cell in cells for tag in cell.split(";") if tag}


def answer(path, recipes):
    """Fill in the column of decisions; return the accepted and rejected."""
    table = read(path)
    right = [
        t in recipes.true_tags[i] for i, t in table[["item", "tag"]].values
    ]
    table["decision"] = ["yes" if each else "No" for each in right]
    table.to_csv(path, index=False)
    asked = list(zip(table["item"], table["tag"], strict=True))
    accepted = {cell for cell, each in zip(asked, right, strict=True) if each}
    return accepted, set(asked) - accepted


def said(done):
    return " ".join(done.out.split())


@pytest.mark.parametrize("new", ["", "--new new.csv"])
def test_answers_are_obeyed_and_calibrate(command, recipes, new):
    first = command(f"complete in.csv {new} --ask 100 -o ask.csv")
    accepted, rejected = answer("ask.csv", recipes)
    assert len(accepted | rejected) == 100 and "cautious guess" in said(first)
    second = command(
        f"complete in.csv {new} --decisions ask.csv -o out.csv --top 99 "
        "--completed all.csv --threshold 0.001"
    )
    assert "calibrated by your 100 decisions" in said(second)
    assert ("still missing" in said(second)) == (not new)
    assert accepted <= pairs("all.csv") and not rejected & pairs("all.csv")
    assert not (accepted | rejected) & pairs("out.csv")


@pytest.mark.parametrize("method", ["completer", "well", "mllrc"])
def test_a_column_typed_into_the_suggestions_works(command, recipes, method):
    command(f"complete in.csv -o out.csv --method {method} --no-self-check")
    table = read("out.csv")
    table["Decision"] = ["y", "reject", "?"] + [""] * (len(table) - 3)
    # A spreadsheet has made numbers of the ids.
    table.assign(item=table["item"].astype(int)).to_excel("out.xlsx")
    command(
        f"complete in.csv --method {method} --decisions out.xlsx "
        "--completed all.csv --no-self-check"
    )
    yes, no = map(tuple, table[["item", "tag"]].values[:2])
    assert yes in pairs("all.csv") and no not in pairs("all.csv")


def test_the_later_answer_counts_and_no_tag_is_removed(command, recipes):
    Path("a.csv").write_text("item,tag,decision\n001,grill,1\n002,rice,1\n")
    kept = recipes.tags["003"].split(";")[0]
    Path("b.csv").write_text(f"item,tag,decision\n001,grill,0\n003,{kept},0\n")
    done = command(
        "complete in.csv --decisions a.csv --decisions b.csv "
        "--completed all.csv"
    )
    assert "no tag is ever removed" in done.out
    assert {("002", "rice"), ("003", kept)} <= pairs("all.csv")
    assert ("001", "grill") not in pairs("all.csv") - pairs("in.csv")


@pytest.mark.parametrize(
    "content, message",
    [
        ("item,tag,score\n001,rice,0.5", "no column 'decision'"),
        ("item,tag,decision\n001,rice,x", "line 2: the decision 'x'"),
        ("item,tag,decision\n001,rice,\n,rice,no", "3: this decision lacks"),
        (
            "item,tag,decision,key\n1,rice,no,kabcdefg--abc",
            "2: the key is cut",
        ),
        ("001,rice,yes", "no header with item and tag"),
    ],
)
def test_bad_decisions_name_the_line(command, recipes, content, message):
    Path("d.csv").write_text(content)
    assert message in command("complete in.csv --decisions d.csv", 1).err


def test_answers_whose_item_or_tag_is_gone_are_set_aside(command, recipes):
    Path("d.csv").write_text(
        "item,tag,decision\n999,rice,no\n002,rice,yes\n998,rice,no\n1,rise,1"
    )
    out = command("complete in.csv --decisions d.csv --completed all.csv").out
    assert "set aside 2 answers whose item is gone" in out
    assert "1 answer whose tag is gone ('rise', on line 5)" in out
    assert ("002", "rice") in pairs("all.csv")


QUICK = "--no-self-check --threshold 0.9999999"


@pytest.mark.parametrize(
    "ids, options",
    [
        (None, "--ask 60"),
        (None, "--top 1"),
        ("row numbers", "--top 1"),
        (None, "--ask 60 --new part.csv"),
    ],
)
def test_answers_follow_a_file_that_is_sorted(command, recipes, ids, options):
    def save(table, path):
        numbers = {"id": range(1, len(table) + 1)} if ids else {}
        table.assign(**numbers).to_csv(path, index=False)

    table = read("in.csv").drop(columns="id").drop_duplicates("title")
    save(table, "in.csv")
    save(table := table[100:] if "--new" in options else table, "part.csv")
    command(f"complete in.csv {options} -o ask.csv {QUICK}")
    asked = read("ask.csv")[:60].assign(decision=["yes", "no"] * 30)
    asked.drop(columns="text", errors="ignore").to_csv("ask.csv", index=False)
    titles = table.title.to_numpy()[asked["item"].astype(int) - 1]

    first = pd.DataFrame([["A new stew", "5", "comfort"]], columns=list(table))
    save(pd.concat([first, table.sort_values("title")]), "part.csv")
    start = "in.csv --new part.csv" if "--new" in options else "part.csv"
    command(
        f"complete {start} --decisions ask.csv --completed all.csv {QUICK}"
    )
    assert gained("part.csv") == set(
        zip(titles[::2], asked.tag[::2], strict=True)
    )


def gained(path):
    """The titles and tags that all.csv has, and the file at the path lacks."""
    rows = zip(read(path).itertuples(), read("all.csv")["tags"], strict=True)
    return {
        (row.title, tag)
        for row, tags in rows
        for tag in set(tags.split(";")) - {"", *row.tags.split(";")}
    }


@pytest.mark.parametrize("has_ids", [False, True])
def test_questions_without_keys_follow_their_text(command, recipes, has_ids):
    table = read("in.csv")[["id"] * has_ids + ["title", "tags"]]
    lines = [(k + 1, "rice", 0.5, "yes", table.title[k]) for k in range(4)]
    columns = ["item", "tag", "score", "decision", "text"]
    pd.DataFrame(lines, columns=columns).to_csv("ask.csv", index=False)
    expected = {(table.title[k], "rice") for k in range(4)}

    def run(changed):
        changed.to_csv("in.csv", index=False)
        line = "complete in.csv --decisions ask.csv --completed all.csv"
        return command(f"{line} {QUICK}").out, gained("in.csv")

    moved = table[:0:-1]
    out, found = run(moved.assign(id=range(1, 200)) if has_ids else moved)
    assert found == expected - {(table.title[0], "rice")}
    assert "set aside 1 answer" in out
    out, found = run(table.replace(table.title[0], "Edited"))
    assert (("Edited", "rice") in found) == has_ids == ("aside" not in out)


def test_bare_row_numbers_are_refused_if_the_rows_moved(command, recipes):
    table = read("in.csv").drop(columns="id")
    table.to_csv("in.csv", index=False)
    command(f"complete in.csv -o out.csv {QUICK}")
    asked = read("out.csv")[:60].drop(columns="key").assign(decision="no")
    asked.to_csv("d.csv", index=False)
    command(f"complete in.csv --decisions d.csv {QUICK}")
    table.sort_values("title").to_csv("in.csv", index=False)
    assert "have moved" in command("complete in.csv --decisions d.csv", 1).err


def test_a_copied_line_means_the_item_that_it_names(command, recipes):
    command(f"complete in.csv --ask 5 -o ask.csv {QUICK}")
    asked = read("ask.csv")
    asked.loc[5] = asked.loc[0].to_dict() | {"item": "002", "tag": "rice"}
    asked.assign(decision=[""] * 5 + ["yes"]).to_csv("ask.csv", index=False)
    command(f"complete in.csv --decisions ask.csv --completed all.csv {QUICK}")
    assert pairs("all.csv") - pairs("in.csv") == {("002", "rice")}


@pytest.mark.parametrize(
    "name, option, column",
    [
        ("ask.csv", "--ask 50 -o", "decision"),
        ("ask.xlsx", "--ask 50 -o", "Decision"),
        ("ask.jsonl", "--completed", "decision"),
        ("ask.tsv.gz", "--report", "decision"),
        ("out.csv", "-o", "right?"),
        ("out.csv", "-o", ""),
    ],
)
def test_a_file_with_answers_is_never_replaced(
    command, recipes, monkeypatch, name, option, column
):
    def save(words):
        table = pd.DataFrame({"item": [1, 2], "tag": "rice", "score": 0.5})
        table[column] = words
        if name.endswith("xlsx"):
            table.to_excel(name, startrow=2, index=False)
        elif name.endswith("jsonl"):
            table.to_json(name, orient="records", lines=True)
        else:
            table.to_csv(name, sep="\t" if "tsv" in name else ";", index=False)
        return Path(name).read_bytes()

    def answer_meanwhile(*args, **options):
        typed.append(save(["", "no"]))
        return methods.complete(*args, **options)

    line = f"complete in.csv {option} {name} {QUICK}"
    empty = save("")
    command(line)
    assert Path(name).read_bytes() != empty

    monkeypatch.setattr("mlnotes.cli.complete.complete", answer_meanwhile)
    typed = []
    for _ in ("at the end", "before the work"):
        assert "holds answers" in command(line, status=1).err
        assert [Path(name).read_bytes()] == typed
    assert sorted(os.listdir()) == sorted(["in.csv", "new.csv", name])


def test_a_tag_may_be_written_as_in_its_cell(command):
    cells = ["[a];[b]", "[b]", "[c];[a]", "[c];[b]"] * 3
    pd.DataFrame({"tags": cells}).to_csv("t.csv", index=False)
    Path("d.csv").write_text("item,tag,decision\n2,[c],yes\n")
    command("complete t.csv --decisions d.csv --completed done.csv")
    assert read("done.csv").tags[1] == "[b];[c]"


def test_answers_with_a_slip_are_not_replaced_either(command, recipes):
    Path("d.csv").write_text('item,tag,decision\n1,"rice,yes\n2,rice,no\n')
    assert "holds answers" in command("complete in.csv -o d.csv", 1).err


def test_decisions_may_be_empty_and_are_never_overwritten(command, recipes):
    Path("d.csv").write_text("item,tag,decision\r\n", "utf-8-sig")
    command("complete in.csv --decisions d.csv")
    err = command("complete in.csv --decisions d.csv -o d.csv", 1).err
    assert "overwrite an input" in err


def test_a_second_file_gets_a_column_of_tags(command, recipes):
    done = command("complete in.csv --new new.csv --completed all.csv")
    assert "60 items to tag" in done.out and "for no tags" in done.out
    assert read("all.csv").drop(columns="tags").equals(read("new.csv"))
    added = pairs("all.csv")
    right = sum(tag in recipes.true_tags[i] for i, tag in added)
    assert right > 0.9 * len(added) > 100


@pytest.mark.parametrize("suffix", ["xlsx", "jsonl", "tsv"])
def test_the_second_file_may_differ_in_form(command, recipes, suffix):
    command("complete in.csv --new new.csv -o plain.csv")
    table = read("new.csv").iloc[:, ::-1].assign(extra="x")
    table.to_excel("new.xlsx", index=False)
    table.to_json("new.jsonl", orient="records", lines=True)
    table.to_csv("new.tsv", sep="\t", index=False)
    command(
        f"complete in.csv --new new.{suffix} -o b.csv --completed c.{suffix}"
    )
    assert read("b.csv").iloc[:, :3].equals(read("plain.csv").iloc[:, :3])
    assert datasets.read(f"c.{suffix}").Y.sum() > 100


def test_new_items_keep_the_tags_that_they_have(command, recipes):
    Path("new.csv").write_text(
        "id,title,minutes,tags\n7,Grilled cod bowl with lime,,Fish;novel\n"
        "8,Baked beef lasagne with sage,50,NA\n"
    )
    command("complete in.csv --new new.csv --completed all.csv -o out.csv")
    assert {("7", "Fish"), ("7", "novel")} <= pairs("all.csv")
    assert ("8", "italian") in pairs("all.csv")
    assert not {("7", "fish"), ("8", "novel")} & pairs("out.csv")


def test_new_json_items_get_lists_like_the_first_files(command, recipes):
    frame = make_recipes(200).drop(columns="true_tags")
    frame.to_json("in.jsonl", orient="records", lines=True)
    read("new.csv").to_json("new.jsonl", orient="records", lines=True)
    command("complete in.jsonl --new new.jsonl --completed all.json")
    records = json.loads(Path("all.json").read_text())
    assert {type(record.get("tags", [])) for record in records} == {list}


@pytest.mark.parametrize(
    "tagged, new",
    [
        ("__label__a red cat\n__label__b blue dog\n" * 30, "blue dog\n"),
        ("0 1:1\n1 2:1\n" * 30, "0 1:1\n 2:1\n"),
    ],
)
def test_other_formats_take_a_second_file(command, tagged, new):
    Path("a.txt").write_text(tagged)
    Path("b.txt").write_text(new)
    command("complete a.txt --new b.txt -o out.csv")
    with open("out.csv") as file:
        assert next(csv.DictReader(file))["tag"] in ("b", "1")


def test_a_missing_feature_is_named_with_an_option_that_works(
    command, recipes
):
    read("in.csv").assign(cook=["p", "q"] * 100).to_csv("in.csv", index=False)
    read("new.csv").drop(columns="minutes").to_csv("new.csv", index=False)
    err = command("complete in.csv --new new.csv", 1).err
    assert "--ignore 'minutes,cook'" in err
    command("complete in.csv --new new.csv --ignore minutes,cook")


def test_a_backlog_is_counted_checked_and_tagged(command, recipes):
    table = read("in.csv")
    table.loc[100:, "tags"] = ""
    table.to_csv("in.csv", index=False)
    late = set(table["id"][100:])

    def added(option):
        out = said(command(f"complete in.csv --completed all.csv {option}"))
        return out, sum(i in late for i, _ in pairs("all.csv"))

    out, count = added("")
    assert f"{sum(table['tags'] == '')} items have no tag" in out
    assert "Assumed: nobody has looked" in out and "for no tags" in out
    assert count > len(late)
    out, fewer = added("--untagged checked")
    assert "may truly have none" in out and fewer < count / 3


@pytest.mark.parametrize("name", [n for n in MECHANISMS if n != "auto"])
def test_a_named_mechanism_is_said_back(command, recipes, name):
    out = said(
        command(f"complete in.csv --missingness {name} --no-self-check")
    )
    how = MECHANISMS[name].description.replace("label", "tag")
    assert f"{how} (as given)" in out
    assert "Self-check" not in out


@pytest.mark.parametrize(
    "options, message",
    [
        ("--exclude-tags grils", "did you mean 'grill'"),
        ("--exclude-tags *", "leaves no tag"),
        ("--embed model --ignore title", "needs a column of text"),
        ("--zeros-mean-no", "nothing to suggest"),
        ("--method well --new new.csv", "--new is for --method completer"),
        ("--method well --ask 5", "--ask is for --method completer"),
    ],
)
def test_options_that_cannot_work_say_why(command, recipes, options, message):
    assert message in command(f"complete in.csv {options}", 1).err


def test_embeddings_say_what_to_install(command, recipes, monkeypatch):
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    err = command("complete in.csv --embed model -q", 1).err
    assert 'pip install ".[embed]"' in err


def test_questions_show_the_present_tags(command, recipes):
    command(f"complete in.csv --ask 20 -o ask.csv {QUICK}")
    asked, tags = read("ask.csv"), read("in.csv").set_index("id").tags
    assert asked["item"].nunique() == 20 and asked.present.any()
    for item, present in zip(asked["item"], asked.present, strict=True):
        assert set(present.split("; ")) == set(tags[item].split(";"))
