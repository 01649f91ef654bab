"""A node's status from its own results, whatever happens upstream."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from catalog.enrich.health.wording import named, span
from catalog.model.details import SourceDetails
from catalog.model.health import Health, HealthStatus
from catalog.model.nodes import Node
from catalog.model.results import Freshness, is_skipped
from catalog.model.tests import Test
from catalog.support.wording import counted

LATE = "is late"
UNCHECKED = "could not be checked for freshness"
SKIPPED = "was skipped in the latest run"
LEFT_OUT = "was left out of the latest freshness check"
OUTDATED = "outdated"
RUN_FAULTS = {"error": "failed to build", "fail": "failed to build", "partial success": "was only partly built"}
JOB_FAULTS = {"error": "failed in its latest run", "skipped": "did not run, because what starts it failed"}
_PASS_CAVEATS = {"skipped": "skipped since", OUTDATED: "not run since the build"}
BUILT = ("success", "reused", "pass")
NO_CHECKS = "it has no tests or freshness rule, so there is nothing to check"
_EPHEMERAL = "it is ephemeral, so it runs only as part of the models that read it"
_NO_RESULTS = Health(reason="there are no results for it")


def own_verdicts(node: Node, tests: Sequence[Test]) -> list[Health]:
    """Judges a node by its own results: its failure and its warning if it has either, and otherwise one other verdict.

    A reason names no test and no other table, so it leaks nothing to an audience that cannot see them.
    """
    if node.traits.is_job:
        return [_job_health(node)]
    faults = [found for found in (_failure(node, tests), _warning(node, tests)) if found]
    return faults or [_skipped_check(node, tests) or _no_fault(node, tests)]


def _job_health(job: Node) -> Health:
    """Judges a job outside dbt, which has runs and no tests."""
    if job.result is None:
        return _NO_RESULTS
    if fault := JOB_FAULTS.get(job.result.status):
        return _fault("failing", fault, job.result.at)
    return Health("ok", "its latest run succeeded", job.result.at)


def reading_of(test: Test) -> str:
    """Gives a test's status as of now. A pass holds until a run skips the test or builds its table again."""
    if test.status == "pass" and test.result:
        return "skipped" if is_skipped(test.result) else OUTDATED if test.result.is_outdated else "pass"
    if test.status == "skipped" and test.result and test.result.is_outdated:
        return OUTDATED
    return test.status


def caveat_of(test: Test) -> str:
    """Says why a test's pass or skip is out of date. Empty for any other test."""
    return "" if reading_of(test) == test.status else _PASS_CAVEATS[reading_of(test)]


def was_left_out(node: Node) -> bool:
    """Tells whether the latest freshness check failed to report a source that dbt is able to check."""
    # Without a `loaded_at_field` or a `loaded_at_query`, only some warehouses can be asked.
    field = node.details.loaded_at_field if isinstance(node.details, SourceDetails) else ""
    has_field = bool(field or node.config.get("loaded_at_query"))
    return (
        node.freshness is not None and is_skipped(node.freshness) and (has_field or node.freshness.status != "skipped")
    )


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
        return _late("failing", node, node.freshness)
    if failed := [test for test in tests if test.status == "fail"]:
        fault = f"fails {_tests_of(failed)}"
        # It may have been fixed, but only another run of the test can show that.
        is_rebuilt = all(test.result and test.result.is_outdated for test in failed)
        figures = f"{fault}, but its tests have not run since it was built again" if is_rebuilt else ""
        return Health("failing", f"it {figures or fault}", _latest(failed), fault=fault, figures=figures)
    if broken := [test for test in tests if test.status == "error"]:
        return _fault("failing", f"has {_tests_of(broken)} that could not run", _latest(broken))
    if node.freshness and node.freshness.status == "runtime error":
        return _fault("failing", UNCHECKED, node.freshness.checked_at)
    return None


