"""Finds the commonest values of listed columns, and histograms of numbers and dates. No one row's value is kept."""

import dataclasses
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from itertools import count, pairwise

from catalog.commands.collect.profiles.counts import as_count
from catalog.commands.collect.profiles.sql import Queries
from catalog.commands.warehouse_queries import FAILS_ON_ROWS, Rows, Runner
from catalog.enrich.profiles.families import family_of
from catalog.enrich.profiles.listing import Listing
from catalog.enrich.profiles.rules import EDGE_DIGITS, YEARS, as_number, shortened
from catalog.model.columns import Column, ColumnRef
from catalog.model.nodes import Node
from catalog.model.profiles import FEWEST_ROWS, Common, Values
from catalog.read.profiles import StoredTable
from catalog.support.frozen import replace

_MOST_BINS = 16
_COLUMNS_PER_QUERY = 80
_EMAIL = re.compile(r"[^\s@]@[^\s@.]+\.[^\s@]")


@dataclass(frozen=True)
class ValueColumns:
    """The columns of one table that `--values` may query: those that are not sensitive and do not look personal."""

    node: Node
    queries: Queries
    columns: Sequence[Column]
    listings: Mapping[str, Listing]
    """By name, the columns whose own values may be read."""

    def listed(self) -> list[Column]:
        return [one for one in self.columns if one.name in self.listings and self.queries.can_compare(one)]

    def commonest(self, column: Column) -> str:
        return self.queries.commonest(column, self.listings[column.name].only)

    def with_ranges(self) -> Iterator[Sequence[Column]]:
        """Gives those that have a range, as many at a time as one query can take."""
        found = [column for column in self.columns if family_of(column) in ("number", "time")]
        return (found[start : start + _COLUMNS_PER_QUERY] for start in range(0, len(found), _COLUMNS_PER_QUERY))

    def first_queries(self) -> list[str]:
        return [*map(self.commonest, self.listed()), *map(self.queries.ranges, self.with_ranges())]


def find_values(
    wanted: Sequence[ValueColumns], tables: Mapping[str, StoredTable], runner: Runner
) -> dict[ColumnRef, Values]:
    def filled(node: Node, column: Column) -> int:
        found = tables[node.id].columns.get(column.name)
        return tables[node.id].rows - found.nulls if found else 0

    def ask(asked: Sequence[tuple[Node, str]], activity: str) -> list[Rows | None]:
        answers = runner.run([sql for _, sql in asked], activity)
        for (node, _), answer in zip(asked, answers, strict=True):
            if answer.rows is None:
                runner.reporter.warn(f"Some values of {node.title} are missing. {FAILS_ON_ROWS}")
        return [answer.rows for answer in answers]

    wanted = [
        dataclasses.replace(one, columns=[column for column in one.columns if filled(one.node, column) >= FEWEST_ROWS])
        for one in wanted
        if one.node.id in tables
    ]
    listed = [(one, column) for one in wanted for column in one.listed() if _may_repeat(tables[one.node.id], column)]
    ranged = [(one, columns) for one in wanted for columns in one.with_ranges()]
    first = [(one.node, one.commonest(column)) for one, column in listed]
    answers = ask([*first, *((one.node, one.queries.ranges(columns)) for one, columns in ranged)], "Finding values")
    found = {
        ColumnRef(one.node.id, column.name): _commonest(
            rows, column, one.listings[column.name], filled(one.node, column)
        )
        for (one, column), rows in zip(listed, answers, strict=False)
        if rows is not None
    }
    plans = []
    for (one, columns), rows in zip(ranged, answers[len(listed) :], strict=True):
        ends = zip(columns, rows[0][::2], rows[0][1::2], strict=True) if rows else ()
        edges = [(column, edges_for(column, low, high, filled(one.node, column))) for column, low, high in ends]
        if edges := [(column, own) for column, own in edges if own]:
            plans.append((one, edges))
    answers = ask([(one.node, one.queries.histograms(edges)) for one, edges in plans], "Counting histograms")
    for (one, edges), rows in zip(plans, answers, strict=True):
        figures = iter(map(as_count, rows[0] if rows else ()))
        for column, own in edges if rows else ():
            total = next(figures)
            bins = [after - before for before, after in pairwise([next(figures) for _ in own])]
            # Some rows lie outside the range, such as infinite times, so it would be untrue.
            if sum(bins) != total:
                continue
            ref = ColumnRef(one.node.id, column.name)
            found[ref] = replace(
                found.get(ref, Values()),
                edges=tuple(map(_month, own) if family_of(column) == "time" else own),
                histogram=tuple(rows if rows >= FEWEST_ROWS else None for rows in bins),
            )
    return {ref: values for ref, values in found.items() if values != Values()}


def edges_for(column: Column, least: str | None, greatest: str | None, rows: int) -> list[str]:
    """Gives round edges around a range, as numbers for SQL. The least and the greatest may each be one row's value."""
    low, high = as_number(least), as_number(greatest)
    is_time = family_of(column) == "time"
    if low is None or high is None or (low < 0 if is_time else low == high):
        return []
    finest = (high - low) / max(2, min(_MOST_BINS, rows // FEWEST_ROWS))
    if not is_time:
        # A step of one last digit would give each value a bin, and so name the rare ones.
        last_digit = Decimal(1).scaleb(min(0, *(int(end.normalize().as_tuple().exponent) for end in (low, high))))
        are_years = low in YEARS and high in YEARS[:-50]
        roundest = 0 if are_years else Decimal(1).scaleb(max(abs(low), abs(high)).adjusted() + 1 - EDGE_DIGITS)
        finest = max(finest, 2 * last_digit, Decimal(roundest))
    step = next(step for step in _steps(finest, is_time) if step >= finest)
    # Dividing decimals would round a number of over 28 digits.
    first, last = (math.floor(Fraction(end) / Fraction(step)) for end in (low, high))
    return [f"{(number * step).normalize():f}" for number in range(first, last + 2)]


def _steps(finest: Decimal, is_time: bool) -> Iterator[Decimal]:
    if is_time:
        yield from map(Decimal, (1, 3, 6))
    for power in count(0 if is_time else finest.adjusted()):
        yield from (Decimal(digit * 12 if is_time else digit).scaleb(power) for digit in (1, 2, 5))


def _month(edge: str) -> str:
    year, month = divmod(int(edge), 12)
    return f"{year:04}-{month + 1:02}"


def _may_repeat(table: StoredTable, column: Column) -> bool:
    """Tells whether the counts leave room for a value in enough rows. If not, a scan is saved."""
    found = table.columns[column.name]
    return table.is_approximate or table.rows - found.nulls - (found.distinct or 0) + 1 >= FEWEST_ROWS


def _commonest(rows: Rows, column: Column, listing: Listing, filled: int) -> Values:
    # A listed column may still have taken in an address, and one person can have many rows.
    if listing.only is None and any(_EMAIL.search(value or "") for value, _ in rows):
        return Values()
    commonest = tuple(Common(_shown(value or "", column), as_count(count)) for value, count in rows)
    others = 0 if listing.only is None else max(0, filled - sum(one.rows for one in commonest))
    return Values(commonest, other_rows=others)


def _shown(value: str, column: Column) -> str:
    if family_of(column) == "boolean":
        return "true" if value.lower() in ("true", "t", "1") else "false"
    return shortened(value)
