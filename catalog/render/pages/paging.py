"""Long lists, split over pages of a bounded size."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from catalog.support.frozen import Frozen

ROWS_PER_PAGE = 200
T = TypeVar("T")


class Paging(Frozen, frozen=True):
    number: int
    count: int
    previous: str
    next: str


def paged(first: str, items: Sequence[T], size: int = ROWS_PER_PAGE) -> Iterator[tuple[str, tuple[T, ...], Paging]]:
    starts = range(0, len(items) or 1, size)
    paths = ["", first, *(f"{first.removesuffix('.html')}.{number}.html" for number in range(2, len(starts) + 1)), ""]
    for number, start in enumerate(starts, 1):
        paging = Paging(number, len(starts), paths[number - 1], paths[number + 1])
        yield paths[number], tuple(items[start : start + size]), paging
