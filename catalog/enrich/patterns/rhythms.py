"""Weighs the rhythms that could explain a series' recent days: none, a weekend, each weekday, a month-end's peak.

A few days fit several rhythms, such as a quiet weekend or the end of a peak. So each is fitted by least squares and
weighed by its marginal likelihood, and a figure is usual if any rhythm that is still likely leads to expect it.
Values are logarithms, so a difference is a ratio.
"""

import math
from collections.abc import Collection, Iterator, Sequence
from datetime import timedelta
from functools import cache, lru_cache
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from catalog.model.history import DAY, from_millis

Days = Sequence[tuple[int, float]]

WIDEST_SWING = math.log(4)
"""How far a weekend or a month-end that has not been seen may take a figure."""
PEAK_DAYS = (-3, -2, -1, 1)
"""By `turn_of_month`, where a first peak is looked for. A night's run holds the day before, hence the first."""
_TURN_DAYS = 3
_LEAST_SWING = 0.1
_WEEKENDS = {(): 0.4, (5, 6): 0.28, (6, 0): 0.28, (4, 5): 0.01}
"""Each weekend's weekdays, and its odds before any day is seen. They differ by country, and by the hour of the run."""
_ODDS_OF_WEEKDAYS = 0.1
_ODDS_OF_PEAK = 0.1
_ODDS_OF_ODD_DAY = 0.01
_LEAST_NOISE = 0.03
"""Counts as one more residual, so that a few days that agree by luck do not pass for a perfect fit."""


class Fit(NamedTuple):
    """What one rhythm expects of a day."""

    weight: float
    expected: float
    deviation: float
    """Of the day's figure from `expected`."""
    freedom: int
    """The degrees of freedom of `deviation`."""
    unseen: int = 0
    """-1 if the day is in a weekend of unknown depth, and 1 if it is in a peak of unknown height."""
    peaks: Collection[int] = ()

    def reach(self, density: float) -> float | None:
        """Tells how far from `expected` Student's t, times the weight, stays above a density. None if it never is."""
        height = 0.38 * self.weight / self.deviation / density
        return (
            self.deviation * math.sqrt(self.freedom * (height ** (2 / (self.freedom + 1)) - 1)) if height > 1 else None
        )


def fits(days: Days, day: int, *, may_hold_peaks: bool) -> Sequence[Fit]:
    """Fits each rhythm to these days, and gives the likeliest first. The weights add up to one."""
    return _fits(tuple(days), day, may_hold_peaks)


@lru_cache(maxsize=1)
def _fits(days: Days, day: int, may_hold_peaks: bool) -> Sequence[Fit]:
    """A job that runs every hour asks the same for each run of a day."""
    every = [*(seen for seen, _ in days), day]
    weekdays = [weekday_of(one) for one in every]
    values = [value for _, value in days]
    found = [_by_weekday(values, weekdays)]
    for weekend, odds in _WEEKENDS.items():
        is_quiet = [one in weekend for one in weekdays]
        for apart, own_odds, is_peak in _days_apart(days, day) if may_hold_peaks else [((), 1.0, False)]:
            fit = _by_weekend(values, is_quiet, [one in apart for one in every], odds * own_odds, is_peak)
            found.append(fit._replace(peaks=apart) if fit and is_peak else fit)
    total = sum(one.weight for one in found if one)
    return sorted((one._replace(weight=one.weight / total) for one in found if one), key=lambda one: -one.weight)


def _days_apart(days: Days, day: int) -> Iterator[tuple[Collection[int], float, bool]]:
    """Gives each set of days that may stand apart from the week, its odds, and whether it is a month-end's peak."""
    yield (), 1, False
    turns = {one: turn for one in (*(seen for seen, _ in days), day) if (turn := turn_of_month(one)[1]) in PEAK_DAYS}
    odds: dict[frozenset[int], float] = {}
    for first, last in ((first, last) for first in PEAK_DAYS for last in PEAK_DAYS[-2:] if first <= last):
        peak = frozenset(one for one, turn in turns.items() if first <= turn <= last)
        odds[peak] = odds.get(peak, 0) + _ODDS_OF_PEAK
    yield from ((peak, own, True) for peak, own in odds.items() if peak)
    # The first days are learnt unjudged, and one of them may have been a bad night.
    middle = median(value for _, value in days)
    yield (max(days, key=lambda one: abs(one[1] - middle))[0],), _ODDS_OF_ODD_DAY, False


