"""Render Markdown as Jupyter does, but with no links and no live HTML."""

import re
import secrets
from collections.abc import Sequence

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape

# Neither a formula nor inline code crosses a blank line.
_INSIDE = r"(?:\\.|(?!\n\s*\n)[^\\])+?"
_CODE_OR_TEX = re.compile(
    r"(?P<code>(?<!`)(?P<ticks>`+)(?!`)(?:(?!\n\s*\n).)+?(?P=ticks))"
    rf"|\\\$|\$\${_INSIDE}\$\$|\${_INSIDE}\$"
    rf"|\\\({_INSIDE}\\\)|\\\[{_INSIDE}\\\]"
    rf"|\\begin(?P<name>\{{\w+\*?\}}){_INSIDE}\\end(?P=name)",
    re.DOTALL,
)


def _line_break_or_text(
    renderer: object, tokens: Sequence[Token], k: int, *_: object
) -> str:
    tag = tokens[k].content
    return "<br>" if re.fullmatch(r"(?i)<br ?/?>", tag) else str(escape(tag))


_MARKDOWN = (
    MarkdownIt("commonmark")
    .enable(["table", "strikethrough"])
    .disable(["html_block", "link", "autolink", "reference"])
)
_MARKDOWN.add_render_rule("html_inline", _line_break_or_text)
_MARKDOWN.add_render_rule("image", lambda *_: "[picture]")


def as_html(text: str) -> Markup:
    """Formulas pass through untouched, for MathJax to find in the page."""
    marker, formulas = secrets.token_hex(8), []

    def set_aside(found: re.Match[str]) -> str:
        if found["code"]:
            return found[0]
        formulas.append(str(escape(found[0])))
        return f"@@{marker}-{len(formulas) - 1}@@"

    html = _MARKDOWN.render(_CODE_OR_TEX.sub(set_aside, text))
    return Markup(
        re.sub(rf"@@{marker}-(\d+)@@", lambda m: formulas[int(m[1])], html)
    )
