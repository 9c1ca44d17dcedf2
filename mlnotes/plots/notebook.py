"""Cell outputs that look the same in JupyterLab and in the built book.

Their HTML needs no other file, no library and no kernel.
"""

import ast
import base64
import inspect
import io
import textwrap
from collections.abc import Callable, Iterable, Sequence
from html import escape
from numbers import Integral, Real
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure

_DPI = 160
_CSS_PIXELS_PER_INCH = 96
_ON_INPUT = (
    "const box = this.closest('.mlnotes-slider');"
    "box.querySelectorAll('[data-value]').forEach((frame, i) => {"
    " frame.hidden = i != this.value;"
    " if (frame.hidden) return;"
    " box.querySelector('output').textContent = frame.dataset.value;"
    " this.setAttribute('aria-valuetext', frame.dataset.value);"
    "})"
)


def show(drawing: Figure | Axes, alt: str) -> None:
    """Display a figure with alternative text, and close it.

    Parameters
    ----------
    drawing : Figure or Axes
        The figure, or any of its axes.
    alt : str
        What the figure shows, for a reader who cannot see it.
    """
    _display("text/html", image_tag(drawing, alt), alt)


def slider(
    draw: Callable[[Any], Figure | Axes],
    values: Iterable[Any],
    *,
    label: str,
    alt: str,
    start: int = 0,
) -> None:
    """Display a slider over figures that are all drawn in advance.

    It needs no kernel, so it works in a static page.

    Parameters
    ----------
    draw : callable
        Takes one value and returns a new figure, or its axes.
    values : iterable of numbers or str
        The slider's positions, at least two.
    label : str
        The parameter's name, in plain text.
    alt : str
        What the figures show, and how they change along the slider.
    start : int
        The index of the position shown first.
    """
    values = list(values)
    if len(values) < 2:
        raise ValueError("A slider needs at least two values.")
    if not 0 <= start < len(values):
        raise ValueError(
            f"start must be an index from 0 to {len(values) - 1}, got {start}."
        )
    texts = _short_texts(values)
    images = [
        image_tag(draw(value), f"{alt} Shown at {label} = {text}.")
        for value, text in zip(values, texts, strict=True)
    ]
    _display("text/html", slider_tag(images, texts, label, start), alt)


def show_source(
    *objects: Any, docstring: bool = False, folded: bool = False
) -> None:
    """Display the source of functions or classes, as it is installed.

    Parameters
    ----------
    *objects : functions, methods or classes
        What to show, in one box.
    docstring : bool
        Keep each whole docstring, and not only its first line.
    folded : bool
        Show only a line with the names, which opens on a click.
    """
    sources = [textwrap.dedent(inspect.getsource(item)) for item in objects]
    if not docstring:
        sources = [_shorten_docstring(source) for source in sources]
    code = "\n\n".join(sources)
    markdown = f"````python\n{code}````"
    if folded:
        names = ", ".join(f"<code>{item.__name__}</code>" for item in objects)
        markdown = (
            '<details class="mlnotes-source">'
            f"<summary>The package's source of {names}</summary>\n\n"
            f"{markdown}\n\n</details>"
        )
    _display("text/markdown", markdown, code)


def show_table(frame: Any, *, digits: int = 3, index: bool = True) -> None:
    """Display a whole data frame, which scrolls if the page is narrow.

    Parameters
    ----------
    frame : pandas.DataFrame
        The table. Missing values appear as a dash.
    digits : int
        The decimals of every float. Strings are shown as they are.
    index : bool
        Whether to show the row labels.
    """
    options = {
        "index": index,
        "na_rep": "\N{EN DASH}",
        "float_format": lambda value: f"{value:z.{digits}f}",
    }
    if frame.index.name is not None and frame.columns.names == [None]:
        # pandas would give this name a header row of its own.
        frame = frame.rename_axis(index=None, columns=frame.index.name)
    table = frame.to_html(border=0, **options)
    _display(
        "text/html",
        '<div class="mlnotes-table" tabindex="0" style="overflow-x:auto">'
        f"{table}</div>",
        frame.to_string(**options),
    )


def _short_texts(values: list[Any]) -> list[str]:
    """Round to three digits, or to as many as tell the values apart."""
    for digits in range(3, 18):
        texts = [_rounded(value, digits) for value in values]
        if len(set(texts)) == len(texts):
            break
    return texts


def _rounded(value: Any, digits: int) -> str:
    if isinstance(value, Integral) or not isinstance(value, Real):
        return str(value)
    return f"{float(f'{value:.{digits}g}'):.15g}"


def _shorten_docstring(source: str) -> str:
    definition: Any = ast.parse(source).body[0]
    text = ast.get_docstring(definition)
    if not text:
        return source
    node, lines = definition.body[0], source.splitlines(keepends=True)
    summary = f'{" " * node.col_offset}"""{text.splitlines()[0]}"""\n'
    lines[node.lineno - 1 : node.end_lineno] = [summary]
    return "".join(lines)


def _display(mime_type: str, content: str, plain: str) -> None:
    # Only a notebook needs IPython, and every notebook has it.
    from IPython.display import display

    display({mime_type: content, "text/plain": plain}, raw=True)


def image_tag(drawing: Figure | Axes, alt: str) -> str:
    """Close a figure and return it as an ``<img>`` with the PNG inside."""
    if not isinstance(drawing, Figure | Axes):
        raise TypeError(
            f"Expected a Matplotlib figure or axes, got {drawing!r}."
        )
    if not alt.strip():
        raise ValueError("alt must say what the figure shows.")
    figure = drawing.figure.figure
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=_DPI, facecolor="white")
    plt.close(figure)
    width, height = figure.get_size_inches() * _CSS_PIXELS_PER_INCH
    return (
        f'<img class="mlnotes-figure" alt="{escape(" ".join(alt.split()))}" '
        f'width="{width:.0f}" height="{height:.0f}" '
        'style="max-width:100%;height:auto" src="data:image/png;base64,'
        f'{base64.b64encode(png.getvalue()).decode()}">'
    )


def slider_tag(
    images: Sequence[str], values: Sequence[str], label: str, start: int
) -> str:
    """Return a range input that shows one of ``images`` at a time."""
    label, values = escape(label), [escape(value) for value in values]
    frames = "".join(
        f'<div data-value="{value}"{" hidden" * (i != start)}>{image}</div>'
        for i, (value, image) in enumerate(zip(values, images, strict=True))
    )
    return (
        f'<div class="mlnotes-slider">{frames}'
        '<div style="display:flex;gap:1em;align-items:center;max-width:30em">'
        f'<input type="range" aria-label="{label}" min="0" '
        f'max="{len(images) - 1}" value="{start}" autocomplete="off" '
        f'aria-valuetext="{values[start]}" style="flex:0 0 55%;height:2em" '
        f'oninput="{escape(_ON_INPUT)}">'
        f"<span>{label} = <output>{values[start]}</output></span>"
        "</div></div>"
    )
