"""Data sets by name."""

from dataclasses import replace

from mlnotes._checks import check_choice
from mlnotes.datasets import loaders
from mlnotes.datasets.bundled import BUNDLED
from mlnotes.datasets.dataset import Dataset
from mlnotes.datasets.download import fetch, manifest
from mlnotes.datasets.formats.matrices import final_labels
from mlnotes.datasets.histories import HISTORIES, load_history

_CITATIONS = {
    "bibtex": "Katakis, Tsoumakas and Vlahavas, "
    "ECML/PKDD Discovery Challenge, 2008.",
    "birds": "Briggs et al., IEEE MLSP, 2013.",
    "cal500": "Turnbull, Barrington, Torres and Lanckriet, "
    "IEEE TASLP 16(2), 2008.",
    "cooking": "Contributors to Cooking Stack Exchange, "
    "https://cooking.stackexchange.com/, as packaged for fastText.",
    "corel5k": "Duygulu, Barnard, de Freitas and Forsyth, ECCV, 2002.",
    "delicious": "Tsoumakas, Katakis and Vlahavas, ECML/PKDD Workshop on "
    "Mining Multidimensional Data, 2008.",
    "emotions": "Trohidis, Tsoumakas, Kalliris and Vlahavas, ISMIR, 2008.",
    "enron": "Klimt and Yang, ECML, 2004; "
    "Read, Pfahringer and Holmes, ICDM, 2008.",
    "image": "Zhou and Zhang, NIPS 19, 2006.",
    "image600": "Zhang and Zhou, Pattern Recognition 40(7), 2007.",
    "medical": "Pestian et al., BioNLP, 2007.",
    "scene": "Boutell, Luo, Shen and Brown, Pattern Recognition 37(9), 2004.",
    "tmc2007_500": "Srivastava and Zane-Ulman, IEEE Aerospace Conference, "
    "2005.",
}
_LICENCES = {
    "cooking": "CC BY-SA 3.0: give credit, and share on the same terms."
}
_NO_LICENCE = (
    "No licence is stated for this data: cite its authors, and ask them "
    "before you redistribute it."
)
_LOADERS = {
    "cooking": loaders.from_cooking,
    "image": loaders.from_image_bags,
    "image600": loaders.from_image600,
}


def names() -> list[str]:
    """Return the names that `load` takes."""
    return sorted({*manifest(), *BUNDLED, *HISTORIES})


def load(
    name: str, *, sparse_labels: bool = False, progress: bool = True
) -> Dataset:
    """Load a data set by name.

    Clipart, emoji, yeast and the histories come with the package. The others
    are downloaded once, to the folder that the environment variable
    ``MLNOTES_DATA`` names or else to the user's cache, and are checked against
    their SHA-256 hashes.

    Parameters
    ----------
    name : str
        One of bibtex, birds, cal500, clipart, cooking, corel5k, delicious,
        emoji, emotions, enron, image, image600, medical, scene, tmc2007_500
        and yeast; or a history, whose ``Y_later`` has the tags of a later
        release: emoji-history, fontawesome-history, lucide-history or
        mdi-history.
    sparse_labels : bool
        Whether ``Y`` is a CSR array.
    progress : bool
        Whether a download shows a progress bar.

    Returns
    -------
    Dataset
        The data, unscaled, with any published training rows first. Its
        ``citation`` and ``licence`` say whom to credit and on what terms.

    Raises
    ------
    OSError
        If a file is not on disk and cannot be downloaded intact.

    Examples
    --------
    >>> load("yeast")
    Dataset('yeast': 2417 rows, 103 features, 14 labels)
    """
    if not isinstance(name, str) or "." in name:
        raise ValueError(
            f"load takes a name such as 'yeast'; for a file such as {name!r}, "
            "use datasets.read."
        )
    name = name.lower()
    check_choice(name, "name", names())
    if name in BUNDLED:
        data = BUNDLED[name]()
    elif name in HISTORIES:
        data = load_history(name)
        later = final_labels(data.Y_later, name, sparse_labels)
        data = replace(data, Y_later=later)
    else:
        paths = [fetch(entry, progress=progress) for entry in manifest()[name]]
        data = replace(
            _LOADERS.get(name, loaders.from_mulan)(paths),
            name=name,
            citation=_CITATIONS[name],
            licence=_LICENCES.get(name, _NO_LICENCE),
        )
    return replace(data, Y=final_labels(data.Y, name, sparse_labels))
