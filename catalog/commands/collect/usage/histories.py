"""The histories in usage.json: what each covers, and when its days are closed, counted again or dropped."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime, timedelta

from catalog.commands.collect.usage.ledger import EMPTY_LEDGER, Ledger
from catalog.commands.collect.usage.rows import Row
from catalog.enrich.usage import joined_periods
from catalog.model.nodes import Node
from catalog.read.usage import StoredHistory, StoredUsage

Tables = Mapping[str, Sequence[Node]]
DAYS_KEPT = 90
DAYS_OPEN = 35
"""A day keeps its ledger for this many days, during which late rows can be added to it."""


def history_of(stored: StoredUsage, source: str, key_id: str, tables: Tables, *, any_key: bool) -> StoredHistory:
    """Finds or starts the history to add to. With `any_key`, one that was made with another key is taken over."""
    fitting = [
        history for history in stored.histories if history.source == source and is_of_same_target(history, tables)
    ]
    for history in fitting:
        if history.key_id == key_id:
            return history
    if fitting and any_key:
        forget_hashes(fitting[-1])
        fitting[-1].key_id = key_id
        return fitting[-1]
    stored.histories.append(StoredHistory(source, key_id))
    return stored.histories[-1]


def forget_hashes(history: StoredHistory) -> None:
    """Erases all that was hashed with the history's key. The counts stay."""
    history.earlier_readers += [sorted(history.readers.values())] if history.readers else []
    history.key_id, history.readers = "", {}
    for day in history.days.values():
        if day.counted is not None:
            day.not_in_ledger += Ledger(day.counted).executions_before
            day.counted = EMPTY_LEDGER


def days_without_ledger(history: StoredHistory) -> set[date]:
    """Gives the open days with rows that can no longer be recognised, because the key changed."""
    return {day for day, one in history.days.items() if one.not_in_ledger and one.counted is not None}


def drop_repeated_days(history: StoredHistory, rows: Iterable[Row]) -> None:
    """Drops each day without a ledger that these rows hold in full, so that it is counted again with the new key."""
    if days := days_without_ledger(history):
        repeated: Counter[date] = Counter()
        for row in rows:
            if row.day in days and is_covered(history, row):
                repeated[row.day] += row.executions
        for day, executions in repeated.items():
            if executions >= history.days[day].not_in_ledger + Ledger(history.days[day].counted).executions_before:
                del history.days[day]


def is_covered(history: StoredHistory, row: Row) -> bool:
    """Tells whether a row ran in a period that was collected before. A warehouse's rows stand for a whole day."""
    return row.at is None or any(first <= row.at <= last for first, last in history.covered)


def is_of_same_target(history: StoredHistory, tables: Tables) -> bool:
    """Tells whether a history was counted for mostly the same built tables. Sources are the same on every target.

    A row is traced only once in a history. If a laptop's or CI's artifacts shared production's, the rows would be
    traced against the wrong schemas, and never counted for the right ones.
    """
    built = {name for name, nodes in tables.items() if any(node.traits.is_built for node in nodes)}
    built_before = history.tables.keys() - (tables.keys() - built)
    return 2 * len(built & built_before) >= min(len(built), len(built_before))


def last_covered(history: StoredHistory) -> datetime | None:
    return history.covered[-1][1] if history.covered else None


def cover(history: StoredHistory, period: tuple[datetime, datetime], tables: Iterable[str]) -> None:
    """Records that everyone's queries in this period were traced against these tables."""
    # The rows that were counted before are not traced again, so a new table is known only from there on.
    history.tables = {name: history.tables.get(name, last_covered(history)) for name in tables}
    history.covered = joined_periods([*history.covered, period])


def prune(stored: StoredUsage) -> None:
    """Closes and drops old days. Their age is counted from the newest query, so a pause in collecting drops none."""
    if not (newest := max(filter(None, map(last_covered, stored.histories)), default=None)):
        return
    kept_from, open_from = newest - timedelta(DAYS_KEPT), (newest - timedelta(DAYS_OPEN)).date()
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
