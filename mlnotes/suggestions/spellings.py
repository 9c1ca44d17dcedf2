"""Tags that are probably one tag, spelt in two ways."""

import re

from mlnotes.datasets.tables.cells import fold

# In a shorter word, one letter more often makes another word.
_LONG = 8


def near_duplicates(names: list[str]) -> list[list[int]]:
    """Group tags that differ by marks, a plural, or one letter of a long word.

    >>> near_duplicates(["Transformer", "c++", "Transformers", "c#", "sci-fi",
    ...                  "SciFi", "toast", "roast", "behaviour", "behavior"])
    [[0, 2], [4, 5], [8, 9]]
    """
    groups: dict[str, list[int]] = {}
    for k, name in enumerate(names):
        groups.setdefault(_stem(name), []).append(k)
    for stem in sorted(groups, key=len):
        if len(stem) >= _LONG and stem.isalpha():
            shorter = (
                stem[:i] + stem[i + 1 :] for i in range(1, len(stem) - 1)
            )
            if other := next((s for s in shorter if s in groups), None):
                groups[other] += groups.pop(stem)
    return sorted(sorted(group) for group in groups.values() if len(group) > 1)


def _stem(name: str) -> str:
    word = re.sub(r"(?<!\d)[-_. /'’]+|[-_ /'’]+(?!\d)", "", fold(name)) or name
    if len(word) <= 3:
        return word
    word = re.sub(r"(?<=[^aeiou])ies$", "y", word)
    return re.sub(r"(?:(?<=[sxo])|(?<=[cs]h))es$|(?<![su])s$", "", word)
