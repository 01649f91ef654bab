"""The series of tables under `--values`: averages, the newest date, and the newest day's rows and averages."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import dropwhile, pairwise
from statistics import median

from catalog.enrich.health.wording import named, span
from catalog.enrich.patterns.baselines import Figure, Forecast, Range, Seasons
from catalog.enrich.patterns.counts import DAY_ROWS
from catalog.enrich.patterns.findings import usual
from catalog.enrich.patterns.rule import Scale, Verdict, judge
from catalog.enrich.patterns.wording import times
from catalog.model.history import DAY, DAYS_TO_SETTLE, FEWEST_RUNS, Anomaly, Finding, SeriesKind, Usual
from catalog.model.measures import Average, Dates, Day, Measures
from catalog.model.profiles import FEWEST_ROWS

_ZERO = math.log(1e-30)
_FEWEST_MOVES = 3
_MOST_OF_A_DAY = 0.8
"""A date this much older than usual is a day late, as the hour of the run varies."""
_SAME_DAY = 1.15
"""A day whose rows later change by less than this was whole when it was counted."""


def _chance_of_average(figure: Figure, _: Forecast) -> float:
    return 6 * figure.detail


def _chance_of_age(figure: Figure, forecast: Forecast) -> float:
    return forecast.low + figure.detail - 1 + _MOST_OF_A_DAY - forecast.high


_AVERAGE = Scale(Seasons, math.log(4), math.log(4), _chance_of_average)
_AGE = Scale(lambda: Range(70), math.inf, _MOST_OF_A_DAY, _chance_of_age)


def value_findings(measured: Sequence[tuple[int, Measures]]) -> Iterator[Finding]:
    """Judges what the latest of these (time, measures) holds. A fault that several series show is reported once."""
    now, latest = measured[-1]
    dates = {name: [(at, one.dates[name]) for at, one in measured if name in one.dates] for name in latest.dates}
    yield from _one_anomaly(_newest_date(name, own) for name, own in dates.items())
    yield from _one_anomaly(_day_rows(name, own) for name, own in dates.items())
    for name in latest.amounts():
        whole = [(at, at // DAY, one.averages[name]) for at, one in measured if name in one.averages]
        found = [_average("average", name, whole, now)]
        by_date = (_average("day average", name, list(_day_averages(name, own)), now) for own in dates.values())
        found += [max(filter(None, by_date), key=_size, default=None)]
        # One wrong day also moves the whole table's average, but by much less.
        yield from _one_anomaly(found[::-1] if _size(found[1]) > _size(found[0]) + 1 else found)


def _size(finding: Finding | None) -> float:
    return abs(math.log(finding.ratio or 1e-30)) if isinstance(finding, Anomaly) else 0


def _one_anomaly(findings: Iterable[Finding | None]) -> Iterator[Finding]:
    found = list(filter(None, findings))
    first = next((one for one in found if isinstance(one, Anomaly)), None)
    return (one for one in found if one is first or not isinstance(one, Anomaly))


def _average(kind: SeriesKind, name: str, averages: Sequence[tuple[int, int, Average]], now: int) -> Finding | None:
    figures = [
        Figure(at, day, math.log(one.size) if one.size else _ZERO, one.error, not one.size)
        for at, day, one in dropwhile(lambda row: not row[2].size, averages)
    ]
    if not figures or figures[-1].at != now or not (verdict := judge(figures, _AVERAGE)):
        return None
    when = " on its newest day" if kind == "day average" else ""
    if verdict.since is None or verdict.expected < _ZERO / 2:
        return usual(kind, name, f"average {named(name)}{when}", verdict)
    if figures[-1].is_empty:
        return Anomaly(kind, name, f"has only zeros in {named(name)}{when}", now, verdict.since, 0)
    ratio = math.exp(figures[-1].value - verdict.expected)
    return Anomaly(kind, name, f"has {times(ratio)} its usual average {named(name)}{when}", now, verdict.since, ratio)


def _day_averages(name: str, dates: Sequence[tuple[int, Dates]]) -> Iterator[tuple[int, int, Average]]:
    for at, own in dates:
        if day := next((day for day in own.days if name in day.averages), None):
            yield at, day.number, day.averages[name]


def _newest_date(name: str, dates: Sequence[tuple[int, Dates]]) -> Finding | None:
    """Judges how old the newest date is. One that has not been seen to move, as in a table of 2019, is never late."""
    subject = f"newest date in {named(name)}"
    newest = [own.days[0].number for _, own in dates]
    moves = [index for index, (before, after) in enumerate(pairwise(newest)) if after > before]
    if len(moves) < _FEWEST_MOVES:
        if len(dates) <= FEWEST_RUNS:
            return None
        # A date that stopped ends up here once its moves are older than the history. That is no repair.
        last_move = dates[moves[-1] + 1 if moves else 0][0]
        if dates[-1][0] - last_move >= DAYS_TO_SETTLE * DAY:
            words = f"has had no new date in {named(name)} for so long that this now counts as usual"
            return Usual("newest date", name, words, is_new_normal=True)
        return usual("newest date", name, subject, Verdict(0))
    figures = [Figure(at, at // DAY, at / DAY - own.days[0].number, own.pause) for at, own in dates[moves[0] :]]
    if not (verdict := judge(figures, _AGE)):
        return None
    if verdict.since is None:
        return usual("newest date", name, subject, verdict)
    late = span(max(1, figures[-1].value - verdict.expected) * DAY / 1000)
    return Anomaly("newest date", name, f"has a {subject} that is {late} older than usual", dates[-1][0], verdict.since)


def _day_rows(name: str, dates: Sequence[tuple[int, Dates]]) -> Finding | None:
    index = int(_fills_later(dates))
    days = [(at, own.days[index]) for at, own in dates if len(own.days) > index]
    figures = [Figure(at, day.number, math.log1p(_rows(day))) for at, day in days]
    if len(days) <= FEWEST_RUNS or days[-1][0] != dates[-1][0]:
        return None
    if not (verdict := judge([*_days_before(figures, dates[-1][1]), *figures], DAY_ROWS)):
        return None
    subject = f"number of rows on the newest {'whole ' * index}day of {named(name)}"
    ratio = _rows(days[-1][1]) / max(1, math.expm1(verdict.expected))
    # A busy day is no fault, and rows that were loaded twice show as duplicates.
    if verdict.since is None or ratio > 1:
        return usual("day rows", name, subject, verdict if verdict.since is None else Verdict(0))
    size = times(ratio) if days[-1][1].rows else times(ratio).replace("about", "at most")
    return Anomaly("day rows", name, f"has {size} its usual {subject}", days[-1][0], verdict.since, ratio)


def _days_before(figures: Sequence[Figure], latest: Dates) -> list[Figure]:
    """Gives the days before the first of these figures, as the table holds them now.

    There are none if a day's rows change after they were counted, as they do in a column such as `updated_at`.
    """
    oldest, first = latest.days[-1], figures[0]
    rows = {oldest.number - back: count for back, count in enumerate((oldest.rows, *latest.earlier)) if count}
    changes = [abs(math.log1p(rows[one.day]) - one.value) for one in figures if one.day in rows]
    if not changes or median(changes) > math.log(_SAME_DAY):
        return []
    days = sorted(day for day in rows if day < first.day)
    return [Figure(first.at - (first.day - day) * DAY, day, math.log1p(rows[day])) for day in days]


def _fills_later(dates: Sequence[tuple[int, Dates]]) -> bool:
    """Tells whether the newest day is usually still filling when it is first seen."""
    first: dict[int, int] = {}
    growth: dict[int, float] = {}
    for _, own in dates:
        growth |= {day.number: _rows(day) / first[day.number] for day in own.days if day.number in first}
        first.setdefault(own.days[0].number, _rows(own.days[0]))
    return bool(growth) and median(growth.values()) > _SAME_DAY


def _rows(day: Day) -> int:
    return day.rows or FEWEST_ROWS - 1
