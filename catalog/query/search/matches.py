"""How strongly each word of a name, a label, a description or a column finds the thing that it belongs to."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from enum import IntFlag

from catalog.model.columns import Meta
from catalog.query.search.english import STOP_WORDS, stem
from catalog.query.search.words import name_words, words
from catalog.support.markdown import to_plain


class Where(IntFlag):
    """The places in which a word was found. templates/js/search/40-hits.js has the same bits."""

    NAME = 1
    LABELS = 2
    DESCRIPTION = 4
    COLUMNS = 8


Strengths = dict[str, int]
"""By term."""
Matches = dict[str, tuple[int, int]]
"""For each term, its strength and the bits of `Where`."""

_IN_NAME = 100
_WHOLE_NAME = 100
"""Shared among a name's words, so that the more of a name a query covers, the better."""
_IN_LABEL = 70
_IN_OPENING, _OPENING_WORDS = 60, 25
_IN_TEXT = 35
_IN_COLUMN_NAMES = (0, 45, 55, 60, 65)
"""By the number of columns that have the word."""
_IN_COLUMN_TEXTS = (0, 20, 26, 30, 33)
_ECHO = 4
"""The strongest place counts in full, and the others are divided by this."""

_PREFIXES = frozenset(
    "raw src lnd base stg staging int intermediate prep tmp dim fct fact mart obt agg rpt vw".split()  # noqa: SIM905
)
"""First words that say what sort of table it is, and nothing of its subject."""
_RICH = re.compile(r"[<\[&\\|#~\n]")
_LINK_TARGET = re.compile(r"\]\([^()]*\)")
_HYPHENATED = re.compile(r"\b([A-Za-z]{1,4})-([A-Za-z]+)")


class Matcher:
    """Weighs the words of texts, and notes how each term was spelt."""

    def __init__(self) -> None:
        self.spellings: set[str] = set()

    def in_names(self, names: Iterable[str], *, has_prefix: bool = False) -> Strengths:
        """With `has_prefix`, the subject of `stg_shop__orders` or `fct_orders` is `orders` alone."""
        found: Strengths = {}
        for name in names:
            subject = set(self._terms(_subject(name) if has_prefix else name_words(name)))
            strength = _IN_NAME + _WHOLE_NAME // (len(subject) or 1)
            found = dict.fromkeys(self._terms([*words(name), *name_words(name)]), _IN_NAME) | found
            found |= {term: max(strength, found.get(term, 0)) for term in subject}
        return found

    def in_labels(self, labels: Iterable[str]) -> Strengths:
        found = (word for label in labels for word in (*words(label), *name_words(label)) if word not in STOP_WORDS)
        return dict.fromkeys(self._terms(list(found)), _IN_LABEL)

    def in_text(self, text: str) -> Strengths:
        """The opening of a description says what the thing is. The rest may be about anything."""
        joined = [(first + last).lower() for first, last in _HYPHENATED.findall(text)] if "-" in text else []
        terms = self._terms([word for word in (*words(text), *joined) if word not in STOP_WORDS])
        return dict.fromkeys(terms[_OPENING_WORDS:], _IN_TEXT) | dict.fromkeys(terms[:_OPENING_WORDS], _IN_OPENING)

    def _terms(self, found: list[str]) -> list[str]:
        self.spellings.update(found)
        return list(map(stem, found))


def in_columns(names: Counter[str], texts: Counter[str]) -> Strengths:
    """Weighs terms by how many of a table's columns have them in their names, or else in their descriptions."""
    most = len(_IN_COLUMN_NAMES) - 1
    found = {term: _IN_COLUMN_TEXTS[min(count, most)] for term, count in texts.items()}
    return found | {term: _IN_COLUMN_NAMES[min(count, most)] for term, count in names.items()}


def combined(*places: Strengths) -> Matches:
    """Adds up the places, which come in the order of `Where`."""
    found: Matches = {}
    for place, strengths in enumerate(places):
        bit = 1 << place
        for term, strength in strengths.items():
            if before := found.get(term):
                low, high = (strength, before[0]) if strength < before[0] else (before[0], strength)
                found[term] = high + low // _ECHO, before[1] | bit
            else:
                found[term] = strength, bit
    return found


def meta_values(meta: Meta) -> Iterator[tuple[str, str]]:
    """Gives each text in `meta` with its key. A flag that is set has no text but its key."""
    pending = list(meta.items())
    for key, value in pending:
        if isinstance(value, dict):
            pending += value.items()
        elif isinstance(value, list | tuple):
            pending += [(key, item) for item in value]
        elif value is not None and value is not False:
            yield str(key), str(key if value is True else value)


def plain(description: str) -> str:
    """Gives a description as plain text.

    Most descriptions are one line with at most bold and code in it, and need no Markdown parser.
    """
    if _RICH.search(description):
        return " ".join(to_plain(_LINK_TARGET.sub("]()", description)).replace(" ()", "").split())
    return description.replace("**", "").replace("`", "")


def _subject(name: str) -> list[str]:
    found = name_words(name.strip("_").split("__", 1)[-1])
    found = found[1:] if len(found) > 1 and found[0] in _PREFIXES else found
    return [word for word in found if word not in STOP_WORDS] or found
