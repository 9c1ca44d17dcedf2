"""Mark a made-up class in Chromium, with real keys and the mouse wheel.

It needs no built book. ``make check-pages`` runs it.
"""

import threading

import pytest
from playwright.sync_api import expect

from assignments.tooling.marking import MarkingServer
from assignments.tooling.masters import find_master, read_questions
from assignments.tooling.outcome import Outcome
from assignments.tooling.records import Gradebook, Record
from assignments.tooling.report import write_report
from assignments.tooling.student import Student
from assignments.tooling.written import Answer, read_written
from book._ext.browser import DESKTOP, open_site

MASTER = find_master("04-smo")
QUESTIONS, WRITTEN = read_questions(MASTER), read_written(MASTER)
MARKUP = '<img src=x onerror="window.ran=1"><script>window.ran=1</script>'


class Marking:
    """A folder of grades, its server, and a browser's tabs."""

    def __init__(self, folder, context):
        self.folder, self.context = folder, context
        self.server = MarkingServer(self.book, WRITTEN)
        self.grade("One.", "Two.", "Three.")

    def book(self):
        return Gradebook(self.folder, MASTER.stem, QUESTIONS)

    def grade(self, *texts):
        book = self.book()
        for n, text in enumerate(texts, start=1):
            student = Student(f"student-{n}", "canvas", str(n))
            answers = dict.fromkeys(WRITTEN, Answer(text))
            book.records[student.key] = Record(
                student, Outcome("graded"), answers, [f"student-{n}.ipynb"]
            )
        book.save_results()
        write_report(book)

    def tab(self):
        page = self.context.new_page()
        page.goto(self.server.address)
        return page

    def saved(self, n=1):
        book = self.book()
        mark = book.mark(book.records[f"canvas:{n}"], "q1")
        return mark.points, mark.comment


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with open_site(tmp_path_factory.mktemp("empty")) as (browser, _):
        yield browser


@pytest.fixture
def marking(browser, tmp_path):
    with browser.new_context(viewport=DESKTOP) as context:
        context.route("**/mathjax/*", lambda route: route.abort())  # for speed
        made = Marking(tmp_path, context)
        with made.server as server:
            threading.Thread(target=server.serve_forever, args=[0.01]).start()
            yield made
            server.shutdown()


def form(page, n=1):
    return page.locator(f'form[data-student="canvas:{n}"]')


def type_in(page, field, text, then=None, n=1):
    box = form(page, n).locator(f"[name={field}]")
    box.click()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.press("Backspace")
    page.keyboard.type(text)
    if then:
        page.keyboard.press(then)
    return box


def says(page, text, n=1):
    expect(form(page, n).locator("output")).to_contain_text(text)


def test_the_wheel_and_the_arrow_keys_change_no_mark(marking):
    page = marking.tab()
    box = type_in(page, "points", "17", "Enter")
    says(page, "Saved.")
    box.click()
    for key in "ArrowDown", "ArrowDown", "ArrowUp", "PageDown":
        page.keyboard.press(key)
    box.hover()
    page.mouse.wheel(0, 120)
    page.keyboard.press("Enter")
    expect(box).to_have_value("17")
    assert marking.saved() == (17, "")


def test_marks_are_saved_as_typed_one_after_another(marking):
    page = marking.tab()
    type_in(page, "points", "1,5\n .25\n12.3456789", "Tab")
    expect(page.locator("#progress")).to_have_text("3 of 3 marked")
    assert [marking.saved(n)[0] for n in (1, 2, 3)] == [1.5, 0.25, 12.3456789]
    page.reload()
    type_in(
        page, "points", "\n7\n8\n"
    )  # Enter selects what the next box holds
    says(page, "Saved.", n=3)
    assert [marking.saved(n)[0] for n in (1, 2, 3)] == [None, 7, 8]


def test_what_is_no_mark_is_refused_and_no_part_of_it_is_saved(marking):
    page = marking.tab()
    box = type_in(page, "points", "2")
    page.wait_for_timeout(900)
    page.keyboard.type("5\n")
    says(page, "Not saved. Give from 0 to 20 points.")
    expect(box).to_be_focused()
    assert marking.saved() == (None, "")
    for text in "-1", "1e1", "1 5", "1,2,3", "15/20":
        type_in(page, "points", "3", "Enter")
        says(page, "Saved.")
        type_in(page, "points", text, "Tab")
        says(page, "The mark stays 3.")
    page.keyboard.type("Why?")
    type_in(page, "points", "4", "Enter", n=2)
    says(page, "Saved.", n=2)
    says(page, "Not saved.")
    expect(page.locator("#failures")).to_have_text("1 not saved")
    assert marking.saved() == (3, "Why?")


def test_leaving_saves_what_was_typed_or_asks_first(marking):
    page, asked = marking.tab(), []
    page.on("dialog", lambda dialog: (asked.append(1), dialog.dismiss()))
    for field, text in ("comment", "Good."), ("points", "9"):
        type_in(page, field, text)
        page.click("nav a:text('q3')")
        page.wait_for_url("**/q3")
        page.go_back()
    assert marking.saved() == (9, "Good.") and not asked
    box = type_in(page, "points", "1")
    with page.expect_event("dialog"):
        page.close(run_before_unload=True)
    type_in(page, "points", "21")
    with page.expect_event("dialog"):
        page.click("nav a:text('q3')", no_wait_after=True)
    expect(box).to_have_value("21")
    assert marking.saved() == (9, "Good.")


