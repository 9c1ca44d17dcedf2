import gzip
from functools import partial
from html.parser import HTMLParser

import numpy as np
import pytest
from scipy import sparse

from mlnotes._blocks import row_blocks
from mlnotes._files import Source
from mlnotes.completion.self_check import SelfCheck
from mlnotes.suggestions import ranking, report
from mlnotes.suggestions.collection import open_collection
from mlnotes.suggestions.explanations import verdict
from mlnotes.suggestions.methods import Completion
from mlnotes.suggestions.outputs import Outputs
from mlnotes.tables.cells import guard
from mlnotes.tables.writing import check_fits

HOSTILE = "<img src=x onerror=alert(1)>"


@pytest.mark.parametrize("top", [None, 1, 3, 99])
def test_ranking_equals_a_plain_sort(monkeypatch, top):
    monkeypatch.setattr(ranking, "row_blocks", partial(row_blocks, cells=1))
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
    found = ranking.rank(scores, *map(sparse.csr_array, (Y, added)), top)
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
    assert "Too few" in verdict(SelfCheck(5, 1, 1, 0, 0))


@pytest.fixture
def results(tmp_path):
    rows = [f"{HOSTILE}{k},{HOSTILE},<b>;$寿司$;</svg>" for k in range(3)]
    rows += [f"=n{k},a&b,{HOSTILE}" for k in range(3)]
    path = tmp_path / "<u>.csv"
    path.write_text("\n".join(["id,text <i>,tags", *rows]), "utf-8")
    collection = open_collection(Source(path))
    scores, Y = np.full((6, 4), 0.25), collection.observed
    check = SelfCheck(40, 0.5, 0.9, 0.1, 0.3)
    completion = Completion("completer", scores, 0 * Y, check, 0.5)
    return collection, completion, ranking.rank(scores, Y, 0 * Y)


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
    html = report.render_report(*results)
    page = Page(html)
    assert not {"img", "script", "link", "u", "i"} & set(page.tags)
    assert all(link.startswith("#") for link in page.links)
    assert {HOSTILE, "a&b", "90%", "30%"} <= set(map(str.strip, page.text))
    assert html.count("</svg>") == 1 and page.tags.count("details") == 4
    drawn = Page(html[html.index("<svg") : html.index("</svg>")])
    assert {"$寿司$", "</svg>", "<b>"} <= set(drawn.text)


def test_a_long_report_says_what_it_leaves_out(results, monkeypatch):
    monkeypatch.setattr(report, "MOST_ITEMS", 2)
    assert "The first 2 of 6 items" in report.render_report(*results)


def test_suggestions_are_guarded_and_can_be_packed(results, tmp_path):
    Outputs(str(tmp_path / "out.csv.gz")).write(*results)
    lines = gzip.decompress((tmp_path / "out.csv.gz").read_bytes()).split(
        b"\n"
    )
    assert lines[0] == b"item,tag,score" and b"'=n0,<b>,0.25" in lines
