import csv
import json
import os
import re
import signal
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from mlnotes import LabelCompleter, datasets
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
    assert sum(right) > 25  # 4 by chance
    assert "Self-check" in out and "tag frequency" in out
    assert ("cautious guess" in out) == (method == "completer")


def test_a_lower_keep_rate_adds_more(command, recipes):
    def total(option):
        command(f"complete in.csv -o out.csv --top 99 {option}")
        return sum(float(row[2]) for row in rows_of("out.csv")[1:])

    assert total("--keep-rate 0.9") < total("--keep-rate 0.5")
    assert total("--tags-per-item 3.5") < total("--tags-per-item 5")
    assert (
        "the mean now" in command("complete in.csv --tags-per-item 1", 1).err
    )
    refused = command("complete in.csv --method mllrc --keep-rate 0.5", 1)
    assert "--method completer" in refused.err


def test_the_demo_needs_no_file_and_leaves_none(command):
    said = " ".join(command("complete --demo").out.split())
    assert "clearly better" in said and said.count("harder to find") == 1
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
    if os.name == "posix":
        os.symlink("in.csv", "soft.csv")
        os.symlink("a.csv", "dangling")
    elif "soft.csv" in options or "dangling" in options:
        pytest.skip("needs symlinks")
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


@pytest.mark.parametrize("failing", range(3))
def test_a_full_disk_replaces_no_output(
    command, recipes, monkeypatch, failing
):
    calls = iter(range(3))

    def fsync(descriptor):
        if next(calls) == failing:
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    names = ["a.csv", "b.csv", "c.html"]
    for name in names:
        Path(name).write_text("old")
    line = "complete in.csv -o a.csv --completed b.csv --report c.html"
    err = command(line, status=1).err
    assert [Path(name).read_text() for name in names] == ["old"] * 3
    assert f"{names[failing]} cannot be written (No space" in err
    assert sorted(os.listdir()) == [*names, "in.csv"]


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
@pytest.mark.slow
def test_a_signal_leaves_no_draft(recipes, name):
    code = (
        "import os, signal, sys; from mlnotes.cli import main\n"
        f"signal.signal(signal.{name}, signal.SIG_DFL)\n"
        f"os.fsync = lambda _: signal.raise_signal(signal.{name})\n"
        "sys.exit(main('complete in.csv -o a.csv --completed b.csv'.split()))"
    )
    done = subprocess.run([sys.executable, "-c", code], check=False)
    assert os.listdir() == ["in.csv"]
    assert done.returncode == 128 + getattr(signal, name)


@pytest.mark.skipif(os.name != "posix", reason="needs file modes")
@pytest.mark.parametrize("private", ["in.csv", "d.csv"])
def test_outputs_are_as_private_as_the_inputs(command, recipes, private):
    Path("d.csv").write_text("item,tag,decision\n")
    os.chmod(private, 0o600)
    command(
        "complete in.csv --decisions d.csv --no-self-check "
        "-o a.csv --completed b.csv --report c.html"
    )
    names = "a.csv", "b.csv", "c.html"
    assert {os.stat(name).st_mode & 0o777 for name in names} == {0o600}


def pairs_of(path):
    data = datasets.read(path)
    return {(data.ids[i], data.label_names[k]) for i, k in np.argwhere(data.Y)}


@pytest.mark.parametrize("given", ["", "0.05", "0.8", "f1"])
def test_the_threshold_decides_every_output(command, recipes, given):
    data = datasets.read("in.csv")
    model = LabelCompleter().fit(data.X, data.Y, label_names=data.label_names)
    cut = model.threshold_ if given == "f1" else float(given or 0.5)
    expected = {
        (data.ids[i], data.label_names[k])
        for i, k in np.argwhere(model.scores_ > cut)
    }
    out = command(
        "complete in.csv -o out.csv --completed all.csv --report out.html"
        + f" --threshold {given}" * bool(given)
    ).out
    assert pairs_of("all.csv") == expected
    added = expected - pairs_of("in.csv")
    assert added <= {(item, tag) for item, tag, _ in rows_of("out.csv")}
    page = Path("out.html").read_text("utf-8")
    assert f"likely missing</dt><dd>{len(added):,}<" in page
    for text in (out, page):
        assert f"score is above {cut:g} " in text
        assert ("best expected F1" in " ".join(text.split())) == (
            given == "f1"
        )


