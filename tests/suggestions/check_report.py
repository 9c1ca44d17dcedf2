"""Review suggestions in a browser, and give the answers to the command."""

import csv
import hashlib
import json
import re
from importlib.resources import files

import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

from book._ext.browser import DESKTOP, PHONE, find_chromium
from mlnotes import datasets
from mlnotes.cli import main
from mlnotes.suggestions.decisions import Decisions
from mlnotes.suggestions.demo import make_recipes
from mlnotes.suggestions.methods import Completion, Options, Task
from mlnotes.suggestions.report import review_data
from tests.suggestions import changes

MARKUP = "</script><img src=x onerror=alert(1)><!--"
FORMULA = '=HYPERLINK("x")'


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium())


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("review")
    frame = make_recipes(300).drop(columns="true_tags")
    odd = {"meat": "<b>meat</b>", "oven": FORMULA, "pan": "grills"}
    frame["tags"] = [[odd.get(t, t) for t in tags] for tags in frame.tags]
    frame["id"] = "@" + frame["id"]
    frame.insert(1, "body", frame.title + f" {MARKUP}")
    frame.to_json(folder / "in.jsonl", orient="records", lines=True)
    complete(folder, "--report", folder / "report.html")
    return folder


def complete(folder, *options):
    line = "complete", folder / "in.jsonl", *options
    assert main(list(map(str, line))) == 0


@pytest.fixture
def tab(browser):
    context = browser.new_context(viewport=DESKTOP, reduced_motion="reduce")
    context.set_default_timeout(10_000)
    tab, faults = context.new_page(), []
    tab.on("pageerror", lambda error: faults.append(error.message))
    tab.on("dialog", lambda dialog: faults.append(dialog.message))
    tab.on("console", lambda message: faults.append(message.text))
    tab.on("request", lambda r: r.url[:5] == "file:" or faults.append(r.url))
    yield tab
    context.close()
    assert faults == []


@pytest.fixture
def page(tab, folder):
    tab.goto((folder / "report.html").as_uri())
    return tab


@pytest.fixture
def review(tab, tmp_path, monkeypatch):
    """Save a frame as export.csv, and open its report."""
    monkeypatch.chdir(tmp_path)

    def run(frame, options=""):
        frame.to_csv("export.csv", index=False)
        line = f"complete export.csv --report r.html --no-self-check {options}"
        assert main([*line.split(), "--tags", "tags"]) == 0
        tab.goto((tmp_path / "r.html").as_uri())
        return tab

    return run


def press(page, keys):
    for key in keys:
        page.keyboard.press(key)


def status(page):
    return page.locator("#status").inner_text().strip()


def pressed(page):
    """The item and tag of each answer on the page, with its button's word."""
    buttons = page.locator("[aria-pressed=true]").all()
    return {cell_of(b.locator("..")): b.text_content() for b in buttons}


def wheel(page, distance):
    start = page.evaluate("scrollY")
    page.mouse.move(300, 400)
    page.mouse.wheel(0, distance)
    for _ in range(100):
        if page.evaluate("scrollY") == start + distance:
            return
        page.wait_for_timeout(50)
    raise AssertionError("the page did not scroll")


def is_in_sight(locator):
    """Whether it is on the screen, and under no bar."""
    return locator.evaluate(
        """node => {
            const { left, top } = node.getBoundingClientRect();
            return node.contains(document.elementFromPoint(left + 3, top + 3));
        }"""
    )


def cell_of(row):
    item = row.locator("xpath=ancestor::li").locator(".id").text_content()
    return item, row.locator("span").text_content()


def saved(page, path):
    with page.expect_download() as download:
        page.get_by_role("button", name="Save decisions").click()
    download.value.save_as(path)
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_a_review_survives_a_reload_and_reaches_the_table(page, folder):
    page.select_option("#show", "likely")
    rows = page.locator(".suggestion")
    accepted, rejected = {cell_of(rows.nth(0))}, {cell_of(rows.nth(1))}
    page.locator("h1").click()
    press(page, "jynnu")  # the third is rejected, and that is undone
    page.select_option("#show", "undecided")
    page.select_option(
        "#tag", label=page.get_by_text(FORMULA + " (").inner_text()
    )
    accepted.add(cell_of(rows.last))
    rows.last.get_by_role("button", name="Accept").click()
    rejected.add(cell_of(rows.first))
    rows.first.get_by_role("button", name="Reject").click()

    page.reload()
    assert "2 accepted, 2 rejected" in page.locator("#status").text_content()
    header, *lines = saved(page, folder / "d.csv")
    assert header[:3] == ["item", "tag", "decision"] and len(lines) == 4
    assert not any(cell[0] in "=@" for line in lines for cell in line)

    names = "d.csv", "all.jsonl", "out.csv", "again.html"
    flags = "--decisions", "--completed", "-o", "--report"
    pairs = zip(flags, (folder / name for name in names), strict=True)
    complete(folder, *(word for pair in pairs for word in pair))
    data = datasets.read(folder / "all.jsonl")
    cells = zip(*data.Y.nonzero(), strict=True)
    tags = {(data.ids[i], data.label_names[k]) for i, k in cells}
    assert accepted <= tags and not rejected & tags
    listed = pd.read_csv(folder / "out.csv")[["item", "tag"]]
    listed = listed.map(lambda cell: cell.removeprefix("'"))
    assert not (accepted | rejected) & set(map(tuple, listed.values))

    # The next report holds the earlier answers, also in another browser.
    page.evaluate("localStorage.clear()")
    page.goto((folder / "again.html").as_uri())
    again = saved(page, folder / "e.csv")[1:]
    assert sorted(x[:4] for x in again) == sorted(x[:4] for x in lines)


