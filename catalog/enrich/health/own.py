"""A node's status from its own results, whatever happens upstream."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from catalog.enrich.health.wording import named, span
from catalog.model.details import SourceDetails
from catalog.model.health import Health, HealthStatus
from catalog.model.nodes import Node
from catalog.model.results import Freshness
from catalog.model.tests import Test
from catalog.support.wording import counted

LATE = "is late"
UNCHECKED = "could not be checked for freshness"
RUN_FAULTS = {"error": "failed to build", "fail": "failed to build", "partial success": "was only partly built"}
_BUILT = ("success", "reused", "pass")
_NO_RESULTS = Health(reason="there are no results for it")


def own_health(node: Node, tests: Sequence[Test]) -> Health:
    """Judges a node by its own results.

    A reason names no test and no other table, so it gives nothing away to an audience that cannot see them.
    """
    return _failure(node, tests) or _warning(node, tests) or _all_well(node, tests)


def lateness(node: Node) -> str:
    """How long a source's data is overdue, counted from the first of its limits: "is two days late"."""
    freshness = node.freshness
    if not (freshness and freshness.checked_at and (loaded_at := last_loaded(freshness))):
        return LATE
    limits = [limit for limit in freshness_limits(node) if limit is not None]
    overdue = (freshness.checked_at - loaded_at).total_seconds() - min(limits, default=0)
    return f"is {span(overdue)} late" if limits and overdue > 0 else LATE


def last_loaded(freshness: Freshness) -> datetime | None:
    """Gives the time of a source's newest row, if it has any. dbt dates an empty table in the year 1."""
    return freshness.loaded_at if freshness.loaded_at and freshness.loaded_at.year > 1 else None


def freshness_limits(node: Node) -> tuple[int | None, int | None]:
    """The seconds after which a source warns and fails: as last checked, or else as configured."""
    for rule in (node.freshness, node.details if isinstance(node.details, SourceDetails) else None):
        if rule and (rule.warn_after_seconds is not None or rule.error_after_seconds is not None):
            return rule.warn_after_seconds, rule.error_after_seconds
    return None, None


def _failure(node: Node, tests: Sequence[Test]) -> Health | None:
    if node.result and node.result.status in RUN_FAULTS:
        return _fault("failing", RUN_FAULTS[node.result.status], node.result.at)
    if node.freshness and node.freshness.status == "error":
        return Health("failing", f"it {lateness(node)}", node.freshness.checked_at, fault=LATE)
    if failed := [test for test in tests if test.status == "fail"]:
        return _fault("failing", f"fails {_tests_of(failed)}", _latest(failed))
    if broken := [test for test in tests if test.status == "error"]:
        return _fault("failing", f"has {_tests_of(broken)} that could not run", _latest(broken))
    if node.freshness and node.freshness.status == "runtime error":
        return _fault("failing", UNCHECKED, node.freshness.checked_at)
    return None


def _warning(node: Node, tests: Sequence[Test]) -> Health | None:
    if node.freshness and node.freshness.status == "warn":
        return Health("warning", f"it {lateness(node)}", node.freshness.checked_at, fault=LATE)
    if warned := [test for test in tests if test.status == "warn"]:
        return _fault("warning", f"has a warning from {_tests_of(warned)}", _latest(warned))
    if node.result and node.result.status == "warn":
        return _fault("warning", "was built with a warning", node.result.at)
    return None


def _all_well(node: Node, tests: Sequence[Test]) -> Health:
    if node.result and node.result.status == "skipped":
        return Health("unknown", "it was skipped in the last run", node.result.at)
    facts: dict[str, datetime | None] = {}
    if node.result and node.result.status in _BUILT:
        facts["it was built"] = node.result.at
    if node.freshness:
        facts["its data arrived on time"] = node.freshness.checked_at
    passed = [test for test in tests if test.status == "pass"]
    # A unit test runs on made-up rows, so by itself it says nothing about the table.
    if passed and (facts or any(test.kind != "unit" for test in passed)):
        facts["its tests pass" if len(passed) == len(tests) else "the tests that ran pass"] = _latest(passed)
    if not facts:
        return _NO_RESULTS
    caveat = "" if passed else ", but its tests have not run" if tests else "; it has no tests"
    return Health("ok", " and ".join(facts) + caveat, oldest(facts.values()))


def oldest(times: Iterable[datetime | None]) -> datetime | None:
    """Gives the earliest of these times. A status is as old as the oldest fact that it rests on."""
    return min(filter(None, times), default=None)


def _fault(status: HealthStatus, fault: str, at: datetime | None) -> Health:
    return Health(status, f"it {fault}", at, fault=fault)


def _tests_of(tests: Sequence[Test]) -> str:
    amount = "a test" if len(tests) == 1 else counted(len(tests), "test")
    columns = {test.columns for test in tests}
    if len(columns) == 1 and len(tests[0].columns) == 1:
        return f"{amount} of {named(tests[0].columns[0])}"
    return amount


def _latest(tests: Sequence[Test]) -> datetime | None:
    return max((test.result.at for test in tests if test.result and test.result.at), default=None)
