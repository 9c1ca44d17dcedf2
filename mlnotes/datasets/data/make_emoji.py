"""Write the bundled emoji table from two npm packages.

Usage, in this folder, with the package installed:

    npm pack emojilib@4.0.3 emojibase-data@17.0.0
    python make_emoji.py emojilib-4.0.3.tgz emojibase-data-17.0.0.tgz

NOTICE.md gives the reason for each choice.
"""

import json
import sys
from pathlib import Path
from typing import Any

import pandas as pd

from mlnotes.datasets.data.recipes import COLOURED, common_tags, read

TABLE = Path(__file__).with_name("emoji.csv")
GROUPS = {"animals & nature", "food & drink", "travel & places", "activities"}
NEWEST_VERSION = 13
FEWEST_USES = 10


def read_json(archive: str, name: str) -> Any:
    return json.loads(read(archive, name))


def candidates(emojilib: str, emojibase: str) -> pd.DataFrame:
    """Join Unicode's description of each emoji to all its tags."""
    tagged = {
        emoji.replace(COLOURED, ""): (emoji, tags)
        for emoji, tags in read_json(emojilib, "dist/emoji-en-US.json").items()
    }
    messages = read_json(emojibase, "en/messages.json")
    groups = {group["order"]: group["message"] for group in messages["groups"]}
    subgroups = {sub["order"]: sub["key"] for sub in messages["subgroups"]}
    rows = []
    for item in read_json(emojibase, "en/data.json"):
        is_clock_face = item["label"].endswith(("o’clock", "-thirty"))
        if (
            groups.get(item.get("group")) in GROUPS
            and item["version"] <= NEWEST_VERSION
            and not is_clock_face
        ):
            emoji, tags = tagged[item["emoji"].replace(COLOURED, "")]
            rows.append(
                {
                    "order": item["order"],
                    "emoji": emoji,
                    "name": item["label"],
                    "group": groups[item["group"]],
                    "subgroup": subgroups[item["subgroup"]],
                    "keywords": "|".join(item["tags"]),
                    "tags": {tag.lower() for tag in tags},
                }
            )
    return pd.DataFrame(rows).set_index("order").sort_index()


def main(emojilib: str, emojibase: str) -> None:
    table = candidates(emojilib, emojibase)
    common = common_tags(table["tags"], FEWEST_USES)
    table["tags"] = ["|".join(sorted(tags & common)) for tags in table["tags"]]
    kept = table[table["tags"] != ""]
    kept.to_csv(TABLE, index=False, lineterminator="\n")
    print(f"Kept {len(kept)} of {len(table)} emoji, and {len(common)} tags.")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