def test_markup_stays_text(page):
    page.select_option("#show", "all")
    assert page.locator(".text").first.text_content().endswith(MARKUP)
    assert page.locator("#items").get_by_text("<b>meat</b>").count()
    assert not page.locator("img, #items b, #tag b").count()


def test_it_lists_every_likely_tag_and_none_near_zero(page):
    def count():
        return re.match(r"[\d,]+", page.locator("#count").text_content())[0]

    assert count() == "100"
    page.select_option("#show", "likely")
    assert count() == page.locator("dd").last.text_content() != "0"
    scores = page.evaluate(
        "items.flatMap(i => i.suggestions).filter(s => !s.marks)"
        ".map(s => s.score)"
    )
    assert min(scores) >= 0.03


def test_search_and_keys_reach_every_page(page):
    page.keyboard.press("/")
    page.keyboard.type("GRUYERE salad")
    titles = page.locator("h3").all_text_contents()
    assert titles and all("gruyère" in t and "salad" in t for t in titles)
    page.fill("#search", "")
    page.locator(".suggestion").last.focus()
    page.keyboard.press("j")
    assert page.locator("#page").text_content().startswith("Page 2 of")
    assert page.locator(".suggestion").first.evaluate(
        "e => e.matches(':focus')"
    )


@pytest.mark.parametrize("kind", ["numbered categories", "numbered tags"])
def test_another_collection_of_one_name_has_no_answers(review, kind):
    press(page := review(changes.make(kind)), "j" + "yn" * 17 + "y")
    review(changes.make(kind, seed=1))
    assert status(page) == "0 accepted, 0 rejected."
    assert not page.locator("#notices p").count()
    review(changes.make(kind))
    assert status(page).startswith("18 accepted, 17 rejected")


def test_an_edit_costs_only_that_items_answers(review):
    def titled(frame):
        page.select_option("#show", "accepted")
        return {(frame.title.iloc[int(i) - 1], t) for i, t in pressed(page)}

    old = changes.make("texts")
    press(page := review(old), "j" + "y" * 20)
    answers = titled(old)
    edited = min(answers)[0]
    new = changes.shuffled(old.replace(edited, "Something else"))
    review(new)
    kept = {answer for answer in answers if answer[0] != edited}
    assert titled(new) == kept and len(kept) > 15
    notice = page.locator("#notices").inner_text()
    assert f"Set aside {20 - len(kept)} answer" in notice


@pytest.mark.parametrize("kind", changes.KINDS)
def test_the_page_follows_items_as_the_command_does(tab, tmp_path, kind):
    old = changes.make(kind)
    before = changes.opened(old, tmp_path / "old.csv")
    keys = [str(before.keys[i]) for i in changes.ANSWERED]
    script = (
        files("mlnotes.suggestions").joinpath("answers.js").read_text("utf-8")
    )
    for name, change in changes.CHANGES.items():
        new = change(old)
        after = changes.opened(new, tmp_path / "new.csv")
        Y = after.observed
        task = Task(after, after, 0 * Y, Options(method="well"))
        done = Completion(task, Y.toarray(), Y.toarray() > 1, None)
        data = json.dumps(review_data(after, done, Decisions(Y[:0])))
        tab.set_content(f'<script id="data" type="text/json">{data}</script>')
        rows = tab.evaluate(
            f"keys => {{ {script}; return [...follow(keys).rows] }}", keys
        )
        found = {changes.ANSWERED[keys.index(key)]: j for key, j in rows}
        assert not changes.misplaced(old, new, found.items()), name
        if kind in changes.TELLING or name in changes.HARMLESS:
            left = [i for i in changes.ANSWERED if old.index[i] in new.index]
            assert sorted(found) == left, name


