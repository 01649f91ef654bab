"""What is wrong now, as the home page and the health page both say it."""

import json
from collections import Counter
from datetime import UTC, datetime
from itertools import groupby

from catalog.model.addresses import HEALTH, explorer_page
from catalog.model.history import to_millis
from catalog.query.overview import overview_of
from catalog.query.problems import Problem, nearest_reached, problems
from catalog.query.usage import day_in_words
from catalog.render.pages.links import Capped, NodeLink, links_of
from catalog.render.run_data import key_of
from catalog.render.site import Site
from catalog.support.frozen import Frozen
from catalog.support.wording import counted

_SYMPTOMS_LISTED = 5


class When(Frozen, frozen=True):
    iso: str
    text: str
    day: str
    old_hours: int
    """The age at which it is shown as old. 0 for a time that is not that of a result."""


class ProblemRow(Frozen, frozen=True):
    node: NodeLink
    status: str
    reason: str
    at: When | None
    since: When | None
    owner: str
    reach: int
    queries: int
    """The number of queries on the most used table that it affects, rounded down."""
    dashboards: Capped
    downstream: Capped
    symptoms: Capped
    """The tables downstream that are late or unusual because of it."""
    anchor: str
    """The anchor of its list of what lies downstream, on the health page."""
    explorer: str


class Notice(Frozen, frozen=True):
    """A problem that belongs to no table, such as a failed hook."""

    status: str
    words: str
    at: When | None = None
    path: str = ""


class Summary(Frozen, frozen=True):
    """The results as a whole, from `Overview`."""

    done: str
    is_complete: bool
    at: When | None
    notes: tuple[str, ...]
    old: str
    """Which results were already old when the newest came. Scripts say it again, by the reader's clock."""
    newest: When | None
    times: str
    """For scripts, as JSON: a time in minutes for each hour that has results, and their number."""


class Problems(Frozen, frozen=True):
    rows: tuple[ProblemRow, ...]
    more: int
    notices: tuple[Notice, ...]
    summary: Summary

    @property
    def has_any(self) -> bool:
        return bool(self.rows or self.notices)


def when(at: datetime | None, old_hours: int = 0) -> When | None:
    """Prepares a time for a page. For the `when` macro in parts/trust."""
    if at is None:
        return None
    at = at.astimezone(UTC)
    day = day_in_words(at)
    return When(at.isoformat(timespec="seconds"), f"{day}, {at:%H:%M} UTC", day, old_hours)


def result_time(site: Site, at: datetime | None) -> When | None:
    return when(at, site.settings.health.old_after_hours)


def problem_rows(site: Site, limit: int) -> Problems:
    found = problems(site.catalog)
    return with_notices(site, tuple(problem_row(site, one) for one in found[:limit]), max(0, len(found) - limit))


def with_notices(site: Site, rows: tuple[ProblemRow, ...], more: int) -> Problems:
    return Problems(rows, more, _notices(site), _summary(site))


def _summary(site: Site) -> Summary:
    overview = overview_of(site.catalog)
    newest = max(overview.times, default=None)
    hours = (
        list(group) for _, group in groupby((to_millis(at) // 60_000 for at in overview.times), lambda at: at // 60)
    )
    return Summary(
        done=overview.done,
        is_complete=overview.is_complete,
        at=result_time(site, overview.at),
        notes=overview.notes,
        old=overview.old_results(newest, site.settings.health.old_after_hours) if newest else "",
        newest=result_time(site, newest),
        times=json.dumps([[minutes[0], len(minutes)] for minutes in hours], separators=(",", ":")),
    )


def problem_row(site: Site, problem: Problem) -> ProblemRow:
    links, node, reach = links_of(site), problem.node, problem.reach
    nearest = nearest_reached(site.catalog, problem)
    return ProblemRow(
        node=links.node(node.id),
        status=problem.status,
        reason=problem.reason.removeprefix("it ") if problem.reason.startswith("it ") else f"because {problem.reason}",
        at=result_time(site, problem.at),
        since=when(problem.since),
        owner=node.contact,
        reach=reach.nodes,
        queries=reach.queries,
        dashboards=Capped(tuple(map(links.node, reach.dashboard_ids)), reach.dashboards - len(reach.dashboard_ids)),
        downstream=Capped(tuple(map(links.node, nearest)), reach.nodes - len(nearest)),
        symptoms=links.capped(problem.symptom_ids, _SYMPTOMS_LISTED),
        anchor=f"downstream-{key_of(node.id)}",
        explorer=explorer_page(node.id),
    )


def _notices(site: Site) -> tuple[Notice, ...]:
    projects = site.catalog.projects
    notices = [
        Notice(
            "failing",
            f"The latest dbt run{f' of {name}' if len(projects) > 1 else ''} failed in an {hook.phase} hook",
            result_time(site, hook.at),
        )
        for name, project in projects.items()
        for hook in project.failed_hooks
    ]
    loose = Counter(test.status for test in site.catalog.tests.values() if not test.table_ids)
    for status, count, outcome in (
        ("failing", loose["fail"] + loose["error"], "failed"),
        ("warning", loose["warn"], "warned"),
    ):
        if count:
            words = f"{counted(count, 'test')} that {'belongs' if count == 1 else 'belong'} to no table {outcome}"
            notices.append(Notice(status, words, path=f"{HEALTH}#other-tests"))
    return tuple(notices)
