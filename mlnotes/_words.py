"""Find the words of a text, in any script."""

import re
import unicodedata
from functools import cache

# Thai, Lao, Tibetan, Burmese, Khmer, kana and Han put no space between words.
_UNSPACED = (
    "\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
    "\U00020000-\U0003134f"
)
_RUN = re.compile(f"[{_UNSPACED}]+")
_ASCII_WORD = re.compile(r"[a-z0-9]+[+#]*")
_MARKUP = re.compile(r"</?(?:p|br|div|span|a|b|i|em|li|ul|pre|code)\b[^<>]*>")


@cache
def _word() -> re.Pattern[str]:
    # \w leaves out combining marks, which are the vowels of Hindi and Tamil.
    characters = map(chr, range(0x10000))
    marks = "".join(c for c in characters if unicodedata.category(c)[0] == "M")
    emoji = "\u2600-\u27bf\U0001f300-\U0001faff"
    return re.compile(rf"(?:[^\W_]|[{marks}])+[+#]*|[{emoji}]")


def split_words(text: str) -> list[str]:
    """Split text into lower-case words; without spaces, into characters
    and pairs of them.

    >>> split_words("C++ in 東京都")
    ['c++', 'in', '東', '京', '都', '東京', '京都']
    """
    text = _MARKUP.sub(" ", unicodedata.normalize("NFKC", text).lower())
    if text.isascii():
        return _ASCII_WORD.findall(text)
    words = _word().findall(_RUN.sub(" ", text))
    for run in _RUN.findall(text):
        words += [*run, *(run[k : k + 2] for k in range(len(run) - 1))]
    return words


def count_words(text: str) -> float:
    """Count words roughly, two characters to one where there are no spaces."""
    unspaced = sum(map(len, _RUN.findall(text)))
    return len(_RUN.sub(" ", text).split()) + unspaced / 2