def test_the_later_of_the_file_and_the_browser_wins(review, tmp_path):
    frame = changes.make("texts")
    press(page := review(frame), "jyyyy")
    cells = list(pressed(page))
    saved(page, tmp_path / "d.csv")
    page.locator(".suggestion").first.focus()
    press(page, "n")  # after the save, so the browser's is later
    table = pd.read_csv("d.csv").drop(index=2)
    table.loc[1, "decision"] = "no"
    table.to_csv("d.csv", index=False)

    review(frame, "--decisions d.csv")
    notices = page.locator("#notices").inner_text()
    assert "file of decisions is later, and replaces 2 answers" in notices
    assert "browser is later, and replaces 1 answer " in notices
    assert is_in_sight(page.locator("#notices p").first)
    assert status(page) == "1 accepted, 2 rejected. 1 unsaved."
    lines = saved(page, tmp_path / "e.csv")[1:]
    assert {(item, tag): word for item, tag, word, *_ in lines} == {
        cells[0]: "reject",
        cells[1]: "reject",
        cells[3]: "accept",
    }
    review(frame, "--decisions e.csv")
    assert status(page) == "1 accepted, 2 rejected."
    assert not page.locator("#notices p").count()


def test_a_typed_file_overrules_an_earlier_answer(review, tmp_path):
    frame = changes.make("numbered texts")
    press(page := review(frame), "jy")
    ((item, tag),) = pressed(page)
    (tmp_path / "d.csv").write_text(f"item,tag,decision\n{item},{tag},no")
    review(frame, "--decisions d.csv")
    assert status(page) == "0 accepted, 1 rejected."


def test_answers_to_a_merged_tag_or_a_deleted_item_are_set_aside(
    review, tmp_path
):
    old = changes.make("numbered texts")
    press(page := review(old), "j" + "y" * 12)
    (item, _), *_, (_, tag) = cells = list(pressed(page))
    gone = sum(i == item or t == tag for i, t in cells)
    saved(page, tmp_path / "d.csv")
    new = old[old.id != int(item)].copy()
    new["tags"] = [
        ";".join("merged" if t == tag else t for t in tags.split(";"))
        for tags in new.tags
    ]
    review(new)
    assert f"Set aside {gone} answers" in page.locator("#notices").inner_text()
    assert len(saved(page, tmp_path / "e.csv")) == 1 + 12 - gone
    review(new, "--decisions d.csv --decisions e.csv")
    notices = page.locator("#notices").inner_text()
    assert sum(map(int, re.findall(r"(?i)set aside (\d+)", notices))) == gone
    assert status(page) == f"{12 - gone} accepted, 0 rejected."


def test_answers_that_an_older_report_kept_are_found(review):
    frame = changes.make("numbered texts")
    page = review(frame)
    first = frame[["id", "title"]][:20].astype(str).values.tolist()
    name = hashlib.sha256(json.dumps(["export", 0, first]).encode())
    page.evaluate(
        "([name, text]) => localStorage.setItem(name, text)",
        [
            f"mlnotes-review:{name.hexdigest()[:16]}",
            json.dumps([['["7","rice"]', 1], ['["8","gone"]', -1]]),
        ],
    )
    page.reload()
    page.select_option("#show", "unsaved")
    assert pressed(page) == {("7", "rice"): "Accept"}


def test_undo_takes_back_the_last_action(page):
    rows = page.locator(".suggestion")
    a, b = cell_of(rows.nth(0)), cell_of(rows.nth(1))
    press(page, "jyykknu")
    assert pressed(page) == {a: "Accept", b: "Accept"}
    rows.nth(2).get_by_role("button", name="Reject").dblclick()
    assert status(page).startswith("2 accepted, 1 rejected")
    rows.nth(0).get_by_role("button", name="Clear").click()
    assert a not in pressed(page)
    page.reload()
    press(page, "uu")
    assert pressed(page) == {a: "Accept", b: "Accept"}
    page.get_by_role("button", name="Undo").click()
    assert pressed(page) == {a: "Accept"}


