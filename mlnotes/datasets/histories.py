"""Tags that people really left out: a later release added them."""

from scipy import sparse

from mlnotes.datasets.bundled import word_weights
from mlnotes.datasets.data_folder import text_table
from mlnotes.datasets.dataset import Dataset

# Each history's citation and licence.
HISTORIES = {
    "emoji-history": (
        "Tags: Mu-An Chiou and the contributors to emojilib 2.4.0 and 4.0.3. "
        "Words: Unicode and its CLDR project, from emojibase-data 17.0.0.",
        "MIT, and the Unicode License v3 for Unicode's words.",
    ),
    "fontawesome-history": (
        "Fonticons, Inc. Font Awesome Free 5.15.4 and 6.7.2.",
        "MIT",
    ),
    "lucide-history": (
        "The contributors to Lucide, and Cole Bemis for Feather. "
        "lucide-static 0.263.0 and 1.94.0.",
        "ISC, and MIT for what comes from Feather.",
    ),
    "mdi-history": (
        "Austin Andrews and the Pictogrammers. Material Design Icons, "
        "@mdi/svg 4.9.95 and 7.4.47.",
        "MIT",
    ),
}
# An icon's name is too short to spare a word: "x" may be all of it.
_OF_ICONS = "fontawesome-history", "lucide-history", "mdi-history"


def load_history(name: str) -> Dataset:
    """Return the items' words, their old tags and their later ones."""
    table = text_table(f"{name}.csv.gz")
    X, words = word_weights(table["text"], every_word=name in _OF_ICONS)
    old = table["tags"].str.get_dummies("|")
    later = table["later_tags"].str.get_dummies("|")
    citation, licence = HISTORIES[name]
    return Dataset(
        X=sparse.csr_array(X),
        Y=old.to_numpy(int),
        Y_later=later.reindex(columns=old.columns, fill_value=0).to_numpy(int),
        label_names=list(old.columns),
        feature_names=words,
        ids=list(table["id"]),
        name=name,
        citation=citation,
        licence=licence,
    )
