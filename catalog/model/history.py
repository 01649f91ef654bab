"""What earlier runs reported."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from statistics import median_low
from typing import Literal

from catalog.model.privacy import Id, Key, Public
from catalog.model.results import FAILURES
from catalog.support.frozen import Frozen

RECENT_RUNS = 30
FEWEST_RUNS = 5
"""A figure is judged only when at least this many runs came before it."""
DAY = 86_400_000
DAYS_TO_SETTLE = 14
"""A change that holds for this long is the new normal."""
_FLAKY_AFTER_FLIPS = 3
_LONG_WEEKEND = 4 * DAY
_GRACE = 2 * DAY
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def to_millis(at: datetime) -> int:
    return (at.replace(tzinfo=at.tzinfo or UTC) - _EPOCH) // timedelta(milliseconds=1)


def from_millis(millis: int) -> datetime:
    return _EPOCH + timedelta(milliseconds=millis)


class Point(Frozen, frozen=True, array_like=True):
    """One result of one node or test. Times are milliseconds since 1970, which is what keeps a long history cheap."""

    at: Public[int]
    run_at: Public[int]
    status: Key[str]
    seconds: Public[float | None] = None
    """How long it ran. For a source, how old its data was."""
    count: Public[int | None] = None
    """Rows: those that a model wrote, that failed a test, or that a table held."""
    field: Public[int | None] = None
    """For a source, a checksum of the `loaded_at_field` that was read."""


class ColumnChange(Frozen, frozen=True, array_like=True):
    at: Public[int]
    column: Key[str]
    change: Public[Literal["added", "removed", "retyped"]]
    old_type: Key[str] = ""
    new_type: Key[str] = ""


class Sample(Frozen, frozen=True, array_like=True):
    """The counts of one profile."""

    at: Public[int]
    rows: Public[int]
    nulls: Key[dict[str, int]]
    distinct: Public[tuple[int | None, ...]] = ()
    """In the order of `nulls`, which spares repeating the names. Empty in older records."""
    is_approximate: Public[bool] = False


SeriesKind = Literal["rows", "nulls", "categories", "duplicates", "average", "newest date", "day rows", "day average"]
"""What is measured. The last four need `--values`, and "day" is the newest whole day in the table's date column."""


class Finding(Frozen, frozen=True):
    """What the latest figure of one series shows."""

    kind: Public[SeriesKind]
    column: Key[str]
    """Empty for the table's rows."""
    words: Key[str]
    """Follows "it" or the table's name, with the column in backticks. It never holds a value from the table."""

    @property
    def key(self) -> str:
        """Names the series among its table's. Stored alert states hold these."""
        return f"{self.kind} in {self.column}" if self.column else self.kind


class Anomaly(Finding, frozen=True):
    """A figure that is far from its own past: "has 50 rows; usually about 1,000"."""

    at: Public[int]
    """When it was last measured."""
    since: Public[int]
    """The time of the first of the consecutive unusual figures."""
    ratio: Public[float | None] = None
    """The figure divided by the usual one. None where that says nothing, as when there are usually no nulls."""


class Usual(Finding, frozen=True):
    """A figure that fits its past: "has its usual number of rows"."""

    recovered_at: Public[int | None] = None
    """When its latest anomaly ended. None if the history shows none."""
    is_new_normal: Public[bool] = False
    """That anomaly was not repaired: it lasted until it was the usual level."""


class Pattern(Frozen, frozen=True):
    """How a table's latest figures compare with its past. A series with too little history is in neither field."""

    anomalies: Public[tuple[Anomaly, ...]] = ()
    usual: Public[tuple[Usual, ...]] = ()

    @property
    def recoveries(self) -> tuple[Usual, ...]:
        return tuple(one for one in self.usual if one.recovered_at is not None)


class History(Frozen, frozen=True):
    """The recent past of nodes and tests, by id and oldest first."""

    results: Key[Mapping[Id, Sequence[Point]]] = {}
    """The recent runs, and before them as much as shows when a failure began."""
    row_counts: Key[Mapping[Id, Sequence[Point]]] = {}
    column_changes: Key[Mapping[Id, Sequence[ColumnChange]]] = {}
    patterns: Key[Mapping[Id, Pattern]] = {}

    def recent(self, id_: str) -> Sequence[Point]:
        return self.results.get(id_, ())[-RECENT_RUNS:]

    def is_between_runs(self, id_: str, now: int) -> bool:
        """Tells whether a node runs far less often than nightly, as a weekly model does, and is not yet overdue."""
        times = [point.at for point in self.recent(id_) if point.status != "skipped"]
        # Runs within hours of each other are retries, and say nothing of a schedule.
        gaps = [after - before for before, after in pairwise(times) if after - before > DAY // 2]
        gap = median_low(gaps) if gaps else 0
        return gap > _LONG_WEEKEND and DAY < now - times[-1] <= gap + _GRACE

    def first_failure(self, id_: str) -> Point | None:
        """Gives the first of the current run of failures. A skip neither starts nor ends such a run."""
        first = None
        for point in reversed(self.results.get(id_, ())):
            if point.status in FAILURES:
                first = point
            elif point.status != "skipped":
                break
        return first

    def failing_since(self, id_: str) -> datetime | None:
        first = self.first_failure(id_)
        return from_millis(first.at) if first else None

    def is_flaky(self, test_id: str) -> bool:
        """Tells whether a test is flaky.

        It keeps changing between passing and not. One failure and its repair are two changes, and do not count.
        """
        passed = [point.status == "pass" for point in self.recent(test_id) if point.status != "skipped"]
        return not all(passed) and sum(before != after for before, after in pairwise(passed)) >= _FLAKY_AFTER_FLIPS