def test_every_item_can_be_found_and_given_a_tag(review, tmp_path):
    frame = changes.make("numbered texts")
    page = review(frame, "--keep-rate 0.99")
    page.select_option("#show", "all")
    assert page.locator("#count").inner_text().endswith("for 200 items.")
    bare = page.evaluate("items.find(i => !i.suggestions.length).id")
    item = frame.iloc[int(bare) - 1]
    page.select_option("#show", "likely")
    press(page, "/")
    page.keyboard.type(f"{item.title} {item.minutes}")
    page.get_by_role("button", name="Show all that match").click()
    assert page.locator(".id").all_text_contents() == [bare]

    page.get_by_placeholder("Add a tag").click()
    page.keyboard.type("no such tag\n")
    assert not pressed(page)
    tag = min({"rice", "fish", "spicy"} - set(item.tags.split(";")))
    page.keyboard.press("Control+a")
    page.keyboard.type(f"{tag.upper()}\n")
    page.reload()
    assert pressed(page) == {(bare, tag): "Accept"}
    saved(page, tmp_path / "d.csv")
    review(frame, "--decisions d.csv --completed all.csv")
    assert tag in pd.read_csv("all.csv").tags[int(bare) - 1].split(";")


@pytest.mark.parametrize("screen", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_results_come_into_sight_and_the_place_is_kept(page, screen):
    page.set_viewport_size(screen)
    wheel(page, 3000)
    press(page, "/")
    page.keyboard.type("with")
    assert is_in_sight(page.locator("h3").first)
    wheel(page, 3000)
    page.select_option("#show", "undecided")
    assert is_in_sight(page.locator("h3").first)
    page.select_option("#tag", index=3)
    assert is_in_sight(page.locator("h3").first)
    filters = [page.input_value(f"#{x}") for x in ("search", "show", "tag")]
    page.reload()
    assert filters == [
        page.input_value(f"#{x}") for x in ("search", "show", "tag")
    ]

    page.select_option("#tag", "")
    page.get_by_role("button", name="Next").click()
    wheel(page, 1500)
    press(page, "jy")
    chosen = page.locator(".suggestion:focus")
    cell = cell_of(chosen)
    assert page.locator(".unsaved").count() == 1
    assert status(page).endswith("1 unsaved.")
    page.reload()
    assert cell_of(chosen) == cell and is_in_sight(chosen)
    assert status(page).endswith("1 unsaved.")
    assert is_in_sight(page.locator("#status"))
    with page.expect_download():
        page.get_by_role("button", name="Save decisions").click()
    page.reload()
    assert status(page) == "1 accepted, 0 rejected."


def test_all_of_a_tags_suggestions_are_answered_at_once(page):
    counts = page.locator("#tag option").all_text_contents()[1:]
    most = max(counts, key=lambda text: int(text.split("(")[-1][:-1]))
    page.select_option("#tag", label=most)
    n = int(most.split("(")[-1][:-1])
    assert n > 50
    page.locator(".reject").nth(1).click()
    page.get_by_role("button", name=f"Accept the other {n - 1}").dblclick()
    assert status(page).startswith(f"{n - 1} accepted, 1 rejected")
    press(page, "u")
    assert status(page).startswith("0 accepted, 1 rejected")
    page.get_by_role("button", name="Reject these 49").click()
    assert status(page).startswith("0 accepted, 50 rejected")


def test_two_tabs_share_their_answers(page):
    other = page.context.new_page()
    other.goto(page.url)
    press(page, "jy")
    expect(other.locator("#status")).to_contain_text("1 accepted")
    press(other, "jjn")
    expect(page.locator("#status")).to_contain_text("1 accepted, 1 rejected")


def test_a_full_browser_drops_only_what_is_saved(review, tmp_path):
    def fill():
        page.evaluate(
            """() => {
                for (let size = 2 ** 23, k = 0; size >= 1; k++) {
                    try { localStorage.setItem(k, "x".repeat(size)); }
                    catch { size >>= 1; }
                }
            }"""
        )

    press(page := review(changes.make("texts")), "jyy")
    saved(page, tmp_path / "d.csv")
    review(changes.make("texts", seed=1))
    fill()
    press(page, "jy")
    assert status(page) == "1 accepted, 0 rejected. 1 unsaved."
    review(changes.make("texts", seed=2))
    press(page, "jn")
    assert "does not keep your work" in status(page)
    saved(page, tmp_path / "e.csv")
    review(changes.make("texts", seed=1))
    assert status(page).startswith("1 accepted")


def test_tags_are_readable_and_near_duplicates_named(page):
    assert re.search(
        r"grill \d+ grills", page.locator("#duplicates").text_content()
    )
    page.set_viewport_size(PHONE)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    boxes = [text.bounding_box() for text in page.locator("svg text").all()]
    assert len(boxes) > 5 and min(box["height"] for box in boxes) >= 12
    for k, a in enumerate(boxes):
        for b in boxes[:k]:
            apart = [
                a[at] >= b[at] + b[size] or b[at] >= a[at] + a[size]
                for at, size in (("x", "width"), ("y", "height"))
            ]
            assert any(apart)
