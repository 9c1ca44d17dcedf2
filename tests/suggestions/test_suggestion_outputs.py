import gzip
from functools import partial
from html.parser import HTMLParser
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import sparse

from mlnotes._blocks import row_blocks
from mlnotes.completion.self_check import SelfCheck
from mlnotes.datasets.tables.cells import guard
from mlnotes.datasets.tables.writing import check_fits
from mlnotes.suggestions import ranking, report
from mlnotes.suggestions.collection import Collection
from mlnotes.suggestions.decisions import Decisions
from mlnotes.suggestions.explanations import verdict
from mlnotes.suggestions.methods import Completion, Options, Task
from mlnotes.suggestions.outputs import Outputs
from mlnotes.suggestions.spellings import near_duplicates

HOSTILE = "<img src=x onerror=alert(1)>"


@pytest.mark.parametrize("top", [None, 1, 3, 99])
def test_ranking_equals_a_plain_sort(monkeypatch, top):
    monkeypatch.setattr(ranking, "row_blocks", partial(row_blocks, entries=1))
    rng = np.random.default_rng(0)
    scores, Y = (
        rng.integers(5, size=(150, 12)) / 4,
        rng.random((150, 12)) < 0.3,
    )
    added = (scores > 0.3) & ~Y
    expected = []
    for i in range(150):
        absent = np.flatnonzero(~Y[i])
        tags = sorted(absent, key=lambda k: (-scores[i, k], -Y[:, k].sum(), k))
        count = top or max(5, added[i].sum())
        expected += [(i, k) for k in tags[:count]]
    expected.sort(key=lambda cell: -scores[cell])
    task = SimpleNamespace(closed=sparse.csr_array(Y), is_open=~Y)
    found = ranking.rank(Completion(task, scores, added, None), top)
    assert list(zip(found.rows, found.tags, strict=True)) == expected


@pytest.mark.parametrize(
    "cell", ["=A1", "+a", "-1+1", "@x", "\t=1", " =1", "-a"]
)
def test_formulas_are_guarded(cell):
    assert guard(cell) == "'" + cell


@pytest.mark.parametrize(
    "cell", ["c++", "007", "NA", "-", "-1,5", "+1e-3", ""]
)
def test_other_text_is_not(cell):
    assert guard(cell) == cell


def test_too_many_rows_for_a_sheet_are_refused():
    check_fits("a.csv", 2_000_000, 3)
    with pytest.raises(ValueError, match="do not fit"):
        check_fits("a.xlsx", 2_000_000, 3)


def test_the_verdict_does_not_flatter():
    assert "not clearly" in verdict(SelfCheck(100, 0.3, 0.7, 0.25, 0.65))
    unclear = SelfCheck(100, 0.3, 0.7, 0.25, 0.65)
    assert "not rely" not in verdict(unclear, passed_own_test=True)
    assert "Too few" in verdict(SelfCheck(5, 1, 1, 0, 0))


@pytest.fixture
def results(tmp_path):
    rows = [f"{HOSTILE}{k},{HOSTILE},<b>;$寿司$;</svg>" for k in range(3)]
    rows += [f"=n{k},a&b,{HOSTILE}" for k in range(3)]
    path = tmp_path / "<u>.csv"
    path.write_text("\n".join(["id,text <i>,tags", *rows]), "utf-8")
    collection = Collection.read(path)
    scores, Y = np.full((6, 4), 0.25), collection.observed
    check = SelfCheck(40, 0.5, 0.9, 0.1, 0.3)
    task = Task(collection, collection, 0 * Y, Options(method="well"))
    completion = Completion(task, scores, scores > 1, check)
    return completion, ranking.rank(completion), Decisions(0 * Y)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.text = [], [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [v for k, v in attributes if k.endswith(("src", "href"))]

    def handle_data(self, data):
        self.text.append(data)


def test_the_report_is_self_contained_and_text_stays_text(results):
    html = report.render_report(results[0], results[2], str)
    page = Page(html)
    assert not {"img", "link", "u", "i"} & set(page.tags)
    assert page.tags.count("script") == html.count("</script>") == 2
    assert all(link.startswith("#") for link in page.links)
    assert {"90%", "30%"} <= set(map(str.strip, page.text))
    assert html.count("</svg>") == 1 and HOSTILE not in html
    drawn = Page(html[html.index("<svg") : html.index("</svg>")])
    assert {"$寿司$", "</svg>", "<b>"} <= set(drawn.text)


def test_a_long_report_cuts_texts_but_lists_every_item(write, monkeypatch):
    rows = "".join(f"Note {k},{'word ' * 200}{k},a;b\n" for k in range(6))
    path = write("in.csv", f"title,body,tags\n{rows}")
    collection = Collection.read(path)
    Y = collection.observed
    task = Task(collection, collection, 0 * Y, Options(method="well"))
    completion = Completion(task, Y.toarray(), Y.toarray() > 1, None)

    def texts():
        data = report.review_data(collection, completion, Decisions(Y[:0]))
        return [item[2] for item in data["items"]]

    assert [text[-1] for text in texts()] == list("012345")
    monkeypatch.setattr(report, "_ALL_TEXT", 6 * 400)
    assert list(map(len, texts())) == [401] * 6


@pytest.mark.parametrize(
    "names, alike",
    [
        (["Transformer", "Transformers"], True),
        (["berry", "berries"], True),
        (["tomato", "Tomatoes"], True),
        (["slow cooker", "slow-cooker"], True),
        (["glas", "glass"], False),
        (["c", "c#", "c++", "cs", "css"], False),
        (["python-3.1", "python-31"], False),
        (["baking", "banking"], False),
    ],
)
def test_near_duplicates(names, alike):
    assert near_duplicates(names) == [[0, 1]] * alike


def test_suggestions_are_guarded_and_can_be_packed(results, tmp_path):
    Outputs(str(tmp_path / "out.csv.gz")).write(*results, str)
    lines = gzip.decompress((tmp_path / "out.csv.gz").read_bytes()).split(
        b"\n"
    )
    assert lines[0] == b"item,tag,score" and b"'=n0,<b>,0.25" in lines
