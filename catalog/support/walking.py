"""Walks any graph that is given as a function from a place to the next ones. Cycles do no harm."""

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

T = TypeVar("T", bound=Hashable)


def walk(starts: Iterable[T], step: Callable[[T], Iterable[T]]) -> dict[T, T | None]:
    """Gives the starts and all that they lead to, nearest first, each with the place that it was reached from."""
    reached: dict[T, T | None] = dict.fromkeys(starts)
    pending = list(reached)
    for place in pending:
        for following in step(place):
            if following not in reached:
                reached[following] = place
                pending.append(following)
    return reached