def _warning(node: Node, tests: Sequence[Test]) -> Health | None:
    if node.freshness and node.freshness.status == "warn":
        return _late("warning", node, node.freshness)
    if warned := [test for test in tests if test.status == "warn"]:
        return _fault("warning", f"has a warning from {_tests_of(warned)}", _latest(warned))
    if node.result and node.result.status == "warn":
        return _fault("warning", "was built with a warning", node.result.at)
    return None


def _skipped_check(node: Node, tests: Sequence[Test]) -> Health | None:
    """Finds what the latest run should have done, and did not. An earlier good result says nothing about today."""
    if node.result and is_skipped(node.result):
        return _fault("unknown", SKIPPED, node.result.at, "skipped")
    if node.freshness and was_left_out(node):
        return _fault("unknown", LEFT_OUT, node.freshness.checked_at, "not checked")
    if skipped := [test for test in tests if reading_of(test) == "skipped"]:
        at = max(filter(None, (one.result.skipped_at or one.result.at for one in skipped if one.result)), default=None)
        return _fault("unknown", f"has {_tests_of(skipped)} that the latest run skipped", at, "tests skipped")
    return None


def _no_fault(node: Node, tests: Sequence[Test]) -> Health:
    """Says what went well. That is `ok` only if no data test or freshness rule lacks a result."""
    facts: dict[str, datetime | None] = {}
    # A unit test runs on made-up rows, before the build, so it says nothing about the table.
    data_tests = [test for test in tests if test.kind != "unit"]
    passed = [test.result for test in data_tests if test.result and reading_of(test) == "pass"]
    is_outdated = any(reading_of(test) == OUTDATED for test in data_tests)
    if node.result and node.result.status in BUILT:
        facts["its build succeeded" if is_outdated else "it was built"] = node.result.at
    check = node.freshness if node.freshness and node.freshness.status == "pass" else None
    if check:
        facts["its data arrived on time"] = check.checked_at
    if passed and not is_outdated:
        words = "its tests pass" if all(test.status == "pass" for test in tests) else "the tests that ran pass"
        facts[words] = oldest(result.at for result in passed)
    if not facts:
        if node.materialized == "ephemeral":
            return Health(reason=_EPHEMERAL)
        has_checks = data_tests or freshness_limits(node) != (None, None)
        return Health(reason=NO_CHECKS) if node.is_loaded and not has_checks else _NO_RESULTS
    caveat, words = "", "" if data_tests else f"; it has no {'data ' if tests else ''}tests"
    if len(passed) < len(data_tests):
        some, since = "some of " if passed else "", " since it was built" if is_outdated else ""
        caveat, words = f"{'some ' if passed else ''}tests not run", f", but {some}its tests have not run{since}"
    elif not check and freshness_limits(node) != (None, None):
        caveat, words = "freshness not checked", ", but its freshness has not been checked"
    return Health("unknown" if caveat else "ok", " and ".join(facts) + words, oldest(facts.values()), caveat=caveat)


def oldest(times: Iterable[datetime | None]) -> datetime | None:
    """Gives the earliest of these times. None if any is unknown. A status is as old as its oldest result."""
    found = list(times)
    return None if None in found else min(filter(None, found), default=None)


def _fault(status: HealthStatus, fault: str, at: datetime | None, caveat: str = "") -> Health:
    return Health(status, f"it {fault}", at, fault=fault, caveat=caveat)


def _late(status: HealthStatus, node: Node, check: Freshness) -> Health:
    return Health(status, f"it {lateness(node)}", check.checked_at, fault=LATE, figures=lateness(node))


def _tests_of(tests: Sequence[Test]) -> str:
    amount = "a test" if len(tests) == 1 else counted(len(tests), "test")
    columns = {test.columns for test in tests}
    if len(columns) == 1 and len(tests[0].columns) == 1:
        return f"{amount} of {named(tests[0].columns[0])}"
    return amount


def _latest(tests: Sequence[Test]) -> datetime | None:
    return max((test.result.at for test in tests if test.result and test.result.at), default=None)
