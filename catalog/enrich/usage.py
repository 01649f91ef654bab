"""Puts the last 30 days of the collected query history on the catalog's tables."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple, TypeVar

from catalog.model.catalog import Catalog
from catalog.model.columns import ColumnFinder
from catalog.model.joins import Join
from catalog.model.nodes import Node
from catalog.model.table_names import TableIndex, TableName
from catalog.model.usage import DAYS, Consumer, ConsumerReads, JoinUsage, Reads, TableUsage, Usage
from catalog.read.usage import StoredConsumer, StoredHistory, StoredReads, Tally
from catalog.settings.warehouse import WarehouseSettings
from catalog.support.frozen import replace

T = TypeVar("T")
_LONGEST_QUIET_TIME = timedelta(days=1)
"""An export covers the time from its first query to its last, so a night lies between one export and the next."""


class _ReaderGroups:
    """One history's reader numbers, grouped by key. Only within a group are two numbers surely two readers."""

    def __init__(self, history: StoredHistory) -> None:
        earlier = [Tally(readers=tuple(group)).bits for group in history.earlier_readers]
        self.masks = (*earlier, ~sum(earlier))


class _Entry(NamedTuple):
    day: date
    groups: _ReaderGroups
    consumer: StoredConsumer
    tally: Tally


_DayOfReads = tuple[date, _ReaderGroups, StoredReads]


def add_usage(catalog: Catalog, histories: Sequence[StoredHistory], settings: WarehouseSettings) -> Catalog:
    """The 30 days end with the newest that was collected, so the same files always give the same figures."""
    if not histories:
        return catalog
    ends = [end for history in histories for _, end in history.covered]
    problem = " ".join(dict.fromkeys(history.problem for history in histories if history.problem))
    usage = Usage(max(ends).astimezone(UTC).date() if ends else None, problem=problem)
    if not (days := usage.days):
        return replace(catalog, usage=usage)
    start = datetime.combine(days[0], time(), UTC)
    current = [one for one in histories if one.covered and one.covered[-1][1] >= start]
    periods = joined_periods(period for one in current for period in one.covered if period[1] >= start)
    tables = tables_by_name(catalog, settings)
    by_day = [[one.days[day] for one in current if day in one.days] for day in days]
    whole = joined_periods(periods, _LONGEST_QUIET_TIME)
    # However short it is, a gap between Postgres's counters is a reset that lost queries.
    was_reset = any(one.counted_at and sum(end >= start for _, end in one.covered) > 1 for one in current)
    usage = replace(
        usage,
        covered=tuple(map(_days_within(periods, days).__contains__, days)),
        seconds=int(sum((last - max(first, start)).total_seconds() for first, last in _periods_seen(current, start))),
        is_complete=len(whole) == 1 and whole[0][0].date() <= days[0] and not was_reset,
        queries=sum(max((one.queries for one in stored), default=0) for stored in by_day),
        untraced=sum(max((one.untraced for one in stored), default=0) for stored in by_day),
        has_exact_days=all(one.counted_at is None for one in current),
        joins=_joins(current, days, tables),
        is_of_other_schemas=_is_of_other_schemas(current, tables),
    )
    untraced: Counter[str] = Counter()
    for stored in by_day:
        untraced += _highest(Counter(one.untraced_by_table) for one in stored)
    reads, nodes = _reads_by_table(histories), []
    days_of = [_days_within(one.covered, days) for one in current]
    for name, same in tables.items():
        watched = [(one.tables[name], own) for one, own in zip(current, days_of, strict=True) if name in one.tables]
        # Another warehouse's history may cover days on which nothing looked for this table.
        seen = {day for since, own in watched if not since or since <= max(start, periods[0][0]) for day in own}
        is_whole = len(seen) == sum(usage.covered)
        covered = usage.covered if is_whole else _days_watched(watched, days, reads.get(name, []))
        for node in same if watched else ():
            found = _table_usage(node, reads.get(name, []), days, untraced[name])
            if found.reads.queries or (is_whole and not found.untraced):
                nodes.append(replace(node, usage=replace(found, has_gap=not is_whole, covered=covered)))
    with_usage = catalog.with_nodes(nodes)
    return with_usage.share_graph_with(replace(with_usage, usage=usage))


