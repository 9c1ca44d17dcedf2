"""Learn the style of lists in brackets, as programs write them."""

import re
from collections import Counter
from dataclasses import replace
from os.path import commonprefix

from mlnotes.datasets.tables.styles.plain import (
    between_quotes,
    plain_style,
    usual_quote,
)
from mlnotes.datasets.tables.styles.style import QUOTED, TagStyle

_MATES = dict(zip("([{<", ")]}>", strict=True))
# c(, [[, array([ or {"choices": [, but not an object that is an entry.
_KEY = rf"\{{\s*{QUOTED}\s*:\s*"
_LAYER = re.compile(rf"{_KEY}(?=\[)|(?!{_KEY})(?:[\w.]*\(|[\[{{<])\s*")


def list_style(cells: list[str], given: str | None) -> TagStyle | None:
    """Return the style of cells in brackets, if the column is made of such."""
    if not (layers := _shared_brackets(cells)):
        return None
    frame = TagStyle("".join(layers), (), _mates(layers), bare=TagStyle())
    bodies = [
        cell[start:stop]
        for cell in cells
        if frame.style_of(cell) is frame
        for start, stop in frame.spans(cell)
    ]
    if quote := usual_quote(bodies):
        inner = plain_style([], given) if given else None
        gap = between_quotes(bodies) or ","
        return replace(frame, separators=(gap,), quote=quote, inner=inner)
    for k in range(len(layers)):  # each tag in brackets of its own: <a><b>
        after, before = _mates(layers[k:]), "".join(layers[k:])
        run = rf"{re.escape(after)}[^\w\0]{{0,6}}?{re.escape(before)}"
        if runs := Counter(re.findall(run, "\0".join(bodies))):
            return replace(frame, separators=(runs.most_common(1)[0][0],))
    # The brackets of f(x), or of "(a) b (c)", belong to the tags.
    closes_first = re.compile(rf"[^(\[{{<]*{re.escape(frame.closing[0])}")
    if frame.opening[0] not in _MATES or (given, frame.opening) == ("", "("):
        return None
    if not bodies or any(map(closes_first.match, bodies)):
        return None
    plain = plain_style(bodies, given, in_list=True)
    return replace(frame, separators=plain.separators)


def _shared_brackets(cells: list[str]) -> list[str]:
    """Return the brackets of most cells, or of those that hold quotes."""
    layers = {c: _brackets(c) for c in cells if c[-1] in _MATES.values()}
    lists = [cell for cell in layers if layers[cell]]
    in_quotes = [c for c in lists if re.search(r"""[(\[{]\s*u?['"]""", c)]
    # One call among many cells is a tag or a text: alert('x').
    is_certain = any(re.match(r"c?\W", cell) for cell in in_quotes)
    if not is_certain and 2 * len(lists) <= len(cells):
        return []
    outer = Counter(layers[c][0] for c in in_quotes or lists).most_common(1)
    alike = [layers[cell] for cell in lists if layers[cell][0] == outer[0][0]]
    return list(commonprefix(alike))


def _brackets(cell: str) -> list[str]:
    """Return the opening brackets of a cell, whose mates end it.

    >>> _brackets("array([1, 2])"), _brackets("[wip] notes")
    (['array(', '['], [])
    """
    layers, start = list[str](), 0
    end = re.sub(r",\s*dtype=[^()]*|\s", "", cell[-200:])
    while layer := _LAYER.match(cell, start):
        if not end.endswith(_mates([*layers, layer[0]])):
            break
        layers.append(layer[0].strip())
        start = layer.end()
    is_markup = "</" in cell or cell.startswith("<br")
    return [] if is_markup else layers


def _mates(layers: list[str]) -> str:
    marks = (re.search(r"[(\[{<]", layer) for layer in reversed(layers))
    return "".join(_MATES[mark[0]] for mark in marks if mark)
