"""Figures as HTML that needs no other file, no library and no kernel."""

import base64
import io
from collections.abc import Sequence
from html import escape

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