def _by_weekend(
    values: list[float], is_quiet: list[bool], is_apart: list[bool], odds: float, is_peak: bool
) -> Fit | None:
    """Fits a level, a weekend's depth and a peak's height. The last of each list of flags is the day to forecast."""
    groups: list[list[float]] = [[], [], [], []]
    for value, quiet, apart in zip(values, is_quiet, is_apart, strict=False):
        groups[quiet + 2 * apart].append(value)
    plain, weekend, peak, both = groups
    if not plain:
        return None
    level = _mean(plain)
    depth = _mean(weekend) - level if weekend else None
    heights = [value - level for value in peak] + [value - level - depth for value in both if depth is not None]
    height = _mean(heights) if heights else None
    if both and depth is None and height is not None:
        depth = _mean(both) - level - height
    if (depth is not None and depth > -_LEAST_SWING) or (is_peak and height is not None and height < _LEAST_SWING):
        return None
    # Where the only weekend fell in the only peak, their sum alone is known.
    together = _mean(both) - level if both and depth is None else (depth or 0) + (height or 0)
    shifts = [0, depth or 0, height or 0, together]
    if depth is None and height is None:
        shifts[1:3] = min(0, together), max(0, together)
    residuals = [value - level - shifts[q + 2 * a] for value, q, a in zip(values, is_quiet, is_apart, strict=False)]
    sizes = [len(plain), len(weekend), len(peak)]
    sizes = [size for size in (*sizes, len(both) * (0 in sizes)) if size]
    group = is_quiet[-1] + 2 * is_apart[-1]
    unseen = 1 if is_apart[-1] and height is None else -1 if is_quiet[-1] and depth is None else 0
    fit = _fit(odds, level + shifts[group], residuals, sizes, len(groups[group]) or 1)
    return fit._replace(unseen=0 if groups[group] else unseen)


def _by_weekday(values: list[float], weekdays: list[int]) -> Fit | None:
    groups: dict[int, list[float]] = {}
    for value, weekday in zip(values, weekdays, strict=False):
        groups.setdefault(weekday, []).append(value)
    if weekdays[-1] not in groups or len(values) < len(groups) + 2:
        return None
    means = {weekday: _mean(own) for weekday, own in groups.items()}
    residuals = [value - means[weekday] for value, weekday in zip(values, weekdays, strict=False)]
    sizes = [len(own) for own in groups.values()]
    return _fit(_ODDS_OF_WEEKDAYS, means[weekdays[-1]], residuals, sizes, len(groups[weekdays[-1]]))


def _fit(odds: float, expected: float, residuals: list[float], sizes: list[int], peers: int) -> Fit:
    """Weighs a fit of one mean for each of `sizes`, of which `peers` days gave the one that is expected."""
    squares = sum(one * one for one in residuals)
    steps = sum((after - before) ** 2 for before, after in pairwise(residuals))
    # Noise makes steps larger than residuals. Smaller ones mean that the level moves, so its latest value counts.
    if steps < 0.6 * squares:
        squares, expected, peers = steps, expected + median(residuals[-3:]), 1
    freedom, squares = len(residuals) - len(sizes) + 1, squares + _LEAST_NOISE**2
    likelihood = math.gamma(freedom / 2) * (math.pi * squares) ** (-freedom / 2)
    weight = odds * likelihood / math.prod(WIDEST_SWING * math.sqrt(size) for size in sizes)
    return Fit(weight, expected, math.sqrt(squares / freedom * (1 + 1 / peers)), freedom)


def _mean(values: Sequence[float]) -> float:
    return sum(values) / len(values)


@cache
def turn_of_month(day: int) -> tuple[int, int]:
    """Numbers the nearest turn of a month, and the day in it: -1 is a month's last, 1 its first, and 0 is far off."""
    date = from_millis(day * DAY).date()
    later = date + timedelta(days=_TURN_DAYS)
    turn = later.day - _TURN_DAYS - 1 if later.month != date.month else date.day if date.day <= _TURN_DAYS else 0
    return later.year * 12 + later.month, turn


def weekday_of(day: int) -> int:
    return (day + 3) % 7