def _is_of_other_schemas(histories: Sequence[StoredHistory], tables: Mapping[str, Sequence[Node]]) -> bool:
    """Tells whether more of the models were looked for in another schema than in their own."""
    built = built_names(tables)
    watched = {name for history in histories for name in history.tables}
    bare_names = {name.rpartition(".")[2] for name in watched - tables.keys()}
    elsewhere = sum(name.rpartition(".")[2] in bare_names for name in built - watched)
    return elsewhere > len(built & watched)


def tables_by_name(catalog: Catalog, settings: WarehouseSettings) -> dict[str, list[Node]]:
    """Gives dbt's tables by the name that the file has for them. Several sources may declare one table."""
    index = TableIndex((), settings)
    tables: dict[str, list[Node]] = {}
    for node in catalog.tables():
        if node.relation and not node.is_collected and node.materialized != "ephemeral":
            tables.setdefault(index.in_production(TableName.of(node.relation)).dotted.casefold(), []).append(node)
    return tables


def built_names(tables: Mapping[str, Sequence[Node]]) -> set[str]:
    """Gives the names that depend on dbt's target. A snapshot, like a source, often has one name on every target."""
    return {name for name, same in tables.items() if any(node.kind in ("model", "seed") for node in same)}


def joined_periods(
    periods: Iterable[tuple[datetime, datetime]], slack: timedelta = timedelta()
) -> list[tuple[datetime, datetime]]:
    """Sorts periods, and joins those that overlap or are at most `slack` apart."""
    joined: list[tuple[datetime, datetime]] = []
    for first, last in sorted(periods):
        if joined and first - joined[-1][1] <= slack:
            joined[-1] = joined[-1][0], max(last, joined[-1][1])
        else:
            joined.append((first, last))
    return joined


def _days_within(periods: Sequence[tuple[datetime, datetime]], days: Sequence[date]) -> set[date]:
    return {day for day in days if any(first.date() <= day <= last.date() for first, last in periods)}


def _periods_seen(histories: Sequence[StoredHistory], start: datetime) -> list[tuple[datetime, datetime]]:
    """The quiet time between two exports was seen too, but not a gap between Postgres's counters."""
    own = (joined_periods(one.covered, timedelta() if one.counted_at else _LONGEST_QUIET_TIME) for one in histories)
    return joined_periods(period for periods in own for period in periods if period[1] >= start)


def _days_watched(
    watched: Sequence[tuple[datetime | None, set[date]]], days: Sequence[date], reads: Sequence[_DayOfReads]
) -> tuple[bool, ...]:
    """Takes, for each history, the time since which it has looked for a table, and the days that it covers."""
    # That time starts again when Postgres drops its rarest queries, but the earlier counts are still in the total.
    first_read = min((day for day, _, _ in reads), default=date.max)
    return tuple(
        any(day in own and (not since or min(since.date(), first_read) <= day) for since, own in watched)
        for day in days
    )


def _highest(counters: Iterable[Counter[T]]) -> Counter[T]:
    highest: Counter[T] = Counter()
    for counter in counters:
        highest |= counter
    return highest


def _reads_by_table(histories: Sequence[StoredHistory]) -> dict[str, list[_DayOfReads]]:
    """Where two histories have a table on one day, takes the one that saw more of it."""
    found: dict[tuple[str, date], dict[int, list[StoredReads]]] = defaultdict(dict)
    for number, history in enumerate(histories):
        for day, stored in history.days.items():
            for reads in stored.reads:
                found[reads.table, day].setdefault(number, []).append(reads)
    by_table: dict[str, list[_DayOfReads]] = defaultdict(list)
    groups = list(map(_ReaderGroups, histories))
    for (table, day), by_history in found.items():
        number, fullest = max(by_history.items(), key=lambda item: sum(one.tally.queries for one in item[1]))
        by_table[table] += [(day, groups[number], reads) for reads in fullest]
    return by_table


