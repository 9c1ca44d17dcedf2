"""A made-up recipe collection, whose true tags are known."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd

from mlnotes._typing import Seed

# Each phrase of a title, and the tags that it implies.
_STYLES = {
    "Grilled": "grill",
    "Barbecued": "grill outdoors",
    "Charred": "grill",
    "Baked": "oven",
    "Roast": "oven",
    "Slow-cooked": "slow-cooker comfort",
    "Braised": "comfort",
    "Fried": "pan",
    "Seared": "pan",
    "Chilled": "no-cook",
    "Easy": "",
    "Sunday": "comfort",
}
_MAINS = {
    "chicken": "poultry meat",
    "turkey": "poultry meat",
    "duck": "poultry meat",
    "beef": "red-meat meat",
    "lamb": "red-meat meat",
    "salmon": "fish seafood",
    "cod": "fish seafood",
    "prawn": "shellfish seafood",
    "mussel": "shellfish seafood",
    "tofu": "vegetarian vegan",
    "lentil": "vegetarian vegan pulses",
    "chickpea": "vegetarian vegan pulses",
    "mushroom": "vegetarian",
    "halloumi": "vegetarian cheese",
}
# Each cuisine's dishes and flavours.
_CUISINES = {
    "italian": ("risotto,lasagne,penne", "basil,parmesan,sage,capers"),
    "indian": ("curry,biryani,masala", "cumin,cardamom,chilli,ginger"),
    "mexican": ("tacos,burrito,tostadas", "lime,chipotle,chilli,avocado"),
    "japanese": ("ramen,donburi,udon", "miso,wasabi,sesame,ginger"),
    "french": ("gratin,cassoulet,tart", "tarragon,gruyère,mustard,capers"),
}
_PLAIN_DISHES = ["salad", "soup", "bowl", "skewers"]
_IMPLIED = {
    **_STYLES,
    **_MAINS,
    **dict.fromkeys(["chilli", "chipotle", "wasabi", "curry"], "spicy"),
    **dict.fromkeys(["parmesan", "gruyère", "gratin"], "cheese"),
    **dict.fromkeys(["risotto", "biryani", "donburi"], "rice"),
    **dict.fromkeys(["lasagne", "penne", "ramen", "udon"], "noodles"),
}


def make_recipes(
    n: int = 600, *, keep_rate: float = 0.6, random_state: Seed = 0
) -> pd.DataFrame:
    """Return recipes with an id, a title, minutes, tags and their true tags.

    Tags are lists. Most follow from the title or the time, but not always,
    and "favourite" follows from nothing. Each true tag is among ``tags``
    with probability ``keep_rate``.

    >>> make_recipes(3).columns.tolist()
    ['id', 'title', 'minutes', 'tags', 'true_tags']
    """
    rng = np.random.default_rng(random_state)
    rows = []
    for number in range(1, n + 1):
        cuisine = str(rng.choice(list(_CUISINES)))
        dishes, flavours = (part.split(",") for part in _CUISINES[cuisine])
        choices = list(_STYLES), list(_MAINS), dishes + _PLAIN_DISHES, flavours
        words = [str(rng.choice(options)) for options in choices]
        implied = {t for w in words for t in _IMPLIED.get(w, "").split()}
        usual = 90 if "comfort" in implied else 35
        minutes = 5 * round(usual * rng.lognormal(0, 0.4) / 5)
        implied |= {cuisine, "quick"} if minutes <= 25 else {cuisine}
        if "cheese" in implied:
            implied.discard("vegan")
        true = [tag for tag in sorted(implied) if rng.random() < 0.97]
        true += ["favourite"] * (rng.random() < 0.15)
        kept = [tag for tag in true if rng.random() < keep_rate]
        title = "{} {} {} with {}".format(*words)
        rows.append((f"{number:03d}", title, minutes, kept, true))
    columns = ["id", "title", "minutes", "tags", "true_tags"]
    return pd.DataFrame(rows, columns=columns)


@contextmanager
def demo_file() -> Iterator[str]:
    """Give the recipes, without their true tags, as a temporary CSV file."""
    recipes = make_recipes().drop(columns="true_tags")
    recipes["tags"] = recipes["tags"].str.join(";")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "recipes.csv")
        recipes.to_csv(path, index=False)
        yield str(path)
