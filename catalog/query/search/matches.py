"""How strongly each word of a name, a label, a description or a column finds the thing that it belongs to."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from enum import IntFlag
from functools import cache
from itertools import filterfalse, islice, repeat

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


Matches = dict[str, tuple[int, int]]
"""For each term, its strength and the bits of `Where`."""

_IN_NAME = 100
_WHOLE_NAME = 100
"""Shared among a name's words, so that the more of a name a query covers, the better."""
_IN_LABEL = 70, Where.LABELS.value
_OPENING_WORDS = 25
_IN_OPENING = 60, Where.DESCRIPTION.value
_IN_TEXT = 35, Where.DESCRIPTION.value
_IN_COLUMN_NAMES = {count: (strength, Where.COLUMNS.value) for count, strength in enumerate((45, 55, 60, 65), 1)}
"""By the number of columns that have the word."""
_IN_COLUMN_TEXTS = {count: (strength, Where.COLUMNS.value) for count, strength in enumerate((20, 26, 30, 33), 1)}
_ECHO = 4
"""The strongest place counts in full, and the others are divided by this."""

_PREFIXES = frozenset(
    "raw src lnd base stg staging int intermediate prep tmp dim fct fact mart obt agg rpt vw".split()  # noqa: SIM905
)
"""First words that say what sort of table it is, and nothing of its subject."""
_is_stop_word = STOP_WORDS.__contains__
_RICH = re.compile(r"[<\[&\\|#~\n]")
_LINK_TARGET = re.compile(r"\]\([^()]*\)")
_HYPHENATED = re.compile(r"\b([A-Za-z]{1,4})-([A-Za-z]+)")


class Stems(dict[str, str]):
    """The term of each word that has been seen."""

    def __missing__(self, word: str) -> str:
        return self.setdefault(word, stem(word))


class Matcher:
    """Weighs the words of texts, and notes how each term was spelt."""

    def __init__(self) -> None:
        self.stems = Stems()

    def in_names(self, names: Iterable[str], *, has_prefix: bool = False) -> Matches:
        """With `has_prefix`, the subject of `stg_shop__orders` or `fct_orders` is `orders` alone."""
        found: dict[str, int] = {}
        for name in names:
            own = name_words(name)
            subject = set(self._terms(_subject(name) if has_prefix else own))
            strength = _IN_NAME + _WHOLE_NAME // (len(subject) or 1)
            found = dict.fromkeys(self._terms([*words(name), *own]), _IN_NAME) | found
            found |= {term: max(strength, found.get(term, 0)) for term in subject}
        where = Where.NAME.value
        return {term: (strength, where) for term, strength in found.items()}

    def in_labels(self, labels: Iterable[str]) -> Matches:
        found = [word for label in labels for word in (*words(label), *name_words(label))]
        return dict.fromkeys(self._terms(filterfalse(_is_stop_word, found)), _IN_LABEL)

    def in_text(self, text: str) -> Matches:
        """The opening of a description says what the thing is. The rest may be about anything."""
        found = words(text)
        if "-" in text:
            found += [(first + last).lower() for first, last in _HYPHENATED.findall(text)]
        terms = self._terms(filterfalse(_is_stop_word, found))
        opening = dict.fromkeys(islice(terms, _OPENING_WORDS), _IN_OPENING)
        return rest | opening if (rest := dict.fromkeys(terms, _IN_TEXT)) else opening

    def _terms(self, found: Iterable[str]) -> Iterator[str]:
        return map(self.stems.__getitem__, found)


def in_columns(names: Counter[str], texts: Counter[str]) -> Matches:
    """Weighs terms by how many of a table's columns have them in their names, or else in their descriptions."""
    found: Matches = {}
    for counts, by_count in ((texts, _IN_COLUMN_TEXTS), (names, _IN_COLUMN_NAMES)):
        found.update(zip(counts, map(by_count.get, counts.values(), repeat(by_count[len(by_count)])), strict=True))
    return found


def combined(first: Matches, *others: Matches) -> Matches:
    """Adds up the places, which come in the order of `Where`."""
    found = first
    for other in filter(None, others):
        before, found = found, found | other
        for term in before.keys() & other.keys():
            found[term] = _sum(before[term], other[term])
    return found


@cache
def _sum(one: tuple[int, int], other: tuple[int, int]) -> tuple[int, int]:
    low, high = sorted((one[0], other[0]))
    return high + low // _ECHO, one[1] | other[1]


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
