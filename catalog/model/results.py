"""What dbt's runs reported."""

from datetime import datetime
from typing import Literal

from catalog.model.privacy import Public
from catalog.support.frozen import Frozen

RunStatus = Literal["success", "partial success", "reused", "pass", "warn", "fail", "error", "skipped"]
FreshnessStatus = Literal["pass", "warn", "error", "runtime error"]


class Result(Frozen, frozen=True):
    """One real execution of a node or test. It never holds the database's error text."""

    status: Public[RunStatus]
    at: Public[datetime | None] = None
    seconds: Public[float | None] = None
    failures: Public[int | None] = None
    rows_affected: Public[int | None] = None


class Freshness(Frozen, frozen=True):
    status: Public[FreshnessStatus]
    checked_at: Public[datetime | None] = None
    loaded_at: Public[datetime | None] = None
    warn_after_seconds: Public[int | None] = None
    error_after_seconds: Public[int | None] = None


class Invocation(Frozen, frozen=True):
    """One run_results.json or sources.json that reports real work, by node or test id."""

    id: str
    command: str
    at: datetime | None
    target: str = ""
    results: dict[str, Result] = {}
    freshness: dict[str, Freshness] = {}
