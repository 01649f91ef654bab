"""The numbers by which a query is read and scored. The index carries them, so the browser has none of its own."""

from catalog.query.search.english import ENDINGS, STOP_WORDS
from catalog.support.frozen import Frozen


class Rules(Frozen, frozen=True, rename="camel"):
    synonyms: dict[str, list[str]]
    """For a term, the terms in the index that may stand for it."""
    stop_words: tuple[str, ...] = tuple(sorted(STOP_WORDS))
    endings: tuple[tuple[str, str], ...] = ENDINGS
    stand_ins: tuple[int, ...] = (5, 4, 4, 3, 2, 2, 1, 1, 1, 1)
    """How many other terms are tried for each word, in a query of one word, of two, and so on to the longest."""
    most_spellings: int = 2000
    """How many of the words that share a start are looked at."""
    most_names: int = 200
    """A start that this many names share says too little, and is left to the words."""

    # What a match is worth, as a percentage of the typed word's own.
    typo: int = 80
    short_typo: int = 50
    synonym: int = 55
    only_relative: int = 70
    """A longer or shorter word with the same start, where the typed word itself is nowhere."""
    relative: int = 40
    whole_name: int = 160
    """A whole name that is typed with spaces, or among other words."""
