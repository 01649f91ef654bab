"""What dbt's runs reported."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import Literal, TypeVar

from catalog.model.privacy import Id, Public
from catalog.support.frozen import Frozen, replace

RunStatus = Literal["success", "partial success", "reused", "pass", "warn", "fail", "error", "skipped"]
FreshnessStatus = Literal["pass", "warn", "error", "runtime error", "skipped"]
FAILURES = frozenset({"fail", "error", "partial success", "runtime error"})
FRESHNESS_COMMAND = "source freshness"
HOOK_PHASES = ("on-run-start", "on-run-end")
LONG_AGO = datetime.min.replace(tzinfo=UTC)
_CLOCKS_DIFFER_BY = timedelta(hours=1)


class Result(Frozen, frozen=True):
    """One real execution of a node or test. It never holds the database's error text."""

    status: Public[RunStatus]
    at: Public[datetime | None] = None
    seconds: Public[float | None] = None
    failures: Public[int | None] = None
    rows_affected: Public[int | None] = None
    skipped_at: Public[datetime | None] = None
    """When a later run skipped it."""
    built_at: Public[datetime | None] = None
    """For a table that was reused, when it was last really built, if that is known."""
    is_outdated: Public[bool] = False
    """For a data test: its table has been built since."""


class Freshness(Frozen, frozen=True):
    status: Public[FreshnessStatus]
    checked_at: Public[datetime | None] = None
    loaded_at: Public[datetime | None] = None
    warn_after_seconds: Public[int | None] = None
    error_after_seconds: Public[int | None] = None
    skipped_at: Public[datetime | None] = None
    """When a later check left it out."""

    @property
    def at(self) -> datetime | None:
        return self.checked_at


class FailedHook(Frozen, frozen=True):
    """A hook that failed in a project's latest run."""

    phase: Public[str]
    at: Public[datetime | None] = None


class Invocation(Frozen, frozen=True):
    """One run_results.json or sources.json that reports real work, by node or test id."""

    id: str
    command: str
    at: datetime | None
    target: str = ""
    results: dict[Id, Result] = {}
    freshness: dict[Id, Freshness] = {}
    is_misdated: bool = False
    """It was dated in the future, so its times were dropped."""


R = TypeVar("R", Result, Freshness)


def latest(outcomes: Iterable[R]) -> R:
    """Gives the newest real outcome, marked with any skip that came after it. Of two at one time the later one wins.

    A failure without a time always wins, as no other outcome can be shown to be later.
    """
    ordered = sorted(outcomes, key=lambda one: (one.at is None and one.status in FAILURES, one.at or LONG_AGO))
    real = [one for one in ordered if one.status != "skipped"]
    if not real or len(ordered) == 1:
        return ordered[-1]
    found = real[-1]
    skips = (one.at if one.status == "skipped" else one.skipped_at for one in ordered)
    skipped_at = max((at for at in skips if at and at > (found.at or LONG_AGO)), default=None)
    if isinstance(found, Result) and found.status == "reused":
        found = replace(found, built_at=max(filter(None, map(rebuilt_at, real)), default=None))
    return replace(found, skipped_at=skipped_at)


def rebuilt_at(result: Result | None) -> datetime | None:
    """Gives the time at which a table's rows last changed, as far as this result tells."""
    if result is None or result.status == "skipped":
        return None
    return result.built_at if result.status == "reused" else result.at


def is_skipped(outcome: Result | Freshness | None) -> bool:
    """Tells whether the latest run that should have given an outcome gave none."""
    return outcome is not None and (outcome.status == "skipped" or outcome.skipped_at is not None)


def hook_phase(id_: str) -> str:
    """Gives the phase of the hook with this id, such as `operation.shop.shop-on-run-end-0`. Empty for any other id."""
    return next((phase for phase in HOOK_PHASES if phase in id_), "") if id_.startswith("operation.") else ""


def latest_credible_time() -> datetime:
    """Gives the time past which a date must come from a wrong clock."""
    return datetime.now(UTC) + _CLOCKS_DIFFER_BY
