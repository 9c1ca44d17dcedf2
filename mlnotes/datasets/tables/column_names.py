"""What the name of a column says about it."""

import re
import unicodedata

# A word of the first kind names the tags; one of the second kind often
# names an ordinary category, so it counts for less.
_TAGS = frozenset(
    """tags labels genres categories keywords topics subjects themes classes
    hashtags taglist bookshelves schlagworte schlagwörter stichworte
    stichwörter kategorien themen étiquettes etiquettes catégories clés
    etiquetas categorías categorias géneros gêneros etichette categorie
    trefwoorden tagi taggar etiketler теги тэги метки жанры категории ετικέτες
    标签 標籤 タグ ラベル 태그 وسوم الوسوم תגיות टैग""".split()  # noqa: SIM905
)
_TAG = frozenset(
    """tag label genre category keyword topic theme class kategorie catégorie
    etiqueta категория жанр""".split()  # noqa: SIM905
)
_TEXT = frozenset(
    """text title description body abstract summary question content comment
    review headline sentence message titel titre texte texto título
    beschreibung текст название 标题 文本 タイトル 本文""".split()  # noqa: SIM905
)
_TITLE = frozenset(
    """title name headline subject titel titre título название 标题
    タイトル""".split()  # noqa: SIM905
)
_PROPERTIES = frozenset(
    """active available published featured visible hidden deleted archived
    approved verified reviewed checked done sold""".split()  # noqa: SIM905
)
_ID = frozenset({"id", "uuid", "guid", "identifier"})
_MAYBE_ID = frozenset(
    """item key sku isbn doi pmid asin no nr number nummer index row code ref
    file filename path url slug номер 编号 番号""".split()  # noqa: SIM905
)


def words(name: str) -> list[str]:
    """Split a name into lower-case words.

    >>> words("movieId"), words("Tag_2")
    (['movie', 'id'], ['tag', '2'])
    """
    name = unicodedata.normalize("NFKC", name[:100])
    name = re.sub(r"(?<=[a-z])(?=[A-Z0-9])", " ", name)
    return re.findall(r"[^\s_.,;:|/()\[\]\"'-]+", name.lower())


def tag_rank(name: str) -> int:
    """Return 2 for a name like "tags", 1 for one like "category", else 0."""
    found = set(words(name))
    if found & {"n", "num", "number", "count", "id"}:
        return 0
    return 2 if found & _TAGS else 1 if found & _TAG else 0


def outranks(name: str, other: str) -> bool:
    """Say whether, of two columns of tags, the first is plainly the main one.

    >>> outranks("Tags", "Categories"), outranks("tags", "old tags")
    (True, True)
    >>> outranks("tags", "genres"), outranks("tags", "tags 2")
    (False, False)
    """
    first, second = words(name), stem(other)
    if first == ["tags"] and second == ("categories",):
        return True
    return len(first) == 1 < len(second) and first[0] in second


def stem(name: str) -> tuple[str, ...]:
    """Return the words that "Tag", "tag_1" and "Tag (2)" have in common."""
    return tuple(word for word in words(name) if not word.isdecimal())


def id_rank(name: str) -> int:
    """Return 3 for "id", 2 for a name like "movieId", 1 for "sku", else 0."""
    found = words(name)
    if _ID.intersection(found):
        return 3 if len(found) == 1 else 2
    return int(name == "#" or bool(found) and found[-1] in _MAYBE_ID)


def is_text(name: str) -> bool:
    """Say whether the name is one like "title"."""
    return not _TEXT.isdisjoint(words(name))


def is_title(name: str) -> bool:
    """Say whether the name is one for the heading of an item."""
    return not _TITLE.isdisjoint(words(name))


def is_familiar(cell: str) -> bool:
    """Say whether a cell is, by itself, a usual name for a column."""
    word = cell.strip().lower()
    return any(word in usual for usual in (_TAGS, _TAG, _TEXT, _ID))


def rules_out_flags(name: str) -> bool:
    """Say whether a column is no 0/1 label, whatever its few values are."""
    return name.lower() in {"id", "tags", "labels"}


def is_label(name: str) -> bool:
    """Say whether the name is one like "label_sea", "Class3" or "y1"."""
    found = words(name)
    starts = _TAG | _TAGS | {"y", "target", "lbl"}
    return len(found) > 1 and found[0] in starts


def is_feature(name: str) -> bool:
    """Say whether the name is one like "feature_sea", "Att3" or "x1"."""
    found = words(name)
    starts = {"x", "f", "feat", "feature", "att", "attr", "word", "w", "var"}
    numbered = len(found) == 2 and found[1].isdigit()
    return (
        len(found) > 1
        and found[0] in starts
        and (numbered or len(found[0]) > 1)
    )


def family(name: str) -> str:
    """Return the first word, which "cats.sea" and "cats.sun" share."""
    return next(iter(words(name)), name)


def is_property(name: str) -> bool:
    """Say whether the name is one like "in_stock", "is_new" or "Sold?"."""
    found = words(name)
    starts = len(found) > 1 and found[0] in {"is", "has", "in", "on"}
    return starts or name.endswith("?") or name.lower() in _PROPERTIES
