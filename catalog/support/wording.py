"""Counts, lists and names, as every message and page words them."""

import re
from collections.abc import Sequence

_IRREGULAR_PLURALS = {"analysis": "analyses", "query": "queries", "person": "people"}
# Control characters, line separators, and the marks that hide text or turn its direction.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u200b\u2028-\u202e\u2066-\u2069\ufeff]")


def counted(count: int, noun: str) -> str:
    """Words a count, such as "1 model" or "1,200 models"."""
    return f"{count:,} {noun if count == 1 else plural(noun)}"


def plural(noun: str) -> str:
    start, space, last = noun.rpartition(" ")
    return start + space + _IRREGULAR_PLURALS.get(last, f"{last}s")


def listed(items: Sequence[str], limit: int, *, more: int = 0) -> str:
    """Words a list, such as "a, b and 3 more". `more` counts items that are already left out."""
    shown, rest = ", ".join(items[:limit]), max(0, len(items) - limit) + more
    return f"{shown} and {rest:,} more" if rest else shown


def shortened(text: str, limit: int) -> str:
    """Cuts a text at a word, or where it has no spaces, at the limit."""
    return text if len(text) <= limit else text[:limit].rsplit(" ", 1)[0] + "…"


def printable(text: str) -> str:
    """Blanks line ends and control characters, so that a name can give no order to a terminal or a CI runner."""
    return _UNPRINTABLE.sub(" ", text)


def size_in_words(size: int) -> str:
    """Words a number of bytes to three digits, such as "8.19 KB"."""
    units = ("bytes", "KB", "MB", "GB", "TB", "PB")
    rounded = int(float(f"{size:.3g}"))
    power = min(len(units) - 1, (len(str(rounded)) - 1) // 3)
    return f"{rounded / 1000**power:g} {units[power]}"


def percent(share: float) -> str:
    """Words a share from 0 to 1. It is never 0% for a few, nor 100% for most."""
    return "under 1%" if 0 < share < 0.01 else "over 99%" if 0.99 < share < 1 else f"{share:.0%}"
