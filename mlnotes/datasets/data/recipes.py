"""What the recipes of the bundled data share."""

import tarfile
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

# Packages differ in where they ask for an emoji's coloured form.
COLOURED = "\N{VARIATION SELECTOR-16}"


def read(archive: str | Path, name: str) -> bytes:
    """A file of an npm package."""
    with tarfile.open(archive) as package:
        member: Any = package.extractfile(f"package/{name}")
        return member.read()


def common_tags(items: Iterable[Iterable[str]], fewest_uses: int) -> set[str]:
    """The tags that at least so many items have."""
    uses = Counter(tag for tags in items for tag in set(tags))
    return {tag for tag, count in uses.items() if count >= fewest_uses}
