"""Whether a node can be trusted, and what is wrong now."""

from collections.abc import Sequence
from datetime import UTC, datetime

from catalog.commands.answers.common import (
    SUMMARY,
    Answer,
    Part,
    Some,
    as_of,
    cut,
    dated,
    name_of,
    some,
    some_if_any,
    status_now,
    url_of,
)
from catalog.enrich.health.own import reading_of
from catalog.model.addresses import HEALTH
from catalog.model.nodes import Node
from catalog.model.results import Result
from catalog.model.tests import Test
from catalog.query.checks import check_of
from catalog.query.overview import Overview, overview_of
from catalog.query.problems import Problem, problems, recoveries_of
from catalog.render.pages.problems import Problems, problem_rows
from catalog.render.pages.trust import Trust, trust_of
from catalog.render.site import Site, per_site
from catalog.support.wording import counted

_MOST_TESTS = 15
_MOST_PROBLEMS = 20
_FAULTS = ("fail", "error", "warn")


class TestResult(Part, frozen=True):
    checks: str
    result: str
    at: str = ""
    found: str = ""
    """What it failed on, such as "3 rows" or "1 value"."""
    owner: str = ""


class Health(Part, frozen=True):
    status: str
    why: str
    at: str = ""
    since: str = ""
    cause: str = ""
    path: str = ""
    recovered: str = ""
    columns_at_risk: Some[str] | None = None
    last_run: str = ""
    freshness: str = ""
    tests: str = ""


class Fault(Part, frozen=True):
    name: str
    status: str
    why: str
    downstream: int
    at: str = ""
    since: str = ""
    owner: str = ""
    tests: Some[TestResult] | None = None
    dashboards: Some[str] | None = None
    also_shows_in: Some[str] | None = None


class Faults(Answer, frozen=True):
    summary: str
    problems: Some[Fault]
    other_problems: tuple[str, ...] = ()


def health_of(site: Site, node: Node) -> Health | None:
    if (trust := trust_of(site, node)) is None:
        return None
    health, result, check = node.health, node.result, node.freshness
    loaded = f"last loaded {dated(check.loaded_at)}" if check and check.loaded_at else ""
    return Health(
        status=status_now(site, node),
        why=health.reason or trust.words,
        at=dated(health.at),
        cause=name_of(site, health.cause_id) if health.cause_id else "",
        since=dated(health.since),
        path=_path(trust, node),
        recovered="; ".join(f"since {dated(at)}, {words}" for at, words in recoveries_of(site.catalog, node)),
        columns_at_risk=some_if_any(health.columns_at_risk, _MOST_TESTS, str),
        last_run=_last_run(trust.run[1], result) if trust.run and result else "",
        freshness="; ".join(filter(None, (trust.freshness[1], loaded, trust.expectation))) if trust.freshness else "",
        tests=", ".join(words for _, words in trust.test_counts) or ("none" if node.is_table else ""),
    )


def _last_run(words: str, result: Result) -> str:
    if words == "skipped" and result.skipped_at and result.status != "skipped":
        return f"skipped {dated(result.skipped_at)}; last ran {dated(result.at)}"
    return f"{words} {dated(result.at)}".strip()


def _path(trust: Trust, node: Node) -> str:
    if not trust.path:
        return ""
    gap = [counted(trust.steps_left_out, "more step")] if trust.steps_left_out else []
    steps = (step.title for step in trust.path)
    return " → ".join([trust.cause.title if trust.cause else "…", *gap, *steps, node.title])


def results_of(site: Site, tests: Sequence[Test], limit: int = _MOST_TESTS) -> Some[TestResult] | None:
    """Words tests, those that found a fault first."""

    def result(test: Test) -> TestResult:
        check, outcome, reading = check_of(test, site.catalog.nodes), test.result, reading_of(test)
        target = f"in {name_of(site, test.to_id, test.to_column)}" if test.to_id in site.catalog.nodes else ""
        scope = f"(only where {test.where})" if test.where else "(only some rows)" if test.has_where else ""
        words = (", ".join(test.columns) or check.subject, check.claim, target, check.code and f"({check.code})", scope)
        return TestResult(
            checks=cut(" ".join(filter(None, words)), 2 * SUMMARY),
            result=reading,
            at=dated((reading == "skipped" and outcome.skipped_at) or outcome.at) if outcome else "",
            found=test.failures_in_words if test.status in _FAULTS else "",
            owner=test.owner,
        )

    return some_if_any(
        sorted(tests, key=lambda test: (test.status not in _FAULTS, test.status == "warn")), limit, result
    )


def what_is_wrong(site: Site) -> Faults:
    found, rest, overview = _problems(site)
    old = overview.old_results(datetime.now(UTC), site.settings.health.old_after_hours)
    said = [f"{old}, and may no longer hold: a job may have stopped."] if old else []
    if found or rest.notices:
        said.insert(0, f"{counted(len(found) + len(rest.notices), 'problem')}, each listed where it starts.")
    elif not overview.times and not overview.done:
        said.append("There are no results, so it is not known whether anything is wrong.")
    elif overview.is_complete and not old:
        said.append(f"{overview.done}, {dated(overview.at) or 'undated'}.")
    else:
        said.append("No problem is recorded. This is no all-clear: see what is unknown.")
    if overview.times:
        said.append(f"The newest result is from {dated(overview.times[-1])}.")
    return Faults(
        " ".join(said),
        some(found, _MOST_PROBLEMS, lambda problem: _fault(site, problem)),
        tuple(f"{notice.words}." for notice in rest.notices),
        as_of=as_of(site),
        unknown=(*overview.notes, *([f"{old}."] if old else [])),
        url=url_of(site, HEALTH),
    )


@per_site
def _problems(site: Site) -> tuple[list[Problem], Problems, Overview]:
    return problems(site.catalog), problem_rows(site, 0), overview_of(site.catalog)


def _fault(site: Site, problem: Problem) -> Fault:
    node, reach = problem.node, problem.reach
    dashboards = tuple(name_of(site, id_) for id_ in reach.dashboard_ids)
    return Fault(
        name=name_of(site, node.id),
        status=status_now(site, node) if problem.status == node.health.status else problem.status,
        why=problem.reason,
        downstream=reach.nodes,
        at=dated(problem.at),
        since=dated(problem.since),
        also_shows_in=some_if_any(problem.symptom_ids, _MOST_TESTS, lambda id_: name_of(site, id_)),
        owner=node.contact,
        tests=results_of(site, [test for test in site.query.tests_of(node.id) if test.status in _FAULTS], 3),
        dashboards=Some(dashboards, reach.dashboards, reach.dashboards - len(dashboards)) if dashboards else None,
    )
