"""The file of usage counts. Every later release must read version 1 as it stands here.

It holds no SQL and no user's name. The counts are added to in place, so most of these structs are not frozen.
"""

from collections.abc import Sequence
from datetime import date, datetime
from typing import Annotated

import msgspec
from msgspec import Struct

from catalog.support.collected import CollectedFile
from catalog.support.frozen import Frozen

Count = Annotated[int, msgspec.Meta(ge=0)]
ReaderNumber = Annotated[int, msgspec.Meta(ge=0, le=10_000_000)]
Time = Annotated[datetime, msgspec.Meta(tz=True)]


class StoredConsumer(Frozen, frozen=True, omit_defaults=True):
    tool: str = ""
    """Empty for people."""
    id: str = ""
    url: str = ""


class Tally(Struct, frozen=True, array_like=True, gc=False):
    """How often a table or a column was read, and by whom."""

    queries: Count = 0
    by_star: Count = 0
    """How many of those queries used `select *`."""
    readers: tuple[ReaderNumber, ...] | bytes = ()
    """Each warehouse user has a number, the same on every day of one history. They are stored as a list, or as a
    little-endian bitmap if that is shorter."""

    @classmethod
    def of(cls, queries: int, by_star: int, bits: int) -> "Tally":
        size = (bits.bit_length() + 7) // 8
        if size <= 3 * bits.bit_count():
            return cls(queries, by_star, bits.to_bytes(size, "little"))
        numbers = []
        while bits:
            numbers.append(bits.bit_length() - 1)
            bits ^= 1 << numbers[-1]
        return cls(queries, by_star, tuple(numbers))

    @property
    def bits(self) -> int:
        """The readers as one integer, with a bit for each."""
        if isinstance(self.readers, bytes):
            return int.from_bytes(self.readers, "little")
        return sum({1 << number for number in self.readers})


class StoredReads(Struct, omit_defaults=True):
    """What one consumer, or all people together, read of one table on one day."""

    table: str
    """Its name in production, with dots and in lower case."""
    tally: Tally
    consumer: StoredConsumer = StoredConsumer()
    columns: dict[str, Tally] = {}


class StoredJoin(Struct, array_like=True):
    from_table: str
    from_columns: tuple[str, ...]
    to_table: str
    to_columns: tuple[str, ...]
    queries: Count


class StoredDay(Struct, omit_defaults=True):
    queries: Count = 0
    untraced: Count = 0
    reads: list[StoredReads] = []
    joins: list[StoredJoin] = []
    untraced_by_table: dict[str, Count] = {}
    counted: bytes | None = None
    """Hashes of the rows that were counted, so that none counts twice. None once the day is too old to be added to."""
    not_in_ledger: Count = 0
    """The queries counted under an earlier hash key. Such a day takes only rows from outside `covered`."""


class StoredHistory(Struct, omit_defaults=True):
    """The counts from one query history. Two histories may hold the same queries, so they are never added up."""

    source: str
    """`file`, or a dbt adapter with the database or region that was asked."""
    key_id: str = ""
    """Identifies the secret key of the hashes in `readers`, `counted` and `counters`."""
    covered: list[tuple[Time, Time]] = []
    """The periods in which everyone's queries were seen, in order."""
    problem: str = ""
    """Why its newest collection could not see every query, and which periods of the last 30 days were lost."""
    tables: dict[str, Time | None] = {}
    """The tables that were looked for. One that joined the catalog later has the time when its counting began."""
    days: dict[date, StoredDay] = {}
    readers: dict[str, int] = {}
    """Each reader's number, by a keyed hash."""
    earlier_readers: list[list[ReaderNumber]] = []
    """The numbers that were given under each earlier key. One reader may have a number in several of these groups."""
    views: dict[str, list[str]] = {}
    """What each view that was seen being created reads: tables by their names, and views by a hash of theirs."""
    counters: bytes | None = None
    """On Postgres, the call counts in pg_stat_statements as they were last read. None after a change of key."""
    counted_at: Time | None = None
    evictions: Count = 0


class StoredUsage(Struct):
    histories: list[StoredHistory] = []


USAGE = CollectedFile("usage", StoredUsage, if_damaged="Restore an earlier copy, or move it away to start again.")


def read_usage(addresses: Sequence[str]) -> list[StoredHistory]:
    return [history for file in USAGE.read_all(dict.fromkeys(addresses)) for history in file.content.histories]
