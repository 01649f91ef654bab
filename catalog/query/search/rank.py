"""Puts hits in order: whole names, then by score. templates/js/search/20-rank.js is its twin."""

import re
from collections.abc import Iterator
from enum import IntEnum
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import replace

from catalog.query.search.entries import qualified
from catalog.query.search.index import Index, Named
from catalog.query.search.refs import LENGTH
from catalog.query.search.terms import Word, read_words
from catalog.query.search.urls import Url, url_in
from catalog.query.search.words import fold, squash, words

_QUOTES = re.compile(r"""["'`\[\];]""")
_PUNCTUATION = re.compile(r"""[\s"'`\[\];(),=*+/?]+""")
_MOST_TABLES = 6
_MOST_IDENTIFIERS = 3


class Tier(IntEnum):
    """A higher tier comes first, whatever the scores."""

    WORDS = 0
    TYPO = 1
    """A whole name, once its words are corrected."""
    PREFIX = 2
    ELSEWHERE = 3
    """The last part of a dotted name, where the part before it is unknown."""
    NAME = 4
    """A whole name, if underscores and quotes are ignored."""
    IN_TABLE = 5
    LOCATED = 6
    """A whole name with its schema, source or package."""
    SPELT = 7
    URL = 8


class Candidate(Struct, gc=False):
    tier: int
    score: float
    ref: str
    where: int = 0
    matched: int = 0
    """A bit for each word of the query that this hit has."""
    column: int = -1
    """For one column of the table at `ref`, its place there."""
    covered: int = 0
    """The sum of its words' rarities."""


def ranked(index: Index, text: str) -> tuple[list[Candidate], list[Word]]:
    """Gives the hits, best first, and the words that they were scored by. A whole name needs no words."""
    if not (url := url_in(text)):
        return _by_names_and_words(index, text)
    if opened := list(_opened_by(index, url)):
        return _in_order(index, opened), []
    # Every dashboard of a tool shares most words of its URLs, so only what has all of them is a hit.
    hits, read = _by_names_and_words(index, text)
    return [one for one in hits if one.tier >= Tier.NAME or one.matched == (1 << len(read)) - 1], read


def _opened_by(index: Index, url: Url) -> Iterator[Candidate]:
    for ref, weight, spelling in (one for key in url.keys for one in index.names.get(key, ())):
        if (known := url_in(spelling)) and (distance := url.distance_to(known)) is not None:
            yield Candidate(Tier.URL, weight - distance, ref)


def _by_names_and_words(index: Index, text: str) -> tuple[list[Candidate], list[Word]]:
    parts = [part for part in text.split(".") if words(part)]
    pieces = [piece for piece in _PUNCTUATION.split(text) if piece]
    is_one_piece = len(text.split()) == 1
    found = list(_whole_names(index, text, parts, is_one_piece))
    is_located = len(parts) > 1 and bool(found)
    read = [] if is_located else read_words(index, text)
    if is_one_piece and ("_" in text or len(parts) > 1 or not any(word.terms for word in read)):
        found += _started_names(index, text, parts)
    is_named = bool(found)
    if is_one_piece and (corrections := {word.typed: word.correction for word in read if word.correction}):
        respelt = "".join(corrections.get(word, word) for word in words(parts[-1]))
        found += [Candidate(Tier.TYPO, weight, ref) for ref, weight, _ in index.names.get(respelt, ())]

    scored = _scored(index, read)
    identifiers = [piece for piece in pieces if "_" in piece and piece != text][:_MOST_IDENTIFIERS]
    mentioned = (one for name in (text, *identifiers) for one in index.names.get(squash(name.split(".")[-1]), ()))
    for ref, weight in {one.ref: one.weight for one in mentioned}.items() if read else ():
        one = scored.setdefault(ref, Candidate(Tier.WORDS, weight, ref))
        one.score = one.score * index.rules.whole_name / 100
    if len(pieces) == 2 and not is_located:
        for one in _in_tables(index, index.names.get(squash(pieces[0]), []), pieces[1]):
            if one.tier == Tier.IN_TABLE and (table := scored.get(one.ref)):
                found.append(replace(table, score=table.score + 1, column=one.column))
    return _in_order(index, [*found, *scored.values()]), [word for word in read if word.terms or not is_named]


