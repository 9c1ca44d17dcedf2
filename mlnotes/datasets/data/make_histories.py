"""Write the bundled histories of tags, each from two releases of a package.

Usage, with the package installed:

    npm pack emojilib@2.4.0 lucide-static@0.263.0 lucide-static@1.94.0 \\
        @mdi/svg@4.9.95 @mdi/svg@7.4.47 \\
        @fortawesome/fontawesome-free@5.15.4 \\
        @fortawesome/fontawesome-free@6.7.2
    python make_histories.py .

NOTICE.md gives the reason for each choice.
"""

import json
import sys
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import yaml

from mlnotes.datasets.bundled import emoji_table, emoji_text
from mlnotes.datasets.data.recipes import COLOURED, common_tags, read


class Item(NamedTuple):
    """What one release says of an emoji or an icon."""

    name: str
    text: str
    tags: list[str]


# A release's items, by a key that later releases keep.
Release = dict[str, Item]


def lucide(archive: Path) -> Release:
    icons = json.loads(read(archive, "tags.json"))
    return {name: Item(name, name, tags) for name, tags in icons.items()}


def mdi(archive: Path) -> Release:
    return {
        icon["id"]: Item(
            icon["name"],
            " ".join([icon["name"], *icon["aliases"]]),
            icon["tags"],
        )
        for icon in json.loads(read(archive, "meta.json"))
    }


def fontawesome(archive: Path) -> Release:
    # The base loader keeps terms such as "off" and "1" as text.
    icons = yaml.load(read(archive, "metadata/icons.yml"), yaml.BaseLoader)
    return {
        icon["unicode"]: Item(
            name,
            f"{name} {icon['label']}",
            [term.lower() for term in icon["search"]["terms"]],
        )
        for name, icon in icons.items()
        if "brands" not in icon["styles"]
    }


def emoji(archive: Path) -> tuple[Release, Release]:
    """The later release is the bundled table, and its tags are the labels."""
    table = emoji_table()
    later = {
        name.replace(COLOURED, ""): Item(name, text, tags.split("|"))
        for name, text, tags in zip(
            table["emoji"], emoji_text(table), table["tags"], strict=True
        )
    }
    labels = {tag for item in later.values() for tag in item.tags}
    keywords = {
        item["char"].replace(COLOURED, ""): map(str.lower, item["keywords"])
        for item in json.loads(read(archive, "emojis.json")).values()
    }
    old = {
        key: item._replace(tags=list(labels.intersection(keywords[key])))
        for key, item in later.items()
        if key in keywords
    }
    return old, later


def write(name: str, old: Release, later: Release, fewest_uses: int) -> None:
    """Keep the items of both releases, and the old one's common tags."""
    pairs = [(item, later[key]) for key, item in old.items() if key in later]
    common = common_tags((item.tags for item, _ in pairs), fewest_uses)

    def tags(item: Item) -> str:
        return "|".join(sorted(common.intersection(item.tags)))

    table = pd.DataFrame(
        [(a.name, a.text, tags(a), tags(b)) for a, b in pairs],
        columns=["id", "text", "tags", "later_tags"],
    )
    table.to_csv(
        Path(__file__).with_name(f"{name}-history.csv.gz"),
        index=False,
        lineterminator="\n",
        compression={"method": "gzip", "mtime": 0},
    )
    print(f"{name}: {len(table)} items and {len(common)} tags.")


def main(folder: Path) -> None:
    write("emoji", *emoji(folder / "emojilib-2.4.0.tgz"), fewest_uses=2)
    for reader, package, versions in (
        (lucide, "lucide-static", ("0.263.0", "1.94.0")),
        (mdi, "mdi-svg", ("4.9.95", "7.4.47")),
        (fontawesome, "fortawesome-fontawesome-free", ("5.15.4", "6.7.2")),
    ):
        old, later = (reader(folder / f"{package}-{v}.tgz") for v in versions)
        write(reader.__name__, old, later, fewest_uses=5)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