@pytest.mark.parametrize("method", ["well", "mllrc"])
def test_a_threshold_needs_probabilities(command, method):
    err = command(
        f"complete a.csv --method {method} --threshold f1", status=1
    ).err
    assert "--threshold is for --method completer" in err


@pytest.mark.parametrize("method", ["completer", "well", "mllrc"])
def test_rare_tags_are_not_suggested_and_not_lost(command, recipes, method):
    counts = Counter(tag for _, tag in pairs_of("in.csv"))
    common = {tag for tag in counts if counts[tag] >= 15}
    out = command(
        f"complete in.csv --min-count 15 --method {method} -o out.csv "
        "--top 99 --completed all.csv --report out.html"
        + " --keep-rate 0.6"
        * (method == "completer")
    ).out
    assert f"({len(counts) - len(common)} of {len(counts)})" in out
    scores = {(i, tag): float(s) for i, tag, s in rows_of("out.csv")[1:]}
    assert {tag for _, tag in scores} == common < set(counts)
    assert pairs_of("in.csv") <= pairs_of("all.csv")
    added = pairs_of("all.csv") - pairs_of("in.csv")
    assert added <= set(scores)
    if method == "completer":
        assert (
            added == {pair for pair in scores if scores[pair] > 0.5} != set()
        )
    page = Path("out.html").read_text("utf-8")
    review = json.loads(re.search('application/json">(.*?)<', page)[1])
    present = {review["tags"][k] for item in review["items"] for k in item[3]}
    assert present == set(counts)


def test_a_count_that_leaves_no_tag_is_refused(command, recipes):
    err = command("complete in.csv --min-count 999", status=1).err
    assert "--min-count 999 leaves no tag" in err


@pytest.mark.parametrize("method", ["completer", "well", "mllrc"])
def test_labels_that_no_row_has_cost_nothing(command, method):
    rows = "".join(f"{k % 3},{3 + k % 2} 1:{k % 3} 2:{k}\n" for k in range(40))
    for last in (5, 9000):
        Path("a.svm").write_text(f"{rows}{last} 1:1\n")
        command(
            f"complete a.svm --method {method} -o {last}.csv "
            "--completed all.csv --report out.html"
        )
    expected = [
        [item, "9000" if tag == "5" else tag, score]
        for item, tag, score, _ in rows_of("5.csv")
    ]
    assert [row[:3] for row in rows_of("9000.csv")] == expected
    header, *_, row = rows_of("all.csv")
    assert (len(header), header[-1], row[-1]) == (9004, "9000", "1")


@pytest.mark.parametrize("method", ["completer", "well", "mllrc"])
def test_too_many_tags_are_refused_with_a_count_that_works(
    command, monkeypatch, method
):
    rows = [
        ";".join([f"c{k % 4}", *(f"t{k}-{j}" for j in range(300))])
        for k in range(100)
    ]
    Path("in.csv").write_text("\n".join(["tags", *rows]))
    with monkeypatch.context() as patch:
        patch.setattr(methods, "complete", None)
        err = command(f"complete in.csv --method {method}", status=1).err
    assert "30,004 tags are in use, more than the limit of 10,000" in err
    assert "--min-count 2 leaves out all but the 4 commonest" in err
    command(f"complete in.csv --method {method} --min-count 2")


def test_no_count_is_advised_if_none_would_work(command):
    Path("in.csv").write_text("tags\n" + "\n".join(map(str, range(10_001))))
    assert "--min-count cannot help" in command("complete in.csv", 1).err


def test_a_lack_of_memory_points_to_the_count(command, recipes, monkeypatch):
    def fit(self, X, Y, **more):
        raise MemoryError("Completing 150 rows with 29 labels needs 9 GB.")

    monkeypatch.setattr(LabelCompleter, "fit", fit)
    err = command("complete in.csv", status=1).err
    assert re.search(r"9 GB\. --min-count \d+ leaves", err)