def _whole_names(index: Index, text: str, parts: list[str], is_one_piece: bool) -> Iterator[Candidate]:
    typed = _QUOTES.sub("", fold(text)).strip()
    for ref, weight, spelling in index.names.get(squash(text), ()):
        if spelling == typed or is_one_piece:
            yield Candidate(Tier.SPELT if spelling == typed else Tier.NAME, weight, ref)
    if len(parts) < 2:
        return
    located = _located(index, parts)
    yield from (Candidate(Tier.LOCATED, weight, ref) for ref, weight, _ in located)
    # A nested field's own name has dots, so the table's name may end at any of the first three.
    columns = [
        one
        for end in range(1, min(len(parts), 4))
        for one in _in_tables(
            index, _located(index, parts[:end]) or index.names.get(squash(parts[end - 1]), []), ".".join(parts[end:])
        )
    ]
    yield from columns
    if not located and not columns and is_one_piece:
        yield from (Candidate(Tier.ELSEWHERE, weight, ref) for ref, weight, _ in index.names.get(squash(parts[-1]), ()))


def _located(index: Index, parts: list[str]) -> list[Named]:
    """Finds `schema.table`, `source.table` or `package.model`: those spelt just so, if there are any."""
    named = index.names.get(qualified(*parts[-2:]), []) if len(parts) > 1 else []
    typed = _QUOTES.sub("", fold(".".join(parts))).strip()
    return [one for one in named if f".{one.spelling}".endswith(f".{typed}")] or named


def _in_tables(index: Index, tables: list[Named], column: str) -> Iterator[Candidate]:
    """Finds each table's column that is spelt so, or else those that differ by underscores, or else start so."""
    typed, key = _QUOTES.sub("", fold(column)).strip(), squash(column)
    for ref, weight in list({one.ref: one.weight for one in tables if one.ref in index.columns}.items())[:_MOST_TABLES]:
        names, _ = index.columns[ref]
        same = [at for at, name in enumerate(names) if fold(name) == typed]
        same = same or [at for at, name in enumerate(names) if squash(name) == key]
        for at in same or [at for at, name in enumerate(names) if squash(name).startswith(key)]:
            yield Candidate(Tier.IN_TABLE if same else Tier.PREFIX, weight, ref, column=at)


def _started_names(index: Index, text: str, parts: list[str]) -> list[Candidate]:
    prefix = qualified(*parts[-2:]) if len(parts) > 1 else squash(text)
    started = index.names_starting(prefix)
    if len(started) == index.rules.most_names:
        return []
    return [Candidate(Tier.PREFIX, weight, ref) for key in started for ref, weight, _ in index.names[key]]


def _scored(index: Index, read: list[Word]) -> dict[str, Candidate]:
    """Adds up each word's best match by its rarity. Covering the whole query doubles the sum."""
    found: dict[str, Candidate] = {}
    total = 0
    for place, word in enumerate(word for word in read if word.terms):
        rarity = index.terms[next(iter(word.terms))].rarity
        total += rarity
        groups = [
            (weight * share * min(rarity, index.terms[term].rarity), where, refs)
            for term, share in word.terms.items()
            for weight, where, refs in index.terms[term].groups
        ]
        bit = 1 << place
        for score, where, refs in sorted(groups, key=lambda group: -group[0]):
            for ref in refs.split(" "):
                if (one := found.get(ref)) is None:
                    found[ref] = Candidate(0, score, ref, where, bit, -1, rarity)
                elif not one.matched & bit:
                    one.score += score
                    one.covered += rarity
                    one.where |= where
                    one.matched |= bit
    for one in found.values():
        one.score = one.score * (one.covered + total) / total
    return found


def _in_order(index: Index, candidates: list[Candidate]) -> list[Candidate]:
    """Sorts, and keeps each thing once. A column that is shown in a named table is not also shown as shared."""
    seen = {(index.columns[one.ref][1][one.column][:LENGTH], -1) for one in candidates if one.column >= 0}
    hits = []
    # Several sorts by one key each are quicker than one by a tuple.
    for key, is_descending in (("column", False), ("ref", False), ("score", True), ("tier", True)):
        candidates.sort(key=attrgetter(key), reverse=is_descending)
    for one in candidates:
        if (identity := (one.ref[:LENGTH], one.column)) not in seen:
            seen.add(identity)
            hits.append(one)
    return hits
