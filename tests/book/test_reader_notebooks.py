"""From a chapter's cells to those that a reader downloads."""

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from book._ext.plain_markdown import Translator
from book._ext.reader_cells import package_cell, reader_cells
from book._ext.references import Link

LINKS = {
    ":eq:`eq-a`": Link("(3.2)"),
    ":prf:ref:`thm-b`": Link("Theorem 2.1", "02-b.html#thm-b"),
    ":doc:`chapter 2 <02-b>`": Link("chapter 2", "02-b.html"),
    ":cite:t:`xu2014`": Link("Xu et al. [2014]", "bibliography.html#id1"),
}
NUMBERS = {"": "3", "eq-a": "3.2", "ex-a": "3.1", "ex-b": "3.2", "fig": "3.4"}
START = ":::{solution-start} ex-%s\n:class: dropdown\n:::\n\n"
END = ":::{solution-end}\n:::"


@pytest.fixture
def translate():
    return Translator(LINKS, NUMBERS, lambda address: address)


def code(source, *tags):
    return new_code_cell(source, metadata={"tags": list(tags)})


@pytest.mark.parametrize(
    ("myst", "plain"),
    [
        (
            "(ch-a)=\n# A\n## B\n### C\n## D",
            "# 3. A\n## 3.1 B\n### C\n## 3.2 D",
        ),
        ("```sh\n# Note\n```", "```sh\n# Note\n```"),
        ("$$\nx\n$$ (eq-a)", "$$\nx\n\\tag{3.2}\n$$"),
        ("By {eq}`eq-a`", "By (3.2)"),
        ("{prf:ref}`thm-b`", "[Theorem 2.1](02-b.html#thm-b)"),
        ("{doc}`chapter 2\n<02-b>`", "[chapter 2](02-b.html)"),
        ("{cite:t}`xu2014`", "Xu et al. [2014]"),
        (":::{figure-caption} fig\nOf $x$.\n:::", "**Fig. 3.4.** Of $x$."),
        (
            ":::{exercise} T\n:label: ex-a\nDo\n\nit.\n:::",
            "---\n\n**Exercise 3.1 (T)**\n\nDo\n\nit.\n\n---",
        ),
    ],
)
def test_myst_becomes_plain_markdown(translate, myst, plain):
    assert translate(myst) == plain


@pytest.mark.parametrize(
    "myst", ["{kbd}`Q`", ":::{margin}\nx\n:::", "```{note}\nx\n```"]
)
def test_markup_that_would_show_raw_is_refused(translate, myst):
    with pytest.raises(ValueError, match="cannot show"):
        translate(myst)


@pytest.mark.parametrize("address", ["", "https://example.org/raw"])
def test_the_first_cell_lets_pip_speak(address):
    # Colab offers a restart only if it sees what pip has installed.
    assert package_cell("a.whl", address).source.endswith("install {wheel}")


def test_solutions_are_folded_text_and_hidden_checks_are_gone(translate):
    chapter = [
        code("assert x == 3", "remove-cell"),
        new_markdown_cell(START % "a" + "First."),
        code("x = 1"),
        code("assert x == 1", "remove-cell"),
        new_markdown_cell(f"{END}\n\nBetween.\n\n{START % 'b'}Second."),
        code("y = 2"),
        new_markdown_cell(END),
        code("draw()", "hide-input"),
    ]
    solutions, drawing = reader_cells(chapter, translate)
    first, second, _ = solutions.source.split("</details>")
    assert "```python\nx = 1\n```" in first and "y = 2" in second
    assert second.index("Between.") < second.index("<details>")
    assert "assert" not in solutions.source
    assert drawing.metadata.jupyter.source_hidden
    assert drawing.source.endswith("\ndraw()")


def test_an_exercise_checks_itself_in_the_notebook(translate):
    chapter = [
        code(
            "p = Practice()\np.publish()", "practice-answers", "remove-input"
        ),
        code("def my_f(x):\n    ...", "practice"),
    ]
    answers, starter = reader_cells(chapter, translate)
    assert answers.source.endswith("\np = Practice()")
    assert starter.source.endswith("\np.check(my_f)")
