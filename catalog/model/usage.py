"""Who reads what, in the last 30 days of the warehouse's query history. People are counted, and never named."""

from collections.abc import Mapping
from datetime import date, timedelta

from catalog.model.joins import Join
from catalog.model.privacy import Id, Key, Public
from catalog.support.frozen import Frozen

DAYS = 30
OTHER_SCHEMAS = (
    "Usage was collected for models in other schemas than these artifacts name, as when they are a developer's. "
    "Use production's artifacts, as with `--generate --target prod`, or give the store's `artifacts` as the input."
)


class Consumer(Frozen, frozen=True, order=True):
    """A BI tool, one of its dashboards, or a service account that the configuration names."""

    tool: Public[str]
    """Such as `Metabase`, or what the configuration calls the account."""
    dashboard: Public[str] = ""
    """The dashboard's id in that tool. Empty where a query names only the tool."""
    url: Public[str] = ""
    """The dashboard on its vendor's own host. Any warehouse user can write a comment, so it may not exist."""
    node_id: Id = ""
    """The dashboard's node in the catalog, if it has one."""


class ConsumerReads(Frozen, frozen=True):
    consumer: Public[Consumer]
    queries: Public[int]
    by_star: Public[int] = 0


class Reads(Frozen, frozen=True):
    """The queries that read one table or column. Each counts once, however often it names it."""

    queries: Public[int] = 0
    by_star: Public[int] = 0
    """Those of `queries` that use `select *` on the table, or that read the column only through `*`."""
    readers: Public[int] = 0
    """Distinct warehouse users, including the accounts of tools."""
    people: Public[int] = 0
    """Those of `readers` who ran a query that belongs to no tool or service account."""
    consumers: Public[tuple[ConsumerReads, ...]] = ()
    """The busiest first."""
    last_read: Public[date | None] = None
    """The last day with a query, which may be before the 30 days."""
    may_have_more_readers: Public[bool] = False
    """`readers` and `people` are the least that there were, as the readers of some days could not be matched up."""

    @property
    def exact_readers(self) -> int | None:
        return None if self.may_have_more_readers else self.readers


class TableUsage(Frozen, frozen=True):
    reads: Public[Reads]
    daily: Public[tuple[int, ...]]
    """The queries on each of `Usage.days`."""
    columns: Key[Mapping[str, Reads]] = {}
    """By `Column.name`. Ask `column`, which tells "none" from "unknown"."""
    untraced: Public[int] = 0
    """Queries that may read it, or more of its columns than were counted."""
    has_gap: Public[bool] = False
    """Some queries were lost, or ran before the table was looked for."""
    covered: Public[tuple[bool, ...]] = ()
    """As `Usage.covered`, for the days on which this table was looked for."""

    def column(self, name: str) -> Reads | None:
        """Gives a column's reads, or None if none was seen and some may have been missed."""
        reads = self.columns.get(name, Reads())
        # Only whole columns are counted, so nothing tells which fields of a struct were read.
        is_in_read_struct = self.columns.get(name.partition(".")[0], reads).queries
        return reads if reads.queries or not (self.untraced or self.has_gap or is_in_read_struct) else None


class JoinUsage(Frozen, frozen=True):
    join: Public[Join]
    """In its canonical form."""
    queries: Public[int]


class Usage(Frozen, frozen=True):
    """What the history covers. A table whose `usage` is None is unknown, and one with no queries was read by nobody."""

    last_day: Public[date | None] = None
    """The newest day of the history, in UTC. None if no collection could see everyone's queries."""
    covered: Public[tuple[bool, ...]] = ()
    """For each of `days`, whether everyone's queries were seen for some of it."""
    seconds: Public[int] = 0
    """How much time was seen on those days together."""
    is_complete: Public[bool] = False
    """Everyone's queries were seen from the first day to the last, with no gap."""
    problem: Public[str] = ""
    """Why the newest collection could not see every query, with the grant to ask for. Empty if it could."""
    is_of_other_schemas: Public[bool] = False
    """It has the catalog's models only under another target's schemas, so nothing is known of these."""
    queries: Public[int] = 0
    """Those that read a table of the catalog or could not be traced, without dbt's own."""
    untraced: Public[int] = 0
    """Those of `queries` that could not be traced in full."""
    has_exact_days: Public[bool] = True
    """False on Postgres, which keeps no times: a query is dated by the collection that first saw it."""
    joins: Public[tuple[JoinUsage, ...]] = ()
    """The most used first."""

    @property
    def days(self) -> list[date]:
        """The 30 days, oldest first."""
        return [self.last_day - timedelta(ago) for ago in reversed(range(DAYS))] if self.last_day else []
