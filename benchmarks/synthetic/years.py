"""Simulated years of a table's daily row counts, and how well the history's judgement does on them."""

import calendar
import math
import random
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from catalog.enrich.history.files import FORMAT, ProfileFile
from catalog.enrich.history.sizes import Sizes
from catalog.enrich.patterns.rows import judge_rows
from catalog.model.history import to_millis


@dataclass
class Score:
    runs: int = 0
    false_alarms: int = 0
    halvings: int = 0
    caught: int = 0


def year(seed: int) -> Iterator[tuple[int, int]]:
    """Gives (time, rows) for 365 days, of a table with its own size, growth, week, month-ends and noise."""
    dice = random.Random(seed)
    start = datetime(2025, 1, 1, 5, tzinfo=UTC) + timedelta(days=dice.randrange(365))
    size, growth = 10 ** dice.uniform(2.5, 8), dice.choice((1, 1.2, 1.5, 2, 4))
    weekend = dice.choice((1, 1, 0.8, 0.6, 0.4, 0.25))
    week = [dice.uniform(0.92, 1.08) if weekend < 1 else 1 for _ in range(5)] + [
        weekend,
        weekend * 0.9 ** (weekend < 1),
    ]
    peak, peak_days = dice.choice((1, 1, 1.3, 1.6, 2, 3)), dice.choice((1, 1, 2, 3))
    noise = dice.choice((0, 0.01, 0.03, 0.05, 0.08))
    for number in range(365):
        day = start + timedelta(days=number)
        is_month_end = calendar.monthrange(day.year, day.month)[1] - day.day < peak_days
        rows = size * growth ** (number / 365) * week[day.weekday()] * (peak if is_month_end else 1)
        yield to_millis(day), round(rows * math.exp(dice.gauss(0, noise)))


def score(seeds: range) -> Score:
    """Judges each day by what a history keeps. From the third week, every fifth day is also judged as if halved."""
    found = Score()
    for seed in seeds:
        sizes = Sizes()
        for number, (at, rows) in enumerate(year(seed)):
            sizes.add(ProfileFile(FORMAT, at, {"table": (rows, {})}))
            sizes.trim()
            counts = sizes.counted["table"]
            verdict = judge_rows(counts)
            found.runs += 1
            found.false_alarms += verdict is not None and not verdict.is_usual
            if number >= 14 and number % 5 == seed % 5:
                verdict = judge_rows([*counts[:-1], (at, rows // 2)])
                found.halvings += 1
                found.caught += verdict is not None and not verdict.is_usual
    return found
