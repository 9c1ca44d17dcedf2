"""Which attributes of an ARFF file are labels: Mulan's XML or MEKA's -C."""

import re
from collections.abc import Sequence
from numbers import Integral
from pathlib import Path
from xml.parsers import expat

from mlnotes._typing import PathLike
from mlnotes.datasets.formats.arff_header import Header
from mlnotes.datasets.input_file import InputFile, unpacked_name
from mlnotes.datasets.limits import shown

_PART = re.compile(r"[-_. ]?(train(ing)?|test(ing)?|sparse)\d*$|[-_.]tra$")
_SETTLE = (
    "Pass xml= with Mulan's label file, or labels= with their names or "
    "their number (negative if they come last)."
)


def label_columns(
    source: InputFile,
    header: Header,
    xml: PathLike | None,
    labels: int | str | Sequence[str] | None,
) -> list[int]:
    """Return the labels' positions, in the order of the attributes."""
    if labels is not None and xml is not None:
        raise source.error("pass either xml= or labels=, not both.")
    if isinstance(labels, int | Integral):
        return _counted(int(labels), source, header, None)
    if labels is not None:
        return named_columns(labels, "labels", source, header)
    xml = xml or _xml_beside(source.path)
    if xml is None:
        count = _meka_count(source, header)
        return _counted(count, source, header, header.relation_line)
    listing = InputFile(xml)
    names = _xml_names(listing)
    columns = {a.name: j for j, a in enumerate(header.attributes)}
    # Some label files copy the backslash that ARFF puts before a quote.
    names = {
        name if name in columns else name.replace("\\'", "'"): line
        for name, line in names.items()
    }
    for name, line in names.items():
        if name not in columns:
            raise listing.error(
                f"the label {shown(name)} is no attribute of {source.path}. "
                + _SETTLE,
                line,
            )
    return sorted(columns[name] for name in names)


def named_columns(
    names: str | Sequence[str], option: str, source: InputFile, header: Header
) -> list[int]:
    """Return the positions of the attributes that an option names."""
    names = [names] if isinstance(names, str) else list(names)
    columns = {a.name: j for j, a in enumerate(header.attributes)}
    for name in names:
        if name not in columns:
            raise source.error(
                f"{option}= names {name!r}, which is no attribute."
            )
    return sorted({columns[name] for name in names})


def _meka_count(source: InputFile, header: Header) -> int:
    counts = re.findall(
        r"(?<![\w-])-C\s+([-+]?\d{1,18})(?!\d)", header.relation
    )
    if not counts:
        raise source.error(
            "nothing says which attributes are labels: there is no XML file "
            f"of this name and no -C in @relation. {_SETTLE}",
            header.relation_line,
        )
    # Weka appends each filter to the relation and leaves -C as it was.
    moved = re.search(r"-C\s.*attribute\.(Remove|Reorder)\b", header.relation)
    if len(counts) > 1 or moved:
        raise source.error(
            "@relation shows that attributes were merged, moved or removed, "
            f"so its -C {counts[0]} may be out of date. {_SETTLE}",
            header.relation_line,
        )
    return int(counts[0])


def _counted(
    count: int, source: InputFile, header: Header, line: int | None
) -> list[int]:
    total = len(header.attributes)
    if not 0 < abs(count) <= total:
        raise source.error(
            f"{count} cannot be the number of labels among {total} "
            f"attributes. {_SETTLE}",
            line,
        )
    return list(range(count) if count > 0 else range(total + count, total))


def _xml_beside(path: PathLike) -> Path | None:
    """Find a.xml for a.arff, a-train.arff or a-test-sparse.arff.gz."""
    path = unpacked_name(path).expanduser()
    found = {
        unpacked_name(file).name.lower(): file
        for file in sorted(path.parent.glob("*.[xX][mM][lL]*"), reverse=True)
    }
    stem = path.stem.lower()
    while f"{stem}.xml" not in found and _PART.search(stem):
        stem = _PART.sub("", stem)
    return found.get(f"{stem}.xml")


def _xml_names(listing: InputFile) -> dict[str, int]:
    """Return each label's name and line, at any depth of nesting."""
    whole = "\n".join(listing.lines)
    text = whole.lstrip()
    skipped = whole.count("\n", 0, len(whole) - len(text))
    parser = expat.ParserCreate()
    names: dict[str, int] = {}

    def start(tag: str, attributes: dict[str, str]) -> None:
        line = parser.CurrentLineNumber + skipped
        if tag.rpartition(":")[2] != "label":
            return
        if "name" not in attributes:
            raise listing.error("a <label> has no name.", line)
        names.setdefault(attributes["name"], line)

    def refuse(*declaration: object) -> None:
        raise listing.error(
            "XML entities are refused, since they can expand without limit; "
            "write the names out.",
            parser.CurrentLineNumber + skipped,
        )

    parser.StartElementHandler = start
    parser.EntityDeclHandler = refuse
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        raise listing.error(
            f"the XML is damaged: {expat.ErrorString(error.code)}.",
            error.lineno + skipped,
        ) from None
    if not names:
        raise listing.error(f'there is no <label name="...">. {_SETTLE}')
    return names
