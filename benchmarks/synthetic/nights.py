"""Simulated nights of a table's profiles, with and without faults.

A table has its own size, growth, week, month-ends and noise, and columns whose figures vary as real samples do. Nothing
here knows the rule's thresholds.
"""

import calendar
import math
import random
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from catalog.model.history import DAY, Sample, to_millis
from catalog.model.measures import Average, Dates, Day, Measures
from catalog.model.profiles import FEWEST_ROWS
from catalog.support.frozen import replace

FAULTS = {
    "The table halves": "rows",
    "The table empties": "rows",
    "The table doubles, with new keys": "rows",
    "30% of a column turns null": "nulls",
    "A category vanishes": "categories",
    "1% of a key's rows are duplicates": "duplicates",
    "All amounts are multiplied by 100": "average",
    "The newest date stops moving": "newest date",
    "The newest day halves": "day rows",
    "The newest day's amounts are multiplied by 100": "day average",
}
"""Each fault, and the kind of anomaly that should report it."""
_COLUMNS = ("optional", "status", "amount", "code", "customer_id", "text", "text", "text")


@dataclass(frozen=True)
class Night:
    sample: Sample
    measures: Measures


@dataclass
class Table:
    seed: int
    width: int = 9
    noises: tuple[float, ...] = (0, 0.01, 0.03, 0.05, 0.08)
    _dice: random.Random = field(init=False)

    def nights(self, count: int) -> Iterator[Night]:
        """Gives a profile a night. One table in five misses a tenth of its nights."""
        dice = self._dice = random.Random(self.seed)
        start = datetime(2025, 1, 1, 5, tzinfo=UTC) + timedelta(days=dice.randrange(365))
        size, growth = 10 ** dice.uniform(2.5, 8), dice.choice((1, 1.2, 1.5, 2, 4))
        weekend, lag = dice.choice((1, 1, 0.8, 0.6, 0.4, 0.25)), dice.randrange(2)
        week = [dice.uniform(0.92, 1.08) if weekend < 1 else 1 for _ in range(5)] + [weekend, weekend**1.1]
        peak, peak_days = dice.choice((1, 1, 1.3, 1.6, 2, 3)), dice.choice((1, 1, 2, 3))
        noise, missed = dice.choice(self.noises), dice.choice((0, 0, 0, 0, 0.1))
        # Half of the tables keep every day's rows. The others are rebuilt with one day's.
        total = size * dice.choice((10, 100, 1000)) if dice.random() < 0.5 else 0
        columns = [self._column(number) for number in range(self.width - 1)]
        before: tuple[Day, ...] = ()
        daily: list[int] = []
        for number in range(-dice.choice((0, 30, 70, 70)), count):
            at = start + timedelta(days=number, minutes=dice.uniform(-40, 40))
            day = at - timedelta(days=lag)
            is_month_end = calendar.monthrange(day.year, day.month)[1] - day.day < peak_days
            mean = size * growth ** (number / 365) * week[day.weekday()] * (peak if is_month_end else 1)
            new = round(mean * math.exp(dice.gauss(0, noise)))
            total += new if total else 0
            rows = round(total) or new
            amounts = [(name, spread) for name, spread in columns if name.startswith("amount")]
            before = (Day(to_millis(day) // DAY, new, self._averages(amounts * (number >= -1), new)), *before[:1])
            daily.insert(0, new)
            if number >= 0 and dice.random() >= missed:
                # A table that is rebuilt with one day's rows holds no earlier days.
                dates = Dates(before, 1, tuple(daily[2:65])) if total else Dates(before[:1])
                measures = Measures(self._averages(amounts, rows), {"ordered_on": dates})
                yield Night(self._sample(to_millis(at), rows, columns, is_rebuilt=not total), measures)

    def _column(self, number: int) -> tuple[str, float]:
        """Gives a name, and the share of nulls, the share of the rarest category or the spread of the amounts."""
        role, dice = _COLUMNS[number % len(_COLUMNS)], self._dice
        choices = {"optional": (0, 0, 0.02, 0.1, 0.4), "status": (0.3, 0.1, 0.03, 0.01), "amount": (0.3, 1, 1.5)}
        return f"{role}_{number}", dice.choice(choices.get(role, (0,)))

    def _sample(self, at: int, rows: int, columns: list[tuple[str, float]], *, is_rebuilt: bool) -> Sample:
        dice, nulls, distinct = self._dice, {"id": 0}, [rows]
        for name, share in columns:
            nulls[name] = 0
            if name.startswith("optional"):
                drawn = dice.gauss(share * math.exp(dice.gauss(0, 0.05)), math.sqrt(share * (1 - share) / rows))
                nulls[name] = round(rows * min(1, max(0, drawn)))
            if name.startswith("status"):
                distinct.append(4 - (is_rebuilt and dice.random() < (1 - share) ** rows))
            elif name.startswith("code"):
                # Random codes, which are unique until two happen to be the same.
                pairs = rows * rows / 2e9
                distinct.append(rows - min(rows // 2, max(0, round(dice.gauss(pairs, math.sqrt(pairs))))))
            else:
                distinct.append(max(1, (rows - nulls[name]) // 2))
        return Sample(at, rows, nulls, tuple(distinct))

    def _averages(self, amounts: list[tuple[str, float]], rows: int) -> dict[str, Average]:
        """Averages log-normal amounts, whose level also moves by 10% from night to night."""
        found = {}
        for name, spread in amounts if rows >= FEWEST_ROWS else ():
            if rows < 300:
                drawn = [self._dice.lognormvariate(0, spread) for _ in range(rows)]
                mean = sum(drawn) / rows
                error = math.sqrt(sum((one - mean) ** 2 for one in drawn)) / rows / mean
            else:
                error = math.sqrt(math.expm1(spread**2) / rows)
                mean = math.exp(spread**2 / 2 + self._dice.gauss(0, error))
            found[name] = Average(mean * math.exp(self._dice.gauss(0, 0.1)), error)
        return found


def with_fault(fault: str, night: Night, last_good: Night) -> Night:
    """Gives a night as one of `FAULTS` would leave it."""
    sample, measures = night.sample, night.measures
    dates, distinct, kind = measures.dates["ordered_on"], list(sample.distinct), FAULTS[fault]
    newest, *older = dates.days
    if kind == "rows":
        rows = round(sample.rows * {"halves": 0.5, "empties": 0, "doubles": 2}[fault.split()[2].rstrip(",")])
        nulls = {name: count * rows // sample.rows for name, count in sample.nulls.items()}
        sample = Sample(sample.at, rows, nulls)
    elif kind == "nulls":
        empty = sample.nulls["optional_0"]
        sample = Sample(sample.at, sample.rows, sample.nulls | {"optional_0": empty + (sample.rows - empty) * 3 // 10})
    elif kind == "categories":
        sample = replace(sample, distinct=(*distinct[:2], (distinct[2] or 0) - 1, *distinct[3:]))
    elif kind == "duplicates":
        sample = replace(sample, distinct=(sample.rows * 99 // 100, *distinct[1:]))
    elif kind == "newest date":
        dates = last_good.measures.dates["ordered_on"]
    elif kind == "day rows":
        dates = replace(dates, days=(replace(newest, rows=(newest.rows or 0) // 2), *older))
    else:
        dates = replace(dates, days=(replace(newest, averages=_in_cents(newest.averages)), *older))
        measures = replace(measures, averages=_in_cents(measures.averages)) if kind == "average" else measures
    return Night(sample, replace(measures, dates={"ordered_on": dates}))


def _in_cents(averages: dict[str, Average]) -> dict[str, Average]:
    return {name: Average(one.size * 100, one.error) for name, one in averages.items()}
