"""Adds the rows of one collection to a history's daily counts."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from hashlib import blake2b
from itertools import count

from catalog.commands.collect.usage.histories import days_without_ledger, is_covered, recent_reads
from catalog.commands.collect.usage.keys import Key
from catalog.commands.collect.usage.ledger import Ledger
from catalog.commands.collect.usage.marks import consumer_of
from catalog.commands.collect.usage.rows import Row
from catalog.commands.collect.usage.shapes import for_parser, shape_and_comments, swallowed_by_comment
from catalog.commands.collect.usage.tracing import QueryTracer, Sample
from catalog.commands.collect.usage.views import ViewInputs
from catalog.enrich.lineage.jobs import Reading
from catalog.model.joins import Join
from catalog.read.usage import StoredConsumer, StoredDay, StoredHistory, StoredJoin, StoredReads, Tally
from catalog.settings.collect import UsageOptions
from catalog.support.dialects import syntax_of
from catalog.support.lexer import ANY_SQL

MOST_DASHBOARDS = 5_000
"""Anyone can invent dashboards in comments. Further ones count for their tool alone."""
_PEOPLE, _NONE = StoredConsumer(), Tally()


@dataclass(slots=True)
class _Sum:
    """A `Tally` that is being added to."""

    queries: int = 0
    by_star: int = 0
    bits: int = 0

    def add(self, queries: int, by_star: int, bits: int) -> None:
        self.queries += queries
        self.by_star += by_star
        self.bits |= bits

    def plus(self, tally: Tally) -> Tally:
        return Tally.of(self.queries + tally.queries, self.by_star + tally.by_star, self.bits | tally.bits)


class Counting:
    """Takes rows one at a time. To save memory, it keeps four numbers for each row and one query for each shape."""

    def __init__(self, history: StoredHistory, key: Key, dialect: str, options: UsageOptions) -> None:
        self._history, self._key, self._dialect = history, key, dialect
        self._syntax = syntax_of(dialect) or ANY_SQL
        self._accounts = {user.casefold(): StoredConsumer(name) for user, name in options.service_accounts.items()}
        self._ignored = {user.casefold() for user in options.ignore_users}
        self._ledgers: dict[date, Ledger] = {}
        self._shapes: dict[bytes, int] = {}
        self._samples: list[Sample] = []
        known = dict.fromkeys(reads.consumer for day in history.days.values() for reads in day.reads)
        self._consumers = {consumer: number for number, consumer in enumerate(known)}
        self._readers: dict[str, int] = {}
        self._days_without_ledger = days_without_ledger(history)
        taken = set(history.readers.values()).union(*history.earlier_readers)
        self._free_numbers = (number for number in count() if number not in taken)
        self._rows: dict[date, array[int]] = defaultdict(lambda: array("q"))
        self.totals: Counter[str] = Counter()
        """The queries that were `added`, `untraced`, `known` from before, `ignored` for their user, or `left out`."""
        self._named_users: set[tuple[str, str]] = set()

    def take(self, rows: Iterable[Row], counters: Ledger | None = None) -> None:
        for row in rows:
            user = row.user.casefold()
            reader = row.user_id or user
            if user in self._ignored or user in self._accounts:
                self._named_users.add((user, reader))
            ledger = counters or self._ledger(row.day)
            if row.day in self._days_without_ledger and is_covered(self._history, row):
                ledger = None
            new = ledger.increase(self._key.hash(f"{reader}\0{row.identity}"), row.executions) if ledger else 0
            self.totals["known"] += row.executions - new
            if not new:
                continue
            if user in self._ignored:
                self.totals["ignored"] += new
                continue
            shape, comments = shape_and_comments(row.text, self._syntax)
            consumer = consumer_of(comments + row.tag) if comments or row.tag else _PEOPLE
            if consumer is None:
                self.totals["left out"] += new
                continue
            consumer = consumer if consumer.tool else self._accounts.get(user, _PEOPLE)
            self._rows[row.day].extend((self._shape(shape, row), self._consumer(consumer), self._reader(reader), new))

    def counted_as_people(self) -> list[str]:
        """Lists the users whom the options name, but whose recent queries were counted before the options did."""
        people = 0
        for reads in recent_reads(self._history) if self._named_users else ():
            people |= 0 if reads.consumer.tool else reads.tally.bits
        numbers = ((user, self._history.readers.get(self._hashed(reader))) for user, reader in self._named_users)
        return sorted({user for user, number in numbers if number is not None and people >> number & 1})

    def finish(self, tracer: QueryTracer) -> None:
        # The ledgers are packed first, as the workers that trace would each inherit them.
        while self._ledgers:
            day, ledger = self._ledgers.popitem()
            self._history.days.setdefault(day, StoredDay()).counted = ledger.stored()
        readings, consumers = tracer.trace(self._samples, ViewInputs(self._history.views)), list(self._consumers)
        for day, numbers in self._rows.items():
            groups: dict[tuple[int, int], _Sum] = defaultdict(_Sum)
            each = iter(numbers)
            for shape, consumer, reader, executions in zip(each, each, each, each, strict=True):
                groups[shape, consumer].add(executions, 0, 1 << reader)
            found = [(readings[shape], consumers[consumer], tally) for (shape, consumer), tally in groups.items()]
            self._add(self._history.days.setdefault(day, StoredDay()), found)

    def _add(self, day: StoredDay, found: Sequence[tuple[Reading, StoredConsumer, _Sum]]) -> None:
        # The table's own sum is under None, beside its columns'.
        sums: dict[tuple[str, StoredConsumer], dict[str | None, _Sum]] = defaultdict(lambda: defaultdict(_Sum))
        joins = Counter({Join(j.from_table, j.from_columns, j.to_table, j.to_columns): j.queries for j in day.joins})
        untraced = Counter(day.untraced_by_table)
        for reading, consumer, tally in found:
            queries, readers = tally.queries, tally.bits
            if not reading.tables and reading.is_whole:
                self.totals["left out"] += queries
                continue
            day.queries += queries
            day.untraced += 0 if reading.is_whole else queries
            self.totals.update(added=queries, untraced=0 if reading.is_whole else queries)
            untraced.update(dict.fromkeys(reading.doubtful, queries))
            joins.update(dict.fromkeys(reading.joins, queries))
            for table, named, starred in reading.tables:
                own = sums[table, consumer]
                own[None].add(queries, queries if starred else 0, readers)
                for names, by_star in ((named, 0), (starred, queries)):
                    for name in names:
                        own[name].add(queries, by_star, readers)
        day.reads = _with_sums(day.reads, sums)
        day.joins = [StoredJoin(j.from_id, j.from_columns, j.to_id, j.to_columns, n) for j, n in sorted(joins.items())]
        day.untraced_by_table = dict(untraced)

    def _ledger(self, day: date) -> Ledger | None:
        """Gives None for a day that is closed, since nothing can tell which of its rows were counted."""
        if day not in self._ledgers:
            stored = self._history.days.get(day)
            if stored and stored.counted is None:
                return None
            self._ledgers[day] = Ledger(stored.counted if stored else None)
        return self._ledgers[day]

    def _shape(self, shape: str, row: Row) -> int:
        swallowed = swallowed_by_comment(row.text, shape)
        text = f"{row.database}\0{row.schema}\0{shape}\0{swallowed}"
        digest = blake2b(text.encode(errors="replace"), digest_size=16).digest()
        if digest not in self._shapes:
            self._shapes[digest] = len(self._samples)
            sql = for_parser(row.text, self._syntax, self._dialect)
            # Drivers send a lone comment to test a connection, which is not a query whose text is missing.
            sql = sql if shape or not row.text else ";"
            self._samples.append(Sample(swallowed or sql, row.database, row.schema, is_whole=not swallowed))
        return self._shapes[digest]

    def _consumer(self, consumer: StoredConsumer) -> int:
        if consumer not in self._consumers and len(self._consumers) >= MOST_DASHBOARDS:
            consumer = StoredConsumer(consumer.tool)
        return self._consumers.setdefault(consumer, len(self._consumers))

    def _reader(self, reader: str) -> int:
        if reader not in self._readers:
            numbers, hashed = self._history.readers, self._hashed(reader)
            if hashed not in numbers:
                numbers[hashed] = next(self._free_numbers)
            self._readers[reader] = numbers[hashed]
        return self._readers[reader]

    def _hashed(self, reader: str) -> str:
        return f"{self._key.hash(reader):016x}"


def _with_sums(
    stored: Sequence[StoredReads], sums: Mapping[tuple[str, StoredConsumer], Mapping[str | None, _Sum]]
) -> list[StoredReads]:
    reads = {(one.table, one.consumer): one for one in stored}
    for (table, consumer), by_column in sums.items():
        own = reads.setdefault((table, consumer), StoredReads(table, _NONE, consumer))
        for name, added in by_column.items():
            if name is None:
                own.tally = added.plus(own.tally)
            else:
                own.columns[name] = added.plus(own.columns.get(name, _NONE))
    return list(reads.values())