def test_a_mark_that_does_not_arrive_is_shown_and_can_be_sent_again(marking):
    page = marking.tab()
    page.route("**/save", lambda route: route.abort(), times=1)
    box = type_in(page, "points", "5", "Enter")
    says(page, "Not saved. Is make mark still running?")
    box.press("Enter")
    says(page, "Saved.")
    assert marking.saved() == (5, "")


def test_an_older_tab_saves_only_the_box_that_was_changed(marking):
    older, newer = marking.tab(), marking.tab()
    type_in(newer, "points", "17", "Enter")
    says(newer, "Saved.")
    form(older).locator("[name=points]").press("Enter")
    type_in(older, "comment", "See (b).")
    says(older, "Saved.")
    assert marking.saved() == (17, "See (b).")
    expect(form(older).locator("[name=points]")).to_have_value("17")
    type_in(newer, "points", "18", "Enter")
    expect(form(newer).locator("[name=comment]")).to_have_value("See (b).")
    assert marking.saved() == (18, "See (b).")


def test_an_older_tab_replaces_a_newer_comment_only_when_told_to(marking):
    older, newer = marking.tab(), marking.tab()
    type_in(newer, "comment", "Newer.", "Tab")
    says(newer, "Saved.")
    type_in(older, "comment", "Older.", "Tab")
    says(older, "has set the comment to “Newer.”")
    assert marking.saved() == (None, "Newer.")
    older.click("text=Replace it")
    says(older, "Saved.")
    assert marking.saved() == (None, "Older.")


def test_only_entering_the_points_confirms_them_for_a_changed_answer(marking):
    page = marking.tab()
    type_in(page, "points", "6", "Enter")
    says(page, "Saved.")
    marking.grade("On second thoughts.")
    page.reload()
    type_in(page, "comment", "Hm.", "Tab")
    says(page, "Saved.")
    page.reload()
    expect(page.locator(".stale")).to_be_visible()
    form(page).locator("[name=points]").press("Enter")
    expect(page.locator("#progress")).to_have_text("1 of 3 marked")
    assert marking.saved() == (6, "Hm.")


def test_hidden_names_and_the_filter_last(marking):
    marking.grade("One.", "")
    page = marking.tab()
    type_in(page, "points", "6", "Enter")
    says(page, "Saved.")
    page.click("text=Hide names")
    page.click("text=Only those left to mark")
    page.click("nav a:text('q3')")
    page.wait_for_url("**/q3")
    for each, shown in (page, 3), (marking.tab(), 2):
        expect(each.locator("form:visible")).to_have_count(shown)
        assert "student-" not in each.inner_text("body")
    page.click("text=Hide names")
    page.reload()
    expect(form(page, 2)).to_contain_text(
        "elsewhere in the notebook. Handed in: student-2.ipynb",
        use_inner_text=True,
    )


def test_answers_look_as_in_jupyter_and_their_markup_is_inert(marking):
    marking.grade(
        r"$\newcommand{\R}{\mathbb R} \renewcommand{\alpha}{7}$ and $\R$ "
        r"$\href{javascript:window.ran=1}{x}$ [a](javascript:window.ran=1) "
        r'$\mmlToken{mi}[href="javascript:1",style="position:fixed"]{x}$ '
        f"![b](/b.png) </form> {MARKUP}",
        "**Bold** $\\boldsymbol{\\alpha} * a_1 * \\cancel{b_2}$\n\n"
        "| size | slope |\n|---|---|\n| $|z|$ | $a<b$ |\n\n"
        "So \\begin{align} x &= 1 \\\\ y &= 2 \\end{align} and `$HOME`.",
    )
    asked = []
    marking.context.unroute_all()
    marking.context.on("request", lambda request: asked.append(request.url))
    page = marking.tab()
    first, second = (form(page, n).locator(".answer") for n in (1, 2))
    expect(second.locator("mjx-container")).to_have_count(4)
    expect(second.locator("td mjx-container")).to_have_count(2)
    expect(second.locator("strong")).to_have_text("Bold")
    expect(second.locator("code")).to_have_text("$HOME")
    expect(second.locator("math").first).to_contain_text("α")
    expect(second.locator("mjx-mtr")).to_have_count(2)
    assert second.locator("mjx-merror, [mathcolor=red]").count() == 0
    expect(first.locator("math").nth(1)).to_have_text("R")
    expect(first).to_contain_text(MARKUP)
    live = "a, img, script, [href], [style*=fixed]"
    assert first.locator(live).count() == 0
    assert page.evaluate("window.ran") is None
    expect(page.locator("aside table")).to_contain_text("Rubric")
    assert all(url.startswith(marking.server.address) for url in asked)
    elsewhere = f"{marking.server.address[:-2]}/save"
    assert page.request.post(elsewhere).status == 404
