"""Text as words. templates/js/search/00-words.js treats a query the same way, and a test holds them together."""

import re
import unicodedata

_PLAIN_LETTERS = {
    "ß": "ss",
    "æ": "ae",
    "œ": "oe",
    "ø": "o",
    "đ": "d",
    "ð": "d",
    "ł": "l",
    "ı": "i",
    "þ": "th",
    "ς": "σ",
}
_ASCII_WORDS = bytes(ord(char.lower()) if char.isascii() and char.isalnum() else 32 for char in map(chr, range(256)))
_WORD = re.compile(r"[^\W_]+")
# Thai, Lao, Burmese, Khmer, kana and Han put no spaces between words.
_UNSPACED = re.compile("([\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]+)")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
LONGEST_TERM = 120


class _Folding(dict[int, str]):
    def __missing__(self, code: int) -> str:
        letters = unicodedata.normalize("NFKD", chr(code)).lower()
        bare = (letter for letter in letters if not unicodedata.category(letter).startswith("M"))
        self[code] = "".join(_PLAIN_LETTERS.get(letter, letter) for letter in bare)
        return self[code]


_FOLDING = _Folding()


def fold(text: str) -> str:
    """Folds a text for comparing. Without case or accents."""
    return text.lower() if text.isascii() else text.translate(_FOLDING)


def words(text: str, *, is_query: bool = False) -> list[str]:
    """Splits a text into words. A script without spaces gives the pair of characters that starts at each place.

    In a query, the last character of such a run is already in the pair before it.
    """
    if text.isascii():
        found = text.encode().translate(_ASCII_WORDS).decode().split()
    else:
        found = []
        for word in _WORD.findall(fold(text)):
            for position, run in enumerate(_UNSPACED.split(word)):
                starts = range(max(1, len(run) - is_query))
                found += [run[at : at + 2] for at in starts] if position % 2 else run.split()
    return found


def name_words(name: str) -> list[str]:
    """Splits a name into words. `parentCategoryId` is three."""
    return words(name if name.islower() else _HUMP.sub(" ", name))


def squash(name: str) -> str:
    """A whole name as one term, so that `net revenue`, `net_revenue` and `NetRevenue` are equal."""
    return ("".join(words(name) if name.isascii() else _WORD.findall(fold(name))) or name.strip())[:LONGEST_TERM]
