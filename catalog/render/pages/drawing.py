"""The shapes of the drawings that are made at build time. Text keeps its size; cards grow to hold it."""

from collections.abc import Iterable
from unicodedata import east_asian_width

from catalog.render.pages.links import NodeLink
from catalog.support.frozen import Frozen

_LONGEST_LABEL = 34
_LETTER_WIDTH = 8


class Card(Frozen, frozen=True):
    x: int
    y: int
    width: int
    height: int
    label: str
    note: str
    link: NodeLink | None = None
    is_current: bool = False


def fit(text: str) -> str:
    """Shortens a label to fit a card. Long names differ at either end, so the middle goes."""
    longest = _LONGEST_LABEL * len(text) // max(_letters(text), 1)
    return text if len(text) <= longest else f"{text[: longest // 2 - 1]}…{text[-(longest // 2) :]}"


def width_for(labels: Iterable[str]) -> int:
    longest = max((_letters(fit(label)) for label in labels), default=0)
    return max(120, round(longest * _LETTER_WIDTH) + 40)


def curve(x1: int, y1: int, x2: int, y2: int) -> str:
    """SVG path data for an arrow from left to right."""
    middle = (x1 + x2) // 2
    return f"M{x1} {y1}C{middle} {y1} {middle} {y2} {x2 - 1} {y2}m-5-4l5 4l-5 4"


def _letters(text: str) -> int:
    """Measures a text in letters.

    A Chinese or Japanese character is two letters wide, and a capital a little more than one.
    """
    if text.isascii():
        return len(text) + sum(map(str.isupper, text)) // 3
    return sum(2 if east_asian_width(letter) in "WF" else 1 for letter in text)
