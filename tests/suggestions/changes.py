"""Collections of several kinds, and what may happen to them between runs.

A frame's index says which item a row is. It is never written to the file.
"""

import numpy as np
import pandas as pd

from mlnotes.suggestions.collection import Collection
from mlnotes.suggestions.demo import make_recipes

KINDS = {
    "texts": ["title", "minutes", "tags"],
    "numbered texts": ["id", "title", "minutes", "tags"],
    "named texts": ["slug", "title", "minutes", "tags"],
    "measurements": ["weight", "price", "tags"],
    "numbered categories": ["id", "minutes", "tags"],
    "numbered tags": ["id", "tags"],
    "named tags": ["slug", "tags"],
    "tags": ["tags"],
}
ANSWERED = range(0, 180, 3)
# Every answer outlives any change to the first kinds, and these to any kind.
TELLING = (
    "texts",
    "numbered texts",
    "named texts",
    "measurements",
    "named tags",
)
HARMLESS = "nothing", "completed", "columns reordered", "sorted"


def make(kind, seed=0, n=200):
    rng = np.random.default_rng(seed)
    frame = make_recipes(n, random_state=seed).assign(
        id=range(1, n + 1),
        slug=["".join(rng.choice(list("ghijklmn"), 9)) for _ in range(n)],
        weight=rng.normal(size=n),
        price=rng.uniform(1, 90, n),
        tags=lambda f: f.tags.str.join(";"),
    )
    if kind == "tags":  # an empty line is no item
        frame = frame[frame.tags != ""]
    return frame[KINDS[kind]].rename(index=lambda i: i + 1000 * seed)


def opened(frame, path):
    if path.suffix == ".xlsx":
        frame.to_excel(path, index=False)
    elif path.suffix == ".jsonl":
        frame.to_json(path, orient="records", lines=True)
    else:
        frame.to_csv(path, index=False)
    named = {"id_column": "slug"} if "slug" in frame else {}
    return Collection.read(path, tags="tags", **named)


def renumbered(frame):
    if "id" not in frame:
        return frame
    return frame.assign(id=range(1, len(frame) + 1))


def shuffled(frame):
    return frame.sample(frac=1, random_state=0)


def grown(frame):
    kind = next(kind for kind in KINDS if KINDS[kind] == list(frame))
    more = make(kind, seed=7, n=5)
    if "id" in more:
        more["id"] += len(frame)
    return pd.concat([more, frame])


def completed(frame):
    gains = frame.tags.map(lambda tags: f"{tags};quick;oven".lstrip(";"))
    return frame.assign(tags=gains.where(frame.index % 2 == 0, frame.tags))


def widened(frame):
    return frame.assign(shelf=frame.index % 7 + 2)


CHANGES = {
    "nothing": lambda frame: frame,
    "sorted": shuffled,
    "grown": grown,
    "shrunk": lambda frame: frame.drop(frame.index[100:120]),
    "completed": completed,
    "a column more": widened,
    "a column fewer": lambda f: f.drop(columns="minutes", errors="ignore"),
    "columns reordered": lambda frame: frame.iloc[:, ::-1],
    "sorted and renumbered": lambda frame: renumbered(shuffled(frame)),
    "grown and renumbered": lambda frame: renumbered(grown(frame)),
    "shrunk and renumbered": lambda f: renumbered(f.drop(f.index[150])),
    "completed and sorted": lambda frame: shuffled(completed(frame)),
    "sorted with a column more": lambda frame: shuffled(widened(frame)),
}


def misplaced(old, new, rows):
    """Of pairs of an old and a new row, those that are not one item.

    Rows that hold the same in every column are interchangeable.
    """
    return [
        (i, j)
        for i, j in rows
        if old.index[i] != new.index[j]
        and not (
            list(old) == list(new)
            and old.iloc[i].tolist() == new.iloc[j].tolist()
        )
    ]
