"""Judges a row count by the table's own pattern: its level, its week and its month-ends.

Counts are compared as logarithms, so that a difference is a ratio. benchmarks/sections/profiles.py measures this.
"""

import math
from collections import deque
from collections.abc import Sequence
from datetime import date, timedelta
from statistics import fmean, median
from typing import NamedTuple

from catalog.model.history import DAY, FEWEST_RUNS, from_millis, has_settled

_FALL, _RISE = math.log(1.45), math.log(1.8)
"""The least changes that are ever unusual."""
_UNSEEN = math.log(6)
"""The least on a day of the week, or at a month-end, that the history has not seen."""
_DEVIATIONS = 3.5
_FEWEST_ROWS_CHANGED = 5
_TURN_DAYS = 3


class Verdict(NamedTuple):
    is_usual: bool
    expected: int


class _Day(NamedTuple):
    number: int
    weekday: int
    month: int
    """Counts the turns of the month, so the last days of one month and the first of the next have the same."""
    turn: int
    """-1 on a month's last day, 1 on its first, and 0 away from the turn."""


def judge_rows(counts: Sequence[tuple[int, int]]) -> Verdict | None:
    """Judges the last of these (time, rows), oldest first, by the others. None if they are too few."""
    if len(counts) <= FEWEST_RUNS:
        return None
    sizes = [rows for _, rows in counts]
    if math.log1p(max(sizes)) - math.log1p(min(sizes)) < _FALL:
        return Verdict(True, sizes[-1])
    pattern = RowPattern()
    return [pattern.add(at, rows) for at, rows in counts][-1]


class RowPattern:
    """Learns one count at a time. Those that it finds unusual do not move the level, until they have lasted."""

    def __init__(self) -> None:
        self._start()

    def _start(self) -> None:
        self._seen = 0
        self._recent: deque[float] = deque(maxlen=3)
        self._last = 0.0
        self._last_day = 0
        self._weekdays: list[dict[int, float]] = [{} for _ in range(7)]
        self._growth: deque[float] = deque(maxlen=7)
        self._errors: deque[tuple[float, float]] = deque(maxlen=42)
        """How far off the recent level was, and the same weekday's."""
        self._turns: dict[tuple[int, int], float] = {}
        """By (month, turn), how far the count was from that of an ordinary day."""
        self._odd: list[tuple[int, int]] = []

    def add(self, at: int, rows: int) -> Verdict | None:
        day, size = _day_of(at), math.log1p(rows)
        peers = [peer for number, peer in self._weekdays[day.weekday].items() if number != day.number][-3:]
        level = median(self._recent) if self._recent else size
        weekly = median(peers) + (median(self._growth) if self._growth else 0) if peers else level
        is_weekly, noise = self._fit()
        expected = weekly if is_weekly else level
        verdict = None
        if self._seen >= FEWEST_RUNS:
            # Until a weekday has been seen often, any count that it has had may be its own.
            others = [*(peers if len(peers) < 3 else ()), *((self._last,) if self._is_drifting(is_weekly) else ())]
            low, high = self._bounds(day, expected, others, noise)
            usual = max(0, round(math.expm1(expected)))
            verdict = Verdict(low <= size <= high or abs(rows - usual) < _FEWEST_ROWS_CHANGED, usual)
        is_usual = verdict is None or verdict.is_usual
        is_special = bool(verdict and day.turn and abs(size - expected) > max(0.15, 2.5 * noise))
        if day.turn and verdict and (peers or (not is_weekly and day.weekday < 5)):
            self._turns[day.month, day.turn] = size - expected
        if not (is_special and peers):
            self._weekdays[day.weekday][day.number] = size
        if self._seen and not is_special and len(self._odd) < 2:
            self._errors.append((abs(size - level), abs(size - weekly)))
        self._seen += 1
        if is_usual:
            self._odd.clear()
            self._last, self._last_day = size, day.number
            if not is_special:
                self._recent.append(size)
                self._growth.extend([size - median(peers)] if peers else [])
            return verdict
        self._odd.append((at, rows))
        if has_settled([at for at, _ in self._odd]):
            odd = self._odd
            self._start()
            return [self.add(*count) for count in odd][-1]
        return verdict

    def _is_drifting(self, is_weekly: bool) -> bool:
        """Tells whether the last count is a guide of its own: it was a month's turn, or ended a steady rise or fall."""
        recent = list(self._recent)
        return not is_weekly and (self._last != recent[-1] or recent in (sorted(recent), sorted(recent, reverse=True)))

    def _fit(self) -> tuple[bool, float]:
        """Tells whether the weekday foretells a count better than the last few do, and the better one's deviation."""
        if not self._errors:
            return False, 0.0
        of_level, of_weekday = zip(*self._errors, strict=True)
        is_weekly = fmean(of_weekday) < 0.9 * fmean(of_level)
        errors = sorted(of_weekday if is_weekly else of_level)
        # Three quarters of normal errors are within 1.15 deviations. Few errors say little, so the bounds widen.
        return is_weekly, errors[len(errors) * 3 // 4] / 1.15 * (1 + 2 / len(errors))

    def _bounds(self, day: _Day, expected: float, others: Sequence[float], noise: float) -> tuple[float, float]:
        fall, rise = max(_FALL, _DEVIATIONS * noise), max(_RISE, _DEVIATIONS * noise)
        if not self._weekdays[day.weekday]:
            fall, rise = max(fall, _UNSEEN), max(rise, _UNSEEN)
        low, high = min((expected, *others)), max((expected, *others))
        if day.turn:
            earlier = {key: shift for key, shift in self._turns.items() if key[0] != day.month}
            same = [shift for (_, turn), shift in earlier.items() if turn == day.turn]
            if not same and self._last_day != day.number:
                rise = max(rise, _UNSEEN)
            high = max(high, expected + max(earlier.values(), default=0))
            if same and max(same) < -fall / 2:
                low = min(low, expected + min(same))
            # A peak that came on this day in each month is expected, unless it may have moved off a weekend.
            elif same and min(same) > fall / 2 and day.weekday < 5:
                low = expected + min(same)
        return low - fall, high + rise


def _day_of(at: int) -> _Day:
    day = from_millis(at).date()
    later: date = day + timedelta(days=_TURN_DAYS)
    turn = later.day - _TURN_DAYS - 1 if later.month != day.month else day.day if day.day <= _TURN_DAYS else 0
    return _Day(at // DAY, day.weekday(), later.year * 12 + later.month, turn)
