"""Finds names of several words in any letter case and with any separator, such as `STG-PAYROLL` for `stg_payroll`."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from catalog.audience.selection.phrases import ESCAPED_UNDERSCORE, PART, Phrases, Prefilter, Span, parts_of

_LAYER_PREFIXES = frozenset({"agg", "dim", "fct", "int", "lnd", "obt", "rpt", "snp", "src", "stg", "tbl", "tmp", "vw"})
_LONGEST_COMPOUND = 9
"""Up to this many letters, two words that are run together or hyphenated may be prose: "checkout", "write-offs"."""

_ESCAPED_SPACE = r"(?i:%20|&nbsp;|&#0*(?:32|160);)"
_ESCAPED_HYPHEN = r"(?i:%2d|&#0*45;|&#x0*2d;|&(?:hyphen|dash);)"
_ESCAPED_QUALIFIER = r"(?i:%2[bef]|%3a|%5c)"
_ESCAPE_OR_RUN = re.compile(
    rf"({PART.pattern})|{ESCAPED_UNDERSCORE}|{_ESCAPED_SPACE}|{_ESCAPED_HYPHEN}|{_ESCAPED_QUALIFIER}"
)
_HYPHEN = rf"(?:\\?[-‐‑]|{_ESCAPED_HYPHEN})"
_JOINS = re.compile(rf"(?:_|{ESCAPED_UNDERSCORE}|{_HYPHEN})*")
_QUALIFIES = re.compile(rf"\\?[./+]|\\|::?|{_ESCAPED_QUALIFIER}")
_SPACES = re.compile(rf"(?:[^\S\n]|[_–—]|{ESCAPED_UNDERSCORE}|{_HYPHEN}|{_ESCAPED_SPACE})*+(?:\n[^\S\n]*)?")
_COMPOUND = re.compile(rf"[^\W\d_]+(?:{_HYPHEN}[^\W\d_]+)?")
# What stands before and after a name in `x`, ref('x'), <code>x</code> and an address.
_NAME_MARKS = re.compile(r"""`\0`|\(['"]\0['"]\)|>\0</c|[/=]\0""")
_KIND_FOLLOWS = re.compile(r"""[*_"'”’]*\s(?:(?:table|seed|snapshot|mart)s?|model|source|view)\b""", re.IGNORECASE)
"""The last three are also everyday words, above all in the plural: "page views", "traffic sources"."""
_KIND_PRECEDES = re.compile(
    r"""\b(?:(?:the|in|from|with|see) (?:table|seed|view)|to table|(?:table|model|view) (?:called|named)"""
    r"""|join(?:s|ed)? (?:to|with|onto))\s[*_"'“‘]*\Z""",
    re.IGNORECASE,
)


class _Word(NamedTuple):
    folded: str
    start: int
    end: int


class _Names:
    """Names by their letters and digits alone, which all spellings of a name have in common."""

    def __init__(self, names: Iterable[str]) -> None:
        self.letters = {"".join(parts_of(name)) for name in names}
        self._sorted = sorted(self.letters)

    def any_starts_with(self, letters: str) -> bool:
        position = bisect_left(self._sorted, letters)
        return position < len(self._sorted) and self._sorted[position].startswith(letters)

    def places_in(self, text: str, words: Sequence[_Word]) -> Iterator[slice]:
        """Gives each stretch of words that has a name's letters, with only separators between the words."""
        for first in range(len(words)):
            letters = ""
            for last in range(first, len(words)):
                letters += words[last].folded
                if not self.any_starts_with(letters):
                    break
                if last > first and not _is_separator(text[words[last - 1].end : words[last].start]):
                    break
                if letters in self.letters:
                    yield slice(first, last + 1)


class Spellings:
    """Finds hidden names of several words, unless they are part of a visible name or may be ordinary words."""

    def __init__(self, hidden: Iterable[str], visible: Collection[str], excluded: Iterable[str] = ()) -> None:
        """`excluded` are the hidden names that count even where they are written as ordinary words."""
        names = {words for name in hidden if len(words := _folded_words(name)) > 1}
        self._by_letters: dict[str, list[tuple[str, ...]]] = {}
        for name in names:
            self._by_letters.setdefault("".join(name), []).append(name)
        self._hidden = _Names(self._by_letters)
        self._visible_names = visible
        self._excluded = set(map(_folded_words, excluded))
        self._prefilter = Prefilter(self._has_first_word)

    @cached_property
    def _visible(self) -> _Names:
        return _Names(self._visible_names)

    @cached_property
    def _confidential(self) -> set[tuple[str, ...]]:
        """The excluded names whose words are not part of a visible name, as "order items" is of `stg_order_items`."""
        phrases = Phrases(self._excluded)
        visible = map(_folded_words, self._visible_names if self._excluded else ())
        return self._excluded - {words[at.start : at.stop] for words in visible for at in phrases.places_in(words)}

    def spans_in(self, text: str, *, in_script: bool = False) -> Iterator[Span]:
        """Finds them in prose, or in a script, whose `userAgent`, `event.type` and `font-size` must stay to work."""
        for words, name in self._found_in(text):
            written = text[words[0].start : words[-1].end]
            may_be_code = in_script and "_" not in written and not written.isupper()
            is_name = not may_be_code and (name in self._confidential or self._is_written_as_name(text, words))
            if name[0] in _LAYER_PREFIXES or is_name:
                yield from _spans_between_dots(text, words)

    def spans_in_name(self, name: str, own: Iterable[str] = ()) -> Iterator[Span]:
        """Finds them in the name of a test or a file, where no word is prose. The names in `own` are left."""
        return (span for words, _ in self._found_in(name, own) for span in _spans_between_dots(name, words))

    def _found_in(self, text: str, own: Iterable[str] = ()) -> Iterator[tuple[Sequence[_Word], tuple[str, ...]]]:
        """Gives the words of the text that spell a hidden name, with that name's own words."""
        # Most texts have no word that a hidden name starts with.
        if not self._by_letters or not self._prefilter.lets_through(text):
            return
        words = _words_in(text)
        if not (places := list(self._hidden.places_in(text, words))):
            return
        # For each word, the end of the longest visible name that it is part of.
        visible_until = [0] * len(words)
        for place in (*self._visible.places_in(text, words), *_Names(own).places_in(text, words)):
            visible_until[place] = (max(until, place.stop) for until in visible_until[place])
        for place in places:
            if visible_until[place.start] < place.stop:
                names = self._by_letters["".join(word.folded for word in words[place])]
                yield from ((words[place], name) for name in names if _has_same_word_breaks(words[place], name))

    def _has_first_word(self, text: str) -> bool:
        return any(self._hidden.any_starts_with(word.folded) for word in _words_in(text))

    def _is_written_as_name(self, text: str, words: Sequence[_Word]) -> bool:
        """Tells `OrderItems`, `order-items`, "Order Items" and "the order items table" from "customers order items"."""
        start, end = words[0].start, words[-1].end
        written = text[start:end]
        gaps = [text[word.end : after.start] for word, after in pairwise(words)]
        if all(map(_JOINS.fullmatch, gaps)):
            if not _may_be_compound(written):
                return True
        elif all(_JOINS.fullmatch(gap) or _QUALIFIES.fullmatch(gap) for gap in gaps):
            # `orders.status` is a column of the visible `orders`, even if `orders_status` is hidden.
            return "".join(parts_of(_QUALIFIES.split(written)[0])) not in self._visible.letters
        # Only a URL escapes a space.
        if any("%" in gap for gap in gaps):
            return True
        is_title = len(words) > 1 and written[0].isupper() and not any(text[word.start].islower() for word in words)
        return bool(
            _NAME_MARKS.search(f"{text[max(0, start - 2) : start]}\0{text[end : end + 3]}")
            or self.is_called_a_table(text, start, end)
            or is_title
        )

    def is_called_a_table(self, text: str, start: int, end: int) -> bool:
        """Tells whether the words around a stretch of text show that it names a table, as in "the payroll table".

        "The lead source" does not, if it describes a visible column such as `lead_source`.
        """
        if kind := _KIND_FOLLOWS.match(text, end):
            return "".join(parts_of(text[start : kind.end()])) not in self._visible_terms
        return _KIND_PRECEDES.search(text, max(0, start - 20), start) is not None

    @cached_property
    def _visible_terms(self) -> set[str]:
        """The letters of each run of words in a visible name that ends in "model", "source" or "view"."""
        return {
            "".join(words[first : last + 1]).removesuffix("s")
            for words in map(_folded_words, self._visible_names)
            for last, word in enumerate(words)
            if word.removesuffix("s") in ("model", "source", "view")
            for first in range(last)
        }


def _folded_words(name: str) -> tuple[str, ...]:
    return tuple(word.folded for word in _words_in(name))


def _may_be_compound(written: str) -> bool:
    is_short = sum(map(str.isalpha, written)) <= _LONGEST_COMPOUND
    return is_short and written[1:].islower() and _COMPOUND.fullmatch(written) is not None


def _is_separator(gap: str) -> bool:
    """Tells whether a gap may stand inside a name. A comma, a sentence's end or an empty line may not."""
    return bool(_SPACES.fullmatch(gap) or _QUALIFIES.fullmatch(gap))


def _has_same_word_breaks(words: Sequence[_Word], name: Sequence[str]) -> bool:
    """Tells whether the text has separators only where the name has: "in terns" does not spell `int_erns`."""
    letters_before = accumulate(len(word.folded) for word in words[:-1])
    gaps = (after.start - word.end for word, after in pairwise(words))
    return {count for count, gap in zip(letters_before, gaps, strict=True) if gap} <= set(accumulate(map(len, name)))


def _spans_between_dots(text: str, words: Sequence[_Word]) -> Iterator[Span]:
    """Leaves the dot of `hr.payroll`, which shows that two names stood there."""
    start = words[0].start
    for word, after in pairwise(words):
        if "." in text[word.end : after.start]:
            yield start, word.end
            start = after.start
    yield start, words[-1].end


def _words_in(text: str) -> list[_Word]:
    return [
        _Word(folded, run.start() + start, run.start() + end)
        for run in _ESCAPE_OR_RUN.finditer(text)
        if run[1]
        for folded, start, end in _words_in_run(run[1])
    ]


@lru_cache(maxsize=20_000)
def _words_in_run(run: str) -> tuple[_Word, ...]:
    """Splits letters and digits at each capital and number: `OldHRPayroll2` has four words."""
    # `re` has no class for the capitals of every alphabet.
    shape = "".join("A" if character.isupper() else "0" if character.isdigit() else "a" for character in run)
    spans = (word.span() for word in re.finditer(r"A+(?!a)|A?a+|0+", shape))
    return tuple(_Word(run[start:end].casefold(), start, end) for start, end in spans)
