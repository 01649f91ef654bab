"""Measures what shows wrong values from one night to the next: averages, and the newest days of date columns."""

import math
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, date, datetime, timedelta
from itertools import pairwise

from catalog.commands.collect.profiles.counts import as_count
from catalog.commands.collect.profiles.values import ValueColumns
from catalog.commands.warehouse_queries import FAILS_ON_ROWS, Rows, Runner
from catalog.enrich.profiles.families import family_of
from catalog.enrich.profiles.rules import EDGE_DIGITS, as_number
from catalog.model.columns import Column
from catalog.model.details import SourceDetails
from catalog.model.measures import Average, Dates, Day, Measures, looks_like_key
from catalog.model.profiles import FEWEST_ROWS
from catalog.read.profiles import StoredTable

_MOST_AMOUNTS = 200
_MOST_DATES = 3
"""Each costs a scan."""
_DAYS = 65
"""Enough to hold two month-ends."""
_FIGURES_PER_AMOUNT = 4
_LARGEST_ERROR = 0.7
"""An average with a larger standard error is nearly all one row's value."""
_EPOCH = date(1970, 1, 1)


def measure_queries(wanted: ValueColumns) -> list[str]:
    """Gives the query for each date column's newest days, then that for the whole table's averages."""
    amounts = _amounts(wanted)
    # Later dates are plans or placeholders, such as the year 9999. Tomorrow may be today in the table's time zone.
    until = datetime.now(UTC).date() + timedelta(days=1)
    by_day = [wanted.queries.newest_days(column, amounts, _EPOCH, until, _DAYS) for column in _dates(wanted)]
    return [*by_day, wanted.queries.averages(amounts)] if amounts else by_day


def measure(wanted: Sequence[ValueColumns], tables: Mapping[str, StoredTable], runner: Runner) -> dict[str, Measures]:
    """Gives the measures of each table that has some, by id."""
    large_enough = (one for one in wanted if one.node.id in tables and tables[one.node.id].rows >= FEWEST_ROWS)
    asked = [(one, measure_queries(one)) for one in large_enough]
    answers = iter(runner.run([sql for _, queries in asked for sql in queries], "Measuring"))
    found = {}
    for one, queries in asked:
        own, amounts = [next(answers).rows for _ in queries], _amounts(one)
        if None in own:
            runner.reporter.warn(f"Some averages or dates of {one.node.title} were not measured. {FAILS_ON_ROWS}")
        dates = {column.name: dates_of(rows, amounts) for column, rows in zip(_dates(one), own, strict=False) if rows}
        averages = dict(_averages(own[-1][0], amounts)) if amounts and own[-1] else {}
        if dates or averages:
            found[one.node.id] = Measures(averages, dates)
    return found


def _amounts(wanted: ValueColumns) -> list[Column]:
    numbers = (column for column in wanted.columns if family_of(column) == "number")
    return [column for column in numbers if not looks_like_key(column.name)][:_MOST_AMOUNTS]


def _dates(wanted: ValueColumns) -> list[Column]:
    """Chooses the date columns: those that dbt's own settings name, then the table's first."""
    node = wanted.node
    loaded_at = node.details.loaded_at_field if isinstance(node.details, SourceDetails) else None
    declared = {str(name).casefold() for name in (node.config.get("event_time"), loaded_at) if name}
    times = (column for column in wanted.columns if family_of(column) == "time")
    return sorted(times, key=lambda column: column.name.casefold() not in declared)[:_MOST_DATES]


def dates_of(rows: Rows, amounts: Sequence[Column]) -> Dates:
    """Reads the answer to `Queries.newest_days`."""
    counts = {(date.fromisoformat((row[0] or "")[:10]) - _EPOCH).days: as_count(row[1]) for row in rows}
    shown = {day: count for day, count in counts.items() if count >= FEWEST_ROWS}
    pairs = zip(counts, rows[:2], strict=False)
    days = tuple(Day(day, shown.get(day), dict(_averages(row[2:], amounts))) for day, row in pairs)
    earlier = range(days[-1].number - 1, max(min(counts) - 1, days[0].number - _DAYS), -1)
    return Dates(days, _longest_usual_gap(counts), tuple(map(shown.get, earlier)))


def _longest_usual_gap(counts: Mapping[int, int]) -> int:
    gaps = sorted(newer - older for newer, older in pairwise(counts)) or [1]
    whole_days = list(counts.values())[1:-1]
    # Where a few rows arrive at random, a day without any is no sign of a fault.
    if len(set(whole_days)) > 1 and min(whole_days) < FEWEST_ROWS / 2:
        return 3 * gaps[-1] + 1
    # In more than two weeks, a gap that came only once was a fault itself.
    return gaps[-2] if len(gaps) > 14 else gaps[-1]


def _averages(cells: Sequence[str | None], amounts: Sequence[Column]) -> Iterator[tuple[str, Average]]:
    for start, column in zip(range(0, len(cells), _FIGURES_PER_AMOUNT), amounts, strict=False):
        filled, not_zero, mean, mean_square = map(as_number, cells[start : start + _FIGURES_PER_AMOUNT])
        if filled is None or filled < FEWEST_ROWS or mean is None or mean_square is None:
            continue
        if not not_zero:
            yield column.name, Average(0)
        elif not_zero >= FEWEST_ROWS and mean:
            error = math.sqrt(max(0.0, float((mean_square / mean**2 - 1) / filled)))
            if error <= _LARGEST_ERROR:
                yield column.name, Average(float(f"{mean:.{EDGE_DIGITS}g}"), round(error, 3))