def _table_usage(node: Node, stored: Sequence[_DayOfReads], days: Sequence[date], untraced: int) -> TableUsage:
    finder = ColumnFinder(column.name for column in node.columns)
    daily = [0] * DAYS
    by_column: dict[str, list[_Entry]] = defaultdict(list)
    for day, groups, reads in stored:
        if days[0] <= day <= days[-1]:
            daily[(day - days[0]).days] += reads.tally.queries
        for spelling, tally in reads.columns.items():
            # One that the table no longer has is kept, for a comparison to say who read it.
            by_column[finder.find(spelling) or spelling].append(_Entry(day, groups, reads.consumer, tally))
    entries = [_Entry(day, groups, reads.consumer, reads.tally) for day, groups, reads in stored]
    columns = {name: _reads(found, days) for name, found in sorted(by_column.items())}
    return TableUsage(_reads(entries, days), tuple(daily), columns, untraced)


def _reads(entries: Sequence[_Entry], days: Sequence[date]) -> Reads:
    readers: dict[_ReaderGroups, int] = defaultdict(int)
    people: dict[_ReaderGroups, int] = defaultdict(int)
    queries: Counter[StoredConsumer] = Counter()
    by_star: Counter[StoredConsumer] = Counter()
    for day, groups, consumer, tally in entries:
        if days[0] <= day <= days[-1]:
            queries[consumer] += tally.queries
            by_star[consumer] += tally.by_star
            readers[groups] |= (bits := tally.bits)
            if not consumer.tool:
                people[groups] |= bits
    consumers = [
        ConsumerReads(Consumer(one.tool, one.id, one.url), count, by_star[one])
        for one, count in queries.items()
        if one.tool
    ]
    reader_counts = _counts_by_group(readers)
    return Reads(
        queries=queries.total(),
        by_star=by_star.total(),
        readers=max(reader_counts, default=0),
        people=max(_counts_by_group(people), default=0),
        consumers=tuple(sorted(consumers, key=lambda one: (-one.queries, one.consumer))),
        last_read=max((entry.day for entry in entries), default=None),
        may_have_more_readers=len(reader_counts) > 1,
    )


def _counts_by_group(readers: Mapping[_ReaderGroups, int]) -> list[int]:
    """One reader may be in several groups, so the largest of these counts is all that is certain."""
    return [count for groups, bits in readers.items() for mask in groups.masks if (count := (bits & mask).bit_count())]


def _joins(
    histories: Sequence[StoredHistory], days: Sequence[date], tables: Mapping[str, Sequence[Node]]
) -> tuple[JoinUsage, ...]:
    stored: Counter[tuple[str, tuple[str, ...], str, tuple[str, ...]]] = Counter()
    for day in days:
        stored += _highest(
            Counter({(j.from_table, j.from_columns, j.to_table, j.to_columns): j.queries for j in one.days[day].joins})
            for one in histories
            if day in one.days
        )

    def ends(table: str, columns: tuple[str, ...]) -> Iterator[tuple[str, tuple[str, ...]]]:
        for node in tables.get(table, ()):
            finder = ColumnFinder(column.name for column in node.columns)
            if all(names := tuple(finder.find(name) or "" for name in columns)):
                yield node.id, names

    joins: Counter[Join] = Counter()
    for (from_table, from_columns, to_table, to_columns), queries in stored.items():
        for one in ends(from_table, from_columns) if len(from_columns) == len(to_columns) > 0 else ():
            for other in ends(to_table, to_columns):
                joins[Join(*one, *other).canonical] += queries
    return tuple(JoinUsage(*item) for item in sorted(joins.items(), key=lambda item: (-item[1], item[0])))
