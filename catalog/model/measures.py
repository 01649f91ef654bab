"""The figures that `--values` adds so that wrong values can be noticed. They are stored, and never published."""

import re
from collections.abc import Callable
from typing import Annotated, Self

import msgspec

from catalog.support.frozen import Frozen, replace

_Size = Annotated[float, msgspec.Meta(ge=0)]
_Rows = Annotated[int, msgspec.Meta(ge=1)]
_KEY = re.compile(r"(?i:(^|[\W_])(id|key|pk|sk|uuid|guid))$|[a-z](Id|ID|Key)$")


def looks_like_key(column: str) -> bool:
    return bool(_KEY.search(column))


class Average(Frozen, frozen=True, array_like=True):
    size: _Size
    """The mean of a column's numbers without their signs, to three digits."""
    error: _Size = 0
    """Its standard error, as a share of it."""


class Day(Frozen, frozen=True, omit_defaults=True):
    number: Annotated[int, msgspec.Meta(ge=0, lt=2_900_000)]
    """Days since 1970."""
    rows: _Rows | None = None
    """None for fewer than `FEWEST_ROWS`."""
    averages: dict[str, Average] = {}


class Dates(Frozen, frozen=True, omit_defaults=True):
    """The newest end of one date column."""

    days: Annotated[tuple[Day, ...], msgspec.Meta(min_length=1)]
    """The newest two that have rows, newest first."""
    pause: int = 1
    """How many days may pass from one date to the next, to judge by the dates before: 3 if weekends have no rows."""
    earlier: tuple[_Rows | None, ...] = ()
    """The rows of each day before those, latest first. A young history learns weekends from these."""


class Measures(Frozen, frozen=True, omit_defaults=True):
    """One table's figures, by column."""

    averages: dict[str, Average] = {}
    dates: dict[str, Dates] = {}

    def amounts(self) -> list[str]:
        by_day = (name for own in self.dates.values() for day in own.days for name in day.averages)
        return list(dict.fromkeys([*self.averages, *by_day]))

    def columns(self) -> list[str]:
        return [*self.amounts(), *self.dates]

    def only(self, may_keep: Callable[[str], bool]) -> Self | None:
        """Drops all that is about the other columns. None if nothing is left."""

        def kept(averages: dict[str, Average]) -> dict[str, Average]:
            return {name: one for name, one in averages.items() if may_keep(name)}

        dates = {
            name: replace(own, days=tuple(replace(day, averages=kept(day.averages)) for day in own.days))
            for name, own in self.dates.items()
            if may_keep(name)
        }
        left = replace(self, averages=kept(self.averages), dates=dates)
        return left if left.columns() else None
