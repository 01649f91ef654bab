"""Reads a query as words, and finds the terms that may stand for each. templates/js/search/10-terms.js is its twin."""

from itertools import pairwise
from os.path import commonprefix
from typing import NamedTuple

from catalog.query.search.english import stem
from catalog.query.search.index import Index
from catalog.query.search.words import words

_ROOT = 4
"""Words of one family share at least this many letters."""


class Word(NamedTuple):
    typed: str
    terms: dict[str, int]
    """Those in the index that stand for it, the best first, each with the percentage that it counts for."""
    correction: str


def read_words(index: Index, text: str) -> list[Word]:
    typed = words(text, is_query=True)
    meaningful = [word for word in typed if word not in index.rules.stop_words] or typed
    chosen = list(dict.fromkeys(meaningful))[: len(index.rules.stand_ins)]
    return [_word(index, word, text, index.rules.stand_ins[len(chosen) - 1]) for word in chosen]


def _word(index: Index, word: str, text: str, stand_ins: int) -> Word:
    rules, own, typed = index.rules, stem(word), words(text, is_query=True)
    terms = {own: 100} if own in index.terms else {}
    limit = len(terms) + stand_ins
    joined = [a + b for a, b in pairwise(typed) if word in (a, b) and f">{a}{b}" in index.spellings]
    synonyms = rules.synonyms.get(own, [])
    is_known = bool(terms or joined or synonyms)
    is_started = len(word) > 2 or word == typed[-1]
    same_start = _spelt(index, f">{word[:_ROOT]}") if is_started else []
    longer = [other for other in same_start if other.startswith(word)]
    relatives = [other for other in same_start if other.startswith(word) or _are_related(own, stem(other))]
    # The last word may be half typed, and is then no typo.
    typos = [] if is_known or (longer and word == typed[-1]) else _typos(index, word)
    if len(word) <= _ROOT and "_" not in text:
        # A short word with another first letter is as a rule another word, as `rate` is beside `date`.
        typos = [other for other in typos if other[0] in word[:2]]
    options = [
        *((stem(other), 100) for other in joined),
        *((stem(other), rules.typo if len(word) > _ROOT else rules.short_typo) for other in typos),
        *((term, rules.synonym) for term in synonyms),
        *((stem(other), rules.relative if is_known or typos else rules.only_relative) for other in relatives),
    ]
    for term, share in options:
        if len(terms) < limit:
            terms.setdefault(term, share)
    return Word(word, terms, typos[0] if typos else "")


def _spelt(index: Index, *prefixes: str) -> list[str]:
    """Gives the words under these keys of the spellings, the commonest first."""
    keys = [key for prefix in prefixes for key in index.spellings_starting(prefix)]
    found = {(-index.spellings[key], key[1:] if key[0] == ">" else key[:0:-1]) for key in keys}
    return [word for _, word in sorted(found)]


def _are_related(first: str, second: str) -> bool:
    """Says whether one stem starts with the other, or nearly so if they are long."""
    shared, shorter = len(commonprefix([first, second])), min(len(first), len(second))  # noqa: RUF071
    return shared >= max(_ROOT, shorter - (shorter > _ROOT + 1))


def _typos(index: Index, word: str) -> list[str]:
    if len(word) < 3 or (word.isascii() and word.isdigit()):
        return []
    half = len(word) // 2
    swapped = word[: half - 1] + word[half] + word[half - 1] + word[half + 1 :]
    near = _spelt(index, f">{word[:half]}", f"<{word[half:][::-1]}", f">{swapped}")
    return [other for other in near if _is_one_typo_apart(word, other)]


def _is_one_typo_apart(a: str, b: str) -> bool:
    """A letter is added, dropped or changed, or two are swapped."""
    at = len(commonprefix([a, b]))  # noqa: RUF071
    a, b = a[at:], b[at:]
    return a != b and (a[1:] == b[1:] or a == b[1:] or a[1:] == b or a == b[1::-1] + b[2:])
