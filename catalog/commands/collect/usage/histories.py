"""The histories in usage.json: what each covers, and when its days are closed, counted again or dropped."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime, timedelta
from itertools import pairwise

from catalog.commands.collect.usage.ledger import EMPTY_LEDGER, Ledger
from catalog.commands.collect.usage.rows import Row
from catalog.enrich.usage import built_names, joined_periods
from catalog.model.nodes import Node
from catalog.model.results import LONG_AGO
from catalog.model.usage import DAYS
from catalog.read.usage import StoredHistory, StoredReads, StoredUsage, Tally

Tables = Mapping[str, Sequence[Node]]
Period = tuple[datetime, datetime]
DAYS_KEPT = 90
DAYS_OPEN = 35
"""A day keeps its ledger for this many days, during which late rows can be added to it."""


def history_of(stored: StoredUsage, source: str, tables: Tables) -> StoredHistory:
    """Finds or starts the history to add to."""
    if found := newest(one for one in stored.histories if one.source == source and is_of_same_target(one, tables)):
        return found
    stored.histories.append(StoredHistory(source))
    return stored.histories[-1]


def newest(histories: Iterable[StoredHistory]) -> StoredHistory | None:
    return max(histories, key=lambda one: (last_covered(one) or LONG_AGO, one.counted_at or LONG_AGO), default=None)


def forget_hashes(history: StoredHistory) -> None:
    """Erases all that was hashed with the history's key. The counts stay."""
    history.earlier_readers += [sorted(history.readers.values())] if history.readers else []
    history.key_id, history.readers, history.counters = "", {}, None
    for day in history.days.values():
        if day.counted is not None:
            day.not_in_ledger += Ledger(day.counted).executions_before
            day.counted = EMPTY_LEDGER


def days_without_ledger(history: StoredHistory) -> set[date]:
    """Gives the open days with rows that can no longer be recognised, because the key changed."""
    return {day for day, one in history.days.items() if one.not_in_ledger and one.counted is not None}


def drop_repeated_days(history: StoredHistory, rows: Iterable[Row]) -> int:
    """Drops each day without a ledger that these rows hold in full, so that it is counted again with the new key.

    Gives the number of queries that those days had.
    """
    dropped = 0
    if days := days_without_ledger(history):
        repeated: Counter[date] = Counter()
        for row in rows:
            if row.day in days and is_covered(history, row):
                repeated[row.day] += row.executions
        for day, executions in repeated.items():
            if executions >= history.days[day].not_in_ledger + Ledger(history.days[day].counted).executions_before:
                dropped += history.days.pop(day).queries
    return dropped


def is_covered(history: StoredHistory, row: Row) -> bool:
    """Tells whether a row ran in a period that was collected before. A warehouse's rows stand for a whole day."""
    return row.at is None or any(first <= row.at <= last for first, last in history.covered)


def is_of_same_target(history: StoredHistory, tables: Tables) -> bool:
    """Tells whether a history was counted for mostly the same built tables. Sources are the same on every target.

    A row is traced only once in a history. If a laptop's or CI's artifacts shared production's, the rows would be
    traced against the wrong schemas, and never counted for the right ones.
    """
    built = built_names(tables)
    built_before = history.tables.keys() - (tables.keys() - built)
    return 2 * len(built & built_before) >= min(len(built), len(built_before))


def last_covered(history: StoredHistory) -> datetime | None:
    return history.covered[-1][1] if history.covered else None


def recent_reads(history: StoredHistory) -> list[StoredReads]:
    """Gives the reads of the history's last 30 days."""
    last_day = (last_covered(history) or LONG_AGO).date()
    return [reads for day, one in history.days.items() if (last_day - day).days < DAYS for reads in one.reads]


def has_read_built_tables(history: StoredHistory, tables: Tables) -> bool:
    read = {reads.table for day in history.days.values() for reads in day.reads}
    return not read.isdisjoint(built_names(tables))


def has_unmatched_readers(history: StoredHistory) -> bool:
    """Tells whether any of the last 30 days' readers was numbered under an earlier key."""
    earlier = Tally(readers=tuple(number for group in history.earlier_readers for number in group)).bits
    return any(reads.tally.bits & earlier for reads in recent_reads(history))


def periods_of_tables(histories: Iterable[StoredHistory], tables: Iterable[str]) -> list[Period]:
    """Gives the periods in which any of the histories looked for some of these tables."""
    names = set(tables)
    related = (one for one in histories if not names.isdisjoint(one.tables))
    return joined_periods(period for one in related for period in one.covered)


def lost_periods(stored: StoredUsage, history: StoredHistory, tables: Iterable[str]) -> list[Period]:
    """Gives the times of the last 30 days that nothing covers, and after which Postgres's counters started again."""
    if not history.counted_at or not (periods := periods_of_tables(stored.histories, tables)):
        return []
    starts = {history.counted_at, *(first for first, _ in history.covered)}
    joined = joined_periods([*periods, (history.counted_at, history.counted_at)])
    gaps = ((last, first) for (_, last), (first, _) in pairwise(joined) if first in starts)
    return [gap for gap in gaps if periods[-1][1] - gap[1] < timedelta(DAYS)]


def cover(history: StoredHistory, period: Period, tables: Iterable[str]) -> None:
    """Records that everyone's queries in this period were traced against these tables."""
    # The rows that were counted before are not traced again, so a new table is known only from there on.
    history.tables = {name: history.tables.get(name, last_covered(history)) for name in tables}
    history.covered = joined_periods([*history.covered, period])


def prune(stored: StoredUsage) -> None:
    """Closes and drops old days. Their age is counted from the newest query, so a pause in collecting drops none."""
    if not (end := max(filter(None, map(last_covered, stored.histories)), default=None)):
        return
    kept_from, open_from = end - timedelta(DAYS_KEPT), (end - timedelta(DAYS_OPEN)).date()
    for history in stored.histories:
        history.covered = [(max(first, kept_from), last) for first, last in history.covered if last >= kept_from]
        history.days = {day: one for day, one in sorted(history.days.items()) if day >= kept_from.date()}
        bits = 0
        for day, one in history.days.items():
            one.counted = one.counted if day >= open_from else None
            for reads in one.reads:
                bits |= reads.tally.bits
        history.readers = {reader: number for reader, number in history.readers.items() if bits >> number & 1}
        earlier = ([number for number in group if bits >> number & 1] for group in history.earlier_readers)
        history.earlier_readers = list(filter(None, earlier))
    stored.histories = [history for history in stored.histories if _is_in_use(history, kept_from)]


def _is_in_use(history: StoredHistory, since: datetime) -> bool:
    return bool(history.covered or history.problem or (history.counted_at and history.counted_at >= since))
