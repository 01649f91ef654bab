"""The search index: a few sorted maps that hold every weight. A site publishes these same maps."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from functools import cached_property
from itertools import groupby, islice
from math import log
from operator import itemgetter
from typing import NamedTuple

from msgspec import Struct

from catalog.query.search.english import SYNONYMS, stem
from catalog.query.search.entries import Entries, Target
from catalog.query.search.refs import KINDS, LENGTH
from catalog.query.search.rules import Rules
from catalog.query.search.words import LONGEST_TERM

REFS_PER_KIND = 2000
"""A term keeps this many of its best matches, so that no word costs a browser much to load."""
_WEIGHT_STEP = 2
_Groups = dict[tuple[int, int], list[str]]
"""Refs, by their weight and the bits of `Where`."""
_Alike = dict[float, dict[tuple[str, tuple[int, int]], list[str]]]
"""Refs, by their standing and then by an item of `Matches`."""


class Postings(NamedTuple):
    rarity: int
    groups: list[tuple[int, int, str]]
    """A weight, the bits of `Where`, and the refs that have both, with spaces between them."""
    is_cut: bool
    """It has more matches than these."""


class Named(NamedTuple):
    ref: str
    weight: int
    spelling: str


class Index(Struct, frozen=True, dict=True):
    """It is plain data, so that a cache can keep it."""

    targets: dict[str, Target]
    terms: dict[str, Postings]
    names: dict[str, list[Named]]
    spellings: dict[str, int]
    """How common each word is, under `>word`, and backwards under `<drow`: a typo leaves one half whole."""
    columns: dict[str, tuple[list[str], list[str]]]
    """By a table's ref, its columns' names, and their refs."""
    rules: Rules

    def names_starting(self, prefix: str) -> list[str]:
        return _starting(self._sorted_names, prefix, self.rules.most_names)

    def spellings_starting(self, prefix: str) -> list[str]:
        return _starting(self._sorted_spellings, prefix, self.rules.most_spellings)

    @cached_property
    def _sorted_names(self) -> list[str]:
        return sorted(self.names)

    @cached_property
    def _sorted_spellings(self) -> list[str]:
        return sorted(self.spellings)


def _starting(keys: list[str], prefix: str, limit: int) -> list[str]:
    low = bisect_left(keys, prefix)
    return [key for key in keys[low : low + limit] if key.startswith(prefix)]


def index_of(entries: Entries) -> Index:
    targets: dict[str, Target] = {}
    names: dict[str, list[Named]] = defaultdict(list)
    alike: _Alike = defaultdict(lambda: defaultdict(list))
    counts: Counter[str] = Counter()
    for _, of_one_thing in groupby(entries, lambda entry: entry.ref[:LENGTH]):
        its_terms: set[str] = set()
        for ref, target, standing, whole_names, matches in of_one_thing:
            targets[ref] = target
            for (key, spelling), share in whole_names.items():
                names[key].append(Named(ref, round(standing * share * 100), spelling))
            # There are few standings, so refs are gathered first and weighed together.
            refs = alike[standing]
            for match in matches.items():
                refs[match].append(ref)
            its_terms.update(matches)
        counts.update(its_terms)

    # Rounded to a power of two, so that a new table does not change every term's rarity.
    things = 1 << sum(len(ref) == LENGTH for ref in targets).bit_length()
    terms = {
        term: _postings(round(10 * log(1 + things / (counts[term] + 1))), groups)
        for term, groups in _weighed(alike).items()
        if len(term) <= LONGEST_TERM
    }
    rules = Rules(_synonyms(terms))
    for named in names.values():
        named[:] = sorted(named, key=lambda one: (-one.weight, one))[: rules.most_names]
    spellings = dict(_spellings(entries.matcher.stems, counts))
    return Index(targets, terms, dict(names), spellings, entries.columns, rules)


def _synonyms(terms: Container[str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = defaultdict(list)
    for group in SYNONYMS:
        for word in group:
            found[stem(word)] += [stem(other) for other in group if other != word and stem(other) in terms]
    return {term: others for term, others in found.items() if others}


def _weighed(alike: _Alike) -> dict[str, _Groups]:
    """Regroups refs by term, then by weight and place. It empties what it is given."""
    found: dict[str, _Groups] = defaultdict(lambda: defaultdict(list))
    while alike:
        standing, matches = alike.popitem()
        scale = standing / _WEIGHT_STEP
        for (term, (strength, where)), refs in matches.items():
            found[term][int(strength * scale) + 1, where] += refs
    return found


def _postings(rarity: int, groups: _Groups) -> Postings:
    taken, best = dict.fromkeys(KINDS, 0), []
    for (weight, where), refs in sorted(groups.items(), reverse=True):
        kept = []
        for kind, alike in groupby(sorted(refs), itemgetter(0)):
            part = list(islice(alike, REFS_PER_KIND - taken[kind]))
            taken[kind] += len(part)
            kept += part
        if kept:
            best.append((weight, where, " ".join(kept)))
    return Postings(rarity, best, REFS_PER_KIND in taken.values())


def _spellings(stems: dict[str, str], counts: dict[str, int]) -> Iterator[tuple[str, int]]:
    for word, term in stems.items():
        if (count := counts.get(term)) and len(term) <= LONGEST_TERM and not word.isdigit():
            yield f">{word}", count.bit_length()
            yield f"<{word[::-1]}", count.bit_length()
