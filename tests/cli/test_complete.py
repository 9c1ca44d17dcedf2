import csv
import json
import os
from collections import Counter
from pathlib import Path

import pytest

from mlnotes.suggestions import methods, outputs
from mlnotes.suggestions.demo import make_recipes


@pytest.fixture
def recipes(command):
    frame = make_recipes(150)
    saved = frame.drop(columns="true_tags")
    saved.assign(tags=frame.tags.str.join(";")).to_csv("in.csv", index=False)
    return frame.set_index("id")


@pytest.fixture
def no_work(monkeypatch):
    monkeypatch.setattr(methods, "complete", None)


def rows_of(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize("method", ["completer", "well", "mllrc"])
def test_each_method_finds_missing_tags(command, recipes, method):
    out = command(f"complete in.csv -o out.csv --top 2 --method {method}").out
    header, *rows = rows_of("out.csv")
    assert header == ["item", "tag", "score"]
    assert Counter(item for item, *_ in rows) == dict.fromkeys(
        recipes.index, 2
    )
    scores = [float(score) for *_, score in rows]
    assert scores == sorted(scores, reverse=True)
    assert not any(tag in recipes.tags[item] for item, tag, _ in rows)
    right = [tag in recipes.true_tags[item] for item, tag, _ in rows[:50]]
    assert sum(right) > (12 if method == "well" else 25)  # 4 by chance
    assert "Self-check" in out and "tag frequency" in out
    assert ("is a probability" in out) == (method == "completer")


def test_a_lower_keep_rate_adds_more(command, recipes):
    def total(option):
        command(f"complete in.csv -o out.csv --top 99 {option}")
        return sum(float(row[2]) for row in rows_of("out.csv")[1:])

    assert total("--keep-rate 0.9") < total("--keep-rate 0.5")
    assert total("--tags-per-item 3.5") < total("--tags-per-item 5")
    assert (
        "the mean now" in command("complete in.csv --tags-per-item 1", 1).err
    )
    refused = command("complete in.csv --method well --keep-rate 0.5", 1)
    assert "--method completer" in refused.err


def test_the_demo_needs_no_file_and_leaves_none(command):
    assert "clearly better" in command("complete --demo").out
    assert not os.listdir()


def test_standard_output_holds_only_the_table(command, recipes):
    done = command("complete in.csv -o - --top 1")
    assert len(done.out.splitlines()) == 151 and "Self-check" in done.err


SMALL = {
    "no_features.csv": "tags\n" + "a;b\nc;d\na\n" * 4,
    "two_rows.csv": "text,tags\nred cat,a\nblue dog,b\n",
    "one_tag.csv": "x,tags\n1.5,a\n2,\n3,a\n",
    "all_tags.csv": "x,tags\n1.5,a;b\n2,a;b\n3,a;b\n",
    "gaps.csv": "x,kind,a,b\n2,p,1,\n,q,0,1\n4,,1,0\n5,p,?,0\n",
    "table.txt": "x\ttags\n2\ta\n3\ta,b\n4\tb\n",
    "gaps.arff": "@relation 't: -C 2'\n@attribute a {0,1}\n@attribute b {0,1}"
    "\n@attribute x real\n@data\n{0 1,2 ?}\n{1 1,2 3}\n{0 1,1 ?,2 1}\n",
    "sparse.svm": "0,1 1:0.5\n1 2:3\n0 1:1\n",
}


@pytest.mark.parametrize("method", ["completer", "well", "mllrc"])
@pytest.mark.parametrize("name", SMALL)
def test_small_and_odd_files_work(command, name, method):
    Path(name).write_text(SMALL[name])
    command(
        f"complete {name} -o out.csv --completed all.csv --method {method}"
    )
    header, *rows = rows_of("out.csv")
    assert bool(rows) == (name != "all_tags.csv")
    assert all(1 <= int(item) < len(rows_of("all.csv")) for item, *_ in rows)


def test_suggestions_take_the_format_of_their_name(command, recipes):
    command("complete in.csv -o out.jsonl --top 1")
    first = json.loads(Path("out.jsonl").read_text().splitlines()[0])
    assert first["item"] in recipes.index and 0 < first["score"] <= 1


@pytest.mark.parametrize(
    "options, message",
    [
        ("-o in.csv", "overwrite an input"),
        ("-o folder/../in.csv", "overwrite an input"),
        ("--completed soft.csv", "overwrite an input"),
        ("--report hard.csv", "overwrite an input"),
        ("-o a.csv --completed ./A.csv", "overwrite the file of -o"),
        ("-o a.csv --report dangling", "overwrite the file of -o"),
        ("-o - --report -", "only one"),
        ("-o folder", "is a folder"),
        ("-o nowhere/a.csv", "no such folder"),
        ("-o a.parquet", "not as .parquet"),
        ("--report in.xml", ".html"),
    ],
)
def test_bad_outputs_are_refused_first(
    command, recipes, no_work, options, message
):
    os.mkdir("folder")
    os.symlink("in.csv", "soft.csv")
    os.symlink("a.csv", "dangling")
    os.link("in.csv", "hard.csv")
    before = sorted(os.listdir()), Path("in.csv").read_bytes()
    assert message in command(f"complete in.csv {options}", status=1).err
    assert (sorted(os.listdir()), Path("in.csv").read_bytes()) == before


def test_an_interruption_leaves_old_files_whole(command, recipes, monkeypatch):
    def interrupt(*args):
        raise KeyboardInterrupt

    monkeypatch.setattr(outputs, "render_report", interrupt)
    Path("out.csv").write_text("old")
    command("complete in.csv -o out.csv --report out.html", status=130)
    assert Path("out.csv").read_text() == "old"
    assert sorted(os.listdir()) == ["in.csv", "out.csv"]
